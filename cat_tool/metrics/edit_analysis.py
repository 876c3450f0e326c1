"""Edit analysis: learning curve, repeated corrections, review candidates and rating agreement."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cat_engine.drafts import AlignmentPoint
from cat_tool.metrics.bands import Band
from cat_tool.metrics.dataset import EffortDataset, Floats, Indices, Mask, WorkTable
from cat_tool.metrics.definitions import (
    METRICS,
    GroupedSums,
    NumberFormat,
    compute_ratio,
    round_values,
    to_finite_float,
)

MIN_DRAFT_COUNT = 10  # to assess engine adaptation
MIN_RATING_COUNT = 10
MIN_READING_SECONDS_PER_WORD = 0.3  # 200 words per minute, for both source and draft
HTER_BIN_LABELS = ("Untouched", "Up to 10%", "10-25%", "25-50%", "Over 50%")
_FIRST_CJK_CHARACTER = "\u2e80"  # from this code point on, two characters can be a word
_MAX_CURVE_POINTS = 24
_MIN_DRAFTS_PER_POINT = 3


class LearningCurve(NamedTuple):
    """Metrics of machine drafts in confirmation order, in bins of equal size."""

    word_counts: list[float]  # cumulative, at the end of each bin
    hter: list[float | None]
    frozen_hter: list[float | None]
    seconds_per_word: list[float | None]
    rows: list[Indices]


class Correction(NamedTuple):
    old_text: str
    new_text: str
    segment_count: int

    def find_source_text(
        self, source: str, target: str, alignment: Sequence[AlignmentPoint]
    ) -> str:
        """Return the span of `source` that `alignment` maps to `new_text` in `target`, or ""."""
        offset = target.find(self.new_text)
        spans = [
            span
            for span, (start, end) in alignment
            if start < offset + len(self.new_text) and offset < end
        ]
        return source[min(spans)[0] : max(spans)[1]] if spans and offset >= 0 else ""


class RatingAgreement(NamedTuple):
    """Mean ratings, and their Spearman correlations with HTER and with time per word."""

    rating_count: int
    adequacy: float
    fluency: float
    hter_adequacy: float | None
    hter_fluency: float | None
    time_adequacy: float | None
    time_fluency: float | None


def compute_learning_curve(
    work: WorkTable, rows: Mask, max_points: int = _MAX_CURVE_POINTS
) -> LearningCurve:
    indices = np.flatnonzero(rows & work.has_machine_draft)
    indices = indices[np.argsort(work.confirmation_order[indices])]
    bin_count = min(max_points, len(indices) // _MIN_DRAFTS_PER_POINT)
    if bin_count < 2:
        return LearningCurve([], [], [], [], [])
    bin_indices = np.arange(len(indices)) * bin_count // len(indices)
    sums = GroupedSums(work.sums, indices, bin_indices, bin_count)
    hter, frozen, seconds_per_word = (
        round_values(METRICS[name].compute(sums), NumberFormat.RATIO)
        for name in ("hter", "frozen_hter", "seconds_per_word")
    )
    rows_by_bin = np.split(indices, np.flatnonzero(np.diff(bin_indices)) + 1)
    return LearningCurve(
        np.cumsum(sums["words"]).tolist(), hter, frozen, seconds_per_word, rows_by_bin
    )


def is_learning_significant(work: WorkTable, rows: Mask) -> bool:
    """Return whether the `edits` and `frozen_edits` counts of the machine-drafted `rows` differ
    significantly (paired z-test, 5% level).

    `frozen_edits` is the edit count relative to a segment's first draft.
    """
    saved_edits = (work.sums["frozen_edits"] - work.sums["edits"])[rows & work.has_machine_draft]
    return len(saved_edits) > 1 and bool(
        abs(saved_edits.mean()) > 1.96 * saved_edits.std(ddof=1) / len(saved_edits) ** 0.5
    )


def group_rows_by_hter(work: WorkTable, rows: Mask) -> dict[str, Indices]:
    drafted = np.flatnonzero(rows & (work.sums["drafted"] > 0))
    hter = compute_ratio(work.sums["edits"], work.sums["tokens"])[drafted]
    bins = 1 + np.searchsorted([0.1, 0.25, 0.5], hter)
    bins[work.sums["untouched"][drafted] > 0] = 0
    return {name: drafted[bins == index] for index, name in enumerate(HTER_BIN_LABELS)}


def find_repeated_corrections(work: WorkTable, rows: Mask, limit: int = 20) -> list[Correction]:
    corrections_text = map(work.corrections.__getitem__, np.flatnonzero(rows).tolist())
    counts = Counter("\n".join(filter(None, corrections_text)).split("\n"))
    replacements = ((line.partition("\t"), count) for line, count in counts.most_common(50 * limit))
    repeated = (Correction(old, new, count) for (old, _, new), count in replacements if count > 1)
    return sorted(repeated, key=_is_function_word_correction)[:limit]


def _is_function_word_correction(correction: Correction) -> bool:
    """Return whether `correction` replaces a short word, which is assumed to be a function word.

    Such corrections are frequent, but are not terminology.
    """
    min_length, max_length = sorted(map(len, correction[:2]))
    return (min_length <= 2 or max_length <= 4) and max(
        correction.old_text + correction.new_text
    ) < _FIRST_CJK_CHARACTER


def find_correction_rows(work: WorkTable, rows: Mask, correction: Correction) -> Indices:
    line = f"\n{correction.old_text}\t{correction.new_text}\n"
    return np.flatnonzero(
        rows
        & np.array([line in f"\n{corrections_text}\n" for corrections_text in work.corrections])
    )


def find_unread_rows(work: WorkTable, rows: Mask) -> Indices:
    """Return unedited `rows` confirmed in under `MIN_READING_SECONDS_PER_WORD`, fastest first."""
    seconds_per_word = METRICS["seconds_per_word"].compute(work.sums)
    is_unread = (work.sums["untouched"] > 0) & (seconds_per_word < MIN_READING_SECONDS_PER_WORD)
    indices = np.flatnonzero(rows & is_unread & ~work.origin.match_names(Band.CONTEXT))
    return indices[np.argsort(seconds_per_word[indices], kind="stable")]


def rank_rows_by_effort(work: WorkTable, rows: Mask) -> Indices:
    """Return the confirmed `rows` by descending active time, then by descending edit count."""
    indices = np.flatnonzero(rows & (work.sums["confirmed"] > 0))
    return indices[np.lexsort((-work.sums["edits"][indices], -work.sums["active_ms"][indices]))]


def compute_rating_agreement(dataset: EffortDataset, rows: Mask) -> RatingAgreement | None:
    work, ratings = dataset.work, dataset.ratings
    if not len(ratings.segment):
        return None
    sums = GroupedSums(work.sums, rows, work.segment[rows], len(dataset.segments.ids))
    rating_columns = ratings.adequacy.astype(np.float64), ratings.fluency.astype(np.float64)
    correlations = (
        _compute_spearman(METRICS[name].compute(sums)[ratings.segment], rating)
        for name in ("hter", "seconds_per_word")
        for rating in rating_columns
    )
    means = (float(rating.mean()) for rating in rating_columns)
    return RatingAgreement._make((len(ratings.segment), *means, *correlations))


def _compute_spearman(measured: Floats, rated: Floats) -> float | None:
    is_defined = ~np.isnan(measured)
    ranks = _compute_ranks(measured[is_defined]), _compute_ranks(rated[is_defined])
    if is_defined.sum() < MIN_RATING_COUNT or not all(map(np.ptp, ranks)):
        return None
    return to_finite_float(np.corrcoef(*ranks)[0, 1])


def _compute_ranks(values: Floats) -> Floats:
    """Return the 1-based ranks of `values`; ties get their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts - 1) / 2)[inverse]
    return ranks
