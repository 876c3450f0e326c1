"""Splits a text unit into segments, and merges segment targets into the unit's target.

A split closes the open tag pairs and reopens them in the next part, so every part is well nested.
Concatenation cancels a closing tag against the adjacent opening tag of the same pair, which makes
the round trip lossless.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.sentences import find_sentence_starts, get_sentence_separator
from cat_tool.core.tag_validation import CodeInfoMap, InlineCodeInfo
from cat_tool.core.tagged import (
    Piece,
    Tag,
    TagKind,
    parse_tagged_text,
    serialize_tagged_text,
    strip_codes,
)

_UNKNOWN_CODE_INFO = InlineCodeInfo("tag")


@dataclass(frozen=True, slots=True)
class Segment:
    """A sentence-level source text, with the data needed to merge it into its text unit."""

    source: str
    prefix: str = ""  # whitespace and tags before `source`, with unit tag numbers
    suffix: str = ""
    unit_tag_numbers: tuple[int, ...] = ()  # of tags 1, 2, ...; empty if identical
    code_info: CodeInfoMap = field(default_factory=dict)  # by unit tag number

    @property
    def tags(self) -> dict[int, InlineCodeInfo]:
        return {
            tag.number: self.code_info.get(self._get_unit_number(tag), _UNKNOWN_CODE_INFO)
            for tag in parse_tagged_text(self.source)
            if isinstance(tag, Tag)
        }

    @property
    def style(self) -> str:
        """The style flags of the tag pairs that enclose the entire segment."""
        enclosing = _find_unclosed_tags(parse_tagged_text(self.prefix))
        style_flags = "".join(
            self.code_info.get(number, _UNKNOWN_CODE_INFO).style for number in enclosing
        )
        return "".join(sorted(set(style_flags)))

    @property
    def skeleton(self) -> str:
        """All fields except `source` as JSON, or "" if they are empty."""
        parts = self.prefix, self.suffix, self.unit_tag_numbers, list(self.code_info.items())
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":")) if any(parts) else ""

    @classmethod
    def from_skeleton(cls, source: str, skeleton: str) -> Self:
        if not skeleton:
            return cls(source)
        prefix, suffix, tag_numbers, code_info = json.loads(skeleton)
        code_info = {number: InlineCodeInfo(*fields) for number, fields in code_info}
        return cls(source, prefix, suffix, tuple(tag_numbers), code_info)

    def parse_with_unit_numbers(self, text: str) -> list[Piece]:
        """Parse `text` (the source or a target) and map its tags to unit tag numbers."""
        return [
            Tag(self._get_unit_number(piece), piece.kind) if isinstance(piece, Tag) else piece
            for piece in parse_tagged_text(text)
            if isinstance(piece, str)
            or not self.unit_tag_numbers
            or piece.number <= len(self.unit_tag_numbers)
        ]

    def get_pieces(self) -> list[Piece]:
        return [
            *parse_tagged_text(self.prefix),
            *self.parse_with_unit_numbers(self.source),
            *parse_tagged_text(self.suffix),
        ]

    def _get_unit_number(self, tag: Tag) -> int:
        return self.unit_tag_numbers[tag.number - 1] if self.unit_tag_numbers else tag.number


def create_unsplit_segment(source: str, code_info: CodeInfoMap) -> Segment:
    """Create one segment from a pre-segmented `source`, without trimming or renumbering tags."""
    return Segment(source, code_info=dict(code_info))


def segment_text(
    source: str, code_info: CodeInfoMap, language: str, *, by_paragraph: bool = False
) -> list[Segment]:
    """Split the tagged text `source` into segments; return [] if it has no letter or digit."""
    pieces = parse_tagged_text(source)
    if not _has_words(pieces):
        return []
    parts = [pieces]
    if not by_paragraph:
        text = "".join(_get_surrogate_text(piece, code_info) for piece in pieces)
        widths = [len(_get_surrogate_text(piece, code_info)) for piece in pieces]
        parts = _split_at_offsets(pieces, widths, find_sentence_starts(text, language))
    return [_create_segment(part, code_info) for part in _merge_wordless_parts(parts)]


def assemble_target(
    segments: Sequence[Segment], targets: Sequence[str | None], language: str
) -> str:
    """Merge the `targets` of `segments` into the target of their text unit.

    A target of None is replaced by the segment's source.
    """
    texts = [
        segment.source if target is None else target
        for segment, target in zip(segments, targets, strict=True)
    ]
    pieces = parse_tagged_text(segments[0].prefix)
    for (left, left_text), (right, right_text) in pairwise(zip(segments, texts, strict=True)):
        sources = strip_codes(left.source), strip_codes(right.source)
        target_texts = strip_codes(left_text), strip_codes(right_text)
        gap_pieces = [*parse_tagged_text(left.suffix), *parse_tagged_text(right.prefix)]
        gap = "".join(piece for piece in gap_pieces if isinstance(piece, str))
        new_gap = get_sentence_separator(gap, sources, target_texts, language)
        if new_gap != gap and not _has_word_separator(
            gap_pieces, {**left.code_info, **right.code_info}
        ):
            gap_tags: list[Piece] = [piece for piece in gap_pieces if isinstance(piece, Tag)]
            gap_index = sum(isinstance(piece, Tag) for piece in parse_tagged_text(left.suffix))
            gap_pieces = [*gap_tags[:gap_index], new_gap, *gap_tags[gap_index:]]
        pieces += left.parse_with_unit_numbers(left_text) + gap_pieces
    pieces += segments[-1].parse_with_unit_numbers(texts[-1]) + parse_tagged_text(
        segments[-1].suffix
    )
    return serialize_tagged_text(_unwrap_duplicate_blank_pairs(merge_adjacent_pairs(pieces)))


def split_segment(segment: Segment, offset: int) -> tuple[Segment, Segment]:
    """Split `segment` before character `offset` of its plain source text."""
    pieces = merge_adjacent_pairs(segment.get_pieces())
    widths = [len(piece) if isinstance(piece, str) else 0 for piece in pieces]
    parts = _split_at_offsets(pieces, widths, [len(strip_codes(segment.prefix)) + offset])
    if len(parts) != 2 or not all(map(_has_words, parts)):
        message = tr("cannot split the segment at offset {}: text is required on both sides")
        raise InvalidInputError(message.format(offset))
    return _create_segment(parts[0], segment.code_info), _create_segment(
        parts[1], segment.code_info
    )


def join_segments(first: Segment, second: Segment) -> Segment:
    pieces = merge_adjacent_pairs(first.get_pieces() + second.get_pieces())
    return _create_segment(pieces, {**first.code_info, **second.code_info})


def transfer_targets(
    old_segments: Sequence[Segment], targets: Sequence[str], new_segment: Segment, language: str
) -> str:
    """Merge the `targets` of `old_segments`, and map their tags to the tags of `new_segment`."""
    unused_tags = dict(
        zip(
            new_segment.parse_with_unit_numbers(new_segment.source),
            parse_tagged_text(new_segment.source),
            strict=True,
        )
    )
    pieces = [
        piece if isinstance(piece, str) else unused_tags.pop(piece, "")
        for piece in parse_tagged_text(assemble_target(old_segments, targets, language))
    ]
    return serialize_tagged_text(pieces).strip()


def _get_surrogate_text(piece: Piece, code_info: CodeInfoMap) -> str:
    """Return the text that represents `piece` in sentence boundary detection."""
    if isinstance(piece, str):
        return piece
    info = code_info.get(piece.number, _UNKNOWN_CODE_INFO)
    return "\n" if info.separates_words else "Xx" if info.represents_word else ""


def _has_word_separator(pieces: list[Piece], code_info: CodeInfoMap) -> bool:
    return any(
        isinstance(piece, Tag) and _get_surrogate_text(piece, code_info) == "\n" for piece in pieces
    )


def _has_words(pieces: list[Piece]) -> bool:
    return any(isinstance(piece, str) and any(map(str.isalnum, piece)) for piece in pieces)


def _split_at_offsets(
    pieces: list[Piece], widths: list[int], offsets: list[int]
) -> list[list[Piece]]:
    """Split `pieces`, whose character counts are `widths`, at `offsets`.

    At a boundary, closing and zero-width tags end the left part; opening tags start the right
    part.
    """
    parts: list[list[Piece]] = [[]]
    pending_offsets = offsets[::-1]
    position = 0
    for piece, width in zip(pieces, widths, strict=True):
        consumed_length = 0
        can_start_part = width > 0 or (isinstance(piece, Tag) and piece.kind is TagKind.OPEN)
        while can_start_part and pending_offsets and pending_offsets[-1] < position + max(width, 1):
            split_offset = max(pending_offsets.pop() - position, consumed_length)
            if isinstance(piece, str) and split_offset > consumed_length:
                parts[-1].append(piece[consumed_length:split_offset])
            consumed_length = split_offset
            parts[-1], reopening_tags = _close_open_tags(parts[-1])
            parts.append(reopening_tags)
        parts[-1].append(piece[consumed_length:] if isinstance(piece, str) else piece)
        position += width
    return parts


def _merge_wordless_parts(parts: list[list[Piece]]) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    has_previous_words = False
    for part in parts:
        has_words = _has_words(part)
        if not groups or (has_words and has_previous_words):
            groups.append([])
        groups[-1] += part
        has_previous_words = has_previous_words or has_words
    return [merge_adjacent_pairs(group) for group in groups]


def _trim_pieces(
    atoms: list[Piece], code_info: CodeInfoMap
) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """Split `atoms` into a prefix, a body and a suffix, each of them well nested.

    The prefix and suffix contain the outer whitespace, outer tags and enclosing pairs.
    """
    content_indices = [
        i for i, atom in enumerate(atoms) if _get_surrogate_text(atom, code_info).strip()
    ]
    prefix, reopening_tags = _close_open_tags(atoms[: content_indices[0]])
    body, reopening_tags = _close_open_tags(
        reopening_tags + atoms[content_indices[0] : content_indices[-1] + 1]
    )
    suffix = reopening_tags + atoms[content_indices[-1] + 1 :]
    while isinstance(first := body[0], Tag) and body[-1] == Tag(first.number, TagKind.CLOSE):
        prefix.append(body.pop(0))
        suffix.insert(0, body.pop())
        if _get_surrogate_text(first, code_info):  # it counted as content, so trim inside it
            return _trim_pieces(atoms, {**code_info, first.number: _UNKNOWN_CODE_INFO})
    return prefix, body, suffix


def _create_segment(pieces: list[Piece], code_info: CodeInfoMap) -> Segment:
    """Create a segment from `pieces`, with the outer whitespace, outer tags and enclosing tag
    pairs in its skeleton.
    """
    atoms = [atom for piece in pieces for atom in _split_outer_whitespace(piece) if atom]
    prefix, body, suffix = _trim_pieces(atoms, code_info)
    unit_numbers = tuple(dict.fromkeys(piece.number for piece in body if isinstance(piece, Tag)))
    local_numbers = {number: local_number for local_number, number in enumerate(unit_numbers, 1)}
    return Segment(
        serialize_tagged_text(
            Tag(local_numbers[piece.number], piece.kind) if isinstance(piece, Tag) else piece
            for piece in body
        ),
        serialize_tagged_text(_remove_empty_pairs(merge_adjacent_pairs(prefix), local_numbers)),
        serialize_tagged_text(_remove_empty_pairs(merge_adjacent_pairs(suffix), local_numbers)),
        unit_numbers,
        {
            piece.number: code_info.get(piece.number, _UNKNOWN_CODE_INFO)
            for piece in pieces
            if isinstance(piece, Tag)
        },
    )


def _split_outer_whitespace(piece: Piece) -> tuple[Piece, ...]:
    if isinstance(piece, Tag) or not (text := piece.strip()):
        return (piece,)
    return piece.partition(text)


def _find_unclosed_tags(pieces: list[Piece]) -> list[int]:
    open_numbers: list[int] = []
    for piece in pieces:
        if isinstance(piece, Tag) and piece.kind is TagKind.OPEN:
            open_numbers.append(piece.number)
        elif isinstance(piece, Tag) and piece.kind is TagKind.CLOSE and open_numbers:
            open_numbers.pop()
    return open_numbers


def _close_open_tags(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Return `pieces` with closing tags appended, and the tags that reopen those pairs."""
    open_numbers = _find_unclosed_tags(pieces)
    closing_tags = [Tag(number, TagKind.CLOSE) for number in reversed(open_numbers)]
    return [*pieces, *closing_tags], [Tag(number, TagKind.OPEN) for number in open_numbers]


