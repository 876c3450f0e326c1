from concurrent.futures import Future

import pytest

from cat_tool.core.errors import UserError
from cat_tool.drafting.messages import DraftResult, EngineState
from cat_tool.drafting.stored_drafts import get_control_group_draft
from cat_tool.editor import events
from cat_tool.editor.draft_scheduler import (
    HIDDEN_COMMIT_DELAY_MS,
    PREFETCH_ROW_COUNT,
    VISIBLE_COMMIT_DELAY_MS,
    DraftScheduler,
)
from cat_tool.services.editing import split_join

SOURCES = "Open the file.", "Copy the file.", "Print the file.", "Stop."
DRAFTS = dict(
    zip(SOURCES, ["Abra la lima.", "Copie la lima.", "Imprima la lima.", ""], strict=True)
)


class ScriptedEditor:
    """A session and its scheduler, with a fake engine whose futures the test resolves."""

    def __init__(self, session, clock, executor):
        self.session, self.clock, self.executor = session, clock, executor
        self.requests = []  # (source, previous source, future)
        self.scheduler = DraftScheduler(session, lambda: self, clock, executor)

    def draft(self, source, previous=None, *, background=False):
        self.requests.append((source, previous, Future()))
        return self.requests[-1][2]

    def affected(self, source, draft, target, candidates):
        future = Future()
        future.set_result([index for index, text in enumerate(candidates) if "file" in text])
        return future

    def resolve_requests(self, drafts):
        """Resolve all pending requests from `drafts`; return their sources in order."""
        sources = []
        self.executor.run_pending_tasks()
        while not self.requests[-1][2].done():
            source, _, future = self.requests[-1]
            sources.append(source)
            future.set_result(DraftResult(drafts.get(source, ""), "phrase"))
            self.executor.run_pending_tasks()
        return sources

    def commit_drafts(self, delay_ms=HIDDEN_COMMIT_DELAY_MS):
        self.clock.advance_time(delay_ms)
        self.executor.run_pending_tasks()
        return [segment.target for segment in self.session.project.list_segments()]

    def confirm_target(self, target):
        self.session.edit_target(target)
        self.session.confirm_segment()
        self.executor.run_pending_tasks()


@pytest.fixture
def open_editor(open_session, clock, executor):
    return lambda *sources: ScriptedEditor(open_session(*sources), clock, executor)


@pytest.fixture
def editor(open_editor):
    """Return an editor with all drafts committed and the first segment corrected."""
    editor = open_editor(*SOURCES)
    editor.scheduler.set_viewport(range(4))
    editor.resolve_requests(DRAFTS)
    editor.commit_drafts()
    editor.confirm_target("Abra el fichero.")
    return editor


def get_latest_adaptation(event_log):
    return [event for event in event_log if isinstance(event, events.DraftsAdapted)][-1]


def test_scheduler_prioritizes_active_and_next_rows_then_viewport_then_prefetch(open_editor):
    editor = open_editor(*(f"Line {number}." for number in range(1, 61)))
    editor.session.activate_row(9)
    editor.scheduler.set_viewport(range(30, 33))
    editor.scheduler.request_missing_drafts()
    numbers = [int(source[5:-1]) for source in editor.resolve_requests({})]
    stop = 34 + PREFETCH_ROW_COUNT
    assert numbers == [
        *range(10, 14),
        *range(31, stop),
        *range(14, 31),
        *range(stop, 61),
        *range(1, 10),
    ]
    assert editor.requests[-1][:2] == ("Line 9.", "Line 8.")
    assert editor.scheduler.is_idle


@pytest.mark.parametrize(("viewport", "expected_target"), [(range(1), "Pare."), (range(0), "")])
def test_only_visible_drafts_are_committed_early(open_editor, viewport, expected_target):
    editor = open_editor("Stop.")
    editor.scheduler.set_viewport(viewport)
    editor.resolve_requests({"Stop.": "Pare."})
    assert editor.commit_drafts(VISIBLE_COMMIT_DELAY_MS) == [expected_target]
    assert (editor.commit_drafts(), editor.session.state.target) == (["Pare."], "Pare.")


