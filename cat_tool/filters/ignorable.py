"""Separate a bilingual segment from its surrounding whitespace and enclosing tags."""

from collections.abc import Sequence
from typing import NamedTuple

from cat_tool.core.tagged import Piece, Tag, TagKind, parse_tagged_text, serialize_tagged_text

_WHITESPACE = " \t\r\n"


class Ignorable(NamedTuple):
    prefix: list[Piece]
    suffix: list[Piece]

    def wrap_target(self, target: str) -> list[Piece]:
        """Return the pieces of `target` between `prefix` and `suffix`, or `[]` if `target` is
        empty.
        """
        if self.prefix and isinstance(self.prefix[-1], str):
            target = target.lstrip(_WHITESPACE)
        if self.suffix and isinstance(self.suffix[0], str):
            target = target.rstrip(_WHITESPACE)
        return [*self.prefix, *parse_tagged_text(target), *self.suffix] if target else []


def trim_ignorable_content(
    source: Sequence[Piece], target: Sequence[Piece]
) -> tuple[str, str, Ignorable]:
    """Return `source` and `target` as trimmed tagged text, and the removed content.

    A tag pair that encloses `source` is removed only if it also encloses `target`, or `target`
    is empty.
    """
    ignorable = Ignorable([], [])
    while True:
        leading, source, trailing = _strip_whitespace(source)
        target = _strip_whitespace(target)[1]
        ignorable.prefix.extend(filter(None, [leading]))
        ignorable.suffix[:0] = filter(None, [trailing])
        tag = _find_enclosing_tag(source)
        if tag is None or (target and _find_enclosing_tag(target) != tag):
            return serialize_tagged_text(source), serialize_tagged_text(target), ignorable
        ignorable.prefix.append(tag)
        ignorable.suffix.insert(0, source[-1])
        source, target = source[1:-1], target[1:-1]


def _strip_whitespace(pieces: Sequence[Piece]) -> tuple[str, list[Piece], str]:
    inner = list(pieces)
    leading = trailing = ""
    while inner and isinstance(first := inner[0], str):
        stripped = first.lstrip(_WHITESPACE)
        leading += first[: len(first) - len(stripped)]
        inner[:1] = filter(None, [stripped])
        if stripped:
            break
    while inner and isinstance(last := inner[-1], str):
        stripped = last.rstrip(_WHITESPACE)
        trailing = last[len(stripped) :] + trailing
        inner[-1:] = filter(None, [stripped])
        if stripped:
            break
    return leading, inner, trailing


def _find_enclosing_tag(pieces: Sequence[Piece]) -> Tag | None:
    """Return the opening tag of the tag pair that encloses all `pieces`.

    Return None if there is no such pair or `pieces` contains no text.
    """
    if not any(isinstance(piece, str) and piece.strip(_WHITESPACE) for piece in pieces):
        return None
    first = pieces[0]
    is_closed = isinstance(first, Tag) and pieces[-1] == Tag(first.number, TagKind.CLOSE)
    return first if is_closed and isinstance(first, Tag) else None
