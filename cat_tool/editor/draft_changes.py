"""Tracks the drafts, and the words in them, that the latest confirmation changed."""

from collections.abc import Iterable
from typing import NamedTuple

from cat_engine.drafts import Span
from cat_tool.core.tagged import strip_codes
from cat_tool.core.word_diff import find_inserted_spans
from cat_tool.editor.events import DraftsAdapted, EventBus
from translations_db.records.project import Segment


class _DraftChange(NamedTuple):
    draft: str
    inserted_spans: list[Span]


class DraftChangeTracker:
    """Compares each new draft with the segment's draft at the time of the confirmation."""

    def __init__(self, event_bus: EventBus) -> None:
        self._emit = event_bus.emit
        self._changes: dict[str, _DraftChange] = {}
        self._confirmed_number: int | None = None
        self._initial_drafts: dict[str, str] = {}
        self._updated_ids: set[str] = set()

    def get_changed_spans(self, segment: Segment) -> list[Span] | None:
        """Return the inserted spans, or None if `segment` displays no changed draft."""
        change = self._changes.get(segment.id)
        is_displayed = change and segment.is_untouched and change.draft == segment.target
        return change.inserted_spans if change and is_displayed else None

    def start_tracking(self, confirmed: Segment) -> None:
        self.stop_tracking()
        self._confirmed_number = confirmed.number
        self._changes.pop(confirmed.id, None)
        self._emit(DraftsAdapted(confirmed.number, 0))

    def stop_tracking(self) -> None:
        self._confirmed_number, self._initial_drafts, self._updated_ids = None, {}, set()

    def record_draft(self, segment_id: str, old_draft: str, new_draft: str) -> None:
        """Record that the draft of `segment_id` changed from `old_draft` to `new_draft`.

        The first draft of a segment does not count as a change.
        """
        if self._confirmed_number is None or old_draft == new_draft:
            return
        initial = self._initial_drafts.setdefault(segment_id, old_draft)
        if initial and new_draft and initial != new_draft:
            spans = find_inserted_spans(strip_codes(initial), strip_codes(new_draft))
            self._changes[segment_id] = _DraftChange(new_draft, spans)
        else:
            self._changes.pop(segment_id, None)

    def record_commit(self, segment_ids: Iterable[str]) -> None:
        """Record that the drafts of `segment_ids` are committed.

        Emit `DraftsAdapted` if the set of updated segments changed. A changed draft is counted
        only after its commit, because an edit can discard an uncommitted draft.
        """
        drafted_ids = self._updated_ids | (self._initial_drafts.keys() & segment_ids)
        updated_ids = self._changes.keys() & drafted_ids
        if self._confirmed_number is not None and updated_ids != self._updated_ids:
            self._updated_ids = updated_ids
            self._emit(DraftsAdapted(self._confirmed_number, len(updated_ids)))
