"""Minimum-risk training on an n-best list of two candidates."""

import numpy as np
import pytest

from cat_engine.tuning.candidates import EDITS, REFERENCE_WORDS, REPEATED, NBestList
from cat_engine.tuning.minimum_risk import (
    EDIT_WEIGHT,
    SOFTMAX_SCALE,
    RiskObjective,
    optimize_weights,
)


def create_objective():
    """Return a `RiskObjective` over two 10-word candidates that need 0 and 4 edits.

    The feature matrix is the 2 by 2 identity matrix.
    """
    statistics = np.zeros((2, REPEATED + 1), np.float32)
    statistics[:, :EDITS] = statistics[:, REFERENCE_WORDS] = 10
    statistics[:, EDITS] = 0, 4
    return RiskObjective([NBestList(np.eye(2, dtype=np.float32), statistics, np.arange(2))])


def test_gradient_matches_softmax_derivative():
    # The derivative of the softmax is p(1 - p) = 1/4, and the edit rates differ by 0.4.
    slope = SOFTMAX_SCALE * 0.25 * EDIT_WEIGHT * 0.4
    assert create_objective().compute_gradient(np.zeros(2)) == pytest.approx(
        [slope, -slope], abs=1e-6
    )


def test_optimizer_changes_only_tunable_weights():
    weights = optimize_weights(
        [create_objective()], np.zeros(2), np.zeros(2), 0.0, np.array([True, False])
    )
    assert weights[0] > 0.3
    assert weights[1] == 0


def test_regularization_keeps_weights_near_prior():
    weights = optimize_weights(
        [create_objective()], np.zeros(2), np.zeros(2), 100.0, np.ones(2, bool)
    )
    assert weights == pytest.approx([0, 0], abs=0.01)
