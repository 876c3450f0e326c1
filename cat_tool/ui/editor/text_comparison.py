"""Compares an edited target with its source and with a completion, as tagged text."""

from collections import Counter
from collections.abc import Iterator

from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core.tagged import Piece, Tag, parse_tagged_text, serialize_tagged_text


def find_missing_codes(source: str, target: str) -> list[Piece]:
    """Return the tags and placeholders of `source` that `target` lacks, in source order."""
    code_counts, missing = Counter(_extract_codes(target)), []
    for code in _extract_codes(source):
        code_counts[code] -= 1
        if code_counts[code] < 0:
            missing.append(code)
    return missing


def get_completion_suffix(text: str, prefix: str) -> str:
    """Return the tagged `text` after `prefix`, or "" if it does not start with `prefix`."""
    characters, prefix_characters = _split_characters(text), _split_characters(prefix)
    if characters[: len(prefix_characters)] != prefix_characters:
        return ""
    return serialize_tagged_text(characters[len(prefix_characters) :])


def _extract_codes(text: str) -> Iterator[Piece]:
    for piece in parse_tagged_text(text):
        yield from [piece] if isinstance(piece, Tag) else PLACEHOLDER.findall(piece)


def _split_characters(text: str) -> list[Piece]:
    return [
        character
        for piece in parse_tagged_text(text)
        for character in ([piece] if isinstance(piece, Tag) else piece)
    ]
