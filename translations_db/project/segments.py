"""Reading, searching and replacing whole segments."""

import json
from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from translations_db.database import build_in_clause, fetch_rows
from translations_db.project.filters import IS_UNFINISHED, SegmentFilter
from translations_db.project.repository import Repository
from translations_db.project.rows import read_segments, write_segments
from translations_db.records.enums import CONFIRMED_STATUSES, Status
from translations_db.records.project import ProjectTotals, Segment
from translations_db.schema.project_tables import segments

_previous = segments.alias()
# A segment's context: the source before it in the same document, or "" at the document's start.
PREVIOUS_SOURCE = sa.func.coalesce(
    sa.select(_previous.c.source)
    # Concatenation keeps SQLite from scanning the document's index instead of the number's.
    .where(_previous.c.number == segments.c.number - 1)
    .where(_previous.c.document_id + "" == segments.c.document_id)
    .correlate(segments)
    .scalar_subquery(),
    "",
)


class SegmentRepository(Repository):
    """Segment queries. Lists of segments are ordered by `number`."""

    def list_segments(self, segment_filter: SegmentFilter | None = None) -> list[Segment]:
        return read_segments(
            self._connection, *(segment_filter.build_conditions() if segment_filter else ())
        )

    def list_segments_by_ids(self, segment_ids: Iterable[str]) -> list[Segment]:
        return read_segments(self._connection, build_in_clause(segments.c.id, segment_ids))

    def list_segments_by_numbers(self, numbers: Iterable[int]) -> list[Segment]:
        return read_segments(self._connection, build_in_clause(segments.c.number, numbers))

    def list_range(self, first_number: int, last_number: int | None) -> list[Segment]:
        number = segments.c.number
        condition = (
            number >= first_number
            if last_number is None
            else number.between(first_number, last_number)
        )
        return read_segments(self._connection, condition)

    def list_unit_segments(self, document_id: str, unit_index: int) -> list[Segment]:
        column = segments.c
        return read_segments(
            self._connection, column.document_id == document_id, column.unit == unit_index
        )

    def list_first_confirmed_repetitions(self, sources: Iterable[str] | None) -> list[Segment]:
        """Return the first confirmed segment for each repeated source in `sources` (None: all)."""
        column = segments.c
        first_number = sa.func.min(column.number).filter(column.status.in_(CONFIRMED_STATUSES))
        numbers = sa.select(first_number).group_by(column.source).having(sa.func.count() > 1)
        if sources is not None:
            numbers = numbers.where(build_in_clause(column.source, sources))
        return self.list_segments_by_numbers(filter(None, self._connection.scalars(numbers)))

    def list_texts(
        self, in_source: bool, numbers: Collection[int] | None, unlocked_only: bool
    ) -> list[tuple[str, int, str]]:
        """Return (id, number, text) for the non-empty sources if `in_source`, otherwise targets.

        Include only the segments with `numbers` (None: all), and omit locked segments if
        `unlocked_only`.
        """
        text = segments.c.source if in_source else segments.c.target
        query = sa.select(segments.c.id, segments.c.number, text).where(text != "")
        if numbers is not None:
            query = query.where(build_in_clause(segments.c.number, numbers))
        if unlocked_only:
            query = query.where(~segments.c.locked)
        return list(fetch_rows(self._connection, query.order_by(segments.c.number)))

    def find_numbers(self, segment_filter: SegmentFilter) -> list[int]:
        numbers = sa.func.json_group_array(segments.c.number)  # much faster than fetching rows
        query = sa.select(numbers).where(*segment_filter.build_conditions())
        return sorted(json.loads(self._connection.execute(query).scalar_one()))

    def find_ids(self, numbers: Iterable[int]) -> list[str]:
        ids = sa.select(sa.func.json_group_array(segments.c.id))
        query = ids.where(build_in_clause(segments.c.number, numbers))
        return list(json.loads(self._connection.execute(query).scalar_one()))

    def find_next_unconfirmed_number(
        self, after_number: int, reviewing: bool, numbers: Collection[int] | None
    ) -> int | None:
        number = segments.c.number
        awaits_review = (segments.c.status == Status.TRANSLATED) & ~segments.c.locked
        query = sa.select(number).where(awaits_review if reviewing else IS_UNFINISHED)
        if numbers is not None:
            query = query.where(build_in_clause(number, numbers))
        for number_range in (number > after_number, number <= after_number):
            if result := self._connection.scalar(
                query.where(number_range).order_by(number).limit(1)
            ):
                return int(result)
        return None

    def find_first_edited_number(self) -> int | None:
        query = sa.select(sa.func.min(segments.c.number)).where(segments.c.edited)
        return int(self._connection.scalar(query) or 0) or None

    def list_origins(self) -> list[str]:
        return sorted(
            filter(None, self._connection.scalars(sa.select(segments.c.origin).distinct()))
        )

    def count_segments(self) -> int:
        return int(self._connection.scalar(sa.select(sa.func.max(segments.c.number))) or 0)

    def compute_totals(self) -> ProjectTotals:
        words = sa.func.total(segments.c.words)
        confirmed = sa.func.count().filter(segments.c.status.in_(CONFIRMED_STATUSES))
        query = sa.select(sa.func.count(), confirmed, words, words.filter(IS_UNFINISHED))
        return ProjectTotals._make(map(int, self._connection.execute(query).one()))

    def upsert_segments(self, rows: Iterable[Segment]) -> None:
        write_segments(self._connection, rows)

    def replace_range(self, first_number: int, last_number: int, rows: Sequence[Segment]) -> None:
        """Replace segments `first_number` to `last_number` with `rows`; renumber later segments."""
        number = segments.c.number
        self._connection.execute(segments.delete().where(number.between(first_number, last_number)))
        if shift := len(rows) - (last_number - first_number + 1):
            renumbering = (
                segments.update().where(number > last_number).values(number=number + shift)
            )
            self._connection.execute(renumbering)
        numbered = enumerate(rows, first_number)
        self.upsert_segments(Segment._make((row.id, index, *row[2:])) for index, row in numbered)
