"""Statistical, language-independent extraction of term candidates."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from cat_engine.text.tokens import Token, TokenKind, tokenize_text

_MAX_TERM_WORDS = 4
_HIRAGANA_PATTERN = regex.compile(r"\p{Hiragana}+")  # Japanese particles and inflections
_SENTENCE_END_PATTERN = regex.compile(r"$|[.,!?](?!\S)|[。、]")
_MAX_FUNCTION_WORD_LENGTH = 6


class TermCandidate(NamedTuple):
    text: str
    segment_count: int  # distinct segments that contain `text`


class TermExtractor:
    """Ranks recurring phrases. Call `add_document`, `add_memory`, then `rank_candidates`."""

    def __init__(self) -> None:
        self._document_counts: Counter[str] = Counter()
        self._memory_counts: Counter[str] = Counter()
        self._surface_forms: dict[str, str] = {}
        self._words: dict[str, tuple[str, ...]] = {}
        self._word_counts: Counter[str] = Counter()
        self._sentence_final_counts: Counter[str] = Counter()
        self._capitalized_counts: Counter[str] = Counter()  # excluding the first word of a run
        self._bigram_counts: Counter[tuple[str, str]] = Counter()
        self._max_bigram_counts: Counter[str] = Counter()
        self._total_word_count = 0

    def add_document(self, sources: Iterable[str]) -> None:
        for source in sources:
            phrases = dict(self._extract_phrases(source))
            self._document_counts.update(map(str.lower, phrases))
            for phrase, words in phrases.items():
                key = phrase.lower()
                self._words.setdefault(key, words)
                if phrase == key or key not in self._surface_forms:
                    self._surface_forms[key] = phrase

    def add_memory(self, sources: Iterable[str]) -> None:
        for source in sources:
            phrases = {phrase.lower() for phrase, _ in self._extract_phrases(source)}
            self._memory_counts.update(
                phrase for phrase in phrases if phrase in self._document_counts
            )

    def rank_candidates(self) -> Iterator[TermCandidate]:
        """Yield candidates by descending score. Occurrences in a longer candidate do not count."""
        for (word, next_word), count in self._bigram_counts.items():
            if len(next_word.encode()) > 3 and count > self._max_bigram_counts[word]:
                self._max_bigram_counts[word] = count
        counts = {
            key: count for key, count in self._document_counts.items() if self._is_candidate(key)
        }
        nested_counts: Counter[tuple[str, ...]] = Counter()
        for key, count in counts.items():
            words = self._words[key]
            for part in words[1:], words[:-1]:
                nested_counts[part] = max(nested_counts[part], count)
        has_capitalized_nouns = self._capitalized_counts.total() > self._total_word_count / 5
        scores = {
            key: (count - nested_counts[self._words[key]])
            * self._compute_weight(key, has_capitalized_nouns)
            for key, count in counts.items()
        }
        for key in sorted(scores, key=lambda key: (-scores[key], key)):
            if scores[key] > 0:
                yield TermCandidate(self._surface_forms[key], counts[key])

    def _extract_phrases(self, text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        for run in _split_word_runs(text):
            words = tuple(token.text.lower() for token in run)
            self._word_counts.update(words)
            self._bigram_counts.update(pairwise(words))
            self._sentence_final_counts[words[-1]] += bool(
                _SENTENCE_END_PATTERN.match(text, run[-1].end)
            )
            self._capitalized_counts.update(
                token.text.lower() for token in run[1:] if token.text.istitle()
            )
            self._total_word_count += len(words)
            for first in range(len(run)):
                for last in range(first, min(len(run), first + _MAX_TERM_WORDS)):
                    yield text[run[first].start : run[last].end], words[first : last + 1]

    def _is_candidate(self, key: str) -> bool:
        words, count = self._words[key], self._document_counts[key]
        if count < 2 and (len(words) == 1 or self._memory_counts[key] < 2):
            return False
        if self._is_function_word(words[0]) or self._is_function_word(words[-1]):
            return False
        # Accept "rodillo de arrastre" but not "open the cover", whose first and last words occur
        # mostly outside the phrase.
        min_word_count = min(self._word_counts[words[0]], self._word_counts[words[-1]])
        has_function_word = any(map(self._is_function_word, words))
        return not has_function_word or (
            count > 2 and 2 * (count + self._memory_counts[key]) > min_word_count
        )

    def _is_function_word(self, word: str) -> bool:
        """Return whether `word` is short, frequent, not collocated and rarely sentence-final."""
        byte_count, count = len(word.encode()), self._word_counts[word]
        if (
            _HIRAGANA_PATTERN.fullmatch(word)
            or byte_count <= 2
            or (byte_count == 3 and count > max(9, self._total_word_count / 300))
        ):
            return True
        is_frequent = byte_count == 3 or (count >= 4 and count > self._total_word_count / 2000)
        is_collocated = byte_count > 3 and self._max_bigram_counts[word] > 0.6 * count
        is_short = len(word) <= _MAX_FUNCTION_WORD_LENGTH
        return (
            is_short
            and is_frequent
            and not is_collocated
            and self._get_sentence_final_ratio(word) < 0.04
        )

    def _get_sentence_final_ratio(self, word: str) -> float:
        return self._sentence_final_counts[word] / self._word_counts[word]

    def _compute_weight(self, key: str, has_capitalized_nouns: bool) -> float:
        """Return a weight for the phrase `key`, mainly from the evidence that it ends with a noun.

        The evidence is capitalization if `has_capitalized_nouns`, else sentence-final position.
        """
        words = self._words[key]
        if has_capitalized_nouns:
            noun_score = self._capitalized_counts[words[-1]] / self._word_counts[words[-1]]
        else:
            noun_score = min(1.0, 0.03 + 5 * self._get_sentence_final_ratio(words[-1]))
        memory_factor = 1 + math.log1p(self._memory_counts[key]) / 4
        return noun_score * memory_factor * (3 if len(words) > 1 else 1)


def _split_word_runs(text: str) -> Iterator[list[Token]]:
    """Yield the word sequences of `text` between punctuation, numbers and codes."""

    def is_word(token: Token) -> bool:
        return token.kind in (TokenKind.WORD, TokenKind.UNSPACED)

    tokens = (token for token in tokenize_text(text) if not _is_hyphen_in_word(text, token))
    return (list(run) for is_word_run, run in groupby(tokens, is_word) if is_word_run)


def _is_hyphen_in_word(text: str, token: Token) -> bool:
    return token.text == "-" and text[token.start - 1 : token.end + 1].replace("-", "").isalpha()
