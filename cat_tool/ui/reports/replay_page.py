"""The Replay page: compares a static and an adaptive engine on a finished translation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import astuple
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QVBoxLayout

from cat_tool.core.progress import ProgressCallback
from cat_tool.filters.imports import UNIT_SUFFIXES
from cat_tool.services.editing.project_drafts import get_pipeline_setup
from cat_tool.services.training import replay_simulation
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    Card,
    Page,
    create_button,
    create_label,
    create_row_layout,
    set_style_kind,
)
from cat_tool.ui.widgets.encodings import wrap_with_encoding_prompt
from cat_tool.ui.widgets.line_chart import Curve, LineChart
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.workspace.workspace import Workspace


class ReplayPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._task: Task | None = None
        self._start_buttons = [
            create_button(self.tr("Replay this project"), self.replay_project, "primary"),
            create_button(self.tr("A document and its translation…"), self._choose_documents),
            create_button(self.tr("A bilingual file…"), self._choose_bilingual_file),
        ]
        self._cancel_button = create_button(self.tr("Cancel"), self._cancel_task)
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Progress of the replay"))
        self.status = create_label()
        self.chart = LineChart()
        self.chart.setAccessibleName(self.tr("Edits per word along the text, frozen and learning"))
        self.chart.unsetCursor()  # its points are not clickable
        self.metric_labels: list[QLabel] = []
        chart_card = Card(
            self.tr("Share of words to edit (HTER), from the start up to each segment")
        )
        chart_card.body.addWidget(self.chart, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 16, 16, 16)
        layout.setSpacing(12)
        layout.addWidget(self._create_control_card())
        layout.addLayout(self._create_metric_cards())
        layout.addWidget(chart_card, 1)
        self._set_task(None)

    def replay_project(self) -> None:
        self._start_replay(lambda _: replay_simulation.read_confirmed_text(self._workspace.project))

    def replay_files(self, *paths: Path) -> None:
        """Replay `paths`: one bilingual file, or a source document and its translation."""

        def read_files(encoding: str | None, _: ProgressCallback) -> replay_simulation.ParallelText:
            return replay_simulation.read_parallel_text(
                paths, get_pipeline_setup(self._workspace.project).memory_directory, encoding
            )

        self._start_replay(wrap_with_encoding_prompt(self, read_files))

    def _create_control_card(self) -> Card:
        card = Card()
        explanation = self.tr(
            "Choose a translation that you have finished. It is drafted twice, with its own pairs "
            "left out of the memory: once by a frozen engine, and once by one that learns each "
            "segment as if you had just confirmed it. Your memory and project do not change."
        )
        card.body.addWidget(create_label(self.tr("What would the engine save you?"), "heading"))
        card.body.addWidget(create_label(explanation, "muted"))
        card.body.addLayout(create_row_layout(*self._start_buttons, self._cancel_button, None))
        card.body.addWidget(self._progress_bar)
        card.body.addWidget(self.status)
        return card

    def _create_metric_cards(self) -> QHBoxLayout:
        layout = QHBoxLayout()
        for title in (
            self.tr("Words to edit, frozen"),
            self.tr("Words to edit, learning"),
            self.tr("Edits that learning saves"),
            self.tr("Drafts right as they are"),
        ):
            card = Card(title)
            self.metric_labels.append(create_label("–", "metric"))
            card.body.addWidget(self.metric_labels[-1])
            layout.addWidget(card, 1)
        return layout

    def _choose_documents(self) -> None:
        source = dialogs.choose_file(self, self.tr("The original"))
        if source and (target := dialogs.choose_file(self, self.tr("Its translation"))):
            self.replay_files(source, target)

    def _choose_bilingual_file(self) -> None:
        name_filter = dialogs.format_name_filter(
            self.tr("Files with both languages"), UNIT_SUFFIXES
        )
        if path := dialogs.choose_file(self, self.tr("A finished translation"), name_filter):
            self.replay_files(path)

    def _start_replay(
        self, read_text: Callable[[ProgressCallback], replay_simulation.ParallelText]
    ) -> None:
        def run_replay(progress: ProgressCallback) -> replay_simulation.ReplayResult:
            return replay_simulation.run_replay(
                get_pipeline_setup(self._workspace.project), read_text(progress), progress
            )

        title = self.tr("Replaying")
        task = self._workspace.tasks.start_task(
            title, run_replay, self._show_result, self._show_error
        )
        task.progress_changed.connect(self._show_progress)
        task.finished.connect(partial(self._set_task, None))
        self._set_task(task)

    def _cancel_task(self) -> None:
        if self._task:
            self._task.request_cancellation()

    def _set_task(self, task: Task | None) -> None:
        self._task = task
        self.status.clear()
        set_style_kind(self.status, "")
        self._progress_bar.reset()
        for widget in self._cancel_button, self._progress_bar:
            widget.setVisible(task is not None)
        for start_button in self._start_buttons:
            start_button.setEnabled(task is None)

    def _show_error(self, message: str) -> None:
        self.status.setText(message)
        set_style_kind(self.status, "error")

    def _show_progress(self, stage: str, fraction: float) -> None:
        self.status.setText(f"{stage}…")
        self._progress_bar.setValue(round(100 * fraction))

    def _show_result(self, result: replay_simulation.ReplayResult) -> None:
        static, adaptive = result.static, result.adaptive
        texts = (
            f"{static.hter:.0%}",
            f"{adaptive.hter:.0%}",
            self.tr("{:,} of {:,}").format(
                static.edit_count - adaptive.edit_count, static.edit_count
            ),
            self.tr("{:,} of {:,}").format(adaptive.unchanged_count, result.segment_count),
        )
        for metric_label, text in zip(self.metric_labels, texts, strict=True):
            metric_label.setText(text)
        summary = self.tr("Segments replayed: {:,}. Pairs left out of the memory: {:,}. {}")
        warning_message = localize_message(result.warning_message)
        self.status.setText(
            summary.format(result.segment_count, result.excluded_count, warning_message)
        )
        segments, static_hter, adaptive_hter = zip(*map(astuple, result.curve), strict=True)
        curves = [
            Curve(self.tr("frozen"), segments, static_hter, dashed=True),
            Curve(self.tr("learning"), segments, adaptive_hter),
        ]
        self.chart.show_curves(curves, percent=True)
