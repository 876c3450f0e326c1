"""The interfaces that every memory backend implements. Importing them loads no backend.

Each change of translation units increments one revision counter, in commit order. Derived data,
such as a match index or a model, is updated with `read_changes`. Texts are tagged.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from translations_db.records.memory import (
    ChangeBatch,
    ImportedUnit,
    MemoryCounts,
    Term,
    TranslationUnit,
    UnitText,
    UnitUpdate,
)


class TranslationMemoryReader(Protocol):
    """Thread-safe read access, which is all that a reference memory supports."""

    uid: str
    name: str
    source_lang: str
    target_lang: str
    directory: Path  # the local directory, which also holds derived files

    def get_revision(self) -> int: ...

    def read_changes(self, revision: int) -> ChangeBatch:
        """Return the upserts, in commit order, and the deletions after `revision`."""

    def count_changes_since(self, revision: int) -> int: ...

    def stream_texts(self) -> Iterator[UnitText]:
        """Stream all units from one snapshot, in id order, without blocking writers."""

    def stream_own_units(self) -> Iterator[TranslationUnit]:
        """Stream all units except background units, with their metadata, in id order."""

    def get_recent_confirmations(self, limit: int) -> list[UnitText]:
        """Return the `limit` newest confirmations, oldest first."""

    def get_units(self, ids: Iterable[int]) -> list[TranslationUnit]:
        """Return the units in the order of `ids`, omitting deleted units."""

    def find_exact_matches(self, source: str) -> list[TranslationUnit]:
        """Return units that equal `source` apart from inline codes, latest change date first.

        Undated units follow dated ones, and background units come last.
        """

    def get_counts(self) -> MemoryCounts: ...

    def close(self) -> None: ...


class TranslationMemoryStore(TranslationMemoryReader, Protocol):
    """Write access to translation units. Each write is atomic and durable."""

    def get_epoch(self) -> str | None:
        """Return a token that changes whenever the memory is restored from a backup."""

    def upsert_units(self, updates: Iterable[UnitUpdate], blocking: bool = True) -> None:
        """Insert or update confirmed units by `key`; `target=None` deletes. Idempotent.

        `updates` is consumed under the write lock, which serializes concurrent generators. If
        `blocking` is false, raise `StorageError` instead of waiting for another writer.
        """

    def import_units(self, units: Iterable[ImportedUnit], background: bool = False) -> int:
        """Insert the `units` that are not in the memory yet, and return their count."""

    def update_unit(self, unit_id: int, source: str, target: str, author: str | None) -> None: ...

    def delete_units(self, ids: Iterable[int]) -> None: ...

    def delete_units_by_key(self, keys: Iterable[str]) -> None: ...

    def find_suppressed_keys(self, units: Iterable[tuple[str, str, str]]) -> set[str]:
        """Return the keys of the (key, source, target) `units` that projects must not write again.

        These were edited or deleted in the memory, and have not been confirmed since.
        """

    def search_units(
        self, text: str = "", limit: int = 200, offset: int = 0
    ) -> list[TranslationUnit]:
        """Return units whose source or target contains `text`, ignoring case, newest first.

        Skip `offset` units and return at most `limit`.
        """


class TermbaseReader(Protocol):
    def get_terms_revision(self) -> int: ...

    def get_terms(self) -> list[Term]: ...


class TermbaseStore(TermbaseReader, Protocol):
    """Write access to terms, which are unique by (source, target)."""

    def upsert_term(self, source: str, target: str, forbidden: bool = False, note: str = "") -> int:
        """Insert the term (`source`, `target`), or update its `forbidden` and `note`. Return its
        id.
        """

    def import_terms(self, new_terms: Iterable[tuple[str, str, bool, str]]) -> int:
        """Insert the `new_terms` that the termbase lacks, and return their count.

        Each term is a (source, target, forbidden, note) tuple.
        """

    def update_term(self, term: Term) -> None:
        """Update `term` by id. Raise `StorageError` if its source and target are a duplicate."""

    def delete_terms(self, ids: Iterable[int]) -> None: ...


class ReadableMemory(TranslationMemoryReader, TermbaseReader, Protocol):
    """A memory with its termbase, for callers that read both."""


class WritableMemory(ReadableMemory, TranslationMemoryStore, TermbaseStore, Protocol):
    """A memory with its termbase, for callers that write both."""
