"""Stack search, checked against exhaustive enumeration on short sentences."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.decoder.features import STATEFUL_FEATURES
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import DecoderConstraints, Pair
from cat_engine.lm.kneser_ney import HISTORY_LENGTH, NO_WORD, score_next_word
from cat_engine.text.vocabulary import BEGIN, END
from cat_engine.training import build
from cat_engine.weights import load_default_weights

TRANSLATIONS = {
    "ka": ("uno", "una"),
    "lo": ("dos",),
    "mi": ("tres", "trio"),
    "nu": ("cuatro", "cuarto"),
}
LM_WEIGHT, DISTORTION_WEIGHT = 0.5, -0.1


def generate_units():
    """Yield synthetic units whose first two words are swapped with probability 0.6."""
    random_generator = random.Random(1)
    for number in range(300):
        source = random_generator.choices(list(TRANSLATIONS), k=random_generator.randint(2, 5))
        target = [random_generator.choice(TRANSLATIONS[word]) for word in source]
        if random_generator.random() < 0.6:
            target[:2] = target[1::-1]
        yield Pair(number, " ".join(source), " ".join(target))


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    directory = tmp_path_factory.mktemp("search") / "built"
    build(generate_units(), directory, "xx", "es")
    weights = load_default_weights() | dict.fromkeys(STATEFUL_FEATURES, 0.0)
    return SentenceTranslator(
        AdaptiveModel(directory),
        weights | {"language_model": LM_WEIGHT, "distortion": DISTORTION_WEIGHT},
    )


def compute_lm_score(ngrams, words):
    history, backoffs = (
        np.full(HISTORY_LENGTH, NO_WORD, np.int32),
        np.zeros(HISTORY_LENGTH, np.float32),
    )
    scores = []
    for word in (BEGIN, *words, END):
        scores.append(score_next_word(ngrams, history, backoffs, word))
        history[:] = word, *history[:-1]
    return LM_WEIGHT * sum(scores[1:])


def enumerate_translations(options, uncovered, last_end=0):
    """Yield (words, score without the language model) for each derivation of `uncovered`."""
    if not uncovered:
        yield (), 0.0
    for start, end, words, score in options:
        if uncovered.issuperset(range(start, end)):
            distortion_score = DISTORTION_WEIGHT * abs(start - last_end)
            for suffix, suffix_score in enumerate_translations(
                options, uncovered - {*range(start, end)}, end
            ):
                yield (*words, *suffix), score + distortion_score + suffix_score


@given(st.lists(st.sampled_from([*TRANSLATIONS, "zu"]), min_size=1, max_size=3))
def test_wide_beam_equals_exhaustive_search(translator, words):
    [source] = translator.read_chunks(" ".join(words), DecoderConstraints())
    translator.decode_recased_words(
        translator.create_input(source, DecoderConstraints()), beam_size=500
    )
    collection, stacks, best = translator.decoder.get_lattice()
    spans = [
        collection.spans[start, depth]
        for start in range(len(words))
        for depth in range(len(words) - start)
    ]
    options = [
        (
            int(option["start"]),
            int(option["end"]),
            option["words"][: option["length"]].tolist(),
            float(option["score"]),
        )
        for span in spans
        for option in collection.options[collection.ranked[span["first"] :][: span["option_count"]]]
    ]
    ngrams = translator.adaptive_model.model.language_model.ngrams
    translations = enumerate_translations(options, frozenset(range(len(words))))
    expected = max(score + compute_lm_score(ngrams, text) for text, score in translations)
    assert stacks.hypotheses[best]["score"] == pytest.approx(expected, abs=1e-3)
