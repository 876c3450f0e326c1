from PySide6.QtWidgets import QApplication, QLabel

from cat_tool.services.memories.memory_operations import create_memory
from cat_tool.ui.memory.memories_dialog import MemorySwitchDialog
from testing.window_driver import click_button, wait_until


def choose_memory(driver, memory):
    driver.run_command("memories")
    dialog = wait_until(QApplication.activeModalWidget)
    dialog.memory.select_directory(memory.directory)
    click_button(dialog, "Use these")
    wait_until(lambda: isinstance(QApplication.activeModalWidget(), MemorySwitchDialog))
    return QApplication.activeModalWidget()


def test_memory_switch_requires_confirmation_and_is_reversible(open_editor, tmp_path):
    driver = open_editor("One.", "Two.")
    driver.confirm_targets("Uno.")
    with (
        create_memory(tmp_path / "wrong", "en", "es") as wrong_memory,
        create_memory(tmp_path / "right", "en", "es") as correct_memory,
    ):
        dialog = choose_memory(driver, wrong_memory)
        texts = [label.text() for label in dialog.findChildren(QLabel)]
        assert "Confirmed segments to copy into the memory “wrong”: 1." in texts
        click_button(dialog, "Cancel")
        driver.wait_until_idle()
        assert wrong_memory.get_counts().unit_count == 0

        click_button(choose_memory(driver, wrong_memory), "Copy and change")
        wait_until(lambda: wrong_memory.get_counts().unit_count == 1)
        driver.wait_until_idle()

        dialog = choose_memory(driver, correct_memory)
        assert dialog.withdraw.isChecked()
        click_button(dialog, "Copy and change")
        wait_until(
            lambda: (
                (correct_memory.get_counts().unit_count, wrong_memory.get_counts().unit_count)
                == (1, 0)
            )
        )
