"""Measure the longest event loop stall of each action in a large project.

python -m benchmarks.ui_latency [TRAINED_MEMORY]
"""

from functools import partial

from PySide6.QtWidgets import QApplication

from benchmarks.harness import MANUALS_ES, report_result
from benchmarks.ui_harness import (
    create_text_project,
    create_trained_memory,
    measure_longest_stall,
    start_window,
)
from testing.window_driver import run_event_loop, wait_until

SEGMENT_COUNT = 100_000


def create_actions(driver):
    page = driver.page

    def bind_keys(*shortcuts):
        return partial(driver.press_keys, *shortcuts)

    def confirm_and_navigate_segments():
        driver.replace_text("Las mismas palabras.")
        driver.press_keys("Ctrl+Return")
        navigate_segments()

    def navigate_segments():
        for number in range(SEGMENT_COUNT - 1, 0, -SEGMENT_COUNT // 20):
            run_event_loop(0.03)
            page.go_to_number(number)

    def split_segment():
        page.go_to_number(1)
        driver.select_text("same", page.grid.source_view)
        driver.press_keys("Ctrl+T")

    def lock_and_navigate_segments():
        driver.press_keys("Ctrl+Shift+A", "Ctrl+L")
        page.filter_bar.text_field.setText("package")
        run_event_loop(1)
        navigate_segments()

    def find_text():
        driver.press_keys("Ctrl+F")
        driver.type_text("palabras")
        driver.press_keys("Return")

    def preview_replacements():
        page.find_bar.replacement_field.setText("voces")
        page.find_bar.replace_all()
        wait_until(QApplication.activeModalWidget)

    def apply_replacements():
        QApplication.activeModalWidget().accept()
        page.find_bar.close_bar()
        driver.activate_window()

    def filter_by_issues():
        old_numbers = page.store.numbers
        page.filter_bar.preset_box.setCurrentText("With faults")
        wait_until(lambda: page.store.numbers is not old_numbers, 300)

    return {
        "confirm a row with 5,000 repetitions, then navigate": confirm_and_navigate_segments,
        "find 5,000 occurrences": find_text,
        "preview replacements": preview_replacements,
        "apply replacements": apply_replacements,
        "undo replacements": bind_keys("Ctrl+Z"),
        "split the first row": split_segment,
        "join the first rows": bind_keys("Ctrl+J"),
        "lock all rows while filtering and navigating": lock_and_navigate_segments,
        "undo locking": bind_keys("Ctrl+Z"),
        "check the project": bind_keys("F7"),
        "filter by QA issues": filter_by_issues,
        "clear the filter": partial(page.filter_bar.preset_box.setCurrentIndex, 0),
        "increase the font size": bind_keys("Ctrl++"),
        "open the Review page": bind_keys("Ctrl+Shift+R"),
        "open the Memory page": bind_keys("Ctrl+Shift+M"),
        "open the Effort page": bind_keys("Ctrl+Shift+D"),
        "return to the Translate page": bind_keys("Ctrl+Shift+T"),
    }


def measure_stalls(driver, memory, sources):
    sources[::20] = ["The same words."] * (SEGMENT_COUNT // 20)
    driver.open_project(create_text_project("large", sources, memory))
    run_event_loop(5)
    for title, action in create_actions(driver).items():
        report_result(
            f"{SEGMENT_COUNT:,} rows: {title}", "100 ms", measure_longest_stall(driver, action)
        )


def main(memory):
    driver = start_window()
    measure_stalls(
        driver, memory, [source for source, _ in MANUALS_ES.read_pairs("train")[:SEGMENT_COUNT]]
    )
    driver.close()


if __name__ == "__main__":
    with create_trained_memory() as memory_directory:
        main(memory_directory)
