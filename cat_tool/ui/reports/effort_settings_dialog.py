"""The dialog for the control group size, working hours and idle threshold."""

from functools import partial
from typing import override

from PySide6.QtWidgets import QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.metrics.settings import (
    LIMITS,
    EffortSettings,
    read_settings,
    serialize_settings,
    write_settings,
)
from cat_tool.services.reports.match_analysis import analyze_project, select_control_group
from cat_tool.ui.reports.quote_dialog import create_spin_box
from cat_tool.ui.widgets.components import create_label
from cat_tool.ui.widgets.dialogs import create_form_layout
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace


class EffortSettingsDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("How effort is measured"))
        self._stored_settings = stored = read_settings(workspace.project)
        titles = {
            "baseline_percent": self.tr("Rows shown without a draft, per cent"),
            "hours_a_day": self.tr("Active hours in a working day"),
            "idle_seconds": self.tr("Seconds after which a gap is idle"),
        }
        values = serialize_settings(stored)
        self.spin_boxes = {
            name: create_spin_box(title, LIMITS[name], values[name], int(name == "hours_a_day"))
            for name, title in titles.items()
        }
        self.body.addLayout(
            create_form_layout(*zip(titles.values(), self.spin_boxes.values(), strict=True))
        )
        help_text = self.tr(
            "To measure what machine drafts save, some rows must be translated without one. "
            "10 to 20 per cent is usual, drawn at random from the unmatched rows that nobody has "
            "touched. The idle limit applies to work from now on."
        )
        self.body.addWidget(create_label(help_text, "muted"))
        self.add_buttons(self.tr("Keep"))

    @override
    def accept(self) -> None:
        settings = self._stored_settings._replace(
            baseline_percent=self.spin_boxes["baseline_percent"].value(),
            hours_per_day=self.spin_boxes["hours_a_day"].value(),
            idle_seconds=self.spin_boxes["idle_seconds"].value(),
        )
        self.run_task(partial(self._save_settings, settings), self._handle_saved_settings)

    def _save_settings(self, settings: EffortSettings, progress: ProgressCallback) -> int | None:
        project, control_group_size = self.workspace.project, None
        if settings.baseline_percent != self._stored_settings.baseline_percent:
            analyze_project(project, settings.machine_drafts, progress)
            control_group_size = select_control_group(project, settings.baseline_percent / 100)
        write_settings(project, settings)
        return control_group_size

    def _handle_saved_settings(self, control_group_size: int | None) -> None:
        if control_group_size is not None:
            self.workspace.invalidate_segments()
            self.workspace.notifications.show_status(
                self.tr("Rows shown without a draft: {:,}").format(control_group_size)
            )
        super().accept()
