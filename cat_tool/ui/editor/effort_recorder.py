"""Records input events per edit interval. Input outside the editor is never recorded."""

import time
import unicodedata
from datetime import date
from functools import partial
from typing import NamedTuple, override

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence

from cat_tool.metrics.events import (
    EventType,
    InputEvent,
    SuspendAwareClock,
    compute_interval_totals,
    create_change_event,
    should_record_interval,
)
from cat_tool.metrics.settings import EffortSettings, read_settings
from cat_tool.services.reports.effort_tracking import store_events, store_totals
from cat_tool.ui.editor.segment_editor import SegmentEditor
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.effort.measurements import EditInterval, IntervalTotals
from translations_db.records.project import Segment, generate_id

_PAUSED_SETTING = "tracking_paused"
_Key, _StandardKey = Qt.Key, QKeySequence.StandardKey
_KEY_ACTIONS: dict[int, EventType] = {
    **dict.fromkeys(map(int, [_Key.Key_Backspace, _Key.Key_Delete]), EventType.ERASE),
    **dict.fromkeys(range(_Key.Key_Home, _Key.Key_PageDown + 1), EventType.NAVIGATION),
}
_SEQUENCE_ACTIONS = {
    **dict.fromkeys([_StandardKey.Cut, _StandardKey.Copy, _StandardKey.Paste], EventType.CLIPBOARD),
    **dict.fromkeys([_StandardKey.Undo, _StandardKey.Redo], EventType.UNDO),
    _StandardKey.SelectAll: EventType.NAVIGATION,
}
_COMMAND_ACTIONS = {
    **dict.fromkeys(["cut", "copy", "paste", "copy_source"], EventType.CLIPBOARD),
    **dict.fromkeys(["undo", "redo"], EventType.UNDO),
    **dict.fromkeys(["next_tag", "no_break_space"], EventType.TEXT),
    **dict.fromkeys(
        ["swap", *(f"match_{number}" for number in range(1, 10))], EventType.COMPLETION
    ),
}
_CLICK_EVENT_TYPES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick


class _OpenInterval(NamedTuple):
    interval: EditInterval
    start_ms: int
    start_timestamp: float
    events: list[InputEvent]


