"""Stream entries from memory, glossary and corpus files, selecting the reader by suffix."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cat_tool.core.errors import UnsupportedFormatError, UserError
from cat_tool.core.messages import tr
from cat_tool.filters.archive import Archive
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry, UnitEntry
from cat_tool.filters.memories import corpus, parallel
from cat_tool.filters.memories.memory_format import ColumnReporter, ReadContext, ignore_columns
from cat_tool.filters.memories.registry import find_format, load_formats
from cat_tool.filters.memories.streams import get_format_suffix, open_input_file

UNIT_SUFFIXES = tuple(suffix for suffix, entry in load_formats().items() if entry.read_units)
TERM_SUFFIXES = tuple(suffix for suffix, entry in load_formats().items() if entry.read_terms)

FractionCallback = Callable[[float], None]

_ENTRIES_PER_REPORT = 1000
_ADVICE_BY_SUFFIX = {
    ".sdltm": tr("export it from Trados as TMX"),
    ".sdltb": tr("export it from MultiTerm as TBX or CSV"),
    ".xls": tr("save it as XLSX or CSV"),
    ".ods": tr("save it as XLSX or CSV"),
    ".tbx": tr("import it as a glossary"),
    ".tmx": tr("import it as a translation memory"),
    ".zip": tr("import a public corpus as background text"),
}


def read_units(
    path: Path,
    options: ImportOptions,
    progress: FractionCallback | None = None,
    report_columns: ColumnReporter = ignore_columns,
) -> Iterator[UnitEntry | SkippedEntry]:
    with open_input_file(path) as file:
        reader = find_format(get_format_suffix(path)).read_units
        if reader is None:
            raise _create_unsupported_error(
                path, tr("translation units"), tr("TMX, XLIFF, PO, MO, TSV, CSV or XLSX")
            )
        context = ReadContext(file, options, file.get_fraction_read, report_columns)
        yield from _track_progress(reader(context), lambda: context.get_fraction_read(), progress)


def read_terms(
    path: Path,
    options: ImportOptions,
    progress: FractionCallback | None = None,
    report_columns: ColumnReporter = ignore_columns,
) -> Iterator[TermEntry | SkippedEntry]:
    with open_input_file(path) as file:
        reader = find_format(get_format_suffix(path)).read_terms
        if reader is None:
            raise _create_unsupported_error(path, tr("terms"), tr("TBX, TSV, CSV or XLSX"))
        context = ReadContext(file, options, file.get_fraction_read, report_columns)
        yield from _track_progress(reader(context), lambda: context.get_fraction_read(), progress)


def read_parallel_files(
    source_path: Path,
    target_path: Path,
    options: ImportOptions,
    progress: FractionCallback | None = None,
) -> Iterator[UnitEntry | SkippedEntry]:
    with open_input_file(source_path) as source, open_input_file(target_path) as target:
        names = (source.name, target.name)
        if source.name == target.name:
            names = (str(source_path), str(target_path))
        entries = parallel.read_aligned_units((source.stream, target.stream), names, options)
        yield from _track_progress(entries, source.get_fraction_read, progress)


def read_corpus(
    path: Path,
    options: ImportOptions,
    progress: FractionCallback | None = None,
    report_columns: ColumnReporter = ignore_columns,
) -> Iterator[UnitEntry | SkippedEntry]:
    """Yield the entries of the memory file or zip of line-aligned text at `path`.

    Units that `corpus.filter_noise` rejects are skipped.
    """
    if get_format_suffix(path) == ".zip":
        return corpus.filter_noise(_read_zipped_corpus(path, options, progress), options)
    return corpus.filter_noise(read_units(path, options, progress, report_columns), options)


def _read_zipped_corpus(
    path: Path, options: ImportOptions, progress: FractionCallback | None
) -> Iterator[UnitEntry | SkippedEntry]:
    with open_input_file(path) as file:
        archive = Archive(file.stream, file.name)
        names = corpus.select_members(archive, options)
        with archive.open_member(names[0]) as source, archive.open_member(names[1]) as target:
            entries = parallel.read_aligned_units((source, target), names, options)
            source_size = max(archive.get_member_size(names[0]), 1)
            yield from _track_progress(entries, lambda: source.tell() / source_size, progress)


def _track_progress[Entry](
    entries: Iterable[Entry], get_fraction: Callable[[], float], progress: FractionCallback | None
) -> Iterator[Entry]:
    for index, entry in enumerate(entries):
        if progress and index % _ENTRIES_PER_REPORT == 0:
            progress(get_fraction())
        yield entry


def _create_unsupported_error(path: Path, content_name: str, format_names: str) -> UserError:
    advice = _ADVICE_BY_SUFFIX.get(get_format_suffix(path), tr("use {}").format(format_names))
    message = tr("{}: unsupported file type for importing {}; {}")
    return UnsupportedFormatError(message.format(path.name, content_name, advice))
