"""Temporary spaces at word-separating codes, such as a line break or a tab.

The engine receives plain text, so a space is inserted at each such code and removed from the
translation afterwards.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from cat_engine.drafts import AlignmentPoint, Span
from cat_tool.core.tagged import Piece, Tag, parse_tagged_text, serialize_tagged_text, strip_codes
from cat_tool.core.word_boundaries import find_word_separators


class SpacedText(NamedTuple):
    """Tagged text, with the offsets of the spaces that were inserted into or removed from it."""

    text: str
    separator_tags: frozenset[Tag] = frozenset()
    space_offsets: Sequence[int] = ()  # in the plain text that includes the spaces

    def to_unspaced_span(self, span: Span) -> Span:
        """Convert `span` to offsets in the plain text without the spaces at `space_offsets`."""
        start, end = (offset - bisect_left(self.space_offsets, offset) for offset in span)
        return start, end


def insert_separator_spaces(tagged_text: str) -> SpacedText:
    """Insert a space before each group of word-separating codes in `tagged_text`."""
    if "/>" not in tagged_text:
        return SpacedText(tagged_text)
    pieces = parse_tagged_text(tagged_text)
    groups = list(find_word_separators(pieces))
    first_indices = {group[0] for group in groups}
    separators = {index for group in groups for index in group}
    spaced_pieces: list[Piece] = []
    space_offsets, length = [], 0
    for index, piece in enumerate(pieces):
        if index in first_indices:
            spaced_pieces.append(" ")
            space_offsets.append(length)
            length += 1
        spaced_pieces.append(piece)
        length += len(piece) if isinstance(piece, str) else 0
    codes = (code for i, code in enumerate(pieces) if i in separators and isinstance(code, Tag))
    return SpacedText(serialize_tagged_text(spaced_pieces), frozenset(codes), space_offsets)


def to_spaced_plain_text(tagged_text: str) -> str:
    """Strip the codes from `tagged_text`, leaving a space where they separated words."""
    return (
        strip_codes(insert_separator_spaces(tagged_text).text)
        if "<" in tagged_text
        else tagged_text
    )


def remove_separator_spaces(tagged_text: str, source: SpacedText) -> SpacedText:
    """Remove the spaces next to `source.separator_tags` from the translation `tagged_text`."""
    if not source.separator_tags:
        return SpacedText(tagged_text)
    pieces = parse_tagged_text(tagged_text)
    space_offsets: list[int] = []
    length = 0
    for index, piece in enumerate(pieces):
        if isinstance(piece, str):
            start = int(
                piece[0] == " " and index > 0 and pieces[index - 1] in source.separator_tags
            )
            next_separators = source.separator_tags.intersection(pieces[index + 1 : index + 2])
            end = max(start, len(piece) - int(piece[-1] == " " and bool(next_separators)))
            space_offsets += (
                length + offset for offset in (*range(start), *range(end, len(piece)))
            )
            pieces[index], length = piece[start:end], length + len(piece)
    return SpacedText(serialize_tagged_text(pieces), source.separator_tags, space_offsets)


def to_unspaced_alignment(
    alignment: Sequence[AlignmentPoint], source: SpacedText, target: SpacedText
) -> Sequence[AlignmentPoint]:
    if not (source.space_offsets or target.space_offsets):
        return alignment
    return [
        AlignmentPoint(source.to_unspaced_span(point.source), target.to_unspaced_span(point.target))
        for point in alignment
    ]
