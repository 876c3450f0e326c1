"""A neural joint model of a target word given its history and source window (Devlin et al. 2014).

It uses context that phrase pairs lack: casing, topic and distant words. Each input adds its
embedding row to one hidden layer, and each output word has a row too. Both outputs are trained by
noise-contrastive estimation, so neither needs normalization:

    CHOICE    against other translations of the same source word
    FLUENCY   against the unigram distribution
"""

from typing import NamedTuple

import numpy as np

from cat_engine.kernels import Bytes, Floats, Ints, Records, inline_kernel
from cat_engine.lm.kneser_ney import HISTORY_LENGTH, NO_WORD
from cat_engine.text.shapes import CLASS_COUNT, get_case
from cat_engine.text.vocabulary import BEGIN, END, SOURCE, TARGET

HIDDEN_SIZE = 64
SOURCE_WINDOW = 3  # source words on each side
SUFFIX_BUCKETS = 256  # rare words share embeddings by suffix hash
QUANTIZATION_SCALE = 64

# Each input slot has its own embedding rows: the source window, then the history.
HISTORY_SLOT = 2 * SOURCE_WINDOW + 1
TOPIC, CHOICE, FLUENCY, LAST_WORD, SUFFIX, CASING, JUMP = range(
    HISTORY_SLOT + HISTORY_LENGTH, HISTORY_SLOT + HISTORY_LENGTH + 7
)
SLOT_VOCABULARY_SIZES = (2, 4, 8, 16, 8, 4, 2, 8, 4, 2, 8, 20, 20, 0.1, 0, 0, 0)  # thousands
SOURCE_INPUT_COUNT = HISTORY_SLOT + 2
TARGET_INPUT_COUNT = HISTORY_LENGTH + 2


class JointModel(NamedTuple):
    embeddings: Bytes
    slots: Ints  # the first row of each slot


def compute_slot_offsets(vocabulary_size: int) -> Ints:
    sizes = [
        SUFFIX_BUCKETS + min(int(1000 * thousands), vocabulary_size)
        for thousands in SLOT_VOCABULARY_SIZES
    ]
    return np.cumsum([0, *sizes], dtype=np.int32)


@inline_kernel
def get_word_row(slots: Ints, slot: int, word_features: Records, word: int, side: int) -> int:
    row = slots[slot] + SUFFIX_BUCKETS + word_features[word].rank[side]
    return int(
        row if row < slots[slot + 1] else slots[slot] + word_features[word].ending % SUFFIX_BUCKETS
    )


@inline_kernel
def fill_source_rows(
    slots: Ints, word_features: Records, source: Records, i: int, rows: Ints
) -> None:
    casing = min(i, 2)
    for slot in range(HISTORY_SLOT):
        position = i + slot - SOURCE_WINDOW
        word = BEGIN if position < 0 else END if position >= len(source) else source[position].word
        rows[slot] = get_word_row(slots, slot, word_features, word, SOURCE)
        if abs(position - i) <= 1:
            casing = casing * CLASS_COUNT + (get_case(source[position].shape) if word > END else 0)
    rows[HISTORY_SLOT] = slots[CASING] + casing
    rows[HISTORY_SLOT + 1] = get_word_row(slots, LAST_WORD, word_features, source[-1].word, SOURCE)


@inline_kernel
def fill_target_rows(
    slots: Ints, word_features: Records, history: Ints, jump: int, rows: Ints
) -> int:
    """Fill `rows` with the embedding row indexes for `history` and `jump`; return their count.

    The count is below TARGET_INPUT_COUNT if `history` has fewer than HISTORY_LENGTH words.
    """
    if history[0] == NO_WORD:
        return 0
    rows[0] = slots[JUMP] + min(max(jump, -8), 8) + 8
    rows[1] = slots[SUFFIX] + word_features[history[0]].ending % SUFFIX_BUCKETS
    for back in range(HISTORY_LENGTH):
        if history[back] == NO_WORD:
            return 2 + back
        rows[2 + back] = get_word_row(
            slots, HISTORY_SLOT + back, word_features, history[back], TARGET
        )
    return TARGET_INPUT_COUNT


@inline_kernel
def get_topic_weight(word_features: Records, source: Records, i: int) -> float:
    return float(word_features[source[i].word].content[SOURCE] / (len(source) + 2) ** 0.5)


@inline_kernel
def compute_output(hidden: Floats, row: Floats | Bytes) -> np.float32:
    """Return the dot product of ReLU(`hidden`) and `row`."""
    total = np.float32(0)
    for unit in range(HIDDEN_SIZE):
        total += max(hidden[unit], np.float32(0)) * np.float32(row[unit])
    return total


@inline_kernel
def add_row(hidden: Floats, row: Floats | Bytes, scale: float) -> None:
    factor = np.float32(scale)
    for unit in range(HIDDEN_SIZE):
        hidden[unit] += np.float32(row[unit]) * factor
