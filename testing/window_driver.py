"""Drives the main window with key, mouse and dialog input, for tests and benchmarks."""

import time
from collections import deque

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit

from cat_tool.ui.editor.table_model import TARGET_COLUMN


def wait_until(condition, timeout_seconds=30):
    """Process events until `condition()` is truthy, and return its result.

    Raise `AssertionError` after `timeout_seconds`.
    """
    deadline = time.monotonic() + timeout_seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if result := condition():
            return result
        assert time.monotonic() < deadline, "timed out waiting for the condition"
        time.sleep(0.001)


def run_event_loop(duration_seconds):
    deadline = time.monotonic() + duration_seconds
    wait_until(lambda: time.monotonic() > deadline, duration_seconds + 30)


def send_text(widget, text):
    for character in text:
        key = ord(character.upper()) if character.isascii() else 0
        event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, character)
        QApplication.sendEvent(widget, event)


def send_keys(widget, *keys):
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(widget, combination.key(), combination.keyboardModifiers())


def send_input_method_event(widget, preedit="", commit=""):
    event = QInputMethodEvent(preedit, [])
    event.setCommitString(commit)
    QApplication.sendEvent(widget, event)


def click_button(parent, text):
    buttons = parent.findChildren(QAbstractButton)
    [button] = [
        candidate for candidate in buttons if candidate.text() == text and candidate.isVisible()
    ]
    button.click()


def create_file_dialog_handler(path):
    """Return a dialog handler that selects `path` in a `QFileDialog`."""

    def select_file(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return select_file


def accept_dialog(dialog):
    wait_until(dialog.accept_button.isEnabled)
    dialog.accept_button.click()


def create_export_dialog_handler(output_directory):
    def accept_export(dialog):
        dialog.directory_field.setText(str(output_directory))
        accept_dialog(dialog)

    return accept_export


class WindowDriver:
    """Shows `window` and simulates user input on it."""

    def __init__(self, window):
        self.window = window
        self._dialog_handlers = deque()
        self._dialog_timer = QTimer(window, interval=10)
        self._dialog_timer.timeout.connect(self._handle_modal_dialog)
        window.resize(1440, 860)
        window.show()
        self.activate_window()

    @property
    def page(self):
        return self.window.view.editor_page

    @property
    def workspace(self):
        return self.window.view.workspace

    @property
    def project(self):
        return self.workspace.project

    @property
    def editor(self):
        return self.page.grid.editor

    @property
    def active_number(self):
        return self.workspace.state.segment.number

    @property
    def error_message(self):
        return (
            self.window.error_banner.message.text() if self.window.error_banner.isVisible() else ""
        )

    def activate_window(self):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)

    def open_project(self, path):
        self.window.open_paths([path])
        self.wait_for_project(path)

    def wait_for_project(self, path=None):
        def is_open():
            view = self.window.view
            return view and view.workspace.state.segment and path in (None, self.project.path)

        wait_until(is_open)

    def drop_files(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        buttons_and_modifiers = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(
            QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons_and_modifiers)
        )
        QApplication.processEvents()

    def type_text(self, text):
        send_text(self.window.focusWidget(), text)

    def press_keys(self, *keys):
        for key in keys:
            send_keys(self.window.focusWidget() or self.window, key)

    def replace_text(self, text):
        self.press_keys("Ctrl+A")
        self.type_text(text)

    def confirm_targets(self, *targets):
        for target in targets:
            self.replace_text(target)
            self.press_keys("Ctrl+Return")
            self.wait_until_idle()

    def select_text(self, text, text_view=None):
        text_view = text_view or self.editor
        start = text_view.snapshot.plain_text.index(text)
        text_view.setFocus()
        text_view.setTextCursor(text_view.create_span_cursor((start, start + len(text))))

    def click_row(self, number, modifier=Qt.KeyboardModifier.NoModifier):
        grid, row_index = self.page.grid, self.page.store.find_row_index(number)
        rect = grid.visualRect(grid.model().index(row_index, TARGET_COLUMN))
        QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, modifier, rect.center())

    def run_command(self, command, *dialog_handlers):
        """Trigger `command`, and pass each modal dialog to the next of `dialog_handlers`."""
        self.expect_dialogs(*dialog_handlers)
        action = self.window.commands.actions[command]
        assert action.isEnabled()
        action.trigger()
        self.wait_until_idle()

    def expect_dialogs(self, *dialog_handlers):
        self._dialog_handlers.extend(dialog_handlers)
        self._dialog_timer.start()

    def wait_until_idle(self):
        """Wait until all edits, tasks, drafts and expected dialogs are processed."""

        def is_idle():
            view = self.window.view
            if view:
                view.workspace.session.save_target()
            is_busy = view and not (
                view.workspace.tasks.is_idle and view.editor_page.scheduler.is_idle
            )
            return not (is_busy or self._dialog_handlers) and self.window.tasks.is_idle

        wait_until(is_idle, 300)
        if self.window.isVisible() and not QApplication.activeModalWidget():
            self.activate_window()

    def get_displayed_targets(self):
        """Return the targets of the listed rows."""
        return [
            self.page.store.get_segment(row).target for row in range(len(self.page.store.numbers))
        ]

    def get_stored_values(self, field="target"):
        """Wait until idle, then return `field` of every segment in the project file."""
        self.wait_until_idle()
        return [getattr(segment, field) for segment in self.project.list_segments()]

    def get_notes_text(self):
        """Return the text of the notes below the editor."""
        lines = self.page.grid.get_active_notes()
        return "\n".join("".join(part.text for part in line.parts) for line in lines)

    def close(self):
        client = self.window.view and self.workspace.engine.running_client
        self.window.close_project(discard_unsaved=True)
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if client:
            client.close(wait=True)

    def _handle_modal_dialog(self):
        if self._dialog_handlers and (dialog := QApplication.activeModalWidget()):
            self._dialog_handlers.popleft()(dialog)
