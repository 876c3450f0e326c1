import sqlite3
from contextlib import closing

import pytest

from cat_tool.editor import events
from cat_tool.editor.segment_store import READ_RETRY_MS
from cat_tool.services.editing import segment_edits, split_join


def create_sources(count):
    return [f"Line {number}." for number in range(1, count + 1)]


def test_sparse_listing_is_read_in_one_query_and_cache_is_bounded(open_session, monkeypatch):
    session = open_session(*create_sources(1500))
    store, read_segments, queries = session.store, session.project.list_segments_by_numbers, []
    monkeypatch.setattr(
        session.project,
        "list_segments_by_numbers",
        lambda numbers: queries.append(numbers) or read_segments(numbers),
    )
    session.list_segments(range(11, 1500, 50))
    contexts = [store.get_previous_source(store.get_segment(index)) for index in range(30)]
    assert (contexts[:2], len(queries)) == (["Line 10.", "Line 60."], 1)
    session.list_segments(None)
    assert [store.get_segment(index).number for index in range(1500)] == list(range(1, 1501))
    assert len(store._committed) < 500


def test_uncached_row_returns_placeholder_during_commit(open_session, clock):
    session, sources = open_session(*create_sources(200)), []
    store = session.store
    with closing(sqlite3.connect(session.project.path, isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        store.call_when_readable(lambda: sources.append(store.get_segment(199).source))
        clock.advance_time(READ_RETRY_MS)
        assert store.get_segment_or_placeholder(0).source == "Line 1."
        assert (store.get_segment_or_placeholder(199).source, sources) == ("", [])
    clock.advance_time(READ_RETRY_MS)
    assert sources == ["Line 200."]


def test_earlier_commit_does_not_overwrite_pending_edit(open_session, executor):
    session, targets = open_session("Stop."), []
    session.edit_target("P")
    executor.call_after_writes(lambda: targets.append(session.store.get_segment(0).target))
    session.edit_target("Pare.")
    session.wait_until_saved()
    assert (targets, session.store.get_unsaved_targets()) == (["Pare."], {})


@pytest.mark.parametrize(
    ("listed_numbers", "row_index", "expected_number"),
    [(None, 0, 100), (None, 99, 1), ([2, 50, 100], 0, 100), ([2, 50, 100], 2, None)],
)
def test_find_next_unconfirmed_row_skips_locked_and_unlisted_rows(
    open_session, listed_numbers, row_index, expected_number
):
    session = open_session(*create_sources(100))
    project, store = session.project, session.store
    segment_edits.set_locked(project, project.get_segment_ids(range(2, 100)), True)
    session.list_segments(listed_numbers)
    actual_index = store.find_next_unconfirmed_row(row_index, is_reviewing=False)
    assert (None if actual_index is None else store.numbers[actual_index]) == expected_number


def test_split_is_reported_as_renumbering(open_session, executor, event_log):
    session = open_session("Stop here now.")
    session.invalidate_segments(
        split_join.split_segment(session.project, session.state.segment.id, 5)
    )
    executor.run_pending_tasks()
    assert isinstance(event_log[-1], events.SegmentsRenumbered)
