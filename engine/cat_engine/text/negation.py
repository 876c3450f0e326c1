"""Detection of negations, and of a negation that a translation adds or drops."""

from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import regex

from cat_engine.drafts import Span
from cat_engine.text.negation_words import LEXICONS, SUBSTRING_LANGUAGES

_NEGATION_SCOPE = 24  # characters on each side of a negator
_LANGUAGE_ALIASES = {"no": "nb", "cmn": "zh"}
# A word inside an option, path or identifier, such as "--no-tune", negates nothing.
_WORD_START = r"(?<![\w/\\=]|\w\.|(?<!\w)-)(?=\w)"
_WORD_END = r"(?:(?!\w)|(?<=['’]))"


class Negations(NamedTuple):
    """The spans of a text's negation words, by their class in `NegationLexicon`."""

    primary: Sequence[Span]
    concord: Sequence[Span]
    implicit: Sequence[Span]

    @property
    def explicit(self) -> list[Span]:
        return sorted([*self.primary, *self.concord])

    @property
    def min_count(self) -> int:
        """The number of negations that a translation must express."""
        return len(self.primary) or min(len(self.concord), 1)


class PolarityChange(Enum):
    ADDED = auto()
    DROPPED = auto()


def has_negation_lexicon(language: str) -> bool:
    return _get_lexicon_key(language) in LEXICONS


def find_negations(text: str, language: str) -> Negations:
    """Return the negation words of `text`; none if `language` has no lexicon."""
    spans: dict[str | None, list[Span]] = {"primary": [], "concord": [], "implicit": []}
    if has_negation_lexicon(language):
        for match in _compile_lexicon(_get_lexicon_key(language)).finditer(text):
            spans[match.lastgroup].append(match.span())
    return Negations(*spans.values())


def compare_polarity(source: Negations, target: Negations) -> PolarityChange | None:
    """Return DROPPED if `source` has an unmatched negation, ADDED if `target` has, else None."""
    if _has_unmatched_negation(source, target):
        return PolarityChange.DROPPED
    return PolarityChange.ADDED if _has_unmatched_negation(target, source) else None


def _has_unmatched_negation(negations: Negations, other: Negations) -> bool:
    # A negated implicit word needs its own counterpart: "Desactive" is not "Do not disable".
    starts = [start for start, _ in negations.explicit]
    negated_count = sum(
        bisect_left(starts, start - _NEGATION_SCOPE) < bisect_left(starts, end + _NEGATION_SCOPE)
        for start, end in negations.implicit
    )
    return negations.min_count > len(other.explicit) + max(len(other.implicit) - negated_count, 0)


def _get_lexicon_key(language: str) -> str:
    subtag = language.replace("_", "-").partition("-")[0].lower()
    return _LANGUAGE_ALIASES.get(subtag, subtag)


@cache
def _compile_lexicon(language: str) -> regex.Pattern[str]:
    lexicon = LEXICONS[language]
    groups = (
        ("implicit", lexicon.idioms),
        ("primary", lexicon.primary),
        ("concord", lexicon.concord),
        ("implicit", lexicon.implicit),
    )
    pattern = "|".join(f"(?P<{name}>{'|'.join(items.split())})" for name, items in groups if items)
    pattern = pattern.replace("~", r"\w{0,30}").replace("_", r"\s+").replace("'", "['’]")
    if language not in SUBSTRING_LANGUAGES:
        pattern = f"{_WORD_START}(?:{pattern}){_WORD_END}"
    return regex.compile(pattern, regex.IGNORECASE)
