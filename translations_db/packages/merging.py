"""Merging of a return package's history, effort data and comments into its project."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from translations_db.database import fetch_rows
from translations_db.effort.measurements import INTERVAL_TOTAL_COLUMNS
from translations_db.packages.builder import compute_base_digest
from translations_db.project.history import HISTORY_COLUMNS
from translations_db.project.repository import ROWID, Repository
from translations_db.project.retirement import erase_orphaned_text, serialize_retired_segment
from translations_db.project.version_history import VersionHistory
from translations_db.records.project import HistoryEntry, Segment
from translations_db.schema.effort_tables import (
    confirmations,
    key_logs,
    ratings,
    retired_segments,
    visits,
)
from translations_db.schema.project_tables import comments, dismissed_checks, documents, history

_MERGED_TABLES = (visits, confirmations, ratings, comments, dismissed_checks, key_logs)


class IncomingRows:
    """The rows of a return package that are merged by set union."""

    def __init__(self, rows_by_table: dict[sa.Table, list[dict[str, Any]]]) -> None:
        self.rows_by_table = rows_by_table

    def restore_bases(
        self,
        texts_by_segment_id: Mapping[str, Collection[str]],
        list_corrections: Callable[[str, str], str],
    ) -> set[tuple[str, str]]:
        """Restore, in place, the base texts that the package omitted from its confirmations.

        Each is found in `texts_by_segment_id` by its digest, and `list_corrections` recomputes its
        corrections. Return the restored (segment id, text) tuples.
        """
        restored = set()
        for row in self.rows_by_table[confirmations]:
            is_omitted = row["base"] is None and row["base_digest"]
            for text in texts_by_segment_id.get(row["segment_id"], ()) if is_omitted else ():
                if compute_base_digest(row["id"], text) == row["base_digest"]:
                    row["base"] = text
                    restored.add((row["segment_id"], text))
            if row["base_digest"] and row["base"] and row["text"]:
                row["corrections"] = list_corrections(row["base"], row["text"])
        return restored


class MergeRepository(Repository):
    def read_version_history(self) -> VersionHistory:
        rows = fetch_rows(self._connection, sa.select(*HISTORY_COLUMNS).order_by(ROWID))
        return VersionHistory(list(map(HistoryEntry._make, rows)))

    def read_incoming_rows(self) -> IncomingRows:
        return IncomingRows({table: self._read_rows(table) for table in _MERGED_TABLES})

    def list_retired_ids(self) -> set[str]:
        return set(self._connection.scalars(sa.select(retired_segments.c.id)))

    def retire_incoming_segments(self, segments: Iterable[Segment]) -> None:
        """Record locally removed `segments` as retired, so that reports include their effort."""
        document_ids = set(self._connection.scalars(sa.select(documents.c.id)))
        rows = [
            serialize_retired_segment(row) for row in segments if row.document_id in document_ids
        ]
        if rows:
            statement = insert(retired_segments)
            confirmed = retired_segments.c.confirmed | statement.excluded.confirmed
            values = {"confirmed": confirmed, "words": statement.excluded.words}
            self._connection.execute(statement.on_conflict_do_update(["id"], set_=values), rows)

    def erase_retired_text(self) -> None:
        erase_orphaned_text(self._connection)

    def insert_changes(self, changes: Sequence[HistoryEntry]) -> None:
        names = [column.name for column in HISTORY_COLUMNS]
        if rows := [dict(zip(names, change, strict=True)) for change in changes]:
            self._connection.execute(insert(history).on_conflict_do_nothing(), rows)

    def insert_incoming_rows(self, incoming: IncomingRows, local_ids: Mapping[str, str]) -> None:
        """Insert `incoming`, mapping segment ids through `local_ids`; skip unmapped segments."""
        for table, rows in incoming.rows_by_table.items():
            if "segment_id" in table.c:
                rows = [
                    row | {"segment_id": local_ids[row["segment_id"]]}
                    for row in rows
                    if row["segment_id"] in local_ids
                ]
            if rows:
                self._connection.execute(_build_insert(table), rows)

    def _read_rows(self, table: sa.Table) -> list[dict[str, Any]]:
        query = sa.select(*(column for column in table.c if column.name != "position"))
        return list(map(dict, self._connection.execute(query.order_by(ROWID)).mappings()))


def _build_insert(table: sa.Table) -> sa.Executable:
    """Return an insert into `table` that ignores duplicates.

    In `visits`, a duplicate with a larger `active_ms` updates the stored totals instead.
    """
    statement = insert(table)
    if table is not visits:
        return statement.on_conflict_do_nothing()
    totals = {name: statement.excluded[name] for name in INTERVAL_TOTAL_COLUMNS}
    is_longer = statement.excluded.active_ms > visits.c.active_ms
    return statement.on_conflict_do_update(["id"], set_=totals, where=is_longer)
