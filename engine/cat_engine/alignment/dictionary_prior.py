"""An alignment prior from the base engine's translations of single words.

Without it, a small memory aligns "old file" to "lima vieja" monotonically, and a correction of one
word replaces the other.
"""

import numpy as np

from cat_engine.drafts import WordTranslations
from cat_engine.kernels import Floats, Ints, Longs
from cat_engine.text.tokens import tokenize_text
from cat_engine.text.vocabulary import (
    Vocabulary,
    compute_word_features,
    has_same_stem,
    normalize_target_token,
)


def compute_dictionary_scores(
    word_translations: WordTranslations, vocabulary: Vocabulary, source: Ints, target: Ints
) -> Floats:
    """Return a matrix of alignment scores from `word_translations`.

    Element [i, j] is 1/n if `target[j]` shares a stem with the n-word translation of `source[i]`,
    else 0.
    """
    scores = np.zeros((len(source), len(target)), np.float32)
    translations = [
        tokenize_text(word_translations.get(vocabulary.words[word], "")) for word in source.tolist()
    ]
    if not any(translations):
        return scores
    source_positions, tokens = zip(
        *((i, t) for i, translation in enumerate(translations) for t in translation), strict=True
    )
    token_features = compute_word_features(
        list(map(normalize_target_token, tokens)), [token.kind for token in tokens]
    )
    word_features = np.concatenate((token_features, vocabulary.word_features[target]))
    initials = word_features["letters"][:, 0]
    for k, j in np.argwhere(initials[: len(tokens), None] == initials[len(tokens) :]).tolist():
        if has_same_stem(word_features, k, len(tokens) + j):
            scores[source_positions[k], j] = 1 / len(translations[source_positions[k]])
    return scores


def list_dictionary_stem_pairs(
    word_translations: WordTranslations, vocabulary: Vocabulary
) -> Longs:
    """Return the packed stem pairs of each vocabulary word with each word of its translation."""
    pairs = [
        (word, token)
        for word, text in enumerate(vocabulary.words if word_translations else ())
        for token in tokenize_text(word_translations.get(text, ""))
    ]
    token_features = compute_word_features(
        [normalize_target_token(t) for _, t in pairs], [t.kind for _, t in pairs]
    )
    return pack_stem_pairs(
        vocabulary.word_features["stem"][[word for word, _ in pairs]], token_features["stem"]
    )


def pack_stem_pairs(source: Ints, target: Ints) -> Longs:
    return source.astype(np.int64) << 32 | target
