"""Noise-contrastive training of the joint model, with per-row AdaGrad."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cat_engine.hashing import extend_hash
from cat_engine.kernels import Floats, Ints, Longs, Records, compile_kernel, inline_kernel
from cat_engine.lm import joint
from cat_engine.lm.joint import HIDDEN_SIZE, JointModel, add_row, compute_output, get_word_row
from cat_engine.lm.kneser_ney import HISTORY_LENGTH, NO_WORD, push_history
from cat_engine.text.corpus import Corpus, get_anchor, get_sentence
from cat_engine.text.vocabulary import BEGIN, SOURCE, TARGET
from cat_engine.vectors import compute_dot_product, copy_vector, fill_vector

EPOCHS = 3
NOISE_SAMPLES = 3  # per positive example and output
LEARNING_RATE = 0.06
DROPOUT_PERIOD = 8  # one input in this many is dropped


class _Trainer(NamedTuple):
    embeddings: Floats
    slots: Ints
    squared_gradients: Floats  # accumulated per row
    word_features: Records
    noise: Ints  # target words, grouped by aligned source word
    noise_starts: Longs
    random_state: Longs
    inputs: Ints
    history: Ints
    vectors: Floats  # the hidden layer and its gradient, the topic and its gradient


def train_joint_model(
    corpus: Corpus, word_features: Records, progress: Callable[[float], None]
) -> JointModel:
    generator = np.random.default_rng(0)
    slots = joint.compute_slot_offsets(len(word_features))
    embeddings = (
        generator.random((slots[-1], HIDDEN_SIZE), np.float32) - np.float32(0.5)
    ) / np.float32(8)
    embeddings[slots[joint.CHOICE] : slots[joint.FLUENCY + 1]] = 0
    word_pairs = np.empty(len(corpus.target.tokens), np.int64)
    word_pairs = np.sort(word_pairs[: _list_word_pairs(corpus, word_pairs)])
    trainer = _Trainer(
        embeddings,
        slots,
        np.full(len(embeddings), 0.05, np.float32),
        word_features,
        word_pairs.astype(np.int32),
        np.searchsorted(word_pairs, np.arange(len(word_features) + 1) << 32),
        np.ones(1, np.int64),
        np.zeros(joint.SOURCE_INPUT_COUNT + joint.TARGET_INPUT_COUNT, np.int32),
        np.zeros(HISTORY_LENGTH, np.int32),
        np.zeros((4, HIDDEN_SIZE), np.float32),
    )
    order = np.concatenate([generator.permutation(len(corpus.live)) for _ in range(EPOCHS)])
    for batch_index, sentences in enumerate(np.array_split(order, 20)):
        progress(batch_index / 20)
        _train_batch(trainer, corpus, sentences, LEARNING_RATE * (1 - batch_index / 22))
    return JointModel(
        np.clip(np.rint(embeddings * joint.QUANTIZATION_SCALE), -127, 127).astype(np.int8), slots
    )


@compile_kernel
def _list_word_pairs(corpus: Corpus, word_pairs: Longs) -> int:
    count = 0
    for sentence in range(len(corpus.live)):
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        for j in range(len(target)):
            word_pairs[count] = np.int64(source[get_anchor(target, j)].word) << 32 | target[j].word
            count += 1
    return count


@compile_kernel
def _train_batch(trainer: _Trainer, corpus: Corpus, sentences: Longs, learning_rate: float) -> None:
    topic, topic_gradient = trainer.vectors[2], trainer.vectors[3]
    for sentence in sentences:
        source = get_sentence(corpus.source, sentence)
        target = get_sentence(corpus.target, sentence)
        fill_vector(topic, 0.0)
        fill_vector(topic_gradient, 0.0)
        for i in range(len(source)):
            row = get_word_row(
                trainer.slots, joint.TOPIC, trainer.word_features, source[i].word, SOURCE
            )
            add_row(
                topic,
                trainer.embeddings[row],
                joint.get_topic_weight(trainer.word_features, source, i),
            )
        fill_vector(trainer.history, NO_WORD)
        trainer.history[0], previous = BEGIN, -1
        for j in range(len(target)):
            anchor = get_anchor(target, j)
            _train_word(trainer, source, anchor, anchor - previous, target[j].word, learning_rate)
            push_history(trainer.history, target[j].word)
            previous = anchor
        squared_norm = float(compute_dot_product(topic_gradient, topic_gradient))
        for i in range(len(source)):
            row = get_word_row(
                trainer.slots, joint.TOPIC, trainer.word_features, source[i].word, SOURCE
            )
            weight = joint.get_topic_weight(trainer.word_features, source, i)
            _apply_adagrad(trainer, row, topic_gradient, weight, squared_norm, learning_rate)


@inline_kernel
def _train_word(
    trainer: _Trainer, source: Records, anchor: int, jump: int, word: int, learning_rate: float
) -> None:
    slots, word_features, inputs = trainer.slots, trainer.word_features, trainer.inputs
    hidden, gradient = trainer.vectors[0], trainer.vectors[1]
    joint.fill_source_rows(slots, word_features, source, anchor, inputs)
    target_input_count = joint.fill_target_rows(
        slots, word_features, trainer.history, jump, inputs[joint.SOURCE_INPUT_COUNT :]
    )
    if _sample_integer(trainer, DROPOUT_PERIOD) == 0:  # no history, as in future cost estimation
        target_input_count = 0
    copy_vector(hidden, trainer.vectors[2])
    input_count = 0
    for k in range(joint.SOURCE_INPUT_COUNT + target_input_count):
        inputs[input_count] = inputs[k]
        input_count += k == joint.SOURCE_WINDOW or _sample_integer(trainer, DROPOUT_PERIOD) != 0
    for k in range(input_count):
        add_row(hidden, trainer.embeddings[inputs[k]], 1.0)
    for unit in range(HIDDEN_SIZE):
        hidden[unit], gradient[unit] = max(hidden[unit], np.float32(0)), 0
    hidden[0] = 1  # bias unit
    _train_outputs(trainer, source[anchor].word, word, learning_rate)
    for unit in range(HIDDEN_SIZE):
        gradient[unit] *= np.float32(hidden[unit] > 0)
    squared_norm = float(compute_dot_product(gradient, gradient))
    for k in range(input_count):
        _apply_adagrad(trainer, inputs[k], gradient, 1.0, squared_norm, learning_rate)
    add_row(trainer.vectors[3], gradient, 1.0)


@inline_kernel
def _train_outputs(trainer: _Trainer, source_word: int, word: int, learning_rate: float) -> None:
    hidden, gradient = trainer.vectors[0], trainer.vectors[1]
    squared_norm = float(compute_dot_product(hidden, hidden))
    translation_range = trainer.noise_starts[source_word], trainer.noise_starts[source_word + 1]
    for slot, (low, high) in (
        (joint.CHOICE, translation_range),
        (joint.FLUENCY, (0, len(trainer.noise))),
    ):
        for sample in range(NOISE_SAMPLES + 1):
            output_word = (
                trainer.noise[low + _sample_integer(trainer, high - low)] if sample else word
            )
            row = get_word_row(trainer.slots, slot, trainer.word_features, output_word, TARGET)
            probability = 1 / (
                1 + NOISE_SAMPLES * math.exp(-compute_output(hidden, trainer.embeddings[row]))
            )
            error = (sample == 0) - probability
            add_row(gradient, trainer.embeddings[row], error)
            _apply_adagrad(trainer, row, hidden, error, squared_norm, learning_rate)


@inline_kernel
def _apply_adagrad(
    trainer: _Trainer,
    row: int,
    direction: Floats,
    scale: float,
    squared_norm: float,
    learning_rate: float,
) -> None:
    """Update embedding `row` by `scale` * `direction`, whose squared norm is `squared_norm`."""
    trainer.squared_gradients[row] += scale * scale * squared_norm / HIDDEN_SIZE
    add_row(
        trainer.embeddings[row],
        direction,
        learning_rate * scale / math.sqrt(trainer.squared_gradients[row]),
    )


@inline_kernel
def _sample_integer(trainer: _Trainer, upper_bound: int) -> int:
    trainer.random_state[0] += 1
    return ((extend_hash(trainer.random_state[0], 0) >> 33) & 0x7FFFFFFF) * upper_bound >> 31
