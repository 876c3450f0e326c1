"""Conversion of a draft's numbers, currency amounts and dates to the target locale's format."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import regex
from babel import Locale

from cat_engine.drafts import Span
from cat_tool.core import dates
from cat_tool.core.number_comparison import mask_placeholders, mask_spans
from cat_tool.core.number_roles import CURRENCY_SYMBOL, NumberRole, classify_number
from cat_tool.core.numbers import Number, find_numbers, get_locale, localize_number
from cat_tool.core.text_edits import TextEdit

SCALE_WORD = regex.compile(r"(?i)\s?(?:[kmb]|bn|mio|mrd|mil|thousand|(?:m|b|tr)il[lhij]\w+)\b")
_PRECEDING_SYMBOL = regex.compile(rf"(?r)({CURRENCY_SYMBOL})\s?")
_FOLLOWING_SYMBOL = regex.compile(rf"\s?({CURRENCY_SYMBOL})(?!\s?\d)")
_AMOUNT_CONTINUATION = regex.compile(r"[A-Za-z_]|[-–]\d")
_ISO_DATE = regex.compile(r"\d{4}-")


class SourceLiteral(NamedTuple):
    """A number or numeric date of the source."""

    span: Span
    text: str
    localized_text: str
    is_ambiguous: bool = False


class Localization(NamedTuple):
    edits: list[TextEdit]
    ambiguous_spans: list[Span]  # in the unedited target


def find_source_literals(source: str, source_lang: str, target_lang: str) -> list[SourceLiteral]:
    """Return the numeric dates and numbers of `source`, with their localized text."""
    locale = get_locale(target_lang)
    if not locale or not get_locale(source_lang):
        return []
    source = mask_placeholders(source)
    literals = [
        SourceLiteral(match.span, match.text, dates.format_numeric_date(match.value, locale))
        if match.value and not _ISO_DATE.match(match.text)
        else SourceLiteral(match.span, match.text, match.text, is_ambiguous=not match.value)
        for match in dates.find_numeric_dates(source, source_lang)
    ]
    source = mask_spans(source, [literal.span for literal in literals])
    for number in find_numbers(source, source_lang):
        text, role = number.text, NumberRole.QUANTITY
        if not text.isdecimal():
            role = classify_number(number, source, source_lang)
            text = localize_number(number, source_lang, target_lang)
        is_ambiguous = role is NumberRole.AMBIGUOUS and text != number.text
        localized_text = text if role is NumberRole.QUANTITY else number.text
        literals.append(SourceLiteral(number.span, number.text, localized_text, is_ambiguous))
    return literals


def localize_target(source: str, target: str, source_lang: str, target_lang: str) -> Localization:
    """Return edits that localize the `source` literals in `target` for `target_lang`."""
    result = Localization([], [])
    locale = get_locale(target_lang)
    if not locale or not (literals := find_source_literals(source, source_lang, target_lang)):
        return result
    result.edits.extend(_localize_written_dates(source, target, source_lang, target_lang, locale))
    target = mask_placeholders(target)
    literals_by_text = {literal.text: literal for literal in literals}
    localized_texts = {literal.localized_text for literal in literals}
    date_matches = list(dates.find_numeric_dates(target, source_lang))
    for match in date_matches:
        if literal := literals_by_text.get(match.text):
            if literal.is_ambiguous:
                result.ambiguous_spans.append(match.span)
            elif match.text not in localized_texts:
                result.edits.append(TextEdit(match.span, literal.localized_text))
    target = mask_spans(target, [match.span for match in date_matches])
    for number, literal in _pair_numbers(target, target_lang, literals):
        if literal.is_ambiguous:
            result.ambiguous_spans.append(number.span)
            continue
        is_identifier = literal.localized_text == literal.text
        # Keep the engine's own notation of a quantity, if it is not the source's.
        text = literal.localized_text if is_identifier or number.text == literal.text else ""
        edit = TextEdit(number.span, text or number.text)
        if _is_currency_amount(source, literal):
            edit = _position_currency_symbol(target, edit, locale)
        if edit.text != target[slice(*edit.span)]:
            result.edits.append(edit)
    return result


def _pair_numbers(
    target: str, target_lang: str, literals: list[SourceLiteral]
) -> Iterator[tuple[Number, SourceLiteral]]:
    """Pair each number in `target` with the element of `literals` that has the same digit
    groups.
    """
    literals_by_digits, numbers_by_digits = defaultdict(list), defaultdict(list)
    for literal in literals:
        literals_by_digits[tuple(regex.findall(r"\d+", literal.text))].append(literal)
    for number in find_numbers(target, target_lang):
        numbers_by_digits[tuple(number.digit_groups)].append(number)
    for digits, numbers in numbers_by_digits.items():
        if not (candidates := literals_by_digits[digits]):
            continue
        # As in "section 2.5 allows 2.5 mg": word order is the only evidence, and it is weak.
        has_conflict = len({literal.localized_text for literal in candidates}) > 1
        for index, number in enumerate(numbers):
            literal = candidates[min(index, len(candidates) - 1)]
            if has_conflict:
                yield number, literal._replace(is_ambiguous=True)
            if not has_conflict or len(numbers) == len(candidates):
                yield number, literal


def _is_currency_amount(source: str, literal: SourceLiteral) -> bool:
    """Return whether `literal` is a complete currency amount, unlike `$5 million` or `$1`.

    `$1` is treated as a variable.
    """
    start, end = literal.span
    if SCALE_WORD.match(source, end) or _AMOUNT_CONTINUATION.match(source, end):
        return False
    if symbol := _PRECEDING_SYMBOL.match(source, 0, start):
        is_cell_reference = source[: symbol.start()][-1:].isalpha() and symbol[1] == "$"
        is_cell_reference |= source[: symbol.start()].endswith("$")
        return not is_cell_reference and (symbol[0] != "$" or len(literal.text) > 1)
    return bool(_FOLLOWING_SYMBOL.match(source, end))


def _position_currency_symbol(target: str, edit: TextEdit, locale: Locale) -> TextEdit:
    """Extend `edit` over the adjacent currency symbol, and apply the pattern of `locale`."""
    start, end = edit.span
    symbol = _PRECEDING_SYMBOL.match(target, 0, start) or _FOLLOWING_SYMBOL.match(target, end)
    if not symbol:
        return edit
    pattern = locale.currency_formats["standard"]
    text = f"{pattern.prefix[0]}{edit.text}{pattern.suffix[0]}".replace("¤", symbol[1])
    return TextEdit((min(start, symbol.start()), max(end, symbol.end())), text)


def _localize_written_dates(
    source: str, target: str, source_lang: str, target_lang: str, locale: Locale
) -> Iterator[TextEdit]:
    if not (values := {match.value for match in dates.find_written_dates(source, source_lang)}):
        return
    for match in dates.find_written_dates(target, source_lang, target_lang):
        if match.value and match.value in values:
            text = dates.format_written_date(match.value, locale)
            # A suffix such as the Russian "г." would repeat or contradict the draft's own.
            if text[-1].isdecimal() or not any(dates.find_written_dates(match.text, target_lang)):
                yield TextEdit(match.span, text)
