"""The metrics of a report. Each is a sum or a ratio of sums over a group of rows."""

import math
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

import numpy as np

from cat_tool.metrics.dataset import Floats, Indices, Mask, Sums
from translations_db.effort.measurements import KEY_COUNT_COLUMNS

MetricValues = dict[str, float | None]  # None if a metric does not apply


class NumberFormat(Enum):
    """A display format string, and the number of decimals in exported files."""

    COUNT = "{:,.0f}", 0
    DECIMAL = "{:,.1f}", 3
    RATIO = "{:,.2f}", 6
    PERCENT = "{:.0%}", 6
    SPEED = "{:,.0f}", 2

    def format_value(self, value: float | None) -> str:
        return "–" if value is None else str(self.value[0]).format(value)


class Metric(NamedTuple):
    title: str
    number_format: NumberFormat
    compute: Callable[[Sums], Floats]


def compute_ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide `numerator` by `denominator` elementwise; the result is NaN where `denominator` is
    not positive.
    """
    quotients = np.full(np.shape(numerator), np.nan)
    np.divide(numerator, denominator, out=quotients, where=denominator > 0)
    return quotients


def _make_ratio_function(
    numerator: str, denominator: str, scale: float = 1
) -> Callable[[Sums], Floats]:
    return lambda sums: scale * compute_ratio(sums[numerator], sums[denominator])


def _make_sum_function(name: str, count_name: str, scale: float = 1) -> Callable[[Sums], Floats]:
    return lambda sums: np.where(sums[count_name] > 0, scale * sums[name], np.nan)


def _compute_ksmr(sums: Sums) -> Floats:
    return compute_ratio(
        sums["timed_keystrokes"] + sums["timed_mouse_actions"], sums["timed_characters"]
    )


def _compute_average_pause_ratio(sums: Sums) -> Floats:
    mean_pause = compute_ratio(sums["timed_pause_ms"], sums["timed_pauses"])
    return compute_ratio(mean_pause, compute_ratio(sums["timed_active_ms"], sums["timed_words"]))


def _create_time_metric(title: str, name: str, count_name: str = "visits") -> Metric:
    return Metric(title, NumberFormat.DECIMAL, _make_sum_function(name, count_name, 1e-3))


def _create_count_metric(title: str, name: str, count_name: str = "visits") -> Metric:
    return Metric(title, NumberFormat.COUNT, _make_sum_function(name, count_name))


METRICS = {
    "confirmed_segments": Metric(
        "Segments done", NumberFormat.COUNT, lambda sums: sums["confirmed"]
    ),
    "confirmed_words": Metric("Words done", NumberFormat.COUNT, lambda sums: sums["words"]),
    "weighted_words": Metric(
        "Weighted words", NumberFormat.DECIMAL, _make_sum_function("weighted_words", "priced")
    ),
    "hter": Metric("HTER", NumberFormat.PERCENT, _make_ratio_function("edits", "tokens")),
    "published_hter": Metric(
        "Published HTER",
        NumberFormat.PERCENT,
        _make_ratio_function("published_edits", "published_tokens"),
    ),
    "frozen_hter": Metric(
        "HTER of first drafts", NumberFormat.PERCENT, _make_ratio_function("frozen_edits", "tokens")
    ),
    "untouched": Metric(
        "Drafts untouched", NumberFormat.PERCENT, _make_ratio_function("untouched", "drafted")
    ),
    "edit_distance": _create_count_metric("Edit distance, characters", "edit_distance", "drafted"),
    "word_edit_distance": _create_count_metric(
        "Edit distance, words", "word_edit_distance", "drafted"
    ),
    "keystrokes": _create_count_metric("Keystrokes", "keystrokes"),
    **{
        name: _create_count_metric(name.replace("_", " ").capitalize(), name)
        for name in KEY_COUNT_COLUMNS
    },
    "mouse_actions": _create_count_metric("Mouse actions", "mouse_actions"),
    "ksr": Metric(
        "KSR", NumberFormat.RATIO, _make_ratio_function("timed_keystrokes", "timed_characters")
    ),
    "ksmr": Metric("KSMR", NumberFormat.RATIO, _compute_ksmr),
    "active_seconds": _create_time_metric("Active seconds", "active_ms"),
    "idle_seconds": _create_time_metric("Idle seconds", "idle_ms"),
    "away_seconds": _create_time_metric("Seconds away", "away_ms"),
    "thinking_seconds": _create_time_metric("Thinking seconds", "thinking_ms", "first_edits"),
    "mean_thinking_seconds": Metric(
        "Thinking, mean s",
        NumberFormat.DECIMAL,
        _make_ratio_function("thinking_ms", "first_edits", 1e-3),
    ),
    "words_per_hour": Metric(
        "Words an hour",
        NumberFormat.SPEED,
        _make_ratio_function("timed_words", "timed_active_ms", 3.6e6),
    ),
    "seconds_per_word": Metric(
        "Seconds a word",
        NumberFormat.DECIMAL,
        _make_ratio_function("timed_active_ms", "timed_words", 1e-3),
    ),
    "pauses": _create_count_metric("Pauses over 300 ms", "pauses"),
    "long_pauses": _create_count_metric("Pauses over 1 s", "long_pauses"),
    "pause_seconds": _create_time_metric("Seconds in pauses over 300 ms", "pause_ms"),
    "long_pause_seconds": _create_time_metric("Seconds in pauses over 1 s", "long_pause_ms"),
    "pauses_per_word": Metric(
        "Pauses a word", NumberFormat.RATIO, _make_ratio_function("timed_pauses", "timed_words")
    ),
    "average_pause_ratio": Metric(
        "Average pause ratio", NumberFormat.RATIO, _compute_average_pause_ratio
    ),
}


class GroupedSums(dict[str, Floats]):
    """The `sums` of `rows` per group. Each column is aggregated lazily on first access."""

    def __init__(self, sums: Sums, rows: Indices | Mask, groups: Indices, group_count: int) -> None:
        super().__init__()
        self._sums, self._rows, self._groups, self._group_count = sums, rows, groups, group_count

    def __missing__(self, name: str) -> Floats:
        totals = np.bincount(self._groups, self._sums[name][self._rows], self._group_count)
        return self.setdefault(name, totals.astype(np.float64))


def round_values(values: Floats, number_format: NumberFormat) -> list[float | None]:
    """Return `values` as Python numbers rounded for `number_format`, with None for NaN."""
    missing = np.isnan(values)
    rounded = np.round(np.nan_to_num(values), number_format.value[1])
    numbers = (rounded.astype(np.int64) if number_format is NumberFormat.COUNT else rounded).astype(
        object
    )
    numbers[missing] = None
    return list(numbers.tolist())


def compute_metric_columns(
    sums: Sums, names: Iterable[str] = METRICS
) -> dict[str, list[float | None]]:
    return {
        name: round_values(METRICS[name].compute(sums), METRICS[name].number_format)
        for name in names
    }


def compute_metric_totals(sums: Sums, rows: Mask | None = None) -> MetricValues:
    weights = np.ones(len(sums["words"])) if rows is None else rows.astype(np.float64)
    totals = {name: np.array([np.einsum("i,i", values, weights)]) for name, values in sums.items()}
    return {name: values[0] for name, values in compute_metric_columns(totals).items()}


def to_finite_float(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
