"""The start page: a drop zone for documents and the list of recent projects."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QListWidget, QListWidgetItem, QVBoxLayout

from cat_tool.ui.widgets.components import (
    Card,
    Page,
    create_button,
    create_centered_layout,
    create_label,
    create_list_widget,
    create_row_layout,
)
from cat_tool.ui.widgets.preferences import Preferences
from cat_tool.ui.widgets.theme import load_application_icon
from cat_tool.ui.workspace.actions import ActionRegistry


class StartPage(Page):
    project_selected = Signal(object)

    def __init__(self, settings: Preferences, commands: ActionRegistry) -> None:
        super().__init__()
        self._settings = settings
        self.recent_list = create_list_widget(self.tr("Recent projects"))
        self.recent_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent_list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent_list.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        self.recent_list.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent_list.itemActivated.connect(self._select_project)
        self.recent_list.itemClicked.connect(self._select_project)
        self._recent_card = Card(self.tr("Recent projects"))
        self._recent_card.body.addWidget(self.recent_list)

        icon = QLabel(pixmap=load_application_icon().pixmap(44, 44))
        column = create_centered_layout(self, 720)
        column.addLayout(
            create_row_layout(
                icon, create_label("cat-tool", "title", word_wrap=False), None, spacing=14
            )
        )
        tagline = self.tr(
            "Drafts that learn from each correction. Your text stays on this computer."
        )
        column.addWidget(create_label(tagline, "muted"))
        column.addWidget(self._create_drop_zone(commands))
        column.addWidget(self._recent_card)

    def _create_drop_zone(self, commands: ActionRegistry) -> QFrame:
        zone = QFrame()
        zone.setObjectName("drop_zone")
        layout = QVBoxLayout(zone)
        layout.setContentsMargins(24, 36, 24, 36)
        layout.setSpacing(10)
        format_names = self.tr(
            "Word, PowerPoint, Excel, ODT, HTML, Markdown, subtitles, text, XLIFF, PO"
        )
        for label in (
            create_label(self.tr("Drop a document or a folder here"), "heading"),
            create_label(format_names, "muted"),
        ):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addSpacing(8)
        buttons = (
            create_button(self.tr("New project…"), partial(commands.run_command, "new"), "primary"),
            create_button(self.tr("Open a project…"), partial(commands.run_command, "open")),
            create_button(self.tr("Try the sample"), partial(commands.run_command, "demo")),
        )
        layout.addLayout(create_row_layout(None, *buttons, None))
        return zone

    def _select_project(self, item: QListWidgetItem) -> None:
        self.project_selected.emit(Path(item.data(Qt.ItemDataRole.UserRole)))

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.recent_list.clear()
        for path in filter(Path.is_file, self._settings.recent_projects):
            modified_date = datetime.fromtimestamp(path.stat().st_mtime).date()
            date_text = QLocale().toString(modified_date, "d MMM yyyy")  # type: ignore[call-overload]
            item = QListWidgetItem(f"{path.stem}\n{date_text} · {path.parent}", self.recent_list)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        self._recent_card.setVisible(self.recent_list.count() > 0)
        self.recent_list.setCurrentRow(0)
        self.recent_list.setFocus()
