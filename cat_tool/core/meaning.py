"""Detection of the meaning defects of a candidate translation, without a model."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import regex

from cat_engine.drafts import Span
from cat_engine.text.negation import (
    PolarityChange,
    compare_polarity,
    find_negations,
    has_negation_lexicon,
)
from cat_tool.core.languages import get_primary_language
from cat_tool.core.number_comparison import compare_numbers, mask_non_numbers
from cat_tool.core.words import find_tokens

_MAX_LOOP_PERIOD = 24  # tokens
_MIN_LOOP_TOKEN_COUNT = 2  # repeated tokens: "die die" and "nous nous" are grammatical
_MAX_RHETORICAL_PERIOD = 3
_CHARACTER_LOOP = regex.compile(r"(\p{L}{1,12}?)(\1{4,}+)")
_DIGIT = regex.compile(r"\d")
_CLAUSE_BOUNDARY = regex.compile(r"[,;:.!?]\s+(?=\S)|[，、；：。！？](?=.)")
_WIDE_CHARACTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
# The English characters that one wide character translates, and text lengths relative to English.
_WIDE_CHARACTER_WEIGHTS = {"zh": 3.2, "ja": 2.0, "ko": 2.2}
_RELATIVE_LENGTHS = {"ar": 0.85, "he": 0.8} | dict.fromkeys(
    ("ca", "de", "el", "es", "fr", "it", "nl", "pt", "ro"), 1.15
)
_MIN_OMITTED_LENGTH = 16  # English characters
_MIN_LENGTH_RATIO = 0.5
_MIN_LENGTH_RATIO_WITH_FEWER_CLAUSES = 0.68
_MAX_LENGTH_RATIO, _MIN_EXCESS_LENGTH = 2.5, 40


class DefectKind(StrEnum):
    NEGATION = "negation"  # added or dropped
    LOOP = "loop"  # a repetition that the source lacks, or a target far too long
    OMISSION = "omission"
    NUMBER = "number"  # changed, added or dropped; the notation is ignored


class MeaningDefect(NamedTuple):
    """A meaning defect. `source_spans` and `target_spans` are empty if it has no location."""

    kind: DefectKind
    source_spans: Sequence[Span] = ()
    target_spans: Sequence[Span] = ()


def find_meaning_defects(
    source: str, target: str, source_lang: str, target_lang: str
) -> list[MeaningDefect]:
    """Return at most one defect of each kind in `target`. `source` and `target` are plain text
    without tags.
    """
    defects = (
        find_negation_defect(source, target, source_lang, target_lang),
        _find_loop_defect(source, target, source_lang, target_lang),
        _find_omission_defect(source, target, source_lang, target_lang),
        _find_number_defect(source, target, source_lang, target_lang),
    )
    return [defect for defect in defects if defect]


def find_negation_defect(
    source: str, target: str, source_lang: str, target_lang: str
) -> MeaningDefect | None:
    """Return the polarity defect of `target`, or None. The defect has spans in `source` if a
    negation is omitted, otherwise in `target`.
    """
    if source == target or not all(map(has_negation_lexicon, (source_lang, target_lang))):
        return None
    source_negations = find_negations(source, source_lang)
    target_negations = find_negations(target, target_lang)
    if not (change := compare_polarity(source_negations, target_negations)):
        return None
    if change is PolarityChange.DROPPED:
        return MeaningDefect(DefectKind.NEGATION, source_spans=source_negations.explicit)
    return MeaningDefect(DefectKind.NEGATION, target_spans=target_negations.explicit)


def find_repetitions(text: str) -> list[Span]:
    """Return the sorted, disjoint spans of `text` that repeat the immediately preceding words."""
    tokens = [token for token in find_tokens(text) if token[0][0].isalnum()]
    words = [token[0].casefold() for token in tokens]
    spans: list[Span] = []
    index = 0
    while index < len(words):
        period, length = _measure_repetition(words, index)
        if length:
            start, end = tokens[index + period - 1].end(), tokens[index + period + length - 1].end()
            # As in "un pays, un pays indivisible": one short repeat across a clause boundary.
            is_rhetorical = length == period <= _MAX_RHETORICAL_PERIOD and len(words) > 2 * period
            if not (is_rhetorical and _CLAUSE_BOUNDARY.search(text, start, end)):
                spans.append((start, end))
        index += length or 1
    return spans or [match.span(2) for match in _CHARACTER_LOOP.finditer(text)]


def _measure_repetition(words: Sequence[str], start: int) -> tuple[int, int]:
    """Return (period, repeated token count) at index `start` of `words`, or (0, 0)."""
    for period, word in enumerate(words[start + 1 : start + _MAX_LOOP_PERIOD + 1], 1):
        if word != words[start]:
            continue
        unit, end = words[start : start + period], start + period
        if "".join(unit).isdecimal():  # as in "1,000,000,000"
            continue
        while words[end : end + period] == unit:
            end += period
        length = end - start - period
        # Unspaced scripts have a token per letter, and reduplicate short words.
        is_short = len("".join(unit)) == period and length < 2 * _MIN_LOOP_TOKEN_COUNT + 1
        if length >= _MIN_LOOP_TOKEN_COUNT and not is_short:
            tail = words[end : end + period]  # a length limit may cut the last repeat short
            return period, length + (len(tail) if tail == unit[: len(tail)] else 0)
    return 0, 0


def _find_loop_defect(
    source: str, target: str, source_lang: str, target_lang: str
) -> MeaningDefect | None:
    source_length = _measure_length(source, source_lang)
    target_length = _measure_length(target, target_lang)
    if (spans := find_repetitions(target)) and not find_repetitions(source):
        return MeaningDefect(DefectKind.LOOP, target_spans=spans)
    if target_length > max(_MAX_LENGTH_RATIO * source_length, source_length + _MIN_EXCESS_LENGTH):
        return MeaningDefect(DefectKind.LOOP)
    return None


def _find_omission_defect(
    source: str, target: str, source_lang: str, target_lang: str
) -> MeaningDefect | None:
    source_length = _measure_length(source, source_lang)
    target_length = _measure_length(target, target_lang)
    has_fewer_clauses = len(_CLAUSE_BOUNDARY.findall(target)) < len(
        _CLAUSE_BOUNDARY.findall(source)
    )
    min_ratio = _MIN_LENGTH_RATIO_WITH_FEWER_CLAUSES if has_fewer_clauses else _MIN_LENGTH_RATIO
    is_truncated = target_length < min(
        min_ratio * source_length, source_length - _MIN_OMITTED_LENGTH
    )
    is_empty = bool(source.strip()) and not target.strip()
    return MeaningDefect(DefectKind.OMISSION) if is_truncated or is_empty else None


def _find_number_defect(
    source: str, target: str, source_lang: str, target_lang: str
) -> MeaningDefect | None:
    if not _DIGIT.search(source + target):
        return None
    languages = source_lang, target_lang
    missing, extra, _ = compare_numbers(*mask_non_numbers(source, target, *languages), *languages)
    if not missing and not extra:
        return None
    return MeaningDefect(
        DefectKind.NUMBER, [number.span for number in missing], [number.span for number in extra]
    )


def _measure_length(text: str, language: str) -> float:
    """Return the estimated character count of an English translation of `text`, which is in
    `language`.
    """
    language = get_primary_language(language)
    if weight := _WIDE_CHARACTER_WEIGHTS.get(language):
        return len(text) + (weight - 1) * len(_WIDE_CHARACTER.findall(text))
    return len(text) / _RELATIVE_LENGTHS.get(language, 1)
