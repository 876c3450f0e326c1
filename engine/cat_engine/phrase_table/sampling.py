"""Phrase counts from a sample of occurrences (Callison-Burch, Bannard and Schroeder 2005).

Counts are computed on demand, except for frequent phrases, which are precomputed.
"""

from typing import NamedTuple

import numpy as np

from cat_engine.hashing import EMPTY_KEY, create_hash_table, extend_hash, find_slot, insert_key
from cat_engine.kernels import Ints, Longs, Records, compile_kernel, inline_kernel
from cat_engine.phrase_table.extraction import (
    MAX_SPANS,
    extract_target_spans,
    get_orientation,
    hash_target_phrase,
)
from cat_engine.phrase_table.suffix_array import MAX_PHRASE_LENGTH, SuffixArray, narrow_range
from cat_engine.text.corpus import Corpus, find_sentence_index, get_sentence
from cat_engine.text.vocabulary import END

SAMPLE_SIZE = 600
TABLE_LIMIT = 30  # translations per source phrase
MIN_PRECOMPUTED_COUNT = 32  # occurrences
MAX_BACKGROUND_WEIGHT = 0.5  # relative to the user's text

# The field names are part of the model format.
PHRASE_COUNT = np.dtype(
    [
        ("check", "i4"),
        ("count", "f4"),
        ("sentence", "i4"),  # of the example with the lowest lexical cost
        ("start", "i1"),
        ("first", "i1"),
        ("last", "i1"),
        ("cost", "u1"),
        ("orientations", "i2", 6),  # to the previous phrase, then to the next
    ]
)
# The field names are part of the model format.
PRECOMPUTED_ENTRY = np.dtype(
    [("check", "i4"), ("first", "i4"), ("samples", "f4"), ("kept", "i2"), ("stale", "i2")]
)


class PhraseTable(NamedTuple):
    corpus: Corpus
    suffix_array: SuffixArray
    background_start: Ints  # one element: the source position where background text starts
    entries: Records  # of the frequent phrases
    phrase_counts: Records


class Sampler(NamedTuple):
    phrase_counts: Records
    spans: Ints


def create_sampler() -> Sampler:
    return Sampler(
        np.zeros(2 * SAMPLE_SIZE * MAX_SPANS, PHRASE_COUNT), np.zeros((MAX_SPANS, 2), np.int32)
    )


def build_phrase_table(
    corpus: Corpus, suffix_array: SuffixArray, user_sentence_count: int
) -> PhraseTable:
    ranges = find_frequent_phrases(corpus, suffix_array, MIN_PRECOMPUTED_COUNT)
    table = PhraseTable(
        corpus,
        suffix_array,
        corpus.source.starts[user_sentence_count : user_sentence_count + 1].copy(),
        create_hash_table(len(ranges), PRECOMPUTED_ENTRY),
        np.zeros(len(ranges) * TABLE_LIMIT, PHRASE_COUNT),
    )
    return table._replace(
        phrase_counts=table.phrase_counts[: _precompute_counts(table, ranges, create_sampler())]
    )


def find_frequent_phrases(corpus: Corpus, suffix_array: SuffixArray, min_count: int) -> Longs:
    """Return (low, high, length) for each phrase that occurs at least `min_count` times.

    [low, high) is the range in `suffix_array` of the phrase's occurrences in `corpus`.
    """
    words = np.append(corpus.source.tokens["word"], np.full(MAX_PHRASE_LENGTH, END))
    differs = np.zeros(len(suffix_array.positions) + 1, np.bool_)
    differs[[0, -1]] = True
    has_ended = np.zeros(len(suffix_array.positions), np.bool_)
    ranges = []
    for depth in range(MAX_PHRASE_LENGTH):
        column = words[suffix_array.positions + depth]
        differs[1:-1] |= column[1:] != column[:-1]
        has_ended |= column == END
        boundaries = np.flatnonzero(differs)
        is_frequent = (np.diff(boundaries) >= min_count) & ~has_ended[boundaries[:-1]]
        lows, highs = boundaries[:-1][is_frequent], boundaries[1:][is_frequent]
        ranges.append(np.column_stack((lows, highs, np.full(len(lows), depth + 1))))
    return np.concatenate(ranges)


@compile_kernel
def _precompute_counts(table: PhraseTable, ranges: Longs, sampler: Sampler) -> int:
    record_count = 0
    for row in range(len(ranges)):
        low, high, length = ranges[row, 0], ranges[row, 1], ranges[row, 2]
        translation_count, sample_size = sample_translations(table, low, high, length, sampler)
        entry = table.entries[insert_key(table.entries, _hash_range(low, length))]
        entry.first, entry.kept, entry.samples = record_count, translation_count, sample_size
        for rank in range(translation_count):
            table.phrase_counts[record_count + rank] = sampler.phrase_counts[rank]
        record_count += translation_count
    return record_count


