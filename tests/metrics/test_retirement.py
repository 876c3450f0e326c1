# ruff: noqa: F811
"""Segments removed by a document update retain their effort metrics; their text is erased."""

import pytest

from cat_tool.metrics.settings import EffortSettings
from cat_tool.services.exchange.merge_conflicts import list_conflicts, resolve_conflicts
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.projects.document_updates import remove_document, update_document
from cat_tool.services.reports.effort_reports import build_report
from cat_tool.services.reports.match_analysis import analyze_project
from tests.services.exchange.package_helpers import (  # noqa: F401
    confirm_row,
    project,
    record_interval,
    send_package,
)


def replace_document(project, path, text="Clean the glass.\n\nUnplug it."):
    path.write_text(text)
    update_document(project, project.list_documents()[0].id, path)


@pytest.mark.parametrize("was_analysed", [False, True])
def test_report_counts_work_on_retired_segments(project, tmp_path, was_analysed):
    if was_analysed:
        analyze_project(project)
    record_interval(project, 1)
    record_interval(project, 2)  # read, but not confirmed
    confirm_row(project, 1, "Abra la tapa.")
    confirm_row(project, 3, "Limpie el cristal.")
    replace_document(project, tmp_path / "guide.txt")
    quote = analyze_project(project).compute_quote(EffortSettings(price=1))
    assert (quote.word_count, quote.price) == (8, 8)
    report = build_report([project])
    assert (report.word_count, report.confirmed_word_count, report.remaining_word_count) == (
        8,
        6,
        2,
    )
    assert report.quote.items == quote.items
    names = "confirmed_words", "weighted_words", "active_seconds", "hter"
    assert [report.totals[name] for name in names] == [6, 6, 10, 0.75]
    records = report.build_content().segments.get_records()
    assert [record["number"] for record in records] == [1, 2, None, None]
    assert sum(record["weighted_words"] or 0 for record in records) == 6
    assert b"Abra" not in project.path.read_bytes()
    remove_document(project, project.list_documents()[0].id)
    assert build_report([project]).totals["active_seconds"] is None


def test_report_counts_merged_work_on_retired_segment(project, send_package, tmp_path):
    package = send_package(project)
    record_interval(package, 1)
    confirm_row(package, 1, "Abra la tapa.")
    replace_document(project, tmp_path / "guide.txt")
    assert merge_package(project, package.path)[:2] == (0, 1)
    resolve_conflicts(project, [list_conflicts(project)[0].id], take_returned=False)
    assert merge_package(project, package.path)[:2] == (0, 0)
    totals = build_report([project]).totals
    assert (totals["confirmed_words"], totals["active_seconds"], totals["hter"]) == (3, 5, 0.75)
    for text in b"Abra", b"Open the lid":
        assert text not in project.path.read_bytes()
