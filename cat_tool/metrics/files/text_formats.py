"""Report output as JSON (all data), CSV (segments) and plain text (summary)."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import orjson

from cat_tool.metrics.conclusions import build_conclusions
from cat_tool.metrics.conventions import list_conventions
from cat_tool.metrics.files.content import COLUMNS, ReportContent
from cat_tool.metrics.files.serialization import serialize_record
from cat_tool.metrics.report import EffortReport
from cat_tool.metrics.summary import build_summary_metrics

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "\n")
_BATCH_SIZE = 1000  # segments serialized per chunk


def render_json(content: ReportContent) -> Iterator[bytes]:
    report = content.report
    document = {
        "projects": report.project_names,
        "totals": content.totals,
        "review": report.review_totals,
        "answers": {conclusion.key: conclusion.text for conclusion in content.conclusions},
        "saving": report.saving and serialize_record(report.saving),
        "deadline": report.forecast and serialize_record(report.forecast),
        "ratings": report.agreement and serialize_record(report.agreement),
        **{name: table.get_records() for name, table in content.tables.items()},
        "conventions": content.conventions,
    }
    dump_json = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)
    yield dump_json(document)[:-1] + b',"segments":['
    for start in range(0, content.segments.row_count, _BATCH_SIZE):
        yield (
            b"," * bool(start)
            + dump_json(content.segments.get_records(start, start + _BATCH_SIZE))[1:-1]
        )
    yield b"]}\n"


def render_csv(content: ReportContent) -> Iterator[bytes]:
    """Yield the segment table as CSV, with the conventions in the first row's last column."""
    columns = {
        name: values if COLUMNS[name].number_format else _escape_formulas(values)
        for name, values in content.segments.columns.items()
    }
    columns["conventions"] = [" ".join(content.conventions), *[None] * content.segments.row_count]
    rows = chain([tuple(columns)], zip(*columns.values(), strict=False))
    yield codecs.BOM_UTF8  # Excel detects UTF-8 only with a BOM
    while batch := list(islice(rows, _BATCH_SIZE)):
        csv.writer(text := io.StringIO()).writerows(batch)
        yield text.getvalue().encode()


def render_text(report: EffortReport) -> str:
    blocks = (
        [
            f"{title}: {value}; {note}"
            for title, value, note in build_summary_metrics(report).values()
        ],
        [f"{conclusion.question}\n  {conclusion.text}" for conclusion in build_conclusions(report)],
        ["Conventions", *(f"  {line}" for line in list_conventions(report))],
    )
    return "\n\n".join(map("\n".join, blocks))


def _escape_formulas(texts: Sequence[Any]) -> list[Any]:
    """Prefix an apostrophe to `texts` that a spreadsheet would evaluate as formulas."""
    return [
        f"'{text}" if text and text.lstrip(" ").startswith(_FORMULA_PREFIXES) else text
        for text in texts
    ]
