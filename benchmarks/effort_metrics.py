"""Benchmark keystroke recording, the Effort page and reports; validate metrics on real data.

python -m benchmarks.effort_metrics
"""

import os
import random
import time
from contextlib import closing
from itertools import cycle, islice
from operator import truediv

import numpy as np

from benchmarks.harness import create_temporary_home, measure_milliseconds, report_result, run_cli
from cat_engine.scoring.hter import count_published_edits
from cat_tool.metrics.distances import compute_edit_metrics
from cat_tool.metrics.events import EventType, InputEvent, serialize_events
from cat_tool.metrics.formatting import format_saving
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.services.reports.effort_reports import build_report, open_report_projects
from cat_tool.services.reports.effort_tracking import open_key_log
from testing.effort_data import (
    LoggedSegment,
    create_logged_project,
    load_novel_study,
    read_post_edits,
    simulate_coverage,
)
from translations_db import key_log
from translations_db.database import Database
from translations_db.effort.measurements import IntervalTotals
from translations_db.schema.effort_tables import visits
from translations_db.schema.key_log_tables import logs

EVENTS_PER_INTERVAL = 20


def generate_post_edits(segment_count):
    """Yield `segment_count` post-edits of news by five editors, with real times and key counts.

    Draft origins and pauses are simulated.
    """
    random_generator = random.Random(1)
    rows = random_generator.sample(read_post_edits("pet-news-en-es"), min(segment_count, 1000))
    measured = [(row, compute_edit_metrics(row["mt"], row["pe"])) for row in rows]
    drafts = [("phrase", None)] * 6 + [(None, None), ("exact", 100), ("fuzzy", 97), ("fuzzy", 85)]
    for number, (row, edits) in enumerate(islice(cycle(measured), segment_count)):
        origin, score = random_generator.choice(drafts)
        duration_ms = round(
            int(row["time_ms"]) * random_generator.uniform(0.8, 1.2) * (1 if origin else 1.3)
        )
        key_counts = (int(row[name]) for name in ("letters", "erase", "navigation"))
        totals = IntervalTotals(
            duration_ms,
            0,
            0,
            duration_ms // 5,
            *key_counts,
            pauses=duration_ms // 4000,
            pause_ms=duration_ms // 2,
        )
        texts = (f"{text} {number}" for text in (row["src"], row["mt"], row["pe"]))
        yield LoggedSegment(
            len(row["src"].split()), totals, origin, row["editor"], *texts
        )._replace(score=score, edits=edits if origin else compute_edit_metrics(None, row["pe"]))


def fill_key_log(path):
    events = serialize_events(
        [InputEvent(150 * step, EventType.TEXT) for step in range(EVENTS_PER_INTERVAL)]
    )
    with open_project(path) as project, project.database.begin_read() as connection:
        ids = connection.scalars(visits.select().with_only_columns(visits.c.id)).all()
    rows = [
        {"visit_id": interval_id, "started": 0, "events": events, "project_uid": project.uid}
        for interval_id in ids
    ]
    with (
        open_key_log() as log,
        closing(Database(log.path, key_log.KEY_LOG_KIND)) as database,
        database.begin_write() as connection,
    ):
        connection.execute(logs.insert(), rows)


def benchmark_window(path, segment_count):
    from PySide6.QtCore import QEvent, Qt
    from PySide6.QtGui import QKeyEvent
    from PySide6.QtWidgets import QApplication

    from cat_tool.ui.app.main_window import MainWindow

    application = QApplication.instance() or QApplication([])

    def wait_until(condition):
        while not condition():
            application.processEvents()
            time.sleep(0.002)

    main_window = MainWindow()
    main_window.show()
    main_window.open_project(path)
    wait_until(
        lambda: (
            main_window.view
            and main_window.view.workspace.state.segment
            and main_window.view.workspace.tasks.is_idle
        )
    )
    view, editor = main_window.view, main_window.view.editor_page.grid.editor

    key_count = 5000
    press = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, Qt.KeyboardModifier.NoModifier, "a")
    texts = [view.workspace.state.target + "a" * (step % 50) for step in range(key_count)]

    def record_keystrokes():
        for step, text in enumerate(texts):
            view.recorder.eventFilter(editor, press)
            view.recorder.record_edit(text)
            if step % 5 == 0:  # about one second of typing
                view.recorder.compute_totals()
            if step % 200 == 0:
                view.workspace.signals.segment_activated.emit(view.workspace.state.segment)

    report_result(
        "recording, for each key",
        "0.2 ms",
        "{:.3f} ms ({:.3f} CPU)".format(
            *np.divide(measure_milliseconds(record_keystrokes), key_count)
        ),
    )
    wait_until(lambda: view.workspace.tasks.is_idle)

    def open_page():
        view.show_page("effort")
        wait_until(view.get_page("effort").overview.isVisible)
        main_window.repaint()

    label = (
        f"Effort page, {segment_count:,} segments, {segment_count * EVENTS_PER_INTERVAL:,} events"
    )
    report_result(
        label, "1,000 ms", "{:,.0f} ms ({:,.0f} CPU)".format(*measure_milliseconds(open_page))
    )
    main_window.close()


def validate_metrics(directory):
    rows = [
        row for pair in ("en-de", "en-zh", "ro-en") for row in read_post_edits(f"mlqe-pe-{pair}")
    ]
    errors = (
        abs(truediv(*count_published_edits(row["mt"], row["pe"])) - float(row["hter"]))
        for row in rows
    )
    report_result(
        f"published HTER, worst of {len(rows):,} MLQE-PE labels", "0.001", f"{max(errors):.7f}"
    )
    with open_report_projects(
        [create_logged_project(directory / "novel.catproj", load_novel_study())]
    ) as projects:
        report = build_report(projects)
    speeds = {name: metrics["words_per_hour"] for name, metrics in report.compute_groups("origin")}
    for origin, target in ("none", 523), ("mt1", 597), ("mt2", 685):
        report_result(
            f"the novel, words an hour with draft: {origin}", target, f"{speeds[origin]:.0f}"
        )
    for author, saving in (*report.savings_by_person.items(), ("all", report.saving)):
        report_result(f"the novel, time saved: {author}", "", format_saving(saving))
    for drafted_count, baseline_count in (150, 20), (300, 50), (5000, 800):
        label = f"confidence interval coverage, {drafted_count:,} and {baseline_count} segments"
        report_result(
            label,
            "95%",
            f"{simulate_coverage(drafted_count, baseline_count, trial_count=2000):.1%}",
        )


def benchmark_reports(directory):
    for segment_count in 10_000, 100_000:
        path = create_logged_project(
            directory / f"{segment_count}.catproj", generate_post_edits(segment_count)
        )
        fill_key_log(path)
        for suffix in "json", "html", "pdf", "xlsx", "csv":
            usage = run_cli("report", path, "--out", directory / f"report.{suffix}")
            report_result(
                f"report of {segment_count:,} segments as {suffix}, whole command", "5 s", usage
            )
    benchmark_window(path, segment_count)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with create_temporary_home() as temporary_directory:
        benchmark_reports(temporary_directory)
        validate_metrics(temporary_directory)
