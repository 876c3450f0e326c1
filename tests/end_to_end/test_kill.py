import subprocess
import sys
from pathlib import Path

EDITING_SCRIPT = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from cat_tool.ui.app.application import open_window
from testing.window_driver import WindowDriver, run_event_loop

driver = WindowDriver(open_window(QApplication([]), Path(sys.argv[1])))
driver.wait_for_project()
for text in "Uno.", "Dos.", "Tres.":
    driver.replace_text(text)
    driver.press_keys("Ctrl+Return")
driver.replace_text("Cuatro y med")
run_event_loop(1)
print("autosave interval elapsed", flush=True)
run_event_loop(60)
"""


def test_confirmed_and_partial_targets_persist_after_process_kill(make_project, launch_window):
    path = make_project("One.", "Two.", "Three.", "Four and a half.", drafts=True)
    command, root = [sys.executable, "-c", EDITING_SCRIPT, path], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        output = process.stdout.readline()
        process.kill()
    assert output.startswith(b"autosave")

    driver = launch_window()
    driver.open_project(path)
    assert driver.get_displayed_targets() == ["Uno.", "Dos.", "Tres.", "Cuatro y med"]
    assert (driver.active_number, driver.workspace.memory.get_counts().unit_count) == (4, 3)
