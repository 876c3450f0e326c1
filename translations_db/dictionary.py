"""The index file of a bilingual dictionary: entries keyed by the stems of their headwords."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from translations_db.errors import convert_sqlite_error


class DictionaryReader:
    """Thread-safe index lookups. Raises `StorageError` if the file is missing or corrupt."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            uri = f"{path.resolve().as_uri()}?immutable=1&mode=ro"
            self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise convert_sqlite_error(path, error) from error

    def find_entries(self, stem_keys: Iterable[str]) -> list[tuple[str, str]]:
        """Return `(source, target)` for every entry under `stem_keys`, in file order."""
        try:
            return self._connection.execute(
                "SELECT source, target FROM entries"
                " WHERE stems IN (SELECT value FROM json_each(?)) ORDER BY rowid",
                [json.dumps(list(stem_keys), ensure_ascii=False)],
            ).fetchall()
        except sqlite3.Error as error:
            raise convert_sqlite_error(self._path, error) from error

    def close(self) -> None:
        self._connection.close()


def write_dictionary(path: Path, rows: Iterable[tuple[str, str, str]]) -> int:
    """Create the index at `path` from `(stem key, source, target)` `rows`; return the row count."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE entries (stems TEXT, source TEXT, target TEXT)")
            cursor = connection.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)
            connection.execute("CREATE INDEX by_stems ON entries (stems)")
            connection.commit()
            return cursor.rowcount
    except sqlite3.Error as error:
        raise convert_sqlite_error(path, error) from error
