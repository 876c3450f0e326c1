from dataclasses import FrozenInstanceError

import pytest
import sqlalchemy as sa

from cat_tool.editor import events
from cat_tool.editor.segment_store import SAVE_RETRY_MS
from cat_tool.editor.session import AUTOSAVE_INTERVAL_MS, DRAFT_GRACE_PERIOD_MS
from cat_tool.editor.state import EditorMode, SaveStatus
from cat_tool.services.editing import segment_edits
from translations_db.records.enums import Role
from translations_db.records.project import SegmentDraft

SOURCES = "Open the cover.", "Lift the roller.", "Close the cover."
LONG_TARGET = "palabra " * 3000


@pytest.fixture
def session(open_session):
    return open_session(*SOURCES)


@pytest.fixture
def set_disk_full():
    """Return a function that simulates a full disk through SQLite's `max_page_count`."""
    page_limit = 10**9

    def apply_limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count={page_limit}")

    def set_limit(is_full):
        nonlocal page_limit
        page_limit = 1 if is_full else 10**9

    sa.event.listen(sa.pool.Pool, "checkout", apply_limit)
    yield set_limit
    sa.event.remove(sa.pool.Pool, "checkout", apply_limit)


def confirm_target(session, target):
    session.edit_target(target)
    session.confirm_segment()


def commit_draft(session, number, text):
    segment_id = session.project.get_segment_by_number(number).id
    session.project.store_drafts({segment_id: SegmentDraft(text, "phrase")})
    session.invalidate_segments([segment_id])
    session.wait_until_saved()


def list_rows(session):
    return [(segment.target, segment.status) for segment in session.project.list_segments()]


def test_state_is_immutable_snapshot(session):
    snapshot = session.state
    session.edit_target("Abra")
    assert (snapshot.target, session.state.target) == ("", "Abra")
    with pytest.raises(FrozenInstanceError):
        session.state.target = "x"


def test_activate_row_saves_target_and_sets_context(session, executor):
    session.edit_target("A")
    session.edit_target("Abra")
    session.activate_row(1)
    executor.run_pending_tasks()
    assert (session.state.segment.source, session.state.previous_source) == SOURCES[1::-1]
    assert list_rows(session)[0] == ("Abra", "draft")


def test_first_edit_is_saved_immediately_and_later_edits_are_throttled(session, clock, executor):
    for target in "A", "Ab", "Abra":
        session.edit_target(target)
    clock.advance_time(AUTOSAVE_INTERVAL_MS - 1)
    executor.run_pending_tasks()
    assert (list_rows(session)[0][0], session.state.target) == ("A", "Abra")
    clock.advance_time(1)
    assert session.state.save_status is SaveStatus.SAVING
    executor.run_pending_tasks()
    assert (list_rows(session)[0][0], session.state.save_status) == ("Abra", SaveStatus.SAVED)


def test_pending_edit_equals_committed_row(session, executor):
    commit_draft(session, 1, "Abrir la tapa.")
    session.edit_target("Abra la tapa.")
    pending = session.store.get_segment(0)
    executor.run_pending_tasks()
    assert pending == session.project.get_segment_by_number(1)


def test_confirm_advances_before_commit_and_wraps_around(session, executor, event_log):
    session.activate_row(2)
    confirm_target(session, "Cierre.")
    assert (session.state.cursor_number, list_rows(session)[2]) == (1, ("", "new"))
    executor.run_pending_tasks()
    assert list_rows(session)[2] == ("Cierre.", "translated")
    assert events.SegmentConfirmed(session.project.get_segment_by_number(3)) in event_log


def test_confirm_reports_end_while_all_commits_are_pending(session, event_log):
    for target in "Abra.", "Levante.", "Cierre.":
        confirm_target(session, target)
    assert event_log[-1] == events.CursorAdvanced(row_index=2, reached_end=True)


def test_confirm_rejects_blank_target(session, event_log):
    confirm_target(session, "  ")
    assert isinstance(event_log[-1], events.EmptyTargetRejected)
    assert session.state.cursor_number == 1


def test_confirm_unedited_draft_deactivates_segment_once(session, event_log):
    commit_draft(session, 2, "Levante el rodillo.")
    confirm_target(session, "Abra.")
    session.confirm_segment()
    deactivations = [event for event in event_log if isinstance(event, events.SegmentDeactivated)]
    assert [(event.segment.number, event.was_confirmed) for event in deactivations] == [
        (1, True),
        (2, True),
    ]


