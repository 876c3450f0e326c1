"""Alignment posteriors for one sentence pair in one direction (Vogel, Ney and Tillmann 1996).

The sentence e of m words is generated from the sentence f of n words.

    emission[j, i]   p(e_j | f_i)
    null[j]          p(e_j | NULL); a NULL-aligned word inherits the previous word's position
    jumps[d]         the weight of a jump of width d - len(jumps) // 2
    posterior[j, i]  p(e_j is aligned to f_i | e, f), the output
"""

from typing import NamedTuple

import numpy as np

from cat_engine.kernels import Floats, inline_kernel
from cat_engine.vectors import add_scaled_vector, compute_dot_product, sum_vector

NULL_PROBABILITY = np.float32(0.15)
DIAGONAL_TENSION = 4.0


class AlignmentModel(NamedTuple):
    """The parameters and work buffers of one alignment direction."""

    emission: Floats
    null: Floats
    jumps: Floats
    posterior: Floats
    jump_counts: Floats
    # Work buffers:
    outgoing: Floats  # [j, i]: alpha after e_j, divided by the total jump weight from i
    scales: Floats  # [j]: the factor that normalizes alpha
    buffers: Floats


def create_alignment_model(max_length: int) -> AlignmentModel:
    """Allocate a model for up to `max_length` words, with the highest jump weight at width 1."""

    def allocate_array(*shape: int) -> Floats:
        return np.zeros(shape, np.float32)

    widths = np.arange(-max_length - 1, max_length + 2)
    jumps = (1 / (1 + np.abs(widths - 1)) ** 2).astype(np.float32)
    return AlignmentModel(
        emission=allocate_array(max_length, max_length),
        null=allocate_array(max_length),
        jumps=jumps,
        posterior=allocate_array(max_length, max_length),
        jump_counts=allocate_array(len(jumps)),
        outgoing=allocate_array(max_length, max_length),
        scales=allocate_array(max_length),
        buffers=allocate_array(3, max_length),
    )


@inline_kernel
def compute_diagonal_posteriors(model: AlignmentModel, m: int, n: int, tension: float) -> None:
    """Fill `model.posterior` under IBM Model 2, or Model 1 if `tension` is 0."""
    for j in range(m):
        emission, posterior = model.emission[j], model.posterior[j]
        total = weight = 0.0
        for i in range(n):
            diagonal_prior = 1 / (1 + tension * abs((i + 0.5) / n - (j + 0.5) / m)) ** 2
            posterior[i] = emission[i] * diagonal_prior
            total += posterior[i]
            weight += diagonal_prior
        total += model.null[j] * weight * NULL_PROBABILITY
        for i in range(n):
            posterior[i] /= total


@inline_kernel
def compute_hmm_posteriors(model: AlignmentModel, m: int, n: int, count_jumps: bool) -> None:
    """Fill `model.posterior` by forward-backward; if `count_jumps`, update the jump counts."""
    zero_jump = len(model.jumps) // 2
    normalizers = model.buffers[0]
    for i in range(n):
        normalizers[i] = (1 - NULL_PROBABILITY) / sum_vector(
            model.jumps[zero_jump - i : zero_jump - i + n + 1]
        )
    _run_forward_pass(model, m, n)
    _run_backward_pass(model, m, n, count_jumps)


@inline_kernel
def _run_forward_pass(model: AlignmentModel, m: int, n: int) -> None:
    zero_jump = len(model.jumps) // 2
    normalizers, alpha = model.buffers[0], model.buffers[1]
    for i in range(n):
        alpha[i] = model.jumps[zero_jump + 1 + i]
    for j in range(m):
        aligned_alpha = model.posterior[j, :n]
        for i in range(n):
            aligned_alpha[i] = alpha[i] * (1 - NULL_PROBABILITY) if j == 0 else 0
        for origin in range(n if j else 0):
            add_scaled_vector(
                aligned_alpha, model.jumps[zero_jump - origin :], model.outgoing[j - 1, origin]
            )
        for i in range(n):
            aligned_alpha[i] *= model.emission[j, i]
            alpha[i] = aligned_alpha[i] + alpha[i] * NULL_PROBABILITY * model.null[j]
        model.scales[j] = np.float32(1) / sum_vector(alpha[:n])
        for i in range(n):
            aligned_alpha[i] *= model.scales[j]
            alpha[i] *= model.scales[j]
            model.outgoing[j, i] = alpha[i] * normalizers[i]


@inline_kernel
def _run_backward_pass(model: AlignmentModel, m: int, n: int, count_jumps: bool) -> None:
    zero_jump = len(model.jumps) // 2
    normalizers, beta, incoming = model.buffers[0], model.buffers[1], model.buffers[2, :n]
    total = np.float32(0)
    for i in range(n):
        final_transition = model.jumps[zero_jump + n - i] * normalizers[i]
        total += beta[i] * final_transition  # `beta` still holds the last alpha
        beta[i] = final_transition
    for i in range(n):
        beta[i] /= total
    for j in range(m - 1, -1, -1):
        for i in range(n):
            model.posterior[j, i] *= beta[i]
            incoming[i] = beta[i] * model.emission[j, i] * model.scales[j]
        null_transition = NULL_PROBABILITY * model.null[j] * model.scales[j]
        for origin in range(n if j else 0):
            jump_total = compute_dot_product(incoming, model.jumps[zero_jump - origin :])
            beta[origin] = jump_total * normalizers[origin] + beta[origin] * null_transition
            if count_jumps:  # omits the factor `jumps`, which is constant over sentences
                outgoing = model.outgoing[j - 1, origin]
                add_scaled_vector(model.jump_counts[zero_jump - origin :][:n], incoming, outgoing)
