"""The dialog that selects a report's format and output path."""

from typing import override

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from cat_tool.ui.widgets.components import create_label, set_accessible_name
from cat_tool.ui.widgets.dialogs import Dialog, choose_output_file


class ReportDialog(Dialog):
    path_selected = Signal(object)

    def __init__(self, parent: QWidget, project_name: str) -> None:
        super().__init__(parent)
        self._name = self.tr("{} effort").format(project_name)
        self.setWindowTitle(self.tr("Export the report"))
        self.formats = set_accessible_name(QComboBox(), self.tr("Kind of file"))
        self.formats.addItem(self.tr("Web page (HTML)"), ".html")
        self.formats.addItem(self.tr("PDF"), ".pdf")
        self.formats.addItem(self.tr("Workbook, with every segment (XLSX)"), ".xlsx")
        self.formats.addItem(self.tr("Table of segments (CSV)"), ".csv")
        self.formats.addItem(self.tr("Everything, for programs (JSON)"), ".json")
        scope = self.tr("It covers the projects, people and dates that the Effort page shows.")
        for widget in (
            create_label(self.windowTitle(), "heading"),
            create_label(scope),
            self.formats,
        ):
            self.body.addWidget(widget)
        self.add_buttons(self.tr("Export…"))

    @override
    def accept(self) -> None:
        if output_path := choose_output_file(
            self, self.windowTitle(), self._name + self.formats.currentData()
        ):
            self.path_selected.emit(output_path)
            super().accept()
