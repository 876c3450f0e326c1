"""The recorded versions of each segment's target."""

from collections.abc import Collection
from datetime import date
from typing import Any

import sqlalchemy as sa

from translations_db.database import build_in_clause, fetch_rows
from translations_db.project.repository import ROWID, Repository
from translations_db.project.rows import build_id_expression
from translations_db.records.enums import HistoryAction, Role
from translations_db.records.project import HistoryEntry
from translations_db.schema.project_tables import history, segments

_column: Any = history.c
HISTORY_COLUMNS: tuple[Any, ...] = HistoryEntry(
    id=_column.id,
    segment_id=_column.segment_id,
    version=_column.version,
    day=_column.day,
    author=_column.author,
    role=_column.role,
    action=_column.action,
    target=_column.target,
    status=_column.status,
)


class HistoryRepository(Repository):
    def list_changes(self, segment_id: str) -> list[HistoryEntry]:
        """Return the history of `segment_id`, oldest first."""
        query = sa.select(*HISTORY_COLUMNS).where(history.c.segment_id == segment_id)
        rows = fetch_rows(self._connection, query.order_by(history.c.version, ROWID))
        return list(map(HistoryEntry._make, rows))

    def has_confirmation(self) -> bool:
        actions = HistoryAction.CONFIRM, HistoryAction.APPROVE
        query = sa.select(sa.exists().where(history.c.action.in_(actions)))
        return bool(self._connection.scalar(query))

    def record_changes(
        self, segment_ids: Collection[str], author: str, role: Role, action: str
    ) -> None:
        """Append the current target and status of each of `segment_ids` as its next version.

        Each entry records `author`, `role` and `action`.
        """
        selected = build_in_clause(segments.c.id, segment_ids)
        increment = segments.update().where(selected).values(version=segments.c.version + 1)
        self._connection.execute(increment)
        values: dict[str, sa.ColumnElement[Any]] = {
            "id": build_id_expression(),
            "segment_id": segments.c.id,
            "version": segments.c.version,
            "day": sa.literal(date.today()),
            "author": sa.literal(author),
            "role": sa.literal(role.value),
            "action": sa.literal(str(action)),
            "target": segments.c.target,
            "status": segments.c.status,
        }
        entries = sa.select(*values.values()).where(selected)
        self._connection.execute(history.insert().from_select(list(values), entries))
