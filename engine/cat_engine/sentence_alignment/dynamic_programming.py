"""Banded dynamic programming: the Viterbi path and forward scores."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cat_engine.sentence_alignment.band import ROWS_PER_BLOCK, Block
from cat_engine.sentence_alignment.bead_scores import (
    BEAD_TYPES,
    MAX_BEAD_SIZE,
    OMISSION_SCORE,
    BeadScorer,
)
from cat_engine.sentence_alignment.encoding import Doubles, Indexes

_TRANSITIONS = np.array([*BEAD_TYPES, (1, 0), (0, 1)])
_INSERTION_INDEX = len(_TRANSITIONS) - 1
_IMPOSSIBLE_SCORE = -1e18


class ScoreTable(NamedTuple):
    """The cumulative score and backpointer of each cell of `block`."""

    block: Block
    totals: Doubles
    backpointers: NDArray[np.int8]


def fill_tables(
    scorer: BeadScorer, band: Sequence[Block], combine: np.ufunc, progress: Callable[[float], None]
) -> list[ScoreTable]:
    """Return one table of cumulative `scorer` scores per block of `band`.

    `combine` is `np.maximum` for the Viterbi algorithm, or `np.logaddexp` for the forward
    algorithm.
    """
    tables: list[ScoreTable] = []
    for block in band:
        progress(len(tables) / len(band))
        tables.append(_fill_block(scorer, block, tables[-1] if tables else None, combine))
    return tables


def backtrack_path(tables: Sequence[ScoreTable]) -> Indexes:
    """Return the (i, j) bead boundaries of the best path in `tables`, from (0, 0) to the end."""
    last = tables[-1].block
    points = [(last.rows[-1], last.columns[-1])]
    while points[-1] != (0, 0):
        row, column = points[-1]
        table = tables[row // ROWS_PER_BLOCK]
        a, b = _TRANSITIONS[
            table.backpointers[row % ROWS_PER_BLOCK, column - table.block.columns.start]
        ]
        points.append((row - a, column - b))
    return np.array(points[::-1])


def get_totals(tables: Sequence[ScoreTable], points: Indexes) -> Doubles:
    def iterate_totals() -> Iterator[float]:
        for row, column in points.tolist():
            table = tables[row // ROWS_PER_BLOCK]
            yield table.totals[row % ROWS_PER_BLOCK, column - table.block.columns.start]

    return np.fromiter(iterate_totals(), float, len(points))


def _fill_block(
    scorer: BeadScorer, block: Block, previous: ScoreTable | None, combine: np.ufunc
) -> ScoreTable:
    height, width = len(block.rows), len(block.columns)
    scores = np.full((height, _INSERTION_INDEX, width), OMISSION_SCORE, np.float32)
    scores[:, : len(BEAD_TYPES)] = scorer.score_beads(block.rows, block.columns)
    # Pad above and to the left, so that every transition starts inside `totals`.
    totals = np.full((MAX_BEAD_SIZE + height, MAX_BEAD_SIZE + width), _IMPOSSIBLE_SCORE)
    if previous is not None:
        origin, previous_columns = block.columns.start - MAX_BEAD_SIZE, previous.block.columns
        low = max(origin, previous_columns.start)
        high = min(block.columns.stop, previous_columns.stop)
        border = previous.totals[
            -MAX_BEAD_SIZE:, low - previous_columns.start : high - previous_columns.start
        ]
        totals[:MAX_BEAD_SIZE, low - origin : high - origin] = border
    stride = totals.shape[1]
    starts = (MAX_BEAD_SIZE - _TRANSITIONS[:_INSERTION_INDEX]) @ (stride, 1)
    sources = starts[:, None] + np.arange(width)
    omissions = OMISSION_SCORE * np.arange(width)
    backpointers = np.empty((height, width), np.int8)
    for row in range(height):
        candidates = totals.ravel()[row * stride :].take(sources) + scores[row]
        if previous is None and row == 0:
            candidates[0, 0] = 0
        best = candidates.max(axis=0)
        if combine is np.logaddexp:
            best += np.log(np.exp(np.maximum(candidates - best, -50)).sum(axis=0))
        # Target omissions move along the row, so one cumulative scan resolves them all.
        offset_scores = best - omissions
        accumulated = combine.accumulate(offset_scores)
        totals[MAX_BEAD_SIZE + row, MAX_BEAD_SIZE:] = accumulated + omissions
        backpointers[row] = np.where(
            accumulated > offset_scores, _INSERTION_INDEX, candidates.argmax(axis=0)
        )
    return ScoreTable(block, totals[MAX_BEAD_SIZE:, MAX_BEAD_SIZE:], backpointers)
