"""Maps the inline codes of a match to those of the queried source."""

from collections import defaultdict
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cat_tool.core.tagged import Piece, Tag, TagKind, parse_tagged_text, serialize_tagged_text
from cat_tool.core.words import find_tokens


class _Code(NamedTuple):
    """A paired or standalone code, with its extent as token indices."""

    number: int
    is_paired: bool
    start: int
    end: int


def has_same_code_layout(source: str, match_source: str) -> bool:
    """Return whether `source` and `match_source` are equal apart from their code numbers."""
    return _normalize_codes(source) == _normalize_codes(match_source)


def renumber_codes(source: str, match_source: str, match_target: str) -> str:
    """Return `match_target` with the codes of `source`; codes with no counterpart are removed."""
    if "<" not in match_target:
        return match_target
    numbers = _map_code_numbers(source, match_source)
    return serialize_tagged_text(
        Tag(numbers[piece.number], piece.kind) if isinstance(piece, Tag) else piece
        for piece in parse_tagged_text(match_target)
        if isinstance(piece, str) or piece.number in numbers
    )


def _map_code_numbers(source: str, match_source: str) -> dict[int, int]:
    """Return a map from the code numbers of `match_source` to those of `source`.

    Codes correspond if they enclose equal text, or else if their token boundaries are aligned.
    """
    old_tokens, old_codes = _parse_codes(match_source)
    new_tokens, new_codes = _parse_codes(source)
    numbers: dict[int, int] = {}
    if old_tokens != new_tokens:
        old_by_text = _index_codes_by_text(old_tokens, old_codes)
        new_by_text = _index_codes_by_text(new_tokens, new_codes)
        numbers = {
            old_by_text[text]: new_by_text[text] for text in old_by_text.keys() & new_by_text
        }
    unmapped: dict[tuple[bool, int, int], list[int]] = defaultdict(list)
    mapped = set(numbers.values())
    for code in reversed(new_codes):
        if code.number not in mapped:
            unmapped[code.is_paired, code.start, code.end].append(code.number)
    boundaries = _align_boundaries(old_tokens, new_tokens)
    for code in old_codes:
        candidates = (
            unmapped[code.is_paired, start, end]
            for start in boundaries[code.start]
            for end in boundaries[code.end]
        )
        if code.number not in numbers and (counterparts := next(filter(None, candidates), None)):
            numbers[code.number] = counterparts.pop()
    return numbers


def _parse_codes(tagged_text: str) -> tuple[list[str], list[_Code]]:
    tokens: list[str] = []
    codes: dict[int, _Code] = {}
    for piece in parse_tagged_text(tagged_text):
        if isinstance(piece, str):
            tokens += (token[0] for token in find_tokens(piece))
        elif piece.kind is TagKind.CLOSE and piece.number in codes:
            codes[piece.number] = codes[piece.number]._replace(end=len(tokens))
        else:
            is_paired = piece.kind is not TagKind.PLACEHOLDER
            codes[piece.number] = _Code(piece.number, is_paired, len(tokens), len(tokens))
    return tokens, list(codes.values())


def _index_codes_by_text(tokens: list[str], codes: list[_Code]) -> dict[str, int]:
    numbers = defaultdict(list)
    for code in codes:
        if code.end > code.start:
            numbers[" ".join(tokens[code.start : code.end])].append(code.number)
    return {text: group[0] for text, group in numbers.items() if len(group) == 1}


def _align_boundaries(old_tokens: list[str], new_tokens: list[str]) -> dict[int, list[int]]:
    """Map each token boundary in `old_tokens` to the aligned boundaries in `new_tokens`."""
    boundaries = defaultdict(list, {0: [0]})
    for edit in Levenshtein.opcodes(old_tokens, new_tokens):
        if edit.tag in ("equal", "replace"):
            for offset in range(1, edit.src_end - edit.src_start):
                boundaries[edit.src_start + offset].append(edit.dest_start + offset)
        boundaries[edit.src_end].append(edit.dest_end)
    return boundaries


def _normalize_codes(tagged_text: str) -> list[Piece]:
    """Parse `tagged_text`, and renumber its codes in order of first occurrence."""
    order: dict[int, int] = {}
    return [
        Tag(order.setdefault(piece.number, len(order)), piece.kind)
        if isinstance(piece, Tag)
        else piece
        for piece in parse_tagged_text(tagged_text)
    ]
