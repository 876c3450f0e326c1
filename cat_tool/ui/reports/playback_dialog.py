"""The dialog that replays a segment's key log."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QSlider, QWidget

from cat_tool.core.tagged import strip_codes
from cat_tool.metrics.events import EventType, InputEvent, PlaybackFrame, build_playback_frames
from cat_tool.services.reports.effort_tracking import delete_key_logs, read_interval_events
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.markup import Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.project.store import ProjectFile
from translations_db.records.project import Segment

_MAX_FRAME_DELAY_MS = 2000


class PlaybackDialog(TaskDialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, project: ProjectFile, segment: Segment
    ) -> None:
        super().__init__(
            workspace, parent, self.tr("Segment {}, key by key").format(segment.number)
        )
        self.resize(820, 460)
        self._project = project
        self.frames: list[PlaybackFrame] = []
        source = StyledTextView()
        source.show_lines(
            [Line([Run(segment.source, TextStyle.MUTED, tagged=True)], project.source_lang)]
        )
        self.text = set_accessible_name(
            StyledTextView(scrollable=True), self.tr("The translation at this moment")
        )
        self.text.show_lines([Line([Run(segment.target, tagged=True)], project.target_lang)])
        self.caption = create_label(kind="muted")
        self.slider = set_accessible_name(QSlider(Qt.Orientation.Horizontal), self.tr("Moment"))
        self.slider.valueChanged.connect(self._show_frame)
        self._play_button = create_button(self.tr("Play"), self._toggle_playback)
        self._speed = set_accessible_name(QComboBox(), self.tr("Speed"))
        for speed_factor in (1, 2, 4, 8):
            self._speed.addItem(f"{speed_factor}×", speed_factor)
        self._timer = create_single_shot_timer(self, 0, self._advance_frame)
        self.slider.sliderPressed.connect(self._stop_playback)
        for widget in set_accessible_name(source, self.tr("Source")), self.text, self.caption:
            self.body.addWidget(widget)
        self.body.addLayout(create_row_layout(self._play_button, self.slider, self._speed))
        button_box = self.add_buttons(self.tr("Close"), cancellable=False)
        delete_button = create_button(
            self.tr("Delete this project's key logs…"), self._delete_key_logs, "danger"
        )
        button_box.addButton(delete_button, QDialogButtonBox.ButtonRole.ResetRole)
        self.run_task(lambda _: read_interval_events(project, segment.id), self._load_frames)

    def _load_frames(self, intervals: list[list[InputEvent]]) -> None:
        self.frames = build_playback_frames(intervals)
        self.slider.setEnabled(bool(self.frames))
        self._play_button.setEnabled(bool(self.frames))
        if not self.frames:
            self.caption.setText(
                self.tr(
                    "There is no key log of this segment here. Keys stay on the translator's "
                    "computer, unless they choose to send them."
                )
            )
            return
        self.slider.setRange(0, len(self.frames) - 1)
        self._show_frame(0)
        self._toggle_playback()

    def _show_frame(self, index: int) -> None:
        event, text = self.frames[index]
        start, end = (
            len(strip_codes(text[: event.start + size])) for size in (0, len(event.inserted_text))
        )
        spans = [StyledSpan(start, end, TextStyle.ADDED)] if index and start < end else []
        self.text.show_lines(
            [Line([Run(text, spans=spans, tagged=True)], self._project.target_lang)]
        )
        self._scroll_to_offset(start)
        names = {
            EventType.TEXT: self.tr("typed"),
            EventType.ERASE: self.tr("erased"),
            EventType.NAVIGATION: self.tr("moved the caret"),
            EventType.CLIPBOARD: self.tr("used the clipboard"),
            EventType.UNDO: self.tr("undid or redid"),
            EventType.COMPLETION: self.tr("took an offer"),
            EventType.MOUSE: self.tr("clicked"),
            EventType.FOCUS_OUT: self.tr("left the window"),
            EventType.FOCUS_IN: self.tr("came back"),
            EventType.TEXT_LOADED: self.tr("saw this text"),
            EventType.TEXT_CHANGED: self.tr("changed the text"),
        }
        caption = self.tr("Step {} of {} · {:,.1f} s · {}")
        seconds = event.time_ms / 1000
        self.caption.setText(
            caption.format(index + 1, len(self.frames), seconds, names[event.action])
        )

    def _scroll_to_offset(self, offset: int) -> None:
        cursor = self.text.textCursor()
        cursor.setPosition(min(offset, self.text.document().characterCount() - 1))
        self.text.setTextCursor(cursor)

    def _toggle_playback(self) -> None:
        if self._timer.isActive():
            self._stop_playback()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._play_button.setText(self.tr("Pause"))
        self._schedule_next_frame()

    def _stop_playback(self) -> None:
        self._timer.stop()
        self._play_button.setText(self.tr("Play"))

    def _advance_frame(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        self._schedule_next_frame()

    def _schedule_next_frame(self) -> None:
        index = self.slider.value()
        if index == self.slider.maximum():
            self._stop_playback()
            return
        delay_ms = self.frames[index + 1].event.time_ms - self.frames[index].event.time_ms
        self._timer.start(max(0, min(delay_ms, _MAX_FRAME_DELAY_MS)) // self._speed.currentData())

    def _delete_key_logs(self) -> None:
        title = self.tr("Delete the key logs of {}?").format(self._project.name)
        text = self.tr("They cannot be played back or sent after that. The totals stay.")
        if dialogs.ask_confirmation(self, title, text, self.tr("Delete")):
            self.workspace.tasks.submit_write(partial(delete_key_logs, self._project))
            self.accept()
