"""Copied, moved and recreated projects, their memories and their backups."""

import shutil

import pytest
from click.testing import CliRunner

from cat_tool.cli.memory_use import run_memory_use
from cat_tool.services.editing.save_as import save_project_as
from cat_tool.services.editing.segment_edits import confirm_segment, reject_segment, save_target
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.memories.memory_operations import create_memory, list_memories
from cat_tool.services.projects.backups import (
    create_memory_backup,
    create_project_backup,
    list_backups,
    restore_backup,
)
from cat_tool.services.projects.document_updates import update_document
from cat_tool.services.projects.lifecycle import create_project, open_project
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.memory.store import SQLiteMemory


@pytest.fixture
def original_path(tmp_path):
    """Return a project linked to the memory `right`, with segment 1 confirmed.

    An empty memory `wrong` is also created.
    """
    for name in "right", "wrong":
        create_memory(tmp_path / name, "en", "es").close()
    (tmp_path / "a.txt").write_text("One.\n\nTwo.\n")
    path = create_project(tmp_path / "a.catproj", [tmp_path / "a.txt"], memory=tmp_path / "right")
    confirm_segment_in_file(path, 1, "Uno.")
    return path


@pytest.fixture
def list_targets(tmp_path):
    def read_memory(name):
        with SQLiteMemoryReader(tmp_path / name) as memory:
            return sorted(unit.target for unit in memory.stream_texts())

    return read_memory


def confirm_segment_in_file(path, number, text):
    with open_project(path) as project:
        confirm_segment(project, project.get_segment_by_number(number).id, text)


def switch_memory(path, name, *options):
    result = CliRunner().invoke(run_memory_use, [str(path.parent / name), str(path), *options])
    assert result.exit_code == 0, result.exception
    return result.stderr


def copy_project(path, name="b.catproj"):
    return shutil.copy2(path, path.with_name(name))


def move_project_across_drives(path, destination):
    shutil.copy2(path, destination)
    path.unlink()


def test_switching_copy_keeps_original_link(original_path, list_targets):
    switch_memory(copy_project(original_path), "wrong", "--take-back")
    confirm_segment_in_file(original_path, 2, "Dos.")
    assert (list_targets("right"), list_targets("wrong")) == (["Dos.", "Uno."], ["Uno."])


def test_switching_original_keeps_link_of_unopened_copy(original_path, list_targets):
    copy = copy_project(original_path)
    switch_memory(original_path, "wrong")
    confirm_segment_in_file(copy, 2, "Dos.")
    assert (list_targets("right"), list_targets("wrong")) == (["Dos.", "Uno."], ["Uno."])


@pytest.mark.parametrize("rename_original", [False, True])
def test_copy_does_not_replace_units_of_original(original_path, list_targets, rename_original):
    copy = copy_project(original_path)
    if rename_original:
        original_path = original_path.rename(original_path.with_name("c.catproj"))
    confirm_segment_in_file(copy, 1, "Copia.")
    confirm_segment_in_file(copy, 1, "Copia 2.")
    assert list_targets("right") == ["Copia 2.", "Uno."]
    with open_project(copy) as project:
        reject_segment(project, project.get_segment_by_number(1).id, "")
    confirm_segment_in_file(original_path, 1, "Una.")
    assert list_targets("right") == ["Una."]


def test_read_only_copy_has_separate_settings(original_path, tmp_path):
    copy = copy_project(original_path)
    with copy.open("r+b") as stream:
        stream.seek(18)  # SQLite only reads a file of this write version; root would ignore chmod
        stream.write(b"\3")
    with open_project(copy) as project:
        project.set_references([tmp_path / "wrong"])
    with open_project(original_path) as project, open_project(copy) as reopened:
        assert (len(project.references), len(reopened.references)) == (0, 1)


@pytest.mark.parametrize("move", [shutil.move, move_project_across_drives])
def test_moved_project_keeps_units_and_backups(original_path, tmp_path, list_targets, move):
    create_project_backup(original_path)
    (tmp_path / "archive").mkdir()
    moved = tmp_path / "archive" / "renamed.catproj"
    move(original_path, moved)
    create_project(original_path, [tmp_path / "a.txt"], "en", "es")
    assert (len(list_backups(moved)), list_backups(original_path)) == (1, [])
    confirm_segment_in_file(moved, 1, "Una.")
    assert list_targets("right") == ["Una."]


def test_save_project_as_transfers_identity(original_path, tmp_path, list_targets):
    with open_project(original_path) as project:
        save_project_as(project, tmp_path / "b.catproj", {})
    confirm_segment_in_file(tmp_path / "b.catproj", 1, "Una.")
    assert list_targets("right") == ["Una."]


def test_copy_creates_and_merges_packages(original_path, tmp_path, list_targets):
    package = tmp_path / "out.catproj"
    with open_project(copy_project(original_path)) as copy:
        save_target(copy, copy.get_segment_by_number(2).id, "Do")
        write_package(copy, plan_package(copy, PackageOptions()), package)
        confirm_segment_in_file(package, 2, "Dos.")
        assert list_targets("right") == ["Uno."]
        assert merge_package(copy, package)[:2] == (1, 0)
    assert list_targets("right") == ["Dos.", "Uno."]


