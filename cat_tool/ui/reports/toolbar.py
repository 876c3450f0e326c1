"""The Effort page's toolbar: project, person and date filters, and command buttons."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QComboBox, QDateEdit, QMenu, QWidget

from cat_tool.metrics.report import ReportFilter
from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import create_button, create_row_layout, set_accessible_name
from cat_tool.ui.workspace.workspace import Workspace

DateRange = tuple[date | None, date | None]


class EffortToolbar(QWidget):
    selection_changed = Signal()
    command_requested = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.additional_paths: list[Path] = []  # projects reported with the open one
        self._workspace = workspace
        self._date_range: DateRange = None, None
        self._projects_button = create_button(self.tr("This project"))
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._populate_project_menu)
        self._projects_button.setMenu(self._menu)
        self.people = set_accessible_name(QComboBox(), self.tr("People"))
        self.people.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.people.setMaximumWidth(200)
        self.people.activated.connect(self.selection_changed)
        self.show_authors([])
        self.dates = set_accessible_name(QComboBox(), self.tr("Dates"))
        self.dates.addItem(self.tr("All dates"))
        self.dates.addItem(self.tr("Today"), 0)
        self.dates.addItem(self.tr("Last 7 days"), 6)
        self.dates.addItem(self.tr("Last 30 days"), 29)
        self.dates.addItem(self.tr("From … until …"))
        self.dates.activated.connect(self._select_date_range)
        self.conflicts_button = create_button(
            "", lambda: self.command_requested.emit("resolve_conflicts"), "danger"
        )
        self.setLayout(
            create_row_layout(
                self.conflicts_button,
                self._projects_button,
                self.people,
                self.dates,
                create_button(self.tr("Hand over"), lambda: self.command_requested.emit("package")),
                create_button(
                    self.tr("Merge returned work"), lambda: self.command_requested.emit("merge")
                ),
                create_button(
                    self.tr("Export report"),
                    lambda: self.command_requested.emit("report"),
                    "primary",
                ),
            )
        )
        self.show_conflicts(0)

    def get_selection(self) -> ReportFilter:
        return ReportFilter(self.people.currentData(), *self._date_range)

    def show_authors(self, people: Sequence[str]) -> None:
        selected = self.people.currentData()
        self.people.clear()
        self.people.addItem(self.tr("All people"))
        for person in sorted({*people, *filter(None, [selected])}):
            self.people.addItem(person, person)
        self.people.setCurrentIndex(self.people.findData(selected) if selected else 0)

    def show_conflicts(self, count: int) -> None:
        self.conflicts_button.setText(self.tr("⚠ To choose: {:,}").format(count))
        self.conflicts_button.setVisible(count > 0)

    def set_additional_projects(self, additional_paths: Sequence[Path]) -> None:
        current_path = self._workspace.project.path
        self.additional_paths = [
            path
            for path in dict.fromkeys(map(Path.resolve, additional_paths))
            if path != current_path
        ]
        count_text = self.tr("{} projects").format(len(self.additional_paths) + 1)
        self._projects_button.setText(
            count_text if self.additional_paths else self.tr("This project")
        )
        self.selection_changed.emit()

    def _populate_project_menu(self) -> None:
        self._menu.clear()
        current_path = self._workspace.project.path
        for path in dict.fromkeys(
            [current_path, *self.additional_paths, *self._workspace.settings.recent_projects]
        ):
            action = self._menu.addAction(path.stem.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(path == current_path or path in self.additional_paths)
            action.setEnabled(path != current_path)
            action.triggered.connect(
                lambda _, path=path: self.set_additional_projects(
                    list({*self.additional_paths} ^ {path})
                )
            )
        self._menu.addSeparator()
        self._menu.addAction(self.tr("Other projects…"), self._add_projects)

    def _add_projects(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Projects"), [PROJECT_SUFFIX])
        self.set_additional_projects(
            self.additional_paths
            + dialogs.choose_files(self, self.tr("Report on these too"), name_filter)
        )

    def _select_date_range(self, index: int) -> None:
        if index == self.dates.count() - 1:
            self._prompt_for_date_range()
        else:
            days_ago = self.dates.currentData()
            self._date_range = (
                None if days_ago is None else date.today() - timedelta(days_ago),
                None,
            )
        self.selection_changed.emit()

    def _prompt_for_date_range(self) -> None:
        dialog = dialogs.PromptDialog(self, self.tr("Dates"), self.tr("Both days are included."))
        today = QDate.currentDate()
        fields = [QDateEdit(day) for day in (today.addMonths(-1), today)]
        for field in fields:
            field.setCalendarPopup(True)
            field.setDisplayFormat("yyyy-MM-dd")
        dialog.body.addLayout(
            dialogs.create_form_layout((self.tr("From"), fields[0]), (self.tr("Until"), fields[1]))
        )
        dialog.add_buttons(self.tr("Show"))

        def store_date_range() -> None:
            since, until = sorted(
                date(day.year(), day.month(), day.day()) for day in map(QDateEdit.date, fields)
            )
            self._date_range = since, until

        dialog.accepted.connect(store_date_range)
        if not dialog.exec():
            self._date_range = None, None
            self.dates.setCurrentIndex(0)
