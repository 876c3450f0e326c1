"""The target language's Hunspell dictionary as a source of inflected forms."""

import codecs
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import regex

from cat_engine.text.word_forms import SuffixRule
from cat_tool.core.hunspell_dictionaries import find_dictionary, open_hunspell
from cat_tool.core.logs import log_and_suppress

_ENCODING = regex.compile(rb"^(?:\xef\xbb\xbf)?SET\s+(?:microsoft-)?([\w-]+)", regex.MULTILINE)
_SUFFIX_ENTRY = regex.compile(r"^SFX\h+\S+\h+(\S+)\h+([^\s/]+)", regex.MULTILINE)
_DEFAULT_ENCODING = "latin-1"


class HunspellForms:
    """A `FormDictionary` that loads its files lazily, and is empty if they are missing."""

    def __init__(self, language: str) -> None:
        self._language = language
        self.find_lemmas = lru_cache(1 << 12)(self._find_lemmas)
        self.list_forms = lru_cache(1 << 10)(self._list_forms)

    @property
    def is_available(self) -> bool:
        return self._hunspell is not None

    def _list_forms(self, word: str) -> list[str]:
        """Apply each suffix rule to each lemma of `word`; return the forms that stem back to
        their lemma.
        """
        return sorted(
            {
                form
                for lemma in self._find_lemmas(word)
                for form in {lemma, *(rule.apply_to_word(lemma) for rule in self._suffix_rules)}
                if form and form.isalpha() and lemma in self._find_lemmas(form)
            }
        )

    def _find_lemmas(self, word: str) -> frozenset[str]:
        # Capitalized, because Hunspell rejects a German noun in lowercase.
        word = word.capitalize()
        try:
            if self._hunspell is None or not self._hunspell.spell(word):
                return frozenset()
            return frozenset(map(str.lower, self._hunspell.stem(word) or [word]))
        except UnicodeError:  # the dictionary's encoding cannot represent `word`
            return frozenset()

    @cached_property
    def _path(self) -> Path | None:
        return find_dictionary(self._language)

    @cached_property
    def _hunspell(self) -> Any:
        with log_and_suppress(OSError):
            return self._path and open_hunspell(self._path)
        return None

    @cached_property
    def _suffix_rules(self) -> set[SuffixRule]:
        with log_and_suppress(OSError):
            if self._path:
                return parse_suffix_rules(self._path.with_suffix(".aff").read_bytes())
        return set()


def parse_suffix_rules(affix_data: bytes) -> set[SuffixRule]:
    """Return the distinct suffix rules in `affix_data`, the content of a .aff file, without
    their flags and conditions.
    """
    match = _ENCODING.search(affix_data)
    try:
        encoding = codecs.lookup(match[1].decode("latin-1")).name if match else _DEFAULT_ENCODING
    except LookupError:
        encoding = _DEFAULT_ENCODING
    return {
        SuffixRule(*("" if ending == "0" else ending.lower() for ending in endings))
        for endings in _SUFFIX_ENTRY.findall(affix_data.decode(encoding, "replace"))
        if not (endings[0] in ("Y", "N") and endings[1].isdecimal())  # the header of a rule group
    }
