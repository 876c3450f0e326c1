import os
from datetime import datetime

import pytest
import sqlalchemy as sa
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.projects.backups import Backup, create_backups
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.ui.projects.backups_dialog import BackupsDialog
from testing.window_driver import (
    accept_dialog,
    click_button,
    create_file_dialog_handler,
    wait_until,
)

LONG_TEXT = "palabra " * 3000


@pytest.fixture
def set_disk_full():
    """Yield a function that simulates a full disk by limiting SQLite's `max_page_count`."""
    state = {"full": False}

    def limit_page_count(connection, *_):
        connection.execute(f"PRAGMA max_page_count={1 if state['full'] else 10**9}")

    sa.event.listen(sa.pool.Pool, "checkout", limit_page_count)
    yield lambda full=True: state.update(full=full)
    sa.event.remove(sa.pool.Pool, "checkout", limit_page_count)


def test_full_disk_keeps_unsaved_text_for_project_copy(open_editor, set_disk_full, tmp_path):
    driver = open_editor("Stop.", "Go.")
    set_disk_full()
    driver.editor.insert_text(LONG_TEXT)
    driver.press_keys("Ctrl+Return")
    driver.wait_until_idle()
    assert "disk is full" in driver.error_message
    assert "Not saved" in driver.window.view.job_status.save_label.text()
    assert driver.get_displayed_targets() == [LONG_TEXT, ""]

    driver.expect_dialogs(lambda dialog: dialog.reject())
    assert not driver.window.close()

    def select_copy_destination(dialog):
        set_disk_full(False)
        create_file_dialog_handler(tmp_path / "copy.catproj")(dialog)

    driver.expect_dialogs(select_copy_destination)
    click_button(driver.window.error_banner, "Save elsewhere…")
    driver.wait_for_project(tmp_path / "copy.catproj")
    assert driver.get_stored_values() == [LONG_TEXT, ""]


def test_failed_save_succeeds_after_disk_space_is_freed(open_editor, set_disk_full):
    driver = open_editor("Stop.")
    set_disk_full()
    driver.editor.insert_text(LONG_TEXT)
    wait_until(lambda: driver.error_message)
    set_disk_full(False)
    wait_until(lambda: not driver.error_message)
    assert driver.get_stored_values() == [LONG_TEXT]


def test_restore_replaces_and_preserves_corrupt_project(open_editor):
    driver = open_editor("Stop.", "Go.")
    path = driver.project.path
    driver.confirm_targets("Pare.")
    create_backups(driver.project)
    driver.run_command("close")
    path.write_bytes(b"corrupt" * 1000)
    driver.window.open_paths([path])
    assert path.name in wait_until(lambda: driver.error_message)
    driver.expect_dialogs(accept_dialog)
    click_button(driver.window.error_banner, "Restore a backup…")
    driver.wait_for_project()
    assert driver.get_displayed_targets() == ["Pare.", ""]
    assert [replaced_path.read_bytes()[:7] for replaced_path in path.parent.glob("*before*")] == [
        b"corrupt"
    ]


def test_restore_lists_backup_totals_and_reports_result(open_editor):
    def select_second_backup(dialog):
        backup_list = dialog.backup_list
        wait_until(lambda: all("confirmed" in backup_list.item(row).text() for row in range(3)))
        observed.extend(backup_list.item(row).text().split(" · ") for row in range(3))
        backup_list.setCurrentRow(1)
        accept_dialog(dialog)

    driver, observed = open_editor("Stop.", "Go.", "Wait."), []
    path = driver.project.path
    driver.run_command("close")
    with open_project(path) as project:
        for segment in project.list_segments():
            confirm_segment(project, segment.id, "Ya.")
            create_backups(project)
    os.utime(path, (0, 0))  # an old mtime prevents an automatic backup on opening
    driver.open_project(path)
    driver.run_command("restore_project", select_second_backup)
    driver.wait_for_project()
    assert [count for _, count in observed] == [f"{n} of 3 segments confirmed" for n in (3, 2, 1)]
    assert driver.get_displayed_targets() == ["Ya.", "Ya.", ""]
    [replaced_path] = path.parent.glob("*before*")
    message = driver.window.info_banner.message.text()
    assert (
        driver.window.info_banner.isVisible(),
        observed[1][0] in message,
        str(replaced_path) in message,
    ) == (True,) * 3


def test_click_anywhere_in_row_selects_backup(launch_window, tmp_path):
    window = launch_window().window
    backups = [Backup(tmp_path / f"{day}.memory", datetime(2026, 3, day)) for day in range(1, 5)]
    dialog = BackupsDialog("Manuals", backups, window.tasks, window)
    dialog.show()
    backup_list, height = dialog.backup_list, dialog.backup_list.sizeHintForRow(0)
    for row, backup in enumerate(backups):
        for y in row * height + 1, (row + 1) * height - 2:
            QTest.mouseClick(backup_list.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, y))
            assert dialog.get_selected_backup() == backup
    dialog.reject()


def test_second_window_rejects_open_project(open_editor, launch_window):
    path, second_driver = open_editor("Stop.").project.path, launch_window()
    second_driver.window.open_paths([path])
    assert "already open" in wait_until(lambda: second_driver.error_message)
    assert second_driver.window.view is None


def test_new_memory_receives_units_confirmed_without_memory(launch_window, make_project):
    driver = launch_window()
    driver.open_project(make_project("Stop.", "Go."))
    assert "memory" in driver.error_message
    driver.confirm_targets("Pare.", "Siga.")
    driver.expect_dialogs(accept_dialog, accept_dialog)
    click_button(driver.window.error_banner, "Choose a memory…")
    driver.wait_until_idle()
    assert driver.workspace.memory.get_counts().unit_count == 2


def test_start_page_lists_and_opens_recent_project(open_editor):
    driver = open_editor("Stop.")
    driver.run_command("close")
    assert driver.window.start_page.recent_list.item(0).text().startswith("guide\n")
    driver.press_keys("Return")
    driver.wait_for_project()
