"""Raw key events. Stored locally, because they reveal deleted text and working hours."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from translations_db import database
from translations_db.connections import FileKind
from translations_db.schema.key_log_tables import logs, metadata
from translations_db.validation import validate_file

KEY_LOG_KIND = FileKind("key log", 0x4341544B, 1, "DELETE")


class IntervalLog(NamedTuple):
    """The serialized key events of one edit interval."""

    interval_id: str
    start_time: float  # Unix seconds
    events: bytes


class KeyLog:
    def __init__(self, path: Path) -> None:
        validate_file(path, KEY_LOG_KIND)
        self.path = path
        self._database = database.Database(path, KEY_LOG_KIND)

    def upsert_log(self, project_uid: str, log: IntervalLog) -> None:
        with self._database.begin_write() as connection:
            connection.execute(logs.insert().prefix_with("OR REPLACE").values((*log, project_uid)))

    def list_logs(self, interval_ids: Iterable[str]) -> list[IntervalLog]:
        with self._database.begin_read() as connection:
            return read_logs(connection, logs, interval_ids)

    def delete_project_logs(self, project_uid: str) -> None:
        with self._database.begin_write() as connection:
            connection.execute(logs.delete().where(logs.c.project_uid == project_uid))

    def close(self) -> None:
        self._database.close()


def create_key_log(path: Path) -> None:
    database.create_database(path, KEY_LOG_KIND, metadata)
    path.chmod(0o600)


def read_logs(
    connection: sa.Connection, table: sa.Table, interval_ids: Iterable[str]
) -> list[IntervalLog]:
    query = sa.select(*table.c["visit_id", "started", "events"])
    query = query.where(database.build_in_clause(table.c.visit_id, interval_ids))
    return list(map(IntervalLog._make, connection.execute(query)))
