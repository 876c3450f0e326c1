"""Classification of a number as a quantity, which is localized, or an identifier, which is not."""

from enum import Enum, auto

import regex

from cat_engine.text.scripts import UNSPACED_SCRIPTS
from cat_tool.core.numbers import Number, get_number_format

CURRENCY_SYMBOL = r"(?:(?<![A-Za-z])[A-Z]{1,2}(?=\$))?\p{Sc}"
_CONTEXT_LENGTH = 60  # characters on each side
_LETTER = rf"[\p{{L}}_--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]"
_UNIT = (
    r"[%‰°℃℉×\p{Sc}]|(?:[kcdmµμn]?(?:[mglLsVAW]|mol)|[kKMGT]i?[Bb]|[kMG]?(?:Hz|Pa|Wh?|bps|bit)"
    r"|m?Ah|min|h|Nm|dB|dpi|px|pt|em|rpm|psi|bar|lbs?|oz|ft|mph|mcg|IU|USD|EUR|GBP|CHF"
    r"|(?:inch|hour|minute|second|day|week|month|year|time|percent|degree|point|pixel|mile|ton"
    r"|pound|dollar|euro|volt|watt|[mb]illion|\w*(?:met[er]{2}|lit[er]{2}|gram|byte))(?:e?s)?)\b"
)
_FOLLOWING_UNIT = regex.compile(rf"(?:\s?(?:[-–x]|to|and|or|by)\s?[\d.,]+)?[\s-]?(?:{_UNIT})")
_PRECEDING_CURRENCY = regex.compile(r"(?r)(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF))\s?$")
_LABEL = (
    r"(?i:§|\b(?:versi[oó]n\w*|release|v|ver|rev|revision|build|update|(?:sub)?section|sec|chapter"
    r"|clause|paragraph|article|art|annex|appendix|fig|figure|table|example|step|item|rule|part|no"
    r"|exercise|equation|listing|kernel|firmware|see)s?\b\.?)"
)
_ENUMERATION = r"(?:[\d.]+(?:\s?[,–-]\s?|,?\s(?:and|or|to|through)\s))*"
_PRECEDING_LABEL = regex.compile(rf"{_LABEL}[\s:(]*{_ENUMERATION}$")
# A product name: capitalized within a sentence, or in capitals.
_PRECEDING_NAME = regex.compile(
    rf"(?:(?<=[^.!?:\s]\s|[(“\"])\p{{Lu}}|\b\w+\p{{Lu}})[\w+]*(?:\.\w+)?\s{_ENUMERATION}$"
)
_PRECEDING_INITIAL_WORD = regex.compile(rf"\b\p{{Lu}}\w+\s{_ENUMERATION}$")
_QUANTITY_INTRODUCER = regex.compile(
    r"(?i)\b(?:add|take|use|wait|give|mix|enter|type|about|around|approximately|only|over|under"
    r"|total|weight|length|width|height|default|maximum|minimum|between|by|equals?|returns)"
    rf":?\s{_ENUMERATION}$|\b(?:set|values?|rat(?:e|io)|factor|average|range|price|costs?)\b[^.]*"
    rf"{_ENUMERATION}$"
)
_QUANTITY_FORM = regex.compile(r"0\.\d+|\d+\.(?:\d{3,}|\d?00)")
_FOLLOWING_PLURAL = regex.compile(r"\s(?!(?:was|has|does|this|its)\b)\p{Ll}{2,}s\b")
_PRECEDING_ARTICLE = regex.compile(r"(?i)\b(?:the|an?)\s(?:\w+\s)?$")
_VERSION_CONTEXT = regex.compile(
    r"(?i)\b(?:versions?|releases?|kernels?|upgrad\w+|or (?:later|newer|higher|earlier|older))\b"
)
_PRECEDING_CODE = regex.compile(
    rf"(?:{_LETTER}[-/:@]?|\b\p{{Lu}}\.|\S=|[\\#^]|\w[(\[][^()\[\]]*|(?:://|\s--?[a-z])\S*|[<>=]=\s?)$",
    regex.V1,
)
_FOLLOWING_CODE = regex.compile(rf"\.?{_LETTER}|[/\\]{_LETTER}|-\d+-", regex.V1)
_FOLLOWING_TITLE = regex.compile(r"[.)]?\s*$|[.)]?\s+\p{Lu}|[.)]\s")
_FOLLOWING_MERIDIEM = regex.compile(r"(?i)\s?[ap]\.?m\b")
_OCTETS = regex.compile(r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]\d?)(?:[.,]|$)){3,4}")


class NumberRole(Enum):
    QUANTITY = auto()
    IDENTIFIER = auto()  # a version, section number, address or part of code
    AMBIGUOUS = auto()


def classify_number(number: Number, text: str, language: str) -> NumberRole:
    """Return the role of `number`, which has a separator, from its context in `text`."""
    start, end = number.span
    before = text[max(start - _CONTEXT_LENGTH, 0) : start]
    after = text[end : end + _CONTEXT_LENGTH]
    if number.value is None or ("`" in after and before.count("`") % 2):
        return NumberRole.IDENTIFIER
    has_unit = _FOLLOWING_UNIT.match(after)
    if _PRECEDING_CURRENCY.search(before):
        return NumberRole.QUANTITY
    if _PRECEDING_CODE.search(before) and not (has_unit and regex.search(r"\dx$", before)):
        return NumberRole.IDENTIFIER
    is_dotted = regex.fullmatch(r"\d+\.\d+", number.text)
    if is_dotted and _PRECEDING_LABEL.search(before):
        return NumberRole.IDENTIFIER
    if has_unit:
        return NumberRole.QUANTITY
    if _FOLLOWING_CODE.match(after) or _OCTETS.fullmatch(number.text):
        return NumberRole.IDENTIFIER
    if not is_dotted:
        return NumberRole.QUANTITY
    if get_number_format(language).decimal_separator != ".":
        is_grouped = len(number.digit_groups[1]) == 3
        return NumberRole.QUANTITY if is_grouped else NumberRole.IDENTIFIER
    return _classify_decimal(number, before, after)


def _classify_decimal(number: Number, before: str, after: str) -> NumberRole:
    is_heading = not before.strip() and _FOLLOWING_TITLE.match(after)
    if is_heading and not after.strip():  # a table cell, or a section number
        return NumberRole.AMBIGUOUS
    if is_heading or _PRECEDING_NAME.search(before) or _FOLLOWING_MERIDIEM.match(after):
        return NumberRole.IDENTIFIER
    if _VERSION_CONTEXT.search(f"{before} {after}"):
        return NumberRole.AMBIGUOUS
    if _QUANTITY_INTRODUCER.search(before):
        return NumberRole.QUANTITY
    if _PRECEDING_INITIAL_WORD.search(before):
        return NumberRole.AMBIGUOUS  # "Python 3.14", or "Pour 2.5 cups"
    is_counted = _FOLLOWING_PLURAL.match(after) and not _PRECEDING_ARTICLE.search(before)
    has_quantity_form = _QUANTITY_FORM.fullmatch(number.text)
    return NumberRole.QUANTITY if is_counted or has_quantity_form else NumberRole.AMBIGUOUS
