# ruff: noqa: F811
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.metrics.settings import EffortSettings, write_settings
from cat_tool.services.editing import find_replace, segment_edits
from cat_tool.services.editing.split_join import join_segments, split_segment
from cat_tool.services.editing.undo_redo import redo_operation, undo_operation
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.exchange.merge_conflicts import list_conflicts, resolve_conflicts
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.projects.document_updates import add_documents, update_document
from cat_tool.services.reports import effort_tracking
from cat_tool.services.reports.effort_reports import build_report
from tests.services.exchange.package_helpers import (  # noqa: F401
    confirm_row,
    list_targets,
    project,
    record_interval,
    send_package,
    type_target,
)
from translations_db.effort.measurements import IntervalTotals
from translations_db.records.memory import UnitUpdate


def dump_database(project):
    with closing(sqlite3.connect(project.path)) as connection:
        return list(connection.iterdump())


def test_merge_applies_targets_and_effort_once(project, send_package):
    package = send_package(project)
    record_interval(package, 1)
    confirm_row(package, 1, "Abra la tapa.")
    type_target(package, 3, "Limpie el")
    segment_edits.add_comment(package, package.get_segment_by_number(3).id, "Which glass?")
    assert merge_package(project, package.path)[:2] == (2, 0)
    first_dump = dump_database(project)
    assert merge_package(project, package.path)[:2] == (0, 0)
    assert dump_database(project) == first_dump
    assert list_targets(project) == ["Abra la tapa.", "", "Limpie el", ""]
    assert [unit.target for unit in project.memory.stream_texts()] == ["Abra la tapa."]
    assert [comment.text for comment in project.list_comments()] == ["Which glass?"]
    [(person, metrics)] = build_report([project]).compute_groups("person")
    assert (person, metrics["keystrokes"], metrics["hter"]) == ("translator-b", 9, 0.75)


@pytest.mark.parametrize("as_package", [False, True])
def test_merge_applies_successive_return_packages(project, send_package, as_package):
    package = send_package(project)
    for apply_edit, text in (
        (type_target, "Abra"),
        (type_target, "Abra la"),
        (confirm_row, "Sí."),
        (confirm_row, "No."),
    ):
        apply_edit(package, 1, text)
        assert merge_package(project, (send_package(package) if as_package else package).path)[
            :2
        ] == (1, 0)
        assert list_targets(project)[0] == text


def test_merge_ignores_older_return_package(project, send_package):
    package = send_package(project)
    confirm_row(package, 1, "Primera.")
    older_package = send_package(package)
    confirm_row(package, 1, "Segunda.")
    merge_package(project, package.path)
    assert merge_package(project, older_package.path)[:2] == (0, 0)
    assert list_targets(project)[0] == "Segunda."


@pytest.mark.parametrize("initial_edit", [type_target, confirm_row])
def test_merge_applies_one_sided_change_without_conflict(project, send_package, initial_edit):
    initial_edit(project, 1, "Antes.")
    initial_edit(project, 2, "Antes.")
    package = send_package(project)
    confirm_row(project, 1, "Mía.")
    confirm_row(package, 2, "Suya.")
    for side in project, package:
        confirm_row(side, 3, "Igual.")
    assert merge_package(project, package.path)[:2] == (1, 0)
    assert list_targets(project) == ["Mía.", "Suya.", "Igual.", ""]


@pytest.mark.parametrize("local_edit", [type_target, confirm_row])
@pytest.mark.parametrize("take_returned", [False, True])
def test_conflict_keeps_both_versions_until_resolved(
    project, send_package, local_edit, take_returned
):
    package = send_package(project)
    local_edit(project, 1, "Mía.")
    confirm_row(package, 1, "Suya.")
    assert [merge_package(project, package.path)[:2] for _ in range(2)] == [(0, 1)] * 2
    [conflict] = list_conflicts(project)
    assert [side[0].target for side in conflict.block] == ["Mía.", "Suya."]
    resolve_conflicts(project, [conflict.id], take_returned)
    assert merge_package(project, package.path)[:2] == (0, 0)
    segment = project.get_segment_by_number(1)
    assert segment.target == ("Suya." if take_returned else "Mía.")
    assert {segment.target, *(item.target for item in project.list_history(segment.id))} == {
        "Mía.",
        "Suya.",
    }
    assert ("Suya." in [unit.target for unit in project.memory.stream_texts()]) == take_returned


