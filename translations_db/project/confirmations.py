"""The log of confirmations, against which post-editing effort is measured."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from translations_db.database import build_in_clause
from translations_db.project.repository import Repository
from translations_db.project.rows import build_id_expression
from translations_db.records.enums import Role
from translations_db.records.project import Segment, generate_id
from translations_db.schema.effort_tables import confirmations
from translations_db.schema.project_tables import segments

_LAST_POSITION = sa.select(sa.func.max(confirmations.c.position))
_REINSTATED_COLUMNS = tuple(
    column.name for column in confirmations.c if column.name not in ("position", "id")
)

type WithdrawnConfirmation = tuple[Any, ...]  # `_REINSTATED_COLUMNS`; `segment_id` first


class ConfirmationRepository(Repository):
    def get_next_position(self) -> int:
        """Return the next `position`. Positions within one transaction are consecutive."""
        return int(self._connection.scalar(_LAST_POSITION) or 0) + 1

    def record_confirmations(
        self, confirmed: Iterable[Segment], author: str, role: Role, manual: bool
    ) -> None:
        """Log `confirmed`, which must have the new `target` and the previous `tm_target`.

        The previous `tm_target` is the base text of a reviewer's confirmation.
        """
        day = date.today().isoformat()
        rows = [
            {
                "id": generate_id(),
                "segment_id": segment.id,
                "day": day,
                "author": author,
                "role": role,
                "manual": manual,
                "text": segment.target,
                "origin": segment.origin,
                "base": (role is Role.REVIEWER and segment.tm_target) or segment.draft,
                "score": segment.score,
                "first_draft": segment.first_draft,
            }
            for segment in confirmed
        ]
        if rows:
            self._connection.execute(confirmations.insert(), rows)

    def record_propagations(self, segment_ids: Collection[str]) -> None:
        """Log a non-manual confirmation for each of `segment_ids`, in one statement."""
        values = {
            "id": build_id_expression(),
            "segment_id": segments.c.id,
            "day": sa.literal(date.today()),
            "manual": sa.false(),
            "text": segments.c.target,
            **{name: segments.c[name] for name in ("author", "role", "origin")},
        }
        entries = sa.select(*values.values()).where(build_in_clause(segments.c.id, segment_ids))
        self._connection.execute(confirmations.insert().from_select(list(values), entries))

    def delete_confirmations(
        self, positions: range, segment_ids: Collection[str]
    ) -> list[WithdrawnConfirmation]:
        """Delete and return the confirmations of `segment_ids` at `positions`.

        The preceding confirmation of each segment becomes its current one again.
        """
        column = confirmations.c
        is_in_segments = build_in_clause(column.segment_id, segment_ids)
        selected = is_in_segments & column.position.between(positions.start, positions.stop - 1)
        query = sa.select(*column[_REINSTATED_COLUMNS]).where(selected).order_by(column.position)
        withdrawn = [tuple(row) for row in self._connection.execute(query)]
        if withdrawn:
            self._connection.execute(confirmations.delete().where(selected))
            # Another copy may contain the withdrawn rows. A merge treats a new id as more recent.
            latest = sa.select(sa.func.max(column.position)).where(is_in_segments)
            latest = latest.group_by(column.segment_id, column.author, column.role)
            update = confirmations.update().where(column.position.in_(latest))
            self._connection.execute(update.values(id=build_id_expression()))
        return withdrawn

    def restore_confirmations(
        self, withdrawn: Sequence[WithdrawnConfirmation], segment_ids: Collection[str]
    ) -> None:
        """Append the confirmations in `withdrawn` that belong to `segment_ids`."""
        if rows := [(generate_id(), *row) for row in withdrawn if row[0] in segment_ids]:
            names, placeholders = ", ".join(_REINSTATED_COLUMNS), ", ?" * len(_REINSTATED_COLUMNS)
            self._connection.exec_driver_sql(
                f"INSERT INTO confirmations (id, {names}) VALUES (?{placeholders})", rows
            )
