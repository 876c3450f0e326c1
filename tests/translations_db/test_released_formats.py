"""Files of each released format, from `write_released_files.py`, are read to the same values."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cat_tool.metrics.events import EventType, InputEvent, deserialize_events
from cat_tool.services.editing.quality_checks import list_ignored_issues
from cat_tool.services.exchange import merge_conflicts, package_merge
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.projects.document_updates import remove_document
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.services.reports import effort_tracking
from cat_tool.services.reports.effort_reports import build_report
from translations_db.connections import MEMORY_KIND, PROJECT_KIND
from translations_db.effort.measurements import EffortRepository
from translations_db.key_log import KEY_LOG_KIND, KeyLog
from translations_db.memory.store import SQLiteMemory

RELEASED_DIRECTORIES = sorted((Path(__file__).parent / "released").iterdir())
EXPECTED_EVENTS = [InputEvent(7, EventType.TEXT_CHANGED, 0, 0, "C")]


@pytest.fixture(params=RELEASED_DIRECTORIES, ids=lambda folder: folder.name)
def released_directory(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "copy")


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [(PROJECT_KIND, "*.catproj"), (MEMORY_KIND, "memory/*.sqlite"), (KEY_LOG_KIND, "*.sqlite")],
)
def test_current_format_fixture_has_rows_in_every_table(tmp_path, kind, pattern):
    tables, nonempty_tables = set(), set()
    for path in list(shutil.copytree(RELEASED_DIRECTORIES[-1], tmp_path / "copy").glob(pattern)):
        with closing(sqlite3.connect(path)) as connection:
            assert connection.execute("PRAGMA user_version").fetchone() == (kind.version,)
            for (table,) in connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ):
                tables.add(table)
                nonempty_tables.update(table for _ in connection.execute(f"SELECT 1 FROM {table}"))
    assert nonempty_tables == tables != set()


def test_released_project_data_is_preserved(released_directory):
    with open_project(released_directory / "job.catproj") as project:
        first, second, *_, last = project.list_segments()
        assert (first.source, first.draft) == ("Open the <1>lid</1>.", "Abra tapa.")
        assert (first.tags[1].style, last.notes) == ("b", ("A button",))
        assert [change.author for change in project.list_history(first.id)] == ["translator-a"]
        assert [comment.text for comment in project.list_comments()] == ["Polite form."]
        assert list_ignored_issues(project) == {(first.id, "spelling", "tapa")}
        [conflict] = merge_conflicts.list_conflicts(project)
        assert [segment.target for segment in conflict.block.incoming] == ["Cierra la bandeja."]
        assert effort_tracking.read_interval_events(project, second.id) == [EXPECTED_EVENTS]
        assert build_report([project]).totals["keystrokes"] == 9
        page, _ = export_documents(project, released_directory / "out", allow_unfinished=True)
    expected = "<p>Abra la <b>tapa</b>. Cierre la bandeja.</p><p>Espere.</p>"
    assert page.read_text("utf-8") == expected


def test_remove_document_deletes_key_logs(released_directory):
    with open_project(released_directory / "job.catproj") as project:
        remove_document(project, project.list_documents()[0].id)
        with project.begin_read() as work:
            assert not work.get_repository(EffortRepository).list_key_logs(["visit-1"])


def test_released_package_initializes_memory_and_merges(released_directory):
    with open_project(released_directory / "package.catproj") as package:
        assert [term.target for term in package.memory.get_terms()] == ["tapa"]
        assert (
            package.memory.find_exact_matches("Close the trays.")[0].target
            == "Cierre las bandejas."
        )
    with open_project(released_directory / "job.catproj") as project:
        assert (
            package_merge.merge_package(
                project, released_directory / "package.catproj"
            ).applied_count
            == 0
        )


def test_released_memory_units_and_terms_are_preserved(released_directory):
    with SQLiteMemory(released_directory / "memory") as memory:
        [unit] = memory.find_exact_matches("Open the lid.")
        assert (unit.target, unit.author) == ("Abra la <1>tapa</1>.", "translator-a")
        assert memory.find_exact_matches("Good morning.")[0].kind == "background"
        lid, *merged_terms = (term[1:] for term in memory.get_terms())
        assert lid == ("lid", "tapa", False, "of the scanner")
        assert merged_terms in ([], [("tray", "bandeja", False, "")])  # from format 2 on
        assert not memory.find_exact_matches("Gone.")


def test_released_key_log_events_are_preserved(released_directory):
    with closing(KeyLog(released_directory / "key-log.sqlite")) as log:
        assert [
            deserialize_events(interval_log.events) for interval_log in log.list_logs(["visit-1"])
        ] == [EXPECTED_EVENTS]
