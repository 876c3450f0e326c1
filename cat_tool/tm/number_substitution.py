"""Replaces the numbers in a match's target with those of the source, if that is unambiguous."""

from collections import Counter, defaultdict
from decimal import Decimal
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from cat_tool.core.numbers import Number, find_numbers, is_spelled_out, localize_number
from cat_tool.core.tagged import Piece, parse_tagged_text, serialize_tagged_text
from cat_tool.core.words import find_tokens
from cat_tool.tm.number_grammar import Occurrence, can_replace_number, is_label

_NUMBER_MASK = "0"
# Unlike a sign or a unit, these do not change the meaning of an adjacent number.
_SENTENCE_PUNCTUATION = frozenset(".,;:!?…。")
_LEADING_SIGNS = regex.compile(r"(?r)(?:[+±<>≤≥~≈\p{Sc}]\s?|(?<![\w%])[-−–])*$")
_TRAILING_SIGNS = regex.compile(r"(?:\s?[%‰°\p{Sc}]|\+)*")
_SIGN_NORMALIZATION = str.maketrans("−–", "--")


class _ParsedText(NamedTuple):
    pieces: list[Piece]
    plain_text: str
    tokens: list[str]  # case-folded, with each number masked
    occurrences: dict[int, Occurrence]  # by token index


def substitute_numbers(
    source: str, match_source: str, match_target: str, source_lang: str, target_lang: str
) -> str | None:
    """Return `match_target` with the numbers of `source`, or None if substitution is unsafe."""
    old, new = _parse_text(match_source, source_lang), _parse_text(source, source_lang)
    number_pairs = _align_numbers(old, new)
    if number_pairs is None:
        return None
    if all(
        old_occurrence.number.text == new_number.text for old_occurrence, new_number in number_pairs
    ):
        return match_target
    target = _parse_text(match_target, target_lang)
    languages = source_lang, target_lang
    # A target number is recognised by its value or, where the notation was kept, by its text.
    candidates: dict[Decimal | str, set[tuple[str, str]]] = defaultdict(set)
    by_text: dict[str, tuple[Occurrence, Number]] = {}
    for old_occurrence, new_number in number_pairs:
        for key in (old_occurrence.number.comparison_key, old_occurrence.number.text):
            candidates[key].add((old_occurrence.number.text, new_number.text))
        by_text[old_occurrence.number.text] = old_occurrence, new_number
    replacements: list[tuple[Occurrence, str]] = []
    replaced_counts: Counter[str] = Counter()
    for translated in target.occurrences.values():
        mappings = candidates[translated.number.comparison_key] | candidates[translated.number.text]
        if mappings and all(old_text == new_text for old_text, new_text in mappings):
            continue
        if len(mappings) != 1:  # a converted value, or a repeated one that diverges
            return None
        old_occurrence, new_number = by_text[mappings.pop()[0]]
        if not can_replace_number(old_occurrence, translated, new_number, *languages):
            return None
        replaced_counts[old_occurrence.number.text] += 1
        replacements.append(
            (translated, _format_number(old_occurrence, translated, new_number, *languages))
        )
    changed = [
        old_occurrence.number
        for old_occurrence, new_number in number_pairs
        if old_occurrence.number.text != new_number.text
    ]
    if replaced_counts != Counter(number.text for number in changed):
        return None
    for number in {number.text: number for number in changed}.values():
        # "2 (two)" would be half replaced, and "two ... 2" may have swapped notations.
        if is_spelled_out(number, target.plain_text, target_lang):
            return None
    return _apply_replacements(target.pieces, replacements)


