"""Completion time forecast from the measured throughput."""

import math
from datetime import date
from typing import NamedTuple

import numpy as np

from cat_tool.metrics.bands import Band
from cat_tool.metrics.dataset import EffortDataset, Mask

MIN_TIMED_SEGMENTS = 10  # for a throughput estimate
_Z_95 = 1.96


class Forecast(NamedTuple):
    remaining_word_count: int
    hours: float
    min_hours: float  # bounds of the 95% prediction interval
    max_hours: float
    earliest_date: date
    latest_date: date


def forecast_completion(
    dataset: EffortDataset, rows: Mask, hours_per_day: float, today: date
) -> Forecast | None:
    """Forecast the remaining time for `dataset` from the throughput of `rows` in each band.

    A band with fewer than `MIN_TIMED_SEGMENTS` timed rows uses the overall throughput. Return
    None if the total number of timed rows is below `MIN_TIMED_SEGMENTS`.
    """
    segments, work = dataset.segments, dataset.work
    timed_rows = rows & (work.sums["timed_words"] > 0)
    remaining = ~segments.confirmed & ~segments.locked
    if timed_rows.sum() < MIN_TIMED_SEGMENTS:
        return None
    predictions = []
    unpredicted = remaining.copy()
    for band in segments.band.names:
        measured_rows, pending_segments = (
            timed_rows & work.band.match_names(band),
            remaining & segments.band.match_names(band),
        )
        if measured_rows.sum() >= MIN_TIMED_SEGMENTS:
            predictions.append(_predict_seconds(dataset, measured_rows, pending_segments))
        elif band != Band.REPETITION:  # repetitions are propagated and take no time
            continue
        unpredicted &= ~pending_segments
    seconds, variance = np.sum(
        [*predictions, _predict_seconds(dataset, timed_rows, unpredicted)], axis=0
    )
    error_factor = math.exp(_Z_95 * math.sqrt(variance) / seconds) if seconds else 1
    hours = float(seconds) / 3600
    min_hours, max_hours = hours / error_factor, hours * error_factor
    dates = (_add_working_days(today, bound / hours_per_day) for bound in (min_hours, max_hours))
    return Forecast(int(segments.word_count[remaining].sum()), hours, min_hours, max_hours, *dates)


def _predict_seconds(
    dataset: EffortDataset, measured_rows: Mask, pending_segments: Mask
) -> tuple[float, float]:
    """Return the predicted seconds for `pending_segments`, and the variance of the prediction.

    The throughput is estimated from `measured_rows`. The variance is the sum of the estimation
    variance and the residual variance.
    """
    seconds = dataset.work.sums["timed_active_ms"][measured_rows] / 1000
    words = dataset.work.sums["timed_words"][measured_rows]
    rate = seconds.sum() / words.sum()
    residual_sum = ((seconds - rate * words) ** 2).sum() * len(words) / (len(words) - 1)
    scale = dataset.segments.word_count[pending_segments].sum() / words.sum()
    return scale * seconds.sum(), residual_sum * (scale**2 + scale)


def _add_working_days(today: date, days: float) -> date:
    """Return the date on which `days` weekdays end, counting `today` as the first."""
    offset = min(max(math.ceil(days) - 1, 0), 100_000)
    return date.fromisoformat(str(np.busday_offset(today, offset, roll="forward")))
