"""Storage of edit intervals (table `visits`) and of the edit metrics of confirmations."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from translations_db.database import build_in_clause
from translations_db.key_log import IntervalLog, read_logs
from translations_db.project.repository import Repository
from translations_db.schema.effort_tables import confirmations, key_logs, visits

# The column names of the fields of `IntervalTotals` and `EditMetrics`, in field order.
KEY_COUNT_COLUMNS = (
    *("text_keys", "erase_keys", "navigation_keys"),
    *("clipboard_keys", "undo_keys", "offer_keys"),
)
INTERVAL_TOTAL_COLUMNS = (
    *("active_ms", "idle_ms", "away_ms", "thinking_ms"),
    *KEY_COUNT_COLUMNS,
    *("mouse_actions", "pauses", "pause_ms", "long_pauses", "long_pause_ms"),
)
EDIT_COUNT_COLUMNS = (
    *("characters", "edits", "tokens", "published_edits", "published_tokens"),
    *("edit_distance", "word_edit_distance", "frozen_edits"),
)
EDIT_COLUMNS = (*EDIT_COUNT_COLUMNS, "corrections")
_INTERVAL_COLUMNS = ("id", "segment_id", "author", "role", "day")


class IntervalTotals(NamedTuple):
    """Time, keystroke and pause totals of one edit interval."""

    active_ms: int = 0
    idle_ms: int = 0
    away_ms: int = 0
    thinking_ms: int | None = None  # None if nothing was edited
    text_keys: int = 0
    erase_keys: int = 0
    navigation_keys: int = 0
    clipboard_keys: int = 0
    undo_keys: int = 0
    completion_keys: int = 0
    mouse_actions: int = 0
    pauses: int = 0
    pause_ms: int = 0
    long_pauses: int = 0
    long_pause_ms: int = 0

    @property
    def keystrokes(self) -> int:
        editing_keys = self.text_keys + self.erase_keys + self.clipboard_keys + self.undo_keys
        return editing_keys + self.navigation_keys + self.completion_keys


class EditInterval(NamedTuple):
    """One continuous period that a user spent in a segment."""

    id: str
    segment_id: str
    author: str
    role: str
    day: str


class EditMetrics(NamedTuple):
    """Edit distances from a base text to a confirmed text; each is None without a base text."""

    characters: int  # length of the confirmed text
    edits: int | None = None
    tokens: int | None = None
    published_edits: int | None = None
    published_tokens: int | None = None
    edit_distance: int | None = None
    word_edit_distance: int | None = None
    frozen_edits: int | None = None
    corrections: str | None = None


class UnmeasuredConfirmation(NamedTuple):
    id: str  # not `position`, which is reused if the confirmation is undone during measurement
    base: str | None
    first_draft: str | None
    text: str


class EffortRepository(Repository):
    def upsert_interval(self, interval: EditInterval, totals: IntervalTotals) -> None:
        """Insert `interval` with `totals`, or update its totals.

        `thinking_ms` is stored only for the interval with a user's first edit of the segment.
        """
        has_earlier_edit = sa.exists().where(
            visits.c.segment_id == interval.segment_id,
            visits.c.author == interval.author,
            visits.c.role == interval.role,
            visits.c.thinking_ms.is_not(None),
            visits.c.id != interval.id,
        )
        if self._connection.scalar(sa.select(has_earlier_edit)):
            totals = totals._replace(thinking_ms=None)
        values = dict(zip(INTERVAL_TOTAL_COLUMNS, totals, strict=True))
        statement = insert(visits).values(
            dict(zip(_INTERVAL_COLUMNS, interval, strict=True)) | values
        )
        self._connection.execute(statement.on_conflict_do_update(["id"], set_=values))

    def get_interval_authors(self, segment_ids: Iterable[str]) -> dict[str, str]:
        """Return the author of each edit interval in `segment_ids`, by interval id."""
        query = sa.select(visits.c.id, visits.c.author)
        rows = self._connection.execute(
            query.where(build_in_clause(visits.c.segment_id, segment_ids))
        )
        return dict(rows.all())

    def list_key_logs(self, interval_ids: Iterable[str]) -> list[IntervalLog]:
        """Return the key logs for `interval_ids` that translators included in their packages."""
        return read_logs(self._connection, key_logs, interval_ids)

    def delete_key_logs(self) -> None:
        self._connection.execute(key_logs.delete())

    def list_recent_segment_ids(self, author: str, limit: int) -> list[str]:
        """Return the segment ids of the last `limit` confirmations by `author`."""
        column = confirmations.c
        query = sa.select(column.segment_id).where(column.author == author)
        return list(self._connection.scalars(query.order_by(column.position.desc()).limit(limit)))

    def find_last_edit(
        self, segment_id: str, author: str, role: str
    ) -> tuple[str | None, str] | None:
        """Return (base, text) of the last confirmation of `segment_id` by `author` in `role`.

        Return None if no confirmation exists or its text was erased.
        """
        column = confirmations.c
        query = sa.select(column.base, column.text).filter_by(
            segment_id=segment_id, author=author, role=role
        )
        row = self._connection.execute(query.order_by(column.position.desc())).first()
        return (row[0], row[1]) if row and row[1] else None

    def list_unmeasured_confirmations(self) -> list[UnmeasuredConfirmation]:
        query = sa.select(*confirmations.c["id", "base", "first_draft", "text"])
        rows = self._connection.execute(query.where(confirmations.c.characters.is_(None)))
        return list(map(UnmeasuredConfirmation._make, rows))

    def store_edit_metrics(self, metrics_by_id: Mapping[str, EditMetrics]) -> None:
        """Store `metrics_by_id`, skipping confirmations measured or erased concurrently."""
        column = confirmations.c
        update = confirmations.update().where(
            column.id == sa.bindparam("confirmation_id"), column.characters.is_(None)
        )
        rows = [
            {"confirmation_id": key, **dict(zip(EDIT_COLUMNS, metrics, strict=True))}
            for key, metrics in metrics_by_id.items()
        ]
        self._connection.execute(update, rows)
