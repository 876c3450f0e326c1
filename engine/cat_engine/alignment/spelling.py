"""Spelling similarity, an alignment prior for names and cognates."""

import numpy as np

from cat_engine.kernels import Floats, Ints, Records

BASELINE_DICE = 0.4  # the Dice coefficient that unrelated words reach


def compute_spelling_similarity(
    word_features: Records, source_words: Ints, target_words: Ints
) -> Floats:
    """Return the character bigram similarity, in [0, 1], of `source_words` and `target_words`.

    Both are arrays of word ids, and are broadcast together.
    """
    source_bigrams = word_features["bigrams"][source_words]
    target_bigrams = word_features["bigrams"][target_words]
    shared_count = np.bitwise_count(source_bigrams & target_bigrams).astype(np.float32)
    dice = (
        2
        * shared_count
        / np.maximum(np.bitwise_count(source_bigrams) + np.bitwise_count(target_bigrams), 1)
    )
    similarity = np.maximum(dice - BASELINE_DICE, 0) * (shared_count > 2) / (1 - BASELINE_DICE)
    return np.where(source_words == target_words, 1, similarity).astype(np.float32)
