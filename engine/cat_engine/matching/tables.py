"""The arrays of the match index and their files. The field names are the file names."""

import json
import zlib
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from cat_engine.drafts import EngineError, Pair
from cat_engine.matching.similarity import NUMBER_CODES, MatchAnalyzer, mask_numbers

UInt32Array = NDArray[np.uint32]

_MANIFEST_NAME = "matching.json"
_VERSION = f"2, stems {Stemmer.version()}"
_CODE_ENCODING = "utf-32-le"


class IndexTables(NamedTuple):
    """One row per unit, sorted by source word count, then by id."""

    ids: NDArray[np.int64]
    digests: UInt32Array  # of each row's source text
    source_words: UInt32Array  # the concatenated codes of all rows
    source_starts: UInt32Array
    target_words: UInt32Array
    target_starts: UInt32Array
    rows_by_length: UInt32Array  # [n] is the first row with n source words or more
    vocabulary: UInt32Array  # the sorted distinct source codes, with numbers masked
    postings: UInt32Array  # the sorted rows that contain each of those codes
    posting_starts: UInt32Array

    def get_postings(self, code: str) -> UInt32Array:
        index = int(self.vocabulary.searchsorted(np.uint32(ord(code))))
        if index == len(self.vocabulary) or self.vocabulary[index] != ord(code):
            return self.postings[:0]
        return self.postings[self.posting_starts[index] : self.posting_starts[index + 1]]

    def find_first_row(self, word_count: int) -> int:
        return int(self.rows_by_length[min(word_count, len(self.rows_by_length) - 1)])

    def get_masked_sources(self, rows: NDArray[np.intp]) -> list[str]:
        words = self.source_words.data
        spans = zip(
            self.source_starts[rows].tolist(), self.source_starts[rows + 1].tolist(), strict=True
        )
        return [mask_numbers(str(words[start:end], _CODE_ENCODING)) for start, end in spans]


def hash_text(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def build_tables(
    units: Iterable[Pair], source: MatchAnalyzer, target: MatchAnalyzer
) -> IndexTables:
    ids, digests = array("q"), array("I")
    sources: list[str] = []
    targets: list[str] = []
    for unit in units:
        ids.append(unit.id)
        digests.append(hash_text(unit.source))
        sources.append(source.encode_text(unit.source))
        targets.append(target.encode_text(unit.target))
    order = np.lexsort((np.array(ids), _get_lengths(sources)))
    source_words, source_starts = _concatenate_codes([sources[row] for row in order.tolist()])
    target_words, target_starts = _concatenate_codes([targets[row] for row in order.tolist()])
    lengths = np.diff(source_starts)
    return IndexTables(
        np.array(ids, np.int64)[order],
        np.array(digests, np.uint32)[order],
        source_words,
        source_starts,
        target_words,
        target_starts,
        lengths.searchsorted(np.arange(lengths.max(initial=0) + 2)).astype(np.uint32),
        *_build_inverted_index(source_words, lengths),
    )


def save_tables(tables: IndexTables, directory: Path, revision: int) -> None:
    directory.mkdir(parents=True)
    for name, values in zip(IndexTables._fields, tables, strict=True):
        np.save(directory / f"{name}.npy", np.asarray(values))
    manifest = {"version": _VERSION, "revision": revision, "checksum": _compute_checksums(tables)}
    (directory / _MANIFEST_NAME).write_text(json.dumps(manifest), encoding="utf-8")


def load_tables(directory: Path) -> tuple[IndexTables, int]:
    """Return the memory-mapped tables in `directory` and their revision."""
    try:
        manifest = json.loads((directory / _MANIFEST_NAME).read_bytes())
        if manifest["version"] != _VERSION:
            raise EngineError(
                f"{directory}: unsupported match index version {manifest['version']!r}, "
                f"expected {_VERSION!r}"
            )
        if manifest["checksum"] != _compute_checksums(_map_arrays(directory)):
            raise EngineError(f"{directory}: the match index is corrupt (checksum mismatch)")
        return IndexTables(*_map_arrays(directory)), int(manifest["revision"])
    except (OSError, ValueError, EOFError, KeyError, TypeError) as error:
        raise EngineError(f"{directory}: the match index is missing or corrupt") from error


def _map_arrays(directory: Path) -> Iterator[np.ndarray]:
    for name in IndexTables._fields:
        yield np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r"))


def _compute_checksums(tables: Iterable[np.ndarray]) -> list[int]:
    """Return the sum of each array in `tables` as its checksum.

    A sum is fast enough to verify on every load. Each memory mapping is released after it is
    summed.
    """
    return [int(values.sum(dtype=values.dtype)) for values in tables]


def _get_lengths(codes: list[str]) -> UInt32Array:
    return np.fromiter(map(len, codes), np.uint32, len(codes))


def _concatenate_codes(codes: list[str]) -> tuple[UInt32Array, UInt32Array]:
    starts = np.zeros(len(codes) + 1, np.uint32)
    np.cumsum(_get_lengths(codes), out=starts[1:])
    return np.frombuffer("".join(codes).encode(_CODE_ENCODING), "<u4"), starts


def _build_inverted_index(
    words: UInt32Array, lengths: UInt32Array
) -> tuple[UInt32Array, UInt32Array, UInt32Array]:
    keys = words.astype(np.uint64)
    keys[words <= NUMBER_CODES[-1]] = NUMBER_CODES[0]
    keys <<= np.uint64(32)
    keys |= np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
    keys.sort()
    keys = keys[_mark_run_starts(keys)]
    codes = (keys >> np.uint64(32)).astype(np.uint32)
    starts = np.flatnonzero(_mark_run_starts(codes))
    return codes[starts], keys.astype(np.uint32), np.append(starts, len(keys)).astype(np.uint32)


def _mark_run_starts(sorted_values: NDArray[np.unsignedinteger]) -> NDArray[np.bool_]:
    is_start = np.ones(len(sorted_values), np.bool_)
    is_start[1:] = sorted_values[1:] != sorted_values[:-1]
    return is_start
