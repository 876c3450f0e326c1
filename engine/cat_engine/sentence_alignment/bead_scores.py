"""Bead scores: the log-odds that sentences are translations rather than unrelated text.

A score is the sum of a bead type prior, a length score and a lexical score. A bead is indexed by
its end: (i, j) follows i source and j target sentences.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cat_engine.sentence_alignment.encoding import Doubles, EncodedText
from cat_engine.sentence_alignment.lexicon import StemLexicon

type Scores = NDArray[np.float32]

MAX_BEAD_SIZE = 4
BEAD_TYPES = ((1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1))
OMISSION_SCORE = -4.0  # per unaligned sentence
MERGE_SCORE = -2.3  # per sentence beyond 1-1
WORD_WEIGHT = 0.4  # discounts double counting and dependence between words
LENGTH_SCALE = 1.0  # of the length difference, divided by the root of the mean length
LENGTH_SHAPE = 2.0  # of the gamma distribution of sentence lengths


class BeadScorer(NamedTuple):
    source: EncodedText
    target: EncodedText
    source_lexicon: StemLexicon
    target_lexicon: StemLexicon
    length_ratio: float  # target characters per source character
    mean_length: float  # of a source sentence

    def reverse_texts(self) -> BeadScorer:
        return self._replace(
            source=self.source.reverse_sentences(), target=self.target.reverse_sentences()
        )

    def score_beads(self, rows: range, columns: range) -> Scores:
        """Return the scores of the beads that end at `rows` and `columns`.

        The axes are [row, bead type, column]. The score of a bead that would start before the first
        sentence is undefined.
        """
        forward = _compute_lexical_scores(
            self.source, rows, self.target, columns, self.source_lexicon
        )
        backward = _compute_lexical_scores(
            self.target, columns, self.source, rows, self.target_lexicon
        )
        # Scale lengths to the script that uses more characters.
        scales = max(self.length_ratio, 1), max(1 / self.length_ratio, 1)
        source = _sum_preceding_values(self.source.lengths, rows) * np.float32(scales[0]) + 1
        target = _sum_preceding_values(self.target.lengths, columns) * np.float32(scales[1]) + 1
        mean = self.mean_length * scales[0] + 1
        source_odds = _compute_length_costs(source, mean)
        target_odds = _compute_length_costs(target, mean)
        scores = np.empty((len(rows), len(BEAD_TYPES), len(columns)), np.float32)
        for k, (a, b) in enumerate(BEAD_TYPES):
            left, right = source[a - 1, :, None], target[b - 1]
            scale = LENGTH_SCALE * np.sqrt((left + right) / 2)
            lengths = -np.abs(left - right) / scale - np.log(2 * scale)
            lengths += (source_odds[a - 1, :, None] + target_odds[b - 1]) / 2
            words = forward[a - 1, b - 1].T + backward[b - 1, a - 1]
            scores[:, k] = MERGE_SCORE * (a + b - 2) + lengths + WORD_WEIGHT * words
        return scores


def _sum_preceding_values(values: Doubles, ends: range) -> Scores:
    """Return a matrix whose [n - 1, k] is the sum of the n `values` before index `ends[k]`."""
    indexes = np.arange(ends.start, ends.stop) - np.arange(1, MAX_BEAD_SIZE + 1)[:, None]
    return np.cumsum(values[np.maximum(indexes, 0)], axis=0, dtype=np.float32)


def _compute_length_costs(lengths: Scores, mean: float) -> Scores:
    """Return the negative log density of `lengths[n - 1]` as the total of n random sentences."""
    shapes = LENGTH_SHAPE * np.arange(1, MAX_BEAD_SIZE + 1)[:, None]
    scale = mean / LENGTH_SHAPE
    constants = np.array([[math.lgamma(shape) + shape * math.log(scale)] for shape in shapes[:, 0]])
    costs = constants + lengths / scale - (shapes - 1) * np.log(lengths)
    return np.asarray(costs, np.float32)


def _compute_lexical_scores(
    text: EncodedText,
    ends: range,
    opposite: EncodedText,
    opposite_ends: range,
    lexicon: StemLexicon,
) -> Scores:
    """Return the log-likelihood ratio of the stems of `text` in each bead.

    The axes are [sentence count - 1, opposite sentence count - 1, `opposite_ends`, `ends`].

    Let q be a stem's reliability and r the probability of its translation in random text of the
    opposite side's length. The likelihood ratio is 1 - q + q / r if the translation is present,
    else 1 - q.
    """
    first, opposite_first = ends.start - MAX_BEAD_SIZE, opposite_ends.start - MAX_BEAD_SIZE
    sentences, stems = text.stems.gather_items(np.maximum(np.arange(first, ends.stop - 1), 0))
    is_informative = lexicon.reliability[stems] > 0
    sentences, stems = sentences[is_informative], stems[is_informative]
    count = len(ends) + MAX_BEAD_SIZE - 1
    reliability = lexicon.reliability[stems].astype(np.float32)
    miss_scores = np.bincount(sentences, np.log1p(-reliability), count).astype(np.float32)
    gain, rate = reliability / (1 - reliability), lexicon.rate[stems].astype(np.float32)

    opposite_sentences = np.maximum(np.arange(opposite_first, opposite_ends.stop - 1), 0)
    sentence_indexes, opposite_stems = opposite.stems.gather_items(opposite_sentences)
    stem_indexes, translated = lexicon.translations.gather_items(opposite_stems)
    # Stems that are absent from this block map to an extra last column.
    stem_columns = np.full(len(lexicon.rate), len(stems), np.int32)
    stem_columns[stems] = np.arange(len(stems))
    present = np.zeros((len(opposite_sentences), len(stems) + 1), bool)
    present[sentence_indexes[stem_indexes], stem_columns[translated]] = True
    present = present[:, stem_columns[stems]]

    scores = np.empty((MAX_BEAD_SIZE, MAX_BEAD_SIZE, len(opposite_ends), len(ends)), np.float32)
    nonempty, starts = np.unique(sentences, return_index=True)
    sizes = np.bincount(sentence_indexes, minlength=len(opposite_sentences)).astype(np.float32)
    has_translation = np.zeros((len(opposite_ends), len(stems)), bool)
    stem_counts = np.full(len(opposite_ends), 1e-3, np.float32)
    for back in range(1, MAX_BEAD_SIZE + 1):
        window = slice(MAX_BEAD_SIZE - back, MAX_BEAD_SIZE - back + len(opposite_ends))
        has_translation |= present[window]
        stem_counts += sizes[window]
        expected = stem_counts[:, None] * rate
        by_stem = np.log1p(
            has_translation * gain * (1 / expected + 0.5)
        )  # 1 / r, for r = 1 - exp(-expected)
        by_sentence = np.tile(miss_scores, (len(opposite_ends), 1))
        by_sentence[:, nonempty] += np.add.reduceat(by_stem, starts, axis=1)
        windows = [
            by_sentence[:, MAX_BEAD_SIZE - n : count + 1 - n] for n in range(1, MAX_BEAD_SIZE + 1)
        ]
        scores[:, back - 1] = np.cumsum(windows, axis=0)
    return scores
