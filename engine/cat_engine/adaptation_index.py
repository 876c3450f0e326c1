"""An n-gram index of the adaptation units: a linked list of occurrences, newest first.

Units are append-only. A deleted unit stays in the lists and is skipped, so every query returns what
it did before the unit was added.
"""

from typing import NamedTuple

from cat_engine.hashing import EMPTY_KEY, add_count, extend_hash, find_slot
from cat_engine.kernels import Ints, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import Corpus
from cat_engine.text.vocabulary import BEGIN, SOURCE, TARGET

MAX_INDEXED_ORDER = 3  # n-gram length
NOT_FOUND = -1
DELETED_AGE = -1


class AdaptationIndex(NamedTuple):
    corpus: Corpus
    table: Records  # alignment counts, and 1 + the last end position of each n-gram
    previous_positions: Ints  # [side, position, n - 1]: the n-gram's previous end position
    sentences: Ints  # [side, position]
    ages: Ints  # per sentence: the number of newer live sentences, or DELETED_AGE


@compile_kernel
def index_sentence(index: AdaptationIndex, sentence: int) -> int:
    """Add the n-grams of `sentence` to `index`; return the count of newly used table slots."""
    new_slot_count = 0
    for side_index, side in ((SOURCE, index.corpus.source), (TARGET, index.corpus.target)):
        start = side.starts[sentence]
        for position in range(start, side.starts[sentence + 1]):
            index.sentences[side_index, position] = sentence
            key = EMPTY_KEY
            for back in range(min(MAX_INDEXED_ORDER, position - start + 2)):
                word = side.tokens[position - back].word if position - back >= start else BEGIN
                key = extend_hash(key, word)
                previous_position = _get_list_head(index, side_index, key)
                index.previous_positions[side_index, position, back] = previous_position
                new_slot_count += add_count(
                    index.table, extend_hash(key, -1 - side_index), position - previous_position
                )
    return new_slot_count


@inline_kernel
def find_newest_ngram(index: AdaptationIndex, side: int, key: int, length: int) -> int:
    """Return the end position of the newest non-deleted occurrence of an n-gram, or NOT_FOUND.

    `key` is the hash of its `length` words, last word first. `side` is SOURCE or TARGET.
    """
    return _skip_deleted_positions(index, side, _get_list_head(index, side, key), length)


@inline_kernel
def find_older_ngram(index: AdaptationIndex, side: int, position: int, length: int) -> int:
    return _skip_deleted_positions(
        index, side, index.previous_positions[side, position, length - 1], length
    )


@inline_kernel
def get_age(index: AdaptationIndex, side: int, position: int) -> int:
    return int(index.ages[index.sentences[side, position]])


@inline_kernel
def compute_recency(age: int) -> float:
    """Return the weight of a sentence that is `age` sentences old: 1 at age 0, 0.5 at age 30."""
    return 1 / (1 + age / 30)


@inline_kernel
def _get_list_head(index: AdaptationIndex, side: int, key: int) -> int:
    return int(index.table[find_slot(index.table, extend_hash(key, -1 - side))].value - 1)


@inline_kernel
def _skip_deleted_positions(index: AdaptationIndex, side: int, position: int, length: int) -> int:
    while position != NOT_FOUND and get_age(index, side, position) == DELETED_AGE:
        position = index.previous_positions[side, position, length - 1]
    return position
