"""Converts between tagged text and `QTextDocument`, and between their coordinates.

Each tag or placeholder becomes a one-character badge. A Qt *position* counts UTF-16 code units and
badges; an *offset* counts plain-text characters, as the engine and the QA checks do.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument, QTextFormat

from cat_engine.drafts import Span
from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core import tagged
from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.core.tagged import Piece, Tag, TagKind
from cat_tool.ui.widgets.components import format_tooltip
from cat_tool.ui.widgets.markup import Badge, BadgeStyle
from cat_tool.ui.widgets.text_layout.badges import create_badge_format, create_tag_badge

_OBJECT_CHARACTER = "\ufffc"
_LINE_BREAK = "\u2028"
_TAGGED_TEXT_PROPERTY = QTextFormat.Property.UserProperty.value
# Qt interprets these characters as document structure, so they are stored as badges.
_RESERVED_CHARACTER_LABELS = {
    "\r": "CR",
    "\u2028": "LS",
    "\u2029": "PS",
    "\ufffc": "OBJ",
    "\ufdd0": "U+FDD0",
    "\ufdd1": "U+FDD1",
}


class DocumentCharacter(NamedTuple):
    """A document position and the text or tag that it represents."""

    position: int
    piece: Piece


def insert_tagged_text(
    cursor: QTextCursor,
    text: str,
    char_format: QTextCharFormat,
    code_info: Mapping[int, InlineCodeInfo] | None = None,
    is_placeholder: Callable[[str], bool] = bool,
) -> None:
    """Insert the tagged `text` at `cursor` in `char_format`, displaying its tags as badges.

    Each placeholder for which `is_placeholder` returns True also becomes a badge.
    """
    for piece in tagged.parse_tagged_text(text):
        if isinstance(piece, Tag):
            info = (code_info or {}).get(piece.number)
            badge = create_tag_badge(piece, cursor.blockFormat().layoutDirection())
            _insert_badge(cursor, badge, str(piece), info.label if info else "")
            continue
        start = 0
        for match in PLACEHOLDER.finditer(piece):
            if is_placeholder(match.group()):
                insert_plain_text(cursor, piece[start : match.start()], char_format)
                _insert_badge(
                    cursor, Badge(match.group(), BadgeStyle.TAG), tagged.escape_text(match.group())
                )
                start = match.end()
        insert_plain_text(cursor, piece[start:], char_format)


def insert_plain_text(cursor: QTextCursor, text: str, char_format: QTextCharFormat) -> None:
    start = 0
    if not _RESERVED_CHARACTER_LABELS.keys().isdisjoint(text):
        for offset, character in enumerate(text):
            if character in _RESERVED_CHARACTER_LABELS:
                cursor.insertText(text[start:offset].replace("\n", _LINE_BREAK), char_format)
                _insert_badge(cursor, Badge(_RESERVED_CHARACTER_LABELS[character]), character)
                start = offset + 1
    if text[start:]:
        cursor.insertText(text[start:].replace("\n", _LINE_BREAK), char_format)


def _insert_badge(
    cursor: QTextCursor, badge: Badge, tagged_text: str, tooltip_text: str = ""
) -> None:
    badge_format = create_badge_format(cursor.document(), badge)
    badge_format.setProperty(_TAGGED_TEXT_PROPERTY, tagged_text)
    badge_format.setToolTip(format_tooltip(tooltip_text))
    cursor.insertText(_OBJECT_CHARACTER, badge_format)


class DocumentSnapshot:
    """A snapshot of the text of `document` between the positions `start` and `end`."""

    def __init__(self, document: QTextDocument, start: int = 0, end: int | None = None) -> None:
        self._end = document.characterCount() - 1 if end is None else end
        self.characters = list(_read_characters(document, start, self._end))
        self._positions = [character.position for character in self.characters] + [self._end]
        self._offsets = [0]
        for _, piece in self.characters:
            self._offsets.append(self._offsets[-1] + (len(piece) if isinstance(piece, str) else 0))

    @property
    def tagged_text(self) -> str:
        return tagged.serialize_tagged_text(piece for _, piece in self.characters)

    @property
    def plain_text(self) -> str:
        return "".join(piece for _, piece in self.characters if isinstance(piece, str))

    def get_offset(self, position: int) -> int:
        return self._offsets[min(bisect_left(self._positions, position), len(self.characters))]

    def get_positions(self, span: Span) -> Span:
        """Convert the plain-text `span` to document positions, excluding tags at its boundaries."""
        first = bisect_right(self._offsets, span[0]) - 1
        last = min(bisect_left(self._offsets, span[1]), len(self.characters))
        return self._positions[first], self._positions[max(first, last)]

    def find_styled_ranges(
        self, code_info: Mapping[int, InlineCodeInfo]
    ) -> Iterator[tuple[int, int, str]]:
        """Yield (start position, end position, style flags) for each formatting tag pair."""
        start_positions: dict[int, int] = {}
        for position, piece in self.characters:
            if isinstance(piece, Tag) and piece.number in code_info:
                if piece.kind is TagKind.OPEN:
                    start_positions[piece.number] = position + 1
                elif piece.number in start_positions and (style := code_info[piece.number].style):
                    yield start_positions.pop(piece.number), position, style


def _read_characters(document: QTextDocument, start: int, end: int) -> Iterator[DocumentCharacter]:
    cursor = QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    position = start
    for character in cursor.selectedText():
        if character == _OBJECT_CHARACTER:
            cursor.setPosition(position + 1)
            badge_format = cursor.charFormat()
            # Text typed after a badge inherits its properties, but is not an image format.
            tagged_text = (
                badge_format.stringProperty(_TAGGED_TEXT_PROPERTY)
                if badge_format.isImageFormat()
                else ""
            )
            yield DocumentCharacter(
                position, tagged.parse_tagged_text(tagged_text or _OBJECT_CHARACTER)[0]
            )
        else:
            yield DocumentCharacter(position, "\n" if character in "\u2028\u2029" else character)
        position += 2 if character > "\uffff" else 1