def test_copy_has_separate_backups_and_keeps_identity_on_restore(original_path, list_targets):
    create_project_backup(original_path)
    copy = copy_project(original_path)
    assert list_backups(copy) == []
    create_project_backup(copy)
    switch_memory(copy, "wrong")
    restore_backup(list_backups(copy)[0], copy)
    confirm_segment_in_file(copy, 1, "Copia.")
    assert (list_targets("right"), list_targets("wrong")) == (["Uno."], ["Copia."])


@pytest.mark.parametrize("has_owner_record", [True, False])
def test_new_project_at_same_path_has_no_backups(original_path, tmp_path, has_owner_record):
    create_project_backup(original_path)
    original_path.unlink()
    [backup] = list_backups(original_path)
    if not has_owner_record:  # as release 0.1.0 left it
        backup.path.with_name("owner.json").unlink()
    create_project(original_path, [tmp_path / "a.txt"], "en", "es")
    assert list_backups(original_path) == []
    original_path.write_bytes(b"corrupt")
    assert list_backups(original_path) == []


def test_memory_backups_are_matched_by_identity(original_path, tmp_path):
    create_memory_backup(tmp_path / "right")
    assert list_backups(shutil.copytree(tmp_path / "right", tmp_path / "copy")) == []
    (tmp_path / "right").rename(tmp_path / "moved")
    create_memory(tmp_path / "right", "en", "es").close()
    assert (list_backups(tmp_path / "right"), len(list_backups(tmp_path / "moved"))) == ([], 1)


def test_relinking_previous_memory_deletes_all_project_units(original_path, tmp_path, list_targets):
    second_project = create_project(
        tmp_path / "o.catproj", [tmp_path / "a.txt"], memory=tmp_path / "wrong"
    )
    confirm_segment_in_file(second_project, 1, "Otro.")
    assert switch_memory(original_path, "wrong").splitlines() == [
        "Confirmed segments to copy into the memory “wrong”: 1.",
        "Pairs of this project that stay in the memory “right”: 1.",
    ]
    confirm_segment_in_file(original_path, 2, "Dos.")
    (tmp_path / "a.txt").write_text("Two.\n")
    with open_project(original_path) as project:
        update_document(project, project.list_documents()[0].id, tmp_path / "a.txt")
    assert "remove from the memory “wrong”: 2." in switch_memory(original_path, "right")
    assert (list_targets("right"), list_targets("wrong")) == (["Dos.", "Uno."], ["Otro."])


def test_restore_memory_reapplies_unit_deletion(original_path, tmp_path, list_targets):
    switch_memory(original_path, "wrong")
    create_memory_backup(tmp_path / "wrong")
    switch_memory(original_path, "right")
    restore_backup(list_backups(tmp_path / "wrong")[0], tmp_path / "wrong")
    assert list_targets("wrong") == []


def test_unit_deletion_can_be_forced_or_skipped(original_path, list_targets):
    switch_memory(original_path, "wrong", "--take-back")
    assert (list_targets("right"), list_targets("wrong")) == ([], ["Uno."])
    switch_memory(original_path, "right", "--keep")
    assert (list_targets("right"), list_targets("wrong")) == (["Uno."], ["Uno."])


def test_unit_deletion_from_unavailable_memory_is_retried(original_path, tmp_path, list_targets):
    switch_memory(original_path, "wrong")
    (tmp_path / "wrong").rename(tmp_path / "unplugged")
    switch_memory(original_path, "right")
    (tmp_path / "unplugged").rename(tmp_path / "wrong")
    open_project(original_path).close()
    assert list_targets("wrong") == []


def test_open_project_detects_switch_by_other_process(original_path, list_targets):
    switch_memory(original_path, "wrong")
    with open_project(original_path) as project:
        switch_memory(original_path, "right")
        confirm_segment(project, project.get_segment_by_number(2).id, "Dos.")
    assert (list_targets("right"), list_targets("wrong")) == (["Dos.", "Uno."], [])


def test_restore_memory_does_not_replay_deleted_unit(original_path, tmp_path, list_targets):
    with SQLiteMemory(tmp_path / "right") as memory:
        memory.delete_units([memory.find_exact_matches("One.")[0].id])
    create_memory_backup(tmp_path / "right")
    confirm_segment_in_file(original_path, 2, "Dos.")
    restore_backup(list_backups(tmp_path / "right")[0], tmp_path / "right")
    for path in copy_project(original_path), original_path:
        open_project(path).close()
    assert "Uno." not in list_targets("right")
    assert "Dos." in list_targets("right")


def test_project_stays_writable_during_memory_write(original_path, monkeypatch):
    with open_project(original_path) as project:
        write_units = project.memory.upsert_units

        def write_units_and_acquire_project_lock(updates, wait):
            write_units(updates, wait)
            with project.database.begin_write(blocking=False):
                lock_results.append(True)

        lock_results = []
        monkeypatch.setattr(project.memory, "upsert_units", write_units_and_acquire_project_lock)
        confirm_segment(project, project.get_segment_by_number(2).id, "Dos.")
        assert (lock_results, project.has_outbox_entries()) == ([True], False)


def test_create_project_reuses_memory_by_client_name(tmp_path):
    (tmp_path / "a.txt").write_text("One.")
    for name in "Acme", "acme":
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.catproj"
        create_project(path, [tmp_path / "a.txt"], "en", "es", memory_name=name)
    assert [memory.name for memory in list_memories()] == ["Acme"]
