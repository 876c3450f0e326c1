"""Write access to the translation units and terms of a SQLite memory."""

import os
import time
import uuid
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Self

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from translations_db.connections import MEMORY_KIND
from translations_db.database import (
    Database,
    begin_transaction,
    build_contains_clause,
    build_in_clause,
    create_database,
)
from translations_db.errors import StorageError
from translations_db.memory.bulk_import import insert_staged_units, stage_units
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.normalization import compute_checksum
from translations_db.records.enums import UnitKind
from translations_db.records.memory import MEMORY_FILE_NAME, Term, TranslationUnit, UnitFingerprint
from translations_db.records.memory import ImportedUnit as ImportedUnit
from translations_db.records.memory import UnitUpdate as UnitUpdate
from translations_db.schema.memory_tables import (
    header,
    metadata,
    pairs,
    removals,
    suppressed_units,
    terms,
)
from translations_db.validation import raise_if_corrupt, validate_file


def create_memory_file(path: Path, source_lang: str, target_lang: str) -> None:
    create_database(path, MEMORY_KIND, metadata)
    header_row = (uuid.uuid4().hex, source_lang, target_lang, 0, 0, None)
    with closing(Database(path, MEMORY_KIND)) as database, database.begin_write() as connection:
        connection.execute(header.insert().values(header_row))


def mark_memory_restored(path: Path) -> None:
    """Assign a new epoch to the memory at `path`, so that projects resend their confirmations."""
    with closing(Database(path, MEMORY_KIND)) as database, database.begin_write() as connection:
        connection.execute(header.update().values(restoration=uuid.uuid4().hex))


class SQLiteMemory(SQLiteMemoryReader):
    """The SQLite implementation of `TranslationMemoryStore` and `TermbaseStore`."""

    def __init__(self, directory: Path) -> None:
        path = directory / MEMORY_FILE_NAME
        # A read-only memory of an older format cannot be upgraded, but is still readable.
        if os.access(path, os.W_OK) and os.access(directory, os.W_OK):
            validate_file(path.resolve(), MEMORY_KIND)
        super().__init__(directory)
        self.database = Database(self.path, MEMORY_KIND, raise_if_corrupt)

    @classmethod
    def create_empty_memory(cls, directory: Path, source_lang: str, target_lang: str) -> Self:
        directory.mkdir(parents=True, exist_ok=True)
        create_memory_file(directory / MEMORY_FILE_NAME, source_lang, target_lang)
        return cls(directory)

    def close(self) -> None:
        self.database.close()
        super().close()

    def get_epoch(self) -> str | None:
        with self.database.begin_read() as connection:
            epoch: str | None = connection.scalar(sa.select(header.c.restoration))
        return epoch

    def upsert_units(self, updates: Iterable[UnitUpdate], blocking: bool = True) -> None:
        with self.database.begin_write(blocking) as connection:
            latest_by_key = {update.key: update for update in updates}
            if not latest_by_key:
                return
            revision = _increment_revision(connection, header.c.revision)
            deleted_keys = [key for key, update in latest_by_key.items() if update.target is None]
            if deleted_keys:
                _delete_matching_units(
                    connection, build_in_clause(pairs.c.key, deleted_keys), revision
                )
            now = int(time.time())
            rows = [
                _build_text_values(update.source, update.target, revision, now)
                | {
                    "key": update.key,
                    "author": update.author,
                    "origin": update.origin,
                    "context": update.context,
                    "draft": update.draft,
                    "extras": update.extras,
                    "created": now,
                }
                for update in latest_by_key.values()
                if update.target is not None
            ]
            if rows:
                connection.execute(_UPSERT_STATEMENT, rows)
                is_confirmed = build_in_clause(
                    suppressed_units.c.key, latest_by_key.keys() - deleted_keys
                )
                connection.execute(suppressed_units.delete().where(is_confirmed))

    def import_units(self, units: Iterable[ImportedUnit], background: bool = False) -> int:
        """Insert the missing `units` atomically, and return their count.

        They are staged in a temporary table, so that reading a large file holds no write lock.
        """
        with self.database.open_connection() as connection:
            try:
                stage_units(connection, units)
                with begin_transaction(connection):
                    revision = _increment_revision(connection, header.c.revision)
                    return insert_staged_units(connection, background, revision)
            finally:
                connection.invalidate()  # also drops the temporary table

    def update_unit(self, unit_id: int, source: str, target: str, author: str | None) -> None:
        with self.database.begin_write() as connection:
            values = _build_text_values(
                source, target, _increment_revision(connection, header.c.revision), time.time()
            )
            values |= {"author": author, "draft": None}
            _suppress_units(connection, pairs.c.id == unit_id)
            connection.execute(pairs.update().where(pairs.c.id == unit_id).values(values))

    def delete_units(self, ids: Iterable[int]) -> None:
        self._delete_and_suppress_units(build_in_clause(pairs.c.id, ids))

    def delete_units_by_key(self, keys: Iterable[str]) -> None:
        self._delete_and_suppress_units(build_in_clause(pairs.c.key, keys))

    def _delete_and_suppress_units(self, condition: sa.ColumnElement[bool]) -> None:
        with self.database.begin_write() as connection:
            _suppress_units(connection, condition)
            _delete_matching_units(
                connection, condition, _increment_revision(connection, header.c.revision)
            )

    def list_fingerprints(
        self, ids: Iterable[int] = (), keys: Iterable[str] = ()
    ) -> list[UnitFingerprint]:
        query = sa.select(*pairs.c["key", "source_sum", "target_sum"]).where(
            build_in_clause(pairs.c.id, ids) | build_in_clause(pairs.c.key, keys)
        )
        with self.database.begin_read() as connection:
            return list(map(UnitFingerprint._make, connection.execute(query)))

    def delete_units_by_fingerprint(self, fingerprints: Iterable[UnitFingerprint]) -> None:
        """Delete the units that match `fingerprints`.

        Suppress the replay of confirmed units, even if they are absent from the memory.
        """
        with self.database.begin_write() as connection:
            revision = _increment_revision(connection, header.c.revision)
            for fingerprint in fingerprints:
                key, source_checksum, target_checksum = fingerprint
                condition = pairs.c.key == key
                if key is None:
                    condition &= pairs.c.source_sum == source_checksum
                    condition &= pairs.c.target_sum == target_checksum
                else:
                    statement = suppressed_units.insert().prefix_with("OR REPLACE")
                    connection.execute(statement.values(tuple(fingerprint)))
                _delete_matching_units(connection, condition, revision)

    def find_suppressed_keys(self, units: Iterable[tuple[str, str, str]]) -> set[str]:
        with self.database.begin_read() as connection:
            if not sa.inspect(connection).has_table(suppressed_units.name):  # read-only format 1
                return set()
            rows = connection.execute(sa.select(suppressed_units))
            checksums = {row.key: (row.source_sum, row.target_sum) for row in rows}
        return {
            key
            for key, source, target in units
            if key in checksums
            and checksums[key] == (compute_checksum(source), compute_checksum(target))
        }

    def search_units(
        self, text: str = "", limit: int = 200, offset: int = 0
    ) -> list[TranslationUnit]:
        query = sa.select(pairs.c.id).order_by(pairs.c.id.desc()).limit(limit).offset(offset)
        if text:
            query = query.where(
                build_contains_clause(pairs.c.source, text)
                | build_contains_clause(pairs.c.target, text)
            )
        with self.database.begin_read() as connection:
            return self.get_units(connection.scalars(query))

    def upsert_term(self, source: str, target: str, forbidden: bool = False, note: str = "") -> int:
        attributes = {"forbidden": forbidden, "note": note}
        statement = insert(terms).values(source=source, target=target, **attributes)
        statement = statement.on_conflict_do_update(["source", "target"], set_=attributes)
        with self.database.begin_write() as connection:
            _increment_revision(connection, header.c.terms_revision)
            return int(connection.execute(statement.returning(terms.c.id)).scalar_one())

    def import_terms(self, new_terms: Iterable[tuple[str, str, bool, str]]) -> int:
        rows = [_build_term_row(*term) for term in new_terms]
        if not rows:
            return 0
        with self.database.begin_write() as connection:
            _increment_revision(connection, header.c.terms_revision)
            return connection.execute(insert(terms).on_conflict_do_nothing(), rows).rowcount

    def update_term(self, term: Term) -> None:
        is_duplicate = (terms.c.source == term.source) & (terms.c.target == term.target)
        with self.database.begin_write() as connection:
            if connection.scalar(sa.select(terms.c.id).where(is_duplicate, terms.c.id != term.id)):
                raise StorageError(
                    f"{self.name}: term {term.source} = {term.target} already exists"
                )
            _increment_revision(connection, header.c.terms_revision)
            row = _build_term_row(term.source, term.target, term.forbidden, term.note)
            connection.execute(terms.update().where(terms.c.id == term.id).values(row))

    def delete_terms(self, ids: Iterable[int]) -> None:
        with self.database.begin_write() as connection:
            _increment_revision(connection, header.c.terms_revision)
            connection.execute(terms.delete().where(build_in_clause(terms.c.id, ids)))


