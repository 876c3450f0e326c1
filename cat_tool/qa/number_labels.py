"""Detection of numbers whose labels are swapped in the target.

A label is the unit or word next to a number. Example: "1 tablet every 8 hours" translated as "8
comprimidos cada 1 hora". Word order differs between languages, so two labels match only by CLDR
unit, glossary entry or spelling.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import product

import regex
from babel import Locale, UnknownLocaleError
from babel.units import format_unit

from cat_tool.core.languages import get_primary_language
from cat_tool.core.numbers import Number
from cat_tool.qa.issues import CheckInput

_UNITS = (
    *("millisecond", "second", "minute", "hour", "day", "week", "month", "year"),
    *("millimeter", "centimeter", "meter", "kilometer", "inch", "foot", "mile"),
    *("microgram", "milligram", "gram", "kilogram", "ounce", "pound", "milliliter", "liter"),
    *("teaspoon", "tablespoon", "cup", "drop", "volt", "watt", "ampere", "percent", "degree"),
)
_PLURAL_SAMPLES = 1, 2, 5, 11  # cover the plural categories of most languages
_STEM_LENGTH = 4
_MAX_LABEL_LENGTH = 30
_WORD = r"[\p{L}\p{M}]+"
_FOLLOWING_LABEL = regex.compile(rf"[^\S\n]?(?:-(?=\p{{L}}))?([\p{{Sc}}%×]|°?{_WORD})")
_PRECEDING_LABEL = regex.compile(rf"(?r)(\p{{Sc}}|{_WORD})[^\S\n]?")

type _Label = tuple[str, str]  # a kind and a language-neutral key
type _LabelIndex = dict[_Label, dict[Decimal | str, str]]  # excerpts by comparison key


def find_swapped_numbers(
    check_input: CheckInput,
    texts: tuple[str, str],
    source_numbers: Sequence[Number],
    target_numbers: Sequence[Number],
) -> tuple[str, str] | None:
    """Return a source and a target excerpt with the same label but different numbers, or None.

    Only numbers that occur in both `source_numbers` and `target_numbers` are compared.
    """
    shared = {number.comparison_key for number in source_numbers} & {
        number.comparison_key for number in target_numbers
    }
    if len(shared) < 2:
        return None
    source_terms, target_terms = _find_term_labels(check_input, *texts)
    source = _index_labels(texts[0], check_input.source_lang, source_numbers, source_terms)
    target = _index_labels(texts[1], check_input.target_lang, target_numbers, target_terms)
    common_labels = [label for label in source if label in target]
    # A number that keeps any of its labels is positioned correctly.
    consistent_keys = {
        key for label in common_labels for key in source[label] if key in target[label]
    }
    suspect_keys = shared - consistent_keys
    for label in common_labels:
        source_excerpts, target_excerpts = (
            [excerpt for key, excerpt in index[label].items() if key in suspect_keys]
            for index in (source, target)
        )
        if source_excerpts and target_excerpts:
            return source_excerpts[0], target_excerpts[0]
    return None


@cache
def load_unit_pattern(language: str) -> regex.Pattern[str]:
    """Return a pattern for the measurement unit that follows a number in `language`. Each group
    name is a CLDR unit.
    """
    units_by_name: dict[str, str] = {}
    with suppress(UnknownLocaleError, ValueError):
        locale = Locale.parse(get_primary_language(language))
        for unit, length, count in product(_UNITS, ("long", "short"), _PLURAL_SAMPLES):
            phrase = format_unit(count, unit, length, locale=locale)  # type: ignore[arg-type]
            if match := regex.fullmatch(r"\d+\s*(\D+?)\.?", phrase):
                units_by_name.setdefault(match[1].lower(), unit)
    alternatives = [
        # A full name can take a case ending; a symbol cannot.
        rf"(?P<{unit}>{regex.escape(name)}\p{{L}}{{0,{2 if len(name) > 3 else 0}}})"
        + (r"(?!\p{L})" if regex.search(r"[\p{Latin}\p{Cyrillic}\p{Greek}]$", name) else "")
        for name, unit in sorted(units_by_name.items(), key=lambda item: -len(item[0]))
    ]
    return regex.compile(rf"(?i)[^\S\n]?-?(?:{'|'.join(alternatives) or '(?!)'})")


@cache
def _load_month_names(language: str) -> frozenset[str]:
    with suppress(UnknownLocaleError, ValueError):
        names_by_width = Locale.parse(get_primary_language(language)).months["format"]
        names = (*names_by_width["wide"].values(), *names_by_width["abbreviated"].values())
        return frozenset(name.lower().rstrip(".") for name in names)
    return frozenset()


def _find_term_labels(
    check_input: CheckInput, source: str, target: str
) -> tuple[dict[int, str], dict[int, str]]:
    """Map the start and end offsets of terms in `source` and `target` to their source terms."""
    source_terms, target_terms = {}, {}
    hits = check_input.glossary.find_terms(source)
    for hit in hits:
        source_terms.update(dict.fromkeys(hit.span, hit.source))
    for hit in {hit.source: hit for hit in hits}.values():
        for translation in hit.targets:
            for span in check_input.glossary.find_translation_spans(translation, target):
                target_terms.update(dict.fromkeys(span, hit.source))
    return source_terms, target_terms


def _index_labels(
    text: str, language: str, numbers: Sequence[Number], terms: dict[int, str]
) -> _LabelIndex:
    index: _LabelIndex = defaultdict(dict)
    for number in numbers:
        for label, excerpt in _find_labels(text, language, number, terms):
            index[label].setdefault(number.comparison_key, excerpt)
    return index


def _find_labels(
    text: str, language: str, number: Number, terms: dict[int, str]
) -> Iterator[tuple[_Label, str]]:
    start, end = number.span
    if unit := load_unit_pattern(language).match(text, end, end + _MAX_LABEL_LENGTH):
        yield ("unit", str(unit.lastgroup)), text[start : unit.end()]
    if following := _FOLLOWING_LABEL.match(text, end, end + _MAX_LABEL_LENGTH):
        excerpt = text[start : following.end()]
        yield _build_word_label("following", following[1]), excerpt
        if term := terms.get(following.start(1)):
            yield ("following term", term), excerpt
    preceding = _PRECEDING_LABEL.match(text, max(start - _MAX_LABEL_LENGTH, 0), start)
    # A month precedes the day in "September 10, 1939" but the year in "10 septembre 1939".
    if preceding and preceding[1].lower() not in _load_month_names(language):
        excerpt = text[preceding.start() : end]
        # Short preceding words are prepositions, which cause false matches across languages.
        if len(preceding[1]) >= _STEM_LENGTH or not preceding[1].islower():
            yield _build_word_label("preceding", preceding[1]), excerpt
        if term := terms.get(preceding.end(1)):
            yield ("preceding term", term), excerpt


def _build_word_label(side: str, word: str) -> _Label:
    if unicodedata.category(word[0]) == "Sc":  # a currency sign changes sides between languages
        return "currency", word
    letters = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.casefold()))
    return side, letters[:_STEM_LENGTH]
