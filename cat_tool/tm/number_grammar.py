"""Checks that the words around a number stay grammatical when its value changes."""

from typing import NamedTuple, Self

import regex

from cat_engine.text.scripts import UNSPACED_SCRIPTS
from cat_tool.core.languages import get_primary_language
from cat_tool.core.numbers import Number, get_plural_category

_CONTEXT_LENGTH = 24  # characters on each side
_PRECEDING_WORD = regex.compile(r"(?r)([\p{L}\p{M}]+['’]?)[\s.#]*$")
_FOLLOWING_WORD = regex.compile(r"[\s)]*([\p{L}\p{M}]+)")
# An ordinal or case ending: 1er, 5'te, 5-ös, 5:ssä, and Korean particles that follow the sound.
_SUFFIX = regex.compile(
    rf"(?:[-'’:.]?[\p{{L}}--[{UNSPACED_SCRIPTS}\p{{Hangul}}ºª]]+|[은는이가을를과와으로])", regex.V1
)
_ORDINAL_SUFFIXES = frozenset({"st", "nd", "rd", "th", "e", "er", "re"})
_MERIDIEM = regex.compile(r"(?i)(?::\d\d)?\s*[ap]\.?\s?m\b")
_UNIT_SYMBOLS = regex.compile(
    r"[kcmµn]?[mglLsVAW]|[kMGT]i?[Bb]|[kMG]?(?:Hz|Pa|Wh|bps)|mAh|min|h|N|Nm|dB|dpi|px|pt|rpm|psi"
    r"|lb|oz|ft|USD|EUR|GBP|CHF|[кмс]?[мгл]|[КМГТ]Б|к?Вт|мин"
)
# English nouns after which a number identifies and does not count, so nothing agrees with it.
_LABELS = regex.compile(
    r"page|step|fig|figure|table|chapter|section|version|line|row|column|level|option|error|code"
    r"|tray|slot|port|channel|room|item|part|no|number|article|paragraph|appendix|slide|button"
)
# Articles whose form depends on how the number is pronounced: "an 8", "az 5", "l'11".
_PHONETIC_ARTICLES = {
    "en": {"a", "an"},
    "hu": {"a", "az"},
    "it": {"il", "un", "del", "al", "dal", "nel", "sul"},
    "ca": {"el", "del", "al"},
}


class Occurrence(NamedTuple):
    """A number in one run of a tagged text, with the plain text around it."""

    number: Number
    piece_index: int
    preceding_text: str
    following_text: str

    @classmethod
    def from_text(cls, number: Number, piece_index: int, plain_text: str, run_offset: int) -> Self:
        start, end = (run_offset + offset for offset in number.span)
        preceding_text = plain_text[max(0, start - _CONTEXT_LENGTH) : start]
        return cls(number, piece_index, preceding_text, plain_text[end : end + _CONTEXT_LENGTH])


def can_replace_number(
    old: Occurrence, translated: Occurrence, new: Number, source_lang: str, target_lang: str
) -> bool:
    """Return whether `new` can replace `translated`, the target of `old`, with no other edit."""
    if _MERIDIEM.match(old.following_text) and not _MERIDIEM.match(translated.following_text):
        return False  # converted to another clock
    if _has_dependent_affix(old, translated, target_lang):
        return False
    if old.number.value is None or new.value is None:
        return True
    if is_label(old) or is_label(translated) or _has_unit_symbol(translated):
        return True
    old_category, new_category = (
        get_plural_category(number, source_lang, target_lang) for number in (old.number, new)
    )
    return old_category == new_category or _is_isolated(translated)


def is_label(occurrence: Occurrence) -> bool:
    return bool(_LABELS.fullmatch(_get_preceding_word(occurrence)))


def _has_dependent_affix(old: Occurrence, translated: Occurrence, target_lang: str) -> bool:
    word = _get_preceding_word(translated)
    if word.endswith(("'", "’")) or word in _PHONETIC_ARTICLES.get(
        get_primary_language(target_lang), ()
    ):
        return True
    suffix = _SUFFIX.match(translated.following_text)
    if not suffix or _UNIT_SYMBOLS.fullmatch(suffix[0]):
        return False
    # A suffix that the source has too is part of a name, as in "3D".
    return suffix[0] in _ORDINAL_SUFFIXES or not old.following_text.startswith(suffix[0])


def _has_unit_symbol(occurrence: Occurrence) -> bool:
    if occurrence.following_text.lstrip().startswith(("%", "°", "€", "$", "£")):
        return True
    word = _FOLLOWING_WORD.match(occurrence.following_text)
    return bool(word and _UNIT_SYMBOLS.fullmatch(word[1]))


def _is_isolated(occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is adjacent to no word, as in "Total: 1" or a date."""
    if _FOLLOWING_WORD.match(occurrence.following_text):
        return False
    is_date_part = "/" in (occurrence.preceding_text[-1:], occurrence.following_text[:1])
    return is_date_part or not _get_preceding_word(occurrence)


def _get_preceding_word(occurrence: Occurrence) -> str:
    word = _PRECEDING_WORD.search(occurrence.preceding_text)
    return word[1].casefold() if word else ""
