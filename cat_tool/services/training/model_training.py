"""In-process training of a memory's model. The GUI uses the engine process instead."""

from collections.abc import Iterable
from pathlib import Path

from cat_engine.drafts import Pair
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.separator_spaces import to_spaced_plain_text
from cat_tool.drafting.model_builder import BuildRecord
from cat_tool.drafting.training import train_memory
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from translations_db.memory.reader import SQLiteMemoryReader


def run_training(
    directory: Path,
    dev_paths: tuple[Path, Path] | None = None,
    *,
    tune: bool = True,
    encoding: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> BuildRecord:
    text = read_parallel_files(directory, *dev_paths, encoding) if dev_paths else []
    dev_pairs = [
        Pair(index, to_spaced_plain_text(source), to_spaced_plain_text(target))
        for index, (source, target) in enumerate(text)
    ]
    return train_memory(directory, tune=tune, dev_units=dev_pairs, progress=progress)


def read_parallel_files(
    memory_directory: Path, source: Path, target: Path, encoding: str | None = None
) -> list[tuple[str, str]]:
    """Read the line-aligned files `source` and `target` in the memory's languages."""
    from cat_tool.filters import imports

    if text := extract_text_pairs(
        imports.read_parallel_files(source, target, get_import_options(memory_directory, encoding))
    ):
        return text
    raise InvalidInputError(tr("{}: no line has both a source and a translation").format(source))


def get_import_options(memory_directory: Path, encoding: str | None) -> ImportOptions:
    with SQLiteMemoryReader(memory_directory) as memory:
        return ImportOptions(memory.source_lang, memory.target_lang, encoding)


def extract_text_pairs(entries: Iterable[UnitEntry | SkippedEntry]) -> list[tuple[str, str]]:
    return [(entry.source, entry.target) for entry in entries if isinstance(entry, UnitEntry)]
