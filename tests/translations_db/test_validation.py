"""Corruption detection, read-only access to older formats, and network shares."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import sqlalchemy as sa

from cat_tool.services.exchange.package_merge import merge_package
from cat_tool.services.projects.backups import (
    create_project_backup,
    list_backups,
    read_backup_totals,
    restore_backup,
)
from cat_tool.services.projects.lifecycle import open_project
from translations_db.connections import MEMORY_KIND, PROJECT_KIND
from translations_db.database import fetch_rows
from translations_db.errors import CorruptFileError, QueryError, ReadOnlyError
from translations_db.integrity import is_corrupt
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.memory.store import SQLiteMemory
from translations_db.project.store import ProjectFile


@pytest.fixture
def format_1_directory(tmp_path):
    return shutil.copytree(Path(__file__).parent / "released" / "format-1", tmp_path / "format 1")


@pytest.fixture
def protect_file(monkeypatch):
    """Return a function that makes SQLite open a path read-only; root ignores permissions."""

    def make_read_only(path):
        def connect_read_only(database_uri, **options):
            return original_connect(
                database_uri.replace(f"{path.name}?mode=rw", f"{path.name}?mode=ro"), **options
            )

        original_connect = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", connect_read_only)

    return make_read_only


def execute_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchone()


@pytest.mark.parametrize(
    "query",
    [
        sa.text("SELECT * FROM missing"),
        sa.text("SELECT missing FROM segments"),
        sa.text("SELECT source FROM segments").columns(source=sa.Date),
    ],
)
def test_invalid_query_on_valid_file_raises_query_error(format_1_directory, query):
    with (
        pytest.raises(QueryError) as raised,
        ProjectFile(format_1_directory / "job.catproj") as project,
        project.database.begin_read() as connection,
    ):
        fetch_rows(connection, query)
    assert "corrupt" not in str(raised.value)


@pytest.mark.parametrize("state", ["format 1", "snapshot", "upgraded"])
@pytest.mark.parametrize("statement", ["DROP TABLE comments", "ALTER TABLE segments DROP style"])
def test_missing_table_or_column_raises_corrupt_file_error(format_1_directory, statement, state):
    path = format_1_directory / "job.catproj"
    if state == "upgraded":
        ProjectFile(path).close()
    execute_sql(path, statement)
    with (
        pytest.raises(CorruptFileError),
        closing(ProjectFile(path, upgrade_file=state != "snapshot")) as project,
    ):
        project.list_segments()


def test_missing_memory_table_raises_corrupt_file_error(format_1_directory):
    execute_sql(format_1_directory / "memory" / "memory.sqlite", "DROP TABLE terms")
    with (
        closing(SQLiteMemoryReader(format_1_directory / "memory")) as memory,
        pytest.raises(CorruptFileError),
    ):
        memory.get_terms()


def test_is_corrupt_accepts_valid_format_1_files(format_1_directory):
    assert not is_corrupt(format_1_directory / "job.catproj", PROJECT_KIND)
    assert not is_corrupt(format_1_directory / "memory" / "memory.sqlite", MEMORY_KIND)


def test_read_only_format_1_project_opens_unchanged(format_1_directory, protect_file):
    path = format_1_directory / "job.catproj"
    content = path.read_bytes()
    protect_file(path)
    with open_project(path) as project:
        assert project.get_segment_by_number(1).target == "Abra la <1>tapa</1>."
        assert [comment.text for comment in project.list_comments()] == ["Polite form."]
        with pytest.raises(ReadOnlyError):
            project.set_setting("key", 1)
    assert path.read_bytes() == content


def test_snapshot_copy_has_current_format(format_1_directory, tmp_path):
    with ProjectFile(format_1_directory / "job.catproj", upgrade_file=False) as project:
        project.copy_file(tmp_path / "copy.catproj")
    assert execute_sql(format_1_directory / "job.catproj", "PRAGMA user_version") == (1,)
    assert execute_sql(tmp_path / "copy.catproj", "PRAGMA user_version") == (PROJECT_KIND.version,)


def test_merge_does_not_modify_format_1_package(format_1_directory):
    content = (format_1_directory / "package.catproj").read_bytes()
    with open_project(format_1_directory / "job.catproj") as project:
        merge_package(project, format_1_directory / "package.catproj")
    assert (format_1_directory / "package.catproj").read_bytes() == content


def test_format_1_backup_is_listed_and_restored_unchanged(format_1_directory):
    path = format_1_directory / "job.catproj"
    create_project_backup(path)
    [backup] = list_backups(path)
    content, totals = backup.path.read_bytes(), read_backup_totals(backup)
    assert execute_sql(backup.path, "PRAGMA user_version") == (1,)
    restore_backup(backup, path)
    with open_project(path) as project:
        assert (project.get_totals(), backup.path.read_bytes()) == (totals, content)


@pytest.mark.parametrize(
    ("file_system", "expected"),
    [("cifs", "delete"), ("nfs4", "delete"), ("fuse.sshfs", "delete"), ("ext4", "wal")],
)
def test_memory_on_network_share_disables_wal(tmp_path, monkeypatch, file_system, expected):
    share = tmp_path.resolve() / "share"
    mounts = [
        SimpleNamespace(mountpoint="/", fstype="ext4"),
        SimpleNamespace(mountpoint=str(share), fstype=file_system),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: mounts)
    SQLiteMemory.create_empty_memory(share / "created", "en", "es").close()
    with SQLiteMemory.create_empty_memory(tmp_path / "share 2", "en", "es") as memory:
        assert execute_sql(memory.path, "PRAGMA journal_mode") == ("wal",)
    memory.directory.rename(share / "moved")
    for name in "created", "moved":
        with SQLiteMemory(share / name) as memory:
            memory.upsert_term("lid", "tapa")
            assert execute_sql(memory.path, "PRAGMA journal_mode") == (expected,)
