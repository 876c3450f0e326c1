"""Induction of a stem translation lexicon, with a reliability per stem."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cat_engine.sentence_alignment.encoding import Doubles, Indexes, RaggedArray

MAX_COOCCURRENCES = 6_000_000  # of source and target stems; more examples are subsampled
MIN_DICE = 0.1
MIN_ALIGNMENT_COUNT = 2
PRIOR_RELIABILITY = 0.5
PRIOR_WEIGHT = 2.0  # in examples
MAX_RELIABILITY = 0.9


class TrainingPairs(NamedTuple):
    """Sentence pairs that are assumed to be translations."""

    source: RaggedArray
    target: RaggedArray


class StemLexicon(NamedTuple):
    """Translation statistics for the stems of one side."""

    translations: RaggedArray  # opposite stem -> the stems of this side that it translates
    reliability: Doubles  # the probability that a stem generates its translation
    rate: Doubles  # the relative frequency of its translations on the opposite side


def induce_stem_pairs(examples: TrainingPairs, vocabulary_size: int) -> tuple[Indexes, Indexes]:
    """Return the source and target stems that are identical or repeatedly linked in `examples`.

    Mutual best matches are linked by competitive linking (Melamed 2000) on the Dice coefficient.
    """
    source, target = _subsample_examples(examples)
    sentences = np.repeat(np.arange(len(source.sizes)), source.sizes)
    target_index_rows = RaggedArray(np.arange(len(target.items)), target.starts)
    source_indexes, target_indexes = target_index_rows.gather_items(sentences)
    keys = source.items[source_indexes] * vocabulary_size + target.items[target_indexes]
    pair_keys, pair_indexes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    frequencies = np.bincount(source.items, minlength=vocabulary_size)[pair_keys // vocabulary_size]
    frequencies += np.bincount(target.items, minlength=vocabulary_size)[pair_keys % vocabulary_size]
    dice = (2 * (counts - 1) / frequencies).astype(np.float32)[pair_indexes]  # discounts singletons
    is_candidate = dice >= MIN_DICE
    dice, pair_indexes = dice[is_candidate], pair_indexes[is_candidate]
    is_aligned = _is_group_maximum(dice, source_indexes[is_candidate]) & _is_group_maximum(
        dice, target_indexes[is_candidate]
    )
    learned = pair_keys[
        np.bincount(pair_indexes[is_aligned], minlength=len(pair_keys)) >= MIN_ALIGNMENT_COUNT
    ]
    stem_pairs = np.union1d(learned, np.arange(vocabulary_size) * (vocabulary_size + 1))
    return stem_pairs // vocabulary_size, stem_pairs % vocabulary_size


def build_stem_lexicon(
    stem_pairs: tuple[Indexes, Indexes],
    examples: TrainingPairs,
    opposite_text: RaggedArray,
    vocabulary_size: int,
) -> StemLexicon:
    """Build the lexicon for the first side of `stem_pairs` and `examples`."""
    lexicon_stems, translation_stems = stem_pairs
    frequencies = np.bincount(opposite_text.items, minlength=vocabulary_size) / max(
        len(opposite_text.items), 1
    )
    rate = np.bincount(lexicon_stems, frequencies[translation_stems], vocabulary_size).astype(float)
    translations = RaggedArray.from_row_indexes(translation_stems, lexicon_stems, vocabulary_size)

    sentences, stems = examples.source.gather_items(np.arange(len(examples.source.sizes)))
    opposite_sentences, opposite_stems = examples.target.gather_items(
        np.arange(len(examples.target.sizes))
    )
    stem_indexes, translated = translations.gather_items(opposite_stems)
    has_translation = np.isin(
        sentences * vocabulary_size + stems,
        opposite_sentences[stem_indexes] * vocabulary_size + translated,
    )
    baseline = 1 - np.exp(-rate[stems] * examples.target.sizes[sentences])
    excess_counts = (
        np.bincount(stems, has_translation - baseline, vocabulary_size)
        + PRIOR_WEIGHT * PRIOR_RELIABILITY
    )
    max_excess_counts = np.bincount(stems, 1 - baseline, vocabulary_size) + PRIOR_WEIGHT
    reliability = np.clip(excess_counts / max_excess_counts, 0, MAX_RELIABILITY)
    return StemLexicon(translations, np.where(rate > 0, reliability, 0), rate)


def _subsample_examples(examples: TrainingPairs) -> TrainingPairs:
    cooccurrence_count = int(examples.source.sizes @ examples.target.sizes)
    indexes = np.arange(0, len(examples.source.sizes), cooccurrence_count // MAX_COOCCURRENCES + 1)
    return TrainingPairs(examples.source.select_rows(indexes), examples.target.select_rows(indexes))


def _is_group_maximum(scores: NDArray[np.float32], groups: Indexes) -> NDArray[np.bool_]:
    best = np.zeros(groups.max(initial=0) + 1, np.float32)
    np.maximum.at(best, groups, scores)
    return np.asarray(scores == best[groups])
