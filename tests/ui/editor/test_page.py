import sqlite3
import threading
from contextlib import closing
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from cat_tool.services.projects.lifecycle import open_project
from testing.window_driver import send_input_method_event, wait_until

SOURCES = "Open the cover.", "Lift the roller.", "Close the cover."


def create_input_dialog_handler(text):
    def submit_text(dialog):
        dialog.findChild(QLineEdit).setText(text)
        dialog.accept()

    return submit_text


@pytest.mark.parametrize("keys", ["Ctrl+Return", "Ctrl+Enter"])
def test_confirm_advances_to_next_unconfirmed_row_and_wraps_around(open_editor, keys):
    driver = open_editor(*SOURCES)
    driver.press_keys("Down")
    for text in "Levante el rodillo.", "Cierre la tapa.":
        driver.type_text(text)
        driver.press_keys(keys)
    assert (driver.active_number, driver.page.grid.get_selected_numbers()) == (1, [1])
    assert driver.get_stored_values("status") == ["new", "translated", "translated"]
    wait_until(
        lambda: driver.window.view.job_status.totals_label.text().startswith("2 of 3 confirmed")
    )


def test_confirm_rejects_empty_target(open_editor):
    driver = open_editor(*SOURCES)
    driver.press_keys("Ctrl+Return")
    assert (driver.active_number, driver.get_stored_values("status")[0]) == (1, "new")


def test_editing_confirmed_row_resets_status_to_draft(open_editor):
    driver = open_editor(*SOURCES)
    driver.confirm_targets("Abra.")
    totals = driver.window.view.job_status.totals_label
    wait_until(lambda: totals.text().startswith("1 of 3"))
    driver.click_row(1)
    driver.type_text(" Ya.")
    wait_until(lambda: totals.text().startswith("0 of 3"))
    assert (driver.get_stored_values()[0], driver.get_stored_values("status")[0]) == (
        "Abra. Ya.",
        "draft",
    )


def test_autosave_stores_target_of_active_row(open_editor):
    driver = open_editor(*SOURCES)
    driver.type_text("Abra la")
    wait_until(lambda: driver.project.get_segment_by_number(1).target == "Abra la")


def test_close_window_saves_partial_target(open_editor, launch_window):
    driver = open_editor(*SOURCES)
    path = driver.project.path
    driver.confirm_targets("Abra la tapa.")
    driver.type_text("Levante el rod")
    assert driver.window.close()
    second_driver = launch_window()
    second_driver.open_project(path)
    assert (
        second_driver.active_number,
        second_driver.editor.text,
        second_driver.editor.hasFocus(),
    ) == (2, "Levante el rod", True)


def test_editor_ignores_command_keys_during_composition(open_editor):
    driver = open_editor(*SOURCES, languages=("en", "ja"))
    driver.type_text("A")
    send_input_method_event(driver.editor, preedit="ひらく")
    driver.press_keys("Return", "Tab", "Ctrl+Return", "Down")
    send_input_method_event(driver.editor, commit="開く")
    assert (driver.active_number, driver.editor.text, driver.editor.hasFocus()) == (
        1,
        "A開く",
        True,
    )
    assert driver.get_stored_values("status")[0] == "draft"


def test_propagation_supports_undo_and_per_segment_override(open_editor):
    driver = open_editor("Stop.", "Stop.", "Go.", "Stop.")
    driver.confirm_targets("Pare.")
    assert (driver.get_displayed_targets(), driver.active_number) == (
        ["Pare.", "Pare.", "", "Pare."],
        3,
    )
    driver.run_command("undo")
    assert driver.get_displayed_targets() == ["Pare.", "", "", ""]
    driver.run_command("redo")
    driver.click_row(4)
    driver.confirm_targets("Alto.")
    assert driver.get_stored_values() == ["Pare.", "Pare.", "", "Alto."]


def test_confirm_does_not_block_on_propagation_to_5000_rows(open_editor):
    driver = open_editor(*["Stop."] * 5000, "Go.")
    with driver.project.database.begin_write():  # blocks all other writers
        driver.type_text("Pare.")
        driver.press_keys("Ctrl+Return")
        assert driver.active_number == 2
    driver.wait_until_idle()
    assert (driver.active_number, driver.project.get_totals().confirmed_count) == (5001, 5000)


def test_undo_reverts_text_edits_before_project_operations(open_editor):
    driver = open_editor(*SOURCES)
    driver.confirm_targets("Abra.")
    driver.press_keys("Ctrl+Shift+S")
    assert driver.editor.text == "Lift the roller."
    driver.press_keys("Ctrl+Z")
    assert (driver.get_stored_values(), driver.get_stored_values("status")[0]) == (
        ["Abra.", "", ""],
        "translated",
    )


def test_split_and_join_commands_update_sources(open_editor):
    driver = open_editor("Madde 15 ve sonrası")
    driver.press_keys("Ctrl+T")
    assert driver.page.grid.source_view.hasFocus()
    driver.press_keys("Ctrl+Right", "Ctrl+Right", "Ctrl+T")
    assert driver.get_stored_values("source") == ["Madde 15", "ve sonrası"]
    assert (driver.page.grid.source_view.snapshot.plain_text, driver.editor.hasFocus()) == (
        "Madde 15",
        True,
    )
    driver.press_keys("Ctrl+J")
    assert driver.get_stored_values("source") == ["Madde 15 ve sonrası"]
    assert len(driver.get_displayed_targets()) == 1


