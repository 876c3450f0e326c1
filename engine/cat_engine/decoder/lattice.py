"""Backtracking and sampling of derivations in the search lattice."""

import math
from typing import NamedTuple

import numpy as np

from cat_engine.decoder.buffers import MAX_PREFIX_LENGTH, HypothesisStacks, OptionCollection
from cat_engine.decoder.features import FEATURES
from cat_engine.decoder.hypothesis import NONE
from cat_engine.hashing import extend_hash
from cat_engine.kernels import Floats, Ints, Records, compile_kernel, inline_kernel
from cat_engine.phrase_table.extraction import MAX_TARGET_PHRASE_LENGTH
from cat_engine.text.corpus import MAX_WORDS, TOKEN
from cat_engine.vectors import add_scaled_vector, fill_vector

MAX_OUTPUT_LENGTH = MAX_PREFIX_LENGTH + MAX_WORDS * MAX_TARGET_PHRASE_LENGTH
CONFIDENCE_SAMPLE_COUNT = 16


class Derivation(NamedTuple):
    tokens: Records  # right-aligned
    features: Floats


def create_derivation() -> Derivation:
    return Derivation(np.zeros(MAX_OUTPUT_LENGTH, TOKEN), np.zeros(len(FEATURES), np.float32))


@compile_kernel
def backtrack_derivation(
    collection: OptionCollection,
    stacks: HypothesisStacks,
    index: int,
    temperature: float,
    seed: int,
    derivation: Derivation,
) -> int:
    """Fill `derivation` from hypothesis `index`; return the offset of its first token.

    A `temperature` of 0 gives the Viterbi derivation; a higher one samples recombined arcs.
    """
    fill_vector(derivation.features, 0.0)
    split, first = collection.vectors.shape[1], MAX_OUTPUT_LENGTH
    while index:
        index = (
            _sample_arc(stacks, index, temperature, extend_hash(seed, first))
            if temperature
            else index
        )
        hypothesis = stacks.hypotheses[index]
        option = collection.options[hypothesis.option]
        add_scaled_vector(derivation.features[:split], collection.vectors[hypothesis.option], 1.0)
        add_scaled_vector(derivation.features[split:], stacks.vectors[index], 1.0)
        first -= option.length
        for k in range(option.length):
            token = derivation.tokens[first + k]
            token.word, token.low, token.high = option.words[k], option.low[k], option.high[k]
        index = hypothesis.parent
    return first


@inline_kernel
def _sample_arc(stacks: HypothesisStacks, best: int, temperature: float, random_state: int) -> int:
    """Sample a hypothesis recombined into `best`, in proportion to exp(score / `temperature`)."""
    index, sampled, total = best, best, 0.0
    while index != NONE:
        weight = math.exp(
            (stacks.hypotheses[index].score - stacks.hypotheses[best].score) / temperature
        )
        total += weight
        random_state = extend_hash(random_state, 1)
        if (random_state >> 40 & 0xFFFFFF) / 0x1000000 * total < weight:
            sampled = index
        index = stacks.hypotheses[index].next_recombined
    return sampled


@compile_kernel
def count_word_agreement(
    collection: OptionCollection,
    stacks: HypothesisStacks,
    best: int,
    target: Records,
    derivation: Derivation,
    agreement: Ints,
) -> None:
    """Set `agreement[j]` to the number of sampled derivations that contain `target[j]`."""
    fill_vector(agreement, 0)
    for seed in range(CONFIDENCE_SAMPLE_COUNT):
        sample = derivation.tokens[
            backtrack_derivation(collection, stacks, best, 1.0, seed, derivation) :
        ]
        for j in range(len(target)):
            k = 0
            while k < len(sample) and sample[k].word != target[j].word:
                k += 1
            agreement[j] += k < len(sample)