def test_merge_detects_conflict_between_translators(project, send_package):
    first_package, second_package = send_package(project), send_package(project, "translator-c")
    confirm_row(first_package, 1, "Una.")
    confirm_row(second_package, 1, "Otra.")
    merge_package(project, first_package.path)
    assert merge_package(project, second_package.path)[:2] == (0, 1)


def test_merge_preserves_local_correction(project, send_package):
    package = send_package(project)
    confirm_row(package, 1, "Suya.")
    merge_package(project, package.path)
    confirm_row(project, 1, "Corregida.")
    assert merge_package(project, package.path)[:2] == (0, 0)
    confirm_row(package, 1, "Otra vez.")
    assert merge_package(project, package.path)[:2] == (0, 1)
    assert list_targets(project)[0] == "Corregida."


def test_merge_applies_splits_and_joins(project, send_package, tmp_path):
    package = send_package(project)
    record_interval(package, 2)
    join_segments(package, package.get_segment_by_number(1).id)
    split_segment(package, package.get_segment_by_number(2).id, 6)
    for number, text in enumerate(["Abra y saque.", "Limpie", "el cristal.", "Cierre."], 1):
        confirm_row(package, number, text)
    assert merge_package(project, package.path)[:2] == (4, 0)
    assert merge_package(project, package.path)[:2] == (0, 0)
    [exported] = export_documents(project, tmp_path / "out")
    assert exported.read_text("utf-8") == "Abra y saque.\n\nLimpie el cristal.\n\nCierre."
    assert build_report([project]).totals["active_seconds"] == 5


def test_incoming_join_conflicts_with_local_edit(project, send_package):
    package = send_package(project)
    confirm_row(project, 2, "Saque la hoja.")
    join_segments(package, package.get_segment_by_number(1).id)
    confirm_row(package, 1, "Abra y saque.")
    assert merge_package(project, package.path)[:2] == (0, 1)
    resolve_conflicts(project, [list_conflicts(project)[0].id], take_returned=True)
    assert list_targets(project) == ["Abra y saque.", "", ""]
    assert [unit.target for unit in project.memory.stream_texts()] == ["Abra y saque."]


def test_merge_stores_edit_of_changed_source_as_conflict(project, send_package, tmp_path):
    package = send_package(project)
    confirm_row(package, 3, "Limpie el cristal.")
    confirm_row(package, 4, "Cierre la tapa.")
    (tmp_path / "guide.txt").write_text("New start.\n\nDry the glass.\n\nClose the lid.")
    update_document(project, project.list_documents()[0].id, tmp_path / "guide.txt")
    assert [merge_package(project, package.path)[:2] for _ in range(2)] == [(1, 1), (0, 1)]
    assert list_targets(project) == ["", "", "Cierre la tapa."]
    assert list_conflicts(project)[0].block.incoming[0].target == "Limpie el cristal."


def test_merge_counts_open_interval_once(project, send_package):
    package = send_package(project)
    open_interval = record_interval(package, 1, duration_ms=2000)
    merge_package(project, package.path)
    effort_tracking.store_totals(package, open_interval, IntervalTotals(7000))
    merge_package(project, package.path)
    assert build_report([project]).totals["active_seconds"] == 7


def test_range_package_excludes_unselected_data(project, send_package, tmp_path):
    (tmp_path / "secret.txt").write_text("Unannounced product. " * 500)
    add_documents(project, [tmp_path / "secret.txt"])
    confirm_row(project, 1, "Reservado.")
    write_settings(project, EffortSettings(price=0.1234, currency="ZZZ"))
    project.memory.upsert_units(
        [UnitUpdate("a", "Clean the glass now.", "Limpie."), UnitUpdate("b", "Far.", "Lejos.")]
    )
    project.memory.upsert_term("Glass", "cristal")
    project.memory.upsert_term("sheet", "pliego")
    package = send_package(project, first_number=3, last_number=3)
    assert [(item.number, item.source) for item in package.list_segments()] == [
        (1, "Clean the glass.")
    ]
    assert [unit.target for unit in package.memory.stream_texts()] == ["Limpie."]
    assert [term.target for term in package.memory.get_terms()] == ["cristal"]
    for excluded_text in (
        "Unannounced",
        "secret",
        "Reservado",
        "Open the lid",
        "Lejos",
        "pliego",
        "ZZZ",
    ):
        assert excluded_text.encode() not in package.path.read_bytes()
    confirm_row(package, 1, "Limpie el cristal.")
    assert not plan_package(package, PackageOptions()).complete_documents
    merge_package(project, send_package(package).path)
    assert list_targets(project)[2] == "Limpie el cristal."


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [("part", "expected the extension"), ("x/a.catproj", "does not exist")],
)
def test_package_command_rejects_invalid_path(project, tmp_path, name, expected_message):
    result = CliRunner().invoke(root_group, ["package", str(project.path), str(tmp_path / name)])
    assert (result.exit_code, expected_message in result.stderr) == (1, True)


