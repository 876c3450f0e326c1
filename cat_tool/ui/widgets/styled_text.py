"""A widget and an item delegate that display styled text."""

import math
from collections.abc import Sequence
from typing import override

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt, QUrl
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QTextBrowser,
    QWidget,
)

from cat_tool.ui.widgets.markup import Line, Run
from cat_tool.ui.widgets.text_layout.layout import TextLayout, create_text_document
from cat_tool.ui.widgets.theme import get_colors

LINE_ROLE = Qt.ItemDataRole.UserRole + 100
ModelIndex = QModelIndex | QPersistentModelIndex
_PADDING = QPointF(10, 7)
_MAX_CACHED_CELLS = 200  # each cell is measured and painted several times


class StyledTextView(QTextBrowser):
    """Selectable lines with links. Unless `scrollable` is set, its height fits the text."""

    def __init__(self, scrollable: bool = False, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._scrollable = scrollable
        self._lines: Sequence[Line] = ()
        self._text_layout = TextLayout(self.document(), ())
        self.setOpenLinks(False)
        self.document().setDocumentMargin(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.anchorClicked.connect(self._activate_link)
        if not scrollable:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            self._fit_height()

    def show_lines(self, lines: Sequence[Line]) -> None:
        if lines != self._lines:
            self._lines = list(lines)
            self._rebuild_document()

    def _rebuild_document(self) -> None:
        self.document().clear()
        self._text_layout = TextLayout(self.document(), self._lines)
        self.moveCursor(self.textCursor().MoveOperation.Start)
        self._fit_height()

    def _fit_height(self) -> None:
        if not self._scrollable:
            self.setFixedHeight(math.ceil(self.document().size().height()))

    def _activate_link(self, link: QUrl) -> None:
        self._text_layout.link_callbacks[int(link.fragment())]()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    @override
    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        is_style_change = event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange)
        if is_style_change and not self.document().isEmpty():
            self._rebuild_document()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.translate(0, -self.verticalScrollBar().value())
            self._text_layout.paint_background(painter)
        super().paintEvent(event)


class StyledTextDelegate(QStyledItemDelegate):
    """Paints the `Line` stored under `LINE_ROLE`, falling back to the display text."""

    def __init__(self, view: QAbstractItemView) -> None:
        super().__init__(view)
        self._view = view
        self._layout_cache: dict[tuple[int, int], tuple[object, TextLayout]] = {}

    @override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        rect = option.rect
        painter.save()
        painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, get_colors().accent_soft)
        painter.setPen(get_colors().separator)
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        self._get_text_layout(index, rect.width()).paint_text(
            painter, QPointF(rect.topLeft()) + _PADDING
        )
        painter.restore()

    @override
    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        view = self._view
        is_table = isinstance(view, QTableView)
        width = view.columnWidth(index.column()) if is_table else view.viewport().width()  # type: ignore[attr-defined]
        document = self._get_text_layout(index, width).document
        return QSize(
            math.ceil(document.idealWidth() + 2 * _PADDING.x()),
            math.ceil(document.size().height() + 2 * _PADDING.y()),
        )

    def _get_text_layout(self, index: ModelIndex, width: int) -> TextLayout:
        # Call the model directly: Qt converts a named tuple to a plain tuple.
        line = index.model().data(index, LINE_ROLE)
        if line is None:
            display_value = index.data()
            line = Line([Run("" if display_value is None else str(display_value))])
        cell, font = (index.row(), index.column()), self._view.font()
        cache_key = line, width, font, get_colors()
        if cell not in self._layout_cache or self._layout_cache[cell][0] != cache_key:
            if len(self._layout_cache) > _MAX_CACHED_CELLS:
                self._layout_cache.clear()
            self._layout_cache[cell] = (
                cache_key,
                TextLayout(create_text_document(font, width - 2 * _PADDING.x()), [line]),
            )
        return self._layout_cache[cell][1]
