"""Alignment posteriors, against values computed by hand or by enumerating all alignments."""

from itertools import product

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.alignment.hmm import (
    NULL_PROBABILITY,
    compute_diagonal_posteriors,
    compute_hmm_posteriors,
    create_alignment_model,
)


# Inlined functions cannot be called from Python.
@numba.njit
def run_diagonal_model(model, m, n, tension):
    compute_diagonal_posteriors(model, m, n, tension)


@numba.njit
def run_forward_backward(model, m, n):
    compute_hmm_posteriors(model, m, n, False)


def create_model(emissions, null_probability):
    model = create_alignment_model(4)
    m, n = np.shape(emissions)
    model.emission[:m, :n], model.null[:m] = emissions, null_probability
    return model


def test_model_1_posteriors_are_normalized_emissions():
    model = create_model([[0.6, 0.2], [0.1, 0.1]], null_probability=0)
    run_diagonal_model(model, 2, 2, 0.0)
    assert model.posterior[:2, :2] == pytest.approx(np.array([[0.75, 0.25], [0.5, 0.5]]))


def test_model_2_prefers_diagonal():
    model = create_model([[0.5, 0.5], [0.5, 0.5]], null_probability=0)
    run_diagonal_model(model, 2, 2, 4.0)
    # Off the diagonal the prior is 1 / (1 + 4 * 0.5)² = 1/9.
    assert model.posterior[:2, :2] == pytest.approx(np.array([[0.9, 0.1], [0.1, 0.9]]))


def enumerate_posteriors(model, m, n):
    """Return the `m` by `n` alignment posteriors of `model` by summing over all state sequences.

    A state is a source position and a flag that is false for alignment to NULL.
    """

    def get_jump_weight(origin, destination):
        return float(model.jumps[len(model.jumps) // 2 + destination - origin])

    def get_transition_probability(origin, destination):
        total = sum(get_jump_weight(origin, i) for i in range(n + 1))  # n is the sentence end
        return (1 - NULL_PROBABILITY) * get_jump_weight(origin, destination) / total

    posteriors, total_probability = np.zeros((m, n)), 0.0
    for states in product(product(range(n), (True, False)), repeat=m):
        previous = states[0][0]
        probability = get_jump_weight(-1, previous)
        for j, (i, is_aligned) in enumerate(states):
            if is_aligned:
                transition = get_transition_probability(previous, i) if j else 1 - NULL_PROBABILITY
                probability *= transition * model.emission[j, i]
            else:
                probability *= (i == previous) * NULL_PROBABILITY * model.null[j]
            previous = i
        probability *= get_transition_probability(previous, n)
        total_probability += probability
        for j, (i, is_aligned) in enumerate(states):
            posteriors[j, i] += is_aligned * probability
    return posteriors / total_probability


@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 1000))
def test_forward_backward_equals_enumeration(m, n, seed):
    model = create_model(np.random.default_rng(seed).uniform(0.01, 1, (m, n)), null_probability=0.2)
    run_forward_backward(model, m, n)
    assert model.posterior[:m, :n] == pytest.approx(enumerate_posteriors(model, m, n), abs=1e-5)
