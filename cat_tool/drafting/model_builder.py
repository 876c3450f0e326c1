"""Builds a memory's phrase-based model, and stores a record of each build."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import field

from cat_engine.drafts import Pair
from cat_tool.core.model_store import ModelStore
from cat_tool.core.progress import ProgressCallback
from cat_tool.core.separator_spaces import to_spaced_plain_text
from cat_tool.drafting.word_translations import SMALL_MEMORY_UNIT_COUNT, WordTranslationStore
from translations_db.memory.protocols import ReadableMemory
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.records.enums import UnitKind
from translations_db.records.memory import UnitText

Weights = dict[str, float]

_BUILD_RECORD_FILENAME = "build.json"


class BuildRecord(msgspec.Struct, frozen=True):
    """The content of `build.json`: the memory state that a model was built from."""

    memory_uid: str = field(default="", name="memory")
    revision: int = field(default=0, name="revision")
    unit_count: int = field(default=0, name="pairs")
    tuned_weights: Weights | None = field(default=None, name="tuned")
    max_unit_id: int = field(default=2**63 - 1, name="max_unit_id")  # 0.1.0 did not record it


def get_model_store(memory_directory: Path) -> ModelStore:
    return ModelStore(memory_directory / "engine")


def read_build_record(directory: Path | None) -> BuildRecord:
    """Return the build record in `directory`, or a record with an empty `memory_uid` if the file
    is unreadable.
    """
    try:
        return (
            msgspec.json.decode((directory / _BUILD_RECORD_FILENAME).read_bytes(), type=BuildRecord)
            if directory
            else BuildRecord()
        )
    except OSError, ValueError, msgspec.DecodeError:
        return BuildRecord()


def to_engine_unit(unit: UnitText) -> Pair:
    is_background = unit.kind is UnitKind.BACKGROUND
    source, target, draft = map(to_spaced_plain_text, (unit.source, unit.target, unit.draft or ""))
    return Pair(unit.id, source, target, is_background, draft)


def prune_word_translations(
    word_translations: WordTranslationStore, memory: ReadableMemory
) -> None:
    """Delete from `word_translations` the words that occur in no confirmed unit of `memory`."""
    if word_translations:
        units = memory.get_recent_confirmations(SMALL_MEMORY_UNIT_COUNT)
        word_translations.prune_file(to_spaced_plain_text(unit.source) for unit in units)


def rebuild_model(
    memory_directory: Path,
    *,
    tune: bool = False,
    dev_units: Sequence[Pair] = (),
    progress: ProgressCallback,
) -> BuildRecord:
    """Build and activate a new model for `memory_directory`. Concurrent changes are learned from
    the change log.

    The weights are unchanged if `tune` is false or the tuning data is insufficient.
    """
    model_store = get_model_store(memory_directory)
    with SQLiteMemoryReader(memory_directory) as memory, model_store.acquire_build_lock():
        builder = _ModelBuilder(memory)
        tuned_weights = read_build_record(model_store.get_current_directory()).tuned_weights
        if tune and not dev_units and (held_out_units := builder.select_held_out_units()):
            trial_directory = model_store.generate_directory_path()
            builder.build_model(
                trial_directory,
                tuned_weights,
                _scale_progress(progress, 0, 0.3),
                excluded_units=held_out_units,
            )
            tuned_weights = _tune_weights(
                trial_directory, held_out_units, _scale_progress(progress, 0.3, 0.7)
            )
            progress = _scale_progress(progress, 0.7, 1)
        directory = model_store.generate_directory_path()
        unit_count = builder.build_model(
            directory,
            tuned_weights,
            _scale_progress(progress, 0, 0.5) if tune and dev_units else progress,
        )
        if tune and dev_units:
            tuned_weights = _tune_weights(directory, dev_units, _scale_progress(progress, 0.5, 1))
        prune_word_translations(WordTranslationStore(memory_directory), memory)
        record = BuildRecord(
            memory.uid, builder.revision, unit_count, tuned_weights, builder.max_unit_id
        )
        return _activate_model(model_store, directory, record)


def build_empty_model(memory: ReadableMemory) -> None:
    """Activate an untrained model for `memory`, for use until a long first build finishes."""
    from cat_engine.training import build

    model_store = get_model_store(memory.directory)
    unusable_directory = model_store.get_current_directory()
    with model_store.acquire_build_lock():
        if model_store.get_current_directory() == unusable_directory:
            directory = model_store.generate_directory_path()
            build((), directory, memory.source_lang, memory.target_lang)
            tuned_weights = read_build_record(unusable_directory).tuned_weights
            record = BuildRecord(memory.uid, tuned_weights=tuned_weights, max_unit_id=0)
            _activate_model(model_store, directory, record)


def discard_model(memory_directory: Path) -> None:
    """Delete the model and the word translations in `memory_directory`. The next build reuses
    the tuned weights.
    """
    model_store = get_model_store(memory_directory)
    record = BuildRecord(
        tuned_weights=read_build_record(model_store.get_current_directory()).tuned_weights
    )
    with suppress(FileNotFoundError):
        shutil.rmtree(memory_directory / "engine")
    if record.tuned_weights:
        with model_store.acquire_build_lock():
            directory = model_store.generate_directory_path()
            directory.mkdir()
            _activate_model(model_store, directory, record)


class _ModelBuilder:
    def __init__(self, memory: ReadableMemory) -> None:
        from cat_engine.training import MAX_ADAPTATION_UNITS  # imports numba

        self._memory = memory
        self.revision = memory.get_revision()
        self._adaptation_units = [
            to_engine_unit(unit) for unit in memory.get_recent_confirmations(MAX_ADAPTATION_UNITS)
        ]
        self.max_unit_id = max((unit.id for unit in self._adaptation_units), default=0)

    def select_held_out_units(self) -> list[Pair]:
        """Return a tuning set: in-domain units if there are enough, else background units."""
        from cat_engine.tuning.tuner import select_dev_indexes

        counts = self._memory.get_counts()
        domain_indexes = select_dev_indexes(counts.unit_count - len(self._adaptation_units))
        indexes = domain_indexes or select_dev_indexes(counts.background_count)
        units = (
            unit
            for unit in self._stream_training_units(())
            if unit.background != bool(domain_indexes)
        )
        return [unit for index, unit in enumerate(units) if index in indexes]

    def build_model(
        self,
        directory: Path,
        weights: Weights | None,
        progress: ProgressCallback,
        excluded_units: Sequence[Pair] = (),
    ) -> int:
        from cat_engine.training import build

        build(
            self._stream_training_units(excluded_units),
            directory,
            self._memory.source_lang,
            self._memory.target_lang,
            lessons=self._adaptation_units,
            glosses=WordTranslationStore(self._memory.directory),
            revision=self.revision,
            weights=weights,
            progress=progress,
        )
        counts = self._memory.get_counts()
        return counts.unit_count + counts.background_count

    def _stream_training_units(self, excluded_units: Iterable[Pair]) -> Iterator[Pair]:
        excluded_ids = {unit.id for unit in (*self._adaptation_units, *excluded_units)}
        for unit in self._memory.stream_texts():
            self.max_unit_id = max(self.max_unit_id, unit.id)
            if unit.id not in excluded_ids:
                yield to_engine_unit(unit)


def _tune_weights(
    directory: Path, dev_units: Sequence[Pair], progress: ProgressCallback
) -> Weights:
    from cat_engine.tuning.tuner import tune_weights

    return tune_weights(directory, dev_units, progress)


def _activate_model(model_store: ModelStore, directory: Path, record: BuildRecord) -> BuildRecord:
    (directory / _BUILD_RECORD_FILENAME).write_bytes(msgspec.json.encode(record))
    model_store.activate_directory(directory)
    return record


def _scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    return lambda stage, fraction: progress(stage, start + (end - start) * fraction)
