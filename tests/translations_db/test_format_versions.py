import sqlite3
from contextlib import closing

import pytest

from translations_db import database
from translations_db.connections import MEMORY_KIND, PROJECT_KIND
from translations_db.errors import StorageError
from translations_db.key_log import KEY_LOG_KIND
from translations_db.migrations.new_revision import METADATA_BY_KIND
from translations_db.project.store import ProjectFile, create_project_file
from translations_db.validation import validate_file


def execute_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def read_schema(path):
    with closing(sqlite3.connect(path)) as connection:
        statements = connection.execute("SELECT name, sql FROM sqlite_master").fetchall()
        # ALTER TABLE appends a column with other whitespace than CREATE TABLE has.
        normalized = {name: sql and "".join(sql.split()) for name, sql in statements}
        return normalized, connection.execute("PRAGMA user_version").fetchone()


@pytest.mark.parametrize(
    "kind", [PROJECT_KIND, MEMORY_KIND, KEY_LOG_KIND], ids=lambda kind: kind.name
)
def test_migrated_schema_equals_created_schema(tmp_path, kind):
    database.create_database(tmp_path / "new", kind, METADATA_BY_KIND[kind.name])
    execute_script(tmp_path / "old", f"PRAGMA application_id={kind.application_id}")
    validate_file(tmp_path / "old", kind)
    assert read_schema(tmp_path / "old") == read_schema(tmp_path / "new")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version=99", "newer version of cat-tool .project format 99"),
        ("PRAGMA application_id=0", "not a cat-tool project"),
        ("CREATE VIEW extra AS SELECT 1", "not a cat-tool project"),
        ("UPDATE settings SET value = '{'", "corrupt"),
    ],
)
def test_unsupported_project_is_rejected_and_unmodified(tmp_path, script, message):
    path = tmp_path / "a.catproj"
    create_project_file(path, "en", "es")
    execute_script(path, script)
    before = path.read_bytes()
    with pytest.raises(StorageError, match=message):
        ProjectFile(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"Dear translator,\n" * 100])
def test_non_sqlite_file_is_rejected_and_unmodified(tmp_path, content):
    (tmp_path / "a.catproj").write_bytes(content)
    with pytest.raises(StorageError, match=r"a\.catproj: is not a cat-tool project"):
        ProjectFile(tmp_path / "a.catproj")
    assert (tmp_path / "a.catproj").read_bytes() == content
