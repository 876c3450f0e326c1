"""Lays out styled lines in a `QTextDocument` and paints their backgrounds and underlines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QLineF, QLocale, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QFontInfo,
    QPainter,
    QPainterPath,
    QPalette,
    QPen,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
)

from cat_tool.ui.widgets.markup import Badge, Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.text_layout.badges import create_badge_format
from cat_tool.ui.widgets.text_layout.tagged_document import (
    DocumentSnapshot,
    insert_plain_text,
    insert_tagged_text,
)
from cat_tool.ui.widgets.theme import get_colors

_FOREGROUND_COLORS = {
    TextStyle.MUTED: "muted",
    TextStyle.FAINT: "faint",
    TextStyle.SMALL: "muted",
    TextStyle.ADDED: "success",
    TextStyle.REMOVED: "error",
    TextStyle.ERROR: "error",
    TextStyle.WARNING: "warning",
    TextStyle.LINK: "accent",
}
_BACKGROUND_COLORS = {
    TextStyle.HIGHLIGHTED: "highlight",
    TextStyle.ADDED: "success_soft",
    TextStyle.REMOVED: "error_soft",
    TextStyle.CHANGED: "success_soft",
}
_UNDERLINE_STYLES = {
    TextStyle.TERM: Qt.PenStyle.SolidLine,
    TextStyle.LOW_CONFIDENCE: Qt.PenStyle.DotLine,
}
_DECORATED_STYLES = {*_BACKGROUND_COLORS, *_UNDERLINE_STYLES, TextStyle.MISSPELLED}
_LEADING_PIXELS = 2


class Decoration(NamedTuple):
    """A background or underline between the document positions `start` and `end`."""

    start: int
    end: int
    style: TextStyle


def create_decorations(snapshot: DocumentSnapshot, marks: Iterable[StyledSpan]) -> list[Decoration]:
    return [Decoration(*snapshot.get_positions((start, end)), style) for start, end, style in marks]


@cache
def get_text_direction(language: str) -> Qt.LayoutDirection:
    return QLocale(language).textDirection() if language else Qt.LayoutDirection.LayoutDirectionAuto


def create_block_format(language: str) -> QTextBlockFormat:
    block_format = QTextBlockFormat()
    block_format.setLayoutDirection(get_text_direction(language))
    block_format.setLineHeight(
        _LEADING_PIXELS, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value
    )
    return block_format


def create_text_document(font: QFont, width: float) -> QTextDocument:
    document = QTextDocument()
    document.setUndoRedoEnabled(False)
    document.setDocumentMargin(0)
    document.setDefaultFont(font)
    option = document.defaultTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    document.setDefaultTextOption(option)
    document.setTextWidth(width)
    return document


def create_char_format(style: TextStyle, font: QFont) -> QTextCharFormat:
    char_format = QTextCharFormat()
    if style in _FOREGROUND_COLORS:
        char_format.setForeground(getattr(get_colors(), _FOREGROUND_COLORS[style]))
    if style is TextStyle.STRONG:
        char_format.setFontWeight(QFont.Weight.DemiBold)
    elif style is TextStyle.REMOVED:
        char_format.setFontStrikeOut(True)
    elif style is TextStyle.SMALL:
        char_format.setProperty(QTextFormat.Property.FontPixelSize, QFontInfo(font).pixelSize() - 1)
    return char_format


def create_emphasis_format(style_flags: str) -> QTextCharFormat:
    """Return the format for `style_flags`: "b" is bold, "i" italic and "u" underline."""
    char_format = QTextCharFormat()
    if "b" in style_flags:
        char_format.setFontWeight(QFont.Weight.Bold)
    if "i" in style_flags:
        char_format.setFontItalic(True)
    if "u" in style_flags:
        char_format.setFontUnderline(True)
    return char_format


def merge_char_format(
    document: QTextDocument, start: int, end: int, char_format: QTextCharFormat
) -> None:
    cursor = QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    cursor.mergeCharFormat(char_format)


class TextLayout:
    """Fills `document` with `lines`, and holds their decorations and link callbacks."""

    def __init__(self, document: QTextDocument, lines: Sequence[Line]) -> None:
        self.document = document
        self.decorations: list[Decoration] = []
        self.link_callbacks: list[Callable[[], object]] = []
        self._separator_blocks: list[int] = []
        cursor = QTextCursor(document)
        cursor.beginEditBlock()
        for line_index, line in enumerate(lines):
            block_format = create_block_format(line.language)
            if line_index:
                block_format.setTopMargin(max(line.top_margin, 12 if line.has_separator else 0))
                cursor.insertBlock(block_format, QTextCharFormat())
            else:
                cursor.setBlockFormat(block_format)
            if line.has_separator and line_index:
                self._separator_blocks.append(line_index)
            for part in line.parts:
                if isinstance(part, Badge):
                    cursor.insertImage(create_badge_format(document, part))
                else:
                    self._insert_run(cursor, part)
        cursor.endEditBlock()

    def _insert_run(self, cursor: QTextCursor, run: Run) -> None:
        font = self.document.defaultFont()
        char_format = create_char_format(run.style, font)
        if run.on_click:
            char_format.setAnchor(True)
            char_format.setAnchorHref(f"#{len(self.link_callbacks)}")
            char_format.setForeground(get_colors().accent)
            self.link_callbacks.append(run.on_click)
        start = cursor.position()
        (insert_tagged_text if run.tagged else insert_plain_text)(cursor, run.text, char_format)
        if run.style in _DECORATED_STYLES:
            self.decorations.append(Decoration(start, cursor.position(), run.style))
        if run.spans:
            for decoration in create_decorations(
                DocumentSnapshot(self.document, start, cursor.position()), run.spans
            ):
                merge_char_format(
                    self.document,
                    decoration.start,
                    decoration.end,
                    create_char_format(decoration.style, font),
                )
                self.decorations.append(decoration)

    def paint_background(self, painter: QPainter) -> None:
        paint_decorations(painter, self.document, self.decorations)
        for block_number in self._separator_blocks:
            painter.setPen(get_colors().separator)
            block = self.document.findBlockByNumber(block_number)
            top = round(block.layout().position().y() - block.blockFormat().topMargin() / 2) - 1
            painter.drawLine(QLineF(0, top, self.document.textWidth(), top))

    def paint_text(self, painter: QPainter, origin: QPointF) -> None:
        painter.save()
        painter.translate(origin)
        self.paint_background(painter)
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, get_colors().text)
        self.document.documentLayout().draw(painter, context)
        painter.restore()


def paint_decorations(
    painter: QPainter, document: QTextDocument, decorations: Sequence[Decoration]
) -> None:
    if not decorations:
        return
    palette = get_colors()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for start, end, style in decorations:
        if style in _BACKGROUND_COLORS:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(getattr(palette, _BACKGROUND_COLORS[style]))
            for rect in _get_glyph_rects(document, start, end):
                painter.drawRoundedRect(rect.adjusted(-1, 0, 1, 0), 3, 3)
        elif style in _UNDERLINE_STYLES:
            painter.setPen(QPen(palette.term, 2, _UNDERLINE_STYLES[style], Qt.PenCapStyle.FlatCap))
            for rect in _get_glyph_rects(document, start, end):
                bottom = round(rect.bottom())
                painter.drawLine(QLineF(rect.left(), bottom, rect.right(), bottom))
        elif style is TextStyle.MISSPELLED:
            for rect in _get_glyph_rects(document, start, end):
                painter.strokePath(_create_wave_path(rect), QPen(palette.error, 1))
    painter.restore()


def _get_glyph_rects(document: QTextDocument, start: int, end: int) -> Iterator[QRectF]:
    """Yield the glyph run rectangles from `start` to `end`.

    Unlike cursor positions, glyph runs are correct in bidirectional text.
    """
    block = document.findBlock(start)
    if end > start and block.isValid():
        origin = document.documentLayout().blockBoundingRect(block).topLeft()
        layout = block.layout()
        for line in map(layout.lineAt, range(layout.lineCount())):
            first = max(start - block.position(), line.textStart())
            last = min(end - block.position(), line.textStart() + line.textLength())
            for run in line.glyphRuns(first, last - first) if first < last else ():
                yield run.boundingRect().translated(origin)


def _create_wave_path(rect: QRectF) -> QPainterPath:
    path = QPainterPath(rect.bottomLeft())
    for step in range(1, int(rect.width() / 2) + 1):
        path.lineTo(rect.left() + 2 * step, rect.bottom() - 2 * (step % 2))
    return path
