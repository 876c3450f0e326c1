"""Term recognition: finds glossary terms in text, including inflected forms."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

import regex

from cat_engine.drafts import Span
from cat_engine.matching.similarity import WORD_PATTERN, MatchAnalyzer, fold_case
from cat_engine.text.tokens import strip_accents

# Punctuation is tokenized, so "C++" differs from "C" and no term spans a comma. Hyphens separate
# tokens like spaces.
_TOKEN_PATTERN = regex.compile(rf"{WORD_PATTERN.pattern}|[^\s\p{{Pd}}\p{{Cf}}]", regex.V1)
_MAX_SUFFIX_LENGTH = 4
_MIN_COMPOUND_PART_LENGTH = 4
_TERM_CACHE_SIZE = 20_000
_STEM_CACHE_SIZE = 30_000


class Term(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def forbidden(self) -> bool: ...
    @property
    def note(self) -> str: ...


class TermHit(NamedTuple):
    span: Span
    source: str  # the glossary's form
    targets: tuple[str, ...]
    forbidden: tuple[str, ...]
    note: str
    is_inflected: bool  # whether the form in the text differs from `source`


class _Phrase(NamedTuple):
    words: list[str]
    stems: tuple[str, ...]
    spans: list[Span]
    search_text: str  # stems and case-folded words, for a fast substring test


class Glossary:
    """An index of terms by their source stems."""

    def __init__(self, terms: Iterable[Term], source_lang: str, target_lang: str) -> None:
        self._stem = lru_cache(_STEM_CACHE_SIZE)(MatchAnalyzer(source_lang).stem_word)
        parse_phrase = partial(
            _parse_phrase, stem=lru_cache(_STEM_CACHE_SIZE)(MatchAnalyzer(target_lang).stem_word)
        )
        # Cached, because a term can have many translations and occur in many segments.
        self._parse_translation = lru_cache(_TERM_CACHE_SIZE)(parse_phrase)
        self._parse_target = lru_cache(16)(parse_phrase)
        self._get_hit = lru_cache(_TERM_CACHE_SIZE)(self._create_hit)
        self._terms: dict[tuple[str, ...], list[Term]] = defaultdict(list)
        self._max_term_lengths: dict[str, int] = {}  # in words, by first stem
        self._target_words: set[str] = set()
        for term in terms:
            if not term.forbidden:
                self._target_words.update(term.target.casefold().split())
            if stems := tuple(map(self._stem, _TOKEN_PATTERN.findall(term.source))):
                self._terms[stems].append(term)
                self._max_term_lengths[stems[0]] = max(
                    len(stems), self._max_term_lengths.get(stems[0], 0)
                )

    def find_terms(self, source: str) -> list[TermHit]:
        """Return the leftmost-longest, non-overlapping term matches in `source`."""
        if not self._terms:
            return []
        phrase = _parse_phrase(source, self._stem)
        hits = []
        start = 0
        while start < len(phrase.stems):
            max_end = min(
                len(phrase.stems), start + self._max_term_lengths.get(phrase.stems[start], 0)
            )
            for end in range(max_end, start, -1):
                stems = phrase.stems[start:end]
                if stems in self._terms and (hit := self._get_hit(stems, *phrase.words[start:end])):
                    hits.append(
                        hit._replace(span=(phrase.spans[start][0], phrase.spans[end - 1][1]))
                    )
                    start = end - 1
                    break
            start += 1
        return hits

    def find_translation_spans(self, term: str, target: str, strict: bool = False) -> list[Span]:
        """Return the spans of the term translation `term` in `target`.

        Unless `strict`, a word also matches inside a compound or with an unknown suffix.
        """
        expected, actual = self._parse_translation(term), self._parse_target(target)
        if not all(map(actual.search_text.__contains__, expected.stems)):
            return []
        word_count = len(expected.stems)

        def is_match(target_index: int, term_index: int) -> bool:
            word, term_word, stem = (
                actual.words[target_index],
                expected.words[term_index],
                expected.stems[term_index],
            )
            if strict:
                return actual.stems[target_index] == stem and _is_inflected_form(word, term_word)
            if actual.stems[target_index] == stem:
                return True
            return len(stem) >= _MIN_COMPOUND_PART_LENGTH and (
                stem in fold_case(word) or stem in actual.stems[target_index]
            )

        return [
            (actual.spans[start][0], actual.spans[start + word_count - 1][1])
            for start in range(len(actual.stems) - word_count + 1 if word_count else 0)
            if all(is_match(start + term_index, term_index) for term_index in range(word_count))
        ]

    def is_approved_word(self, word: str) -> bool:
        """Return whether `word` occurs in a translation that is not forbidden."""
        return word.casefold() in self._target_words

    def _create_hit(self, stems: tuple[str, ...], *words: str) -> TermHit | None:
        """Return the hit for `words` with the span (0, 0), or None if no term matches."""
        folded = [fold_case(word) for word in words]
        candidates = [(term, _TOKEN_PATTERN.findall(term.source)) for term in self._terms[stems]]
        matches = [
            (term, term_words)
            for term, term_words in candidates
            if all(map(_is_inflected_form, words, term_words, strict=False))
        ]
        exact_matches = [
            term
            for term, term_words in matches
            if [fold_case(word) for word in term_words] == folded
        ]
        terms = exact_matches or [term for term, _ in matches]
        if not terms:
            return None
        return TermHit(
            (0, 0),
            terms[0].source,
            _deduplicate_texts(term.target for term in terms if not term.forbidden),
            _deduplicate_texts(term.target for term in terms if term.forbidden),
            "; ".join(_deduplicate_texts(term.note for term in terms)),
            is_inflected=not exact_matches,
        )


def _parse_phrase(text: str, stem: Callable[[str], str]) -> _Phrase:
    tokens = list(_TOKEN_PATTERN.finditer(text))
    words = [token.group() for token in tokens]
    stems = tuple(map(stem, words))
    search_text = " ".join([*stems, fold_case(" ".join(words))])
    return _Phrase(words, stems, [token.span() for token in tokens], search_text)


def _is_inflected_form(word: str, term_word: str) -> bool:
    """Return whether `word` equals `term_word` or is an inflection of it.

    Equal stems are not sufficient: they would match "it" to "IT" and "general" to "generator".
    """
    if term_word.isupper() and len(term_word) > 1:
        return word.startswith(term_word)
    # Inflection can add or move an accent: Blatt, Blätter; joven, jóvenes.
    word, term_word = strip_accents(fold_case(word)), strip_accents(fold_case(term_word))
    prefix_length = next(
        (
            index
            for index, (word_character, term_character) in enumerate(
                zip(word, term_word, strict=False)
            )
            if word_character != term_character
        ),
        min(len(word), len(term_word)),
    )
    return len(term_word) - prefix_length <= 2 and len(word) - prefix_length <= _MAX_SUFFIX_LENGTH


def _deduplicate_texts(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text for text in dict.fromkeys(texts) if text)
