# ruff: noqa: F811
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from cat_tool.cli.main import root_group
from cat_tool.services.exchange.merge_conflicts import count_conflicts
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.exchange.term_changes import record_term_changes
from cat_tool.services.memories.memory_operations import create_memory
from cat_tool.services.projects.lifecycle import open_project
from tests.services.exchange.package_helpers import project, send_package  # noqa: F401

FORMAT_1_DIRECTORY = Path(__file__).parents[2] / "translations_db" / "released" / "format-1"


def list_terms(project):
    return sorted((term.source, term.target) for term in project.memory.get_terms())


def set_term_target(project, target):
    project.memory.update_term(project.memory.get_terms()[0]._replace(target=target))


def run_merge(project, package, *options):
    arguments = ["merge", str(project.path), str(package.path), *options]
    return CliRunner().invoke(root_group, arguments, catch_exceptions=False)


@pytest.mark.parametrize("matches", [None, True])
def test_added_and_changed_terms_are_merged_once(project, send_package, matches):
    project.memory.upsert_term("lid", "cubierta")
    package = send_package(project)
    set_term_target(package, "tapa")
    package.memory.upsert_term("glass", "vaso", forbidden=True, note="not for drinking")
    returned = send_package(package, include_matches=matches)
    output = run_merge(project, returned).stderr
    assert "lid: cubierta → tapa" in output
    assert "glass: vaso (forbidden; not for drinking)" in output
    assert list_terms(project) == [("glass", "vaso"), ("lid", "tapa")]
    project.memory.delete_terms(term.id for term in project.memory.get_terms())
    assert merge_package(project, returned.path) == (0, 0, [], 0, 0)
    assert list_terms(project) == []


def test_unchanged_term_does_not_revert_local_change(project, send_package):
    project.memory.upsert_term("lid", "cubierta")
    package = send_package(project)
    set_term_target(project, "tapa")
    assert merge_package(project, send_package(package, include_matches=True).path) == (
        0,
        0,
        [],
        0,
        0,
    )
    assert list_terms(project) == [("lid", "tapa")]


@pytest.mark.parametrize(("keep", "expected"), [("mine", "tapadera"), ("returned", "tapa")])
def test_term_changed_on_both_sides_becomes_conflict(project, send_package, keep, expected):
    project.memory.upsert_term("lid", "cubierta")
    package = send_package(project)
    set_term_target(project, "tapadera")
    set_term_target(package, "tapa")
    returned = send_package(package)
    conflict = "conflict in term lid\n  mine: tapadera\n  returned: tapa\n"
    assert run_merge(project, returned).stdout == conflict
    assert (list_terms(project), count_conflicts(project)) == ([("lid", "tapadera")], 1)
    assert run_merge(project, returned, "--keep", keep).stdout == ""
    assert (list_terms(project), count_conflicts(project)) == ([("lid", expected)], 0)


def test_deleted_term_becomes_conflict(project, send_package):
    term_id = project.memory.upsert_term("lid", "cubierta")
    package = send_package(project)
    package.memory.delete_terms([term_id])
    assert merge_package(project, send_package(package).path).term_conflict_count == 1
    assert list_terms(project) == [("lid", "cubierta")]


def test_forwarded_package_preserves_term_changes(project, send_package):
    translation = send_package(project)
    translation.memory.upsert_term("lid", "cubierta")
    review = send_package(translation, "reviewer-c")
    set_term_target(review, "tapa")
    assert merge_package(project, send_package(review).path).term_conflict_count == 0
    assert list_terms(project) == [("lid", "tapa")]


def test_terms_from_non_private_memory_are_opt_in(project, send_package, tmp_path):
    package = send_package(project)
    with create_memory(tmp_path / "personal", "en", "es") as memory:
        memory.import_terms([("lid", "tapa", False, ""), ("rotor", "zorbex", False, "")])
    package.switch_memory(tmp_path / "personal")
    record_term_changes(package)
    for path in package.path, send_package(package).path:
        summary = merge_package(project, path)
        assert not summary.term_changes
        assert "terms left in the sender's memory: 1" in str(summary)
        assert b"zorbex" not in path.read_bytes()
    merge_package(project, send_package(package, include_terms=True).path)
    assert list_terms(project) == [("lid", "tapa")]


def test_merge_imports_terms_from_format_1_package(tmp_path):
    directory = shutil.copytree(FORMAT_1_DIRECTORY, tmp_path / "copy")
    with closing(sqlite3.connect(directory / "package.catproj")) as connection, connection:
        connection.execute("""UPDATE settings SET value = '{"a":[],"b":[]}' WHERE key = 'handed'""")
    with open_project(directory / "job.catproj") as project:
        merge_package(project, directory / "package.catproj")
        assert list_terms(project) == [("lid", "tapa")]
        set_term_target(project, "cubierta")
        assert merge_package(project, directory / "package.catproj").term_conflict_count == 0


def test_working_file_includes_imported_terms(project, send_package, tmp_path):
    package = send_package(project)
    (tmp_path / "terms.csv").write_text("en,es\nlid,tapa\n")
    arguments = ["memory", "terms", str(package.memory.directory), str(tmp_path / "terms.csv")]
    CliRunner().invoke(root_group, arguments, catch_exceptions=False)
    assert "lid: tapa" in run_merge(project, package).stderr
    assert list_terms(project) == [("lid", "tapa")]
    assert not merge_package(project, send_package(package).path).term_changes


def test_working_file_omits_term_that_was_added_and_deleted(project, send_package):
    package = send_package(project)
    term_id = package.memory.upsert_term("lid", "tapa")
    record_term_changes(package)
    package.memory.delete_terms([term_id])
    record_term_changes(package)
    assert merge_package(project, package.path) == (0, 0, [], 0, 0)


@pytest.mark.parametrize("is_repackaged", [False, True])
def test_working_file_keeps_terms_on_another_computer(
    project, send_package, tmp_path, monkeypatch, is_repackaged
):
    package = send_package(project)
    package.memory.upsert_term("lid", "tapa")
    record_term_changes(package)
    with monkeypatch.context() as patch:
        patch.setenv("CAT_TOOL_HOME", str(tmp_path / "other"))
        with open_project(package.path) as review:
            review.memory.upsert_term("glass", "cristal")
            record_term_changes(review)
            path = send_package(review).path if is_repackaged else review.path
    merge_package(project, path)
    assert list_terms(project) == [("glass", "cristal"), ("lid", "tapa")]
