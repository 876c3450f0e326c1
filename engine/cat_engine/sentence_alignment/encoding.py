"""Encoding of sentences as character lengths and sets of stem ids."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cat_engine.text.tokens import tokenize_text

type Indexes = NDArray[np.int64]
type Doubles = NDArray[np.float64]

STEM_LENGTH = 5  # short enough to conflate inflections and many cognates
MAX_STEMS_PER_SENTENCE = 150


class RaggedArray(NamedTuple):
    """An array of variable-length rows. Row n is `items[starts[n]:starts[n + 1]]`."""

    items: Indexes
    starts: Indexes

    @classmethod
    def from_row_indexes(cls, row_indexes: Indexes, items: Indexes, row_count: int) -> RaggedArray:
        order = np.argsort(row_indexes, kind="stable")
        return cls(items[order], np.searchsorted(row_indexes[order], np.arange(row_count + 1)))

    @property
    def sizes(self) -> Indexes:
        return np.diff(self.starts)

    def gather_items(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        """Return the items of `rows` as (index into `rows`, item) arrays."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        row_indexes = np.repeat(np.arange(len(rows)), sizes)
        shifts = self.starts[rows] - (np.cumsum(sizes) - sizes)
        return row_indexes, self.items[np.arange(len(row_indexes)) + shifts[row_indexes]]

    def select_rows(self, rows: Indexes) -> RaggedArray:
        return RaggedArray.from_row_indexes(*self.gather_items(rows), len(rows))


class EncodedText(NamedTuple):
    stems: RaggedArray  # distinct, per sentence
    lengths: Doubles  # in characters

    @property
    def size(self) -> int:
        return len(self.lengths)

    def reverse_sentences(self) -> EncodedText:
        return EncodedText(self.stems.select_rows(np.arange(self.size)[::-1]), self.lengths[::-1])


class StemVocabulary:
    """Stem ids shared by both languages, so that names, numbers and cognates match directly."""

    def __init__(self) -> None:
        self._stems: dict[str, int] = {}
        self._chunks: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return len(self._stems)

    def encode_sentences(self, sentences: Iterable[str]) -> EncodedText:
        items: list[int] = []
        starts, lengths = [0], []
        for sentence in sentences:
            chunks = sentence.split()
            stems = dict.fromkeys(stem for chunk in chunks for stem in self._encode_chunk(chunk))
            items += list(stems)[:MAX_STEMS_PER_SENTENCE]
            starts.append(len(items))
            lengths.append(sum(map(len, chunks)))
        return EncodedText(
            RaggedArray(np.array(items, np.int64), np.array(starts)), np.array(lengths, float)
        )

    def _encode_chunk(self, chunk: str) -> list[int]:
        stem_ids = self._chunks.get(chunk)
        if stem_ids is None:
            stems = (_stem_word(token.text) for token in tokenize_text(chunk))
            stem_ids = [self._stems.setdefault(stem, len(self._stems)) for stem in stems]
            self._chunks[chunk] = stem_ids
        return stem_ids


def _stem_word(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    unaccented = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    if any(map(str.isdigit, unaccented)):
        return "".join(filter(str.isalnum, unaccented))  # 1,000.5 equals 1.000,5
    return unicodedata.normalize("NFC", unaccented)[:STEM_LENGTH]
