"""Comparison of the numbers in a source and its translation."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import regex

from cat_engine.drafts import Span
from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core.dates import find_numeric_dates
from cat_tool.core.number_roles import NumberRole, classify_number
from cat_tool.core.numbers import Number, find_numbers, is_spelled_out
from cat_tool.core.text_edits import EditedText, TextEdit

_PM_HOUR = regex.compile(r"(?<![\d.:])(\d\d?)(?:[.:]\d\d)?\s?p\.?\s?m\b", regex.IGNORECASE)
# Numbers up to this value may translate a word: "a", "second", "March".
_MAX_IMPLICIT_NUMBER = 12


class NumberDifferences(NamedTuple):
    missing: list[Number]  # in the source only
    extra: list[Number]  # in the target only
    copied: list[Number]  # source numbers whose text has another value in the target language


def mask_placeholders(text: str) -> str:
    """Replace each character of the placeholders in `text`, such as `%1$s`, with U+FFFC,
    preserving offsets.
    """
    return PLACEHOLDER.sub(lambda match: "\ufffc" * len(match[0]), text)


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    return EditedText(text, (TextEdit(span, "\ufffc" * (span[1] - span[0])) for span in spans)).text


def mask_non_numbers(
    source: str, target: str, source_lang: str, target_lang: str
) -> tuple[str, str]:
    """Mask placeholders, and the numeric dates common to `source` and `target`."""
    source, target = mask_placeholders(source), mask_placeholders(target)
    source_dates = list(find_numeric_dates(source, source_lang))
    target_dates = list(find_numeric_dates(target, target_lang)) if source_dates else []
    source_values = {value for match in source_dates for value in match.values}
    shared = {value for match in target_dates for value in match.values & source_values}
    return (
        mask_spans(source, (match.span for match in source_dates if match.values & shared)),
        mask_spans(target, (match.span for match in target_dates if match.values & shared)),
    )


def compare_numbers(
    source: str, target: str, source_lang: str, target_lang: str
) -> NumberDifferences:
    """Compare by value the numbers of `source` and `target`, as masked by `mask_non_numbers`."""
    missing = list(find_numbers(source, source_lang))
    extra = list(find_numbers(target, target_lang))
    _remove_matching_numbers(missing, extra, lambda number: number.comparison_key)
    copied = [
        number
        for number in _remove_matching_numbers(missing, extra, lambda number: number.text)
        if classify_number(number, source, source_lang) is not NumberRole.IDENTIFIER
    ]
    if _has_same_digit_runs(missing, extra) or _has_same_times(
        missing, extra, f"{source}\n{target}"
    ):
        return NumberDifferences([], [], copied)
    missing = [number for number in missing if not is_spelled_out(number, target, target_lang)]
    extra = [number for number in extra if not is_spelled_out(number, source, source_lang)]
    if not missing and all(
        number.value is not None and number.value <= _MAX_IMPLICIT_NUMBER for number in extra
    ):
        extra = []
    return NumberDifferences(missing, extra, copied)


def _remove_matching_numbers(
    source: list[Number], target: list[Number], key: Callable[[Number], Hashable]
) -> list[Number]:
    """Remove the numbers with equal `key` from `source` and `target` in place; return the
    numbers removed from `source`.
    """
    shared_counts = Counter(map(key, source)) & Counter(map(key, target))
    matched = []
    for side in source, target:
        remaining_counts, unmatched = shared_counts.copy(), []
        for number in side:
            remaining_counts[key(number)] -= 1
            if remaining_counts[key(number)] < 0:
                unmatched.append(number)
            elif side is source:
                matched.append(number)
        side[:] = unmatched
    return matched


def _has_same_digit_runs(source: list[Number], target: list[Number]) -> bool:
    """Return whether `source` and `target` differ only in number format, as 10:30 and 10.30 or
    3/7/2020 and 07.03.2020 do.
    """
    source_runs, target_runs = (
        [run for number in side for run in number.digit_groups] for side in (source, target)
    )
    if any(number.value is None for number in source + target) and len(source) != len(target):
        return sorted(run.lstrip("0") for run in source_runs) == sorted(
            run.lstrip("0") for run in target_runs
        )
    return source_runs == target_runs


def _has_same_times(source: list[Number], target: list[Number], text: str) -> bool:
    """Return whether `source` and `target` are equal times, such as 4.30 p.m. and 16:30, given
    the p.m. hours in `text`.
    """
    pm_hours = {int(hour) for hour in _PM_HOUR.findall(text)}
    to_12_hour = {str(hour + 12): str(hour) for hour in pm_hours}

    def normalize_hours(numbers: list[Number]) -> list[str]:
        runs = (run.lstrip("0") for number in numbers for run in number.digit_groups)
        return sorted(to_12_hour.get(run, run) for run in runs if run)

    return bool(pm_hours) and normalize_hours(source) == normalize_hours(target)
