"""The rows that refer to a segment: its effort, comments and history."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from translations_db.database import build_in_clause
from translations_db.project.repository import Repository
from translations_db.project.retirement import (
    delete_retired_segments,
    erase_orphaned_text,
    retire_segments,
)
from translations_db.records.project import Segment
from translations_db.schema.effort_tables import confirmations, conflicts, key_logs, visits
from translations_db.schema.project_tables import comments, metadata, segments

# Rows that move to another segment when a split or join removes theirs.
_TRANSFERRED_KEYS = visits.c.id, confirmations.c.position, comments.c.id

type DependentKeys = list[list[Any]]  # primary keys, in the order of `_TRANSFERRED_KEYS`


class DependentRowRepository(Repository):
    def list_keys(self, segment_id: str) -> DependentKeys:
        queries = (
            sa.select(key).where(key.table.c.segment_id == segment_id) for key in _TRANSFERRED_KEYS
        )
        return [list(self._connection.scalars(query)) for query in queries]

    def transfer_rows(self, keys: DependentKeys, segment_id: str) -> None:
        for key, values in zip(_TRANSFERRED_KEYS, keys, strict=True):
            if values:
                update = sa.update(key.table).where(build_in_clause(key, values))
                self._connection.execute(update.values(segment_id=segment_id))

    def retire_segments(self, dropped: Sequence[Segment]) -> None:
        """Erase the text in rows that refer to the `dropped` segments; retain effort metrics."""
        is_dropped = build_in_clause(conflicts.c.segment_id, (segment.id for segment in dropped))
        self._connection.execute(conflicts.delete().where(is_dropped))
        retire_segments(self._connection, dropped)

    def delete_document_rows(self, document_id: str) -> None:
        """Delete the dependent rows of `document_id`. Call before deleting its segments."""
        delete_retired_segments(self._connection, document_id)
        erase_orphaned_text(self._connection)  # such as the history of joined segments
        segment_ids = sa.select(segments.c.id).where(segments.c.document_id == document_id)
        for table in metadata.tables.values():
            if "segment_id" in table.c:
                self._connection.execute(table.delete().where(table.c.segment_id.in_(segment_ids)))
        self._connection.execute(
            key_logs.delete().where(key_logs.c.visit_id.not_in(sa.select(visits.c.id)))
        )
