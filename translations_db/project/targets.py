"""Updates to the editable columns of many segments, one statement for each kind of update."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from translations_db.database import build_in_clause
from translations_db.project.filters import IS_UNTOUCHED
from translations_db.project.repository import Repository
from translations_db.records.enums import Origin, Role, Status
from translations_db.records.project import NO_DRAFT, Segment, SegmentDraft
from translations_db.schema.project_tables import segments


class TargetState(NamedTuple):
    """The editable columns of a segment as stored, so that large undo records need no decoding."""

    target: Any
    status: Any
    edited: Any
    tm_target: Any
    other_columns: tuple[Any, ...]


_STATE_COLUMNS = (
    *("target", "status", "edited", "taught", "locked", "draft", "origin", "score"),
    *("engine_version", "first_draft", "details", "author", "role", "follows"),
)
_DRAFT_UPDATE = (
    segments.update()
    .where(segments.c.id == sa.bindparam("segment_id"))
    .values(
        target=sa.bindparam("text"),
        first_draft=sa.func.coalesce(
            sa.case((sa.bindparam("keep_first_draft"), segments.c.first_draft)),
            sa.func.nullif(sa.bindparam("text"), ""),
        ),
    )
)


class TargetRepository(Repository):
    def read_states(self, segment_ids: Iterable[str]) -> dict[str, TargetState]:
        untyped: list[sa.ColumnClause[Any]] = [sa.column(name) for name in _STATE_COLUMNS]
        query = sa.select(segments.c.id, *untyped).where(
            build_in_clause(segments.c.id, segment_ids)
        )
        rows = self._connection.execute(query).all()
        return {row[0]: TargetState._make((*row[1:5], row[5:])) for row in rows}

    def write_states(self, states: Mapping[str, TargetState]) -> None:
        if states:
            assignments = ", ".join(f"{name} = ?" for name in _STATE_COLUMNS)
            self._connection.exec_driver_sql(
                f"UPDATE segments SET {assignments} WHERE id = ?",
                [(*state[:4], *state.other_columns, key) for key, state in states.items()],
            )

    def store_drafts(self, drafts: Mapping[str, SegmentDraft], keep_first_draft: bool) -> list[str]:
        """Store `drafts` in the untouched segments, and return the ids of those segments.

        An empty draft clears the target if it is withheld or `NO_DRAFT`, and is otherwise
        skipped.
        """
        query = sa.select(segments.c.id).where(build_in_clause(segments.c.id, drafts), IS_UNTOUCHED)
        segment_ids = [
            key
            for key in self._connection.scalars(query).all()
            if drafts[key].text or drafts[key].origin in (Origin.WITHHELD, NO_DRAFT.origin)
        ]
        rows = [
            {"segment_id": key, "text": drafts[key].text, "keep_first_draft": keep_first_draft}
            | {"status": Status.DRAFT if drafts[key].text else Status.NEW}
            | _get_draft_values(drafts[key])
            for key in segment_ids
        ]
        if rows:
            self._connection.execute(_DRAFT_UPDATE, rows)
        return segment_ids

    def store_pseudo_translations(self, targets: Mapping[str, str]) -> None:
        update = segments.update().where(segments.c.id == sa.bindparam("segment_id"))
        rows = [
            {
                "segment_id": key,
                "target": text,
                **_get_draft_values(SegmentDraft(text, Origin.PSEUDO)),
            }
            for key, text in targets.items()
        ]
        if rows:
            self._connection.execute(update.values(status=Status.DRAFT), rows)

    def set_locked(self, segment_ids: Collection[str], locked: bool) -> None:
        self._update_segments(segment_ids, {"locked": locked})

    def confirm_targets(
        self, segment_ids: Collection[str], status: Status, author: str, role: Role
    ) -> None:
        values = {"status": status, "taught": segments.c.target, "follows": None}
        self._update_segments(segment_ids, values | _get_author_values(author, role))

    def find_repetitions(
        self, segment: Segment, status: Status, include_edited: bool
    ) -> dict[str, bool]:
        """Return the repetitions that confirming `segment` with `status` would change, by id.

        A value is False if the repetition has a different resource key or plural form, and so may
        need a different translation. Edited repetitions are included if `include_edited`.
        """
        column = segments.c
        has_lower_status: sa.ColumnElement[bool] = column.status.in_((Status.NEW, Status.DRAFT))
        if status is Status.APPROVED:
            has_lower_status |= (column.status == Status.TRANSLATED) & (
                column.follows == segment.id
            )
        query = sa.select(column.id, column.splittable | (column.context == segment.context)).where(
            column.source == segment.source,
            column.id != segment.id,
            ~column.locked,
            ~column.withheld,
            (column.target != segment.target) | has_lower_status,
        )
        if not include_edited:
            query = query.where(IS_UNTOUCHED | (column.follows == segment.id))
        return dict(self._connection.execute(query).all())

    def propagate_target(
        self,
        segment: Segment,
        repetition_ids: Collection[str],
        status: Status,
        author: str,
        role: Role,
    ) -> None:
        values = {"target": segment.target, "status": status, "follows": segment.id, "taught": None}
        draft = _get_draft_values(SegmentDraft(segment.target, Origin.PROPAGATED))
        self._update_segments(repetition_ids, values | draft | _get_author_values(author, role))

    def _update_segments(self, segment_ids: Collection[str], values: Mapping[str, Any]) -> None:
        if segment_ids:
            update = segments.update().where(build_in_clause(segments.c.id, segment_ids))
            self._connection.execute(update.values(values))


def _get_author_values(author: str, role: Role) -> dict[str, Any]:
    return {"edited": True, "author": author, "role": role}


def _get_draft_values(draft: SegmentDraft) -> dict[str, Any]:
    return {
        "draft": draft.text or None,
        "origin": draft.origin or None,
        "score": draft.score,
        "engine_version": draft.engine_version,
        "details": draft.details,
    }
