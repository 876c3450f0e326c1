"""Column-oriented reads of a project's effort data, for reports.

SQLite concatenates each column into one string. That is several times faster than fetching 100,000
rows, and releases the GIL for the UI thread.
"""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from translations_db.database import build_in_clause
from translations_db.effort.measurements import EDIT_COUNT_COLUMNS, INTERVAL_TOTAL_COLUMNS
from translations_db.project.store import ProjectFile
from translations_db.records.enums import CONFIRMED_STATUSES, Role, Status
from translations_db.schema.effort_tables import confirmations, ratings, retired_segments, visits
from translations_db.schema.project_tables import documents, segments

NULL_NUMBER = -1  # represents NULL in integer arrays
_RETIRED_NUMBER = 2**31  # sorts after every segment number

Expression = sa.ColumnElement[Any]


class ColumnTable(NamedTuple):
    """The integer and text columns of one table, by column name."""

    numbers: dict[str, NDArray[np.int64]]
    texts: dict[str, list[Any]]


class EffortColumns(NamedTuple):
    segments: ColumnTable
    intervals: ColumnTable
    confirmations: ColumnTable
    ratings: ColumnTable


class EffortScope(NamedTuple):
    """Filters for `read_effort`. None disables a filter."""

    since: date | None = None
    until: date | None = None
    segment_ids: Sequence[str] | None = None
    author: str | None = None


class _ColumnQuery(NamedTuple):
    numbers: Mapping[str, Expression]
    texts: Mapping[str, Expression]
    conditions: Sequence[Expression] = ()


def read_effort(project: ProjectFile, scope: EffortScope) -> EffortColumns:
    """Read the effort tables of `project` within `scope` in parallel, each from its own
    snapshot.
    """
    since, until, segment_ids, author = scope

    def apply_segment_filter(column: Expression) -> list[Expression]:
        return [] if segment_ids is None else [build_in_clause(column, segment_ids)]

    def apply_author_filter(table: sa.Table) -> list[Expression]:
        return [] if author is None else [table.c.author == author]

    def build_work_query(
        table: sa.Table, numbers: Sequence[str], texts: Sequence[str] = ()
    ) -> _ColumnQuery:
        conditions = apply_segment_filter(table.c.segment_id) + apply_author_filter(table)
        conditions += [table.c.day >= since.isoformat()] if since else []
        conditions += [table.c.day <= until.isoformat()] if until else []
        counts = {**_get_columns(table, numbers), "reviewing": table.c.role == Role.REVIEWER.value}
        return _ColumnQuery(
            counts, _get_columns(table, ("segment_id", "author", *texts)), conditions
        )

    segment_numbers = {
        **_get_columns(segments, ("number", "words", "locked", "withheld", "score")),
        "confirmed": segments.c.status.in_(CONFIRMED_STATUSES),
        "rejected": segments.c.status == Status.REJECTED,
        "retired": sa.false(),
    }
    segment_texts = _get_columns(segments, ("id", "document_id", "band", "origin"))
    confirmation_columns = (
        ("position", "manual", "score", *EDIT_COUNT_COLUMNS),
        ("origin", "corrections"),
    )
    rating_values = _get_columns(ratings, ("adequacy", "fluency"))
    queries = (
        _ColumnQuery(segment_numbers, segment_texts, apply_segment_filter(segments.c.id)),
        build_work_query(visits, INTERVAL_TOTAL_COLUMNS),
        build_work_query(confirmations, *confirmation_columns),
        _ColumnQuery(
            rating_values, _get_columns(ratings, ("segment_id",)), apply_author_filter(ratings)
        ),
        _build_retired_query(apply_segment_filter(retired_segments.c.id)),
    )

    def run_query(query: _ColumnQuery) -> ColumnTable:
        with project.database.begin_read() as connection:
            return _read_columns(connection, query)

    with ThreadPoolExecutor(len(queries)) as executor:
        current, *work_columns, retired = executor.map(run_query, queries)
    segment_columns = concatenate_columns([current, retired])
    with project.database.begin_read() as connection:
        document_names = dict(connection.execute(sa.select(documents.c.id, documents.c.name)).all())
    segment_columns.texts["document"] = list(
        map(document_names.get, segment_columns.texts.pop("document_id"))
    )
    return EffortColumns(segment_columns, *work_columns)


def read_segment_texts(project: ProjectFile) -> dict[str, list[Any]]:
    texts = _get_columns(segments, ("id", "source", "draft", "target", "status"))
    with project.database.begin_read() as connection:
        return _read_columns(connection, _ColumnQuery({}, texts)).texts


def concatenate_columns(tables: Sequence[ColumnTable]) -> ColumnTable:
    first = tables[0]
    return ColumnTable(
        {name: np.concatenate([table.numbers[name] for table in tables]) for name in first.numbers},
        {
            name: list(chain.from_iterable(table.texts[name] for table in tables))
            for name in first.texts
        },
    )


def _build_retired_query(conditions: Sequence[Expression]) -> _ColumnQuery:
    """Return the query for retired (deleted) segments that have effort data and meet
    `conditions`.

    The word count of an unconfirmed segment is 0.
    """
    column = retired_segments.c
    numbers: dict[str, Expression] = {
        **_get_columns(retired_segments, ("confirmed", "withheld", "score")),
        "number": sa.literal(_RETIRED_NUMBER),
        "words": sa.case((column.confirmed, column.words), else_=0),
        "locked": sa.true(),
        "rejected": sa.false(),
        "retired": sa.true(),
    }
    has_work = column.confirmed | sa.exists().where(visits.c.segment_id == column.id)
    has_document = column.document_id.in_(sa.select(documents.c.id))
    labels = _get_columns(retired_segments, ("id", "document_id", "band", "origin"))
    return _ColumnQuery(numbers, labels, [has_work, has_document, *conditions])


def _get_columns(table: sa.Table, names: Sequence[str]) -> dict[str, Expression]:
    return {name: table.c[name] for name in names}


def _read_columns(connection: sa.Connection, column_query: _ColumnQuery) -> ColumnTable:
    numbers, texts, conditions = column_query
    integers = (
        sa.cast(sa.func.ifnull(number, NULL_NUMBER), sa.Integer) for number in numbers.values()
    )
    query = sa.select(*map(sa.func.group_concat, integers))
    query = query.add_columns(*map(sa.func.json_group_array, texts.values()))
    aggregates = iter(connection.execute(query.where(*conditions)).one())
    return ColumnTable(
        {name: np.fromstring(next(aggregates) or "", np.int64, sep=",") for name in numbers},
        {name: json.loads(next(aggregates)) for name in texts},
    )
