"""Language-independent comparison of word forms."""

from os.path import commonprefix
from typing import NamedTuple, Protocol

from cat_engine.text.tokens import strip_accents

MIN_STEM_LENGTH = 3
MAX_ENDING_LENGTH = 3


class FormDictionary(Protocol):
    """A spelling dictionary of the target language. Words are lowercase."""

    @property
    def is_available(self) -> bool: ...

    def find_lemmas(self, word: str) -> frozenset[str]:
        """Return the lemmas of `word`, or an empty set if `word` is misspelled."""

    def list_forms(self, word: str) -> list[str]:
        """Return the words that share a lemma with `word`, sorted."""


class SuffixRule(NamedTuple):
    """Replaces the ending `old` with `new`."""

    old: str
    new: str

    @classmethod
    def from_forms(cls, word: str, form: str) -> SuffixRule:
        length = count_common_prefix(word, form)
        return cls(word[length:], form[length:])

    def apply_to_word(self, word: str) -> str | None:
        """Return the rewritten `word`, or None if the rule does not match it."""
        if word.endswith(self.old) and len(word) > len(self.old):
            return word.removesuffix(self.old) + self.new
        return None


def count_common_prefix(first: str, second: str) -> int:
    return len(commonprefix((first, second)))  # noqa: RUF071


def count_common_suffix(first: str, second: str) -> int:
    return count_common_prefix(first[::-1], second[::-1])


def differs_only_in_ending(first: str, second: str) -> bool:
    """Return whether `first` and `second` have a common stem, ignoring accents.

    The stem has at least `MIN_STEM_LENGTH` characters, and each ending at most
    `MAX_ENDING_LENGTH`.
    """
    first, second = strip_accents(first), strip_accents(second)
    return count_common_prefix(first, second) >= max(
        MIN_STEM_LENGTH, len(first) - MAX_ENDING_LENGTH, len(second) - MAX_ENDING_LENGTH
    )
