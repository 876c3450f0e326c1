"""Withheld drafts and `--engine none`, from the commands and in the window."""

import json

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.drafting.quality.observations import read_observation
from cat_tool.services.editing.project_drafts import get_engine_choice
from cat_tool.services.projects.demo import create_demo
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.services.reports.match_analysis import analyze_project
from testing.window_driver import wait_until
from tests.window_fixtures import launch_window  # noqa: F401

SOURCES = "Move the box now.", "Several witnesses described what happened.", "Open the door now."


def run_command(*arguments, exit_code=0):
    result = CliRunner().invoke(root_group, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def read_field(path, name):
    return [row[name] for row in json.loads(run_command("segments", path, "--json").stdout)]


@pytest.fixture
def project_path(tmp_path, memory):
    document, path = tmp_path / "guide.txt", tmp_path / "job.catproj"
    document.write_text("\n\n".join(SOURCES), "utf-8")
    run_command("new", path, "--from", "en", "--to", "es", "--memory", memory.directory, document)
    run_command("draft", path)
    return path


def test_segments_json_has_withheld_draft_and_empty_target(project_path):
    assert read_field(project_path, "withheld") == [False, True, False]
    assert read_field(project_path, "target") == [
        "Mueva la caja ahora.",
        "",
        "Abra la puerta ahora.",
    ]
    assert read_field(project_path, "status") == ["draft", "new", "draft"]
    assert read_field(project_path, "draft")[1] == SOURCES[1]


def test_thresholds_are_saved_and_reversible(project_path):
    run_command("draft", project_path, "--min-quality", 0)
    run_command("draft", project_path, "--engine", "phrase", "--min-match", 75)
    assert read_field(project_path, "origin") == ["fuzzy", "phrase", "exact"]
    assert read_field(project_path, "target")[1] == SOURCES[1]
    run_command("draft", project_path, "--min-quality", 100, "--min-match", "auto")
    assert read_field(project_path, "target") == ["", "", "Abra la puerta ahora."]


def test_withheld_draft_is_not_exported_or_packaged(project_path, tmp_path):
    run_command("draft", project_path, "--min-quality", 100)
    run_command("export", project_path, tmp_path / "out", "--unfinished")
    assert (tmp_path / "out/guide.txt").read_text("utf-8").startswith(SOURCES[0])
    run_command("package", project_path, tmp_path / "sent.catproj")
    assert b"Mueva la caja ahora" not in (tmp_path / "sent.catproj").read_bytes()


def test_withheld_draft_is_quoted_as_new_and_reported_separately(project_path, memory):
    with open_project(project_path) as project:
        assert analyze_project(project, machine_drafts=True).bands[1] == "new"
    run_command("confirm", project_path, 2, "Varios testigos describieron lo ocurrido.")
    [row] = [
        row
        for row in json.loads(run_command("report", project_path, "--json").stdout)["segments"]
        if row["number"] == 2
    ]
    assert (row["origin"], row["hter"]) == ("withheld", None)
    [unit] = memory.find_exact_matches(SOURCES[1])
    observation = read_observation(unit.extras)
    assert observation.engine_id == "phrase"
    assert 0 < observation.observed_quality < 35


def test_engine_none_removes_mt_drafts_and_disables_mt_in_package(project_path, tmp_path):
    run_command("draft", project_path, "--min-quality", 0)
    run_command("draft", project_path, "--engine", "none", "--min-match", 90)
    assert read_field(project_path, "draft") == [None, None, "Abra la puerta ahora."]
    package_path = tmp_path / "sent.catproj"
    run_command("package", project_path, package_path)
    run_command("draft", package_path)
    assert "phrase" not in read_field(package_path, "origin")
    refusal = run_command("draft", package_path, "--engine", "phrase", exit_code=1)
    assert "turned machine translation off" in refusal.stderr
    run_command("draft", project_path, "--engine", "phrase")
    assert read_field(project_path, "origin") == ["phrase", "phrase", "exact"]


def test_demo_shows_every_draft(tmp_path):
    path = create_demo(tmp_path / "samples")
    run_command("draft", path)
    assert all(read_field(path, "target"))


def test_window_inserts_withheld_draft_on_request(launch_window, project_path):  # noqa: F811
    driver = launch_window()
    driver.open_project(project_path)
    driver.click_row(2)
    driver.wait_until_idle()
    assert driver.editor.text == ""
    assert "Ctrl+R show the draft" in driver.get_notes_text()
    driver.press_keys("Ctrl+R")
    assert driver.get_stored_values()[1] == SOURCES[1]
    assert driver.get_stored_values("origin")[1] == "phrase"


def test_window_applies_thresholds_and_engine_none(launch_window, project_path):  # noqa: F811
    def show_all_drafts(dialog):
        dialog.withholding_box.setChecked(False)
        dialog.accept()

    def select_no_engine(dialog):
        dialog.engine_buttons["none"].click()
        wait_until(dialog.accept_button.isEnabled)
        dialog.accept()

    driver = launch_window()
    driver.open_project(project_path)
    driver.run_command("draft_thresholds", show_all_drafts)
    assert driver.get_stored_values()[1] == SOURCES[1]
    driver.run_command("draft_source", select_no_engine)
    assert driver.get_stored_values("origin") == ["fuzzy", None, "exact"]
    assert driver.get_displayed_targets()[1] == ""
    assert get_engine_choice(driver.project).engine_id == "none"
