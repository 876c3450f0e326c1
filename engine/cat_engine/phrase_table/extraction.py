"""Extraction of alignment-consistent phrase pairs (Koehn, Och and Marcu 2003)."""

from cat_engine.hashing import EMPTY_KEY, extend_hash
from cat_engine.kernels import Ints, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import UNALIGNED
from cat_engine.text.vocabulary import LITERAL_COUNT

MAX_TARGET_PHRASE_LENGTH = 16
MAX_UNALIGNED_EXTENSION = 2  # words at each edge of a target phrase
MAX_SPANS = (MAX_UNALIGNED_EXTENSION + 1) ** 2
MONOTONE, SWAP, DISCONTINUOUS = range(3)


@compile_kernel
def extract_target_spans(
    source: Records, target: Records, start: int, end: int, spans: Ints
) -> int:
    """Fill `spans` with the half-open `target` spans of `source[start:end]`; return their count.

    The minimal span is first; each subsequent span extends it with unaligned words.
    """
    first, last = len(target), 0
    for i in range(start, end):
        if source[i].low != UNALIGNED:
            first, last = min(first, source[i].low), max(last, source[i].high + 1)
    if last == 0 or not _is_consistent(source, target, start, end, first, last):
        return 0
    count = 0
    for left in range(first, max(first - MAX_UNALIGNED_EXTENSION, 0) - 1, -1):
        if left < first and not _is_unaligned_word(target, left):
            break
        for right in range(
            last,
            min(last + MAX_UNALIGNED_EXTENSION, len(target), left + MAX_TARGET_PHRASE_LENGTH) + 1,
        ):
            if right > last and not _is_unaligned_word(target, right - 1):
                break
            spans[count, 0], spans[count, 1] = left, right
            count += 1
    return count


@inline_kernel
def _is_unaligned_word(target: Records, j: int) -> bool:
    return bool(target[j].low == UNALIGNED and target[j].word >= LITERAL_COUNT)


@inline_kernel
def _is_consistent(
    source: Records, target: Records, start: int, end: int, first: int, last: int
) -> bool:
    """Return whether `source[start:end]` and `target[first:last]` form a valid phrase pair.

    No target word may be aligned outside the source span, and each source literal must be copied
    exactly once.
    """
    uncopied = 0
    for i in range(start, end):
        if source[i].word < LITERAL_COUNT:
            uncopied |= 1 << (i - start)
    for j in range(first, last):
        if target[j].low != UNALIGNED and (target[j].low < start or target[j].high >= end):
            return False
        if target[j].word < LITERAL_COUNT:
            i = find_literal_source(source, target, j)
            if i == UNALIGNED or not uncopied >> (i - start) & 1:
                return False
            uncopied ^= 1 << (i - start)
    return uncopied == 0


@inline_kernel
def find_literal_source(source: Records, target: Records, j: int) -> int:
    """Return the source position that the literal `target[j]` is copied from, or UNALIGNED."""
    for i in range(max(target[j].low, 0), target[j].high + 1):
        if source[i].word == target[j].word:
            return i
    return UNALIGNED


@inline_kernel
def hash_target_phrase(source: Records, target: Records, start: int, first: int, last: int) -> int:
    key = EMPTY_KEY
    for j in range(first, last):
        key = extend_hash(key, target[j].word)
        if target[j].word < LITERAL_COUNT:
            key = extend_hash(key, find_literal_source(source, target, j) - start)
    return key


@inline_kernel
def get_orientation(
    source: Records, target: Records, start: int, end: int, j: int, direction: int
) -> int:
    """Return the reordering orientation of `source[start:end]`: MONOTONE, SWAP or DISCONTINUOUS.

    It is relative to the first aligned word of `target` from index `j` on, in `direction` (±1).
    """
    j = _find_next_aligned_word(target, j, direction)
    before, after = (
        _find_next_aligned_word(source, start - 1, -1),
        _find_next_aligned_word(source, end, 1),
    )
    monotone_position, swap_position = (after, before) if direction > 0 else (before, after)
    if not 0 <= j < len(target):
        return DISCONTINUOUS if 0 <= monotone_position < len(source) else MONOTONE
    if target[j].low <= monotone_position <= target[j].high:
        return MONOTONE
    if target[j].low <= swap_position <= target[j].high:
        return SWAP
    return DISCONTINUOUS


@inline_kernel
def _find_next_aligned_word(tokens: Records, position: int, direction: int) -> int:
    while 0 <= position < len(tokens) and tokens[position].low == UNALIGNED:
        position += direction
    return position
