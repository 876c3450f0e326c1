import json

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.services.editing.segment_edits import confirm_segment, set_locked
from cat_tool.services.projects.document_updates import add_documents
from cat_tool.services.projects.lifecycle import create_project
from cat_tool.services.reports.effort_reports import build_report
from cat_tool.services.reports.match_analysis import analyze_project, select_control_group
from translations_db.records.memory import UnitUpdate, compute_context_hash
from translations_db.records.project import SegmentDraft


def run_analysis(path, *options):
    return CliRunner().invoke(root_group, ["analyse", str(path), *options], catch_exceptions=False)


@pytest.fixture
def project(project_factory, tmp_path):
    lines = [
        "Open the lid.",
        "Close the lid.",
        "Wait 15 seconds before you go on.",
        "Lift the old feed roller out of its holder.",
        "Nothing like this is known.",
        "SC-4400",
    ]
    project = project_factory("\n\n".join(lines))
    (tmp_path / "more.txt").write_text(lines[4])
    add_documents(project, [tmp_path / "more.txt"])
    set_locked(project, [project.get_segment_by_number(6).id], True)
    project.memory.upsert_units(
        [
            UnitUpdate("1", lines[0], "Abra la tapa.", context=compute_context_hash("")),
            UnitUpdate("2", lines[1], "Cierre la tapa."),
            UnitUpdate("3", lines[2].replace("15", "10"), "Espere 10 segundos."),
            UnitUpdate("4", lines[3].replace("old", "new"), "Saque el rodillo."),
        ]
    )
    return project


EXPECTED_BANDS = ["context", "100", "95-99", "75-94", "new", "locked", "repetition"]


def test_analysis_detects_repetitions_across_documents(project):
    assert analyze_project(project).bands == EXPECTED_BANDS
    assert analyze_project(project, machine_drafts=True).bands[4] == "machine"


def test_analysis_keeps_band_after_confirmation(project):
    analyze_project(project)
    for number in 4, 5:
        confirm_segment(project, project.get_segment_by_number(number).id, "Hecho.")
    assert analyze_project(project).bands == EXPECTED_BANDS


def test_quote_uses_stored_project_rates(project):
    quote = json.loads(run_analysis(project.path, "--json").stdout)
    assert quote["words"] == 33
    assert quote["weighted_words"] == pytest.approx(3 * 0.3 + 16 * 0.6 + 5 + 5 * 0.3)
    assert [document["words"] for document in quote["documents"]] == [28, 5]
    run_analysis(project.path, "--price", "0.125", "--currency", "EUR", "--rate", "repetition=0%")
    assert run_analysis(project.path).stdout.endswith("1.94 EUR\n")  # 15.5 weighted words
    assert build_report([project]).quote.price == 1.94


@pytest.mark.parametrize(
    ("options", "expected_status"),
    [(["--rate", "odd=3"], 2), (["--price", "-1"], 1), (["--price", "nan"], 1)],
)
def test_analysis_rejects_invalid_price(project, options, expected_status):
    assert run_analysis(project.path, *options).exit_code == expected_status


def test_analysis_counts_characters_for_unspaced_script(tmp_path):
    (tmp_path / "a.txt").write_text("ふたを開けます。", encoding="utf-8")
    path = create_project(tmp_path / "a.catproj", [tmp_path / "a.txt"], "ja", "en")
    quote = json.loads(run_analysis(path, "--json").stdout)
    assert (quote["unit"], quote["words"]) == ("characters", 7)


def test_control_group_includes_only_unedited_segments(project_factory):
    project = project_factory("\n\n".join(f"Step {number} is next." for number in range(41)))
    drafts = {row.id: SegmentDraft("Paso.", "phrase") for row in project.list_segments()}
    project.store_drafts(drafts)
    analyze_project(project)
    confirm_segment(project, project.get_segment_by_number(1).id, "Paso uno.")
    assert select_control_group(project, 0.2) == 8
    project.store_drafts(drafts)
    controls = [row for row in project.list_segments() if row.in_control_group]
    assert [(row.target, row.draft, row.number > 1) for row in controls] == [("", None, True)] * 8
    select_control_group(project, 0)
    assert not any(row.in_control_group for row in project.list_segments())
