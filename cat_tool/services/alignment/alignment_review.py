"""Manual corrections to a sentence alignment, stored on disk until it is imported."""

import json
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cat_tool.core.atomic import write_atomically
from cat_tool.core.errors import InvalidInputError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory
from cat_tool.services.alignment.sentence_alignment import AlignmentRow, AlignmentStatus
from translations_db.memory.protocols import ReadableMemory

Side = Literal["source", "target"]

_MAX_UNDO_DEPTH = 1000


class _RowEdit(NamedTuple):
    start_index: int
    inserted_count: int
    replaced_rows: list[AlignmentRow]


class AlignmentReview:
    """Editable rows in document order. Each edit returns the index of the row to select."""

    def __init__(self, rows: Sequence[AlignmentRow] = ()) -> None:
        self.rows = list(rows)
        self._undo_stack: deque[_RowEdit] = deque(maxlen=_MAX_UNDO_DEPTH)

    @property
    def is_corrected(self) -> bool:
        return any(
            row.status in (AlignmentStatus.ACCEPTED, AlignmentStatus.DISCARDED) for row in self.rows
        )

    def sort_indexes(self, uncertain_first: bool) -> list[int]:
        indexes = range(len(self.rows))
        return sorted(
            indexes, key=lambda index: uncertain_first and not self.rows[index].is_prioritized
        )

    def accept_row(self, index: int) -> int:
        return self._replace_rows(
            index, 1, [self.rows[index]._replace(status=AlignmentStatus.ACCEPTED)]
        )

    def discard_row(self, index: int) -> int:
        return self._replace_rows(
            index, 1, [self.rows[index]._replace(status=AlignmentStatus.DISCARDED)]
        )

    def merge_rows(self, index: int) -> int:
        """Merge the row at `index` with the next row of its document."""
        first, second = self.rows[index], self._get_neighbor(index, 1)
        if second is None:
            raise InvalidInputError(tr("Cannot merge: this is the document's last row."))
        merged = first._replace(
            source=first.source + second.source, target=first.target + second.target
        )
        return self._replace_and_accept_rows(index, 2, [merged])

    def split_row(self, index: int) -> int:
        """Split the row at `index` after the first source and the first target sentence.

        A row with one sentence on each side becomes a source-only row and a target-only row.
        """
        row = self.rows[index]
        target_count = 1 if len(row.source) > 1 or len(row.target) > 1 else 0
        first = row._replace(source=row.source[:1], target=row.target[:target_count])
        second = row._replace(source=row.source[1:], target=row.target[target_count:])
        if not ((first.source or first.target) and (second.source or second.target)):
            raise InvalidInputError(tr("Cannot split: this row has only one sentence."))
        return self._replace_and_accept_rows(index, 1, [first, second])

    def move_sentence(self, index: int, side: Side, direction: Literal[-1, 1]) -> int:
        """Move a sentence of `side` from the row at `index` to the adjacent row.

        `direction=-1` moves the first sentence up; `direction=1` moves the last sentence down.
        """
        row, neighbor = self.rows[index], self._get_neighbor(index, direction)
        sentences: tuple[str, ...] = getattr(row, side)
        if not sentences:
            raise InvalidInputError(tr("This cell has no sentence to move."))
        receiver = neighbor or row._replace(source=(), target=())
        receiver_sentences: tuple[str, ...] = getattr(receiver, side)
        if direction < 0:
            rows = [
                _replace_side(receiver, side, receiver_sentences + sentences[:1]),
                _replace_side(row, side, sentences[1:]),
            ]
        else:
            rows = [
                _replace_side(row, side, sentences[:-1]),
                _replace_side(receiver, side, sentences[-1:] + receiver_sentences),
            ]
        first_index = self._replace_and_accept_rows(
            index - bool(neighbor and direction < 0), 1 + bool(neighbor), rows
        )
        return (
            first_index if direction < 0 else first_index + self._undo_stack[-1].inserted_count - 1
        )

    def undo_edit(self) -> int:
        if not self._undo_stack:
            raise NotFoundError(tr("There is nothing to undo."))
        edit = self._undo_stack.pop()
        self.rows[edit.start_index : edit.start_index + edit.inserted_count] = edit.replaced_rows
        return edit.start_index

    def _get_neighbor(self, index: int, direction: int) -> AlignmentRow | None:
        is_in_range = 0 <= index + direction < len(self.rows)
        is_same_document = (
            is_in_range and self.rows[index + direction].document == self.rows[index].document
        )
        return self.rows[index + direction] if is_same_document else None

    def _replace_and_accept_rows(self, index: int, count: int, rows: list[AlignmentRow]) -> int:
        """Replace `count` rows at `index` by the non-empty `rows`, marked as accepted."""
        is_prioritized = any(row.is_prioritized for row in self.rows[index : index + count])
        nonempty_rows = (row for row in rows if row.source or row.target)
        return self._replace_rows(
            index,
            count,
            [
                row._replace(status=AlignmentStatus.ACCEPTED, is_prioritized=is_prioritized)
                for row in nonempty_rows
            ],
        )

    def _replace_rows(self, index: int, count: int, rows: list[AlignmentRow]) -> int:
        self._undo_stack.append(_RowEdit(index, len(rows), self.rows[index : index + count]))
        self.rows[index : index + count] = rows
        return index


def save_review_rows(memory: ReadableMemory, rows: Sequence[AlignmentRow]) -> None:
    """Store `rows` as the only pending review of `memory`; delete the review if `rows` is empty."""
    path = _get_review_path(memory)
    if rows:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, "\n".join(map(json.dumps, rows)).encode())
    else:
        path.unlink(missing_ok=True)


def load_review_rows(memory: ReadableMemory) -> list[AlignmentRow]:
    path = _get_review_path(memory)
    records = map(json.loads, path.read_bytes().splitlines() if path.exists() else ())
    try:
        return [
            AlignmentRow(
                document, tuple(source), tuple(target), AlignmentStatus(status), is_prioritized
            )
            for document, source, target, status, is_prioritized in records
        ]
    except ValueError, TypeError:
        raise InvalidInputError(
            tr("{}: corrupt alignment review file; align the documents again").format(path)
        ) from None


def _get_review_path(memory: ReadableMemory) -> Path:
    # The id is read from a file, so it is hex-encoded to prevent path traversal.
    return get_data_directory() / "alignments" / f"{memory.uid.encode().hex()[:80]}.jsonl"


def _replace_side(row: AlignmentRow, side: Side, sentences: tuple[str, ...]) -> AlignmentRow:
    return row._replace(source=sentences) if side == "source" else row._replace(target=sentences)