class EffortRecorder(QObject):
    """Buffers input events, and stores their totals every second to limit the loss in a crash."""

    paused_changed = Signal(bool)
    timer_ticked = Signal()

    def __init__(
        self, workspace: Workspace, editor: SegmentEditor, clock: SuspendAwareClock | None = None
    ) -> None:
        super().__init__(workspace)
        self.is_paused = bool(workspace.settings.value(_PAUSED_SETTING, False, bool))
        self.clock = clock or SuspendAwareClock()
        self._workspace = workspace
        self._editor = editor
        self._grid = editor.parent()
        self._settings = EffortSettings()
        self._interval: _OpenInterval | None = None
        self._stored_event_count = 0
        self._text = ""
        self._is_window_inactive = self._is_grid_hidden = False
        self._flush_timer = QTimer(self, interval=1000)
        self._flush_timer.timeout.connect(self.flush_totals)
        self._flush_timer.start()
        for watched in filter(None, (editor, editor.viewport(), self._grid)):
            watched.installEventFilter(self)
        editor.completion_accepted.connect(lambda: self._record_action(EventType.COMPLETION))
        workspace.signals.segment_activated.connect(lambda: self._start_interval())
        workspace.signals.segment_deactivated.connect(
            lambda _, is_confirmed: self._end_interval(is_confirmed)
        )
        workspace.signals.target_edited.connect(self.record_edit)
        workspace.signals.draft_shown.connect(self._record_draft)
        workspace.command_triggered.connect(self._record_command)
        workspace.closing.connect(self.close)
        self._start_interval()

    def set_paused(self, is_paused: bool) -> None:
        """Pause or resume recording. `is_paused` persists across restarts."""
        if is_paused != self.is_paused:
            self.is_paused = is_paused
            self._workspace.settings.setValue(_PAUSED_SETTING, is_paused)
            self._start_interval()
            self.paused_changed.emit(is_paused)

    def compute_totals(self) -> IntervalTotals | None:
        """Return the totals of the open edit interval, or None if there is none."""
        if self._interval is None:
            return None
        elapsed_ms = self.clock.get_time_ms() - self._interval.start_ms
        return compute_interval_totals(
            self._interval.events, elapsed_ms, round(1000 * self._settings.idle_seconds)
        )

    def record_edit(self, text: str) -> None:
        self._record_text(EventType.TEXT_CHANGED, text)

    def flush_totals(self) -> None:
        self.clock.get_time_ms()
        if self._interval and len(self._interval.events) > self._stored_event_count:
            self._store_interval(self._interval, is_confirmed=False)
        self.timer_ticked.emit()

    def close(self) -> None:
        self._end_interval(is_confirmed=False)
        self._flush_timer.stop()
        self._is_grid_hidden = True

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        event_type = event.type()
        if watched is self._grid:
            self._handle_grid_event(event_type, event.spontaneous())
        elif event_type in _CLICK_EVENT_TYPES and watched is not self._editor:
            self._record_action(EventType.MOUSE)
        elif watched is not self._editor:
            pass
        elif event_type == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if not self._editor.is_composing and (action := classify_key_event(event)) is not None:
                self._record_action(action)
        elif isinstance(event, QInputMethodEvent):
            self._record_composition(event)
        return False

    def _handle_grid_event(self, event_type: QEvent.Type, is_spontaneous: bool) -> None:
        if event_type in (QEvent.Type.WindowActivate, QEvent.Type.WindowDeactivate):
            is_inactive = event_type == QEvent.Type.WindowDeactivate
            if is_inactive != self._is_window_inactive:
                self._is_window_inactive = is_inactive
                self._record_action(EventType.FOCUS_OUT if is_inactive else EventType.FOCUS_IN)
        elif event_type in (QEvent.Type.Show, QEvent.Type.Hide) and not is_spontaneous:
            is_hidden = event_type == QEvent.Type.Hide
            if is_hidden != self._is_grid_hidden and self._flush_timer.isActive():
                self._is_grid_hidden, self._is_window_inactive = is_hidden, False
                self._start_interval()
        elif event_type == QEvent.Type.MouseButtonPress:  # deferred until the clicked row is active
            QTimer.singleShot(0, self, lambda: self._record_action(EventType.MOUSE))

    def _start_interval(self) -> None:
        self._end_interval(is_confirmed=False)
        segment, project = self._workspace.state.segment, self._workspace.project
        if segment is None or segment.locked or self.is_paused or self._is_grid_hidden:
            return
        interval = EditInterval(generate_id(), segment.id, *project.user, date.today().isoformat())
        self._interval = _OpenInterval(interval, self.clock.get_time_ms(), time.time(), [])
        self._text = ""
        self._record_text(EventType.TEXT_LOADED, self._workspace.state.target)
        if self._is_window_inactive:
            self._record_action(EventType.FOCUS_OUT)
        self._stored_event_count = len(self._interval.events)
        self._workspace.tasks.submit_lookup(
            self, partial(read_settings, project), self._apply_settings
        )

    def _end_interval(self, is_confirmed: bool) -> None:
        if (open_interval := self._interval) and self._store_interval(open_interval, is_confirmed):
            project = self._workspace.project
            job = partial(
                store_events,
                project,
                open_interval.interval.id,
                open_interval.start_timestamp,
                open_interval.events,
            )
            self._workspace.tasks.submit_write(job)
        self._interval = None

    def _store_interval(self, open_interval: _OpenInterval, is_confirmed: bool) -> bool:
        totals = self.compute_totals()
        if totals is None or not should_record_interval(totals, is_confirmed):
            return False
        self._stored_event_count = len(open_interval.events)
        job = partial(store_totals, self._workspace.project, open_interval.interval, totals)
        self._workspace.tasks.submit_write(job)
        return True

    def _apply_settings(self, settings: EffortSettings) -> None:
        self._settings = settings

    def _record_action(self, action: EventType) -> None:
        if self._interval:
            self._interval.events.append(
                InputEvent(self.clock.get_time_ms() - self._interval.start_ms, action)
            )

    def _record_text(self, action: EventType, text: str) -> None:
        if self._interval:
            elapsed_ms = self.clock.get_time_ms() - self._interval.start_ms
            self._interval.events.append(create_change_event(elapsed_ms, action, self._text, text))
            self._text = text

    def _record_draft(self, segment: Segment) -> None:
        self._record_text(EventType.TEXT_LOADED, segment.target)

    def _record_command(self, name: str) -> None:
        if name in _COMMAND_ACTIONS and self._editor.window().focusWidget() is self._editor:
            self._record_action(_COMMAND_ACTIONS[name])

    def _record_composition(self, event: QInputMethodEvent) -> None:
        """Record one keystroke for each character that the input method `event` commits.

        Several characters committed without composition are treated as dictation and are not
        counted.
        """
        character_count = len(unicodedata.normalize("NFC", event.commitString()))
        if character_count == 1 or self._editor.is_composing:
            for _ in range(character_count):
                self._record_action(EventType.TEXT)
        if event.preeditString():  # counts as activity, although the text is unchanged
            self._record_action(EventType.TEXT_CHANGED)


def classify_key_event(event: QKeyEvent) -> EventType | None:
    """Return the `EventType` of `event`; None for a modifier, dead key or other non-editing key."""
    key, text = event.key(), event.text()
    if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier or not text:
        for sequence, action in _SEQUENCE_ACTIONS.items():
            if event.matches(sequence):
                return action
    if key in _KEY_ACTIONS:
        return _KEY_ACTIONS[key]
    if key in (_Key.Key_Return, _Key.Key_Enter):
        return EventType.TEXT if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else None
    is_dead_key = _Key.Key_Dead_Grave <= key <= _Key.Key_Dead_Longsolidusoverlay
    return (
        EventType.TEXT
        if text and not is_dead_key and unicodedata.category(text[0]) != "Cc"
        else None
    )
