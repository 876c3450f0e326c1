"""Retirement of deleted segments: their effort metrics are kept and their text is erased."""

from collections.abc import Iterable

import sqlalchemy as sa

from translations_db.records.enums import Status
from translations_db.records.project import Segment
from translations_db.schema.effort_tables import (
    confirmations,
    key_logs,
    ratings,
    retired_segments,
    visits,
)
from translations_db.schema.project_tables import comments, dismissed_checks, history, segments


def retire_segments(connection: sa.Connection, dropped: Iterable[Segment]) -> None:
    """Record `dropped` as retired. Call in the transaction that deleted them from `segments`.

    Measure confirmations first: an unmeasured confirmation loses its edit metrics.
    """
    if rows := list(map(serialize_retired_segment, dropped)):
        connection.execute(retired_segments.insert().prefix_with("OR REPLACE"), rows)
    erase_orphaned_text(connection)


def serialize_retired_segment(segment: Segment) -> dict[str, object]:
    was_confirmed = segment.status.is_confirmed or segment.status is Status.REJECTED
    return {
        "id": segment.id,
        "document_id": segment.document_id,
        "words": segment.word_count,
        "confirmed": segment.edited and was_confirmed,
        "withheld": segment.in_control_group,
        "band": segment.band,
        "origin": segment.origin,
        "score": segment.score,
    }


def erase_orphaned_text(connection: sa.Connection) -> None:
    """Erase all text in rows whose segment no longer exists."""

    def is_orphaned(table: sa.Table) -> sa.ColumnElement[bool]:
        return table.c.segment_id.not_in(sa.select(segments.c.id))

    column = confirmations.c
    characters = sa.func.coalesce(column.characters, sa.func.length(column.text))
    erasure = confirmations.update().values(
        characters=characters,
        text="",
        base=None,
        base_digest=None,
        first_draft=None,
        corrections=None,
    )
    connection.execute(erasure.where(is_orphaned(confirmations)))
    # Keep the ids: a later merge uses them to recognize these versions.
    connection.execute(history.update().where(is_orphaned(history)).values(target=""))
    connection.execute(ratings.update().where(is_orphaned(ratings)).values(draft=""))
    for table in comments, dismissed_checks:
        connection.execute(table.delete().where(is_orphaned(table)))
    orphaned_intervals = sa.select(visits.c.id).where(is_orphaned(visits))
    connection.execute(key_logs.delete().where(key_logs.c.visit_id.in_(orphaned_intervals)))


def delete_retired_segments(connection: sa.Connection, document_id: str) -> None:
    """Delete the retired segments of `document_id` and their dependent rows."""
    is_in_document = retired_segments.c.document_id == document_id
    retired_ids = sa.select(retired_segments.c.id).where(is_in_document)
    for table in visits, confirmations, ratings, history:
        connection.execute(table.delete().where(table.c.segment_id.in_(retired_ids)))
    connection.execute(retired_segments.delete().where(is_in_document))
