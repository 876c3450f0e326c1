"""Spell checking with Hunspell dictionaries and a user word list."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import regex

from cat_engine.drafts import Span
from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core.atomic import write_atomically
from cat_tool.core.hunspell_dictionaries import open_hunspell
from cat_tool.core.languages import get_primary_language
from cat_tool.core.user_profile import get_data_directory
from cat_tool.tm.glossary import Glossary

_LETTERS = r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]][\p{L}\p{M}\u00ad\u200c·]*+"
# The first alternatives consume placeholders, URLs, file names and identifiers.
_WORD = regex.compile(
    rf"(?a:{PLACEHOLDER.pattern})"
    r"| (?<!\S)(?=\S*?(?:[\d_@\\=]|://|\w\.\w\w|(?<!\w)/\w))\S++"
    rf"| (?P<word>{_LETTERS}(?:['’-]{_LETTERS})*+)",
    regex.VERBOSE | regex.V1,
)
_COMPOUND_PART = regex.compile(r"[^-]+")
_ANY_WORD = regex.compile(r"[\p{L}\p{M}]+")


class SpellChecker:
    """A Hunspell dictionary combined with the user word list for its language."""

    def __init__(self, dictionary_path: Path, language: str) -> None:
        self.dictionary_path = dictionary_path
        self._hunspell = open_hunspell(dictionary_path)
        self._word_list_path = (
            get_data_directory("spelling") / f"words-{get_primary_language(language)}.txt"
        )
        self._user_words = set(self._read_word_list())
        self._is_in_dictionary = lru_cache(maxsize=1 << 16)(self._is_valid_word)

    def find_misspellings(
        self, text: str, source: str = "", glossary: Glossary | None = None
    ) -> list[Span]:
        """Return the misspelled spans of `text`, except words in `source` or `glossary`."""
        spans = [
            span
            for span in self._find_unknown_words(text)
            if text[slice(*span)] not in self._user_words
        ]
        if not spans:
            return []
        source_words = {word.casefold() for word in _ANY_WORD.findall(source)}
        return [
            (start, end)
            for start, end in spans
            if (word := text[start:end]).casefold() not in source_words
            and word.lower() not in self._user_words
            and not (glossary and glossary.is_approved_word(word))
        ]

    def add_word(self, word: str) -> None:
        words = {*self._read_word_list(), word}
        write_atomically(
            self._word_list_path, "".join(f"{entry}\n" for entry in sorted(words)).encode()
        )
        self._user_words = words

    def _read_word_list(self) -> list[str]:
        return (
            self._word_list_path.read_text("utf-8-sig", "replace").split()
            if self._word_list_path.exists()
            else []
        )

    def _find_unknown_words(self, text: str) -> Iterator[Span]:
        for match in _WORD.finditer(text):
            word = match["word"]
            if not word or self._is_in_dictionary(word):
                continue
            next_character = text[match.end() : match.end() + 1]
            if next_character in (".", "-") and self._is_in_dictionary(word + next_character):
                continue  # an abbreviation, or the first part of a compound
            for part in _COMPOUND_PART.finditer(text, *match.span()):
                if not self._is_in_dictionary(part.group()):
                    yield part.span()

    def _is_valid_word(self, word: str) -> bool:
        if len(word) == 1 or (word[1:] != word[1:].lower() and "-" not in word):
            return True  # a letter, an acronym or a CamelCase name
        normalized_word = unicodedata.normalize("NFC", word).replace("\u00ad", "").replace("’", "'")
        try:
            return bool(self._hunspell.spell(normalized_word))
        except UnicodeEncodeError:  # the dictionary's encoding cannot represent `word`
            return False
