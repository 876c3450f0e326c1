"""Read-only access to a file of an older format through an upgraded in-memory copy."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from translations_db.connections import FileKind, connect_file, connect_uri
from translations_db.database import Database
from translations_db.validation import diagnose_error, raise_if_corrupt


@contextmanager
def open_upgraded_snapshot(
    path: Path, kind: FileKind
) -> Iterator[Callable[[], sqlite3.Connection]]:
    """Yield a factory of read-only connections to a copy of `path` in the current format.

    The copy is in memory, so a crash leaves no client text in a temporary file.
    """
    from translations_db.migrations.upgrades import run_revisions

    uri = f"file:{secrets.token_hex(16)}?mode=memory&cache=shared"
    connect_writable = partial(connect_uri, uri, path)

    def connect_read_only() -> sqlite3.Connection:
        connection = connect_writable()
        connection.execute("PRAGMA query_only=ON")
        return connection

    with closing(connect_writable()) as snapshot:  # exists while any connection is open
        try:
            with closing(connect_file(path, kind)) as source:
                source.backup(snapshot)
        except sqlite3.Error as error:
            raise diagnose_error(path, kind, error) from error
        database = Database(path, kind, raise_if_corrupt, connect_writable)
        with closing(database), database.begin_write() as connection:
            run_revisions(connection, kind.name)
        yield connect_read_only
