"""Benchmark the window's latency and memory, on first launch and with a memory of 259k units.

python -m benchmarks.window [TRAINED_MEMORY]

Without an argument, a memory is trained first. Without a display, rendering is offscreen.
"""

import os
import subprocess
import sys
import time
from functools import partial

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks.harness import MANUALS_ES, report_result
from benchmarks.ui_harness import (
    PaintTimer,
    Timing,
    create_text_project,
    create_trained_memory,
    read_cpu_seconds,
    read_resident_megabytes,
    report_percentiles,
    start_window,
)
from testing.window_driver import run_event_loop, wait_until

# Starts like the CLI. Prints one line when a segment is editable, and one when the condition holds.
LAUNCH_SCRIPT = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
import cat_tool.cli.main
from cat_tool.services.projects.demo import create_demo
from cat_tool.ui.app.application import open_window
from testing.window_driver import wait_until
window = open_window(QApplication([]), Path(sys.argv[1]) if sys.argv[1:] else create_demo())
wait_until(lambda: window.view and window.view.workspace.state.segment)
page, engine = window.view.editor_page, window.view.workspace.engine
print(engine.client.process.pid, flush=True)
wait_until(lambda: {condition}, 300)
print(flush=True)
sys.stdin.read()
window.close()
"""
HAS_MATCHES = "'train.' in page.sidebar.matches.text_view.toPlainText()"
HAS_DRAFTS = (
    "page.grid.visible_rows and "
    "all(page.store.get_segment(row).target for row in page.grid.visible_rows)"
)


def measure_launch(condition, *path, **environment):
    """Launch the window and return two `(wall seconds, CPU seconds)` measurements.

    The first ends when a segment is editable, the second when the expression `condition` is true.
    """
    command = sys.executable, "-c", LAUNCH_SCRIPT.format(condition=condition), *path
    streams = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    start = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | environment, **streams) as window:
        pids = window.pid, int(window.stdout.readline())
        editable = time.perf_counter() - start, sum(map(read_cpu_seconds, pids))
        assert window.stdout.readline()
        return editable, (time.perf_counter() - start, sum(map(read_cpu_seconds, pids)))


def benchmark_launch(memory, sources):
    format_seconds = "{:.2f} s ({:.2f} CPU)".format
    empty_cache_directory = str(memory.with_name("cache"))
    editable, drafted = measure_launch(HAS_DRAFTS, XDG_CACHE_HOME=empty_cache_directory)
    report_result(
        "first run, no kernel compiled: the demo is editable", "3 s", format_seconds(*editable)
    )
    report_result(
        "first run, no kernel compiled: the rows in view have drafts",
        "30 s",
        format_seconds(*drafted),
    )
    path = create_text_project("launch", sources, memory)
    second_fastest = sorted(measure_launch(HAS_MATCHES, path)[1] for _ in range(4))[1]
    report_result(
        "launch to an editable row with its matches", "2 s", format_seconds(*second_fastest)
    )


def benchmark_lookups(driver):
    """Report the latency from a lookup request until its panel in the window of `driver` has the
    result.
    """

    def measure_lookup(panel, send_request):
        start = Timing.read_clocks()
        send_request()
        while driver.workspace.tasks.is_pending(panel):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        return Timing.read_clocks().compute_elapsed_time(start)

    driver.wait_until_idle()
    panels, matches, searches = driver.page.sidebar, [], []
    search = driver.workspace.concordance_requested.emit
    for segment in driver.project.list_segments():
        run_event_loop(0.02)
        matches.append(measure_lookup(panels.matches, partial(panels.matches.set_segment, segment)))
        run_event_loop(0.02)
        words = " ".join(segment.source.split()[1:3]) or segment.source
        searches.append(measure_lookup(panels.concordance, partial(search, words, True)))
    report_percentiles("a row's fuzzy matches in their panel", "10 ms", matches)
    report_percentiles("concordance in its panel", "50 ms", searches)


def benchmark_typing(driver, targets, condition_label, prepare=lambda: None):
    paint_timer, keys, confirmations = PaintTimer(driver.editor), [], []
    for _ in range(40):
        prepare()
        driver.press_keys("Ctrl+A")
        target = targets[driver.active_number - 1]
        for character in target[:10]:
            keys.append(paint_timer.measure_action(partial(driver.type_text, character)))
            run_event_loop(0.04)
        driver.type_text(target[10:])
        run_event_loop(0.05)
        confirmations.append(paint_timer.measure_action(partial(driver.press_keys, "Ctrl+Return")))
        run_event_loop(0.1)
    report_percentiles(f"key to paint, {condition_label}", "16 ms", keys)
    report_percentiles(f"confirm to the next row, {condition_label}", "50 ms", confirmations)


def ensure_training(driver):
    engine = driver.workspace.engine
    if engine.state.activity != "training":
        driver.window.commands.run_command("train")
        wait_until(lambda: engine.state.activity == "training")


def benchmark_large_project(driver, path):
    driver.window.close_project()
    start = Timing.read_clocks()
    driver.open_project(path)
    driver.window.repaint()
    report_result(
        "open 100,000 segments", "1,000 ms", Timing.read_clocks().compute_elapsed_time(start)
    )
    run_event_loop(5)
    paint_timer, page = PaintTimer(driver.editor), driver.page
    jumps = [
        paint_timer.measure_action(partial(page.go_to_number, n)) for n in range(99_999, 0, -4999)
    ]
    report_result("go to segment, maximum of 21", "100 ms", max(jumps))
    for title, apply_filter in (
        ("text, from the last key", partial(page.filter_bar.text_field.setText, "package")),
        ("status", partial(page.filter_bar.preset_box.setCurrentText, "Not confirmed")),
    ):
        old_numbers = page.store.numbers
        timing = paint_timer.measure_action(
            apply_filter, lambda old_numbers=old_numbers: page.store.numbers is not old_numbers
        )
        report_result(f"filter by {title}", "300 ms", timing)
        page.filter_bar.text_field.clear()
        run_event_loop(0.5)


def main(memory):
    sources, targets = zip(*MANUALS_ES.read_pairs("test")[:200], strict=True)

    driver = start_window()
    driver.open_project(create_text_project("page", sources, memory))
    benchmark_lookups(driver)
    benchmark_typing(driver, targets, "idle")
    size = read_resident_megabytes(driver)
    result = "{:.0f} MB ({:.0f} + {:.0f})".format(sum(size), *size)
    report_result("memory of window and engine", "600 MB", result)
    benchmark_typing(driver, targets, "while the engine trains", partial(ensure_training, driver))
    driver.workspace.engine.client.cancel_training().result()

    training_sources = [source for source, _ in MANUALS_ES.read_pairs("train")[:100_000]]
    benchmark_large_project(driver, create_text_project("large", training_sources, memory))
    driver.close()
    benchmark_launch(memory, training_sources[5000:5100])


if __name__ == "__main__":
    with create_trained_memory() as memory_directory:
        main(memory_directory)
