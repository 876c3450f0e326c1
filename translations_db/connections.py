"""SQLite file kinds, and connections that are safe for untrusted files.

This module does not import SQLAlchemy, which takes a third of the engine's startup time budget.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from translations_db.errors import convert_sqlite_error, create_corruption_error
from translations_db.network import is_on_network_share
from translations_db.normalization import fold_text
from translations_db.records.memory import MEMORY_FORMAT_VERSION

BUSY_TIMEOUT_SECONDS = 30.0


class FileKind(NamedTuple):
    """The header values and journal mode of one type of SQLite file."""

    name: str
    application_id: int
    version: int  # the current format version, equal to the latest Alembic revision
    journal_mode: str


# No WAL: projects are emailed and synchronized, so the main file must be self-contained.
PROJECT_KIND = FileKind("project", 0x43415450, 2, "DELETE")
# WAL: training reads a memory for minutes, and must not block a confirmation.
MEMORY_KIND = FileKind("memory", 0x4341544D, MEMORY_FORMAT_VERSION, "WAL")


def connect_file(path: Path, kind: FileKind) -> sqlite3.Connection:
    """Open the existing file at `path` in autocommit mode; callers begin transactions."""
    # SQLite accepts a Windows UNC path only with the host in the URI's path component.
    uri_path = path.absolute().as_uri().removeprefix("file://")
    uri_path = uri_path if uri_path.startswith("/") else f"//{uri_path}"
    try:
        return connect_uri(f"file://{uri_path}?mode=rw", path)
    except sqlite3.OperationalError:
        # A write-ahead log cannot be created in a read-only directory.
        has_wal_file = path.with_name(f"{path.name}-wal").exists()
        if kind.journal_mode != "WAL" or has_wal_file or os.access(path.parent, os.W_OK):
            raise
    return connect_uri(f"file://{uri_path}?immutable=1", path)


def connect_uri(uri: str, path: Path) -> sqlite3.Connection:
    """Open `uri` and set the safety pragmas. `path` is used only in error messages."""
    connection = sqlite3.connect(
        uri,
        uri=True,
        timeout=BUSY_TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        connection.executescript(
            "PRAGMA trusted_schema=OFF; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
            "PRAGMA secure_delete=ON; PRAGMA journal_size_limit=8000000;"
        )
    except sqlite3.Error:
        connection.close()
        raise
    except UnicodeDecodeError as error:  # SQLite's error message quotes the corrupt bytes
        connection.close()
        raise create_corruption_error(path) from error
    connection.create_function("folded", 1, fold_text, deterministic=True)
    return connection


def get_journal_mode(path: Path, kind: FileKind) -> str:
    """Return `kind.journal_mode`, or "DELETE" if `path` is on a network share.

    WAL mode requires shared memory, which network file systems do not provide.
    """
    return "WAL" if kind.journal_mode == "WAL" and not is_on_network_share(path) else "DELETE"


def disable_wal_on_network_share(path: Path, kind: FileKind) -> None:
    """Disable WAL mode if `path` is on a network share.

    Raise `StorageError` if another process has the file open.
    """
    journal_mode = get_journal_mode(path, kind)
    if journal_mode == kind.journal_mode or not all(
        os.access(required_path, os.W_OK) for required_path in (path, path.parent)
    ):
        return
    try:
        with closing(connect_file(path, kind)) as connection:
            connection.execute(f"PRAGMA journal_mode={journal_mode}")
    except sqlite3.Error as error:
        raise convert_sqlite_error(path, error) from error