def test_key_logs_are_opt_in_and_previewed(project, send_package, monkeypatch, tmp_path):
    package = send_package(project)
    record_interval(package, 1)
    package.memory.upsert_units([UnitUpdate("own", "Close the lid.", "De otro cliente.")])
    assert "you deleted: ¡qué lata!" in "".join(
        plan_package(package, PackageOptions(include_key_logs=True)).describe_contents()
    )
    without_keys, with_keys = send_package(package), send_package(package, include_key_logs=True)
    assert b"De otro cliente" not in without_keys.path.read_bytes()
    monkeypatch.setenv("CAT_TOOL_HOME", str(tmp_path / "manager"))
    for returned, interval_count in (without_keys, 0), (with_keys, 1):
        merge_package(project, returned.path)
        assert (
            len(effort_tracking.read_interval_events(project, project.get_segment_by_number(1).id))
            == interval_count
        )
    effort_tracking.delete_key_logs(project)
    assert not effort_tracking.read_interval_events(project, project.get_segment_by_number(1).id)


def set_newer_version(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version=99")


def truncate_file(path):
    path.write_bytes(path.read_bytes()[:-9000])


def overwrite_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:20_000] + b"\xff" * 30_000 + data[50_000:])


def corrupt_column(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("UPDATE confirmations SET score = 'x'")


def change_project_uid(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("""UPDATE settings SET value = '"other"' WHERE key = 'uid'""")


@pytest.mark.parametrize(
    ("corrupt_package", "expected_message"),
    [
        (set_newer_version, "newer version"),
        (truncate_file, "sent again"),
        (overwrite_pages, "corrupt"),
        (corrupt_column, "sent again"),
        (change_project_uid, "another"),
    ],
)
def test_merge_rejects_invalid_package_without_changes(
    project, send_package, tmp_path, corrupt_package, expected_message
):
    package = send_package(project)
    confirm_row(package, 1, "Abra la tapa.")
    corrupt_package(returned := shutil.copy(package.path, tmp_path / "back.catproj"))
    before = project.path.read_bytes()
    result = CliRunner().invoke(root_group, ["merge", str(project.path), str(returned)])
    [line] = result.stderr.splitlines()
    assert (result.exit_code, "back.catproj" in line, expected_message in line) == (1, True, True)
    assert project.path.read_bytes() == before


def test_package_and_merge_commands_round_trip(project, tmp_path):
    def run_command(*arguments):
        return CliRunner().invoke(root_group, list(map(str, arguments)), catch_exceptions=False)

    output_path = tmp_path / "out.catproj"
    assert (
        "2 segments"
        in run_command(
            "package", project.path, output_path, "--segments", "2-3", "--preview"
        ).stdout
    )
    assert run_command("package", project.path, output_path, "--segments", "2-9").exit_code == 1
    assert not output_path.exists()
    assert [run_command("package", project.path, output_path).exit_code for _ in range(2)] == [0, 1]
    run_command("confirm", output_path, 1, "Suya.")
    confirm_row(project, 1, "Mía.")
    assert "returned: Suya." in run_command("merge", project.path, output_path).stdout
    assert run_command("merge", project.path, output_path, "--keep", "returned").stdout == ""
    assert list_targets(project)[0] == "Suya."


def test_merge_propagates_undo_and_redo_to_report(project, send_package):
    def merge_and_get_target():
        merge_package(project, package.path)
        return build_report([project]).find_edit(0)[1]

    package = send_package(project)
    confirm_row(package, 1, "Abre el archivo.")
    find_replace.apply_replacements(
        package,
        find_replace.preview_replacements(package, find_replace.SearchQuery("archivo"), "fichero"),
    )
    assert merge_and_get_target() == "Abre el fichero."
    undo_operation(package)
    assert merge_and_get_target() == "Abre el archivo."
    redo_operation(package)
    assert merge_and_get_target() == "Abre el fichero."
