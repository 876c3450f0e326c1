"""A read-only table of styled text, whose cells are created when they become visible."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, override

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView

from cat_tool.core.tagged import strip_codes
from cat_tool.ui.widgets.auto_height_table import AutoHeightTable
from cat_tool.ui.widgets.markup import Line, Run
from cat_tool.ui.widgets.styled_text import LINE_ROLE, ModelIndex, StyledTextDelegate
from cat_tool.ui.widgets.timers import create_single_shot_timer

Cell = Line | str
Column = tuple[str, int | None]  # title; width in pixels, or None to stretch

_ROOT_INDEX = QModelIndex()
_TEXT_ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole


class _LineTableModel[Item](QAbstractTableModel):
    def __init__(self, create_cells: Callable[[Item], Sequence[Cell]], parent: QObject) -> None:
        super().__init__(parent)
        self.items: list[Item] = []
        self.titles: list[str] = []
        self.cell_cache: dict[int, Sequence[Cell]] = {}
        self._create_cells = create_cells

    @override
    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.items)

    @override
    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.titles)

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.titles[section] if is_title else None

    @override
    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if role != LINE_ROLE and role not in _TEXT_ROLES:
            return None
        cell = self._get_cells(index.row())[index.column()]
        line = Line([Run(cell)]) if isinstance(cell, str) else cell
        if role == LINE_ROLE:
            return line
        return "".join(
            strip_codes(part.text) if isinstance(part, Run) and part.tagged else part.text
            for part in line.parts
        )

    def _get_cells(self, row: int) -> Sequence[Cell]:
        if row not in self.cell_cache:
            try:
                self.cell_cache[row] = self._create_cells(self.items[row])
            except Exception as error:  # the other rows are still shown
                self.cell_cache[row] = [""] * len(self.titles)
                sys.excepthook(type(error), error, error.__traceback__)
        return self.cell_cache[row]


class LineTable[Item](AutoHeightTable):
    item_activated = Signal()  # on Enter or a double click
    delete_pressed = Signal()
    end_reached = Signal()

    def __init__(
        self, columns: Sequence[Column], create_cells: Callable[[Item], Sequence[Cell]]
    ) -> None:
        super().__init__()
        self._model = _LineTableModel(create_cells, self)
        self._fit_timer = create_single_shot_timer(self, 0, self.fit_rows)
        self.setModel(self._model)
        self.setItemDelegate(StyledTextDelegate(self))
        self.setTabKeyNavigation(False)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.sectionResized.connect(lambda: self._fit_timer.start())
        self.doubleClicked.connect(self.item_activated)
        self.visible_rows_changed.connect(self._check_end_reached)
        self.set_columns(columns)

    @property
    def items(self) -> Sequence[Item]:
        return self._model.items

    def get_selected_items(self) -> list[Item]:
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        rows = {
            row
            for selection_range in ranges
            for row in range(selection_range.top(), selection_range.bottom() + 1)
        }
        return [self.items[row] for row in sorted(rows)]

    def set_columns(self, columns: Sequence[Column]) -> None:
        """Replace the columns with `columns` and remove all items."""
        self._reset_model([], [title for title, _ in columns])
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        header.setVisible(any(self._model.titles))
        for column_index, (_, width) in enumerate(columns):
            header.setSectionResizeMode(column_index, modes.Fixed if width else modes.Stretch)
            if width:
                header.resizeSection(column_index, width)

    def show_items(self, items: Sequence[Item], preserve_position: bool = False) -> None:
        row, top = self.currentIndex().row(), self.rowAt(0)
        self._reset_model(items, self._model.titles)
        if preserve_position and items:
            if row >= 0:
                self.selectRow(min(row, len(items) - 1))
            first = self._model.index(min(top, len(items) - 1), 0)
            self.scrollTo(first, self.ScrollHint.PositionAtTop)
        else:
            self.scrollToTop()
        self.fit_rows()

    def add_items(self, items: Sequence[Item]) -> None:
        if items:
            self._model.beginInsertRows(
                _ROOT_INDEX, len(self.items), len(self.items) + len(items) - 1
            )
            self._model.items += items
            self._model.endInsertRows()
            self._fit_timer.start()

    def invalidate_cells(self) -> None:
        """Clear the cell cache and schedule a relayout; the items stay the same."""
        self._model.cell_cache.clear()
        self._fit_timer.start()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.item_activated.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def _reset_model(self, items: Sequence[Item], titles: list[str]) -> None:
        self._model.beginResetModel()
        self._model.items, self._model.titles, self._model.cell_cache = list(items), titles, {}
        self.visible_rows = range(0)
        self._model.endResetModel()

    def _check_end_reached(self) -> None:
        if self.items and self.visible_rows.stop == len(self.items):
            self.end_reached.emit()
