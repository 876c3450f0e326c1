"""Writes the fixture files of a released format: a small project with rows in every table.

python -m tests.translations_db.write_released_files tests/translations_db/released/format-N
"""

import os
import sys
import tempfile
from pathlib import Path

from cat_tool.core.user_profile import User
from cat_tool.metrics.events import EventType, InputEvent
from cat_tool.services.editing import segment_edits
from cat_tool.services.editing.quality_checks import ignore_issue
from cat_tool.services.exchange import package_merge
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.projects.document_updates import update_document
from cat_tool.services.projects.lifecycle import create_project, open_project
from cat_tool.services.reports import draft_ratings, effort_reports, effort_tracking
from translations_db import database
from translations_db.connections import MEMORY_KIND
from translations_db.effort.measurements import EditInterval, IntervalTotals
from translations_db.key_log import KEY_LOG_KIND
from translations_db.records.memory import ImportedUnit
from translations_db.records.project import SegmentDraft

PAGE = "<p>Open the <b>lid</b>. Close the tray.</p><p>Wait.</p>"
MESSAGES = '#. A button\nmsgctxt "menu"\nmsgid "Print"\nmsgstr ""\n'


def write_released_files(output_directory, temp_directory):
    os.environ["CAT_TOOL_HOME"] = str(temp_directory)
    files = [temp_directory / "a.html", temp_directory / "b.po"]
    for path, text in zip(files, (PAGE + "<p>Obsolete.</p>", MESSAGES), strict=True):
        path.write_text(text, "utf-8")
    (output_directory / "memory").mkdir(parents=True)
    path = create_project(temp_directory / "job.catproj", files, "en", "es")
    with open_project(path, User("translator-a")) as project:
        retire_segment(project, files[0])
        first, second, *_ = project.list_segments()
        fill_memory(project.memory)
        segment_edits.confirm_segment(
            project, first.id, "Abra la <1>tapa</1>.", SegmentDraft("Abra tapa.", "phrase")
        )
        segment_edits.add_comment(project, first.id, "Polite form.")
        ignore_issue(project, (first.id, "spelling", "tapa"))
        draft_ratings.rate_draft(project, project.get_segment(first.id), adequacy=4, fluency=2)
        write_package(
            project, plan_package(project, PackageOptions()), output_directory / "package.catproj"
        )
        package_merge.merge_package(
            project, create_return_package(project, second.id, temp_directory)
        )
        effort_reports.build_report([project])  # measures the confirmations
        database.copy_database(
            project.memory.path, MEMORY_KIND, output_directory / "memory" / "memory.sqlite"
        )
        project.memory = None  # so that the next confirmation stays in the outbox
        segment_edits.confirm_segment(project, project.get_segment_by_number(3).id, "Espere.")
        project.copy_file(output_directory / "job.catproj")
    with effort_tracking.open_key_log() as log:
        database.copy_database(log.path, KEY_LOG_KIND, output_directory / "key-log.sqlite")


def retire_segment(project, page_path):
    """Confirm a segment of `project`, remove it by updating `page_path`, and delete its unit."""
    segment_edits.confirm_segment(project, project.get_segment_by_number(4).id, "Obsoleto.")
    page_path.write_text(PAGE, "utf-8")
    update_document(project, project.list_documents()[0].id, page_path)
    project.memory.delete_units(unit.id for unit in project.memory.find_exact_matches("Obsolete."))


def fill_memory(memory):
    memory.import_units([ImportedUnit("Close the trays.", "Cierre las bandejas.", "past-work.tmx")])
    memory.import_units([ImportedUnit("Gone.", "Borrado.", "past-work.tmx")])
    memory.delete_units(unit.id for unit in memory.find_exact_matches("Gone."))
    memory.import_units([ImportedUnit("Good morning.", "Buenos días.", "news")], background=True)
    memory.upsert_term("lid", "tapa", note="of the scanner")


def create_return_package(project, segment_id, temp_directory):
    """Return the path of a package with key logs and a conflicting edit of `segment_id`."""
    sent_path, returned_path = temp_directory / "sent.catproj", temp_directory / "returned.catproj"
    write_package(project, plan_package(project, PackageOptions()), sent_path)
    segment_edits.confirm_segment(project, segment_id, "Cierre la bandeja.")
    with open_project(sent_path, User("translator-b")) as package:
        segment_edits.confirm_segment(
            package, segment_id, "Cierra la bandeja.", SegmentDraft("Cerca bandeja.", "phrase")
        )
        package.memory.upsert_term("tray", "bandeja")
        interval = EditInterval("visit-1", segment_id, *package.user, "2026-03-02")
        effort_tracking.store_totals(package, interval, IntervalTotals(5000, text_keys=9))
        effort_tracking.store_events(
            package, interval.id, 1_772_400_000, [InputEvent(7, EventType.TEXT_CHANGED, 0, 0, "C")]
        )
        write_package(
            package, plan_package(package, PackageOptions(include_key_logs=True)), returned_path
        )
    return returned_path


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        write_released_files(Path(sys.argv[1]), Path(directory))
