"""Lexical translation counts of words and stems; integers, so that updates are reversible.

Each alignment point is counted from both sides. `NULL` is the counterpart of an unaligned word, and
`ANY` is the marginal over all counterparts.
"""

import math

import numpy as np

from cat_engine.hashing import (
    COUNT,
    EMPTY_KEY,
    add_count,
    create_hash_table,
    extend_hash,
    find_slot,
)
from cat_engine.kernels import Floats, Ints, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import COST_SCALE, UNALIGNED, Corpus, get_sentence

NULL, ANY = -1, -2
WORD_LEVEL, STEM_LEVEL = -3, -4  # key prefixes


def build_lexicon(corpus: Corpus, word_features: Records) -> Records:
    """Return the alignment point counts of `corpus`, and set its tokens' lexical costs in place.

    Adaptation units are excluded by `corpus.live`; they are counted when they are learned. Batch
    alignment of so few units is monotone, which would undo their corrections.
    """
    sentence_count = len(corpus.live)
    point_count = sum(
        len(side.tokens) + np.count_nonzero(side.tokens["low"] != side.tokens["high"])
        for side in (corpus.source, corpus.target)
    )
    oversized_table = create_hash_table(2 * int(point_count) + 4 * len(word_features) + 8, COUNT)
    lexicon = create_hash_table(
        count_alignment_points(oversized_table, corpus, word_features, 0, sentence_count, 1), COUNT
    )
    count_alignment_points(lexicon, corpus, word_features, 0, sentence_count, 1)
    set_lexical_costs(lexicon, create_hash_table(0, COUNT), corpus, 0)
    return lexicon


@compile_kernel
def count_alignment_points(
    table: Records, corpus: Corpus, word_features: Records, first: int, last: int, increment: int
) -> int:
    """Add `increment` to `table` for each alignment point of the sentences [`first`, `last`).

    Deleted sentences are skipped. Return the number of newly used hash table slots.
    """
    new_slot_count = 0
    for sentence in range(first, last):
        if not corpus.live[sentence]:
            continue
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        for tokens, opposite_tokens, reverse in ((source, target, False), (target, source, True)):
            for k in range(len(tokens)):
                token = tokens[k]
                for end in range(token.low, token.high + 1, max(token.high - token.low, 1)):
                    word = int(np.int64(token.word))
                    aligned_word = NULL if end < 0 else opposite_tokens[end].word
                    f, e = (aligned_word, word) if reverse else (word, aligned_word)
                    new_slot_count += _add_pair_count(
                        table, word_features, f, e, increment * (2 if end < 0 else 1)
                    )
    return new_slot_count


@inline_kernel
def _add_pair_count(table: Records, word_features: Records, f: int, e: int, increment: int) -> int:
    new_slot_count = 0
    for level in (WORD_LEVEL, STEM_LEVEL):
        for source_word, target_word in ((f, e), (f, ANY), (ANY, e)):
            key = _hash_pair(
                level,
                _get_level_id(word_features, level, source_word),
                _get_level_id(word_features, level, target_word),
            )
            new_slot_count += add_count(table, key, increment)
    return new_slot_count


@compile_kernel
def set_lexical_costs(
    lexicon: Records, adaptation_counts: Records, corpus: Corpus, first: int
) -> None:
    """Set the `cost` of each token of `corpus` in place, from sentence `first` on.

    A cost is the scaled negative log probability of the word given its aligned words. The lexical
    weight of a phrase is the sum of its costs.
    """
    for sentence in range(first, len(corpus.live)):
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        for tokens, opposite_tokens, reverse in ((source, target, False), (target, source, True)):
            for k in range(len(tokens)):
                token, probability = tokens[k], 0.0
                for end in (token.low, token.high):
                    word = int(np.int64(token.word))
                    aligned_word = NULL if end == UNALIGNED else opposite_tokens[end].word
                    joint = (
                        _hash_pair(WORD_LEVEL, aligned_word, word)
                        if reverse
                        else _hash_pair(WORD_LEVEL, word, aligned_word)
                    )
                    total = (
                        _hash_pair(WORD_LEVEL, aligned_word, ANY)
                        if reverse
                        else _hash_pair(WORD_LEVEL, ANY, aligned_word)
                    )
                    probability += _get_total_count(lexicon, adaptation_counts, joint) / (
                        _get_total_count(lexicon, adaptation_counts, total) + 1
                    )
                token.cost = min(-math.log(probability / 2 + 1e-7) * COST_SCALE, 127)


@compile_kernel
def get_pair_counts(
    lexicon: Records,
    adaptation_counts: Records,
    word_features: Records,
    source: Ints,
    target: Ints,
    counts: Floats,
) -> None:
    """Fill `counts[0, i, j]` with word pair counts and `counts[1, i, j]` with stem pair counts."""
    for layer, level in enumerate((WORD_LEVEL, STEM_LEVEL)):
        for i in range(len(source)):
            for j in range(len(target)):
                key = _hash_pair(
                    level,
                    _get_level_id(word_features, level, source[i]),
                    _get_level_id(word_features, level, target[j]),
                )
                counts[layer, i, j] = _get_total_count(lexicon, adaptation_counts, key)


@inline_kernel
def _get_level_id(word_features: Records, level: int, word: int) -> int:
    return int(word_features[word].stem) if level == STEM_LEVEL and word >= 0 else word


@inline_kernel
def _hash_pair(level: int, f: int, e: int) -> int:
    return extend_hash(extend_hash(extend_hash(EMPTY_KEY, level), f), e)


@inline_kernel
def _get_total_count(lexicon: Records, adaptation_counts: Records, key: int) -> int:
    return int(
        lexicon[find_slot(lexicon, key)].value
        + adaptation_counts[find_slot(adaptation_counts, key)].value
    )
