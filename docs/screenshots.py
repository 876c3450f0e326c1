"""Post-edit the sample project in the real window, and save the manual's screenshots.

python -m docs.screenshots

The input is scripted, so the effort metrics are synthetic.
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from cat_tool.services.projects.demo import create_demo
from cat_tool.ui.app.application import open_window
from testing.window_driver import WindowDriver, run_event_loop, wait_until

IMAGE_DIRECTORY = Path(__file__).parent / "images"
CORRECTIONS = {"alimentación": "arrastre", "200,000": "200 000", "Pulse": "Presione"}


def edit_active_segment(driver):
    run_event_loop(0.8 * driver.workspace.state.segment.word_count)
    for old_text, new_text in CORRECTIONS.items():
        if old_text in driver.editor.snapshot.plain_text:
            driver.select_text(old_text)
            driver.type_text(new_text)
    driver.press_keys("Ctrl+Return")
    driver.wait_until_idle()


def main():
    IMAGE_DIRECTORY.mkdir(exist_ok=True)
    driver = WindowDriver(open_window(QApplication([]), create_demo()))
    driver.wait_for_project()
    driver.wait_until_idle()
    driver.window.info_banner.hide()
    while driver.active_number < 4:
        edit_active_segment(driver)

    driver.click_row(6)
    driver.select_text("rear cover", driver.page.grid.source_view)
    driver.press_keys("F3")
    driver.page.grid.source_view.moveCursor(driver.editor.textCursor().MoveOperation.Start)
    driver.editor.setFocus()
    draft = driver.editor.snapshot.plain_text
    driver.editor.setTextCursor(
        driver.editor.create_span_cursor((draft.index(" y ") + 6, len(draft)))
    )
    driver.press_keys("Delete")
    wait_until(lambda: driver.editor.completion)
    run_event_loop(1)
    driver.window.grab().save(str(IMAGE_DIRECTORY / "editor.png"))

    driver.press_keys("Shift+Tab")
    driver.click_row(4)
    while driver.active_number < 24:
        edit_active_segment(driver)
    driver.run_command("effort")
    run_event_loop(1.5)
    driver.window.grab().save(str(IMAGE_DIRECTORY / "effort.png"))
    driver.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home_directory:
        os.environ |= {"CAT_TOOL_HOME": home_directory, "CAT_TOOL_USER": "translator-a"}
        main()
