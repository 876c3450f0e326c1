"""The adaptation corpus: recently confirmed units, indexed incrementally."""

import sys
from typing import NamedTuple

import numpy as np

from cat_engine.adaptation_index import (
    DELETED_AGE,
    MAX_INDEXED_ORDER,
    AdaptationIndex,
    index_sentence,
)
from cat_engine.alignment.lexicon import count_alignment_points, set_lexical_costs
from cat_engine.hashing import COUNT, create_hash_table
from cat_engine.kernels import Ints, Longs, Records, compile_kernel
from cat_engine.text.corpus import MAX_WORDS, TOKEN, Corpus, CorpusSide, append_end_token
from cat_engine.text.vocabulary import END, Vocabulary

_MAX_SLOTS_PER_SENTENCE = (
    2 * (MAX_WORDS + 1) * (MAX_INDEXED_ORDER + 12)
)  # n-grams and alignment counts


class AdaptationText(NamedTuple):
    """Concatenated sentences, as in `CorpusSide.tokens`."""

    source: Records
    target: Records
    unit_ids: Longs


class AdaptationCorpus:
    index: AdaptationIndex
    _table: Records
    _free_slot_count: int

    def __init__(self, vocabulary: Vocabulary, lexicon: Records, text: AdaptationText) -> None:
        self._vocabulary, self._lexicon = vocabulary, lexicon
        source, target, unit_ids = text
        self.unit_ids: list[int] = unit_ids.tolist()  # per sentence
        self._sentences: dict[int, list[int]] = {}
        for sentence, unit_id in enumerate(self.unit_ids):
            self._sentences.setdefault(unit_id, []).append(sentence)
        self._tokens = np.zeros((2, 0), TOKEN)
        self._starts = np.zeros((2, 0), np.int32)
        self._previous_positions = np.zeros((2, 0, MAX_INDEXED_ORDER), np.int32)
        self._sentence_indexes = np.zeros((2, 0), np.int32)
        self._reserve_capacity(max(len(source), len(target)))
        for side, tokens in enumerate((source, target)):
            self._tokens[side, : len(tokens)] = tokens
            self._starts[side, 1 : len(unit_ids) + 1] = np.flatnonzero(tokens["word"] == END) + 1
        self._live = np.ones(len(unit_ids), np.bool_)
        self._rebuild_index(4 * (len(source) + len(target)) + 4 * _MAX_SLOTS_PER_SENTENCE)

    def __len__(self) -> int:
        return len(self._sentences)

    def add_sentence(self, unit_id: int, source: Records, target: Records) -> None:
        """Append and index one aligned sentence pair of the unit `unit_id`."""
        sentence = len(self.unit_ids)
        self._reserve_capacity(int(self._starts[:, sentence].max()))
        for side, tokens in enumerate((source, target)):
            start = self._starts[side, sentence]
            end = self._starts[side, sentence + 1] = start + len(tokens) + 1
            self._tokens[side, start:end] = append_end_token(tokens)
        self.unit_ids.append(unit_id)
        self._sentences.setdefault(unit_id, []).append(sentence)
        self._live = np.append(self._live, True)
        self._update_index_views()
        self._free_slot_count = _index_sentences(
            self.index, self._vocabulary.word_features, sentence, self._free_slot_count
        )
        if self._free_slot_count < 0:
            self._rebuild_index(2 * len(self._table))
        set_lexical_costs(self._lexicon, self._table, self.index.corpus, sentence)

    def remove_unit(self, unit_id: int) -> None:
        for sentence in self._sentences.pop(unit_id, ()):
            word_features = self._vocabulary.word_features
            count_alignment_points(
                self._table, self.index.corpus, word_features, sentence, sentence + 1, -1
            )
            self._live[sentence] = False
            self._update_index_views()

    def get_live_text(self) -> AdaptationText:
        source, target = (
            side.tokens[: side.starts[-1]][np.repeat(self._live, np.diff(side.starts))]
            for side in (self.index.corpus.source, self.index.corpus.target)
        )
        return AdaptationText(source, target, np.array(self.unit_ids, np.int64)[self._live])

    def get_live_target_words(self, max_sentence_count: int = sys.maxsize) -> Ints:
        """Return the target word ids of the last `max_sentence_count` non-deleted sentences.

        The newest word is first.
        """
        side = self.index.corpus.target
        sentences = np.flatnonzero(self._live)[-max_sentence_count:]
        first = sentences[0] if len(sentences) else len(self._live)
        words = side.tokens["word"][side.starts[first] : side.starts[-1]]
        return words[np.repeat(self._live[first:], np.diff(side.starts[first:]))][::-1]

    def _reserve_capacity(self, token_count: int) -> None:
        """Grow the buffers to hold one more sentence after `token_count` tokens."""
        if token_count + MAX_WORDS + 1 > self._tokens.shape[1]:
            size = token_count * 3 // 2 + 20 * MAX_WORDS
            self._tokens, self._starts, self._previous_positions, self._sentence_indexes = (
                _grow_array(array, size)
                for array in (
                    self._tokens,
                    self._starts,
                    self._previous_positions,
                    self._sentence_indexes,
                )
            )

    def _rebuild_index(self, slot_count: int) -> None:
        self._free_slot_count = -1
        while self._free_slot_count < 0:
            self._table = create_hash_table(slot_count, COUNT)
            self._update_index_views()
            self._free_slot_count = _index_sentences(
                self.index, self._vocabulary.word_features, 0, slot_count
            )
            slot_count *= 2

    def _update_index_views(self) -> None:
        ages = np.count_nonzero(self._live) - np.cumsum(self._live, dtype=np.int32)
        source, target = (
            CorpusSide(tokens, starts[: len(self._live) + 1])
            for tokens, starts in zip(self._tokens, self._starts, strict=True)
        )
        self.index = AdaptationIndex(
            Corpus(source, target, self._live),
            self._table,
            self._previous_positions,
            self._sentence_indexes,
            np.where(self._live, ages, DELETED_AGE).astype(np.int32),
        )


def _grow_array(array: np.ndarray, size: int) -> np.ndarray:
    resized = np.zeros((len(array), size, *array.shape[2:]), array.dtype)
    resized[:, : array.shape[1]] = array
    return resized


@compile_kernel
def _index_sentences(
    index: AdaptationIndex, word_features: Records, first: int, free_slot_count: int
) -> int:
    """Add the sentences from `first` on to `index`, in place.

    Return the new `free_slot_count`, or -1 if the hash table is full.
    """
    for sentence in range(first, len(index.ages)):
        if free_slot_count < _MAX_SLOTS_PER_SENTENCE:
            return -1
        if index.corpus.live[sentence]:
            free_slot_count -= index_sentence(index, sentence)
            free_slot_count -= count_alignment_points(
                index.table, index.corpus, word_features, sentence, sentence + 1, 1
            )
    return free_slot_count
