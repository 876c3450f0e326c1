"""The match band of each segment, and the control group that is shown without drafts."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from translations_db.database import build_in_clause
from translations_db.project.filters import IS_UNTOUCHED
from translations_db.project.repository import Repository
from translations_db.records.enums import Status
from translations_db.schema.effort_tables import retired_segments
from translations_db.schema.project_tables import segments


class RetiredSegment(NamedTuple):
    id: str
    document_id: str
    word_count: int
    band: str | None
    origin: str | None
    score: int | None


class BandRepository(Repository):
    def list_confirmed_retired_segments(self) -> list[RetiredSegment]:
        columns = retired_segments.c["id", "document_id", "words", "band", "origin", "score"]
        query = sa.select(*columns).where(retired_segments.c.confirmed)
        return list(map(RetiredSegment._make, self._connection.execute(query)))

    def store_bands(self, bands_by_id: Mapping[str, str], retired: bool = False) -> None:
        table = retired_segments if retired else segments
        if rows := [{"segment_id": key, "band": band} for key, band in bands_by_id.items()]:
            update = table.update().where(table.c.id == sa.bindparam("segment_id"))
            self._connection.execute(update, rows)

    def clear_control_group(self) -> None:
        """Remove only the unedited segments from the control group."""
        self._connection.execute(segments.update().where(~segments.c.edited).values(withheld=False))

    def list_control_candidates(self, bands: Collection[str]) -> list[str]:
        """Return the ids of the untouched segments in `bands` whose source is not repeated."""
        column = segments.c
        repeated_sources = (
            sa.select(column.source).group_by(column.source).having(sa.func.count() > 1)
        )
        query = sa.select(column.id).where(
            IS_UNTOUCHED,
            column.band.in_(bands),
            column.source.not_in(repeated_sources.correlate(None)),
        )
        return list(self._connection.scalars(query))

    def assign_control_group(self, segment_ids: Collection[str]) -> None:
        cleared_draft = dict.fromkeys(
            ["draft", "origin", "score", "engine_version", "first_draft", "details"]
        )
        update = segments.update().where(build_in_clause(segments.c.id, segment_ids))
        self._connection.execute(
            update.values(withheld=True, target="", status=Status.NEW, **cleared_draft)
        )
