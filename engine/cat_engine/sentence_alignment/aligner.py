"""Two-pass sentence alignment: by length and shared stems, then with an induced lexicon.

A bead (Brown, Lai and Mercer 1991) is a group of sentences that translate each other.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cat_engine.sentence_alignment import band, dynamic_programming
from cat_engine.sentence_alignment.bead_scores import BeadScorer
from cat_engine.sentence_alignment.encoding import (
    Doubles,
    EncodedText,
    Indexes,
    RaggedArray,
    StemVocabulary,
)
from cat_engine.sentence_alignment.lexicon import (
    TrainingPairs,
    build_stem_lexicon,
    induce_stem_pairs,
)

ITERATION_COUNT = 2  # more iterations reinforce early errors
MIN_EXAMPLE_SCORE = 0.0
CONFIDENCE_MARGIN = 6  # paths further from the best one have negligible probability
WINDOW_SIZE = 15  # beads
MIN_WINDOW_SCORE = 1.5

ProgressCallback = Callable[[float], None]


class Bead(NamedTuple):
    """Sentences that translate each other. One range is empty for an omission."""

    source: range
    target: range
    confidence: float  # the posterior probability of this bead


def align_sentences(
    source: Sequence[str],
    target: Sequence[str],
    seed_pairs: Sequence[tuple[str, str]] = (),
    progress: ProgressCallback = lambda _: None,
) -> list[Bead]:
    """Return beads that cover each sentence of `source` and `target` once, in order.

    `seed_pairs` are additional training pairs for the lexicon.
    """
    if not source or not target:
        omissions = [Bead(range(index, index + 1), range(0), 1.0) for index in range(len(source))]
        return omissions + [
            Bead(range(0), range(index, index + 1), 1.0) for index in range(len(target))
        ]
    vocabulary = StemVocabulary()
    texts = vocabulary.encode_sentences(source), vocabulary.encode_sentences(target)
    seed_examples = TrainingPairs(
        *(vocabulary.encode_sentences(pair[side] for pair in seed_pairs).stems for side in (0, 1))
    )

    def create_stage_callback(stage_index: int) -> ProgressCallback:
        return lambda fraction: progress((stage_index + fraction) / (ITERATION_COUNT + 2))

    confident_pairs = np.empty((0, 2), np.int64)
    for iteration in range(ITERATION_COUNT):
        scorer = _train_scorer(*texts, confident_pairs, seed_examples, len(vocabulary))
        path, scores = _find_viterbi_path(scorer, create_stage_callback(iteration))
        one_to_one = (np.diff(path, axis=0) == 1).all(axis=1)
        confident_pairs = path[:-1][one_to_one & (scores > MIN_EXAMPLE_SCORE)]
    confidences = _compute_posteriors(
        scorer,
        path,
        scores,
        create_stage_callback(ITERATION_COUNT),
        create_stage_callback(ITERATION_COUNT + 1),
    )
    confidences *= _estimate_parallel_probability(path, scores)
    return [
        Bead(range(start[0], end[0]), range(start[1], end[1]), confidence)
        for (start, end), confidence in zip(
            pairwise(path.tolist()), confidences.tolist(), strict=True
        )
    ]


def _train_scorer(
    source: EncodedText,
    target: EncodedText,
    confident_pairs: Indexes,
    seed_examples: TrainingPairs,
    vocabulary_size: int,
) -> BeadScorer:
    examples = TrainingPairs(
        _concatenate_arrays(source.stems.select_rows(confident_pairs[:, 0]), seed_examples.source),
        _concatenate_arrays(target.stems.select_rows(confident_pairs[:, 1]), seed_examples.target),
    )
    stem_pairs = induce_stem_pairs(examples, vocabulary_size)
    ratio = (target.lengths.mean() + 1) / (source.lengths.mean() + 1)
    if len(confident_pairs):
        ratio = (target.lengths[confident_pairs[:, 1]].sum() + 1) / (
            source.lengths[confident_pairs[:, 0]].sum() + 1
        )
    return BeadScorer(
        source,
        target,
        build_stem_lexicon(stem_pairs, examples, target.stems, vocabulary_size),
        build_stem_lexicon(
            stem_pairs[::-1],
            TrainingPairs(examples.target, examples.source),
            source.stems,
            vocabulary_size,
        ),
        float(ratio),
        float(source.lengths.mean()),
    )


def _find_viterbi_path(scorer: BeadScorer, progress: ProgressCallback) -> tuple[Indexes, Doubles]:
    """Return the highest-scoring path under `scorer`, and the score of each of its beads."""
    blocks = band.build_band(band.find_anchors(scorer), band.MARGIN)
    tables = dynamic_programming.fill_tables(scorer, blocks, np.maximum, progress)
    path = dynamic_programming.backtrack_path(tables)
    return path, np.diff(dynamic_programming.get_totals(tables, path))


def _compute_posteriors(
    scorer: BeadScorer,
    path: Indexes,
    scores: Doubles,
    forward_progress: ProgressCallback,
    backward_progress: ProgressCallback,
) -> Doubles:
    """Return the posterior probability of each bead on `path`, by the forward-backward algorithm.

    The backward pass is a forward pass over the reversed texts.
    """

    def compute_forward_scores(
        scorer: BeadScorer, path: Indexes, progress: ProgressCallback
    ) -> Doubles:
        tables = dynamic_programming.fill_tables(
            scorer, band.build_band(path, CONFIDENCE_MARGIN), np.logaddexp, progress
        )
        return dynamic_programming.get_totals(tables, path)

    alpha = compute_forward_scores(scorer, path, forward_progress)
    beta = compute_forward_scores(scorer.reverse_texts(), path[-1] - path[::-1], backward_progress)[
        ::-1
    ]
    posteriors: Doubles = np.exp(np.minimum(alpha[:-1] + scores + beta[1:] - alpha[-1], 0))
    return posteriors


def _estimate_parallel_probability(path: Indexes, scores: Doubles) -> Doubles:
    """Return, per bead on `path`, the probability that the window around it is parallel text.

    Unrelated texts also have a best path, but its `scores` average about 0, compared with 3 or more
    for a translation. `scores` is padded with the value 3 at both ends.
    """
    is_paired = (np.diff(path, axis=0) > 0).all(axis=1)
    probabilities = np.ones(len(scores))
    if is_paired.any():
        padded = np.pad(np.clip(scores[is_paired], -6, 6), WINDOW_SIZE // 2, constant_values=3)
        means = np.convolve(padded, np.ones(WINDOW_SIZE) / WINDOW_SIZE, "valid")
        probabilities[is_paired] = 1 / (1 + np.exp(3 * (MIN_WINDOW_SCORE - means)))
    return probabilities


def _concatenate_arrays(first: RaggedArray, second: RaggedArray) -> RaggedArray:
    return RaggedArray(
        np.concatenate((first.items, second.items)),
        np.concatenate((first.starts, second.starts[1:] + len(first.items))),
    )
