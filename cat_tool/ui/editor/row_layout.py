"""Text layout of the cells of a grid row."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QPainter, QTextCursor

from cat_tool.ui.widgets.markup import Line, StyledSpan, TextStyle
from cat_tool.ui.widgets.text_layout.layout import (
    TextLayout,
    create_block_format,
    create_char_format,
    create_decorations,
    create_emphasis_format,
    create_text_document,
    merge_char_format,
)
from cat_tool.ui.widgets.text_layout.tagged_document import DocumentSnapshot, insert_tagged_text
from translations_db.records.project import Segment

PADDING_PIXELS = 10
_NOTE_GAP_PIXELS = 3


def create_segment_layout(
    text: str,
    segment: Segment,
    language: str,
    style: TextStyle,
    marks: Sequence[StyledSpan],
    font: QFont,
) -> TextLayout:
    """Lay out `text`, the source or target of `segment`, with `style` and `marks`."""
    layout = TextLayout(create_text_document(font, -1), ())
    document, code_info = layout.document, segment.tags
    char_format = create_char_format(style, font)
    char_format.merge(create_emphasis_format(segment.style))
    cursor = QTextCursor(document)
    cursor.setBlockFormat(create_block_format(language))
    insert_tagged_text(cursor, text, char_format, code_info, segment.source.__contains__)
    if marks or code_info:
        snapshot = DocumentSnapshot(document)
        for start, end, style_flags in snapshot.find_styled_ranges(code_info):
            merge_char_format(document, start, end, create_emphasis_format(style_flags))
        layout.decorations += create_decorations(snapshot, marks)
    return layout


class CellLayout:
    """A text with notes below it. `text` is None in the active row, where a widget displays it."""

    def __init__(self, text: TextLayout | None, notes: Sequence[Line], font: QFont) -> None:
        notes_font = QFont(font)
        notes_font.setPixelSize(max(11, round(font.pixelSize() * 0.84)))
        self.text = text
        self.notes = notes
        self._notes_layout = (
            TextLayout(create_text_document(notes_font, -1), notes) if notes else None
        )
        self._width: int | None = None
        self._notes_height = 0.0
        self.text_height = 0

    def wrap_to_width(self, width: int) -> int:
        """Wrap the cell to `width` and return its height in pixels."""
        if width != self._width:
            self._width = width
            if self.text:
                self.text_height = math.ceil(_wrap_text(self.text, width))
            if self._notes_layout:
                self._notes_height = _wrap_text(self._notes_layout, width) + _NOTE_GAP_PIXELS - 2
        return math.ceil(self.text_height + self._notes_height + 2 * PADDING_PIXELS - 1)

    def paint_cell(self, painter: QPainter, left: int) -> None:
        origin = QPointF(left + PADDING_PIXELS, PADDING_PIXELS)
        if self.text:
            self.text.paint_text(painter, origin)
        if self._notes_layout:
            self._notes_layout.paint_text(
                painter, origin + QPointF(0, self.text_height + _NOTE_GAP_PIXELS)
            )


def _wrap_text(layout: TextLayout, width: int) -> float:
    layout.document.setTextWidth(width - 2 * PADDING_PIXELS)
    return layout.document.size().height()
