"""A suffix array of the source corpus: the occurrences of a phrase form one range."""

from typing import NamedTuple

import numpy as np

from cat_engine.kernels import Ints, Records, inline_kernel

MAX_PHRASE_LENGTH = 12  # source words


class SuffixArray(NamedTuple):
    positions: Ints  # sorted by their first MAX_PHRASE_LENGTH words
    word_offsets: Ints  # the start of each word's range


def build_suffix_array(words: Ints, vocabulary_size: int) -> SuffixArray:
    """Sort the suffixes of `words` by prefix doubling, to a depth of MAX_PHRASE_LENGTH."""
    ranks, depth = words.astype(np.int64), 1
    while depth < MAX_PHRASE_LENGTH:
        next_ranks = np.append(ranks + 1, np.zeros(depth, np.int64))[depth:]
        ranks = np.unique(ranks << 32 | next_ranks, return_inverse=True)[1]
        depth *= 2
    positions = np.sort(ranks << 32 | np.arange(len(words))) & 0xFFFFFFFF
    word_offsets = np.append(0, np.cumsum(np.bincount(words, minlength=vocabulary_size)))
    return SuffixArray(positions.astype(np.int32), word_offsets.astype(np.int32))


@inline_kernel
def narrow_range(
    suffix_array: SuffixArray, text: Records, low: int, high: int, depth: int, word: int
) -> tuple[int, int]:
    """Return the subrange of [`low`, `high`) whose suffixes have `word` at offset `depth`.

    The suffixes in [`low`, `high`) must share their first `depth` words.
    """
    if depth == 0:
        is_known = word + 1 < len(suffix_array.word_offsets)
        return (
            (suffix_array.word_offsets[word] + 0, suffix_array.word_offsets[word + 1] + 0)
            if is_known
            else (0, 0)
        )
    low = _find_lower_bound(suffix_array.positions, text, low, high, depth, word)
    return low, _find_lower_bound(suffix_array.positions, text, low, high, depth, word + 1)


@inline_kernel
def _find_lower_bound(
    positions: Ints, text: Records, low: int, high: int, depth: int, word: int
) -> int:
    while low < high:
        middle = (low + high) // 2
        if text[positions[middle] + depth].word < word:
            low = middle + 1
        else:
            high = middle
    return low
