"""Read translation units and terms from tables, and write them as TSV and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

from cat_tool.core import languages
from cat_tool.core.errors import InvalidInputError, UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.core.tagged import escape_text, strip_codes
from cat_tool.filters.decoding import decode_text
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry, UnitEntry
from cat_tool.filters.language_pair import format_missing_language_reason, get_region_extras
from cat_tool.filters.memories import grids
from cat_tool.filters.memories.column_titles import (
    ColumnRole,
    classify_title,
    find_named_languages,
    has_foreign_language_name,
    is_memory_language,
)
from cat_tool.filters.memories.columns import find_layout
from cat_tool.filters.memories.grids import NonTextCell, Row
from cat_tool.filters.memories.layout import ColumnLayout, get_cell, quote_cell
from cat_tool.filters.memories.statuses import EntryStatus, parse_status
from cat_tool.filters.memories.term_cells import expand_term

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".utf8", ".xlsx", ".xlsm")
SAMPLE_ROWS = 50

_SUBJECT_TITLES = {"HR", "IT"}  # also language codes, so the cells determine the language
_EXPORTED_TITLES = ["forbidden", "note"]
# Spreadsheets evaluate a cell with this prefix unless an apostrophe precedes it.
_FORMULA = re.compile("'*[=+@-]")
_LINE_BREAKS = re.compile(r"[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")
# Spreadsheets localize their error values: #N/A, #N/D, #NV, #¡REF!, #NAME?, #ЗНАЧ!.
_ERROR_VALUE = re.compile(r"#(N/[AD]|NV|N/B|Н/Д|[¡¿]?[A-ZÀ-ÞА-Я/0]{3,10}[!?])|Err:\d{3}")
_MISSING_VALUE = re.compile(r"(?i:n/a)|TBD|TBC|[-–—?]+")


class Table(NamedTuple):
    layout: ColumnLayout
    first_rows: list[Row]
    other_rows: Iterator[Row]
    sheet_title: str  # empty for a text file
    exclusion_reason: str  # why the sheet's title excludes it; "" if it does not


class TableFile:
    """The tables of one file: one per sheet of a workbook, or one for a text file."""

    def __init__(
        self, data: bytes, file_name: str, options: ImportOptions, *, is_glossary: bool
    ) -> None:
        self.fraction_read = 0.0
        self._file_name, self._options, self._is_glossary = file_name, options, is_glossary
        self.tables = [
            self._create_table(title, first_rows, rows)
            for title, rows in _read_grids(data, file_name, options).items()
            if (first_rows := list(islice(rows, SAMPLE_ROWS)))
        ]
        if not self.tables:
            raise InvalidInputError(tr("{}: the file is empty").format(file_name))

    def get_best_table(self) -> Table:
        return min(self.tables, key=self._rank_table)

    def describe_columns(self) -> list[str]:
        """Return a line for each imported table, with its columns and one sample row."""
        lines: list[str] = []
        for table in self.tables:
            if self._get_skip_reason(table):
                continue
            layout = table.layout
            body = table.first_rows[0 if layout.header_index is None else layout.header_index + 1 :]
            sample = next((row for row in body if not self._check_row(row, layout)), None)
            if sample is None:
                continue
            titles = (
                sample if layout.header_index is None else table.first_rows[layout.header_index]
            )
            columns = layout.describe_columns(titles.cells, *self._options[:2])
            cells = (quote_cell(sample.cells[index]) for index in (layout.source, layout.target))
            template = tr("{}: {}. Sample ({}): {} = {}")
            lines.append(template.format(self._file_name, columns, sample.location, *cells))
        return lines

    def read_units(self) -> Iterator[UnitEntry | SkippedEntry]:
        for table in self._validate_tables():
            extras = get_region_extras(table.layout.target_lang, self._options)
            for entry in self._read_entries(table):
                if isinstance(entry, SkippedEntry):
                    yield entry
                else:
                    yield UnitEntry(
                        escape_text(entry.source), escape_text(entry.target), extras=extras
                    )

    def read_terms(self) -> Iterator[TermEntry | SkippedEntry]:
        for table in self._validate_tables():
            header = table.first_rows[0].cells
            is_own_export = table.layout.header_index == 0 and header[2:] == _EXPORTED_TITLES
            for entry in self._read_entries(table):
                if isinstance(entry, SkippedEntry):
                    yield entry
                elif is_own_export:
                    source, target, note = map(_unescape_formula, (*entry[:2], entry.note))
                    yield TermEntry(source, target, entry.forbidden, note)
                else:
                    yield from expand_term(entry)

    def _create_table(self, title: str, first_rows: list[Row], other_rows: Iterator[Row]) -> Table:
        options, exclusion_reason = self._options, ""
        layout = find_layout([row.cells for row in first_rows], options, self._is_glossary)
        codes = [] if layout.target_lang else find_named_languages(title, options)
        foreign_codes = [code for code in codes if not is_memory_language(code, options)]
        is_subject = title.upper() in _SUBJECT_TITLES and not (layout.problem or options.columns)
        if target_codes := [
            code for code in codes if languages.is_compatible(code, options.target_lang)
        ]:
            layout = layout._replace(target_lang=target_codes[-1])
        elif foreign_codes and not is_subject:
            template = tr("the sheet {} is for {}, not {}")
            exclusion_reason = template.format(
                quote_cell(title), foreign_codes[-1], options.target_lang
            )
        return Table(layout, first_rows, other_rows, title, exclusion_reason)

    def _rank_table(self, table: Table) -> tuple[bool, ...]:
        layout = table.layout
        return (
            bool(table.exclusion_reason),
            bool(layout.problem),
            layout.header_index is None,
            languages.has_region_mismatch(layout.target_lang, self._options.target_lang),
            classify_title(table.sheet_title, self._options).role is ColumnRole.UNCONFIRMED,
        )

    def _get_skip_reason(self, table: Table) -> str:
        """Return the reason to skip `table`, or "" if it is imported.

        A table is skipped if it is excluded, has a layout problem or ranks below the best table.
        """
        if table.exclusion_reason or table.layout.problem:
            return table.exclusion_reason or table.layout.problem
        if len(self.tables) > 1 and self._rank_table(table) > self._rank_table(
            self.get_best_table()
        ):
            return tr("a sheet with no header, for another region, or with drafts")
        return ""

    def _validate_tables(self) -> list[Table]:
        best_table = self.get_best_table()
        if best_table.exclusion_reason:
            raise InvalidInputError(
                tr("{}: {}").format(self._file_name, best_table.exclusion_reason)
            )
        if best_table.layout.problem:
            message = tr(
                "{}: {}; choose the source and the target with --columns N,M (and --header or "
                "--no-header), or title two columns {} and {}"
            )
            raise InvalidInputError(
                message.format(self._file_name, best_table.layout.problem, *self._options[:2])
            )
        return self.tables

    def _read_entries(self, table: Table) -> Iterator[TermEntry | SkippedEntry]:
        if reason := self._get_skip_reason(table):
            yield SkippedEntry(reason, table.first_rows[0].location)
            return
        layout = table.layout
        start = 0 if layout.header_index is None else layout.header_index + 1
        header = table.first_rows[start - 1].cells if start else None
        for row in table.first_rows[: layout.header_index or 0]:
            yield SkippedEntry(tr("above the header"), row.location)
        status_indexes = (index for index, _ in layout.statuses)
        last_index = max(layout.source, layout.target, *layout.notes, *status_indexes)
        width = max(last_index + 1, len(header or ()))
        # In a narrow text table, a wider row has a separator typed without quotation marks.
        wide_count = sum(len(row.cells) > width for row in table.first_rows)
        is_narrow = not table.sheet_title and 2 * wide_count < len(table.first_rows)
        is_forbidden = classify_title(table.sheet_title, self._options).role is ColumnRole.FORBIDDEN
        for row in chain(table.first_rows[start:], table.other_rows):
            self.fraction_read = row.fraction_read
            if is_narrow and len(row.cells) > width:
                yield SkippedEntry(tr("more cells than the other rows have"), row.location)
            elif row.cells != header:
                yield from self._read_row(row, layout, is_forbidden and not layout.statuses)

    def _read_row(
        self, row: Row, layout: ColumnLayout, is_forbidden: bool
    ) -> Iterator[TermEntry | SkippedEntry]:
        source = get_cell(row.cells, layout.source)
        reason = self._check_row(row, layout)
        for index, field in () if reason else layout.statuses:
            value = get_cell(row.cells, index)
            status = parse_status(value, field, tr("{}, {}").format(self._file_name, row.location))
            is_forbidden |= status is EntryStatus.FORBIDDEN
            if status is EntryStatus.PENDING or (is_forbidden and not self._is_glossary):
                reason = tr("not approved (status {})").format(quote_cell(value) or tr("empty"))
        if is_forbidden and not self._is_glossary:
            reason = reason or tr("not approved")
        if reason:
            yield SkippedEntry(reason, row.location)
        else:
            note = "\n".join(filter(None, (get_cell(row.cells, index) for index in layout.notes)))
            yield TermEntry(source, row.cells[layout.target], is_forbidden, note)
        for index in layout.forbidden_terms:
            if not self._check_row(row, layout._replace(target=index)):
                yield TermEntry(source, row.cells[index], forbidden=True)

    def _check_row(self, row: Row, layout: ColumnLayout) -> str:
        """Return the reason why `row` has no valid source and target in `layout`, or "" if it is
        valid.
        """
        source, target = get_cell(row.cells, layout.source), get_cell(row.cells, layout.target)
        if not (source and target):
            return tr("one side is empty")
        for cell in (source, target):
            if isinstance(cell, NonTextCell) or _ERROR_VALUE.fullmatch(cell):
                return tr("an error value, logical value or date instead of text")
        if _MISSING_VALUE.fullmatch(target) and not _MISSING_VALUE.fullmatch(source):
            return tr("not translated")
        for index in layout.language_codes:
            if has_foreign_language_name(get_cell(row.cells, index), self._options):
                return format_missing_language_reason(self._options)
        return ""


def write_units(stream: IO[bytes], units: Iterable[UnitEntry]) -> None:
    """Write `units` to `stream` as TSV, one per line, without inline codes."""
    for unit in units:
        source, target = (
            _LINE_BREAKS.sub(" ", strip_codes(text)) for text in (unit.source, unit.target)
        )
        stream.write(f"{source}\t{target}\n".encode())


def write_terms(
    stream: IO[bytes], terms: Iterable[TermEntry], source_lang: str, target_lang: str
) -> None:
    """Write `terms` to `stream` as CSV, with the BOM that spreadsheets need to detect UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow([source_lang, target_lang, *_EXPORTED_TITLES])
    for term in terms:
        cells = term.source, term.target, "yes" * term.forbidden, term.note
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    stream.write(text.getvalue().encode("utf-8-sig"))


def _read_grids(data: bytes, name: str, options: ImportOptions) -> dict[str, Iterator[Row]]:
    if name.lower().endswith((".xlsx", ".xlsm")) or data.startswith(b"PK\x03\x04"):
        return grids.read_sheets(data, name)
    text = decode_text(
        data, name, (options.source_lang, options.target_lang), options.encoding
    ).text
    if text.lstrip().startswith("<?xml"):
        message = tr("{}, line 1: expected a CSV or TSV table, found XML")
        raise UnsupportedFormatError(message.format(name))
    return {"": grids.read_delimited_rows(text, name)}


def _unescape_formula(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text
