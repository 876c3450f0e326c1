"""Fuzzy match scores on the conventional CAT scale.

100 is identical text; 95-99 is the same words with different numbers, punctuation, case or
whitespace. Lower scores are word-level edit similarity, where an inflection costs half an edit.
"""

import re
import unicodedata
import zlib
from functools import lru_cache

import regex
import Stemmer
from rapidfuzz.distance import Levenshtein

from cat_engine.drafts import Span
from cat_engine.text.scripts import UNSPACED_SCRIPTS

EXACT_SCORE = 100
SAME_WORDS_SCORE = 99
MAX_EDITED_SCORE = 94

# Unspaced scripts are compared per character, which needs no dictionary.
_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_DIGITS = r"\d+(?:[.,]\d+)*"
WORD_PATTERN = regex.compile(
    rf"{_DIGITS}|[[\p{{L}}\p{{M}}]--{_UNSPACED}]+|[{_UNSPACED}&&\p{{L}}]\p{{M}}*", regex.V1
)
_NUMBER = regex.compile(_DIGITS)
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\d\s]")
_SPACES = regex.compile(r"\s+")
_ANY_NUMBER = "0"
# Codes are supplementary-plane code points, which excludes surrogates.
NUMBER_CODES, _WORD_CODES = range(0x10000, 0x20000), range(0x20000, 0x110000)
_NUMBER_CODE = re.compile(f"[{chr(NUMBER_CODES[0])}-{chr(NUMBER_CODES[-1])}]")


class MatchAnalyzer:
    """Stems, encodes and scores the text of one `language`."""

    def __init__(self, language: str) -> None:
        try:
            self._stem = Stemmer.Stemmer(regex.split("[-_]", language)[0].lower()).stemWord
        except KeyError:
            self._stem = str
        self.has_stemmer = self._stem is not str
        self._encode_chunk = lru_cache(maxsize=1 << 17)(self._encode_chunk_uncached)

    def stem_word(self, word: str) -> str:
        return str(self._stem(fold_case(word)))

    def encode_text(self, text: str) -> str:
        """Return the encoded form of `text`: one character per word, a hash of the word's stem.

        Hashes can collide, so the similarity of encoded texts is an upper bound on that of the
        texts.
        """
        return "".join(map(self._encode_chunk, text.split()))

    def score_similarity(self, first: str, second: str) -> int:
        if first == second:
            return EXACT_SCORE
        words = _split_words(first), _split_words(second)
        max_length = max(map(len, words))
        if not max_length:
            return 0
        if words[0] == words[1]:
            return EXACT_SCORE - max(1, _count_difference_types(first, second))
        stems = [[self._stem(word) for word in side] for side in words]
        half_edits = Levenshtein.distance(*words) + Levenshtein.distance(*stems)
        return min(MAX_EDITED_SCORE, 100 - -(-50 * half_edits // max_length))

    def _encode_chunk_uncached(self, chunk: str) -> str:
        return "".join(map(self._encode_word, WORD_PATTERN.findall(chunk)))

    def _encode_word(self, word: str) -> str:
        codes = NUMBER_CODES if word[0].isdecimal() else _WORD_CODES
        return chr(codes[zlib.crc32(self.stem_word(word).encode()) % len(codes)])


def mask_numbers(code: str) -> str:
    """Replace each number's hash in `code`, a result of `encode_text`, with one fixed character."""
    return _NUMBER_CODE.sub(chr(NUMBER_CODES[0]), code)


def fold_case(word: str) -> str:
    """Apply NFKC normalization and case folding to `word`."""
    return unicodedata.normalize("NFKC", word).casefold()


def find_word_spans(text: str) -> list[Span]:
    """Return the span of each word in `text`, in the order of `MatchAnalyzer.encode_text`."""
    return [match.span() for match in WORD_PATTERN.finditer(text)]


def _split_words(text: str) -> list[str]:
    return [
        _ANY_NUMBER if word[0].isdecimal() else fold_case(word)
        for word in WORD_PATTERN.findall(text)
    ]


def _count_difference_types(first: str, second: str) -> int:
    """Return how many of four attributes differ between `first` and `second`.

    The attributes are numbers, punctuation, case and whitespace.
    """

    def extract_attributes(text: str) -> tuple[list[str], ...]:
        masked_text = _NUMBER.sub(_ANY_NUMBER, text)
        return (
            _NUMBER.findall(text),
            _PUNCTUATION.findall(masked_text),
            WORD_PATTERN.findall(masked_text),
            _SPACES.findall(masked_text),
        )

    return sum(
        first_values != second_values
        for first_values, second_values in zip(
            extract_attributes(first), extract_attributes(second), strict=True
        )
    )
