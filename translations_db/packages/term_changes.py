"""Storage of the glossary changes in a return package, for merging into its project."""

from collections.abc import Mapping
from enum import StrEnum

import msgspec
import sqlalchemy as sa

from translations_db.errors import create_corruption_error
from translations_db.project.repository import ROWID, Repository
from translations_db.schema.effort_tables import packed_terms, term_changes


class TermRecord(msgspec.Struct, frozen=True, order=True):
    source: str = msgspec.field(name="source")
    target: str = msgspec.field(name="target")
    forbidden: bool = msgspec.field(name="forbidden")
    note: str = msgspec.field(name="note")


class TermChange(msgspec.Struct, frozen=True):
    """All terms with one source, before and after they were edited in a package."""

    old_terms: tuple[TermRecord, ...] = msgspec.field(name="old")
    new_terms: tuple[TermRecord, ...] = msgspec.field(name="new")

    def __post_init__(self) -> None:
        if not (self.old_terms or self.new_terms):
            raise ValueError("old_terms and new_terms are both empty")

    @property
    def source(self) -> str:
        return (self.new_terms or self.old_terms)[0].source


class TermChangeState(StrEnum):
    SENT = "sent"  # in a return package
    RECORDED = "recorded"  # made in this package; replaced whenever its glossary changes
    CONFLICT = "conflict"  # pending resolution by the manager
    MERGED = "merged"  # applied or declined; only the id is kept, so that merging is idempotent


class TermChangeRepository(Repository):
    def list_packed_terms(self) -> list[TermRecord]:
        query = sa.select(*packed_terms.c["source", "target", "forbidden", "note"])
        return [TermRecord(*row) for row in self._connection.execute(query)]

    def list_change_ids(self) -> set[str]:
        return set(self._connection.scalars(sa.select(term_changes.c.id)))

    def get_changes(self, state: TermChangeState) -> dict[str, TermChange]:
        """Return the changes in `state` by id, oldest first."""
        query = sa.select(*term_changes.c["id", "change"]).where(term_changes.c.state == state)
        rows = self._connection.execute(query.order_by(ROWID)).all()
        try:
            return {key: msgspec.json.decode(value, type=TermChange) for key, value in rows}
        except msgspec.DecodeError as error:
            raise create_corruption_error(
                self._connection.get_execution_options()["path"]
            ) from error

    def replace_recorded_changes(self, changes: Mapping[str, TermChange]) -> None:
        is_recorded = term_changes.c.state == TermChangeState.RECORDED
        self._connection.execute(term_changes.delete().where(is_recorded))
        self.store_changes(changes, TermChangeState.RECORDED)

    def store_changes(self, changes: Mapping[str, TermChange], state: TermChangeState) -> None:
        is_merged = state is TermChangeState.MERGED
        rows = [
            {"id": key, "state": state, "change": "" if is_merged else encode_change(change)}
            for key, change in changes.items()
        ]
        if rows:
            self._connection.execute(term_changes.insert().prefix_with("OR REPLACE"), rows)


def encode_change(change: TermChange) -> str:
    return msgspec.json.encode(change).decode()
