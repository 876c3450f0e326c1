"""Phrase counts from the suffix array, on corpora small enough to count by hand."""

import numpy as np
import pytest

from cat_engine.phrase_table.sampling import (
    MIN_PRECOMPUTED_COUNT,
    SAMPLE_SIZE,
    build_phrase_table,
    create_sampler,
    delete_sentence,
    sample_translations,
)
from cat_engine.phrase_table.suffix_array import build_suffix_array
from cat_engine.text.corpus import Corpus, CorpusSide, create_tokens
from cat_engine.text.vocabulary import END

FILE, ARCHIVO, LIMA = 10, 11, 12


def create_table(target_words, background_words=()):
    """Build a phrase table with one sentence pair per word of `target_words` and
    `background_words`.

    Each sentence pair aligns `FILE` with that word.
    """
    words = [*target_words, *background_words]

    def create_side(side_words):
        word_ids = np.array([(word, END) for word in side_words], np.int32).ravel()
        tokens = create_tokens(word_ids, [0] * len(word_ids))
        tokens["low"][::2] = tokens["high"][::2] = 0
        return CorpusSide(tokens, np.arange(0, len(tokens) + 1, 2, dtype=np.int32))

    corpus = Corpus(create_side([FILE] * len(words)), create_side(words), np.ones(len(words), bool))
    suffix_array = build_suffix_array(corpus.source.tokens["word"], LIMA + 1)
    return build_phrase_table(corpus, suffix_array, len(target_words))


def count_translations(table):
    sampler = create_sampler()
    low, high = table.suffix_array.word_offsets[FILE : FILE + 2].tolist()
    option_count, sample_size = sample_translations(table, low, high, 1, sampler)
    target_words = table.corpus.target.tokens["word"][::2]
    rows = sampler.phrase_counts[:option_count]
    return [(target_words[row["sentence"]], row["count"]) for row in rows], sample_size


def test_translations_are_sorted_by_count():
    table = create_table([LIMA, ARCHIVO, ARCHIVO, ARCHIVO])
    assert count_translations(table) == ([(ARCHIVO, 3), (LIMA, 1)], 4)


@pytest.mark.parametrize("count", [2, MIN_PRECOMPUTED_COUNT], ids=["sampled", "precomputed"])
def test_deleted_sentence_is_not_counted(count):
    table = create_table([LIMA] + [ARCHIVO] * count)
    delete_sentence(table, 0)
    assert count_translations(table) == ([(ARCHIVO, count)], count)


def test_background_weight_is_half_of_user_text_weight():
    table = create_table([ARCHIVO] * 2, background_words=[LIMA] * 8)
    assert count_translations(table) == ([(ARCHIVO, 2), (LIMA, 1)], 3)


def test_sample_size_is_capped():
    assert count_translations(create_table([ARCHIVO] * 2 * SAMPLE_SIZE)) == (
        [(ARCHIVO, SAMPLE_SIZE)],
        SAMPLE_SIZE,
    )
