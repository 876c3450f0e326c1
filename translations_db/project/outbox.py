"""Confirmations that the translation memory has not received yet.

A segment is enqueued in the transaction that confirms it, and acknowledged only after the memory
has committed it. After a crash in between it is sent again, which is idempotent.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from translations_db.database import fetch_rows
from translations_db.project.repository import Repository
from translations_db.project.segments import PREVIOUS_SOURCE
from translations_db.schema.project_tables import outbox, segments


class OutboxEntry(NamedTuple):
    serial: int
    segment_id: str
    source: str | None  # None, like the following fields, if the segment was deleted
    tm_target: str | None
    author: str | None
    draft: str | None
    origin: str | None
    details: object
    previous_source: str | None


_ENTRIES_QUERY = (
    sa.select(
        *outbox.c["serial", "segment_id"],
        *segments.c["source", "taught", "author", "draft", "origin", "details"],
        PREVIOUS_SOURCE,
    )
    .outerjoin_from(outbox, segments, segments.c.id == outbox.c.segment_id)
    .order_by(outbox.c.serial)
)


class OutboxRepository(Repository):
    def enqueue_segments(self, segment_ids: Collection[str]) -> None:
        if segment_ids:
            rows = [{"segment_id": segment_id} for segment_id in segment_ids]
            self._connection.execute(outbox.insert(), rows)

    def list_confirmed_texts(self) -> list[tuple[str, str, str]]:
        """Return (id, source, `tm_target`) for every segment that has a `tm_target`."""
        query = sa.select(*segments.c["id", "source", "taught"]).where(
            segments.c.taught.is_not(None)
        )
        return list(fetch_rows(self._connection, query.order_by(segments.c.number)))

    def list_entries(self, limit: int) -> list[OutboxEntry]:
        return list(map(OutboxEntry._make, self._connection.execute(_ENTRIES_QUERY.limit(limit))))

    def acknowledge_entries(self, entries: Sequence[OutboxEntry]) -> None:
        if entries:
            self._connection.execute(outbox.delete().where(outbox.c.serial <= entries[-1].serial))
