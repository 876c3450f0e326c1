"""Open-addressing hash tables in flat record arrays, so that they can be memory-mapped.

A record stores part of its key in the field `check`; other bits select the slot. The load factor is
at most 0.8, so linear probing always reaches an empty slot.
"""

import numpy as np

from cat_engine.kernels import Records, inline_kernel

EMPTY_KEY = 0x2545F4914F6CDD1D  # hash of the empty sequence
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / golden ratio

# The field names are part of the model format.
COUNT = np.dtype([("check", "i4"), ("value", "i4")])


def create_hash_table(capacity: int, dtype: np.dtype[np.void]) -> Records:
    return np.zeros(capacity * 5 // 4 + 8, dtype)


@inline_kernel
def extend_hash(key: int, word: int) -> int:
    """Return the hash of the sequence with hash `key`, followed by `word`."""
    mixed = np.uint64(key ^ word) * _MULTIPLIER  # signed overflow is undefined
    return int(np.int64((mixed ^ (mixed >> np.uint64(29))) * _MULTIPLIER))


@inline_kernel
def find_slot(table: Records, key: int) -> int:
    """Return the slot of `key` in `table`, or the empty (zeroed) slot where it would be
    inserted.
    """
    check = _get_fingerprint(key)
    slot = ((key >> 33) & 0x7FFFFFFF) * len(table) >> 31
    while table[slot].check != check and table[slot].check != 0:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@inline_kernel
def insert_key(table: Records, key: int) -> int:
    """Return the slot of `key` in `table`, inserting `key` if it is absent."""
    slot = find_slot(table, key)
    table[slot].check = _get_fingerprint(key)
    return slot


@inline_kernel
def add_count(table: Records, key: int, increment: int) -> int:
    """Add `increment` to the value of `key` in `table`; return 1 if `key` is new, else 0."""
    entry = table[find_slot(table, key)]
    new_slot_count = 1 if entry.check == 0 else 0
    entry.check = _get_fingerprint(key)
    entry.value += increment
    return new_slot_count


@inline_kernel
def _get_fingerprint(key: int) -> int:
    return (key >> 2) & 0x7FFFFFFF or 1
