"""The search band: the cells of the dynamic programming matrix near the expected path."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from cat_engine.sentence_alignment.bead_scores import BeadScorer
from cat_engine.sentence_alignment.encoding import Indexes, RaggedArray

ROWS_PER_BLOCK = 32
MARGIN = 24  # sentences on both sides of the expected path
MAX_EXTRA_CELLS = 8_000_000  # in addition to the margin
MAX_ANCHOR_FREQUENCY = 2  # sentences that may contain an anchor stem
MAX_DRIFT_RATIO = 0.15  # deviation from the line between anchors, per unit of their distance


class Block(NamedTuple):
    rows: range
    columns: range


def build_band(path: Indexes, margin: int) -> list[Block]:
    """Return blocks of rows within `margin` of `path`, whose (i, j) points span the matrix.

    Between two points, the band is wide enough for one omission at any position.
    """
    source_count, target_count = path[-1]
    rows = np.arange(source_count + 1)
    steps = np.diff(path, axis=0)
    slope = target_count / source_count
    skews = np.abs(steps[:, 1] - slope * steps[:, 0]) + np.abs(steps[:, 1] - steps[:, 0])
    extra_widths = np.where(
        steps[:, 0] > ROWS_PER_BLOCK, skews / 2 + MAX_DRIFT_RATIO * steps[:, 0], 0
    )
    extra_widths = np.minimum(extra_widths, steps[:, 1])
    extra_widths *= min(1, MAX_EXTRA_CELLS / (2 * extra_widths @ steps[:, 0] + 1))
    step = np.minimum(np.searchsorted(path[:, 0], rows, "right") - 1, len(steps) - 1)
    centers, radii = np.interp(rows, path[:, 0], path[:, 1]), margin + extra_widths[step]
    centers[0] = 0
    blocks = []
    for first in range(0, source_count + 1, ROWS_PER_BLOCK):
        window = slice(max(first - 1, 0), first + ROWS_PER_BLOCK + 1)
        low = max(int((centers[window] - radii[window]).min()), 0)
        high = min(int((centers[window] + radii[window]).max()), target_count)
        block_rows = range(first, min(first + ROWS_PER_BLOCK, source_count + 1))
        blocks.append(Block(block_rows, range(low, high + 1)))
    return blocks


def find_anchors(scorer: BeadScorer) -> Indexes:
    """Return the longest monotone sequence of sentence pairs in `scorer` that share a rare stem.

    The start and end points of the matrix are included.
    """
    source, target, vocabulary_size = scorer.source, scorer.target, len(scorer.source_lexicon.rate)
    source_sentences, source_stems = source.stems.gather_items(np.arange(source.size))
    target_sentences, target_stems = target.stems.gather_items(np.arange(target.size))
    is_rare_target = (
        np.bincount(target_stems, minlength=vocabulary_size)[target_stems] <= MAX_ANCHOR_FREQUENCY
    )
    stem_indexes, translated = scorer.source_lexicon.translations.gather_items(
        target_stems[is_rare_target]
    )
    is_rare_source = (
        np.bincount(source_stems, minlength=vocabulary_size)[source_stems] <= MAX_ANCHOR_FREQUENCY
    )
    postings = RaggedArray.from_row_indexes(
        source_stems[is_rare_source], source_sentences[is_rare_source], vocabulary_size
    )
    matches, rows = postings.gather_items(translated)
    columns = target_sentences[is_rare_target][stem_indexes][matches]
    order = np.lexsort((-columns, rows))
    points = np.column_stack((rows, columns))[order]
    chain = _remove_outliers(points[_find_longest_increasing_subsequence(points[:, 1].tolist())])
    return np.vstack(([0, 0], chain, [source.size, target.size]))


def _find_longest_increasing_subsequence(values: list[int]) -> list[int]:
    """Return the indexes of a longest strictly increasing subsequence of `values`.

    The algorithm is patience sorting.
    """
    tops: list[int] = []
    top_positions = [-1]
    previous = []
    for position, value in enumerate(values):
        pile = bisect_left(tops, value)
        tops[pile : pile + 1] = [value]
        top_positions[pile + 1 : pile + 2] = [position]
        previous.append(top_positions[pile])
    chain = [top_positions[-1]]
    while chain[-1] >= 0:
        chain.append(previous[chain[-1]])
    return chain[-2::-1]


def _remove_outliers(points: Indexes) -> Indexes:
    """Return the `points` whose predecessor and successor are on nearly the same diagonal."""
    if len(points) < 2:
        return points[:0]
    steps = np.diff(points, axis=0)
    is_diagonal = np.abs(steps[:, 1] - steps[:, 0]) <= 2 + 0.05 * np.minimum(steps[:, 0], 100)
    return np.compress(
        np.append(is_diagonal, False) & np.append(False, is_diagonal), points, axis=0
    )
