"""Word-level diff of two texts."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from cat_engine.drafts import Span
from cat_engine.matching.similarity import WORD_PATTERN

_TOKEN_PATTERN = regex.compile(rf"{WORD_PATTERN.pattern}|\S", regex.V1)


class DiffOperation(Enum):
    EQUAL = auto()
    DELETED = auto()
    INSERTED = auto()


class DiffChunk(NamedTuple):
    operation: DiffOperation
    text: str


def compute_diff(old: str, new: str) -> list[DiffChunk]:
    """Return the word-level diff from `old` to `new`.

    The equal and deleted chunks concatenate to `old`; the equal and inserted chunks, to `new`.
    """
    chunks = []
    position = 0
    for (old_start, old_end), (new_start, new_end) in _find_changed_spans(old, new):
        chunks += [
            DiffChunk(DiffOperation.EQUAL, old[position:old_start]),
            DiffChunk(DiffOperation.DELETED, old[old_start:old_end]),
            DiffChunk(DiffOperation.INSERTED, new[new_start:new_end]),
        ]
        position = old_end
    chunks.append(DiffChunk(DiffOperation.EQUAL, old[position:]))
    return [chunk for chunk in chunks if chunk.text]


def find_replacements(old: str, new: str) -> list[tuple[str, str]]:
    """Return the (deleted, inserted) text of each change, ignoring whitespace-only changes."""
    text_pairs = [
        (old[slice(*deleted)].strip(), new[slice(*inserted)].strip())
        for deleted, inserted in _find_changed_spans(old, new)
    ]
    return [(deleted, inserted) for deleted, inserted in text_pairs if deleted != inserted]


def find_inserted_spans(old: str, new: str) -> list[Span]:
    """Return the spans of `new` that are inserted relative to `old`."""
    return [(start, end) for _, (start, end) in _find_changed_spans(old, new) if start < end]


def _find_changed_spans(old: str, new: str) -> Iterator[tuple[Span, Span]]:
    """Yield the (`old`, `new`) spans between matching tokens, without common outer whitespace.

    Whitespace is not compared, because its matches would split a changed phrase into words.
    """
    old_tokens, new_tokens = list(_TOKEN_PATTERN.finditer(old)), list(_TOKEN_PATTERN.finditer(new))
    edits = Indel.editops(
        [token.group() for token in old_tokens], [token.group() for token in new_tokens]
    )
    matching_spans = [
        (old_tokens[block.a + index].span(), new_tokens[block.b + index].span())
        for block in edits.as_matching_blocks()
        for index in range(block.size)
    ]
    old_start = new_start = 0
    for (old_end, old_next), (new_end, new_next) in [
        *matching_spans,
        ((len(old), 0), (len(new), 0)),
    ]:
        deleted, inserted = old[old_start:old_end], new[new_start:new_end]
        if deleted != inserted:
            prefix_length = _count_common_leading_spaces(deleted, inserted)
            suffix_length = _count_common_leading_spaces(
                deleted[prefix_length:][::-1], inserted[prefix_length:][::-1]
            )
            yield (
                (old_start + prefix_length, old_end - suffix_length),
                (new_start + prefix_length, new_end - suffix_length),
            )
        old_start, new_start = old_next, new_next


def _count_common_leading_spaces(first: str, second: str) -> int:
    count = 0
    for first_character, second_character in zip(first, second, strict=False):
        if first_character != second_character or not first_character.isspace():
            break
        count += 1
    return count
