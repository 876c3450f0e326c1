"""Stream rows of cells from CSV, TSV and XLSX files."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import islice
from typing import NamedTuple

from cat_tool.core.errors import InvalidInputError, UserError
from cat_tool.core.messages import tr
from cat_tool.filters.archive import Archive

MAX_COLUMNS = 500  # further columns are ignored

_SEPARATORS = "\t;,|"  # by increasing frequency in prose
_MAX_ROW_NUMBER = 1_048_576
_SAMPLE_LINES = 200
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.I)
_TAB_CELL = re.compile(r'("(?:[^"]|"")*+"|[^"\t\r\n]*+)(?:\t|\r\n|\r|\n|\Z)')
_QUOTED_CELL = re.compile(r'(?<![^\t;,|\r\n]) *"(?:[^"]|"")*+"(?![^\t;,|\r\n])')
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


class NonTextCell(str):
    """A boolean or date cell, whose original text the spreadsheet has discarded."""


class Row(NamedTuple):
    location: str
    cells: list[str]  # stripped, without trailing empty cells
    fraction_read: float = 0.0


def read_delimited_rows(text: str, file_name: str) -> Iterator[Row]:
    """Yield the non-blank rows of `text`, detecting the separator and quoting."""
    separator_hint = _EXCEL_HINT.match(text)
    separator = separator_hint[1] if separator_hint else _detect_separator(text, file_name)
    uses_quoting = separator != "\t" or _has_spreadsheet_quotes(text)
    line_count = max(text.count("\n"), 1)
    if uses_quoting and '"' in text:
        text = _quote_literal_quotes(text, separator)
    lines = (line.group() for line in _LINE.finditer(text))
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if uses_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    first_line = 1
    try:
        for cells in reader:
            if (trimmed_cells := _trim_cells(cells)) and not (separator_hint and first_line == 1):
                yield Row(
                    tr("line {}").format(first_line), trimmed_cells, min(first_line / line_count, 1)
                )
            first_line = reader.line_num + 1
    except csv.Error as error:
        message = tr("a quoted cell has no closing quotation mark")
        if "limit" in str(error):
            message = tr("a cell is too long, or {}").format(message)
        raise InvalidInputError(
            tr("{}, line {}: {}").format(file_name, first_line, message)
        ) from None


def _quote_literal_quotes(text: str, separator: str) -> str:
    """Apply CSV quoting to cells of `text` with literal quotes, such as `"Save" button`."""
    ends = rf"{re.escape(separator)}\r\n"
    quoted = rf'(?P<quoted>"(?:[^"]|"")*+") *+(?![^{ends}])'
    literal = rf'(?P<literal>"[^"{ends}]*+"[^{ends}]++)'
    return re.sub(
        rf"(?<![^{ends}]) *+(?:{quoted}|{literal})",
        lambda match: match["quoted"] or '"{}"'.format(match["literal"].replace('"', '""')),
        text,
    )


def read_sheets(data: bytes, file_name: str) -> dict[str, Iterator[Row]]:
    """Return a lazy row iterator for each visible sheet in `data`, by sheet title."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def convert_value(value: object) -> str:
        if value is None or type(value) in (str, int, float):
            return "" if value is None else unescape(str(value))
        return NonTextCell(value)

    Archive(data, file_name)  # enforces the archive size limits
    # openpyxl warns about unused features, prints, and raises arbitrary parser errors.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        with redirect_stdout(None):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception as error:
        raise _create_workbook_error(file_name) from error

    def read_rows(title: str) -> Iterator[Row]:
        sheet = workbook[title]
        row_count = sheet.max_row or 1
        sheet.reset_dimensions()  # some writers store incorrect dimensions
        try:
            for row_number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                # openpyxl would iterate up to any declared row number.
                if row_number > _MAX_ROW_NUMBER:
                    raise ValueError(f"row number exceeds {_MAX_ROW_NUMBER}")
                cells = list(map(convert_value, values[:MAX_COLUMNS]))
                if trimmed_cells := _trim_cells(cells):
                    yield Row(
                        tr("sheet {}, row {}").format(title, row_number),
                        trimmed_cells,
                        min(row_number / row_count, 1),
                    )
        except Exception as error:
            raise _create_workbook_error(file_name) from error

    titles = (sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible")
    return {title: read_rows(title) for title in titles}


def _create_workbook_error(file_name: str) -> UserError:
    message = tr("{}: the workbook is corrupt or unsupported; save it again as XLSX or CSV")
    return InvalidInputError(message.format(file_name))


def _trim_cells(cells: list[str]) -> list[str]:
    trimmed_cells = [
        cell if isinstance(cell, NonTextCell) else cell.strip() for cell in cells[:MAX_COLUMNS]
    ]
    while trimmed_cells and not trimmed_cells[-1]:
        trimmed_cells.pop()
    return trimmed_cells


def _detect_separator(text: str, file_name: str) -> str:
    """Return the separator that splits the most rows of `text` into the same number of cells."""
    head = "".join(line.group()[:10_000] for line in islice(_LINE.finditer(text), _SAMPLE_LINES))
    sample = _LINE.findall(_QUOTED_CELL.sub("", head))

    def score_separator(separator: str) -> int:
        counts = Counter(filter(None, (line.count(separator) for line in sample)))
        # Tabs do not occur in sentences, so their counts may differ between rows.
        return 2 * counts.total() if separator == "\t" else max(counts.values(), default=0)

    if ".tsv" in file_name.lower() and "\t" in head:
        return "\t"
    best_separator = max(_SEPARATORS, key=score_separator)
    # Commas in only a few lines are punctuation, not separators.
    return (
        best_separator
        if score_separator(best_separator) >= 0.4 * sum(bool(line.strip()) for line in sample)
        else "\t"
    )


def _has_spreadsheet_quotes(text: str) -> bool:
    """Return whether the quotes in `text` are CSV quoting rather than literal characters.

    A spreadsheet escapes every quote, and quotes either all cells or only those that need it.
    """
    if '"' not in text:
        return False
    offset, has_redundant_quotes, has_unquoted_text = 0, False, False
    while offset < len(text):
        match = _TAB_CELL.match(text, offset)
        if match is None:
            return False
        cell, offset = match[1], match.end()
        if cell.startswith('"'):
            has_redundant_quotes = has_redundant_quotes or not _NEEDS_QUOTES.search(cell[1:-1])
        else:
            has_unquoted_text = has_unquoted_text or any(map(str.isalpha, cell))
    return not (has_redundant_quotes and has_unquoted_text)
