"""Preview the first entries that an import would read from a memory or glossary file."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cat_tool.core import languages
from cat_tool.core.errors import UserError, format_error
from cat_tool.core.messages import tr
from cat_tool.core.tagged import escape_text
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry, UnitEntry
from cat_tool.filters.imports import read_terms, read_units
from cat_tool.filters.memories import tables
from cat_tool.filters.memories.layout import ColumnLayout
from cat_tool.filters.memories.memory_format import ReadContext
from cat_tool.filters.memories.registry import find_format
from cat_tool.filters.memories.streams import get_format_suffix, open_input_file

_MAX_PREVIEW_ROWS = tables.SAMPLE_ROWS
_MAX_SCANNED_ENTRIES = 2000  # including skipped entries


class ImportPreview(NamedTuple):
    rows: list[list[str]]  # tagged text: a table's cells, or else sources and targets
    layout: ColumnLayout | None = None  # None unless the file is a table
    langs: tuple[str, ...] = ()  # declared in the file
    problem: str = ""  # why it cannot be imported with these options
    is_ambiguous: bool = False  # whether selecting columns resolves `problem`
    column_descriptions: tuple[str, ...] = ()


def preview_import(
    path: Path, options: ImportOptions, *, is_glossary: bool = False
) -> ImportPreview:
    """Return a preview of the first rows of the file at `path`.

    A `UserError` is reported in the `problem` field instead of being raised.
    """
    try:
        if get_format_suffix(path) in tables.SUFFIXES:
            return _preview_table(path, options, is_glossary)
        read_entries = read_terms if is_glossary else read_units
        entries: list[UnitEntry | TermEntry | SkippedEntry] = list(
            islice(read_entries(path, options), _MAX_SCANNED_ENTRIES)
        )
        rows = [
            [escape_text(text) if is_glossary else text for text in (entry.source, entry.target)]
            for entry in entries
            if not isinstance(entry, SkippedEntry)
        ]
        return ImportPreview(
            rows[:_MAX_PREVIEW_ROWS], langs=_read_declared_languages(path, options)
        )
    except UserError as error:
        return ImportPreview([], problem=format_error(error))


def _preview_table(path: Path, options: ImportOptions, is_glossary: bool) -> ImportPreview:
    with open_input_file(path) as file:
        table_file = tables.TableFile(
            file.read_bytes(), file.name, options, is_glossary=is_glossary
        )
    table = table_file.get_best_table()
    result = ImportPreview(
        [list(map(escape_text, row.cells)) for row in table.first_rows], table.layout
    )
    if table.layout.problem and not table.exclusion_reason:
        problem = tr("{}: {}").format(path.name, table.layout.problem)
        return result._replace(problem=problem, is_ambiguous=True)
    try:
        list(
            islice(
                table_file.read_terms() if is_glossary else table_file.read_units(),
                _MAX_SCANNED_ENTRIES,
            )
        )
    except UserError as error:  # such as an unknown status
        return result._replace(problem=format_error(error))
    return result._replace(column_descriptions=tuple(table_file.describe_columns()))


def _read_declared_languages(path: Path, options: ImportOptions) -> tuple[str, ...]:
    read_languages = find_format(get_format_suffix(path)).read_languages
    with open_input_file(path) as file:
        context = ReadContext(file, options, file.get_fraction_read)
        codes = read_languages(context) if read_languages else ()
        return tuple(
            dict.fromkeys(languages.parse_language_code(code) or code for code in codes if code)
        )
