"""A word-aligned parallel corpus in flat arrays."""

from typing import NamedTuple

import numpy as np

from cat_engine.kernels import Flags, Ints, Records, inline_kernel, inline_view
from cat_engine.text.vocabulary import END

MAX_WORDS = 120  # per sentence, so a position fits in int8; longer text is split
UNALIGNED = -1
COST_SCALE = 8  # costs are quantized to 1/8 nat

# The field names are part of the model format.
TOKEN = np.dtype(
    [
        ("word", "i4"),
        ("low", "i1"),  # first and last aligned position in the opposite sentence
        ("high", "i1"),
        ("cost", "i1"),  # -log p(word | aligned words)
        ("shape", "i1"),
    ]
)


class CorpusSide(NamedTuple):
    """Concatenated sentences. Each ends with `END`, so no phrase crosses a sentence boundary."""

    tokens: Records
    starts: Ints  # sentence offsets, then the token count


class Corpus(NamedTuple):
    source: CorpusSide
    target: CorpusSide
    live: Flags  # False for a deleted sentence


def create_tokens(words: Ints, shapes: np.ndarray | list[int]) -> Records:
    """Return unaligned TOKEN records for `words` and `shapes`."""
    tokens = np.zeros(len(words), TOKEN)
    tokens["word"], tokens["shape"] = words, shapes
    tokens["low"] = tokens["high"] = UNALIGNED
    return tokens


def append_end_token(tokens: Records) -> Records:
    return np.concatenate((tokens, create_tokens(np.array([END], np.int32), [0])))


def create_single_pair_corpus(source: Records, target: Records) -> Corpus:
    source_side, target_side = (
        CorpusSide(append_end_token(tokens), np.array([0, len(tokens) + 1], np.int32))
        for tokens in (source, target)
    )
    return Corpus(source_side, target_side, np.ones(1, np.bool_))


def split_sentence_pair(source_length: int, target_length: int) -> list[tuple[slice, slice]]:
    """Return slices that divide `source_length` and `target_length` tokens into chunk pairs.

    Each chunk has at most `MAX_WORDS` tokens. Return [] if a chunk would be empty.
    """
    count = -(-max(source_length, target_length) // MAX_WORDS)
    if min(source_length, target_length) < count:
        return []
    return [
        (
            slice(source_length * index // count, source_length * (index + 1) // count),
            slice(target_length * index // count, target_length * (index + 1) // count),
        )
        for index in range(count)
    ]


@inline_view
def get_sentence(side: CorpusSide, sentence: int) -> Records:
    return side.tokens[side.starts[sentence] : side.starts[sentence + 1] - 1]


@inline_kernel
def find_sentence_index(side: CorpusSide, position: int) -> int:
    low, high = 0, len(side.starts) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if side.starts[middle] <= position:
            low = middle
        else:
            high = middle
    return low


@inline_kernel
def get_anchor(target: Records, j: int) -> int:
    """Return the source position aligned to `target[j]`, or else to the nearest aligned word."""
    for distance in range(len(target)):
        for k in (j + distance, j - distance):
            if 0 <= k < len(target) and target[k].low != UNALIGNED:
                return int((target[k].low + target[k].high) // 2)
    return 0
