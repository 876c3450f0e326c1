"""Locale-aware parsing and formatting of numbers in text."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex
from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

from cat_engine.drafts import Span

_GROUP_SEPARATORS = " \u00a0\u202f\u2009'’"
_NUMBER_PATTERN = regex.compile(
    rf"(?<![\d.,])\d{{1,3}}(?:[{_GROUP_SEPARATORS}]\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,٫٬]\d+)*"
)
_GROUPED_PATTERN = regex.compile(
    r"(?!0)(?:\d{1,3}(?:(\D)\d{3})(?:\1\d{3})*|\d{1,2}(?:,\d\d)+,\d{3})"
)
_DIGITS_PATTERN = regex.compile(r"\d+")
_MAX_SPELLED_OUT_VALUE = 1000
_MAX_PLURAL_DIGITS = 12


class NumberFormat(NamedTuple):
    decimal_separator: str
    group_separator: str


class Number(NamedTuple):
    span: Span
    text: str
    value: Decimal | None  # None for a version, date or list, such as 1.2.3

    @property
    def digit_groups(self) -> list[str]:
        """The digit sequences of `text`, for matching it as several separate numbers."""
        return _DIGITS_PATTERN.findall(self.text)

    @property
    def comparison_key(self) -> Decimal | str:
        """A locale-independent key: `value`, or `text` if `value` is None."""
        return self.text if self.value is None else self.value


@cache
def get_locale(language: str) -> Locale | None:
    try:
        return Locale.parse(language.replace("-", "_"))
    except UnknownLocaleError, ValueError:
        parent_language, _, _ = language.rpartition("-")
        return get_locale(parent_language) if parent_language else None


@cache
def get_number_format(language: str) -> NumberFormat:
    """Return the CLDR separators of `language`, or the English separators if `language` is
    unknown.
    """
    if locale := get_locale(language):
        return NumberFormat(get_decimal_symbol(locale), get_group_symbol(locale))
    return NumberFormat(".", ",")


def get_plural_category(number: Number, source_lang: str, target_lang: str) -> str:
    """Return the CLDR plural category in `target_lang` of `number`, written in `source_lang`."""
    integer_part, fraction = _split_number(number.text, get_number_format(source_lang)) or ("0", "")
    # The rules count visible decimals (1 day, 1.0 days), and no digits beyond the millions.
    digits = "".join(_DIGITS_PATTERN.findall(integer_part))[-_MAX_PLURAL_DIGITS:]
    value = Decimal(f"{digits}.{fraction[:_MAX_PLURAL_DIGITS]}")
    return str((get_locale(target_lang) or Locale("en")).plural_form(value))


def find_numbers(text: str, language: str) -> Iterator[Number]:
    """Yield the numbers in `text`. `language` only resolves ambiguous cases such as 1,000."""
    for match in _NUMBER_PATTERN.finditer(text):
        yield Number(
            match.span(), match.group(), _parse_value(match.group(), get_number_format(language))
        )


def localize_number(number: Number, source_lang: str, target_lang: str, example: str = "") -> str:
    """Format `number` for `target_lang`, with the digits and separators of `example` if given."""
    integer_part, fraction = _split_number(number.text, get_number_format(source_lang)) or (
        number.text,
        "",
    )
    if number.value is None:
        return number.text
    decimal, group = get_number_format(target_lang)
    if example_parts := _split_number(example, get_number_format(target_lang)):
        group = next(
            (character for character in example_parts[0] if not character.isdecimal()), group
        )
        decimal = example[len(example_parts[0])] if example_parts[1] else decimal
    groups = _DIGITS_PATTERN.findall(integer_part)
    if len(groups) > 1:
        groups = _regroup_digits("".join(groups), target_lang)
    formatted = group.join(groups) + (decimal + fraction if fraction else "")
    zero_code_point = ord(example[0]) - int(example[0]) if example else ord("0")
    return "".join(
        chr(zero_code_point + int(character)) if character.isdecimal() else character
        for character in formatted
    )


def is_spelled_out(number: Number, text: str, language: str) -> bool:
    """Return whether `text` contains the integer `number` in words, possibly inflected."""
    from icu4py.messageformat import MessageFormat  # deferred: most segments need neither import

    from cat_tool.core.languages import is_unspaced

    if number.value is None or number.value > _MAX_SPELLED_OUT_VALUE or number.value % 1:
        return False
    word = MessageFormat("{n,spellout}", language).format({"n": int(number.value)})
    word = word.replace("\u00ad", "")
    if is_unspaced(language):
        return word in text
    stem = word[:-1] if len(word) > (2 if number.value == 1 else 4) else word
    max_suffix_length = 3 if stem != word or number.value == 1 else 0
    return bool(regex.search(rf"(?i)\b{regex.escape(stem)}\w{{0,{max_suffix_length}}}\b", text))


def _regroup_digits(digits: str, language: str) -> list[str]:
    """Split `digits` into the groups of `language`: 1,500,000 is 15,00,000 in Hindi."""
    locale = get_locale(language) or Locale("en")
    last_size, size = locale.decimal_formats[None].grouping
    ends = [*range(len(digits) - last_size, 0, -size)][::-1]
    return [digits[start:end] for start, end in pairwise([0, *ends, len(digits)])]


def _parse_value(text: str, number_format: NumberFormat) -> Decimal | None:
    if parts := _split_number(text, number_format):
        return Decimal(f"{''.join(_DIGITS_PATTERN.findall(parts[0]))}.{parts[1] or 0}")
    return None


def _split_number(text: str, number_format: NumberFormat) -> tuple[str, str] | None:
    """Return the integer part (with group separators) and the fraction digits of `text`, or None
    if it is invalid in `number_format`.
    """
    if text.isdecimal():
        return text, ""
    separators = [character for character in text if not character.isdecimal()]
    if not separators:
        return None
    if _GROUPED_PATTERN.fullmatch(text) and separators not in (
        [number_format.decimal_separator],
        ["٫"],
    ):
        return text, ""
    integer_part, _, fraction = text.rpartition(separators[-1])
    if separators[-1] not in separators[:-1] and (
        integer_part.isdecimal() or _GROUPED_PATTERN.fullmatch(integer_part)
    ):
        return integer_part, fraction
    return None
