"""Pending merge conflicts: incoming segment versions that the manager has not resolved."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from translations_db.database import build_in_clause
from translations_db.errors import StorageError
from translations_db.project.repository import ROWID, Repository
from translations_db.project.rows import SEGMENT_COLUMNS
from translations_db.records.enums import Role, Status
from translations_db.records.project import InlineCodeInfo, Segment, generate_id
from translations_db.schema.effort_tables import conflicts

# A segment is stored as a JSON object whose keys are the column names of `segments`.
_SEGMENT_KEYS = [column.name for column in SEGMENT_COLUMNS]
_REQUIRED_KEYS = ("id", "document_id", "source", "target")
_DEFAULT_SEGMENT = Segment("", 0, "", 0, "")


class StoredConflict(NamedTuple):
    id: str
    local_ids: list[str]
    incoming: list[Segment]


class ConflictRepository(Repository):
    def upsert_conflict(self, local_ids: Sequence[str], incoming: Sequence[Segment]) -> None:
        """Store `incoming`, replacing any pending conflict for the same segment and author."""
        first = incoming[0]
        is_superseded = (conflicts.c.segment_id == first.id) & (conflicts.c.author == first.author)
        self._connection.execute(conflicts.delete().where(is_superseded))
        encoded = json.dumps({"ours": local_ids, "theirs": list(map(_encode_segment, incoming))})
        row = {"id": generate_id(), "segment_id": first.id, "author": first.author}
        self._connection.execute(conflicts.insert().values(returned=encoded, **row))

    def count_conflicts(self) -> int:
        return self._connection.scalar(sa.select(sa.func.count()).select_from(conflicts)) or 0

    def list_conflicts(self, conflict_id: str | None = None) -> list[StoredConflict]:
        query = sa.select(conflicts.c.id, conflicts.c.returned).order_by(ROWID)
        if conflict_id is not None:
            query = query.where(conflicts.c.id == conflict_id)
        rows = self._connection.execute(query).all()
        try:
            return [_decode_conflict(key, json.loads(encoded)) for key, encoded in rows]
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            path = self._connection.get_execution_options()["path"]
            raise StorageError(f"{path}: a stored merge conflict is corrupt") from error

    def delete_conflicts(self, conflict_ids: Sequence[str]) -> None:
        self._connection.execute(
            conflicts.delete().where(build_in_clause(conflicts.c.id, conflict_ids))
        )


def _encode_segment(segment: Segment) -> dict[str, Any]:
    return dict(zip(_SEGMENT_KEYS, segment._replace(tags=dict(segment.tags)), strict=False))


def _decode_conflict(conflict_id: str, stored: dict[str, Any]) -> StoredConflict:
    incoming = list(map(_decode_segment, stored["theirs"]))
    return StoredConflict(conflict_id, list(stored["ours"]), incoming)


def _decode_segment(stored: dict[str, Any]) -> Segment:
    """Return the `Segment` for `stored`, with defaults for columns added after it was written."""
    if missing_keys := [key for key in _REQUIRED_KEYS if key not in stored]:
        raise KeyError(missing_keys[0])
    segment = Segment(*map(stored.get, _SEGMENT_KEYS, _DEFAULT_SEGMENT, strict=False))
    return segment._replace(
        status=Status(segment.status),
        role=segment.role and Role(segment.role),
        tags={int(number): InlineCodeInfo(*fields) for number, fields in segment.tags.items()},
        notes=tuple(segment.notes),
    )
