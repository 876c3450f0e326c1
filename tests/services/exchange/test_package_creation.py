# ruff: noqa: F811
"""Byte-level tests of package contents, and of the data that a merge still receives."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.core.user_profile import User
from cat_tool.metrics.settings import EffortSettings, write_settings
from cat_tool.services.editing import segment_edits
from cat_tool.services.editing.project_drafts import draft_project
from cat_tool.services.editing.quality_checks import list_ignored_issues
from cat_tool.services.editing.split_join import join_segments
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.memories.memory_operations import create_memory
from cat_tool.services.reports.effort_reports import build_report
from cat_tool.services.reports.match_analysis import analyze_project
from tests.services.exchange.package_helpers import (  # noqa: F401
    confirm_row,
    list_targets,
    project,
    record_interval,
    send_package,
)
from translations_db.project.ignored_issues import IgnoredIssueRepository
from translations_db.records.enums import Role
from translations_db.records.memory import ImportedUnit
from translations_db.records.project import SegmentDraft

SECRET_MATCH = SegmentDraft("Limpie el cristal de Zorbex.", "exact", 100)


def run_command(*arguments):
    return CliRunner().invoke(root_group, list(map(str, arguments)), catch_exceptions=False)


def contains_text(package, text):
    return text.encode() in package.path.read_bytes()


def store_draft(project, number, draft):
    project.store_drafts({project.get_segment_by_number(number).id: draft})


def get_preview(project, **options):
    return "\n".join(plan_package(project, PackageOptions(**options)).describe_contents())


def add_reference(project, directory, units=(), terms=()):
    with create_memory(directory, "en", "es") as memory:
        memory.import_units(ImportedUnit(*unit) for unit in units)
        memory.import_terms((*term, False, "") for term in terms)
    project.set_references([directory])


@pytest.mark.parametrize("matches", [True, False])
@pytest.mark.parametrize("is_detached", [False, True])
def test_reference_drafts_are_omitted(project, send_package, tmp_path, matches, is_detached):
    add_reference(project, tmp_path / "other", [("Clean the glass.", SECRET_MATCH.text)])
    project.memory.import_units([ImportedUnit("Close the lid.", "Cierre la tapa.")])
    draft_project(project)
    assert list_targets(project)[2] == SECRET_MATCH.text
    if is_detached:
        project.set_references([])
    package = send_package(project, include_matches=matches)
    assert not contains_text(package, "Zorbex")
    assert list_targets(package)[2:] == ["", "Cierre la tapa." if matches else ""]
    assert contains_text(package, "Cierre la tapa.") == matches
    assert f"Drafts: {int(matches)} from matches" in get_preview(project, include_matches=matches)
    assert contains_text(send_package(project, include_history=True), "Zorbex")


@pytest.mark.parametrize("is_return", [False, True])
@pytest.mark.parametrize("action", ["redraft", "insert", "correct", "join"])
def test_used_reference_match_is_omitted(project, send_package, action, is_return):
    sender = send_package(project) if is_return else project
    confirm_row(sender, 4, "Cierre.")  # later drafts no longer replace the first draft
    first_id, second_id = (sender.get_segment_by_number(number).id for number in (1, 2))
    store_draft(sender, 2, SECRET_MATCH)
    if action == "redraft":
        store_draft(sender, 2, SegmentDraft("Saque la hoja.", "phrase"))
    elif action == "insert":
        segment_edits.save_target(sender, second_id, SECRET_MATCH.text, SECRET_MATCH)
    else:
        segment_edits.confirm_segment(sender, second_id, "Limpie el cristal de Acme.")
    if action == "join":
        confirm_row(sender, 1, "Abra.")
        join_segments(sender, first_id)
        segment_edits.confirm_segment(sender, first_id, "Abra y saque.")
    build_report([sender])  # stores the corrections
    assert contains_text(sender, "Zorbex")
    assert not contains_text(send_package(sender), "Zorbex")


def test_machine_draft_with_reference_term_is_omitted(project, send_package, tmp_path):
    add_reference(project, tmp_path / "other", terms=[("glass", "zorbex")])
    store_draft(project, 3, SegmentDraft("Limpie los zorbex.", "plug-in"))
    store_draft(project, 4, SegmentDraft("Cierre la tapa.", "plug-in"))
    assert list_targets(send_package(project)) == ["", "", "", "Cierre la tapa."]


@pytest.mark.parametrize("is_return", [False, True])
def test_superseded_translation_is_omitted(project, send_package, is_return):
    sender = send_package(project) if is_return else project
    confirm_row(sender, 1, "Abra la tapa, Zorbex.")
    with sender.begin_write() as work:
        for fingerprint in "Zorbex", '["misspelling", "Zorbex"]', '["misspelling", "tapa"]':
            key = sender.get_segment_by_number(1).id, "spelling", fingerprint
            work.get_repository(IgnoredIssueRepository).add_key(key)
    store_draft(sender, 3, SegmentDraft("Limpie, Zorbex.", "phrase"))
    segment_edits.confirm_segment(sender, sender.get_segment_by_number(3).id, "Limpie.")
    store_draft(sender, 4, SegmentDraft("Cierre la tapa, Zorbex.", "phrase"))
    confirm_row(sender, 1, "Abra la tapa.")
    package = send_package(sender)
    assert not contains_text(package, "Zorbex")
    assert list_targets(package) == ["Abra la tapa.", "", "Limpie.", ""]
    assert list_ignored_issues(package) == {key}
    history = send_package(sender, include_history=True).list_history(
        sender.get_segment_by_number(1).id
    )
    assert [change.target for change in history] == ["Abra la tapa, Zorbex.", "Abra la tapa."]


def test_outdated_memory_unit_is_omitted(project, send_package):
    project.memory.import_units([ImportedUnit("Clean the glass.", "Limpie, Zorbex.", changed=1000)])
    store_draft(project, 3, SegmentDraft("Limpie, Zorbex.", "exact", 100))
    project.memory.import_units(
        [ImportedUnit("Clean the glass.", "Limpie el cristal.", changed=2000)]
    )
    package = send_package(project)
    assert contains_text(package, "Limpie el cristal.")
    assert not contains_text(package, "Zorbex")


def test_draft_stored_after_planning_is_omitted(project, tmp_path):
    plan = plan_package(project, PackageOptions())
    store_draft(project, 3, SECRET_MATCH)
    write_package(project, plan, tmp_path / "out.catproj")
    assert b"Zorbex" not in (tmp_path / "out.catproj").read_bytes()


def test_effort_is_omitted_for_reviewer_and_merged_for_manager(project, send_package):
    translation = send_package(project)
    record_interval(translation, 1)
    confirm_row(translation, 1, "Abra la cubierta.")
    merge_package(project, send_package(translation).path)
    review = send_package(project, "reviewer-c")
    with closing(sqlite3.connect(review.path)) as connection:
        for table in "visits", "confirmations":
            assert connection.execute(f"SELECT * FROM {table}").fetchall() == []
    assert "Nobody's time" in get_preview(project)
    segment_edits.approve_segment(review, review.get_segment_by_number(1).id, "Abra la tapa.")
    returned = send_package(review)
    assert not contains_text(returned, "cubierta")
    assert not contains_text(send_package(review, include_matches=True), "cubierta")
    assert merge_package(project, returned.path)[:2] == (1, 0)
    report = build_report([project])
    assert (report.totals["active_seconds"], report.totals["hter"]) == (5, 0.75)
    assert report.review_totals["hter"] == 0.25
    assert report.find_edit(1) == ("Abra la cubierta.", "Abra la tapa.")
    assert report.work.corrections[1] == "cubierta\ttapa"
    assert project.get_segment_by_number(1).draft == "Borrador."


def test_forwarded_package_shows_metrics_only_to_manager(project, send_package):
    translation = send_package(project)
    record_interval(translation, 1)
    confirm_row(translation, 1, "Abra la tapa.")
    forwarded = send_package(translation, "reviewer-c")
    assert build_report([forwarded]).people == []
    forwarded.user = User("manager-a", Role.MANAGER)
    assert build_report([forwarded]).people == ["translator-b"]
    merge_package(project, send_package(forwarded, include_effort=True).path)
    assert build_report([project]).totals["active_seconds"] == 5


def test_effort_is_forwarded_only_by_user_who_worked_on_package(project, send_package):
    translation = send_package(project)
    interval = record_interval(translation, 1)
    confirm_row(translation, 1, "Abra la tapa.")
    returned = send_package(translation, "manager-a")
    assert interval.id.encode() not in send_package(returned, "reviewer-c").path.read_bytes()
    review = send_package(translation, "reviewer-c")
    confirm_row(review, 1, "Abra la cubierta.")
    assert interval.id.encode() in send_package(review).path.read_bytes()


def test_merge_restores_redacted_match_from_project(project, send_package):
    project.memory.import_units([ImportedUnit("Close the lid 2.", "Cierre la cubierta 2.")])
    project.memory.import_units([ImportedUnit("Close the lid.", "Cierre la cubierta.")])
    store_draft(project, 4, SegmentDraft("Cierre la cubierta.", "exact", 100))
    package = send_package(project)
    segment_edits.confirm_segment(package, package.get_segment_by_number(4).id, "Cierre la tapa.")
    merge_package(project, send_package(package).path)
    assert project.get_segment_by_number(4).draft == "Cierre la cubierta."
    assert build_report([project]).find_edit(0) == ("Cierre la cubierta.", "Cierre la tapa.")


@pytest.mark.parametrize("suffix", [".json", ".html"])
def test_person_report_has_no_price_or_reviewer_speed(project, tmp_path, suffix):
    write_settings(project, EffortSettings(price=77.77, currency="ZZZ"))
    analyze_project(project)
    confirm_row(project, 1, "Abra la tapa.")
    project.user = User("reviewer-c", Role.REVIEWER)
    record_interval(project, 1)
    segment_edits.approve_segment(project, project.get_segment_by_number(1).id)
    path = tmp_path / f"report{suffix}"
    run_command("report", project.path, "--out", path)
    assert "ZZZ" in path.read_text("utf-8")
    result = run_command("report", project.path, "--person", "manager-a", "--out", path, "--json")
    assert "ZZZ" not in path.read_text("utf-8") + result.stdout
    [reviewer] = json.loads(result.stdout)["reviewers"]
    assert (reviewer["hter"], reviewer["words_per_hour"]) == (0, None)


def test_report_does_not_overwrite_user_file(project, tmp_path):
    (path := tmp_path / "contract.html").write_text("Signed.")
    assert run_command("report", project.path, "--out", path).exit_code == 1
    assert path.read_text() == "Signed."


def test_killed_package_command_leaves_no_copy(project, tmp_path, home_directory):
    script = (
        "import os, sys\n"
        "from cat_tool.cli.main import root_group\n"
        "from translations_db.packages.builder import PackageRepository\n"
        "PackageRepository.replace_rows = lambda *_: os._exit(9)\n"
        "root_group(sys.argv[1:])\n"
    )
    arguments = "package", project.path, tmp_path / "out.catproj"
    assert subprocess.run([sys.executable, "-c", script, *arguments], check=False).returncode == 9
    files = [
        path for root in (home_directory, tmp_path) for path in root.rglob("*") if path.is_file()
    ]
    copies = {path.name for path in files if b"Clean the glass" in path.read_bytes()}
    assert copies == {"guide.txt", project.path.name}
