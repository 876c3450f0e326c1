"""Export of a translation memory's units, terms or phrase table."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cat_tool.core.atomic import open_atomically
from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.filters.entries import TermEntry, UnitEntry
from cat_tool.services.projects.output_files import guard_output_file
from translations_db.memory.protocols import ReadableMemory

_RESERVED_SUFFIXES = (".catproj", ".sqlite", ".doc", ".json", ".pdf", ".xls", ".zip")
_PROGRESS_INTERVAL_UNITS = 2000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def export_memory(
    memory: ReadableMemory, output_path: Path, progress: ProgressCallback = ignore_progress
) -> int:
    """Write the units, terms or phrase table of `memory` to `output_path`, depending on its
    suffix. Return the entry count.
    """
    from cat_tool.filters.memories.registry import find_format

    file_format = find_format(output_path.suffix.lower())
    counts, languages = memory.get_counts(), (memory.source_lang, memory.target_lang)
    with guard_output_file(output_path, f"memory {memory.uid}"):
        if file_format.write_units:
            with open_atomically(output_path) as stream:
                units = _iterate_units(memory, counts.unit_count, progress)
                file_format.write_units(stream, units, *languages)
            return counts.unit_count
        if file_format.write_terms:
            terms = (
                TermEntry(term.source, term.target, term.forbidden, term.note)
                for term in memory.get_terms()
            )
            with open_atomically(output_path) as stream:
                file_format.write_terms(stream, terms, *languages)
            return counts.term_count
        return _export_phrases(memory, output_path, progress)


def _export_phrases(memory: ReadableMemory, output_path: Path, progress: ProgressCallback) -> int:
    """Write the Moses phrase table of `memory` to `output_path`; return the line count.

    The format has no standard suffix, so any suffix that is not reserved for a different file
    format is accepted.
    """
    from cat_tool.filters.memories.registry import load_formats
    from cat_tool.filters.registry import list_extensions
    from cat_tool.services.training.phrase_table import export_phrase_table

    reserved_suffixes = {*list_extensions(), *load_formats(), *_RESERVED_SUFFIXES} - {".txt"}
    if Path(output_path.name.lower().removesuffix(".gz")).suffix in reserved_suffixes:
        message = tr(
            "{}: expected .tmx or .tsv for translation units, .tbx or .csv for terms, or .txt or "
            ".gz for a "
            "Moses phrase table"
        )
        raise UnsupportedFormatError(message.format(output_path))
    return export_phrase_table(memory.directory, output_path, progress)


def _iterate_units(
    memory: ReadableMemory, unit_count: int, progress: ProgressCallback
) -> Iterator[UnitEntry]:
    for index, unit in enumerate(memory.stream_own_units()):
        if index % _PROGRESS_INTERVAL_UNITS == 0:
            progress(tr("Exporting"), index / max(unit_count, 1))
        dates = _convert_timestamp(unit.created), _convert_timestamp(unit.changed)
        yield UnitEntry(unit.source, unit.target, unit.author, *dates, unit.extras)


def _convert_timestamp(seconds: int | None) -> datetime | None:
    # Not `fromtimestamp`, which rejects dates before 1970 on Windows.
    return None if seconds is None else _EPOCH + timedelta(seconds=seconds)