@pytest.mark.parametrize(("has_interacted", "expected_number"), [(False, 3), (True, 2)])
def test_propagation_skips_active_row_until_interaction(
    open_session, executor, has_interacted, expected_number
):
    session = open_session("Stop.", "Stop.", "Go.")
    confirm_target(session, "Pare.")
    if has_interacted:
        session.register_interaction()
    executor.run_pending_tasks()
    assert session.state.cursor_number == expected_number


@pytest.mark.parametrize(
    ("delay_ms", "expected_target"),
    [(DRAFT_GRACE_PERIOD_MS - 1, "Levante."), (DRAFT_GRACE_PERIOD_MS, "Levantar.")],
)
def test_newer_draft_is_shown_only_in_grace_period(session, clock, delay_ms, expected_target):
    commit_draft(session, 2, "Levantar.")
    confirm_target(session, "Abra.")
    clock.advance_time(delay_ms)
    commit_draft(session, 2, "Levante.")
    assert session.state.target == expected_target
    confirm_target(session, "Suba.")
    session.wait_until_saved()
    assert session.project.get_segment_by_number(2).draft == expected_target


def test_draft_is_not_shown_during_composition(session):
    session.set_composing(True)
    commit_draft(session, 1, "Abrir.")
    assert session.state.target == ""


def test_flush_saves_composed_text(session):
    def commit_composition(event):
        if isinstance(event, events.CompositionCommitRequested):
            session.set_composing(False)
            session.edit_target("開く")

    session.event_bus.add_listener(commit_composition)
    session.set_composing(True)
    session.wait_until_saved()
    assert list_rows(session)[0] == ("開く", "draft")


def test_suggestion_becomes_base_draft(session):
    session.apply_suggestion(SegmentDraft("Abra la caja.", "fuzzy", 80))
    confirm_target(session, "Abra la tapa.")
    session.wait_until_saved()
    segment = session.project.get_segment_by_number(1)
    assert (segment.draft, segment.origin, segment.score) == ("Abra la caja.", "fuzzy", 80)


def test_locked_segment_ignores_edits_and_is_skipped(session):
    session.invalidate_segments(
        segment_edits.set_locked(session.project, [session.state.segment.id], True)
    )
    session.wait_until_saved()
    session.apply_suggestion(SegmentDraft("Abra.", "exact", 100))
    confirm_target(session, "Abra.")
    session.wait_until_saved()
    assert (session.state.cursor_number, list_rows(session)[0]) == (2, ("", "new"))


def test_editing_resumes_after_last_suspension(session, executor):
    session.edit_target("Abra.")
    for resume_editing in [session.suspend_editing(), session.suspend_editing()]:
        session.confirm_segment()
        assert (session.state.is_editable, session.state.cursor_number) == (False, 1)
        resume_editing()
        executor.run_pending_tasks()
    assert (session.state.is_editable, session.state.save_status) == (True, SaveStatus.SAVED)


def test_failed_confirmation_keeps_text_and_retries(session, clock, executor, set_disk_full):
    segment_id = session.state.segment.id
    set_disk_full(True)
    confirm_target(session, LONG_TARGET)
    assert session.save_before_closing() == {segment_id: LONG_TARGET}
    assert session.state.save_status is SaveStatus.FAILED
    assert session.store.get_segment(0).status == "draft"
    set_disk_full(False)
    clock.advance_time(SAVE_RETRY_MS)
    executor.run_pending_tasks()
    assert session.state.save_status is SaveStatus.SAVED
    assert list_rows(session)[0] == (LONG_TARGET, "draft")


def test_switch_mode_commits_as_previous_user_and_restores_cursor(session):
    translator = session.project.user
    confirm_target(session, "Abra.")
    session.edit_target("Lev")
    session.switch_mode(EditorMode.REVIEW, translator._replace(role=Role.REVIEWER))
    assert (session.state.cursor_number, session.project.get_segment_by_number(2).role) == (
        1,
        "translator",
    )
    session.switch_mode(EditorMode.TRANSLATE, translator)
    session.resume_editing()
    assert (session.state.cursor_number, session.state.target) == (2, "Lev")


def test_empty_listing_keeps_cursor(session, event_log):
    session.activate_row(1)
    session.list_segments([])
    session.resume_editing()
    assert event_log[-1] == events.SegmentActivated(None)
    session.list_segments([2, 3])
    session.resume_editing()
    assert (session.state.row_index, session.state.segment.number) == (0, 2)
