"""Word co-occurrence in the adaptation units.

A unit is aligned once, with the counts available then, which are sparse in a small memory. Unlike
alignment counts, co-occurrence does not inherit those early errors.
"""

import numpy as np

from cat_engine.adaptation_index import (
    NOT_FOUND,
    AdaptationIndex,
    find_newest_ngram,
    find_older_ngram,
)
from cat_engine.hashing import EMPTY_KEY, extend_hash
from cat_engine.kernels import Floats, Ints, Records, compile_kernel
from cat_engine.text.corpus import get_sentence
from cat_engine.text.vocabulary import SOURCE, TARGET

MAX_OCCURRENCES = 24  # per word, newest first


def compute_association(
    adaptation: AdaptationIndex, word_features: Records, source: Ints, target: Ints
) -> Floats:
    """Return the mutual association, in [0, 1], of each `source` word i and `target` word j."""
    forward, source_rates = _estimate_cooccurrence(
        adaptation, word_features, SOURCE, source, target
    )
    backward, target_rates = _estimate_cooccurrence(
        adaptation, word_features, TARGET, target, source
    )
    gains: Floats = np.maximum(forward - target_rates, 0) * np.maximum(backward - source_rates, 0).T
    return gains


def _estimate_cooccurrence(
    adaptation: AdaptationIndex,
    word_features: Records,
    side: int,
    words: Ints,
    opposite_words: Ints,
) -> tuple[Floats, Floats]:
    """Return p(`opposite_words[j]` given `words[i]`) and p(`words[i]`) in `adaptation`."""
    conditionals = np.zeros((len(words), len(opposite_words)), np.float32)
    rates = np.zeros(len(words), "f4")
    _count_cooccurrences(
        adaptation,
        word_features,
        side,
        words,
        word_features["stem"][opposite_words],
        conditionals,
        rates,
    )
    return conditionals, rates


@compile_kernel
def _count_cooccurrences(
    adaptation: AdaptationIndex,
    word_features: Records,
    side: int,
    words: Ints,
    stems: Ints,
    conditionals: Floats,
    rates: Floats,
) -> None:
    opposite = adaptation.corpus.target if side == SOURCE else adaptation.corpus.source
    for i in range(len(words)):
        position = find_newest_ngram(adaptation, side, extend_hash(EMPTY_KEY, words[i]), 1)
        occurrence_count = 0
        age = 0
        while position != NOT_FOUND and occurrence_count < MAX_OCCURRENCES:
            sentence = adaptation.sentences[side, position]
            tokens = get_sentence(opposite, sentence)
            occurrence_count = occurrence_count + 1
            age = adaptation.ages[sentence]
            for j in range(len(stems)):
                k = 0
                while k < len(tokens) and word_features[tokens[k].word].stem != stems[j]:
                    k += 1
                conditionals[i, j] += k < len(tokens)
            position = find_older_ngram(adaptation, side, position, 1)
        rates[i] = occurrence_count / (age + MAX_OCCURRENCES)
        for j in range(len(stems)):
            conditionals[i, j] /= occurrence_count + 1
