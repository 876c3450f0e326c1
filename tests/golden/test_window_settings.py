"""The window applies the `window.ini` and local settings that release 0.1.0 stored."""

import shutil

import pytest
from PySide6.QtGui import QAction

from cat_tool.services.projects.lifecycle import open_project
from cat_tool.ui.app.main_window import MainWindow
from cat_tool.ui.projects.export_dialog import _get_default_directory
from cat_tool.ui.widgets.preferences import Preferences
from testing.window_driver import WindowDriver


@pytest.fixture
def editor_driver(workspace, qtbot):
    driver = WindowDriver(MainWindow())
    yield driver
    driver.close()


def test_every_custom_shortcut_and_toggle_is_applied(editor_driver, stored_values):
    actions = {
        action.shortcut().toString(): action
        for action in editor_driver.window.findChildren(QAction)
    }
    shortcuts = stored_values["shortcuts"]
    assert [name for name, keys in shortcuts.items() if keys not in actions] == []
    toggles = [actions[shortcuts[name]] for name in stored_values["disabled_toggles"]]
    assert {(action.isCheckable(), action.isChecked()) for action in toggles} == {(True, False)}


def test_tracking_paused_setting_is_preserved(editor_driver, workspace):
    shutil.rmtree(workspace / "memory")  # so that no engine process starts
    editor_driver.open_project(workspace / "job.catproj")
    assert editor_driver.window.view.recorder.is_paused


def test_appearance_and_recent_projects_are_preserved(workspace, qapp):
    preferences = Preferences()
    assert (preferences.scheme, preferences.font_size) == ("dark", 19)
    assert preferences.recent_projects == [workspace / "job.catproj"]


def test_export_directory_is_preserved(workspace):
    with open_project(workspace / "job.catproj") as project:
        assert _get_default_directory(project) == workspace / "delivery"
