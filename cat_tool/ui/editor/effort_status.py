"""Status bar widget with live effort metrics, the tracking indicator and its pause button."""

from concurrent.futures import CancelledError
from functools import partial

from PySide6.QtWidgets import QWidget

from cat_tool.metrics.distances import compute_edit_metrics
from cat_tool.ui.editor.effort_recorder import EffortRecorder
from cat_tool.ui.widgets.components import create_button, create_label, create_row_layout
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.effort.measurements import EditMetrics

_DEBOUNCE_MS = 700
_MAX_LIVE_TEXT_LENGTH = 300  # characters; TER on longer texts would delay typing


class EffortStatusWidget(QWidget):
    def __init__(self, workspace: Workspace, recorder: EffortRecorder) -> None:
        super().__init__()
        self._workspace = workspace
        self._recorder = recorder
        self._edit_metrics: EditMetrics | None = None
        self._is_closed = False
        self.row_metrics_label = create_label(kind="muted", word_wrap=False)
        self.row_metrics_label.setAccessibleName(self.tr("Effort in this row"))
        self.row_metrics_label.setToolTip(
            self.tr("Keys and active time since you came to this row; edits against its draft")
        )
        self.throughput_label = create_label(kind="muted", word_wrap=False)
        self.throughput_label.setAccessibleName(self.tr("Your pace"))
        self.throughput_label.setToolTip(
            self.tr(
                "Over your latest segments. HTER is the share of a draft's words that you changed."
            )
        )
        self._indicator = create_label("●", "error", word_wrap=False)
        self.pause_button = create_button("", self.toggle_pause, "link")
        self.pause_button.setToolTip(
            self.tr(
                "Only what you do in this editor is counted. The keys themselves stay on this "
                "computer: the project holds totals."
            )
        )
        for metrics_label in self.row_metrics_label, self.throughput_label:
            metrics_label.setMinimumWidth(1)  # shrink first in a narrow window
        layout = create_row_layout(self.row_metrics_label, self.throughput_label, spacing=20)
        layout.addLayout(create_row_layout(self._indicator, self.pause_button, spacing=4))
        self.setLayout(layout)
        self._throughput_timer = create_single_shot_timer(
            self, _DEBOUNCE_MS, self._request_throughput
        )
        self._edit_metrics_timer = create_single_shot_timer(
            self, _DEBOUNCE_MS, self._request_edit_metrics
        )
        workspace.signals.segments_changed.connect(self._handle_segments_changed)
        workspace.signals.segment_activated.connect(self._handle_segment_activated)
        workspace.signals.segment_deactivated.connect(self._clear_edit_metrics)
        workspace.signals.target_edited.connect(self._handle_target_edited)
        workspace.closing.connect(self._stop_updates)
        recorder.timer_ticked.connect(self._update_row_metrics)
        recorder.paused_changed.connect(self._update_tracking_state)
        self._update_tracking_state()
        self._throughput_timer.start()

    def toggle_pause(self) -> None:
        self._recorder.set_paused(not self._recorder.is_paused)

    def _update_tracking_state(self) -> None:
        is_paused = self._recorder.is_paused
        self._indicator.setVisible(not is_paused)
        self.pause_button.setText(
            self.tr("Tracking paused · resume") if is_paused else self.tr("Tracking on · pause")
        )
        self._update_row_metrics()

    def _handle_segments_changed(self) -> None:
        if not self._throughput_timer.isActive():
            self._throughput_timer.start()

    def _clear_edit_metrics(self) -> None:
        self._edit_metrics = None
        self._workspace.tasks.cancel_pending(self.row_metrics_label)

    def _handle_segment_activated(self) -> None:
        self._edit_metrics_timer.start()
        self._update_row_metrics()

    def _handle_target_edited(self) -> None:
        self._edit_metrics_timer.start()
        if self._throughput_timer.isActive():  # postpone the query, which would delay typing
            self._throughput_timer.start()

    def _update_row_metrics(self) -> None:
        parts = []
        if totals := self._recorder.compute_totals():
            keys_template = self.tr("1 key") if totals.keystrokes == 1 else self.tr("{} keys")
            parts += [
                keys_template.format(totals.keystrokes),
                self.tr("{} s").format(totals.active_ms // 1000),
            ]
        if (
            (edit_metrics := self._edit_metrics)
            and edit_metrics.edit_distance
            and edit_metrics.tokens
        ):
            edits_template = self.tr("distance {} · HTER {:.0%}")
            parts.append(
                edits_template.format(
                    edit_metrics.edit_distance, (edit_metrics.edits or 0) / edit_metrics.tokens
                )
            )
        self.row_metrics_label.setText(
            self.tr("Row: {}").format(" · ".join(parts)) if parts else ""
        )

    def _request_edit_metrics(self) -> None:
        segment, text = self._workspace.state.segment, self._workspace.state.target
        if segment and segment.draft not in (None, text) and len(text) <= _MAX_LIVE_TEXT_LENGTH:
            job = partial(compute_edit_metrics, segment.draft, text)
            self._workspace.tasks.submit_lookup(
                self.row_metrics_label, job, self._show_edit_metrics
            )
        else:
            self._show_edit_metrics(None)

    def _show_edit_metrics(self, edit_metrics: EditMetrics | None) -> None:
        self._edit_metrics = edit_metrics
        self._update_row_metrics()

    def _request_throughput(self) -> None:
        self._workspace.tasks.submit_lookup(
            self.throughput_label,
            self._compute_throughput_text,
            self.throughput_label.setText,
            lambda _: None,
        )

    def _compute_throughput_text(self) -> str:
        """Return recent throughput and HTER as text.

        This method, including its import, runs on a worker thread.
        """
        from cat_tool.services.reports.effort_reports import compute_recent_metrics

        project = self._workspace.project
        metrics = compute_recent_metrics(project, project.user, self._raise_if_closed)
        templates = {"words_per_hour": self.tr("{:,.0f} words/h"), "hter": self.tr("HTER {:.0%}")}
        parts = (
            template.format(metrics[name])
            for name, template in templates.items()
            if metrics[name] is not None
        )
        return " · ".join(parts)

    def _raise_if_closed(self, stage: str, fraction: float) -> None:
        if self._is_closed:
            raise CancelledError

    def _stop_updates(self) -> None:
        self._is_closed = True
        self._throughput_timer.stop()
        self._edit_metrics_timer.stop()
