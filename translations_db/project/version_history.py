"""Identifies the current and past segment versions in one copy of a project, for merging."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from translations_db.records.project import HistoryEntry, Segment


class VersionHistory:
    def __init__(self, changes: list[HistoryEntry]) -> None:
        self.changes = changes
        self.version_ids = {change.id for change in self.changes}
        self._ids_by_text: dict[tuple[str, str], list[str]] = defaultdict(list)
        for change in changes:
            self._ids_by_text[change.segment_id, change.target].append(change.id)
        self._changes_by_state = {
            (change.segment_id, change.version, change.target, change.status): change
            for change in self.changes
        }

    def find_entry(self, segment: Segment) -> HistoryEntry | None:
        """Return the history entry for the current state of `segment`, or None for an
        unconfirmed edit.
        """
        return self._changes_by_state.get(
            (segment.id, segment.version, segment.target, segment.status)
        )

    def get_head_id(self, segment: Segment) -> str:
        """Return an id for the state of `segment` that is equal in all copies with that state."""
        if entry := self.find_entry(segment):
            return entry.id
        state = f"{segment.id} {segment.version} {segment.status} {segment.target}"
        return hashlib.sha256(state.encode()).hexdigest()[:16]

    def list_unrecorded_segments(self, segments: Iterable[Segment]) -> list[Segment]:
        return [segment for segment in segments if segment.edited and not self.find_entry(segment)]

    def list_versions_with_text(self, segment: Segment) -> list[str]:
        """Return the ids of the entries of `segment` whose target equals `segment.target`."""
        return self._ids_by_text.get((segment.id, segment.target), [])
