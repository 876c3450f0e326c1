"""The five summary metrics at the top of the Effort page and of a report."""

from typing import NamedTuple

from cat_tool.metrics.formatting import (
    INSUFFICIENT_DATA,
    format_count,
    format_remaining_time,
    format_saving,
)
from cat_tool.metrics.report import EffortReport, ReportFilter
from cat_tool.metrics.time_saving import MIN_GROUP_SIZE


class SummaryMetric(NamedTuple):
    title: str
    value_text: str
    note: str


def build_summary_metrics(report: EffortReport) -> dict[str, SummaryMetric]:
    totals = report.totals

    def format_total(name: str, template: str, default: str = "–") -> str:
        return default if totals[name] is None else template.format(totals[name])

    times = [totals[f"{name}_seconds"] or 0 for name in ("active", "idle", "away")]
    unit, unit_seconds = ("hours", 3600) if times[0] >= 3600 else ("minutes", 60)
    active, idle, away = (f"{seconds / unit_seconds:,.1f}" for seconds in times)
    return {
        "confirmed": _summarize_confirmed_words(report),
        "speed": SummaryMetric(
            "Speed",
            format_total("words_per_hour", "{:,.0f} words/h"),
            f"{active} active {unit} · {idle} idle · {away} away",
        ),
        "hter": SummaryMetric(
            "HTER",
            format_total("hter", "{:.0%}"),
            format_total(
                "untouched", "{:.0%} of drafts confirmed untouched", "no draft is confirmed yet"
            ),
        ),
        "keys": SummaryMetric(
            "Keystrokes",
            format_total("ksr", "{:.2f} per character"),
            format_total("keystrokes", "{:,} in all", "none has been counted yet"),
        ),
        "saving": _summarize_saving(report),
    }


def _summarize_confirmed_words(report: EffortReport) -> SummaryMetric:
    """Count all confirmed words, or only those within `report.selection` if it is set."""
    if report.selection != ReportFilter():
        note = f"of {report.confirmed_word_count:,} confirmed in all"
        return SummaryMetric(
            "Confirmed", format_count(report.totals["confirmed_words"] or 0, "word"), note
        )
    note = f"of {report.word_count:,}"
    if report.forecast and report.remaining_word_count:
        note += f" · {format_remaining_time(report.forecast)} left"
    return SummaryMetric("Confirmed", format_count(report.confirmed_word_count, "word"), note)


def _summarize_saving(report: EffortReport) -> SummaryMetric:
    title = "Time saved by drafts"
    if estimate := report.saving:
        note = f"against {estimate.baseline_words:,} words without a draft"
        return SummaryMetric(title, format_saving(estimate), note)
    if report.segments.in_control_group.any():
        return SummaryMetric(
            title, INSUFFICIENT_DATA, f"it takes {MIN_GROUP_SIZE} rows with and without a draft"
        )
    return SummaryMetric(title, INSUFFICIENT_DATA, "it takes a sample without drafts")
