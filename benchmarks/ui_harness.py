"""Measure paint latency, event loop stalls and memory of the real window. Requires Linux."""

import compileall
import os
import shutil
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.harness import MANUALS_ES, create_temporary_home, report_result, run_cli
from cat_tool.drafting.client import DraftClient
from cat_tool.drafting.settings import PipelineConfig
from cat_tool.services.projects.lifecycle import create_project
from cat_tool.ui.app.application import open_window
from testing.window_driver import WindowDriver, run_event_loop, wait_until


class Timing(NamedTuple):
    """Wall-clock time and CPU time of the GUI thread."""

    wall_ms: float
    cpu_ms: float

    @classmethod
    def read_clocks(cls):
        return cls(time.perf_counter() * 1000, time.thread_time() * 1000)

    def compute_elapsed_time(self, start):
        return Timing(self.wall_ms - start.wall_ms, self.cpu_ms - start.cpu_ms)

    def __str__(self):
        return f"{self.wall_ms:,.0f} ms ({self.cpu_ms:,.0f} CPU)"


class PaintTimer(QObject):
    def __init__(self, widget):
        super().__init__()
        self._has_painted = False
        widget.viewport().installEventFilter(self)

    def eventFilter(self, _, event):  # noqa: N802
        self._has_painted |= event.type() == QEvent.Type.Paint
        return False

    def measure_action(self, action, is_done=lambda: True):
        """Return the time from calling `action` until a paint has occurred and `is_done()`."""
        self._has_painted, start = False, Timing.read_clocks()
        action()
        wait_until(lambda: self._has_painted and is_done())
        return Timing.read_clocks().compute_elapsed_time(start)


def report_percentiles(label, target, times):
    wall, cpu = zip(*times, strict=True)
    p95 = [quantiles(samples, n=20, method="inclusive")[-1] for samples in (wall, cpu)]
    result = "{:.1f} ms ({:.1f} CPU), median {:.1f}".format(*p95, median(wall))
    report_result(f"{label}, 95th percentile", target, result)


def measure_longest_stall(driver, action):
    """Return the longest event loop stall during `action` and its tasks, except bulk drafting."""
    ticks, timer = [Timing.read_clocks()], QTimer(interval=2)
    timer.timeout.connect(lambda: ticks.append(Timing.read_clocks()))
    timer.start()
    action()
    run_event_loop(0.4)
    written = []
    driver.workspace.tasks.call_after_writes(lambda: written.append(True))
    wait_until(lambda: written and not driver.workspace.tasks.running_tasks, 300)
    run_event_loop(0.4)
    timer.stop()
    return max(after.compute_elapsed_time(before) for before, after in pairwise(ticks))


def read_cpu_seconds(pid):
    """Return the CPU time of `pid`, including terminated children such as the kernel compiler."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def read_resident_megabytes(driver):
    """Return the resident memory in MB of the GUI process and the engine process of `driver`,
    after idle tasks finish.
    """
    run_event_loop(1)
    wait_until(
        lambda: (
            not driver.workspace.tasks.is_pending(driver.window.view.effort_status.throughput_label)
        ),
        300,
    )
    pids = os.getpid(), driver.workspace.engine.client.process.pid
    pages = [int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids]
    return [count * os.sysconf("SC_PAGESIZE") / 1e6 for count in pages]


@contextmanager
def create_trained_memory():
    """Yield a trained memory of 259k units: a copy of `sys.argv[1]`, or a new one."""
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["QT_LOGGING_RULES"] = "default.warning=false"  # offscreen plug-in warnings
    for package in "cat_tool", "translations_db", "engine":  # as pip does
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    with create_temporary_home() as directory:
        if sys.argv[1:]:
            shutil.copytree(sys.argv[1], directory / "memory")
        else:
            run_cli("train", MANUALS_ES.create_memory(directory / "memory"), "--no-tune")
        # Compile the kernels before any measurement.
        client = DraftClient(PipelineConfig(directory / "memory"))
        client.draft("Compile.").result()
        client.close(wait=True)
        yield directory / "memory"


def create_text_project(name, sources, memory):
    document = memory.with_name(f"{name}.txt")
    document.write_text("\n\n".join(sources), encoding="utf-8")
    path = document.with_suffix(".catproj")
    return create_project(path, [document], "en", "es", memory, by_paragraph=True)


def start_window():
    return WindowDriver(open_window(QApplication([]), None))
