"""The status bar: project progress, save status, engine state and background tasks."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar, QWidget

from cat_tool.drafting.messages import EngineState
from cat_tool.editor.state import SaveStatus
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    format_tooltip,
    set_accessible_name,
    set_style_kind,
)
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import ProjectTotals

_PROGRESS_MAXIMUM = 1000
_MESSAGE_TIMEOUT_MS = 15_000
_INDICATOR_DELAY_MS = 250  # shorter tasks show no indicator, to avoid flicker


class _ElidedLabel(QLabel):
    """A label that fills the remaining width and elides its text to fit."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.rect().adjusted(12, 0, -12, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, rect.width())
        with QPainter(self) as painter:
            painter.drawText(
                rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text
            )


class ProgressIndicator(QWidget):
    def __init__(self, title: str, on_cancel: Callable[[], object]) -> None:
        super().__init__()
        self.title = create_label(title, word_wrap=False)
        self.title.setMaximumWidth(340)
        self.progress_bar = set_accessible_name(QProgressBar(maximum=0), title)
        self.progress_bar.setFixedWidth(90)
        self.cancel_button = create_button(self.tr("Cancel"), on_cancel, "link")
        self.setLayout(create_row_layout(self.title, self.progress_bar, self.cancel_button))
        self.setContentsMargins(0, 0, 14, 0)

    def show_progress(self, stage: str, fraction: float | None) -> None:
        self.title.setText(stage or self.title.text())
        self.progress_bar.setMaximum(0 if fraction is None else _PROGRESS_MAXIMUM)
        self.progress_bar.setValue(round((fraction or 0) * _PROGRESS_MAXIMUM))


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.message_label = _ElidedLabel()
        self.message_label.setAccessibleName(self.tr("Latest news"))
        self._message_timer = create_single_shot_timer(
            self, _MESSAGE_TIMEOUT_MS, lambda: self.show_status("")
        )
        self.left_layout = create_row_layout()
        self._task_layout = create_row_layout()
        self.right_layout = create_row_layout()
        container = QWidget()
        layout = create_row_layout()
        layout.setContentsMargins(10, 0, 10, 0)
        layout.addLayout(self.left_layout)
        layout.addWidget(self.message_label, 1)
        layout.addLayout(self._task_layout)
        layout.addLayout(self.right_layout)
        container.setLayout(layout)
        container.setMinimumWidth(1)  # otherwise temporary content widens the window permanently
        self.addPermanentWidget(container, 1)

    def show_status(self, message: str) -> None:
        self.message_label.setText(message)
        self.message_label.setToolTip(format_tooltip(message))  # the label may be elided
        if message:
            self._message_timer.start()

    def show_task(self, task: Task) -> None:
        indicator = ProgressIndicator(task.title, task.request_cancellation)
        self._task_layout.addWidget(indicator)
        indicator.hide()
        show_timer = create_single_shot_timer(indicator, _INDICATOR_DELAY_MS, indicator.show)
        show_timer.start()
        task.progress_changed.connect(indicator.show_progress)
        task.finished.connect(indicator.deleteLater)


class ProjectStatus(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.progress_bar = set_accessible_name(QProgressBar(), self.tr("Words confirmed"))
        self.progress_bar.setObjectName("confirmed")
        self.progress_bar.setFixedWidth(150)
        self.totals_label = create_label(word_wrap=False)
        self.save_label = create_label(self.tr("Saved"), "muted", word_wrap=False)
        self.setLayout(
            create_row_layout(self.progress_bar, self.totals_label, self.save_label, spacing=18)
        )
        self._saving_timer = create_single_shot_timer(
            self, _INDICATOR_DELAY_MS * 2, self._show_save_status
        )
        self._totals_timer = create_single_shot_timer(self, 60, self._load_totals)
        workspace.signals.segments_changed.connect(self._schedule_totals_update)
        workspace.signals.save_status_changed.connect(self._handle_save_status)
        self._load_totals()

    def _schedule_totals_update(self) -> None:
        self._totals_timer.start()

    def _load_totals(self) -> None:
        self._workspace.tasks.submit_lookup(
            self, self._workspace.project.get_totals, self._show_totals
        )

    def _show_totals(self, totals: ProjectTotals) -> None:
        self.progress_bar.setMaximum(max(1, totals.word_count))
        self.progress_bar.setValue(totals.word_count - totals.remaining_word_count)
        counts = totals.confirmed_count, totals.segment_count, totals.remaining_word_count
        self.totals_label.setText(
            self.tr("{:,} of {:,} confirmed · {:,} words left").format(*counts)
        )

    def _handle_save_status(self) -> None:
        if self._workspace.state.save_status is SaveStatus.SAVING:
            self._saving_timer.start()
        else:
            self._show_save_status()

    def _show_save_status(self) -> None:
        save_status = self._workspace.state.save_status
        texts = {
            SaveStatus.SAVED: self.tr("Saved"),
            SaveStatus.SAVING: self.tr("Saving…"),
            SaveStatus.FAILED: self.tr("⚠ Not saved"),
        }
        self.save_label.setText(texts[save_status])
        set_style_kind(self.save_label, "error" if save_status is SaveStatus.FAILED else "muted")


class EngineStatus(ProgressIndicator):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", self._cancel_training)
        self._engine = workspace.engine
        self._engine.state_changed.connect(self._show_state)
        self.progress_bar.setAccessibleName(self.tr("Engine"))
        self.hide()

    def _cancel_training(self) -> None:
        self._engine.watch_request(self._engine.client.cancel_training())

    def _show_state(self, state: EngineState) -> None:
        stages = {
            "compiling": self.tr("Preparing the engine, once only"),
            "training": self.tr("Training the engine"),
        }
        self.setVisible(state.activity in stages)
        self.cancel_button.setVisible(state.activity == "training")
        self.show_progress(stages.get(state.activity, ""), state.progress)
