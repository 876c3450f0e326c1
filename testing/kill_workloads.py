"""Workloads that run until killed, and print a JSON line per acknowledged operation."""

import json
import sys
import time
from itertools import count
from pathlib import Path

from cat_tool.services.editing import segment_edits
from cat_tool.services.exchange.memory_export import export_memory
from cat_tool.services.memories import memory_operations
from cat_tool.services.projects.lifecycle import open_project

IMPORT_UNIT_COUNT = 400
PACKAGE_SEGMENT_COUNT = 4


def emit_event(**fields):
    print(json.dumps(fields | {"time": time.time()}), flush=True)


def confirm_segments(project, directory, marker):
    rows = project.list_segments()
    emit_event(started=True)
    for sequence_number in count():
        row, text = rows[sequence_number % len(rows)], f"{marker} {sequence_number}"
        segment_edits.save_target(project, row.id, text[:-1])
        segment_edits.confirm_segment(project, row.id, text)
        emit_event(confirmed=[row.id], text=text)


def import_units(project, directory, marker):
    emit_event(started=True)
    for sequence_number in count():
        table = directory / f"{marker}-{sequence_number}.tsv"
        rows = (
            f"Lid {marker} {sequence_number} {row}\tTapa {marker} {sequence_number} {row}\n"
            for row in range(IMPORT_UNIT_COUNT)
        )
        table.write_text("".join(rows), encoding="utf-8")
        memory_operations.import_units(project.memory, [table])
        emit_event(imported=table.name)


def export_files(project, directory, marker):
    from cat_tool.services.exchange.document_export import export_documents

    emit_event(started=True)
    while True:
        export_documents(project, directory / "out", allow_unfinished=True)
        export_memory(project.memory, directory / "out" / "memory.tmx")
        emit_event(exported=["a.txt", "memory.tmx"])


def train_models(project, directory, marker):
    from cat_tool.services.training.model_training import run_training

    rows = project.list_segments()
    emit_event(started=True)
    for sequence_number in count():
        # A new target changes the memory revision.
        segment_edits.confirm_segment(project, rows[-1].id, f"{marker} {sequence_number}")
        emit_event(trained=run_training(directory / "memory", tune=False).revision)


def merge_packages(project, directory, marker):
    from cat_tool.services.exchange import package_merge
    from cat_tool.services.exchange.package_creation import (
        PackageOptions,
        plan_package,
        write_package,
    )

    packages = []
    for first in range(1, 6 * PACKAGE_SEGMENT_COUNT, PACKAGE_SEGMENT_COUNT):
        path, text = directory / f"{marker}-{first}.catproj", f"{marker} merged {first}"
        options = PackageOptions(
            first_number=first, last_number=first + PACKAGE_SEGMENT_COUNT - 1, include_matches=False
        )
        write_package(project, plan_package(project, options), path)
        with open_project(path) as package:
            ids = [row.id for row in package.list_segments()]
            for segment_id in ids:
                segment_edits.confirm_segment(package, segment_id, text)
        packages.append((path, ids, text))
    emit_event(started=True)
    for path, ids, text in packages:
        package_merge.merge_package(project, path)
        emit_event(confirmed=ids, text=text)
    time.sleep(60)


def type_targets_in_window(project, directory, marker):
    """Type targets of `project` into the main window, taking more than one second per segment."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication, QTextEdit

    from cat_tool.ui.app.application import open_window

    project.close()
    application = QApplication([])
    main_window = open_window(application, project.path)
    while not isinstance(application.focusWidget(), QTextEdit):
        QTest.qWait(20)
    workspace = main_window.view.workspace
    workspace.signals.segment_confirmed.connect(
        lambda row: emit_event(confirmed=[row.id], text=row.target)
    )
    emit_event(started=True)
    for sequence_number in count():
        row, editor = workspace.state.segment, application.focusWidget()
        editor.selectAll()
        for letter in f"{marker} {sequence_number} " + "x" * (2, 40)[sequence_number % 2]:
            QTest.keyClick(editor, letter)
            emit_event(typed=row.id, text=workspace.state.target)
            QTest.qWait(35)
        QTest.keyClick(editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
        while workspace.state.segment.id == row.id:
            QTest.qWait(5)


WORKLOADS = {
    "confirm": confirm_segments,
    "add_pairs": import_units,
    "export": export_files,
    "train": train_models,
    "merge": merge_packages,
    "window": type_targets_in_window,
}

if __name__ == "__main__":
    workload_name, project_directory, round_marker = sys.argv[1:]
    WORKLOADS[workload_name](
        open_project(Path(project_directory, "job.catproj")), Path(project_directory), round_marker
    )
