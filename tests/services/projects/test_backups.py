import pytest
import sqlalchemy as sa

from cat_engine.drafts import Pair
from cat_tool.core.errors import UserError
from cat_tool.drafting.model_builder import get_model_store, read_build_record, rebuild_model
from cat_tool.services.editing.save_as import save_project_as
from cat_tool.services.editing.segment_edits import confirm_segment, save_target
from cat_tool.services.projects import backups
from cat_tool.services.projects.backups import create_backups, list_backups, restore_backup
from cat_tool.services.projects.lifecycle import open_project
from translations_db.errors import StorageError


@pytest.fixture
def project(project_factory):
    project = project_factory("One.\n\nTwo.\n")
    confirm_segment(project, project.get_segment_by_number(1).id, "Uno.")
    return project


def test_create_backups_rotates_old_backups(project):
    for _ in range(13):
        create_backups(project)
    assert (len(list_backups(project.path)), len(list_backups(project.memory.directory))) == (10, 1)


def test_restore_backup_preserves_corrupt_project_file(project):
    create_backups(project)
    project.close()
    corrupt_data = project.path.read_bytes()[:9000]
    project.path.write_bytes(corrupt_data)
    with pytest.raises(StorageError, match="corrupt"):
        open_project(project.path)
    with pytest.raises(StorageError, match="corrupt"):
        backups.create_project_backup(project.path)
    [backup] = list_backups(project.path)
    assert restore_backup(backup, project.path).read_bytes() == corrupt_data
    with open_project(project.path) as restored:
        assert (restored.get_segment_by_number(1).target, restored.warning_message) == (
            "Uno.",
            None,
        )


def test_restored_memory_receives_newer_confirmations(project):
    create_backups(project)
    confirm_segment(project, project.get_segment_by_number(2).id, "Dos.")
    directory = project.memory.directory
    with pytest.raises(UserError, match="in use"):
        restore_backup(list_backups(directory)[0], directory)
    project.close()
    restore_backup(list_backups(directory)[0], directory)
    with open_project(project.path) as reopened:
        assert [unit.target for unit in reopened.memory.stream_texts()] == ["Uno.", "Dos."]


@pytest.mark.parametrize(
    ("pragma", "expected_message"),
    [("max_page_count=1", "the disk is full"), ("query_only=ON", "read-only")],
)
def test_save_project_as_stores_unsaved_targets(project, tmp_path, pragma, expected_message):
    with project.database.open_connection() as connection:
        engine = connection.engine
    sa.event.listen(
        engine, "checkout", lambda connection, *_: connection.execute(f"PRAGMA {pragma}")
    )
    second, text = project.get_segment_by_number(2), "Dos. " * 5000
    with pytest.raises(StorageError, match=expected_message):
        save_target(project, second.id, text)
    assert project.get_segment_by_number(2) == second
    with open_project(save_project_as(project, tmp_path / "b.catproj", {second.id: text})) as copy:
        assert [row.target for row in copy.list_segments()] == ["Uno.", text]
        assert copy.memory.directory == project.memory.directory


CORRUPTING_STATEMENTS = [
    "UPDATE segments SET document_id = 'other'",
    "UPDATE segments SET tags = '[[1'",
    "UPDATE documents SET position = 'x'",
    "UPDATE history SET day = '2027-01-0='",
    "UPDATE history SET status = 'translatgd'",
]


@pytest.mark.parametrize("statement", CORRUPTING_STATEMENTS)
def test_create_backups_rejects_corrupt_project(project, statement):
    with project.database.begin_write() as connection:
        connection.exec_driver_sql(statement)
    with pytest.raises(StorageError, match=r"job-1\.catproj: the file is corrupt"):
        create_backups(project)
    assert list_backups(project.path) == []


def test_restore_memory_keeps_tuned_weights(project):
    directory = project.memory.directory
    create_backups(project)
    project.close()
    dev = [Pair(1, "One.", "Uno.")]
    weights = rebuild_model(
        directory, tune=True, dev_units=dev, progress=lambda *_: None
    ).tuned_weights
    assert weights
    restore_backup(list_backups(directory)[0], directory)
    assert not list(directory.rglob("model.bin"))
    assert (
        read_build_record(get_model_store(directory).get_current_directory()).tuned_weights
        == weights
    )
