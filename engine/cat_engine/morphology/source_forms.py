"""Decides which source words may be forms of one lemma."""

from collections.abc import Callable
from functools import lru_cache

from cat_engine.matching.similarity import MatchAnalyzer
from cat_engine.text.word_forms import MIN_STEM_LENGTH, differs_only_in_ending


def create_stemmer(analyzer: MatchAnalyzer) -> Callable[[str], str]:
    """Return the cached stemming function of `analyzer`.

    If the language has no stemmer, a stem is the first `MIN_STEM_LENGTH` characters.
    """
    return lru_cache(1 << 16)(
        analyzer.stem_word if analyzer.has_stemmer else lambda word: word[:MIN_STEM_LENGTH]
    )


def are_possible_forms(first: str, second: str, get_stem: Callable[[str], str]) -> bool:
    """Return whether `first` and `second` share a stem or differ by one appended letter.

    Stemmers do not handle some forms, such as "menus".
    """
    is_related = get_stem(first) == get_stem(second) or first == second[:-1] or second == first[:-1]
    return is_related and differs_only_in_ending(first, second)