def test_lock_command_makes_selected_rows_read_only(open_editor):
    driver = open_editor(*SOURCES)
    driver.click_row(2, Qt.KeyboardModifier.ShiftModifier)
    driver.run_command("lock")
    driver.type_text("x")
    assert (driver.get_stored_values("locked"), driver.get_stored_values()) == (
        [True, True, False],
        ["", "", ""],
    )
    driver.press_keys("Ctrl+Return")
    assert driver.active_number == 3


def test_confirm_selected_applies_only_to_listed_rows(open_editor):
    driver = open_editor(*SOURCES)
    for _ in SOURCES:
        driver.press_keys("Ctrl+Shift+S", "Down")
    driver.press_keys("Ctrl+Shift+F")
    driver.type_text("cover")
    wait_until(lambda: list(driver.page.store.numbers) == [1, 3])
    driver.run_command("select_all")
    driver.run_command("confirm_selected")
    assert driver.get_stored_values("status") == ["translated", "draft", "translated"]


def test_inline_qa_issues_update_during_editing(open_editor):
    driver = open_editor("Load 250 sheets.")
    driver.type_text("Cargue 205 hojas.")
    wait_until(lambda: "250" in driver.get_notes_text())
    driver.replace_text("Cargue 250 hojas.")
    wait_until(lambda: "⚠" not in driver.get_notes_text())


def test_panels_add_comment_and_restore_previous_version(open_editor):
    driver = open_editor("Stop.")
    driver.confirm_targets("Pare.", "Alto.")
    driver.press_keys("Ctrl+M")
    driver.type_text("<b>Ask</b> the client")
    driver.press_keys("Return")
    wait_until(
        lambda: "<b>Ask</b> the client" in driver.page.sidebar.comments.text_view.toPlainText()
    )
    driver.run_command("history")
    driver.press_keys("Tab", "Tab", "Return")
    driver.wait_until_idle()
    assert driver.editor.text == "Pare."


def test_review_mode_shows_diff_and_stores_approval_and_rejection(open_editor):
    driver = open_editor(*SOURCES)
    path = driver.project.path
    driver.confirm_targets("Abra la tapa.", "Levante el rodillo.")
    driver.run_command("review")
    assert driver.active_number == 1
    driver.select_text("tapa")
    driver.type_text("cubierta")
    wait_until(lambda: "reviewer Abra la tapa cubierta." in driver.get_notes_text())
    driver.press_keys("Ctrl+Return")
    driver.run_command("reject", create_input_dialog_handler("Use saque"))
    driver.run_command("translate")
    assert driver.get_stored_values("status") == ["approved", "rejected", "new"]
    assert "Use saque" in driver.get_notes_text()
    with open_project(path) as project:
        assert project.get_segment_by_number(1).role == "reviewer"
    assert driver.project.user.role == "translator"


def test_leaving_review_mode_restores_active_segment(open_editor):
    driver = open_editor(*SOURCES)
    driver.confirm_targets("Abra la tapa.", "Levante el rodillo.")
    driver.run_command("review")
    assert driver.active_number == 1
    driver.run_command("translate")
    assert driver.active_number == 3


def test_open_project_activates_first_unconfirmed_segment(open_editor):
    driver = open_editor(*SOURCES)
    path = driver.project.path
    driver.confirm_targets("Abra la tapa.")
    driver.type_text("Levante el")
    driver.click_row(3)
    driver.type_text("Cierre")
    driver.run_command("close")
    driver.open_project(path)
    driver.type_text(" rodillo.")
    assert driver.get_stored_values() == ["Abra la tapa.", "Levante el rodillo.", "Cierre"]


def test_filter_and_find_do_not_block_on_pending_write(open_editor):
    driver, release_event = open_editor(*SOURCES), threading.Event()
    driver.workspace.tasks.submit_write(
        partial(release_event.wait, 20), lambda was_set: wait_results.append(was_set)
    )
    wait_results = []
    driver.page.filter_bar.preset_box.setCurrentText("Not confirmed")
    driver.page.find_bar.pattern_field.setText("lid")
    driver.press_keys("F4", "F7")
    release_event.set()
    driver.wait_until_idle()
    assert wait_results == [True]


def test_scrolling_and_navigation_do_not_block_on_commit(open_editor):
    driver = open_editor(*(f"Line {number}." for number in range(1, 501)))
    driver.wait_until_idle()
    with closing(sqlite3.connect(driver.project.path, isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        driver.page.grid.scrollToBottom()
        driver.window.repaint()
        driver.page.go_to_number(300)
        assert (driver.active_number, driver.page.store.get_segment_or_placeholder(499).source) == (
            1,
            "",
        )
    wait_until(lambda: driver.active_number == 300)
    assert (driver.workspace.state.segment.source, driver.error_message) == ("Line 300.", "")


def test_switch_to_review_does_not_block_on_pending_write(open_editor):
    driver, release_event, wait_results = open_editor(*SOURCES), threading.Event(), []
    driver.workspace.tasks.submit_write(partial(release_event.wait, 20), wait_results.append)
    driver.type_text("Abra")
    driver.press_keys("Ctrl+Shift+R")
    release_event.set()
    driver.wait_until_idle()
    assert (wait_results, driver.window.view.page_name) == ([True], "review")


def test_inline_hint_is_cleared_on_edit_or_row_change(open_editor):
    driver = open_editor("Stop now.", "Go.")
    driver.press_keys("Return")
    assert driver.get_notes_text().endswith("Shift+Enter breaks the line")
    driver.type_text("P")
    assert "Shift+Enter" not in driver.get_notes_text()
    driver.run_command("split")
    assert driver.get_notes_text().endswith("to be split, then press Ctrl+T")
    driver.click_row(2)
    assert "split" not in driver.get_notes_text()
