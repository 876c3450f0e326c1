"""Symmetrization of the alignment posteriors of both directions."""

import numpy as np

from cat_engine.alignment.hmm import AlignmentModel
from cat_engine.kernels import Flags, Records, inline_kernel
from cat_engine.text.corpus import UNALIGNED

MIN_POSTERIOR_PRODUCT = 0.15  # for a point of the intersection
MIN_POSTERIOR_SUM = 0.6  # for a point added in the grow step


@inline_kernel
def symmetrize_alignment(
    forward: AlignmentModel,
    backward: AlignmentModel,
    source: Records,
    target: Records,
    is_aligned: Flags,
) -> None:
    """Combine the `forward` and `backward` posteriors with the grow-diag-final-and heuristic.

    The alignment is written in place to the tokens of `source` and `target`, and to `is_aligned[i *
    len(target) + j]`.
    """
    n, m = len(source), len(target)
    for i in range(n):
        for j in range(m):
            is_aligned[i * m + j] = (
                forward.posterior[j, i] * backward.posterior[i, j] > MIN_POSTERIOR_PRODUCT
            )
            if is_aligned[i * m + j]:
                add_alignment_point(source, target, i, j)
    has_changed = True
    while has_changed:
        has_changed = False
        for i in range(n):
            for j in range(m):
                is_probable = forward.posterior[j, i] + backward.posterior[i, j] > MIN_POSTERIOR_SUM
                if is_probable and _can_grow_alignment(source, target, i, j):
                    add_alignment_point(source, target, i, j)
                    is_aligned[i * m + j] = has_changed = True


@inline_kernel
def add_alignment_point(source: Records, target: Records, i: int, j: int) -> None:
    for token, aligned_position in ((source[i], j), (target[j], i)):
        token.low = np.int8(
            aligned_position if token.low == UNALIGNED else min(token.low, aligned_position)
        )
        token.high = max(token.high, aligned_position)


@inline_kernel
def _can_grow_alignment(source: Records, target: Records, i: int, j: int) -> bool:
    if source[i].low == UNALIGNED:
        return bool(target[j].low == UNALIGNED or target[j].low - 1 <= i <= target[j].high + 1)
    return bool(target[j].low == UNALIGNED and source[i].low - 1 <= j <= source[i].high + 1)
