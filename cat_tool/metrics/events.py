"""Input events of an edit interval: totals, playback and serialization."""

import json
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from cat_tool.core.messages import tr
from translations_db.effort.measurements import IntervalTotals

PAUSE_MS = 300
LONG_PAUSE_MS = 1000
MIN_READING_MS = 1000  # a shorter interval without edits is navigation, not work
SUSPEND_THRESHOLD_SECONDS = 10


class EventType(IntEnum):
    """The kinds of input event. The values are stored in key logs."""

    TEXT = 0
    ERASE = 1
    NAVIGATION = 2
    CLIPBOARD = 3
    UNDO = 4
    COMPLETION = 5
    MOUSE = 6
    FOCUS_OUT = 7
    FOCUS_IN = 8
    TEXT_LOADED = 9  # the application set the target text
    TEXT_CHANGED = 10  # the user changed the text by any input method


class InputEvent(NamedTuple):
    """An event and the replacement that it made at `start`. Stored by field position."""

    time_ms: int  # since the start of the interval
    action: EventType
    start: int = 0
    removed_length: int = 0
    inserted_text: str = ""


class SuspendAwareClock:
    """A monotonic millisecond clock that excludes system suspend.

    The Windows monotonic clock advances during suspend, so poll this clock about once a second: a
    gap above `SUSPEND_THRESHOLD_SECONDS` counts as a suspend.
    """

    def __init__(self, read_seconds: Callable[[], float] = time.monotonic) -> None:
        self._read_seconds = read_seconds
        self._last_seconds = self._origin_seconds = read_seconds()

    def get_time_ms(self) -> int:
        now = self._read_seconds()
        if now - self._last_seconds > SUSPEND_THRESHOLD_SECONDS:
            self._origin_seconds += now - self._last_seconds
        self._last_seconds = now
        return round(1000 * (now - self._origin_seconds))


def create_change_event(
    time_ms: int, action: EventType, old_text: str, new_text: str
) -> InputEvent:
    """Return an event with the minimal single replacement from `old_text` to `new_text`."""
    start = Prefix.similarity(old_text, new_text)
    suffix_length = Postfix.similarity(old_text[start:], new_text[start:])
    return InputEvent(
        time_ms,
        action,
        start,
        len(old_text) - suffix_length - start,
        new_text[start : len(new_text) - suffix_length],
    )


def compute_interval_totals(
    events: Sequence[InputEvent], end_ms: int, idle_limit_ms: int
) -> IntervalTotals:
    """Sum `events` up to `end_ms`. A gap above `idle_limit_ms` counts as idle time."""
    active_gaps: list[int] = []  # the gaps between events that count as work
    idle_ms = away_ms = previous_ms = 0
    thinking_ms = None
    is_unfocused = False
    for event in (*events, InputEvent(end_ms, EventType.FOCUS_IN)):
        if event.action is EventType.TEXT_LOADED:
            continue
        gap, previous_ms = event.time_ms - previous_ms, event.time_ms
        if is_unfocused:
            away_ms += gap
        elif gap > idle_limit_ms:
            idle_ms += gap
        else:
            active_gaps.append(gap)
        is_unfocused = event.action is EventType.FOCUS_OUT or (
            is_unfocused and event.action is EventType.TEXT_CHANGED
        )
        if event.action is EventType.TEXT_CHANGED and thinking_ms is None:
            thinking_ms = sum(active_gaps)
    counts = Counter(event.action for event in events)
    pauses = [gap for gap in active_gaps if gap > PAUSE_MS]
    long_pauses = [gap for gap in pauses if gap > LONG_PAUSE_MS]
    return IntervalTotals(
        active_ms=sum(active_gaps),
        idle_ms=idle_ms,
        away_ms=away_ms,
        thinking_ms=thinking_ms,
        text_keys=counts[EventType.TEXT],
        erase_keys=counts[EventType.ERASE],
        navigation_keys=counts[EventType.NAVIGATION],
        clipboard_keys=counts[EventType.CLIPBOARD],
        undo_keys=counts[EventType.UNDO],
        completion_keys=counts[EventType.COMPLETION],
        mouse_actions=counts[EventType.MOUSE],
        pauses=len(pauses),
        pause_ms=sum(pauses),
        long_pauses=len(long_pauses),
        long_pause_ms=sum(long_pauses),
    )


def should_record_interval(totals: IntervalTotals, confirmed: bool) -> bool:
    """Return whether the interval with `totals` was `confirmed`, contains an edit or lasted at
    least `MIN_READING_MS`.
    """
    elapsed_ms = totals.active_ms + totals.idle_ms + totals.away_ms
    return confirmed or totals.thinking_ms is not None or elapsed_ms >= MIN_READING_MS


class PlaybackFrame(NamedTuple):
    """The tagged target `text` after `event`."""

    event: InputEvent
    text: str


def replay_events(events: Iterable[InputEvent]) -> Iterator[PlaybackFrame]:
    text = ""
    for event in events:
        text = (
            text[: event.start] + event.inserted_text + text[event.start + event.removed_length :]
        )
        yield PlaybackFrame(event, text)


def build_playback_frames(intervals: Iterable[Sequence[InputEvent]]) -> list[PlaybackFrame]:
    """Concatenate `intervals` on one timeline, merging each key event with its text change."""
    frames: list[PlaybackFrame] = []
    for events in intervals:
        offset_ms = frames[-1].event.time_ms if frames else 0
        for event, text in replay_events(events):
            event = event._replace(time_ms=offset_ms + event.time_ms)
            if (
                event.action is EventType.TEXT_CHANGED
                and frames
                and frames[-1].event.action <= EventType.COMPLETION
            ):
                key_event = frames[-1].event
                if not (key_event.removed_length or key_event.inserted_text):
                    event = event._replace(action=frames.pop().event.action)
            frames.append(PlaybackFrame(event, text))
    return frames


def list_deleted_texts(events: Iterable[InputEvent]) -> list[str]:
    """Return the texts that `events` deleted. Consecutive adjacent deletions are merged."""
    deletions: list[str] = []
    text, caret = "", -1
    for event, new_text in replay_events(events):
        removed_text = text[event.start : event.start + event.removed_length]
        if removed_text and event.action is EventType.TEXT_CHANGED:
            if event.start + event.removed_length == caret:
                deletions[-1] = removed_text + deletions[-1]
            elif event.start == caret:
                deletions[-1] += removed_text
            else:
                deletions.append(removed_text)
            caret = event.start
        caret = -1 if event.inserted_text else caret
        text = new_text
    return deletions


def serialize_events(events: Sequence[InputEvent]) -> bytes:
    return zlib.compress(json.dumps(events, separators=(",", ":")).encode())


def deserialize_events(data: bytes) -> list[InputEvent]:
    """Decode the output of `serialize_events`. Raise `ValueError` if `data` is invalid."""
    try:
        rows = json.loads(zlib.decompressobj().decompress(data, 64 << 20))
        return [
            InputEvent(int(time_ms), EventType(action), int(start), int(removed), str(inserted))
            for time_ms, action, start, removed, inserted in rows
        ]
    except (zlib.error, TypeError) as error:
        raise ValueError(tr("the key log is corrupt")) from error
