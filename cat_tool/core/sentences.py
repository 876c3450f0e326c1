"""Sentence boundary detection and language-specific spacing between sentences."""

import unicodedata
from collections.abc import Iterator

import regex
import sentencex

from cat_tool.core import languages

# A list marker such as "2.1." or "IV." belongs to the following sentence.
_LIST_MARKER_PATTERN = regex.compile(r"\P{L}{0,40}(?:(?:\p{L}|[IVXL]{2,6}|[ivx]{2,6})[.)]\s+)?")
# A line break or tab before a capital letter separates headings, addresses and columns.
_LINE_BREAK_PATTERN = regex.compile(r"(?<![,\s])[^\S\n]*+\n\s*+(?=[\p{Lu}\p{Lo}])")
# A lowercase word, or the particle that follows a Japanese quotation.
_CONTINUATION_PATTERN = regex.compile(
    r"[\p{Ll}--\p{Georgian}]+\b|(?<=[」』])[とっをのがは]", regex.V1
)
# In Thai a space separates both sentences and clauses. These connectives indicate a clause.
_THAI_CONNECTIVES = "และ|หรือ|แต่|ซึ่ง|ที่|ว่า|เพื่อ|เพราะ|เนื่องจาก|โดย|เช่น|ได้แก่|คือ|ของ|กับ|จึง|ก็|ให้|ใน|จาก"
_THAI_SPACE_PATTERN = regex.compile(
    rf"(?<=\p{{Thai}})(?<![ๆฯ๐-๙]|{_THAI_CONNECTIVES}) +(?=[ก-ฮเ-ไ])"
    rf"(?!{_THAI_CONNECTIVES}|แล้ว|จะ|พร้อม|เป็น)"
)
_THAI_FINAL_PARTICLES = ("ครับ", "ค่ะ", "คะ")
_MIN_THAI_SENTENCE_LENGTH = 25  # characters
_CLOSING_QUOTES = "”’\"')…"


def find_sentence_starts(text: str, language: str) -> list[int]:
    """Return the start offset in `text` of each sentence except the first."""
    candidates = {
        *_find_rule_boundaries(text, language),
        *(line.end() for line in _LINE_BREAK_PATTERN.finditer(text)),
    }
    if languages.get_script(language) == "Thai":
        candidates.update(_find_thai_boundaries(text))
    starts = [0]
    for position in sorted(candidates):
        if not _LIST_MARKER_PATTERN.fullmatch(text, starts[-1], position):
            starts.append(position)
    return starts[1:]


def _find_rule_boundaries(text: str, language: str) -> Iterator[int]:
    position = 0
    for sentence in sentencex.segment(languages.get_primary_language(language), text)[:-1]:
        position = text.find(sentence, position) + len(sentence)
        if _is_boundary(text, position):
            yield position


def _find_thai_boundaries(text: str) -> Iterator[int]:
    start = 0
    for space in _THAI_SPACE_PATTERN.finditer(text):
        shorter_length = min(space.start() - start, len(text) - space.end())
        if shorter_length >= _MIN_THAI_SENTENCE_LENGTH or text.endswith(
            _THAI_FINAL_PARTICLES, 0, space.start()
        ):
            start = space.end()
            yield start


def _is_boundary(text: str, position: int) -> bool:
    previous_character = text[position - 1]
    if previous_character.isascii() and not previous_character.isspace():  # as in "ASP.NET"
        return text[position : position + 1].isspace() or _is_wide(text[position : position + 1])
    return text.endswith("\n\n", 0, position) or not _CONTINUATION_PATTERN.match(text, position)


def get_sentence_separator(
    separator: str, sources: tuple[str, str], targets: tuple[str, str], language: str
) -> str:
    """Return the whitespace between `targets`, given the `separator` between `sources`.

    No space follows full-width Chinese and Japanese punctuation.
    """
    if sources == targets:
        return separator
    if _has_wide_ending(targets[0]):
        return (
            separator.strip(" ")
            if languages.is_unspaced(language) and "\n" not in separator
            else separator
        )
    was_unspaced = _has_wide_ending(sources[0]) or _is_wide(sources[1][:1])
    if was_unspaced and not separator.strip("\u3000") and not _is_wide(targets[1][:1]):
        return " "
    return separator


def _has_wide_ending(text: str) -> bool:
    return _is_wide(text.rstrip(_CLOSING_QUOTES)[-1:])


def _is_wide(character: str) -> bool:
    return bool(character) and unicodedata.east_asian_width(character) in ("W", "F", "H")
