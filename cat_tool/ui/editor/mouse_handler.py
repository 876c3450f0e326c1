"""Activates a clicked row and forwards the click or drag to its text widget."""

from typing import override

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QMouseEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from cat_tool.ui.editor.binding import EditorBinding
from cat_tool.ui.editor.grid import SegmentGrid
from cat_tool.ui.editor.segment_text_view import SegmentTextView
from cat_tool.ui.editor.table_model import SOURCE_COLUMN, TARGET_COLUMN
from cat_tool.ui.widgets.timers import create_single_shot_timer

_SELECTION_MODIFIERS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class GridMouseHandler(QObject):
    def __init__(self, grid: SegmentGrid, binding: EditorBinding) -> None:
        super().__init__(grid)
        self._grid = grid
        self._binding = binding
        self._text_views = {SOURCE_COLUMN: grid.source_view, TARGET_COLUMN: grid.editor}
        self._pressed_view: SegmentTextView | None = None
        self._view_origin = QPoint()  # of `_pressed_view`, before activation moved its row
        self._double_click_timer = create_single_shot_timer(
            self, QApplication.doubleClickInterval(), self._set_views_clickable
        )
        grid.viewport().installEventFilter(self)

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        point = event.position().toPoint()
        if event.type() == QEvent.Type.MouseButtonPress:
            return self._handle_press(point, event)
        if self._pressed_view is None:
            return False
        cursor = self._pressed_view.textCursor()
        if event.type() == QEvent.Type.MouseButtonDblClick:
            cursor.select(QTextCursor.SelectionType.WordUnderCursor)
            self._view_origin = QPoint()
        elif event.buttons() & Qt.MouseButton.LeftButton and not self._view_origin.isNull():
            drag_cursor = self._pressed_view.cursorForPosition(point - self._view_origin)
            cursor.setPosition(drag_cursor.position(), QTextCursor.MoveMode.KeepAnchor)
        else:
            return True
        if cursor.hasSelection():
            self._pressed_view.setFocus()
            self._pressed_view.setTextCursor(cursor)
        return True

    def _handle_press(self, point: QPoint, event: QMouseEvent) -> bool:
        """Activate the row at `point` and return whether `event` is consumed.

        With Shift or Ctrl, or outside the text columns, the table handles the selection.
        """
        grid, row_index = self._grid, self._grid.rowAt(point.y())
        self._pressed_view = None
        if row_index < 0 or event.modifiers() & _SELECTION_MODIFIERS:
            return row_index < 0
        top = grid.rowViewportPosition(row_index)
        self._binding.activate_row(row_index)
        grid.show_active_row()
        grid.scroll_to_row(row_index, top)
        self._pressed_view = text_view = self._text_views.get(grid.columnAt(point.x()))
        if text_view is None:
            return False
        self._view_origin = text_view.pos() + QPoint(0, top - grid.rowViewportPosition(row_index))
        text_view.setTextCursor(text_view.cursorForPosition(point - self._view_origin))
        if event.button() is Qt.MouseButton.RightButton:
            text_view.customContextMenuRequested.emit(point - self._view_origin)
        self._set_views_clickable(False)
        self._double_click_timer.start()
        return True

    def _set_views_clickable(self, is_clickable: bool = True) -> None:
        for text_view in self._text_views.values():
            text_view.setAttribute(
                Qt.WidgetAttribute.WA_TransparentForMouseEvents, not is_clickable
            )
