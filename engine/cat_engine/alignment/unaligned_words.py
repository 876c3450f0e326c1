"""Heuristic alignment of the words that remain unaligned in a base draft.

A base draft translates its whole source. Unaligned words belong to no phrase pair, so with a small
memory the decoder would delete them or copy the source words.
"""

from itertools import groupby, product
from operator import itemgetter

import numpy as np

from cat_engine.alignment.symmetrization import add_alignment_point
from cat_engine.kernels import Flags, Records, compile_kernel
from cat_engine.phrase_table.extraction import MAX_UNALIGNED_EXTENSION
from cat_engine.text.corpus import UNALIGNED
from cat_engine.text.vocabulary import LITERAL_COUNT, SOURCE, TARGET

MIN_CONTENT = 0.3
MAX_RUN_DISTANCE = 4  # words from the position that adjacent alignment points predict


def align_remaining_words(source: Records, target: Records, word_features: Records) -> None:
    """Align the unaligned words of `source` and `target` in place.

    A run of unaligned words is aligned with a nearby unaligned run in the other sentence, or else
    with the counterpart of an adjacent word.
    """
    _remove_enclosing_points(source, target)
    pairs = [
        (_measure_run_distance(target, *pair), *pair)
        for pair in product(_find_unaligned_runs(source), _find_unaligned_runs(target))
    ]
    for _, source_run, target_run in sorted(
        (pair for pair in pairs if pair[0] <= MAX_RUN_DISTANCE), key=itemgetter(0)
    ):
        is_unaligned = (
            source["low"][source_run[0]] == UNALIGNED and target["low"][target_run[0]] == UNALIGNED
        )
        is_significant = _is_significant_run(
            source, source_run, word_features, SOURCE
        ) or _is_significant_run(target, target_run, word_features, TARGET)
        if is_unaligned and is_significant:
            point_count = max(len(source_run), len(target_run))
            for k in range(point_count):
                _add_point(
                    source,
                    target,
                    source_run[k * len(source_run) // point_count],
                    target_run[k * len(target_run) // point_count],
                )
    for run in _find_unaligned_runs(target):
        aligned_position = _get_adjacent_alignment(target, run)
        for j in run:
            _add_point(source, target, aligned_position, j)
    for run in _find_unaligned_runs(source):
        if _is_significant_run(source, run, word_features, SOURCE):
            aligned_position = _get_adjacent_alignment(source, run)
            for i in run:
                _add_point(source, target, i, aligned_position)


def get_alignment_matrix(source: Records, target: Records) -> Flags:
    """Return a matrix whose [i, j] is whether `source[i]` and `target[j]` are mutually aligned.

    Each of the two must be within the aligned range of the other.
    """
    return _get_range_matrix(source, len(target)) & _get_range_matrix(target, len(source)).T


def set_alignment(source: Records, target: Records, alignment: Flags) -> None:
    for tokens in (source, target):
        tokens["low"] = tokens["high"] = UNALIGNED
    for i, j in np.argwhere(alignment).tolist():
        _add_point(source, target, i, j)


def _get_range_matrix(tokens: Records, opposite_length: int) -> Flags:
    positions = np.arange(opposite_length)
    spans: Flags = (tokens["low"][:, None] <= positions) & (positions <= tokens["high"][:, None])
    return spans


def _remove_enclosing_points(source: Records, target: Records) -> None:
    """Unalign each word of `source` and `target` whose aligned range encloses a different
    word's.

    Such a range prevents the extraction of short phrase pairs. The tokens are modified in place.
    """
    source_ranges = _get_range_matrix(source, len(target))
    target_ranges = _get_range_matrix(target, len(source)).T
    alignment = source_ranges & target_ranges
    alignment[(source_ranges & ~target_ranges & (target["low"] != UNALIGNED)).any(axis=1)] = False
    alignment[
        :, (target_ranges & ~source_ranges & (source["low"][:, None] != UNALIGNED)).any(axis=0)
    ] = False
    set_alignment(source, target, alignment)


def _find_unaligned_runs(tokens: Records) -> list[list[int]]:
    unaligned_flags = ((tokens["low"] == UNALIGNED) & (tokens["word"] >= LITERAL_COUNT)).tolist()
    return [
        list(run)
        for is_unaligned, run in groupby(range(len(unaligned_flags)), unaligned_flags.__getitem__)
        if is_unaligned
    ]


def _is_significant_run(tokens: Records, run: list[int], word_features: Records, side: int) -> bool:
    """Return whether `run` has a content word or more than MAX_UNALIGNED_EXTENSION words.

    Other runs need no alignment, because phrase extraction adds them to adjacent phrases.
    """
    content = word_features["content"][tokens["word"][run], side]
    return len(run) > MAX_UNALIGNED_EXTENSION or bool(content.max() >= MIN_CONTENT)


def _measure_run_distance(target: Records, source_run: list[int], target_run: list[int]) -> int:
    before, after = target_run[0] - 1, target_run[-1] + 1
    distances = [abs(source_run[0] - (int(target["high"][before]) + 1 if before >= 0 else 0))]
    if after < len(target):
        distances.append(abs(source_run[-1] - (int(target["low"][after]) - 1)))
    return min(distances)


def _get_adjacent_alignment(tokens: Records, run: list[int]) -> int:
    if run[-1] + 1 < len(tokens):
        return max(int(tokens["low"][run[-1] + 1]), 0)
    return max(int(tokens["high"][run[0] - 1]), 0) if run[0] else 0


@compile_kernel
def _add_point(source: Records, target: Records, i: int, j: int) -> None:
    add_alignment_point(source, target, i, j)
