"""The format-independent tables of a report."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cat_tool.metrics import bands
from cat_tool.metrics.conclusions import Conclusion, build_conclusions
from cat_tool.metrics.conventions import list_conventions
from cat_tool.metrics.definitions import METRICS, GroupedSums, NumberFormat, compute_metric_columns
from cat_tool.metrics.files.serialization import serialize_record
from cat_tool.metrics.report import EffortReport, MetricGroup

type SegmentTexts = Mapping[str, Sequence[Any]]  # columns: id, status, source, draft, target


class ColumnSpec(NamedTuple):
    title: str
    number_format: NumberFormat | None = None  # None for text


COLUMNS = {
    "project": ColumnSpec("Project"),
    "number": ColumnSpec("#", NumberFormat.COUNT),
    "document": ColumnSpec("Document"),
    "person": ColumnSpec("Person"),
    "origin": ColumnSpec("Origin of the draft"),
    "band": ColumnSpec("Band"),
    "status": ColumnSpec("Status"),
    "source": ColumnSpec("Source"),
    "draft": ColumnSpec("Draft"),
    "target": ColumnSpec("Target"),
    "source_words": ColumnSpec("Source words", NumberFormat.COUNT),
    "words_left": ColumnSpec("Words left", NumberFormat.COUNT),
    "segments": ColumnSpec("Segments", NumberFormat.COUNT),
    "words": ColumnSpec("Words", NumberFormat.COUNT),
    "edits": ColumnSpec("HTER"),
    "old": ColumnSpec("Draft"),
    "new": ColumnSpec("Changed to"),
    "share": ColumnSpec("Time saved", NumberFormat.PERCENT),
    "low": ColumnSpec("At least", NumberFormat.PERCENT),
    "high": ColumnSpec("At most", NumberFormat.PERCENT),
    "drafted_words": ColumnSpec("Words with a draft", NumberFormat.COUNT),
    "baseline_words": ColumnSpec("Words without", NumberFormat.COUNT),
    "least_hours": ColumnSpec("Hours, at least", NumberFormat.DECIMAL),
    "most_hours": ColumnSpec("Hours, at most", NumberFormat.DECIMAL),
    "earliest": ColumnSpec("Earliest"),
    "latest": ColumnSpec("Latest"),
    "rate": ColumnSpec("Rate, per cent", NumberFormat.DECIMAL),
    "reason": ColumnSpec("Why"),
    **{name: ColumnSpec(measure.title, measure.number_format) for name, measure in METRICS.items()},
}


class ReportTable(NamedTuple):
    title: str
    columns: Mapping[str, Sequence[Any]]  # keys of `COLUMNS`

    @property
    def row_count(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def get_records(self, start: int = 0, stop: int | None = None) -> list[dict[str, Any]]:
        names = list(self.columns)
        rows = zip(*(values[start:stop] for values in self.columns.values()), strict=True)
        return [dict(zip(names, row, strict=True)) for row in rows]


class ReportContent(NamedTuple):
    report: EffortReport
    title: str
    scope: str
    conclusions: list[Conclusion]
    totals: dict[str, Any]
    tables: dict[str, ReportTable]
    segments: ReportTable  # all segments, in document order
    indices_by_effort: list[int]  # rows of `segments`, highest effort first
    conventions: list[str]


def build_report_content(report: EffortReport, texts: Sequence[SegmentTexts]) -> ReportContent:
    """Build the tables of `report`. `texts` has one entry per project."""
    person, since, until = report.selection
    scope = [f"Made on {report.day}", person, since and f"from {since}", until and f"until {until}"]
    segments = report.segments
    order = np.lexsort((segments.number, segments.project))
    indices_by_effort = np.argsort(order)[report.work.segment[report.rows_by_effort]]
    return ReportContent(
        report,
        f"Effort report: {', '.join(report.project_names)}",
        " · ".join(str(part) for part in scope if part),
        build_conclusions(report),
        {
            "source_words": report.word_count,
            "words_left": report.remaining_word_count,
            **report.totals,
        },
        _build_tables(report),
        _build_segment_table(report, order.tolist(), texts),
        list(dict.fromkeys(indices_by_effort.tolist())),
        list_conventions(report),
    )


def format_cell(name: str, value: Any) -> str:
    """Format `value` of the column `name` for display."""
    if number_format := COLUMNS[name].number_format:
        return number_format.format_value(value)
    return bands.get_band_title(value) if name in ("origin", "band") and value else str(value or "")


def _build_tables(report: EffortReport) -> dict[str, ReportTable]:
    hter_bins = [
        {"edits": name, "segments": len(rows)} for name, rows in report.rows_by_hter_bin.items()
    ]
    savings = [
        {"person": name, **serialize_record(estimate)}
        for name, estimate in report.savings_by_person.items()
    ]
    curve: dict[str, Sequence[Any]] = {
        "words": report.curve.word_counts,
        "hter": report.curve.hter,
        "frozen_hter": report.curve.frozen_hter,
        "seconds_per_word": report.curve.seconds_per_word,
    }
    return {
        "people": _build_group_table("By person", "person", report.compute_groups("person")),
        "documents": _build_group_table(
            "By document", "document", report.compute_groups("document")
        ),
        "origins": _build_group_table(
            "By origin of the draft", "origin", report.compute_groups("origin")
        ),
        "bands": _build_group_table("By match band", "band", report.compute_groups("band")),
        "reviewers": _build_group_table(
            "Reviewers", "person", report.compute_groups("person", True)
        ),
        "savings": _build_record_table("Time saved by drafts", savings),
        "deadlines": _build_record_table(
            "The rest, at each one's speed", _build_forecast_records(report)
        ),
        "quote": _build_record_table(
            "Quote", list(map(serialize_record, report.quote.items)) if report.quote else []
        ),
        "spread": _build_record_table("Spread of edits", hter_bins),
        "corrections": _build_record_table(
            "Repeated corrections", list(map(serialize_record, report.corrections))
        ),
        "to_review": _build_review_table(report),
        "learning": ReportTable("Along the job", curve),
    }


def _build_record_table(title: str, records: Sequence[Mapping[str, Any]]) -> ReportTable:
    names = records[0] if records else ()
    return ReportTable(title, {name: [record[name] for record in records] for name in names})


def _build_group_table(title: str, grouping: str, groups: Sequence[MetricGroup]) -> ReportTable:
    return _build_record_table(title, [{grouping: group.name, **group.metrics} for group in groups])


def _build_forecast_records(report: EffortReport) -> list[dict[str, Any]]:
    people = report.people if report.remaining_word_count else []
    return [
        {
            "person": person,
            "words_left": forecast.remaining_word_count,
            "least_hours": forecast.min_hours,
            "most_hours": forecast.max_hours,
            "earliest": forecast.earliest_date.isoformat(),
            "latest": forecast.latest_date.isoformat(),
        }
        for person in people
        if (
            forecast := report.compute_forecast(
                report.translation_rows & report.work.person.match_names(person)
            )
        )
    ]


def _build_review_table(report: EffortReport) -> ReportTable:
    reasons = report.get_review_reasons()
    rows = np.fromiter(reasons, np.int64)
    segments = report.work.segment[rows]
    columns = {
        "document": report.segments.document.select_rows(segments).to_list(),
        "number": report.segments.number[segments].tolist(),
        "person": report.work.person.select_rows(rows).to_list(),
        "reason": list(reasons.values()),
    }
    return ReportTable("Rows that deserve review", columns)


def _build_segment_table(
    report: EffortReport, order: list[int], project_texts: Sequence[SegmentTexts]
) -> ReportTable:
    segments, work = report.segments, report.work
    texts: dict[str, list[Any]] = {name: [] for name in ("status", "source", "draft", "target")}
    for index, stored_texts in enumerate(project_texts):
        positions = {segment_id: position for position, segment_id in enumerate(stored_texts["id"])}
        text_indices = [
            positions.get(segments.ids[segment_index], -1)
            for segment_index in order
            if segments.project[segment_index] == index
        ]
        for name, values in texts.items():
            values += map([*stored_texts[name], None].__getitem__, text_indices)
    numbers: list[int | None] = segments.number[order].tolist()
    for index in np.flatnonzero(segments.retired[order]).tolist():
        numbers[index], texts["status"][index] = None, "retired"

    rows = np.flatnonzero(report.translation_rows)
    last_rows = np.full(len(order), -1)  # the latest work row of each segment
    sorted_rows = rows[np.argsort(work.confirmation_order[rows], kind="stable")]
    last_rows[work.segment[sorted_rows]] = sorted_rows
    last_rows = last_rows[order]
    confirmed = np.append(work.sums["confirmed"], 0)[last_rows] > 0
    people, origins = ([*column.to_list(), None] for column in (work.person, work.origin))
    metrics = compute_metric_columns(
        GroupedSums(work.sums, rows, np.argsort(order)[work.segment[rows]], len(order))
    )
    del metrics["confirmed_segments"], metrics["confirmed_words"], metrics["mean_thinking_seconds"]
    order_array = np.array(order, dtype=np.int64)
    return ReportTable(
        "Segments",
        {
            "project": [
                report.project_names[segment_index]
                for segment_index in segments.project[order].tolist()
            ],
            "number": numbers,
            "document": segments.document.select_rows(order_array).to_list(),
            "person": [people[row] for row in last_rows.tolist()],
            "origin": [origins[row] for row in np.where(confirmed, last_rows, -1).tolist()],
            "band": segments.band.select_rows(order_array).to_list(),
            **texts,
            "source_words": segments.word_count[order].tolist(),
            **metrics,
        },
    )