@compile_kernel
def sample_translations(
    table: PhraseTable, low: int, high: int, length: int, sampler: Sampler
) -> tuple[int, float]:
    """Count the translations of suffix array range [`low`, `high`) into `sampler`, highest first.

    Return the number of translations and the weighted sample size.
    """
    entry = table.entries[find_slot(table.entries, _hash_range(low, length))]
    if entry.check != 0 and not entry.stale:
        for rank in range(entry.kept):
            sampler.phrase_counts[rank] = table.phrase_counts[entry.first + rank]
        return entry.kept + 0, entry.samples + 0.0
    user_count = 0
    for rank in range(low, high):
        user_count += table.suffix_array.positions[rank] < table.background_start[0]
    background_count = high - low - user_count
    background_weight = (
        MAX_BACKGROUND_WEIGHT
        * min(user_count, SAMPLE_SIZE)
        / max(min(background_count, SAMPLE_SIZE), 1)
    )
    strides = (max(background_count / SAMPLE_SIZE, 1.0), max(user_count / SAMPLE_SIZE, 1.0))
    count, sample_size, user_seen_count = 0, 0.0, 0
    for rank in range(low, high):
        position = table.suffix_array.positions[rank]
        is_user_text = position < table.background_start[0]
        user_seen_count += is_user_text
        seen_count, stride = (
            (user_seen_count, strides[1])
            if is_user_text
            else (rank - low + 1 - user_seen_count, strides[0])
        )
        if int(seen_count / stride) == int((seen_count - 1) / stride):
            continue
        sentence = find_sentence_index(table.corpus.source, position)
        if table.corpus.live[sentence]:
            weight = (
                1.0
                if is_user_text or user_count == 0
                else min(background_weight, MAX_BACKGROUND_WEIGHT)
            )
            start = position - table.corpus.source.starts[sentence]
            count = _count_occurrence(
                table.corpus, sentence, start, start + length, weight, sampler, count
            )
            sample_size += weight
    return _select_top_translations(sampler.phrase_counts, count), sample_size


@inline_kernel
def _count_occurrence(
    corpus: Corpus, sentence: int, start: int, end: int, weight: float, sampler: Sampler, count: int
) -> int:
    source, target = get_sentence(corpus.source, sentence), get_sentence(corpus.target, sentence)
    for span in range(extract_target_spans(source, target, start, end, sampler.spans)):
        first, last = sampler.spans[span, 0] + 0, sampler.spans[span, 1] + 0
        check = get_phrase_fingerprint(hash_target_phrase(source, target, start, first, last))
        k = 0
        while k < count and sampler.phrase_counts[k].check != check:
            k += 1
        phrase_count = sampler.phrase_counts[k]
        cost = min(
            (sum_lexical_costs(source, start, end) + sum_lexical_costs(target, first, last)) // 4,
            254,
        )
        if k == count:
            count += 1
            phrase_count.check, phrase_count.count, phrase_count.cost = check, 0, 255
            for orientation in range(6):
                phrase_count.orientations[orientation] = 0
        if cost < phrase_count.cost:
            phrase_count.sentence, phrase_count.start, phrase_count.cost = sentence, start, cost
            phrase_count.first, phrase_count.last = first, last
        phrase_count.count += weight
        phrase_count.orientations[get_orientation(source, target, start, end, first - 1, -1)] += 1
        phrase_count.orientations[3 + get_orientation(source, target, start, end, last, 1)] += 1
    return count


@inline_kernel
def _select_top_translations(phrase_counts: Records, count: int) -> int:
    for rank in range(min(count, TABLE_LIMIT)):
        best = rank
        for k in range(rank + 1, count):
            if (phrase_counts[k].count, phrase_counts[best].cost) > (
                phrase_counts[best].count,
                phrase_counts[k].cost,
            ):
                best = k
        phrase_counts[count] = phrase_counts[rank]
        phrase_counts[rank] = phrase_counts[best]
        phrase_counts[best] = phrase_counts[count]
    return min(count, TABLE_LIMIT)


@compile_kernel
def delete_sentence(table: PhraseTable, sentence: int) -> None:
    """Mark `sentence` as deleted in `table`, and invalidate the precomputed counts of its
    phrases.
    """
    table.corpus.live[sentence] = False
    text, source = table.corpus.source.tokens, get_sentence(table.corpus.source, sentence)
    for start in range(len(source)):
        low = high = 0
        for depth in range(min(MAX_PHRASE_LENGTH, len(source) - start)):
            low, high = narrow_range(
                table.suffix_array, text, low, high, depth, source[start + depth].word
            )
            entry = table.entries[find_slot(table.entries, _hash_range(low, depth + 1))]
            entry.stale = entry.check != 0


@inline_kernel
def sum_lexical_costs(tokens: Records, start: int, end: int) -> int:
    total = 0
    for k in range(start, end):
        total += tokens[k].cost
    return total


@inline_kernel
def get_phrase_fingerprint(key: int) -> int:
    return key >> 32


@inline_kernel
def _hash_range(low: int, length: int) -> int:
    return extend_hash(extend_hash(EMPTY_KEY, low), length)
