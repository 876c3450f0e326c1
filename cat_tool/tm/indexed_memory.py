"""A memory with a match index that is loaded lazily and updated from the change log."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cat_engine.drafts import EngineError, Pair
from cat_tool.core.futures import Task, start_task
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.model_store import ModelStore
from cat_tool.core.tagged import strip_codes
from translations_db.memory.protocols import ReadableMemory, TranslationMemoryReader
from translations_db.records.enums import UnitKind
from translations_db.records.memory import TranslationUnit, UnitText

if TYPE_CHECKING:
    from cat_engine.matching.index import MatchIndex

_MAX_REPLAYED_CHANGE_COUNT = 25_000  # every search scans them; above this, rebuild the index
_MEMORY_UID_FILENAME = "memory"


def get_index_store(memory: TranslationMemoryReader, read_only: bool) -> ModelStore:
    """Return the store for the match index of `memory`.

    The store is in `memory.directory`, or in the data directory if `read_only`. A reference
    memory is never written to, and its index contains no text.
    """
    if not read_only:
        return ModelStore(memory.directory / "matches")
    from cat_tool.core.user_profile import get_data_directory

    name = hashlib.sha256(os.fsencode(memory.directory.resolve())).hexdigest()[:16]
    return ModelStore(get_data_directory("matches", name))


def build_index(memory: TranslationMemoryReader, index_store: ModelStore) -> None:
    from cat_engine.matching.index import build_match_index

    with index_store.acquire_build_lock():
        directory, revision = index_store.generate_directory_path(), memory.get_revision()
        units = (
            _to_plain_unit(unit)
            for unit in memory.stream_texts()
            if unit.kind is not UnitKind.BACKGROUND
        )
        build_match_index(
            units, directory, memory.source_lang, memory.target_lang, revision=revision
        )
        (directory / _MEMORY_UID_FILENAME).write_text(memory.uid, "utf-8")
        index_store.activate_directory(directory)


class IndexedMemory:
    """A memory and its index. Unless `blocking`, `get_index` raises `BusyError` during a load."""

    def __init__(self, memory: ReadableMemory, *, read_only: bool, blocking: bool) -> None:
        self.memory = memory
        self.reference_name = memory.name if read_only else ""
        self._index_store = get_index_store(memory, read_only)
        self._blocking = blocking
        self._load_task: Task[MatchIndex] | None = None
        self._index_directory: Path | None = None
        self._revision = 0

    def get_index(self) -> MatchIndex:
        if not self._load_task or (self._load_task.done() and self._is_index_stale()):
            self._load_task = start_task(self._load_index)
        index = self._load_task.get_result(blocking=self._blocking)
        self._apply_memory_changes(index)
        return index

    def _is_index_stale(self) -> bool:
        return (
            self._index_store.get_current_directory() != self._index_directory
            or self._has_too_many_changes(self._revision)
        )

    def _has_too_many_changes(self, revision: int) -> bool:
        return self.memory.count_changes_since(revision) > _MAX_REPLAYED_CHANGE_COUNT

    def _load_index(self) -> MatchIndex:
        index = self._open_stored_index()
        if not index or self._has_too_many_changes(index.revision):
            # If the index cannot be written, replaying the change log gives the same matches.
            with log_and_suppress(OSError):
                build_index(self.memory, self._index_store)
            index = self._open_stored_index() or self._open_index(None)
        self._revision = index.revision
        self._apply_memory_changes(index)
        return index

    def _open_stored_index(self) -> MatchIndex | None:
        self._index_directory = self._index_store.get_current_directory()
        with log_and_suppress(OSError, EngineError):
            if (
                self._index_directory
                and (self._index_directory / _MEMORY_UID_FILENAME).read_bytes()
                == self.memory.uid.encode()
            ):
                index = self._open_index(self._index_directory)
                return index if index.revision <= self.memory.get_revision() else None
        return None

    def _open_index(self, directory: Path | None) -> MatchIndex:
        from cat_engine.matching.index import MatchIndex

        return MatchIndex(
            self.memory.source_lang, self.memory.target_lang, self._get_plain_units, directory
        )

    def _get_plain_units(self, unit_ids: Sequence[int]) -> list[Pair]:
        return [_to_plain_unit(unit) for unit in self.memory.get_units(unit_ids)]

    def _apply_memory_changes(self, index: MatchIndex) -> None:
        if self.memory.get_revision() == self._revision:
            return
        changes = self.memory.read_changes(self._revision)
        for unit_id in changes.deleted_ids:
            index.remove_unit(unit_id)
        for unit in changes.units:
            if unit.kind is not UnitKind.BACKGROUND:
                index.add_unit(_to_plain_unit(unit))
        self._revision = changes.revision


def _to_plain_unit(unit: UnitText | TranslationUnit) -> Pair:
    return Pair(unit.id, strip_codes(unit.source), strip_codes(unit.target))
