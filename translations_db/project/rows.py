"""Conversion between `Segment` records and rows of `segments`, within a transaction."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import sqlalchemy as sa

from translations_db.database import fetch_rows
from translations_db.records.project import Segment, generate_id
from translations_db.schema.project_tables import comments, segments

_BATCH_SIZE = 2000
_column: Any = segments.c
# The stored column of each field, in field order, so that rows convert by position.
SEGMENT_COLUMNS: tuple[Any, ...] = Segment(
    id=_column.id,
    number=_column.number,
    document_id=_column.document_id,
    unit_index=_column.unit,
    source=_column.source,
    target=_column.target,
    status=_column.status,
    locked=_column.locked,
    edited=_column.edited,
    draft=_column.draft,
    origin=_column.origin,
    score=_column.score,
    engine_version=_column.engine_version,
    first_draft=_column.first_draft,
    details=_column.details,
    in_control_group=_column.withheld,
    band=_column.band,
    word_count=_column.words,
    author=_column.author,
    role=_column.role,
    propagated_from_id=_column.follows,
    tm_target=_column.taught,
    skeleton=_column.frame,
    tags=_column.tags,
    style=_column.style,
    context=_column.context,
    notes=_column.notes,
    max_length=_column.max_length,
    duration_seconds=_column.seconds,
    splittable=_column.splittable,
    version=_column.version,
)[:-1]  # the last field, the comment count, is computed
_COLUMN_NAMES = [column.name for column in SEGMENT_COLUMNS]
_COMMENT_COUNT = sa.select(sa.func.count()).where(comments.c.segment_id == segments.c.id)
_SELECT_SEGMENTS = sa.select(*SEGMENT_COLUMNS, _COMMENT_COUNT.scalar_subquery()).order_by(
    segments.c.number
)


def read_segments(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Segment]:
    return list(map(Segment._make, fetch_rows(connection, _SELECT_SEGMENTS.where(*conditions))))


def write_segments(connection: sa.Connection, rows: Iterable[Segment]) -> None:
    """Insert `rows`, replacing segments that have the same id."""
    values = (dict(zip(_COLUMN_NAMES, row, strict=False)) for row in rows)
    while batch := list(islice(values, _BATCH_SIZE)):
        connection.execute(segments.insert().prefix_with("OR REPLACE"), batch)


def build_id_expression() -> sa.ColumnElement[str]:
    """Return an SQL expression that gives each row a unique id: a random prefix and its rowid."""
    return sa.literal(f"{generate_id()}-") + sa.cast(sa.column("rowid"), sa.Text)
