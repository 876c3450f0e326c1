"""Language-independent tokenization with character offsets."""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import regex

from cat_engine.text.scripts import UNSPACED_SCRIPTS


class TokenKind(IntEnum):
    """The class of a token. The first four are literals, which the decoder copies verbatim.

    The member names are also the group names in the pattern `_TOKEN`.
    """

    NUMBER = 0
    PLACEHOLDER = 1
    ADDRESS = 2
    BREAK = 3
    WORD = 4
    UNSPACED = 5  # a word of a script that is written without spaces
    MARK = 6

    @property
    def is_literal(self) -> bool:
        return self < TokenKind.WORD


class Token(NamedTuple):
    text: str
    start: int
    end: int
    kind: TokenKind


PLACEHOLDER = regex.compile(
    r"""
      %(?:\(\w+\)|\d+\$)?[-+\#0]*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[zjtL])?[a-zA-Z@](?![a-zA-Z])
    | %[A-Z][A-Z_0-9]+%? | %[a-z_]+% | %L?\d+ | (?<!\d)%[sd]
    | \{\{[^{}]{0,60}\}\} | [$%\#]?\{[\w.:!,\#<>+\[\]-]*\}
    | \$\(\w+\) | \$[A-Za-z_]\w*\$? | &\#?\w+; | \\[nt]
    | </?[a-z]{1,8}/?>
    """,
    regex.VERBOSE | regex.ASCII,
)

_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_LETTER = rf"[\w--{_UNSPACED}]"
_NAME = rf"[{_LETTER}.+*~-]*[{_LETTER}*]"
_ADDRESS = rf"""
      (?:[a-z]{{2,12}}://|www\.)[[!-~{_LETTER}]--["<>]]*[{_LETTER}/]
    | [{_LETTER}.+-]{{1,64}}@{_NAME}
    | (?<![\w<)])(?:~|\.\.?)?(?:/{_NAME})+/?
    | (?:[A-Za-z]:|\\)(?:\\{_NAME})+\\?
    | (?<![\w-])--?[a-zA-Z][a-zA-Z0-9-]*
    | (?:[{_LETTER}-]{{1,64}}/){{0,8}}[{_LETTER}-]{{2,64}}(?:\.[a-z][a-z0-9]{{0,7}})+(?!{_LETTER})
    | [A-Z]{{1,6}}-\d[A-Z0-9]*(?!{_LETTER}) | [a-zA-Z]{{1,8}}\d+(?:\.\d+)+
    | (?<![\w.])\.[a-z]{_LETTER}+
    | [a-zA-Z0-9]*_[a-zA-Z0-9_]*[a-zA-Z0-9](?!{_LETTER})
"""
_TOKEN = regex.compile(
    rf"""
      (?P<BREAK>[ ]{{0,8}}[\n\r\t\u2028\u2029]\s*)
    | (?P<PLACEHOLDER>(?a:{PLACEHOLDER.pattern}))
    | (?P<NUMBER>\d++(?:[.,:/\u00a0\u202f]\d++)*+(?!{_LETTER}))
    | (?P<ADDRESS>{_ADDRESS})
    | (?P<WORD>{_LETTER}{{1,2}}['’](?={_LETTER}{{2}}) | (?<={_LETTER})['’]{_LETTER}+ | {_LETTER}+)
    | (?P<UNSPACED>{_UNSPACED}+)
    | (?P<MARK>\.\.\.|->|(?=\S)\X)
    """,
    regex.VERBOSE | regex.VERSION1,
)

# Whitespace and the text up to the next. No token crosses a chunk, so chunks can be cached.
CHUNK = regex.compile(r"\s*+(?:[^\s{]++|\{\{[^{}]{0,60}\}\}|\{|(?<=\d)[\u00a0\u202f](?=\d))+")


def tokenize_text(text: str) -> list[Token]:
    return list(_iterate_tokens(text))


def strip_accents(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))


def _iterate_tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        kind = TokenKind[match.lastgroup or ""]
        start = match.start()
        for word in _segment_unspaced_text(match[0]) if kind is TokenKind.UNSPACED else (match[0],):
            yield Token(word, start, start + len(word), kind)
            start += len(word)


def _segment_unspaced_text(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker  # lazy: loads dictionaries that most texts do not need

    return list(WordBreaker(run, "und"))
