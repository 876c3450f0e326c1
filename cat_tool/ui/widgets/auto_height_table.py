"""A table view that sizes rows to their content, measuring only the visible rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import override

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QTableView

_CONTEXT_ROW_COUNT = 2


class AutoHeightTable(QTableView):
    visible_rows_changed = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.visible_rows = range(0)
        self._is_fitting = False
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(44)
        self.verticalScrollBar().setSingleStep(24)

    def fit_rows(self, anchor_row: int | None = None) -> None:
        """Resize the visible rows, preserving the viewport position of `anchor_row`."""
        if self._is_fitting or not self.isVisible():
            return
        self._is_fitting = True
        try:
            visible_rows = self._fit_visible_rows(
                self._select_anchor_row() if anchor_row is None else anchor_row
            )
            self._position_overlays()
        finally:
            self._is_fitting = False
        self._repaint_rows(visible_rows)
        if visible_rows != self.visible_rows:
            self.visible_rows = visible_rows
            self.visible_rows_changed.emit()

    @contextmanager
    def defer_fitting(self, anchor_row: int | None = None) -> Iterator[None]:
        """Suspend row measurement within the block, then call `fit_rows(anchor_row)` once."""
        was_fitting, self._is_fitting = self._is_fitting, True
        try:
            yield
        finally:
            self._is_fitting = was_fitting
        self.fit_rows(anchor_row)

    def ensure_row_visible(self, row: int) -> None:
        """Scroll until `row` is visible with a margin above and below it."""
        row_count, height = self.model().rowCount(), self.viewport().height()
        context_rows = range(
            max(0, row - _CONTEXT_ROW_COUNT), min(row + _CONTEXT_ROW_COUNT + 1, row_count)
        )
        top = self.rowViewportPosition(row)
        with self.defer_fitting(row):
            for context_row in context_rows:
                self._fit_row(context_row)
            self.updateGeometries()
            row_height = self.rowHeight(row)
            margin = max(0, min(height // 4, (height - row_height) // 2))
            if top + row_height < 0 or top > height:
                self._set_row_offset(row, margin)
            else:
                self._set_row_offset(row, max(margin // 2, min(top, height - margin - row_height)))

    def scroll_to_row(self, row: int, top: int) -> None:
        """Scroll `row` to `top` pixels below the viewport's top edge, if it fits there."""
        if 0 <= top <= self.viewport().height() - self.rowHeight(row):
            self._set_row_offset(row, top)

    def _measure_row(self, row: int) -> int:
        return self.sizeHintForRow(row)

    def _get_pinned_row(self) -> int | None:
        """Return the row whose viewport position must be preserved during row resizing, or None."""
        return None

    def _position_overlays(self) -> None:
        """Position overlay widgets after the rows are resized. Subclasses override this hook."""

    def _repaint_rows(self, rows: range) -> None:
        self.viewport().update()

    def _set_row_offset(self, row: int, top: int) -> None:
        self.verticalScrollBar().setValue(self.verticalHeader().sectionPosition(row) - top)

    def _select_anchor_row(self) -> int:
        first, last = max(0, self.rowAt(0)), self.rowAt(self.viewport().height())
        visible_rows = range(first, last + 1 if last >= 0 else self.model().rowCount())
        candidates = self._get_pinned_row(), self.visible_rows.start if self.visible_rows else None
        return next((row for row in candidates if row is not None and row in visible_rows), first)

    def _fit_visible_rows(self, anchor_row: int) -> range:
        row_count, scroll_bar = self.model().rowCount(), self.verticalScrollBar()
        if not row_count:
            return range(0)
        height, top = self.viewport().height(), self.rowViewportPosition(anchor_row)
        is_dragged_to_bottom = (
            0 < scroll_bar.maximum() == scroll_bar.value() and scroll_bar.isSliderDown()
        )
        for _ in range(2):  # repeat if clamping the scroll position moved the anchor row
            first, edge = anchor_row, top
            while first > 0 and edge > 0:
                first -= 1
                edge -= self._fit_row(first)
            last, edge = anchor_row, top
            while last < row_count and edge < height:
                edge += self._fit_row(last)
                last += 1
            self.updateGeometries()
            self._set_row_offset(anchor_row, -scroll_bar.maximum() if is_dragged_to_bottom else top)
            if top == (top := self.rowViewportPosition(anchor_row)):
                break
        return range(first, last)

    def _fit_row(self, row: int) -> int:
        height = self._measure_row(row)
        if height != self.rowHeight(row):
            self.setRowHeight(row, height)
        return height

    @override
    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.fit_rows()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_rows()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.fit_rows()
