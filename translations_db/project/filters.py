"""Segment filters and their SQL conditions."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from translations_db.database import build_contains_clause, build_in_clause
from translations_db.records.enums import CONFIRMED_STATUSES, Status
from translations_db.records.project import PROTECTED_ORIGINS
from translations_db.schema.project_tables import comments, segments

IS_UNTOUCHED = sa.and_(  # the SQL form of `Segment.is_untouched`
    ~segments.c.edited,
    ~segments.c.locked,
    ~segments.c.withheld,
    sa.func.coalesce(segments.c.origin, "").not_in(PROTECTED_ORIGINS),
    segments.c.status.in_((Status.NEW, Status.DRAFT)),
)
IS_UNFINISHED = segments.c.status.not_in(CONFIRMED_STATUSES) & ~segments.c.locked
# Approximates Unicode letters: excludes ASCII and Latin-1 non-letters and the symbol blocks.
_LETTER_GLOB = "*[A-Za-zÀ-ÖØ-öø-\u1fff\u2c00-\U0010ffff]*"


class SegmentFilter(NamedTuple):
    """Criteria that a segment must all meet. Default values match every segment."""

    document_id: str | None = None
    statuses: Collection[Status] = ()
    origins: Collection[str] = ()
    locked: bool | None = None
    text: str = ""  # in the source or the target
    commented: bool = False
    untouched: bool = False
    wordless: bool = False  # the source has only digits, symbols and tags
    min_score: int | None = None
    max_score: int | None = None
    ids: Collection[str] | None = None
    edited: bool | None = None

    def build_conditions(self) -> list[sa.ColumnElement[bool]]:
        column = segments.c
        has_comment = column.id.in_(sa.select(comments.c.segment_id)) | column.notes.is_not(None)
        candidates = [
            (self.document_id is not None, column.document_id == self.document_id),
            (self.statuses, column.status.in_(list(self.statuses))),
            (self.origins, column.origin.in_(list(self.origins))),
            (self.locked is not None, column.locked == self.locked),
            (self.edited is not None, column.edited == self.edited),
            (self.commented, has_comment),
            (self.untouched, IS_UNTOUCHED),
            (self.wordless, ~column.source.bool_op("GLOB")(_LETTER_GLOB)),
            (self.min_score is not None, column.score >= (self.min_score or 0)),
            (self.max_score is not None, column.score <= (self.max_score or 0)),
            (self.ids is not None, build_in_clause(column.id, self.ids or ())),
            (
                self.text,
                build_contains_clause(column.source, self.text)
                | build_contains_clause(column.target, self.text),
            ),
        ]
        return [condition for is_enabled, condition in candidates if is_enabled]
