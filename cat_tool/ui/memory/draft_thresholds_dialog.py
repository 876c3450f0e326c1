"""The dialog for the thresholds that decide which draft a row shows."""

from typing import override

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from cat_tool.drafting.settings import DEFAULT_MIN_MATCH_SCORE, DEFAULT_MIN_QUALITY
from cat_tool.services.editing.project_drafts import get_engine_choice, set_engine_choice
from cat_tool.ui.widgets.components import create_label, create_row_layout, set_accessible_name
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace


class DraftThresholdsDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Which drafts are shown"))
        self.setMinimumWidth(560)
        selection = get_engine_choice(workspace.project)
        self.withholding_box, self.quality_field = self._add_threshold(
            self.tr("Hide a machine draft whose expected quality is under"),
            self.tr(
                "Quality is how much of a draft you are expected to keep, judged by your latest "
                "confirmations. Under {}%, typing is usually quicker."
            ).format(DEFAULT_MIN_QUALITY),
            selection.min_quality or None,
            DEFAULT_MIN_QUALITY,
        )
        self.match_box, self.match_field = self._add_threshold(
            self.tr("Always take a fuzzy match as the draft from"),
            self.tr(
                "Otherwise a match from {}% is taken when it should need less editing than the "
                "machine draft."
            ).format(DEFAULT_MIN_MATCH_SCORE),
            selection.min_match_score,
            DEFAULT_MIN_MATCH_SCORE,
        )
        self.add_buttons(self.tr("Keep"))

    @override
    def accept(self) -> None:
        stored = get_engine_choice(self.workspace.project)
        selection = replace(
            stored,
            min_quality=self.quality_field.value() if self.withholding_box.isChecked() else 0,
            min_match_score=self.match_field.value() if self.match_box.isChecked() else None,
        )
        if selection != stored:
            set_engine_choice(self.workspace.project, selection)
            self.workspace.restart_engine()
        super().accept()

    def _add_threshold(
        self, title: str, explanation: str, value: int | None, default: int
    ) -> tuple[QCheckBox, QSpinBox]:
        check_box = QCheckBox(title)
        check_box.setChecked(value is not None)
        spin_box = set_accessible_name(QSpinBox(suffix="%", maximum=100), title)
        spin_box.setValue(default if value is None else value)
        spin_box.setEnabled(value is not None)
        check_box.toggled.connect(spin_box.setEnabled)
        self.body.addLayout(create_row_layout(check_box, None, spin_box))
        self.body.addWidget(create_label(explanation, "muted"))
        return check_box, spin_box
