"""Compiled kernels, checked against brute-force implementations."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.alignment.tokenized import align_words
from cat_engine.lm.kneser_ney import (
    HISTORY_LENGTH,
    NO_WORD,
    UNSEEN_WORD_COUNT,
    build_language_model,
    score_next_word,
)
from cat_engine.phrase_table.extraction import (
    MAX_SPANS,
    MAX_UNALIGNED_EXTENSION,
    extract_target_spans,
)
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH, build_suffix_array
from cat_engine.text.corpus import UNALIGNED, CorpusSide, create_tokens
from cat_engine.text.vocabulary import BEGIN, END

WORDS = range(10, 15)
texts = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), min_size=1, max_size=20)


def create_side(sentences):
    words = np.array([word for sentence in sentences for word in (*sentence, END)], np.int32)
    starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)], dtype=np.int32)
    return CorpusSide(create_tokens(words, [0] * len(words)), starts)


def create_aligned_tokens(length, alignment):
    tokens = create_tokens(np.full(length, WORDS[0], np.int32), [0] * length)
    for position in range(length):
        aligned_positions = [j for i, j in alignment if i == position] or [UNALIGNED]
        tokens["low"][position], tokens["high"][position] = (
            min(aligned_positions),
            max(aligned_positions),
        )
    return tokens


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 6)), max_size=6))
def test_extract_target_spans_returns_all_consistent_spans(alignment):
    source, target = (
        create_aligned_tokens(5, alignment),
        create_aligned_tokens(7, [(j, i) for i, j in alignment]),
    )
    spans = np.zeros((MAX_SPANS, 2), np.int32)
    for start in range(5):
        for end in range(start + 1, 6):
            aligned_positions = [j for i, j in alignment if start <= i < end]
            expected = {
                (first, last)
                for first, last in product(range(8), repeat=2)
                if aligned_positions
                and all((start <= i < end) == (first <= j < last) for i, j in alignment)
                and max(min(aligned_positions) - first, last - 1 - max(aligned_positions))
                <= MAX_UNALIGNED_EXTENSION
            }
            actual = spans[: extract_target_spans(source, target, start, end, spans)].tolist()
            assert set(map(tuple, actual)) == expected


@given(texts, st.lists(st.sampled_from(WORDS), max_size=4))
def test_language_model_is_normalized_for_any_history(sentences, context_words):
    ngrams = build_language_model(create_side(sentences)).ngrams
    history, backoffs = (
        np.full(HISTORY_LENGTH, NO_WORD, np.int32),
        np.zeros(HISTORY_LENGTH, np.float32),
    )
    for word in (BEGIN, *context_words):
        score_next_word(ngrams, history, backoffs, word)
        history = np.append(word, history[:-1]).astype(np.int32)

    def get_probability(word):
        return math.exp(score_next_word(ngrams, history, backoffs.copy(), word))

    vocabulary = {BEGIN, END}.union(*sentences)
    total = sum(map(get_probability, vocabulary)) + UNSEEN_WORD_COUNT * get_probability(99)
    assert total == pytest.approx(1, abs=0.005)


@given(texts)
def test_suffix_array_is_sorted_to_max_phrase_length(sentences):
    words = create_side(sentences).tokens["word"]
    positions = build_suffix_array(words, WORDS[-1] + 1).positions.tolist()
    prefixes = [words[position : position + MAX_PHRASE_LENGTH].tolist() for position in positions]
    assert sorted(positions) == list(range(len(words)))
    assert prefixes == sorted(prefixes)


def test_align_words_learns_adjective_noun_swap():
    nouns = {"house": "casa", "table": "mesa", "door": "puerta", "shirt": "camisa"}
    colors = {"red": "roja", "white": "blanca", "black": "negra"}
    word_pairs = list(product(colors, nouns))
    alignment = align_words(
        [["the", color, noun] for color, noun in word_pairs] + [[]],
        [["la", nouns[noun], colors[color]] for color, noun in word_pairs] + [["sola"]],
    )
    assert alignment == [[(0, 0), (1, 2), (2, 1)]] * len(word_pairs) + [[]]