def merge_adjacent_pairs(pieces: Iterable[Piece]) -> list[Piece]:
    """Return `pieces` without each `</1><1>`, which a split inside a tag pair inserts."""
    result: list[Piece] = []
    for piece in filter(None, pieces):
        is_opening = isinstance(piece, Tag) and piece.kind is TagKind.OPEN
        if is_opening and isinstance(piece, Tag) and result[-1:] == [(piece.number, TagKind.CLOSE)]:
            result.pop()
        else:
            result.append(piece)
    return result


def _remove_empty_pairs(pieces: list[Piece], numbers: dict[int, int]) -> list[Piece]:
    """Return `pieces` without the empty tag pairs whose number is in `numbers`.

    Splitting at the start or end of a pair creates such empty pairs.
    """
    result: list[Piece] = []
    for piece in pieces:
        is_closing = (
            isinstance(piece, Tag) and piece.kind is TagKind.CLOSE and piece.number in numbers
        )
        if is_closing and isinstance(piece, Tag) and result[-1:] == [(piece.number, TagKind.OPEN)]:
            result.pop()
        else:
            result.append(piece)
    return result


def _unwrap_duplicate_blank_pairs(pieces: list[Piece]) -> list[Piece]:
    """Return `pieces` without the tags of each pair that encloses only whitespace and has
    another occurrence in `pieces`.
    """
    tag_counts = Counter(piece for piece in pieces if isinstance(piece, Tag))
    result: list[Piece] = []
    for piece in pieces:
        result.append(piece)
        match result[-3:]:
            case [
                Tag(number, TagKind.OPEN) as opening,
                str(text),
                Tag(closing_number, TagKind.CLOSE),
            ] if number == closing_number and tag_counts[opening] > 1 and text.isspace():
                tag_counts[opening] -= 1
                result[-3:] = [text]
    return result
