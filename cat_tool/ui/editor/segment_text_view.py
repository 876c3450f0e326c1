"""A widget that displays the active row's source or target as selectable tagged text."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import override

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QTextEdit, QWidget

from cat_engine.drafts import Span
from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.ui.widgets.markup import StyledSpan, TextStyle
from cat_tool.ui.widgets.text_layout.layout import (
    Decoration,
    create_block_format,
    create_emphasis_format,
    paint_decorations,
)
from cat_tool.ui.widgets.text_layout.tagged_document import DocumentSnapshot, insert_tagged_text
from translations_db.records.project import Segment

TAGGED_MIME_TYPE = "application/x-cat-tool-tagged-text"
MARGIN_PIXELS = 7


class _EmphasisHighlighter(QSyntaxHighlighter):
    """Applies the formatting of the current tag pairs without adding undo steps."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.code_info: Mapping[int, InlineCodeInfo] = {}
        self.style = ""

    @override
    def highlightBlock(self, _text: str) -> None:
        spans = [(0, self.currentBlock().length(), self.style)]
        if self.code_info:
            spans += DocumentSnapshot(self.document()).find_styled_ranges(self.code_info)
        edges = sorted({edge for start, end, _ in spans for edge in (start, end)})
        for left, right in pairwise(edges):
            style_flags = "".join(style for start, end, style in spans if start <= left < end)
            self.setFormat(left, right - left, create_emphasis_format(style_flags))


class SegmentTextView(QTextEdit):
    content_size_changed = Signal()

    def __init__(self, language: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.language = language
        self._source = ""
        self._snapshot: DocumentSnapshot | None = None
        self._mark_layers: dict[str, list[tuple[QTextCursor, str, TextStyle]]] = {}
        self._highlighter = _EmphasisHighlighter(self.document())
        self.set_editable(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(MARGIN_PIXELS)
        self.document().contentsChange.connect(self._invalidate_snapshot)
        self.document().documentLayout().documentSizeChanged.connect(self.content_size_changed)

    @property
    def snapshot(self) -> DocumentSnapshot:
        if self._snapshot is None:
            self._snapshot = DocumentSnapshot(self.document())
        return self._snapshot

    def load_text(self, text: str, segment: Segment) -> None:
        self._source = segment.source
        self._highlighter.code_info, self._highlighter.style = segment.tags, segment.style
        self._mark_layers.clear()
        self.document().setUndoRedoEnabled(False)
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        cursor.setBlockFormat(create_block_format(self.language))
        self._insert_tagged_text(cursor, text)
        cursor.endEditBlock()
        self.document().setUndoRedoEnabled(True)
        self._invalidate_snapshot()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def set_editable(self, is_editable: bool) -> None:
        flag = Qt.TextInteractionFlag
        selectable = flag.TextSelectableByMouse | flag.TextSelectableByKeyboard
        self.setReadOnly(not is_editable)
        self.setTextInteractionFlags(flag.TextEditorInteraction if is_editable else selectable)

    def get_content_height(self) -> int:
        return math.ceil(self.document().size().height())

    def get_selected_span(self) -> Span:
        cursor, snapshot = self.textCursor(), self.snapshot
        return snapshot.get_offset(cursor.selectionStart()), snapshot.get_offset(
            cursor.selectionEnd()
        )

    def get_selected_text(self) -> str:
        return self.snapshot.plain_text[slice(*self.get_selected_span())].strip()

    def create_span_cursor(self, span: Span) -> QTextCursor:
        start, end = self.snapshot.get_positions(span)
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def set_marks(self, layer: str, marks: Iterable[StyledSpan]) -> None:
        """Replace the styled spans of `layer` with `marks`.

        A mark's position is updated on each edit, until the marked text itself is edited.
        """
        self._mark_layers[layer] = []
        for start, end, style in marks:
            cursor = self.create_span_cursor((start, end))
            cursor.setKeepPositionOnInsert(True)
            self._mark_layers[layer].append((cursor, cursor.selectedText(), style))
        self.viewport().update()

    def get_decorations(self) -> list[Decoration]:
        return [
            Decoration(cursor.selectionStart(), cursor.selectionEnd(), style)
            for layer in self._mark_layers.values()
            for cursor, marked_text, style in layer
            if cursor.selectedText() == marked_text
        ]

    def _insert_tagged_text(self, cursor: QTextCursor, text: str) -> None:
        code_info = self._highlighter.code_info
        insert_tagged_text(cursor, text, QTextCharFormat(), code_info, self._source.__contains__)

    def _read_selection(self, cursor: QTextCursor) -> DocumentSnapshot:
        return DocumentSnapshot(self.document(), cursor.selectionStart(), cursor.selectionEnd())

    def _invalidate_snapshot(self) -> None:
        self._snapshot = None

    def _paint_background(self, painter: QPainter) -> None:
        paint_decorations(painter, self.document(), self.get_decorations())

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._paint_background(painter)
        super().paintEvent(event)

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    @override
    def createMimeDataFromSelection(self) -> QMimeData:
        selection = self._read_selection(self.textCursor())
        data = QMimeData()
        data.setText(selection.plain_text)
        data.setData(TAGGED_MIME_TYPE, selection.tagged_text.encode())
        return data
