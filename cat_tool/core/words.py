"""Tokenization of plain text, and the word count used for billing."""

from collections.abc import Iterator

import regex

from cat_engine.text.scripts import UNSPACED_SCRIPTS

_UNSPACED_LETTER_PATTERN = regex.compile(
    rf"[[{UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{Nl}}]]\p{{M}}*", regex.V1
)
_TOKEN_PATTERN = regex.compile(rf"[\w--[{UNSPACED_SCRIPTS}]]+|\S\p{{M}}*", regex.V1)


def find_tokens(text: str) -> Iterator[regex.Match[str]]:
    """Yield the tokens of `text`: words, punctuation marks, and single letters of unspaced
    scripts.
    """
    return _TOKEN_PATTERN.finditer(text)


def count_words(text: str) -> int:
    """Count the space-delimited words and unspaced-script letters in `text`, not punctuation."""
    letter_count = 0
    if not text.isascii():
        text, letter_count = _UNSPACED_LETTER_PATTERN.subn(" ", text)
    return letter_count + sum(
        word.isalnum() or any(map(str.isalnum, word)) for word in text.split()
    )
