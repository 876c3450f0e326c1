"""Undo and redo revert a report's edit metrics, but not its times and keystrokes."""

from typing import NamedTuple

import pytest

from cat_tool.metrics.distances import measure_confirmations
from cat_tool.services.editing import find_replace, segment_edits
from cat_tool.services.editing.segment_edits import PropagationMode
from cat_tool.services.editing.split_join import join_segments
from cat_tool.services.editing.undo_redo import redo_operation, undo_operation
from cat_tool.services.reports.effort_reports import build_report
from tests.metrics.helpers import confirm_segment, get_segment_records, record_interval


@pytest.fixture
def project(project_factory):
    project = project_factory("Open the file. Save the file.\n\nOpen the file.")
    record_interval(project, 1, 3000, text_keys=4)
    confirm_segment(project, 1, "Abre el archivo.", draft="Abre la lima.")
    record_interval(project, 2, 5000, text_keys=9)
    confirm_segment(project, 2, "Guarda el archivo.", draft="Salva la lima.")
    return project


class ReportSnapshot(NamedTuple):
    rows: list
    edits: dict
    corrections: list


def take_report_snapshot(project):
    report = build_report([project])
    rows = range(len(report.work.segment))
    edits = {report.find_segment(row)[1].number: report.find_edit(row) for row in rows}
    return ReportSnapshot(get_segment_records(project), edits, report.corrections)


def replace_term(project):
    find_replace.apply_replacements(
        project,
        find_replace.preview_replacements(project, find_replace.SearchQuery("archivo"), "fichero"),
    )


def approve_first_segment(project):
    segment_edits.approve_segment(project, project.get_segment_by_number(1).id)


def join_first_segments(project):
    join_segments(project, project.get_segment_by_number(1).id)


@pytest.mark.parametrize("change", [replace_term, approve_first_segment, join_first_segments])
def test_undo_and_redo_restore_report(project, change):
    before = take_report_snapshot(project)
    change(project)
    after = take_report_snapshot(project)
    assert after != before
    for _ in range(2):
        undo_operation(project)
        assert take_report_snapshot(project) == before
        redo_operation(project)
        assert take_report_snapshot(project) == after


def test_undo_replacement_removes_repeated_correction(project_factory):
    project = project_factory("Open the file. Save the file. Close the file.")
    for number, verb in enumerate(["Abre", "Guarda", "Cierra"], 1):
        confirm_segment(project, number, f"{verb} el archivo.", draft=f"{verb} el archivo.")
    replace_term(project)
    assert "fichero" in str(take_report_snapshot(project).corrections)
    undo_operation(project)
    assert take_report_snapshot(project).corrections == []


def test_undo_propagation_restores_repetition_edit(project):
    confirm_segment(project, 3, "Abra el fichero.")
    before = take_report_snapshot(project)
    propagation_source = project.get_segment_by_number(1)
    segment_edits.confirm_segment(
        project, propagation_source.id, propagation_source.target, propagate=PropagationMode.ALL
    )
    assert take_report_snapshot(project).edits[3][1] == propagation_source.target
    undo_operation(project)
    assert take_report_snapshot(project) == before


def test_undo_confirmation_preserves_time_and_keystrokes(project):
    before = take_report_snapshot(project)
    undo_operation(project)
    report = build_report([project])
    assert (report.totals["active_seconds"], report.totals["keystrokes"]) == (8, 13)
    assert take_report_snapshot(project).edits[2] is None
    redo_operation(project)
    assert take_report_snapshot(project) == before


def test_undo_during_measurement_discards_stale_metrics(project):
    def undo_and_reconfirm_segment(fraction):
        if not fraction:
            undo_operation(project)
            confirm_segment(project, 2, "Salva la lima.")

    measure_confirmations(project, undo_and_reconfirm_segment)
    assert get_segment_records(project)[1]["edit_distance"] == 0
