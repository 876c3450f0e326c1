"""Default values for a new project."""

from itertools import count
from pathlib import Path

from cat_tool.core.errors import EncodingError
from cat_tool.core.languages import parse_language_code
from cat_tool.core.progress import ignore_progress
from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX
from cat_tool.services.projects.source_files import OptionalLanguages, read_sources
from translations_db.memory.reader import SQLiteMemoryReader

SMALL_MEMORY_UNIT_COUNT = 20_000


def choose_project_path(directory: Path, stem: str) -> Path:
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(
        path for name in names if not (path := directory / f"{name}{PROJECT_SUFFIX}").exists()
    )


def read_declared_languages(path: Path) -> OptionalLanguages:
    """Return the languages that the bilingual file `path` declares. Raise if it is unreadable."""
    if path.is_dir():
        return None, None
    try:
        [source] = read_sources([path], None, None, None, ignore_progress)
    except EncodingError:  # the encoding may be detectable once the language is known
        return None, None
    if not source.is_bilingual:
        return None, None
    document = source.document
    return parse_language_code(document.source_lang or ""), parse_language_code(
        document.target_lang or ""
    )


def is_small_memory(memory_directory: Path | None) -> bool:
    """Return whether the memory in `memory_directory` is too small to train the engine without
    background text.
    """
    if memory_directory is None:
        return True
    with SQLiteMemoryReader(memory_directory) as memory:
        counts = memory.get_counts()
    return counts.unit_count + counts.background_count < SMALL_MEMORY_UNIT_COUNT
