"""Undo and redo records of one editing session."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from translations_db.project.confirmations import WithdrawnConfirmation
from translations_db.project.dependent_rows import DependentKeys
from translations_db.project.targets import TargetState
from translations_db.records.project import Segment

MAX_UNDO_DEPTH = 200


class Splice(NamedTuple):
    """A replacement of adjacent segments, from a split, join or merge."""

    old_segments: list[Segment]
    new_segments: list[Segment]
    transferred_keys: dict[str, DependentKeys]  # by removed id; moved to the first new segment

    def matches_segments(self, segments: Sequence[Segment]) -> bool:
        """Return whether `segments` match `new_segments`, with no target edited since."""
        return len(segments) == len(self.new_segments) and all(
            (actual.id, actual.source) == (expected.id, expected.source)
            and (not actual.edited or actual.target == expected.target)
            for actual, expected in zip(segments, self.new_segments, strict=True)
        )


class UndoRecord(NamedTuple):
    title: str
    before: dict[str, TargetState]
    after: dict[str, TargetState]
    splices: list[Splice]
    withdrawn: list[WithdrawnConfirmation]
    confirmations: range = range(0)  # positions of the added confirmations


class UndoStack:
    def __init__(self) -> None:
        self.undo_records: deque[UndoRecord] = deque(maxlen=MAX_UNDO_DEPTH)
        self.redo_records: deque[UndoRecord] = deque()

    @property
    def undo_title(self) -> str | None:
        return self.undo_records[-1].title if self.undo_records else None

    @property
    def redo_title(self) -> str | None:
        return self.redo_records[-1].title if self.redo_records else None

    def push_record(self, record: UndoRecord) -> None:
        self.undo_records.append(record)
        self.redo_records.clear()

    def clear_records(self) -> None:
        self.undo_records.clear()
        self.redo_records.clear()
