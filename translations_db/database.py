"""Thread-safe transactions on one SQLite file, and shared query builders."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from translations_db.connections import (
    BUSY_TIMEOUT_SECONDS,
    FileKind,
    connect_file,
    get_journal_mode,
)
from translations_db.errors import QueryError, convert_sqlite_error

_WRITE_ERROR_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR_WRITE)


class Database:
    """A connection pool for one file. Converts driver errors to `StorageError`."""

    def __init__(
        self,
        path: Path,
        kind: FileKind,
        diagnose_error: Callable[[Path, FileKind, QueryError], None] | None = None,
        create_connection: Callable[[], sqlite3.Connection] | None = None,
    ) -> None:
        """Create the pool. `diagnose_error` may raise a more specific error when a query fails."""
        self.path = path
        self._kind = kind
        self._diagnose_error = diagnose_error
        self._engine = sa.create_engine(
            "sqlite://",
            creator=create_connection or (lambda: connect_file(path, kind)),
            poolclass=sa.QueuePool,
            max_overflow=-1,
            execution_options={"path": path},
            hide_parameters=True,  # keeps user text out of error messages
        )

    @contextmanager
    def open_connection(self) -> Iterator[sa.Connection]:
        """Yield a pooled connection with no open transaction."""
        try:
            try:
                with self._engine.connect() as connection:
                    yield connection
            except sa.exc.DBAPIError as error:
                raise convert_sqlite_error(self.path, error.orig or error) from error
        except QueryError as error:
            if self._diagnose_error:
                self._diagnose_error(self.path, self._kind, error)
            raise

    @contextmanager
    def begin_read(self) -> Iterator[sa.Connection]:
        with self.open_connection() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def begin_write(self, blocking: bool = True) -> Iterator[sa.Connection]:
        """Yield a connection in an atomic, durable transaction. See `begin_transaction`."""
        with self.open_connection() as connection, begin_transaction(connection, blocking):
            yield connection

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def begin_transaction(connection: sa.Connection, blocking: bool = True) -> Iterator[None]:
    """Acquire the write lock on `connection`; commit on success or roll back on an exception.

    The lock is acquired first because SQLite does not wait when upgrading a read lock. With
    `blocking=False` the busy timeout is 10 ms.
    """
    timeout_pragma = f"PRAGMA busy_timeout={round(BUSY_TIMEOUT_SECONDS * 1000)}"
    # Without WAL the commit waits for readers, so the short timeout also covers the commit.
    connection.exec_driver_sql(timeout_pragma if blocking else "PRAGMA busy_timeout=10")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield
        connection.commit()
    finally:
        connection.rollback()
        if not blocking:
            connection.exec_driver_sql(timeout_pragma)


def fetch_rows(connection: sa.Connection, query: sa.Executable) -> Sequence[Any]:
    """Return all rows of `query`. Raise `QueryError` if a stored value cannot be decoded."""
    result = connection.execute(query)
    try:
        return result.all()
    except (LookupError, TypeError, ValueError) as error:
        path = connection.get_execution_options()["path"]
        raise QueryError(f"{path}: a query result could not be decoded") from error


def create_database(path: Path, kind: FileKind, metadata: sa.MetaData) -> None:
    """Create `path` in the current format from `metadata`, without importing Alembic."""
    path.touch(exist_ok=False)
    with closing(Database(path, kind)) as database:
        with database.open_connection() as connection:
            connection.exec_driver_sql(f"PRAGMA journal_mode={get_journal_mode(path, kind)}")
        with database.begin_write() as connection:
            metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql(f"PRAGMA application_id={kind.application_id}")
            connection.exec_driver_sql(f"PRAGMA user_version={kind.version}")


def copy_database(path: Path, kind: FileKind, destination: Path) -> None:
    """Write a consistent snapshot of `path` to `destination`, without pages of deleted data."""
    encoded_path = os.fsencode(destination.absolute())
    try:
        with closing(connect_file(path, kind)) as connection:
            connection.execute("VACUUM INTO CAST(? AS TEXT)", (encoded_path,))
        with closing(connect_file(destination, kind)) as connection:
            connection.execute(f"PRAGMA journal_mode={get_journal_mode(destination, kind)}")
    except sqlite3.Error as error:
        is_write_error = error.sqlite_errorcode in _WRITE_ERROR_CODES
        raise convert_sqlite_error(destination if is_write_error else path, error) from error


def build_enum_type(enum_class: type[StrEnum]) -> sa.Enum:
    """Return a column type that stores members of `enum_class` by value."""
    return sa.Enum(enum_class, values_callable=lambda members: [member.value for member in members])


def build_in_clause(
    column: sa.ColumnElement[Any], values: Iterable[str | int]
) -> sa.ColumnElement[bool]:
    """Return `column IN values`, with `values` bound as one JSON array.

    SQLite limits the number of bound parameters.
    """
    value_table = sa.func.json_each(json.dumps(list(values)))
    return column.in_(sa.select(sa.column("value")).select_from(value_table))


def build_contains_clause(column: sa.ColumnElement[str], text: str) -> sa.ColumnElement[bool]:
    """Return a condition that `column` contains `text`, ignoring case and inline codes."""
    # LIKE is fast but folds only ASCII, so it is a prefilter for the exact comparison.
    like_pattern = "".join(char if char.isascii() and char != "%" else "_" for char in text)
    return sa.and_(
        sa.or_(column.like(f"%{like_pattern}%"), sa.func.instr(column, "<") > 0),
        sa.func.instr(sa.func.folded(column), text.lower()) > 0,
    )
