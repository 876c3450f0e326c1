"""Locale-aware parsing and formatting of dates in text."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import permutations
from typing import NamedTuple

import regex
from babel import Locale

from cat_engine.drafts import Span
from cat_tool.core.numbers import get_locale

_NUMERIC_DATE = regex.compile(
    r"(?<![0-9A-Za-z_/\\=-]|\d\.)([0-9]{1,4})([/.-])([0-9]{1,2})\2([0-9]{1,4})"
    r"(?![0-9A-Za-z_/\\-]|\.\w)"
)
_YEAR = r"(?:1[5-9]|2[01])[0-9]{2}"
_YEAR_PATTERN = regex.compile(rf"(?<!\d){_YEAR}(?!\d)")
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|er|º|\.)?"
_FIELD_SEPARATOR = r",?\s(?:(?:de|del|of)\s)?"


class DateMatch(NamedTuple):
    span: Span
    text: str
    values: frozenset[date]  # the possible readings
    has_century: bool = True

    @property
    def value(self) -> date | None:
        """The date, or None if it is ambiguous."""
        return min(self.values) if len(self.values) == 1 and self.has_century else None


def find_numeric_dates(text: str, language: str) -> Iterator[DateMatch]:
    """Yield the numeric dates in `text`, such as 25/12/2024. If `language` is English, both
    day-first and month-first order are accepted.
    """
    locale = get_locale(language)
    pattern = locale.date_formats["short"].pattern if locale else ""
    is_day_first = pattern.startswith("d") and not language.startswith("en")
    for match in _NUMERIC_DATE.finditer(text):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        has_century = True
        if _YEAR_PATTERN.fullmatch(match[1]) and match[2] != ".":
            readings = [(first, second, third)]
        elif _YEAR_PATTERN.fullmatch(match[4]):
            # 1.2.2024 is a version number, unless the locale writes dates with dots.
            if match[2] == "." and "." not in pattern and len(match[1] + match[3]) < 4:
                continue
            readings = [(third, second, first), (third, first, second)]
        elif match[2] == "/" and len(match[4]) == 2:
            readings = [(2000 + third, second, first), (2000 + third, first, second)]
            has_century = False
        else:
            continue
        if values := [value for fields in readings if (value := _create_date(*fields))]:
            candidates = frozenset(values[:1] if is_day_first else values)
            yield DateMatch(match.span(), match[0], candidates, has_century)


def find_written_dates(text: str, *languages: str) -> Iterator[DateMatch]:
    """Yield the dates in `text` that have a day, a year and a month name of one of `languages`,
    in any order.
    """
    if not _YEAR_PATTERN.search(text):
        return
    months, pattern = _compile_written_date_pattern(languages)
    for match in pattern.finditer(text):
        month = months.get(match["month"].lower(), 0)
        if value := _create_date(int(match["year"]), month, int(match["day"])):
            yield DateMatch(match.span(), match[0], frozenset({value}))


def format_numeric_date(value: date, locale: Locale) -> str:
    """Format `value` in the short form of `locale`, with a four-digit year."""
    from babel.dates import format_date  # deferred: loads time zone data

    pattern = regex.sub(r"y+", "y", locale.date_formats["short"].pattern)
    return format_date(value, regex.sub(r"\s*'.*'\.?$|\.$", "", pattern), locale)


def format_written_date(value: date, locale: Locale) -> str:
    from babel.dates import format_date

    return format_date(value, "long", locale)


def _create_date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


@cache
def _compile_written_date_pattern(
    languages: tuple[str, ...],
) -> tuple[dict[str, int], regex.Pattern[str]]:
    months = {
        name.lower().rstrip("."): month
        for locale in filter(None, map(get_locale, languages))
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for month, name in locale.months[context][width].items()
        if not name.rstrip(".").isdecimal()
    }
    fields = _DAY, r"(?P<month>\L<months>)\.?", rf"(?P<year>{_YEAR})"
    orders = "|".join(_FIELD_SEPARATOR.join(order) for order in permutations(fields))
    pattern = rf"(?<![0-9A-Za-z]|\d[.,:])(?:{orders})(?<!\.)(?![0-9A-Za-z]|[.,:]\d)"
    return months, regex.compile(pattern, regex.IGNORECASE, months=list(months) or ["\0"])
