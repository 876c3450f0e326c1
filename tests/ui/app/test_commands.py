from collections import Counter

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QProgressBar,
    QTextEdit,
)

from cat_tool.ui.widgets.theme import get_colors

COMPLETION_COMMANDS = {"accept_word", "accept_offer", "dismiss_offer"}


def test_commands_are_enabled_and_shortcuts_are_unique(open_editor):
    actions = open_editor("Stop.").window.commands.actions
    shortcut_counts = Counter(
        shortcut.toString() for action in actions.values() for shortcut in action.shortcuts()
    )
    assert {
        name for name, action in actions.items() if not action.isEnabled()
    } == COMPLETION_COMMANDS
    assert max(shortcut_counts.values()) == 1
    assert not [
        shortcut
        for shortcut in shortcut_counts
        if "Ctrl+Alt" in shortcut or shortcut == "Ctrl+Space"
    ]


def test_visible_controls_have_accessible_names(open_editor):
    driver = open_editor("Stop.")
    driver.press_keys("Ctrl+F")
    widget_types = QAbstractItemView, QComboBox, QLineEdit, QProgressBar, QTextEdit
    controls = [
        widget for widget_type in widget_types for widget in driver.window.findChildren(widget_type)
    ]
    visible_controls = [
        widget for widget in controls if widget.isVisible() and not isinstance(widget, QHeaderView)
    ]
    buttons = [
        widget for widget in driver.window.findChildren(QAbstractButton) if widget.isVisible()
    ]
    assert [widget for widget in visible_controls if not widget.accessibleName()] == []
    assert [widget for widget in buttons if not (widget.text() or widget.accessibleName())] == []


def test_shortcuts_theme_and_layout_persist_across_restart(open_editor, launch_window):
    def reassign_shortcut(dialog):
        for reserved_shortcut in "Ctrl+Alt+A", "Ctrl+Space", "A":
            dialog.assign_shortcut(QKeySequence(reserved_shortcut))
            assert dialog.items["confirm"].text(1).startswith("Ctrl+Return")
        dialog.assign_shortcut(QKeySequence("Ctrl+J"))
        assert "Join" in dialog.message.text()
        dialog.accept()

    def set_dark_scheme_and_name(dialog):
        dialog.scheme.setCurrentText("Dark")
        dialog.name.setText("translator-a")
        dialog.accept()

    driver = open_editor("Stop.", "Go.")
    path = driver.project.path
    driver.run_command("shortcuts", reassign_shortcut)
    driver.run_command("settings", set_dark_scheme_and_name)
    driver.press_keys("Ctrl+=", "Ctrl+=", "Ctrl+Shift+B")
    assert driver.editor.font().pixelSize() == 17
    driver.window.close()

    restarted_driver = launch_window()
    restarted_driver.open_project(path)
    restarted_driver.type_text("Pare.")
    restarted_driver.press_keys("Ctrl+J")
    assert restarted_driver.get_stored_values("author") == ["translator-a", None]
    assert (restarted_driver.active_number, restarted_driver.editor.font().pixelSize()) == (2, 17)
    assert "Ctrl+J confirm" in restarted_driver.get_notes_text()
    assert not restarted_driver.page.sidebar.isVisible()
    assert get_colors().surface.lightnessF() < 0.5
