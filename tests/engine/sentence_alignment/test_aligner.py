import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.sentence_alignment import band, dynamic_programming
from cat_engine.sentence_alignment.aligner import align_sentences
from cat_engine.sentence_alignment.bead_scores import BEAD_TYPES, OMISSION_SCORE, BeadScorer
from cat_engine.sentence_alignment.encoding import StemVocabulary
from cat_engine.sentence_alignment.lexicon import (
    TrainingPairs,
    build_stem_lexicon,
    induce_stem_pairs,
)
from testing.alignment_scoring import compute_text_berg_f1

GREEK = str.maketrans("abcdefghijklmnopqrstuvw", "αβγδεζηθικλμνξοπρστυφχψ")


def generate_parallel_text(count, seed=0, lengths=(4, 25)):
    """Return `count` synthetic sentences and their transliterations, which share no letters."""
    random_generator = random.Random(0)
    words = ["".join(random_generator.choices("abcdefghijklmnopqrstuvw", k=5)) for _ in range(400)]
    random_generator.seed(seed)
    source = [
        " ".join(random_generator.choices(words, k=random_generator.randint(*lengths)))
        for _ in range(count)
    ]
    return source, [sentence.translate(GREEK) for sentence in source]


def get_index_pairs(beads):
    return [(list(bead.source), list(bead.target)) for bead in beads]


def test_align_sentences_finds_merges_and_omissions():
    source, target = generate_parallel_text(200)
    target[150:154] = [" ".join(target[150:154])]
    source[100:102] = [" ".join(source[100:102])]
    del target[50]
    actual = get_index_pairs(align_sentences(source, target))
    for bead in (([50], []), ([100], [99, 100]), ([149, 150, 151, 152], [149])):
        assert bead in actual
    assert sum(len(left) == len(right) == 1 for left, right in actual) == len(actual) - 3


def test_align_sentences_skips_long_omissions_on_both_sides():
    source, target = generate_parallel_text(800)
    actual = get_index_pairs(
        align_sentences(source[:600] + source[680:], target[:100] + target[180:])
    )
    assert sum(([index], [index - 80]) in actual for index in range(180, 600)) > 410


def test_seed_pairs_disambiguate_equal_lengths():
    source, target = generate_parallel_text(12, lengths=(8, 8))
    seed_pairs = list(zip(*generate_parallel_text(500, seed=1), strict=True))
    assert ([5], []) in get_index_pairs(
        align_sentences(source, target[:5] + target[6:], seed_pairs)
    )


def test_align_sentences_gives_unrelated_texts_low_confidence():
    source, target = generate_parallel_text(150)

    def count_confident_beads(beads):
        return sum(bead.confidence > 0.5 for bead in beads if bead.source and bead.target)

    assert count_confident_beads(align_sentences(source, target)) == 150
    assert (
        count_confident_beads(align_sentences(source, generate_parallel_text(150, seed=1)[1])) < 30
    )


SENTENCES = st.lists(st.text("ab 1.", max_size=12), max_size=70)


@given(SENTENCES, SENTENCES)
def test_beads_partition_both_texts(source, target):
    beads = align_sentences(source, target)
    assert [index for bead in beads for index in bead.source] == list(range(len(source)))
    assert [index for bead in beads for index in bead.target] == list(range(len(target)))
    assert all(0 <= bead.confidence <= 1 for bead in beads)


@pytest.mark.parametrize(("short_count", "long_count"), [(1, 3000), (40, 3000)])
def test_align_sentences_covers_texts_of_unequal_length(short_count, long_count):
    source, target = generate_parallel_text(long_count)
    assert (
        sum(len(bead.target) for bead in align_sentences(source[:short_count], target))
        == long_count
    )
    assert (
        sum(len(bead.source) for bead in align_sentences(source, target[:short_count]))
        == long_count
    )


@pytest.mark.parametrize("combine", [np.maximum, np.logaddexp])
def test_fill_tables_equals_naive_recursion(combine):
    vocabulary = StemVocabulary()
    sentences = generate_parallel_text(40)[0]
    source, target = (
        vocabulary.encode_sentences(sentences),
        vocabulary.encode_sentences(sentences[3:]),
    )
    no_examples = TrainingPairs(
        vocabulary.encode_sentences([]).stems, vocabulary.encode_sentences([]).stems
    )
    stem_pairs = induce_stem_pairs(no_examples, len(vocabulary))
    lexicons = (
        build_stem_lexicon(stem_pairs, no_examples, text.stems, len(vocabulary))
        for text in (target, source)
    )
    scorer = BeadScorer(source, target, *lexicons, 1.0, 70.0)
    scores = scorer.score_beads(range(41), range(38))

    @cache
    def compute_total(i, j):
        transitions = [(1, 0, OMISSION_SCORE), (0, 1, OMISSION_SCORE)]
        transitions += [
            (a, b, float(scores[i, index, j])) for index, (a, b) in enumerate(BEAD_TYPES)
        ]
        candidates = [
            compute_total(i - a, j - b) + score for a, b, score in transitions if a <= i and b <= j
        ]
        return combine.reduce(candidates) if candidates else 0.0

    corners = np.array([[0, 0], [40, 37]])
    tables = dynamic_programming.fill_tables(
        scorer, band.build_band(corners, 40), combine, lambda _: None
    )
    assert dynamic_programming.get_totals(tables, corners)[1] == pytest.approx(
        compute_total(40, 37), abs=1e-2
    )


def test_text_berg_f1_exceeds_threshold(shared_directory):
    assert compute_text_berg_f1(shared_directory / "data", ["dev"]) > 0.87
