"""Fixtures that open the main window."""

import shutil

import pytest

from cat_tool.services.projects.lifecycle import create_project, open_project
from cat_tool.ui.app.main_window import MainWindow
from testing.window_driver import WindowDriver


@pytest.fixture
def launch_window(qtbot):
    drivers = []

    def create_driver():
        drivers.append(WindowDriver(MainWindow()))
        return drivers[-1]

    yield create_driver
    for driver in drivers:
        driver.close()


@pytest.fixture
def make_project(tmp_path):
    """Return a project factory. `drafts=False` deletes the memory, so no engine starts."""

    def create_text_project(*lines, name="guide.txt", languages=("en", "es"), drafts=False):
        document = tmp_path / name
        document.write_text("\n\n".join(lines) + "\n", encoding="utf-8")
        path = create_project(document.with_suffix(".catproj"), [document], *languages)
        if not drafts:
            with open_project(path) as project:
                memory_directory = project.memory.directory
            shutil.rmtree(memory_directory)
        return path

    return create_text_project


@pytest.fixture
def open_editor(launch_window, make_project):
    def create_driver(*lines, **options):
        driver = launch_window()
        driver.open_project(make_project(*lines, **options))
        driver.window.error_banner.hide()
        return driver

    return create_driver
