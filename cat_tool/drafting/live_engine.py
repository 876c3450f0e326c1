"""A phrase-based engine that replays its memory's change log, whichever process wrote it."""

from pathlib import Path

from cat_engine.drafts import EngineError, Pair
from cat_engine.engine import Engine
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.logs import log_and_suppress
from cat_tool.drafting.engines.phrase_based import PhraseBasedEngine
from cat_tool.drafting.form_dictionary import HunspellForms
from cat_tool.drafting.model_builder import (
    prune_word_translations,
    read_build_record,
    to_engine_unit,
)
from cat_tool.drafting.word_translations import SMALL_MEMORY_UNIT_COUNT, WordTranslationStore
from translations_db.memory.protocols import ReadableMemory
from translations_db.records.enums import UnitKind

_MAX_INCREMENTAL_UNIT_COUNT = 1000  # above this, a rebuild is faster and aligns better
_CHECKPOINT_CHANGE_COUNT = 200


class LiveEngine:
    """A phrase-based engine that is synchronized with the change log of its memory.

    Not thread-safe. Instances in any number of processes can share one `directory`.
    """

    def __init__(
        self,
        memory: ReadableMemory,
        directory: Path | None,
        word_translations: WordTranslationStore,
    ) -> None:
        self.build_record = read_build_record(directory)
        if directory is None or self.build_record.memory_uid != memory.uid:
            raise EngineError(f"{memory.directory}: no model has been built for this memory")
        self.directory = directory
        self.engine = Engine(directory, word_translations, HunspellForms(memory.target_lang))
        if self.engine.revision > memory.get_revision():
            raise EngineError(f"{directory}: model revision is newer than the memory revision")
        self.needs_rebuild = False  # true if imported units were skipped
        self._memory = memory
        self._revision = self.engine.revision
        self._unsaved_change_count = 0
        self._word_translations = word_translations
        self._has_stale_word_translations = word_translations.is_legacy_file
        self.apply_memory_changes()

    def apply_memory_changes(self) -> None:
        if self._memory.get_revision() == self._revision:
            return
        changes = self._memory.read_changes(self._revision)
        units = changes.units
        confirmed_units = [unit for unit in units if unit.kind is UnitKind.CONFIRMED]
        imported_count = len(units) - len(confirmed_units)
        if (
            imported_count > self.build_record.unit_count // 10
            or len(units) > _MAX_INCREMENTAL_UNIT_COUNT
        ):
            self.needs_rebuild = True
            units = confirmed_units[-_MAX_INCREMENTAL_UNIT_COUNT:]
        self._update_word_translations(
            [to_engine_unit(unit) for unit in confirmed_units[-_MAX_INCREMENTAL_UNIT_COUNT:]]
        )
        self._has_stale_word_translations |= bool(changes.deleted_ids)
        adaptive_engine = PhraseBasedEngine(lambda: self.engine)
        adaptive_engine.forget_units(changes.deleted_ids)
        adaptive_engine.learn_units([to_engine_unit(unit) for unit in units])
        self._revision = changes.revision
        self._unsaved_change_count += len(units) + len(changes.deleted_ids)
        if self._unsaved_change_count >= _CHECKPOINT_CHANGE_COUNT:
            self.save_checkpoint()

    def save_checkpoint(self) -> None:
        """Save the learned state to speed up the next start. An `OSError` is only logged."""
        if self._has_stale_word_translations:
            self._has_stale_word_translations = False
            prune_word_translations(self._word_translations, self._memory)
        if self._unsaved_change_count and not self.needs_rebuild:
            self._unsaved_change_count = 0
            with log_and_suppress(OSError):
                self.engine.checkpoint(self._revision)

    def _update_word_translations(self, confirmed_units: list[Pair]) -> None:
        """Store the word translations of `confirmed_units`.

        The word translations of a unit with a base draft are requested again, because the
        process that drafted the unit and cached them may have exited.
        """
        if self.build_record.unit_count < SMALL_MEMORY_UNIT_COUNT:
            for unit in confirmed_units:
                if unit.draft:
                    self._word_translations.collect_translations(unit.source, CancellationToken())
        self._word_translations.store_translations(unit.source for unit in confirmed_units)
