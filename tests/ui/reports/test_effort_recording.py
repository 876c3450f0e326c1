import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from cat_tool.metrics.events import EventType, SuspendAwareClock, build_playback_frames
from cat_tool.services.reports.effort_reports import build_report
from cat_tool.services.reports.effort_tracking import read_interval_events
from testing.window_driver import send_input_method_event, wait_until
from translations_db.records.project import SegmentDraft


class RecordingSession:
    """Drives the main window with a manually advanced recorder clock."""

    def __init__(self, driver):
        self.driver, self.seconds = driver, 0.0
        self.recorder = driver.window.view.recorder
        self.recorder.set_paused(True)
        driver.wait_until_idle()
        self.recorder.clock = SuspendAwareClock(lambda: self.seconds)
        self.recorder.set_paused(False)
        self.initial_totals = self.get_totals()  # effort recorded while the window opened

    def advance_clock(self, seconds):
        while seconds > 0:
            self.seconds += min(seconds, 1)
            seconds -= 1
            self.recorder.clock.get_time_ms()

    def get_totals(self):
        self.driver.wait_until_idle()
        return build_report([self.driver.project]).totals

    def get_metric_deltas(self, *names):
        totals = self.get_totals()
        return [round((totals[name] or 0) - (self.initial_totals[name] or 0), 3) for name in names]


@pytest.fixture
def recording(open_editor):
    return RecordingSession(open_editor("Open the lid.", "Clean the glass.", "Close the lid."))


def test_recorder_counts_keys_durations_and_pauses_exactly(recording, qtbot):
    driver, editor = recording.driver, recording.driver.editor
    recording.advance_clock(2)
    QTest.keyClick(editor, Qt.Key.Key_Shift)
    driver.type_text("Abrx")
    recording.advance_clock(0.25)
    driver.press_keys("Backspace")
    recording.advance_clock(0.5)
    dead_key = QKeyEvent(
        QEvent.Type.KeyPress, Qt.Key.Key_Dead_Acute, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(editor, dead_key)
    send_input_method_event(editor, preedit="´")
    send_input_method_event(editor, commit="á")
    QApplication.clipboard().setText(" la tapa")
    driver.press_keys("Ctrl+V", "Left", "End")
    qtbot.addWidget(other_window := QWidget())
    other_window.show()
    other_window.activateWindow()
    wait_until(other_window.isActiveWindow)
    recording.advance_clock(30)
    driver.activate_window()
    recording.advance_clock(61)
    driver.type_text("!")
    driver.press_keys("Ctrl+Z")
    recording.seconds += 8 * 3600  # simulates system suspend
    recording.advance_clock(0)
    recording.recorder.flush_totals()
    QTest.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton)
    recording.advance_clock(1.25)
    driver.press_keys("Ctrl+Return")

    assert driver.get_stored_values()[0] == "Abrá la tapa"
    keys = [f"{kind}_keys" for kind in ("text", "erase", "navigation", "clipboard", "undo")]
    assert recording.get_metric_deltas(*keys, "keystrokes", "mouse_actions") == [
        6,
        1,
        2,
        1,
        1,
        11,
        1,
    ]
    duration_names = [f"{kind}_seconds" for kind in ("active", "idle", "away", "thinking")]
    assert recording.get_metric_deltas(*duration_names) == [4, 61, 30, 2]
    assert recording.get_metric_deltas("pauses", "long_pauses") == [3, 2]
    frames = build_playback_frames(
        read_interval_events(driver.project, driver.project.get_segment_by_number(1).id)
    )
    assert [frame.text for frame in frames if frame.event.action is EventType.ERASE] == ["Abr"]
    assert b"Abrx" not in driver.project.path.read_bytes()


def test_recorder_counts_composition_but_not_dictation(recording):
    editor = recording.driver.editor
    for preedit in "f", "ふ", "ふt", "ふた":
        send_input_method_event(editor, preedit)
    send_input_method_event(editor, commit="ふた")
    send_input_method_event(editor, commit=" dictated words")
    recording.driver.press_keys("Ctrl+Return")
    assert recording.get_metric_deltas("keystrokes") == [2]


def test_recorder_counts_accepted_completion_as_one_keystroke(recording):
    recording.driver.press_keys("Tab")
    recording.driver.editor.set_completion("Abra la tapa.")
    recording.driver.press_keys("Shift+Tab", "Ctrl+Return")
    assert recording.get_metric_deltas("offer_keys", "keystrokes") == [1, 1]


def test_recorder_ignores_skipped_rows_and_input_outside_editor(recording):
    driver = recording.driver
    recording.advance_clock(0.25)
    driver.press_keys("Down", "Down")
    recording.advance_clock(3)
    driver.run_command("effort")
    recording.advance_clock(20)
    driver.run_command("translate")
    driver.run_command("find")
    driver.type_text("lid")
    driver.press_keys("Ctrl+C")
    recording.recorder.flush_totals()
    assert recording.get_metric_deltas("active_seconds", "keystrokes") == [3, 0]


def test_recorder_saves_totals_while_row_is_active(recording):
    recording.advance_clock(3)
    recording.driver.type_text("Abra")
    wait_until(lambda: recording.get_metric_deltas("active_seconds", "keystrokes") == [3, 4])


def test_paused_recorder_records_nothing(recording):
    driver, status = recording.driver, recording.driver.window.view.effort_status
    driver.run_command("pause")
    assert status.pause_button.text() == "Tracking paused · resume"
    recording.advance_clock(5)
    driver.confirm_targets("Abra la tapa.")
    assert recording.get_metric_deltas("active_seconds", "keystrokes") == [0, 0]
    status.pause_button.click()
    assert status.pause_button.text() == "Tracking on · pause"


def test_status_bar_shows_live_effort_metrics(recording):
    driver, status = recording.driver, recording.driver.window.view.effort_status
    driver.project.store_drafts(
        {driver.project.get_segment_by_number(2).id: SegmentDraft("Lave el cristal", "phrase")}
    )
    driver.workspace.invalidate_segments()
    driver.wait_until_idle()
    driver.press_keys("Down", "End")
    recording.advance_clock(36)
    driver.type_text(".")
    wait_until(
        lambda: status.row_metrics_label.text() == "Row: 2 keys · 36 s · distance 1 · HTER 25%"
    )
    driver.press_keys("Ctrl+Return")
    wait_until(lambda: status.throughput_label.text() == "300 words/h · HTER 25%")


def test_recorder_records_time_for_unedited_confirmation(recording):
    driver = recording.driver
    segment_id = driver.project.get_segment_by_number(2).id
    driver.project.store_drafts({segment_id: SegmentDraft("Limpie el cristal.", "phrase")})
    driver.workspace.invalidate_segments([segment_id])
    driver.confirm_targets("Abra la tapa.")
    recording.advance_clock(3)
    driver.press_keys("Ctrl+Return")
    assert recording.get_metric_deltas("active_seconds") == [3]
