"""Builds a package in memory, so that no full copy of the project is ever written to disk."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple, cast

import sqlalchemy as sa

from translations_db.database import begin_transaction, build_in_clause
from translations_db.errors import StorageError, convert_sqlite_error
from translations_db.key_log import IntervalLog
from translations_db.packages.term_changes import (
    TermChange,
    TermChangeRepository,
    TermChangeState,
    TermRecord,
)
from translations_db.project.extractions import ExtractionRepository
from translations_db.project.ignored_issues import IgnoredIssueKey
from translations_db.project.repository import Repository
from translations_db.project.rows import write_segments
from translations_db.project.settings import SettingKey, SettingsRepository
from translations_db.project.store import ProjectFile
from translations_db.records.project import Segment, generate_id
from translations_db.schema import project_tables
from translations_db.schema.effort_tables import (
    confirmations,
    conflicts,
    key_logs,
    packed_pairs,
    packed_terms,
    ratings,
    retired_segments,
    term_changes,
    visits,
)

# For each ancestor copy of a package, the ids of the segment versions that the copy contains but
# the package's history omits.
_SEEN_VERSIONS_KEY = "handed"


class ConfirmationText(NamedTuple):
    id: str
    segment_id: str
    author: str
    role: str
    origin: str | None
    score: int | None
    base: str | None
    text: str


class PackageRows(NamedTuple):
    """The rows to include in a package. All other segment data is omitted."""

    segments: Sequence[Segment]
    history_ids: Collection[str]
    omitted_version_ids: Collection[str]
    confirmations: Sequence[ConfirmationText]  # an omitted base is None, an omitted text is ""
    keeps_first_drafts: bool
    effort_authors: Collection[str]
    ignored_issues: Sequence[IgnoredIssueKey]
    partial_document_ids: Collection[str]
    units: Sequence[tuple[str, str]]
    terms: Sequence[TermRecord]
    term_changes: Mapping[str, TermChange]
    key_logs: Sequence[IntervalLog]


def is_package(project: ProjectFile) -> bool:
    return project.get_setting(_SEEN_VERSIONS_KEY) is not None


def get_seen_versions(package: ProjectFile) -> dict[str, list[str]]:
    seen_versions = package.get_setting(_SEEN_VERSIONS_KEY, {})
    if not isinstance(seen_versions, dict) or not all(
        isinstance(ids, list) for ids in seen_versions.values()
    ):
        raise StorageError(f"{package.path}: setting {_SEEN_VERSIONS_KEY} is corrupt")
    return {copy_id: list(map(str, version_ids)) for copy_id, version_ids in seen_versions.items()}


def compute_base_digest(confirmation_id: str, base: str) -> str:
    """Return a hash of `base`, salted with `confirmation_id`.

    A copy of the project that contains `base` identifies that text by the hash.
    """
    return hashlib.sha256(f"{confirmation_id} {base}".encode()).hexdigest()[:16]


def build_package(project: ProjectFile, rows: PackageRows, settings: Mapping[str, Any]) -> bytes:
    """Return a serialized copy of `project` that is reduced to `rows`, with `settings` applied."""
    sender = {str(project.get_setting(SettingKey.PACKAGE_ID)): list(rows.omitted_version_ids)}
    identity = {
        _SEEN_VERSIONS_KEY: get_seen_versions(project) | sender,
        SettingKey.PACKAGE_ID: generate_id(),
    }
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        engine = sa.create_engine(
            "sqlite://", creator=lambda: copy, poolclass=sa.StaticPool, hide_parameters=True
        )
        try:
            with project.database.open_connection() as original:
                cast("sqlite3.Connection", original.connection.driver_connection).backup(copy)
            copy.executescript(
                "PRAGMA trusted_schema=OFF; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY;"
            )
            with engine.connect() as connection, begin_transaction(connection):
                PackageRepository(connection).replace_rows(rows)
                for key, value in {**settings, **identity}.items():
                    SettingsRepository(connection).set_value(key, value)
            copy.execute("VACUUM")
        except sa.exc.DBAPIError as error:
            raise convert_sqlite_error(project.path, error.orig or error) from error
        except sqlite3.Error as error:
            raise convert_sqlite_error(project.path, error) from error
        return copy.serialize()


class PackageRepository(Repository):
    def list_partial_document_ids(self) -> set[str]:
        """Return the ids of partially packaged documents, whose file data is omitted."""
        column = project_tables.documents.c
        query = sa.select(column.id).where(sa.func.length(column.data) == 0)
        return set(self._connection.scalars(query))

    def list_packed_targets(self) -> list[str]:
        return list(self._connection.scalars(sa.select(packed_pairs.c.target)))

    def list_effort_authors(self, segment_ids: Collection[str]) -> list[str]:
        queries = (
            sa.select(table.c.author).where(build_in_clause(table.c.segment_id, segment_ids))
            for table in (visits, confirmations, ratings)
        )
        return sorted(self._connection.scalars(sa.union(*queries)))

    def has_effort(self, author: str) -> bool:
        return any(
            self._connection.scalar(sa.select(sa.exists().where(table.c.author == author)))
            for table in (visits, confirmations, ratings)
        )

    def list_confirmations(
        self, segment_ids: Iterable[str], authors: Iterable[str]
    ) -> list[ConfirmationText]:
        column = confirmations.c
        query = sa.select(
            *column["id", "segment_id", "author", "role", "origin", "score", "base", "text"]
        ).where(
            build_in_clause(column.segment_id, segment_ids), build_in_clause(column.author, authors)
        )
        return list(map(ConfirmationText._make, self._connection.execute(query)))

    def replace_rows(self, rows: PackageRows) -> None:
        """Replace the stored segment data with `rows`. Use only on a copy of the project."""
        self._replace_segments(rows)
        self._delete_rows_except(project_tables.history.c.id, rows.history_ids)
        self._delete_rows_except(visits.c.author, rows.effort_authors)
        self._delete_rows_except(ratings.c.author, rows.effort_authors)
        self._connection.execute(ratings.update().values(draft=""))
        self._replace_confirmations(rows)
        terms = [(term.source, term.target, term.forbidden, term.note) for term in rows.terms]
        replacements: dict[sa.Table, Sequence[tuple[object, ...]]] = {
            project_tables.dismissed_checks: rows.ignored_issues,
            packed_pairs: rows.units,
            packed_terms: terms,
            key_logs: rows.key_logs,  # key logs received from other users are not forwarded
            **dict.fromkeys([conflicts, term_changes, retired_segments, project_tables.outbox], ()),
        }
        for table, values in replacements.items():
            self._connection.execute(table.delete())
            if records := [dict(zip(table.c.keys(), row, strict=True)) for row in values]:
                self._connection.execute(table.insert(), records)
        repository = TermChangeRepository(self._connection)
        repository.store_changes(rows.term_changes, TermChangeState.SENT)

    def _replace_segments(self, rows: PackageRows) -> None:
        self._connection.execute(project_tables.segments.delete())
        numbered = enumerate(rows.segments, 1)
        write_segments(self._connection, (row._replace(number=number) for number, row in numbered))
        for table in project_tables.metadata.tables.values():
            if "segment_id" in table.c:
                is_orphaned = table.c.segment_id.not_in(sa.select(project_tables.segments.c.id))
                self._connection.execute(table.delete().where(is_orphaned))
        documents = project_tables.documents
        self._delete_rows_except(documents.c.id, {segment.document_id for segment in rows.segments})
        is_partial = build_in_clause(documents.c.id, rows.partial_document_ids)
        self._connection.execute(documents.update().where(is_partial).values(data=b""))
        ExtractionRepository(self._connection).delete_orphans()

    def _replace_confirmations(self, rows: PackageRows) -> None:
        column = confirmations.c
        self._delete_rows_except(column.id, [row.id for row in rows.confirmations])
        planned = {row.id: row for row in rows.confirmations}
        query = sa.select(*column["id", "base", "text", "base_digest"])
        redactions = [
            {
                "confirmation_id": key,
                "base": planned[key].base,
                "text": planned[key].text,
                "base_digest": digest if base is None else compute_base_digest(key, base),
            }
            for key, base, text, digest in self._connection.execute(query).all()
            if (base, text) != (planned[key].base, planned[key].text)
        ]
        if redactions:
            update = confirmations.update().where(column.id == sa.bindparam("confirmation_id"))
            self._connection.execute(update.values(corrections=None), redactions)
        if not rows.keeps_first_drafts:
            differs = column.first_draft.is_distinct_from(column.base)
            self._connection.execute(confirmations.update().where(differs).values(first_draft=None))

    def _delete_rows_except(self, column: sa.Column[Any], values: Iterable[str]) -> None:
        self._connection.execute(column.table.delete().where(~build_in_clause(column, values)))