def test_confirmation_refreshes_affected_drafts(editor, event_log):
    drafts = {"Copy the file.": "Copie el fichero.", "Print the file.": "Imprima el fichero."}
    assert set(editor.resolve_requests(drafts)) >= drafts.keys()
    assert editor.commit_drafts()[1:3] == list(drafts.values())
    assert get_latest_adaptation(event_log) == events.DraftsAdapted(1, draft_count=2)
    [(start, end)] = editor.scheduler.changes.get_changed_spans(editor.session.store.get_segment(2))
    assert "Imprima el fichero."[start:end] == "el fichero"


def test_first_and_empty_drafts_are_not_counted(editor, event_log):
    editor.resolve_requests({"Stop.": "Pare."})
    assert editor.commit_drafts()[1:] == ["Copie la lima.", "Imprima la lima.", "Pare."]
    assert get_latest_adaptation(event_log).draft_count == 0


def test_result_for_edited_segment_is_dropped(editor, event_log):
    editor.session.edit_target("Copie")
    editor.session.flush_edits()
    editor.resolve_requests(
        {"Copy the file.": "Copie el fichero.", "Print the file.": "Imprima el fichero."}
    )
    assert editor.commit_drafts()[1:3] == ["Copie", "Imprima el fichero."]
    assert get_latest_adaptation(event_log).draft_count == 1


def test_result_reverting_batched_draft_is_committed(editor):
    editor.resolve_requests({"Print the file.": "Imprima el fichero."})
    editor.scheduler.invalidate_drafts()
    editor.resolve_requests(DRAFTS)
    assert editor.commit_drafts()[2] == "Imprima la lima."


def test_result_for_replaced_source_is_dropped(open_editor):
    editor = open_editor("Stop and wait.")
    editor.scheduler.request_missing_drafts()
    editor.resolve_requests({"Stop and wait.": "Pare y espere."})
    split_join.split_segment(editor.session.project, editor.session.state.segment.id, 5)
    assert editor.commit_drafts() == ["", ""]


def test_new_model_version_cancels_request_and_invalidates_drafts(editor):
    editor.scheduler.update_engine_state(EngineState(model_version="1"))
    future = editor.requests[-1][2]
    assert not future.done()
    editor.scheduler.update_engine_state(EngineState(model_version="2"))
    assert future.cancelled()
    assert editor.resolve_requests({}) == list(SOURCES[1:])


def test_repeated_error_is_reported_once(open_editor, executor, event_log):
    editor = open_editor("Stop.", "Go.")
    editor.scheduler.request_missing_drafts()
    for index in range(2):
        editor.requests[index][2].set_exception(UserError("engine stopped"))
        executor.run_pending_tasks()
    assert event_log.count(events.ErrorOccurred("engine stopped")) == 1
    assert editor.scheduler.is_idle


def test_next_rows_are_drafted_before_activation(open_editor):
    editor = open_editor(*SOURCES)
    editor.session.activate_row(1)
    editor.resolve_requests(DRAFTS)
    editor.commit_drafts()
    editor.confirm_target("Copie el archivo.")
    assert not editor.requests[-1][2].done()
    assert editor.session.state.target == "Imprima la lima."


def test_withheld_draft_clears_shown_draft(open_editor):
    editor = open_editor("Stop.")
    editor.scheduler.set_viewport(range(1))
    editor.resolve_requests({"Stop.": "Pare."})
    assert editor.commit_drafts() == ["Pare."]
    editor.scheduler.invalidate_drafts()
    editor.requests[-1][2].set_result(DraftResult("Tope.", "phrase", is_withheld=True))
    editor.executor.run_pending_tasks()
    assert editor.commit_drafts() == [""]
    assert get_control_group_draft(editor.session.project.get_segment_by_number(1)).text == "Tope."
