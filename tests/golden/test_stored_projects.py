"""Projects and local settings that release 0.1.0 stored are read to the same values."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.drafting.stored_drafts import get_draft_details
from cat_tool.metrics.events import EventType
from cat_tool.metrics.settings import read_settings
from cat_tool.qa.issue_types import ISSUE_TYPES
from cat_tool.services.editing.project_drafts import get_engine_choice
from cat_tool.services.editing.quality_checks import list_ignored_issues
from cat_tool.services.exchange.merge_conflicts import list_conflicts
from cat_tool.services.exchange.package_creation import is_package
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.services.reports.effort_tracking import read_interval_events
from translations_db.records.enums import Origin, Role, Status, UnitKind
from translations_db.records.project import SegmentDraft

RELEASED_ISSUE_CODE_COUNT = 33


@pytest.fixture
def project(workspace):
    with open_project(workspace / "job.catproj") as opened:
        yield opened


def normalize_json(value):
    return json.loads(json.dumps(value))


def test_ignored_issues_are_migrated_for_every_code(run_command, workspace):
    assert run_command("check ignored.catproj --json") == []
    with open_project(workspace / "ignored.catproj") as project:
        codes = {json.loads(fingerprint)[0] for *_, fingerprint in list_ignored_issues(project)}
    assert len(codes) == RELEASED_ISSUE_CODE_COUNT
    assert codes <= ISSUE_TYPES.keys()


def test_ignored_issues_are_reported_once_restored(run_command, workspace, load_golden):
    with closing(sqlite3.connect(workspace / "ignored.catproj")) as connection, connection:
        connection.execute("DELETE FROM dismissed_checks")
    expected, actual = (
        [(issue["number"], issue["check"], issue["severity"]) for issue in issues]
        for issues in (load_golden("qa_issues.json"), run_command("check ignored.catproj --json"))
    )
    assert actual == expected


def test_draft_details_are_preserved(project, stored_values):
    actual = [
        [details.alignment_points, details.low_confidence_spans]
        for details in map(get_draft_details, project.list_segments())
    ]
    assert normalize_json(actual) == stored_values["draft_details"]


def test_history_is_preserved(project, stored_values):
    actual = [
        [[row.author, row.role, row.action, row.target, row.status] for row in rows]
        for rows in (project.list_history(segment.id) for segment in project.list_segments())
    ]
    assert actual == stored_values["history"]


def test_stored_confirmations_prevent_first_draft_update(project, stored_values):
    project.store_drafts(
        {project.get_segment_by_number(7).id: SegmentDraft("Otro borrador.", "phrase")}
    )
    assert project.get_segment_by_number(7).draft == "Otro borrador."
    assert [row.first_draft for row in project.list_segments()] == stored_values["first_drafts"]


def test_pending_conflict_is_preserved(project, stored_values):
    [conflict] = list_conflicts(project)
    [row] = conflict.block.incoming
    [[*expected, expected_tags]] = stored_values["conflict"]
    actual = [row.source, row.target, row.status, row.author, row.role, row.draft, row.origin]
    assert actual == expected
    tag = row.tags[1]
    assert [tag.label, tag.style, tag.separates_words, tag.represents_word] == expected_tags["1"]


def test_effort_settings_are_preserved(project, stored_values):
    settings = read_settings(project)
    assert stored_values["effort_settings"] == [
        *(settings.idle_seconds, settings.hours_per_day, settings.price, settings.currency),
        *(dict(settings.rates), settings.machine_drafts),
    ]


def test_key_events_are_preserved(project, stored_values):
    [events] = read_interval_events(project, project.get_segment_by_number(1).id)
    actual = [
        [row.time_ms, row.action, row.start, row.removed_length, row.inserted_text]
        for row in events
    ]
    assert [actual] == stored_values["key_events"]
    assert [event.action for event in events] == [
        *(
            EventType.TEXT,
            EventType.ERASE,
            EventType.NAVIGATION,
            EventType.CLIPBOARD,
            EventType.UNDO,
        ),
        *(
            EventType.COMPLETION,
            EventType.MOUSE,
            EventType.FOCUS_OUT,
            EventType.FOCUS_IN,
            EventType.TEXT_LOADED,
            EventType.TEXT_CHANGED,
        ),
    ]


@pytest.mark.parametrize(
    ("enumeration", "values"),
    [
        (Status, "new draft translated rejected approved final"),
        (Role, "translator reviewer manager"),
        (Origin, "imported pseudo propagated"),
        (UnitKind, "imported confirmed background"),
    ],
)
def test_enum_stored_values_are_unchanged(enumeration, values):
    assert set(values.split()) <= {member.value for member in enumeration}


def test_export_matches_release(run_command, workspace, golden_directory):
    run_command("export job.catproj delivery --unfinished")
    expected = (golden_directory / "guide.html").read_bytes()
    assert (workspace / "delivery/guide.html").read_bytes() == expected


def test_return_package_merges_against_stored_base(run_command, workspace):
    run_command("merge job.catproj returned.catproj")
    rows = run_command("segments job.catproj --json")
    assert (rows[2]["status"], rows[6]["target"]) == ("rejected", "Abre la puerta y la bandeja.")
    with open_project(workspace / "returned.catproj") as package:
        assert is_package(package)


def test_review_table_markers_are_recognized(run_command):
    run_command("review import job.catproj review.docx")
    row = run_command("segments job.catproj --json")[10]
    assert (row["target"], row["status"]) == ("Imprima", "approved")


def test_paragraph_segmentation_is_preserved(run_command, workspace):
    (workspace / "more.txt").write_text("Wait here. Come back.\n")
    run_command("add paragraphs.catproj more.txt")
    assert len(run_command("segments paragraphs.catproj --json")) == 2


def test_linked_memories_and_user_are_preserved(project, workspace):
    assert project.memory.directory == workspace / "memory"
    assert [memory.directory for memory in project.references] == [workspace / "reference"]
    assert (project.user.name, project.user.role) == ("reviewer-a", "reviewer")


def test_unchanged_memory_epoch_does_not_replay_deleted_units(project):
    project.flush_outbox()
    assert project.memory.find_exact_matches("Close the drawer and the door.")
    assert not project.memory.find_exact_matches("Check the cover<1/>and the lid.")


def test_engine_settings_are_preserved(workspace):
    with open_project(workspace / "paragraphs.catproj") as project:
        settings = get_engine_choice(project)
    actual = settings.engine_id, settings.model_path, settings.dictionary_path
    assert actual == ("apertium", "chosen-model", "chosen-dictionary")


def test_export_does_not_overwrite_stored_source_paths(workspace):
    for path in (workspace / "sources").iterdir():
        path.write_text("edited since the import")
    result = CliRunner().invoke(root_group, ["export", "job.catproj", "sources", "--unfinished"])
    assert (result.exit_code, "source files" in result.stderr) == (1, True)


def test_backups_command_lists_released_backups(run_command):
    assert len(run_command("backups job.catproj").splitlines()) == 2
