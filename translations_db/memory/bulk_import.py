"""Bulk import through a temporary table, so that reading a large file holds no write lock."""

import json
from collections.abc import Iterable
from itertools import batched

import sqlalchemy as sa

from translations_db.normalization import compute_checksum
from translations_db.records.enums import UnitKind
from translations_db.records.memory import TARGET_LANGUAGE_KEY, ImportedUnit
from translations_db.schema.memory_tables import pairs

_BATCH_SIZE = 2000
_TEXT_COLUMNS = ("source_sum", "target_sum", "source", "target")
_COLUMNS = (*_TEXT_COLUMNS, "origin", "author", "created", "changed", "extras")
_REGION_PATH = f"$.{TARGET_LANGUAGE_KEY}"
_UNDATED_TIMESTAMP = -(2**62)  # sorts before every date
_staged = sa.table("staged", sa.column("rowid"), *map(sa.column, _COLUMNS))


def stage_units(connection: sa.Connection, units: Iterable[ImportedUnit]) -> None:
    """Insert `units` into the temporary table `staged`, and remove duplicates.

    Among duplicates, a unit for the memory's language region is preferred, then the most recent
    unit.
    """
    connection.exec_driver_sql(f"CREATE TEMP TABLE staged ({', '.join(_COLUMNS)})")
    connection.exec_driver_sql("BEGIN")
    statement = f"INSERT INTO staged VALUES ({', '.join('?' * len(_COLUMNS))})"
    for batch in batched(map(_build_row, units), _BATCH_SIZE, strict=False):
        connection.exec_driver_sql(statement, list(batch))
    connection.exec_driver_sql("CREATE INDEX staged_by_text ON staged (source_sum, target_sum)")
    rank = sa.func.row_number().over(
        partition_by=[_staged.c[name] for name in _TEXT_COLUMNS],
        order_by=(_has_other_region(_staged), _get_date(_staged).desc(), _staged.c.rowid),
    )
    # Ranking sorts whole texts, so the index first selects the few rows that can be duplicates.
    checksums = _staged.c["source_sum", "target_sum"]
    repeated = sa.select(*checksums).group_by(*checksums).having(sa.func.count() > 1)
    candidates = sa.select(_staged.c.rowid, rank.label("rank"))
    ranked = candidates.where(sa.tuple_(*checksums).in_(repeated.correlate(None))).subquery()
    duplicates = sa.select(ranked.c.rowid).where(ranked.c.rank > 1)
    connection.execute(_staged.delete().where(_staged.c.rowid.in_(duplicates)))
    connection.commit()


def insert_staged_units(connection: sa.Connection, background: bool, revision: int) -> int:
    """Insert the staged units that the memory lacks with `revision`, and return their count.

    If `background` is true, insert them as background units.
    """
    # A large cache keeps the growing index from being written out repeatedly.
    connection.exec_driver_sql("PRAGMA cache_size=-64000")
    is_duplicate = sa.and_(*(pairs.c[name] == _staged.c[name] for name in _TEXT_COLUMNS))
    if not background:  # a background unit does not block importing the user's own
        is_duplicate &= pairs.c.kind != UnitKind.BACKGROUND
        _update_duplicates(connection, is_duplicate)
    kind = UnitKind.BACKGROUND if background else UnitKind.IMPORTED
    rows = sa.select(*_staged.c[_COLUMNS], sa.literal(kind.value), sa.literal(revision))
    rows = rows.where(~sa.exists().where(is_duplicate)).order_by(_staged.c.rowid)
    statement = pairs.insert().from_select([*_COLUMNS, "kind", "revision"], rows)
    return connection.execute(statement).rowcount


def _update_duplicates(connection: sa.Connection, is_duplicate: sa.ColumnElement[bool]) -> None:
    """Update the date and region of stored units from the staged units that match `is_duplicate`.

    No derived data depends on these fields.
    """
    update = pairs.update().where(is_duplicate, ~_has_other_region(_staged))
    connection.execute(
        update.where(_get_date(_staged) > _get_date(pairs)).values(changed=_get_date(_staged))
    )
    without_region = sa.func.nullif(sa.func.json_remove(pairs.c.extras, _REGION_PATH), "{}")
    connection.execute(update.where(_has_other_region(pairs)).values(extras=without_region))


def _build_row(unit: ImportedUnit) -> tuple[object, ...]:
    """Return the column values of `unit` in the order of `_COLUMNS`."""
    return (
        compute_checksum(unit.source),
        compute_checksum(unit.target),
        unit.source,
        unit.target,
        unit.origin,
        unit.author,
        unit.created,
        unit.changed,
        json.dumps(unit.extras) if unit.extras else None,
    )


def _get_date(table: sa.FromClause) -> sa.ColumnElement[int]:
    return sa.func.coalesce(table.c.changed, table.c.created, _UNDATED_TIMESTAMP)


def _has_other_region(table: sa.FromClause) -> sa.ColumnElement[bool]:
    return sa.func.json_extract(table.c.extras, _REGION_PATH).is_not(None)