def _build_term_row(source: str, target: str, forbidden: bool, note: str) -> dict[str, object]:
    return {"source": source, "target": target, "forbidden": forbidden, "note": note}


def _build_upsert_statement() -> sa.Insert:
    statement = insert(pairs).values(kind=UnitKind.CONFIRMED)
    incoming = statement.excluded
    return statement.on_conflict_do_update(
        ["key"],
        index_where=pairs.c.key.is_not(None),
        set_={column.name: column for column in incoming if column.name not in ("id", "created")},
        where=(pairs.c.source != incoming.source) | (pairs.c.target != incoming.target),
    )


_UPSERT_STATEMENT = _build_upsert_statement()


def _build_text_values(source: str, target: str, revision: int, now: float) -> dict[str, object]:
    return {
        "source": source,
        "target": target,
        "source_sum": compute_checksum(source),
        "target_sum": compute_checksum(target),
        "revision": revision,
        "changed": int(now),
    }


def _increment_revision(connection: sa.Connection, counter: sa.ColumnElement[int]) -> int:
    statement = header.update().values({counter: counter + 1}).returning(counter)
    return connection.execute(statement).scalar_one()


def _delete_matching_units(
    connection: sa.Connection, condition: sa.ColumnElement[bool], revision: int
) -> None:
    tombstones = sa.select(pairs.c.id, sa.literal(revision)).where(condition)
    connection.execute(removals.insert().from_select(["pair_id", "revision"], tombstones))
    connection.execute(pairs.delete().where(condition))


def _suppress_units(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> None:
    """Add the confirmed units that match `condition` to `suppressed_units`, if not present."""
    columns = ("key", "source_sum", "target_sum")
    confirmations = sa.select(*pairs.c[columns]).where(condition, pairs.c.key.is_not(None))
    statement = insert(suppressed_units).from_select(columns, confirmations)
    connection.execute(statement.on_conflict_do_nothing())
