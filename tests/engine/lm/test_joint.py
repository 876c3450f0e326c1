"""The neural joint model's layers and input rows, with values computed by hand."""

import numba
import numpy as np

from cat_engine.lm.joint import (
    HIDDEN_SIZE,
    HISTORY_SLOT,
    JUMP,
    SUFFIX_BUCKETS,
    TARGET_INPUT_COUNT,
    add_row,
    compute_output,
    compute_slot_offsets,
    fill_target_rows,
    get_word_row,
)
from cat_engine.lm.kneser_ney import NO_WORD
from cat_engine.text.vocabulary import SOURCE, TARGET, UNRANKED, WORD_FEATURES

SLOTS = compute_slot_offsets(vocabulary_size=10)


def create_word_features():
    """Return features where word 0 has rank 3 and word 1 is out of vocabulary."""
    features = np.zeros(2, WORD_FEATURES)
    features["rank"] = [[3, 3], [UNRANKED, UNRANKED]]
    features["ending"] = [1, SUFFIX_BUCKETS + 7]
    return features


def test_output_is_dot_product_after_relu():
    @numba.njit
    def run_forward_pass(hidden, input_row, output_row):
        add_row(hidden, input_row, 0.5)
        return compute_output(hidden, output_row)

    hidden, input_row, output_row = np.zeros((3, HIDDEN_SIZE), np.float32)
    hidden[:3], input_row[:3], output_row[:3] = [1, -3, 0], [2, 2, 6], [10, 100, -1]
    assert run_forward_pass(hidden, input_row, output_row) == 2 * 10 + 0 * 100 + 3 * -1


def test_rare_word_uses_suffix_embedding():
    @numba.njit
    def get_row_indexes(slots, features):
        return get_word_row(slots, 1, features, 0, SOURCE), get_word_row(
            slots, 1, features, 1, TARGET
        )

    offset = SUFFIX_BUCKETS + 10  # the size of slot 0
    assert get_row_indexes(SLOTS, create_word_features()) == (
        offset + SUFFIX_BUCKETS + 3,
        offset + 7,
    )


def test_target_inputs_clip_jump_and_stop_at_unknown_history():
    @numba.njit
    def fill_rows(slots, features, history, rows):
        return fill_target_rows(slots, features, history, -20, rows)

    rows, history = (
        np.zeros(TARGET_INPUT_COUNT, np.int32),
        np.array([0, NO_WORD, NO_WORD], np.int32),
    )
    assert fill_rows(SLOTS, create_word_features(), history, rows) == 3
    assert (rows[0], rows[2]) == (SLOTS[JUMP], SLOTS[HISTORY_SLOT] + SUFFIX_BUCKETS + 3)
