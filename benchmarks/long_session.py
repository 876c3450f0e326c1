"""Benchmark latency and memory of the window and engine over 5,000 confirmations.

python -m benchmarks.long_session [TRAINED_MEMORY]

Times are CPU times. System load affects them too, so a calibration loop is also timed.
"""

import gzip
import random
import sys
import time
from functools import partial
from itertools import islice
from statistics import median

from benchmarks.harness import MANUALS_ES, report_result
from benchmarks.ui_harness import (
    PaintTimer,
    Timing,
    create_text_project,
    create_trained_memory,
    read_cpu_seconds,
    read_resident_megabytes,
    start_window,
)
from testing.window_driver import wait_until

CONFIRMATION_COUNT, BATCH_SIZE = 5000, 500


def sample_pairs():
    """Return shuffled sentence pairs from every 30th line of the training corpus.

    Loading and freeing the whole corpus would leave reusable heap space that conceals memory leaks.
    """

    def read_sampled_lines(path):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            return [line.strip() for line in islice(lines, 0, None, 30)]

    pairs = zip(*map(read_sampled_lines, MANUALS_ES.get_paths("train")), strict=True)
    untagged_pairs = {source: target for source, target in pairs if "<" not in source + target}
    return random.Random(1).sample(list(untagged_pairs.items()), CONFIRMATION_COUNT + BATCH_SIZE)


def time_calibration_loop():
    start = Timing.read_clocks()
    sorted(str(number) for number in range(5000))
    return Timing.read_clocks().compute_elapsed_time(start).cpu_ms


def read_writer_cpu_time(driver):
    """Return the CPU time in milliseconds of the writer thread of `driver`, after its pending
    writes finish.
    """
    readings = []
    driver.workspace.tasks.submit_write(time.thread_time, readings.append)
    return wait_until(lambda: readings)[0] * 1000


def translate_row(driver, paint_timer, target):
    driver.editor.replace_text(target[:-1])
    start_ms = read_writer_cpu_time(driver)
    key_time = paint_timer.measure_action(partial(driver.type_text, target[-1]))
    confirm_time = paint_timer.measure_action(partial(driver.press_keys, "Ctrl+Return"))
    write_ms = read_writer_cpu_time(driver) - start_ms
    wait_until(lambda: not driver.workspace.tasks.is_pending(driver.page.sidebar.matches))
    return {
        "key to paint, CPU-ms": key_time.cpu_ms,
        "confirm to the next row, CPU-ms": confirm_time.cpu_ms,
        "database write, CPU-ms": write_ms,
        "calibration loop, CPU-ms": time_calibration_loop(),
    }


def measure_engine_latency(driver, sources):
    """Return the engine's CPU time per request for `sources`, with the event loop blocked."""
    client, times = driver.workspace.engine.client, {}
    client.draft("Process pending updates.").result()
    for title, send_request in ("a draft", client.draft), ("a row's matches", client.matches):
        start = read_cpu_seconds(client.process.pid)
        for source in sources:
            send_request(source).result()
        cpu_time = read_cpu_seconds(client.process.pid) - start
        times[f"{title}, CPU-ms"] = 1000 * cpu_time / len(sources)
    return times


def measure_memory(driver):
    titles = "window, MB", "engine, MB", "window, thousands of Python's blocks"
    return dict(
        zip(
            titles, (*read_resident_megabytes(driver), sys.getallocatedblocks() / 1000), strict=True
        )
    )


def main(memory):
    pairs, test_sources = (
        sample_pairs(),
        [source for source, _ in MANUALS_ES.read_pairs("test")[:200]],
    )
    driver = start_window()
    # Each source is a memory unit plus one word, so every confirmation adds a new unit.
    driver.open_project(
        create_text_project("long-session", [f"Also {source}" for source, _ in pairs], memory)
    )
    wait_until(
        lambda: driver.workspace.engine.state and driver.workspace.engine.state.is_ready, 300
    )
    paint_timer, results = PaintTimer(driver.editor), []
    for confirmed_count in range(BATCH_SIZE, CONFIRMATION_COUNT + 1, BATCH_SIZE):
        targets = (f"También {pairs[driver.active_number - 1][1]}" for _ in range(BATCH_SIZE))
        rows = [translate_row(driver, paint_timer, target) for target in targets]
        size = measure_memory(driver)
        print(f"{confirmed_count:,} confirmed:", *map(round, size.values()), file=sys.stderr)
        if confirmed_count in (BATCH_SIZE, CONFIRMATION_COUNT // 2, CONFIRMATION_COUNT):
            medians = {title: median(row[title] for row in rows) for title in rows[0]}
            results.append(medians | measure_engine_latency(driver, test_sources) | size)
    assert driver.project.get_totals().confirmed_count == CONFIRMATION_COUNT
    driver.close()
    for title in results[0]:
        values = ", ".join(f"{result[title]:.1f}" for result in results)
        report_result(f"after 500, 2,500 and 5,000: {title}", "constant", values)


if __name__ == "__main__":
    with create_trained_memory() as memory_directory:
        main(memory_directory)
