"""Estimates the fraction of time that machine drafts save, relative to a control group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cat_tool.metrics.dataset import Floats

MIN_GROUP_SIZE = 20  # segments, in both the drafted group and the control group
RESAMPLE_COUNT = 1000
_MAX_BATCH_COUNT = 200


class Timings(NamedTuple):
    seconds: Floats
    words: Floats


class Comparison(NamedTuple):
    """One person's timings with drafts and in the control group."""

    drafted: Timings
    baseline: Timings

    @property
    def has_enough_data(self) -> bool:
        return all(
            np.count_nonzero(group.seconds * group.words) >= MIN_GROUP_SIZE for group in self
        )


class SavingEstimate(NamedTuple):
    """The fraction of time saved, with its 95% confidence interval."""

    fraction: float
    lower_bound: float
    upper_bound: float
    drafted_words: int
    baseline_words: int


class BootstrapSums(NamedTuple):
    """Sums of seconds `t` and words `w`, with (co)variances. Index 0 is the observed sample."""

    t: Floats
    w: Floats
    var_t: Floats
    var_w: Floats
    cov: Floats

    def compute_variance(self, rate: Floats) -> Floats:
        """Return the variance of `t - rate * w`."""
        return self.var_t - 2 * rate * self.cov + rate**2 * self.var_w


def resample_comparison(
    comparison: Comparison, seed: int = 0
) -> tuple[BootstrapSums, BootstrapSums]:
    random_generator = np.random.default_rng(seed)
    return _resample_timings(comparison.drafted, random_generator), _resample_timings(
        comparison.baseline, random_generator
    )


def estimate_saving(samples: Sequence[tuple[BootstrapSums, BootstrapSums]]) -> SavingEstimate:
    """Estimate 1 - (time with drafts / expected time without drafts) from per-person `samples`.

    The 95% confidence interval is a studentized bootstrap of the log ratio (Efron and Tibshirani
    1993). Percentile intervals have insufficient coverage, because times are skewed and control
    groups are small.
    """
    rates = [baseline.t / baseline.w for _, baseline in samples]
    actual_seconds = np.sum([drafted.t for drafted, _ in samples], axis=0)
    expected_seconds = np.sum(
        [drafted.w * rate for (drafted, _), rate in zip(samples, rates, strict=True)], axis=0
    )
    variance = np.zeros_like(actual_seconds)
    for (drafted, baseline), rate in zip(samples, rates, strict=True):
        variance += (
            drafted.compute_variance(rate * actual_seconds / expected_seconds) / actual_seconds**2
        )
        variance += (
            baseline.compute_variance(rate) * (drafted.w / baseline.w / expected_seconds) ** 2
        )
    log_ratios, errors = np.log(actual_seconds / expected_seconds), np.sqrt(variance.clip(1e-18))
    quantiles = np.percentile((log_ratios[1:] - log_ratios[0]) / errors[1:], [2.5, 97.5])
    low, high = 1 - np.exp(log_ratios[0] - quantiles * errors[0])
    word_counts = (round(sum(sample[group].w[0] for sample in samples)) for group in (0, 1))
    return SavingEstimate(float(1 - np.exp(log_ratios[0])), float(low), float(high), *word_counts)


def _resample_timings(timings: Timings, random_generator: np.random.Generator) -> BootstrapSums:
    # Resampling random batches instead of single segments is equally valid, and bounds the cost.
    batch_count = min(len(timings.words), _MAX_BATCH_COUNT)
    batches = random_generator.permutation(len(timings.words)) % batch_count
    t, w = (np.bincount(batches, values) for values in timings)
    draws = np.vstack(
        [
            np.arange(batch_count),
            random_generator.integers(batch_count, size=(RESAMPLE_COUNT, batch_count)),
        ]
    )
    t, w = t[draws], w[draws]
    dt, dw = t - t.mean(axis=1, keepdims=True), w - w.mean(axis=1, keepdims=True)
    return BootstrapSums(*(values.sum(axis=1) for values in (t, w, dt * dt, dw * dw, dt * dw)))
