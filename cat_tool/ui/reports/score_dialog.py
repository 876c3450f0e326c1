"""The dialog with BLEU, chrF, TER and METEOR scores for project drafts or text files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.services.reports.draft_scores import (
    METRIC_LABELS,
    ScoreReport,
    score_files,
    score_project,
    serialize_scores,
)
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.encodings import wrap_with_encoding_prompt
from cat_tool.ui.widgets.line_table import LineTable
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace


class ScoreDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Score drafts"))
        self.resize(800, 620)
        self._titles = {
            "drafts": self.tr("Drafts"),
            "references": self.tr("References, one file or more"),
            "baseline": self.tr("Other drafts to compare with, if any"),
        }
        self._files: dict[str, list[Path]] = {name: [] for name in self._titles}
        self._file_labels = {name: create_label(kind="muted") for name in self._titles}
        self._description = create_label()
        self.table = set_accessible_name(LineTable([], self._create_cells), self.tr("Scores"))
        self.table.setMinimumHeight(170)
        self.table.hide()
        self.signature = create_label(kind="muted")
        self.signature.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for widget in self._description, self.table, self.signature:
            self.body.addWidget(widget)
        self.body.addStretch()
        self.body.addWidget(
            create_label(self.tr("Or score text files, with one segment a line"), "caption")
        )
        file_fields = (
            (
                title,
                create_row_layout(
                    create_button(self.tr("Choose…"), partial(self._choose_files, name)),
                    self._file_labels[name],
                    None,
                ),
            )
            for name, title in self._titles.items()
        )
        self.body.addLayout(dialogs.create_form_layout(*file_fields))
        self.add_buttons(self.tr("Close"), cancellable=False)
        description = self.tr("This project's drafts against its confirmed text. Segments: {:,}.")
        show = partial(self._show_scores, description, self.tr("First drafts"))
        self.run_task(partial(score_project, workspace.project), show)

    def set_files(self, role: str, paths: list[Path]) -> None:
        """Set the `paths` for `role`, and start scoring once drafts and references are both set."""
        self._files[role] = paths
        self._file_labels[role].setText(", ".join(path.name for path in paths))
        drafts, references, baseline = self._files.values()

        def compute_scores(encoding: str | None, progress: ProgressCallback) -> ScoreReport:
            language = self.workspace.target_lang
            return score_files(
                drafts[0], references, next(iter(baseline), None), language, encoding, progress
            )

        if drafts and references:
            description = self.tr("The chosen files. Segments: {:,}.")
            show = partial(self._show_scores, description, self.tr("Other drafts"))
            self.run_task(wrap_with_encoding_prompt(self, compute_scores), show)

    def show_error(self, message: str) -> None:
        for widget in self._description, self.table, self.signature:
            widget.hide()
        super().show_error(message)

    def _choose_files(self, role: str) -> None:
        if role == "references":
            self.set_files(role, dialogs.choose_files(self, self._titles[role]))
        else:
            self.set_files(
                role, list(filter(None, [dialogs.choose_file(self, self._titles[role])]))
            )

    def _create_cells(self, metric: str) -> list[str]:
        scores, baseline = self._result.scores, self._result.baseline
        draft_score, baseline_score = (
            f"{serialize_scores(system_scores)[metric]:.1f}" if system_scores else ""
            for system_scores in (scores, baseline)
        )
        return [
            METRIC_LABELS[metric],
            draft_score,
            baseline_score,
            self._result.describe_difference(metric),
        ]

    def _show_scores(self, description: str, baseline_title: str, result: ScoreReport) -> None:
        comparison_titles = (
            (baseline_title, self.tr("Paired bootstrap test")) if result.baseline else ("", "")
        )
        columns = [
            ("", 110),
            (self.tr("Drafts"), 100),
            (comparison_titles[0], 120),
            (comparison_titles[1], 0),
        ]
        summary = description.format(result.segment_count)
        self._description.setText(f"{summary} {localize_message(result.warning_message)}".strip())
        self._result = result
        self.table.set_columns(columns)
        self.table.show_items(list(METRIC_LABELS))
        self.signature.setText(result.scores.signature.replace(" ", "\n"))
        for widget in self._description, self.table, self.signature:
            widget.show()
