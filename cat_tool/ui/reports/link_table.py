"""A table whose rows act as links."""

from collections.abc import Callable, Sequence
from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from cat_tool.ui.widgets.line_table import Cell, Column, LineTable


class LinkTable[Item](LineTable[Item]):
    """A click or Enter activates a row; Space activates its last cell, which may be an action.

    Unless `scrollable` is set, the table's height fits its rows.
    """

    row_activated = Signal(int, bool)  # row index; whether the last cell was activated

    def __init__(
        self,
        name: str,
        columns: Sequence[Column],
        create_cells: Callable[[Item], Sequence[Cell]],
        scrollable: bool = False,
    ) -> None:
        self._scrollable = scrollable
        self._fitted_widths: list[int] = []
        super().__init__(columns, create_cells)
        self.model().modelReset.connect(lambda: self._fitted_widths.clear())
        self.setAccessibleName(name)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        if not scrollable:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(
            lambda index: self.row_activated.emit(
                index.row(), index.column() == self.model().columnCount() - 1
            )
        )

    def fit_rows(self, anchor_row: int | None = None) -> None:
        widths = list(map(self.columnWidth, range(self.model().columnCount())))
        if self._scrollable:
            super().fit_rows(anchor_row)
        elif self.isVisible() and widths != self._fitted_widths:
            self._fitted_widths = widths
            self.resizeRowsToContents()
            header = self.horizontalHeader()
            top = 0 if header.isHidden() else header.sizeHint().height()
            self.setFixedHeight(top + self.verticalHeader().length() + 2)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_activation_key = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if is_activation_key and self.currentIndex().isValid():
            self.row_activated.emit(self.currentIndex().row(), event.key() == Qt.Key.Key_Space)
        else:
            super().keyPressEvent(event)
