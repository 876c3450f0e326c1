"""Tagged text: the serialization of inline codes used by files, commands and the GUI.

A paired tag is ``<1>…</1>`` and a placeholder is ``<2/>``. Literal text with tag syntax is escaped
with a backslash, and backslashes directly before a tag or such text are doubled. Nothing else is
escaped, so almost all plain text serializes to itself.
"""

import re
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from translations_db.normalization import INLINE_CODE_PATTERN

_TAG_PATTERN = re.compile(rf"(?<!\\)(\\*)({INLINE_CODE_PATTERN})")


class TagKind(Enum):
    OPEN = "<{}>"
    CLOSE = "</{}>"
    PLACEHOLDER = "<{}/>"


class Tag(NamedTuple):
    number: int
    kind: TagKind

    def __str__(self) -> str:
        return self.kind.value.format(self.number)


Piece = str | Tag


def parse_tagged_text(tagged_text: str) -> list[Piece]:
    """Parse `tagged_text` into tags and text runs. Runs are never empty or adjacent."""
    pieces: list[Piece] = []
    run: list[str] = []
    position = 0
    for match in _TAG_PATTERN.finditer(tagged_text):
        backslashes, markup = match.groups()
        run += tagged_text[position : match.start()], backslashes[: len(backslashes) // 2]
        position = match.end()
        if len(backslashes) % 2:
            run.append(markup)
        else:
            pieces += "".join(run), _parse_tag(markup)
            run.clear()
    pieces.append("".join(run) + tagged_text[position:])
    return [piece for piece in pieces if piece != ""]


def serialize_tagged_text(pieces: Iterable[Piece]) -> str:
    """Serialize `pieces`; the inverse of `parse_tagged_text`.

    Use it to concatenate tagged texts, because `+` can break the escaping.
    """
    parts: list[str] = []
    run: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            run.append(piece)
        else:
            text = escape_text("".join(run))
            parts += text, text[len(text.rstrip("\\")) :], str(piece)
            run.clear()
    return "".join(parts) + escape_text("".join(run))


def escape_text(text: str) -> str:
    """Convert the plain `text` to tagged text by escaping literal tag syntax."""
    return _TAG_PATTERN.sub(r"\1\1\\\2", text) if "<" in text else text


def strip_codes(tagged_text: str) -> str:
    """Return `tagged_text` as plain text: tags removed, escapes resolved."""
    if "<" not in tagged_text:
        return tagged_text
    return "".join(piece for piece in parse_tagged_text(tagged_text) if isinstance(piece, str))


def extract_tags(tagged_text: str) -> list[Tag]:
    return (
        [piece for piece in parse_tagged_text(tagged_text) if isinstance(piece, Tag)]
        if "<" in tagged_text
        else []
    )


def _parse_tag(markup: str) -> Tag:
    number = int(markup.strip("</>"))
    if markup.startswith("</"):
        return Tag(number, TagKind.CLOSE)
    return Tag(number, TagKind.PLACEHOLDER if markup.endswith("/>") else TagKind.OPEN)