def _parse_text(tagged_text: str, language: str) -> _ParsedText:
    """Tokenize each text run of `tagged_text` separately, so that no number spans a tag.

    For example, `10<1>2</1>` must not be parsed as 102.
    """
    pieces = parse_tagged_text(tagged_text)
    runs = {index: piece for index, piece in enumerate(pieces) if isinstance(piece, str)}
    text = _ParsedText(pieces, "".join(runs.values()), [], {})
    run_offset = 0
    for piece_index, run in runs.items():
        offset = 0
        for number in find_numbers(run, language):
            start, end = number.span
            text.tokens.extend(token[0].casefold() for token in find_tokens(run[offset:start]))
            text.occurrences[len(text.tokens)] = Occurrence.from_text(
                number, piece_index, text.plain_text, run_offset
            )
            text.tokens.append(_NUMBER_MASK)
            offset = end
        text.tokens.extend(token[0].casefold() for token in find_tokens(run[offset:]))
        run_offset += len(run)
    return text


def _align_numbers(old: _ParsedText, new: _ParsedText) -> list[tuple[Occurrence, Number]] | None:
    """Return each number of `old` paired with its counterpart in `new`.

    Return None if a number has no counterpart, or if the tokens adjacent to a changed number
    differ between `old` and `new`.
    """
    old_numbers, new_numbers = (
        [occurrence.number for occurrence in text.occurrences.values()] for text in (old, new)
    )
    if [number.text for number in old_numbers] == [number.text for number in new_numbers]:
        old_signs, new_signs = (
            list(map(_get_signs, text.occurrences.values())) for text in (old, new)
        )
        if old_signs != new_signs:
            return None
        return list(zip(old.occurrences.values(), new_numbers, strict=True))
    number_pairs = []
    for block in Levenshtein.editops(old.tokens, new.tokens).as_matching_blocks():
        for offset in range(block.size):
            old_index, new_index = block.a + offset, block.b + offset
            if old_occurrence := old.occurrences.get(old_index):
                new_number = new.occurrences[new_index].number
                if _get_signs(old_occurrence) != _get_signs(new.occurrences[new_index]):
                    return None
                if old_occurrence.number.text != new_number.text and any(
                    _get_context(old, old_index + step) != _get_context(new, new_index + step)
                    for step in (-1, 1)
                ):
                    return None
                number_pairs.append((old_occurrence, new_number))
    return number_pairs if len(number_pairs) == len(old_numbers) else None


def _get_signs(occurrence: Occurrence) -> str:
    """Return the minus, comparison, currency, percent and degree signs around `occurrence`."""
    matches = (
        _LEADING_SIGNS.search(occurrence.preceding_text),
        _TRAILING_SIGNS.match(occurrence.following_text),
    )
    signs = "".join(match[0] for match in matches if match)
    return "".join(signs.translate(_SIGN_NORMALIZATION).split())


def _get_context(text: _ParsedText, token_index: int) -> str:
    token = text.tokens[token_index] if 0 <= token_index < len(text.tokens) else ""
    return "" if token in _SENTENCE_PUNCTUATION else token


def _format_number(
    old: Occurrence, translated: Occurrence, new: Number, source_lang: str, target_lang: str
) -> str:
    """Format `new` for the target in the notation of `translated`, the translation of `old`."""
    old_text, written_text = old.number.text, translated.number.text
    if written_text == old_text and (not old_text.isdecimal() or is_label(old)):
        return new.text  # the translator kept this notation: it may be a version
    text = localize_number(new, source_lang, target_lang, example=written_text)
    if (old_text + written_text + text).isdecimal() and len(written_text) != len(old_text):
        # The translator added or removed zero padding, as in a date.
        zero = chr(ord(written_text[0]) - int(written_text[0]))
        width = len(written_text) if written_text[0] == zero else 1
        return text.lstrip(zero).rjust(width, zero)
    return text


def _apply_replacements(pieces: list[Piece], replacements: list[tuple[Occurrence, str]]) -> str:
    for occurrence, text in reversed(replacements):
        run, (start, end) = str(pieces[occurrence.piece_index]), occurrence.number.span
        pieces[occurrence.piece_index] = run[:start] + text + run[end:]
    return serialize_tagged_text(pieces)
