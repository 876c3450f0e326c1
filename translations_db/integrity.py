"""Full-file corruption scan. SQLite has no checksums, so values are checked by type."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from translations_db.connections import MEMORY_KIND, PROJECT_KIND, FileKind, connect_file
from translations_db.errors import convert_sqlite_error
from translations_db.schema import memory_tables, project_tables

_METADATA_BY_KIND = {PROJECT_KIND: project_tables.metadata, MEMORY_KIND: memory_tables.metadata}
_COLUMN_NAMES_QUERY = "SELECT name FROM pragma_table_info(?)"
_ORPHANED_SEGMENTS_QUERY = (
    "SELECT 1 FROM segments WHERE document_id NOT IN (SELECT id FROM documents)"
)
_STORAGE_CLASSES = {sa.Integer: "'integer', 'real'", sa.Boolean: "'integer'", sa.Text: "'text'"}


def is_corrupt(path: Path, kind: FileKind) -> bool:
    """Return whether the file at `path` is corrupt.

    The scan reads every row, so use it only for backups, merges and diagnosis.
    """
    try:
        with closing(connect_file(path, kind)) as connection:
            if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return True
            if kind not in _METADATA_BY_KIND:
                return False
            schema = _get_expected_schema(connection, kind)
            for table, expected_columns in schema.items():
                rows = connection.execute(_COLUMN_NAMES_QUERY, (table,))
                if expected_columns - {name for (name,) in rows}:
                    return True
            queries = _build_corruption_queries(kind, schema)
            return any(connection.execute(query).fetchone() for query in queries)
    except sqlite3.Error as error:
        raise convert_sqlite_error(path, error) from error


def _get_expected_schema(connection: sqlite3.Connection, kind: FileKind) -> dict[str, set[str]]:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version < kind.version:
        from translations_db.migrations.upgrades import build_schema

        return build_schema(kind, version)
    return {name: set(table.c.keys()) for name, table in _METADATA_BY_KIND[kind].tables.items()}


def _build_corruption_queries(kind: FileKind, schema: dict[str, set[str]]) -> Iterator[str]:
    """Yield queries that return a row only if a stored value is invalid."""
    for name, table in _METADATA_BY_KIND[kind].tables.items():
        if columns := [column for column in table.c if column.name in schema.get(name, ())]:
            condition = " OR ".join(map(_build_invalid_value_condition, columns))
            yield f"SELECT 1 FROM {name} WHERE {condition}"
    if kind is PROJECT_KIND:
        yield _ORPHANED_SEGMENTS_QUERY


def _build_invalid_value_condition(column: sa.Column[Any]) -> str:
    name, column_type = f"[{column.name}]", column.type
    if isinstance(column_type, sa.Enum):
        is_valid = f"{name} IN ({', '.join(map(repr, column_type.enums))})"
    elif isinstance(column_type, sa.Date):
        is_valid = f"date({name}) IS {name}"
    elif isinstance(column_type, sa.JSON | sa.TypeDecorator):
        is_valid = f"json_valid({name})"
    elif storage_classes := _STORAGE_CLASSES.get(type(column_type)):
        is_valid = f"typeof({name}) IN ({storage_classes})"
    else:
        return "0"
    return f"({name} IS NOT NULL AND NOT {is_valid})"
