"""Minimum-risk training (Smith and Eisner 2006): gradient ascent on the expected metric."""

from collections.abc import Sequence

import numpy as np

from cat_engine.kernels import Doubles, Floats
from cat_engine.tuning.candidates import (
    BLEU_ORDER,
    EDITS,
    RECALLED,
    REFERENCE_WORDS,
    REPEATED,
    NBestList,
)

EDIT_WEIGHT = 0.6  # of the edit rate, relative to log BLEU
RECALL_WEIGHT = 0.4  # of one-shot recall: words at their second occurrence
SOFTMAX_SCALE = 2.0  # concentrates the distribution on the best candidates
STEP_COUNT = 80
LEARNING_RATE = 0.012


class RiskObjective:
    """The objective over the n-best `lists` of one dev set."""

    def __init__(self, lists: Sequence[NBestList]) -> None:
        self._sizes = np.array([len(candidates.keys) for candidates in lists])
        self._starts = np.cumsum(self._sizes) - self._sizes
        # Only differences within a list matter; centering preserves float32 precision.
        self._features = np.concatenate([c.features - c.features[0] for c in lists])
        self._statistics = np.concatenate([candidates.statistics for candidates in lists])
        self.feature_scales: Floats = np.sqrt((self._features**2).mean(axis=0))

    def compute_gradient(self, weights: Doubles) -> Doubles:
        scores = self._features @ (SOFTMAX_SCALE * weights).astype(np.float32)
        probabilities = np.exp(
            np.maximum(scores - self._reduce_nbest_lists(np.maximum, scores), -30)
        )
        probabilities /= self._reduce_nbest_lists(np.add, probabilities)
        gains = self._statistics @ _compute_metric_gradient(probabilities @ self._statistics)
        advantages = probabilities * (
            gains - self._reduce_nbest_lists(np.add, probabilities * gains)
        )
        return SOFTMAX_SCALE * np.asarray(advantages @ self._features, np.float64)

    def _reduce_nbest_lists(self, combine: np.ufunc, values: Floats) -> Floats:
        return np.repeat(combine.reduceat(values, self._starts), self._sizes)


def _compute_metric_gradient(totals: Floats) -> Floats:
    """Differentiate log BLEU - EDIT_WEIGHT × edit rate + RECALL_WEIGHT × recall at `totals`.

    The brevity penalty is smoothed with tanh.
    """
    gradient = np.zeros_like(totals)
    gradient[:BLEU_ORDER] = 1 / (totals[:BLEU_ORDER] + 1) / BLEU_ORDER
    gradient[BLEU_ORDER:EDITS] = -1 / (totals[BLEU_ORDER:EDITS] + 1) / BLEU_ORDER
    output_length, reference_length = totals[BLEU_ORDER], totals[REFERENCE_WORDS]
    brevity_gate = (1 + np.tanh(40 * (1 - output_length / reference_length))) / 2
    gradient[BLEU_ORDER] += brevity_gate * reference_length / output_length**2
    gradient[EDITS] = -EDIT_WEIGHT / reference_length
    gradient[RECALLED] = RECALL_WEIGHT / max(totals[REPEATED], reference_length / 20)
    return gradient


def optimize_weights(
    objectives: Sequence[RiskObjective],
    initial_weights: Doubles,
    prior: Doubles,
    regularization: float,
    is_tunable: np.ndarray,
) -> Doubles:
    """Return the weights that Adam finds for `objectives`, starting from `initial_weights`.

    Only weights selected by `is_tunable` change. `regularization` scales an L2 penalty on the
    distance from `prior`.
    """
    scales = np.maximum(
        np.mean([objective.feature_scales for objective in objectives], axis=0), 0.5
    )
    weights = initial_weights.copy()
    first_moment = np.zeros_like(initial_weights)
    second_moment = np.zeros_like(initial_weights)
    for step in range(1, STEP_COUNT + 1):
        gradient = np.mean(
            [objective.compute_gradient(weights) for objective in objectives], axis=0
        )
        gradient -= regularization * (weights - prior) * scales**2
        first_moment += 0.2 * (gradient - first_moment)
        second_moment += 0.05 * (gradient**2 - second_moment)
        direction = first_moment / (np.sqrt(second_moment / (1 - 0.95**step)) + 1e-9)
        weights += is_tunable * LEARNING_RATE * (1 - step / STEP_COUNT) * direction / scales
    return weights
