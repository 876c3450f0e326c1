"""Adaptation to confirmed segments in the main window, starting from an empty memory."""

import os
import signal

from testing.window_driver import wait_until

SOURCES = (
    "Switch it off and wait 10 seconds.",
    "Something else.",
    "Switch it off and wait 15 seconds.",
    "Switch it off and wait.",
)


def test_reconfirmed_target_replaces_old_target_in_drafts_and_panels(open_editor):
    driver = open_editor(*SOURCES, drafts=True)
    driver.confirm_targets("Enciéndalo y espere 10 segundos.")
    third_segment = driver.project.get_segment_by_number(3)
    assert (third_segment.target, third_segment.score < 100) == (
        "Enciéndalo y espere 15 segundos.",
        True,
    )
    assert "Enciéndalo" in driver.get_displayed_targets()[3]

    driver.click_row(1)
    driver.confirm_targets("Apáguelo y espere 10 segundos.")
    driver.click_row(3)
    driver.select_text("espere")
    driver.press_keys("F3")
    driver.wait_until_idle()
    sidebar = driver.page.sidebar
    for text in (
        " ".join(driver.get_displayed_targets()),
        sidebar.matches.text_view.toPlainText(),
        sidebar.concordance.text_view.toPlainText(),
    ):
        assert "Apáguelo" in text
        assert "Enciéndalo" not in text


def test_active_row_keeps_draft_until_redraft_command(open_editor):
    driver = open_editor(*SOURCES, drafts=True)
    driver.confirm_targets("Enciéndalo y espere 10 segundos.")
    driver.click_row(3)
    [unit] = driver.workspace.memory.search_units()
    driver.workspace.memory.update_unit(unit.id, unit.source, "Apáguelo y espere 10 segundos.", "a")
    driver.workspace.emit_memory_changed()
    driver.wait_until_idle()
    assert driver.editor.text == "Enciéndalo y espere 15 segundos."
    assert "newer draft" in driver.get_notes_text()
    driver.run_command("redraft")
    assert driver.editor.text == "Apáguelo y espere 15 segundos."


def test_editing_and_drafting_continue_after_engine_kill(open_editor):
    driver = open_editor(*SOURCES, drafts=True)
    driver.wait_until_idle()
    engine_pid = driver.workspace.engine.client.process.pid
    os.kill(engine_pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    driver.confirm_targets("Apáguelo y espere 10 segundos.")
    wait_until(lambda: driver.get_displayed_targets()[2] == "Apáguelo y espere 15 segundos.")
    assert driver.workspace.engine.client.process.pid != engine_pid
    assert not driver.error_message
