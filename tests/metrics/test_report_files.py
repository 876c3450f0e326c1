import csv
import json
import os
import shutil
import subprocess
import sys

import lxml.html
import openpyxl
import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from testing.effort_data import LoggedSegment, create_logged_project
from translations_db.effort.measurements import IntervalTotals

TEXT = "=1+1 <b>ñ</b> & _x0041_"
ROWS = [
    LoggedSegment(
        4, IntervalTotals(8000, text_keys=5), author="@<i>a</i>", draft="=1+1", text=TEXT
    ),
    LoggedSegment(6, text=None, source="bell \x07"),
]


@pytest.fixture
def project(tmp_path):
    return create_logged_project(tmp_path / "job.catproj", ROWS)


def run_report_command(*arguments):
    return CliRunner().invoke(root_group, ["report", *map(str, arguments)], catch_exceptions=False)


def export_report(project, suffix):
    output_path = project.with_suffix(suffix)
    assert run_report_command(project, "--out", output_path).exit_code == 0
    return output_path


def test_json_report_contains_totals_and_segments(project):
    document = json.loads(run_report_command(project, project, "--json").stdout)
    names = "edit_distance", "keystrokes", "active_seconds", "source_words"
    assert [document["totals"][name] for name in names] == [19, 5, 8, 10]
    rows = [[row[name] for name in names] for row in document["segments"]]
    assert rows == [[19, 5, 8, 4], [None, None, None, 6]]
    assert document["totals"]["hter"] == document["segments"][0]["hter"] > 0
    assert json.loads(export_report(project, ".json").read_bytes()) == document


def test_json_and_csv_include_segments_of_all_batches(tmp_path):
    project = create_logged_project(tmp_path / "long.catproj", [LoggedSegment(text=None)] * 2001)
    assert len(json.loads(export_report(project, ".json").read_bytes())["segments"]) == 2001
    assert export_report(project, ".csv").read_bytes().count(b"\n") == 2002


def test_csv_report_escapes_formulas(project):
    with export_report(project, ".CSV").open(encoding="utf-8-sig", newline="") as lines:
        first, second = csv.DictReader(lines)
    assert (first["target"], first["person"]) == (f"'{TEXT}", "'@<i>a</i>")
    assert (first["keystrokes"], second["keystrokes"]) == ("5", "")
    assert "sum over a sum" in first["conventions"]


def test_xlsx_report_has_typed_cells_and_no_formulas(project):
    workbook = openpyxl.load_workbook(export_report(project, ".xlsx"))
    headings, first, second = workbook["Segments"].values
    row = dict(zip(headings, first, strict=True))
    assert openpyxl.utils.escape.unescape(row["Target"]) == TEXT
    assert (row["Keystrokes"], row["Words an hour"]) == (5, 1800)
    assert "bell _x0007_" in second
    assert all(cell.data_type != "f" for sheet in workbook for row in sheet.rows for cell in row)


def test_html_report_escapes_user_text_and_is_self_contained(tmp_path):
    page = lxml.html.parse(
        export_report(create_logged_project(tmp_path / "job.catproj", ROWS * 6), ".html")
    )
    text = page.getroot().text_content()
    assert TEXT in text
    assert "@<i>a</i>" in text
    assert [link[:5] for _, _, link, _ in page.getroot().iterlinks()] == ["data:"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")
def test_pdf_report_renders_without_display(tmp_path):
    project = create_logged_project(
        tmp_path / "job.catproj", [LoggedSegment(text="Откройте <b>крышку</b>")]
    )
    environment = {
        name: value
        for name, value in os.environ.items()
        if "DISPLAY" not in name and not name.startswith("QT_")
    }
    command = [sys.executable, "-m", "cat_tool", "report", project, "--out", tmp_path / "a.pdf"]
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stderr == b""
    text = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"]).decode()
    assert "Откройте <b>крышку</b>" in text
    assert "Conventions" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--out", "report.docx"], "ends in one of"), (["--person", "nobody-a"], "no work by")],
)
def test_report_command_rejects_invalid_options(project, options, message):
    result = run_report_command(project, *options)
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_report_command_does_not_overwrite_source_file(project_factory, tmp_path):
    project = project_factory("<p>Open it.</p>", "guide.html")
    assert run_report_command(project.path, "--out", tmp_path / "guide.html").exit_code == 1
    assert (tmp_path / "guide.html").read_text() == "<p>Open it.</p>"
