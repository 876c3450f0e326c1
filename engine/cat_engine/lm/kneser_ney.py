"""An n-gram model with interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998).

    p(w | h) = (c(hw) - D) / c(h·) + backoff(h) p(w | h without its first word)

Below the highest order, c is the continuation count: the number of distinct preceding words. An
n-gram is hashed from its last word to its first, so a query extends one key into the history.
"""

from typing import NamedTuple

import numpy as np

from cat_engine.hashing import EMPTY_KEY, create_hash_table, extend_hash, find_slot, insert_key
from cat_engine.kernels import (
    Bytes,
    Doubles,
    Floats,
    Ints,
    Longs,
    Records,
    compile_kernel,
    inline_kernel,
)
from cat_engine.text.corpus import CorpusSide
from cat_engine.text.vocabulary import BEGIN, UNKNOWN

ORDER = 4
HISTORY_LENGTH = ORDER - 1
NO_WORD = -1  # pads a short history
LOG_SCALE = 1024  # logarithms are quantized to 1/1024 nat
LOG_COUNT_SCALE = 8
UNSEEN_WORD_COUNT = 1000  # assumed number of out-of-vocabulary words

# The field names are part of the model format.
NGRAM = np.dtype([("check", "i4"), ("log_probability", "i2"), ("log_backoff", "i2")])


class LanguageModel(NamedTuple):
    ngrams: Records
    log_counts: Bytes  # [position, n - 1]: of the n-gram that ends at a position of the text


class _NgramCounts(NamedTuple):
    """The distinct n-grams of one order."""

    ends: Longs  # one end position of each n-gram
    contexts: Ints  # index in the lower order, without the last word
    suffixes: Ints  # and without the first word
    occurrences: Longs


def build_language_model(side: CorpusSide) -> LanguageModel:
    words = np.insert(side.tokens["word"], side.starts[:-1], BEGIN)
    orders, log_counts = _count_ngrams(words)
    counts = [_compute_adjusted_counts(words, orders, n) for n in range(ORDER)]
    table = create_hash_table(sum(len(order.ends) for order in orders) + 1, NGRAM)
    probabilities = np.array([1 / (len(orders[0].ends) + UNSEEN_WORD_COUNT)])
    unknown_probability = probabilities[0]
    for n, (order, count) in enumerate(zip(orders, counts, strict=True)):
        discounts = _estimate_discounts(count)[np.minimum(count, 3)]
        totals = np.bincount(order.contexts, count, len(probabilities))
        discounted_mass = np.bincount(order.contexts, discounts, len(probabilities))
        backoffs = np.where(totals > 0, discounted_mass / np.maximum(totals, 1), 1.0)
        if n == 0:
            unknown_probability *= backoffs[0]
        else:
            _store_ngrams(table, words, orders[n - 1].ends, n, probabilities, backoffs)
        discounted = (count - discounts) / np.maximum(totals[order.contexts], 1)
        probabilities = discounted + backoffs[order.contexts] * probabilities[order.suffixes]
    _store_ngrams(table, words, orders[-1].ends, ORDER, probabilities, np.ones(len(probabilities)))
    unknown_word = np.array([UNKNOWN], np.int32)
    _store_ngrams(
        table, unknown_word, np.zeros(1, np.int64), 1, np.array([unknown_probability]), np.ones(1)
    )
    return LanguageModel(table, log_counts[words != BEGIN])


def _count_ngrams(words: Ints) -> tuple[list[_NgramCounts], Bytes]:
    orders = []
    log_counts = np.zeros((len(words), ORDER), np.int8)
    ids = np.zeros(len(words), np.int32)  # of the (n-1)-gram that ends at each position
    ends = np.arange(len(words))
    for n in range(ORDER):
        if n:
            ends = ends[words[ends - n + 1] != BEGIN]
        _, inverse, occurrences = np.unique(
            ids[ends - 1].astype(np.int64) << 32 | words[ends],
            return_inverse=True,
            return_counts=True,
        )
        examples = np.empty(len(occurrences), np.int64)
        examples[inverse] = ends
        orders.append(_NgramCounts(examples, ids[examples - 1], ids[examples], occurrences))
        ids[ends] = inverse
        log_counts[ends, n] = np.minimum(np.log(occurrences) * LOG_COUNT_SCALE + 0.5, 127)[inverse]
    return orders, log_counts


def _compute_adjusted_counts(words: Ints, orders: list[_NgramCounts], n: int) -> Longs:
    order = orders[n]
    if n + 1 == ORDER:
        return order.occurrences
    continuation_counts = np.bincount(orders[n + 1].suffixes, minlength=len(order.ends))
    is_sentence_initial = words[order.ends - n] == BEGIN  # these have no preceding word
    return np.where(is_sentence_initial & (n > 0), order.occurrences, continuation_counts)


def _estimate_discounts(counts: Longs) -> Doubles:
    """Estimate the discounts for n-gram counts 0, 1, 2 and 3+ from `counts`.

    The estimates are clipped, because small corpora produce outliers.
    """
    count_of_counts = np.bincount(np.minimum(counts, 5), minlength=6) + 1.0
    k = np.arange(1, 4)
    estimates = (
        k
        - (k + 1)
        * count_of_counts[1]
        / (count_of_counts[1] + 2 * count_of_counts[2])
        * count_of_counts[k + 1]
        / count_of_counts[k]
    )
    return np.append(0.0, np.clip(estimates, 0.3 * k, 0.95 * k))


@compile_kernel
def _store_ngrams(
    table: Records, words: Ints, ends: Longs, n: int, probabilities: Doubles, backoffs: Doubles
) -> None:
    for k in range(len(ends)):
        key = EMPTY_KEY
        for back in range(n):
            key = extend_hash(key, words[ends[k] - back])
        ngram = table[insert_key(table, key)]
        ngram.log_probability = max(np.log(probabilities[k]), -31) * LOG_SCALE - 0.5
        ngram.log_backoff = max(np.log(backoffs[k]), -31) * LOG_SCALE - 0.5


@compile_kernel
def score_next_word(ngrams: Records, history: Ints, backoffs: Floats, word: int) -> float:
    """Return log p(`word` | `history`), where `history` is newest first.

    `backoffs[k]` is the backoff weight of `history[:k + 1]`; it is advanced past `word` in place.
    """
    key = extend_hash(EMPTY_KEY, word)
    ngram = ngrams[find_slot(ngrams, key)]
    unigram = ngram if ngram.check else ngrams[find_slot(ngrams, extend_hash(EMPTY_KEY, UNKNOWN))]
    result = unigram.log_probability / LOG_SCALE
    for back in range(HISTORY_LENGTH):
        backoff, backoffs[back] = backoffs[back], ngram.log_backoff / LOG_SCALE
        if ngram.check:
            key = extend_hash(key, history[back])
            ngram = ngrams[find_slot(ngrams, key)]
        result = ngram.log_probability / LOG_SCALE if ngram.check else result + backoff
    return float(result)


@inline_kernel
def push_history(history: Ints, word: int) -> None:
    for back in range(HISTORY_LENGTH - 1, 0, -1):
        history[back] = history[back - 1]
    history[0] = word
