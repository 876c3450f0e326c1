import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.metrics import events
from cat_tool.metrics.events import (
    EventType,
    InputEvent,
    SuspendAwareClock,
    compute_interval_totals,
    create_change_event,
    should_record_interval,
)
from translations_db.effort.measurements import IntervalTotals


def test_interval_totals_split_active_idle_and_away_time():
    interval_events = [
        InputEvent(2000, EventType.NAVIGATION),
        InputEvent(2300, EventType.TEXT),  # 300 ms is not yet a pause
        InputEvent(2300, EventType.TEXT_CHANGED),
        InputEvent(2700, EventType.FOCUS_OUT),
        InputEvent(50_000, EventType.TEXT_CHANGED),
        InputEvent(102_700, EventType.FOCUS_IN),
        InputEvent(162_701, EventType.ERASE),
    ]
    assert compute_interval_totals(interval_events, 162_801, 60_000) == IntervalTotals(
        active_ms=2800,
        idle_ms=60_001,
        away_ms=100_000,
        thinking_ms=2300,
        text_keys=1,
        erase_keys=1,
        navigation_keys=1,
        pauses=2,
        pause_ms=2400,
        long_pauses=1,
        long_pause_ms=2000,
    )


def test_interval_totals_ignore_text_loaded_event():
    totals = compute_interval_totals(
        [InputEvent(40_000, EventType.TEXT_LOADED, inserted_text="Abra")], 80_000, 60_000
    )
    assert totals == IntervalTotals(idle_ms=80_000)


def test_should_record_interval_rejects_only_brief_navigation():
    assert not should_record_interval(
        compute_interval_totals([InputEvent(200, EventType.NAVIGATION)], 200, 60_000),
        confirmed=False,
    )
    assert should_record_interval(compute_interval_totals([], 200, 60_000), confirmed=True)
    assert should_record_interval(compute_interval_totals([], 4000, 60_000), confirmed=False)
    assert should_record_interval(
        compute_interval_totals([InputEvent(100, EventType.TEXT_CHANGED)], 200, 60_000),
        confirmed=False,
    )


def test_clock_excludes_suspend_time():
    clock = SuspendAwareClock(iter([100, 101, 102, 9000, 9001]).__next__)
    assert [clock.get_time_ms() for _ in range(4)] == [1000, 2000, 2000, 3000]


@given(
    st.lists(st.tuples(st.integers(0, 90_000), st.sampled_from(EventType))), st.integers(0, 90_000)
)
def test_interval_times_sum_to_duration(steps, final_gap):
    interval_events, now = [], 0
    for gap, action in steps:
        interval_events.append(InputEvent(now := now + gap, action))
    totals = compute_interval_totals(interval_events, now + final_gap, 60_000)
    assert totals.active_ms + totals.idle_ms + totals.away_ms == now + final_gap


def create_edit_events(*texts):
    steps = enumerate(zip(["", *texts], texts, strict=False))
    return [create_change_event(ms, EventType.TEXT_CHANGED, old, new) for ms, (old, new) in steps]


@given(st.lists(st.text("aab😀 ", max_size=6)))
def test_serialized_events_replay_every_text(texts):
    frames = events.replay_events(
        events.deserialize_events(events.serialize_events(create_edit_events(*texts)))
    )
    assert [frame.text for frame in frames] == texts


def test_list_deleted_texts_merges_adjacent_deletions():
    log = create_edit_events("una hoja", "una hoj", "una ho", "una ho!", "na ho!", "a ho!")
    assert events.list_deleted_texts(log) == ["ja", "un"]


def test_deserialize_events_rejects_corrupt_data():
    with pytest.raises(ValueError, match="corrupt"):
        events.deserialize_events(b"not a log")
