"""Memory lookups in raw SQL, so that the engine starts without importing SQLAlchemy."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from translations_db.connections import MEMORY_KIND, connect_file
from translations_db.errors import StorageError
from translations_db.normalization import compute_checksum, normalize_text
from translations_db.records.enums import UnitKind
from translations_db.records.memory import (
    MEMORY_FILE_NAME,
    ChangeBatch,
    MemoryCounts,
    Term,
    TranslationUnit,
    UnitText,
)
from translations_db.validation import diagnose_error, raise_if_corrupt, validate_file

MAX_EXACT_MATCHES = 50

# Format 2 only adds a table for writers, so a reference memory is read without an upgrade.
_MIN_READABLE_VERSION = 1
_KINDS_BY_VALUE = {kind.value: kind for kind in UnitKind}
_SELECT_TEXTS = "SELECT id, source, target, kind, draft FROM pairs"
_SELECT_UNITS = (  # in the field order of `TranslationUnit`
    "SELECT id, source, target, kind, key, context, author, origin, created, changed, extras,"
    " revision FROM pairs"
)

Row = tuple[Any, ...]


class SQLiteMemoryReader:
    """The SQLite implementation of `TranslationMemoryReader` and `TermbaseReader`."""

    uid: str
    source_lang: str
    target_lang: str

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.name = self.directory.name
        self.path = self.directory / MEMORY_FILE_NAME
        if not self.path.exists():
            message = (
                "is not a cat-tool memory" if directory.exists() else "there is no such memory"
            )
            raise StorageError(f"{directory}: {message}")
        validate_file(self.path, MEMORY_KIND, min_version=_MIN_READABLE_VERSION)
        self._lock = threading.Lock()
        self._connection = connect_file(self.path, MEMORY_KIND)
        try:
            [(self.uid, self.source_lang, self.target_lang)] = self._fetch_rows(
                "SELECT uid, source_lang, target_lang FROM header"
            )
        except StorageError:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        raise_if_corrupt(self.path, MEMORY_KIND, error)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def get_revision(self) -> int:
        return self._fetch_integer("SELECT revision FROM header")

    def get_terms_revision(self) -> int:
        return self._fetch_integer("SELECT terms_revision FROM header")

    def read_changes(self, revision: int) -> ChangeBatch:
        latest = self.get_revision()  # concurrent changes get a later revision
        where_clause = "WHERE revision > ? AND revision <= ?"
        changed = self._fetch_rows(
            f"{_SELECT_TEXTS} {where_clause} ORDER BY revision, id", revision, latest
        )
        removed = self._fetch_rows(f"SELECT pair_id FROM removals {where_clause}", revision, latest)
        return ChangeBatch(
            latest, [_decode_text_row(row) for row in changed], [row[0] for row in removed]
        )

    def count_changes_since(self, revision: int) -> int:
        return sum(
            self._fetch_integer(f"SELECT count(*) FROM {table} WHERE revision > ?", revision)
            for table in ("pairs", "removals")
        )

    def stream_texts(self) -> Iterator[UnitText]:
        return map(_decode_text_row, self._stream_rows(f"{_SELECT_TEXTS} ORDER BY id"))

    def stream_own_units(self) -> Iterator[TranslationUnit]:
        return map(
            _decode_unit_row,
            self._stream_rows(f"{_SELECT_UNITS} WHERE kind != 'background' ORDER BY id"),
        )

    def get_recent_confirmations(self, limit: int) -> list[UnitText]:
        query = f"{_SELECT_TEXTS} WHERE kind = 'confirmed' ORDER BY revision DESC, id DESC LIMIT ?"
        return [_decode_text_row(row) for row in reversed(self._fetch_rows(query, limit))]

    def get_units(self, ids: Iterable[int]) -> list[TranslationUnit]:
        requested_ids = [int(unit_id) for unit_id in ids]
        query = f"{_SELECT_UNITS} WHERE id IN (SELECT value FROM json_each(?))"
        units_by_id = {
            row[0]: _decode_unit_row(row)
            for row in self._fetch_rows(query, json.dumps(requested_ids))
        }
        return [units_by_id[unit_id] for unit_id in requested_ids if unit_id in units_by_id]

    def find_exact_matches(self, source: str) -> list[TranslationUnit]:
        """Return units whose source differs from `source` only in inline or malformed codes."""
        rows = self._fetch_rows(
            f"{_SELECT_UNITS} WHERE source_sum = ?"
            " ORDER BY kind = 'background', coalesce(changed, created) DESC NULLS LAST,"
            " revision DESC, id DESC LIMIT ?",
            compute_checksum(source),
            MAX_EXACT_MATCHES,
        )
        return [
            unit
            for unit in map(_decode_unit_row, rows)
            if normalize_text(unit.source) == normalize_text(source)
        ]

    def get_terms(self) -> list[Term]:
        rows = self._fetch_rows("SELECT id, source, target, forbidden, note FROM terms ORDER BY id")
        return [Term(row[0], row[1], row[2], bool(row[3]), row[4]) for row in rows]

    def get_counts(self) -> MemoryCounts:
        [(total, background)] = self._fetch_rows(
            "SELECT count(*), total(kind = 'background') FROM pairs"
        )
        term_count = self._fetch_integer("SELECT count(*) FROM terms")
        return MemoryCounts(total - int(background), int(background), term_count)

    def _fetch_integer(self, query: str, *parameters: object) -> int:
        return int(self._fetch_rows(query, *parameters)[0][0])

    def _fetch_rows(self, query: str, *parameters: object) -> list[Row]:
        try:
            with self._lock:
                return self._connection.execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise diagnose_error(self.path, MEMORY_KIND, error) from error

    def _stream_rows(self, query: str) -> Iterator[Row]:
        """Yield the rows of `query` from a dedicated connection, which blocks no other lookup."""
        try:
            with closing(connect_file(self.path, MEMORY_KIND)) as connection:
                yield from connection.execute(query)
        except sqlite3.Error as error:
            raise diagnose_error(self.path, MEMORY_KIND, error) from error


def _decode_text_row(row: Row) -> UnitText:
    return UnitText(row[0], row[1], row[2], _KINDS_BY_VALUE[row[3]], row[4])


def _decode_unit_row(row: Row) -> TranslationUnit:
    kind, *metadata, extras, revision = row[3:]
    values = *row[:3], _KINDS_BY_VALUE[kind], *metadata, extras and json.loads(extras), revision
    return TranslationUnit._make(values)
