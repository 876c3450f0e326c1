"""The preview dialog of Replace All, in which individual segments can be excluded."""

from collections.abc import Sequence
from typing import override

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTableView, QWidget

from cat_tool.core import tagged
from cat_tool.services.editing.find_replace import Replacement
from cat_tool.ui.panels.annotations import build_diff_runs
from cat_tool.ui.widgets.auto_height_table import AutoHeightTable
from cat_tool.ui.widgets.components import create_label, set_accessible_name
from cat_tool.ui.widgets.dialogs import Dialog
from cat_tool.ui.widgets.markup import Badge, Line, Run, TextStyle
from cat_tool.ui.widgets.styled_text import LINE_ROLE, ModelIndex, StyledTextDelegate

_NO_PARENT = QModelIndex()


class _ReplacementModel(QAbstractTableModel):
    def __init__(self, replacements: Sequence[Replacement], language: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.replacements = replacements
        self.excluded_rows: set[int] = set()
        self._language = language

    def toggle_row(self, index: QModelIndex) -> None:
        if index.isValid():
            self.excluded_rows ^= {index.row()}
            self.dataChanged.emit(index.siblingAtColumn(0), index.siblingAtColumn(1))

    @override
    def rowCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.replacements)

    @override
    def columnCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 2

    @override
    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        replacement = self.replacements[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return (
                tagged.strip_codes(replacement.after) if index.column() else str(replacement.number)
            )
        if role != LINE_ROLE or not index.column():
            return None
        if index.row() in self.excluded_rows:
            unchanged = Run(" " + tagged.strip_codes(replacement.before), TextStyle.FAINT)
            return Line([Badge(self.tr("left out")), unchanged], self._language)
        return Line(build_diff_runs(replacement.before, replacement.after), self._language)


class ReplacePreviewDialog(Dialog):
    def __init__(self, replacements: Sequence[Replacement], language: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Replace all"))
        self.resize(760, 480)
        self._model = _ReplacementModel(replacements, language, self)
        self.table = set_accessible_name(AutoHeightTable(), self.tr("Replacements"))
        self.table.setModel(self._model)
        self.table.setItemDelegate(StyledTextDelegate(self.table))
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(0, 72)
        self.table.clicked.connect(self._model.toggle_row)
        space_shortcut = QShortcut(
            QKeySequence("Space"), self.table, context=Qt.ShortcutContext.WidgetShortcut
        )
        space_shortcut.activated.connect(lambda: self._model.toggle_row(self.table.currentIndex()))
        instructions = self.tr(
            "Segments to change: {}. Click one, or press Space, to leave it out."
        )
        self.body.addWidget(create_label(instructions.format(len(replacements)), "muted"))
        self.body.addWidget(self.table)
        self.add_buttons(self.tr("Replace"))

    def get_selected_replacements(self) -> list[Replacement]:
        model = self._model
        return [
            replacement
            for row, replacement in enumerate(model.replacements)
            if row not in model.excluded_rows
        ]
