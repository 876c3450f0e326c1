"""QA checks of non-translatable content: tags, placeholders and numbers."""

from collections import Counter
from collections.abc import Iterator

import regex

from cat_engine.text.tokens import PLACEHOLDER
from cat_tool.core.format_strings import find_format_string_errors, infer_format_flags
from cat_tool.core.number_comparison import compare_numbers, mask_non_numbers
from cat_tool.core.numbers import find_numbers, localize_number
from cat_tool.core.tag_validation import find_tag_errors
from cat_tool.qa.issues import CheckInput, QAIssue, create_issue
from cat_tool.qa.number_labels import find_swapped_numbers
from cat_tool.qa.segment_tags import get_target_only_tags

_ARGUMENT_INDEX = regex.compile(r"(?<=^%)\d+\$")
_SEQUENTIAL_PLACEHOLDER = regex.compile(r"%[-+#0-9.*hlzjtL]*[a-zA-Z@]")
_NEGATIVE_NUMBER = regex.compile(r"(?<![^\s(])[-−](\d+)")


def check_tags(check_input: CheckInput) -> Iterator[QAIssue]:
    segment = check_input.segment
    for error in find_tag_errors(segment.source + get_target_only_tags(segment), segment.target):
        yield create_issue(error.code, *error.parameters)


def check_placeholders(check_input: CheckInput) -> Iterator[QAIssue]:
    issues = list(_compare_placeholders(check_input))
    yield from issues
    if not issues:  # equal placeholders can still be misnumbered, or adjoin an unescaped %
        flags = infer_format_flags(check_input.source)
        for error in find_format_string_errors(check_input.source, check_input.target, flags):
            yield create_issue(error.kind.value, *error.parameters)


def _compare_placeholders(check_input: CheckInput) -> Iterator[QAIssue]:
    source, target = _find_placeholders(check_input.source), _find_placeholders(check_input.target)
    if source == target:
        return
    expected, actual = (
        Counter(_ARGUMENT_INDEX.sub("", placeholder) for placeholder in side)
        for side in (source, target)
    )
    for placeholder in expected - actual:
        yield create_issue("placeholder-missing", placeholder)
    for placeholder in actual - expected:
        code = "placeholder-repeated" if placeholder in expected else "placeholder-extra"
        yield create_issue(code, placeholder)
    source_order, target_order = (
        list(filter(_SEQUENTIAL_PLACEHOLDER.fullmatch, side)) for side in (source, target)
    )
    if source_order != target_order and sorted(source_order) == sorted(target_order):
        yield create_issue("placeholder-order", " ".join(source_order))


def check_numbers(check_input: CheckInput) -> Iterator[QAIssue]:
    languages = check_input.source_lang, check_input.target_lang
    source, target = mask_non_numbers(check_input.source, check_input.target, *languages)
    numbers = list(find_numbers(source, languages[0])), list(find_numbers(target, languages[1]))
    if excerpts := find_swapped_numbers(check_input, (source, target), *numbers):
        yield create_issue("number-swapped", *excerpts)
    missing, extra, copied = compare_numbers(source, target, *languages)
    for number in copied:
        yield create_issue("number-notation", number.text, localize_number(number, *languages))
    missing_text, extra_text = (
        ", ".join(number.text for number in side) for side in (missing, extra)
    )
    if missing and extra:
        yield create_issue("number-mismatch", missing_text, extra_text)
    elif missing:
        yield create_issue("number-missing", missing_text)
    elif extra:
        yield create_issue("number-extra", extra_text)


def check_signs(check_input: CheckInput) -> Iterator[QAIssue]:
    for digits in dict.fromkeys(_NEGATIVE_NUMBER.findall(check_input.source)):
        unsigned_pattern = rf"(?<![\d.,]){digits}(?!\d)"
        signed_pattern = rf"[\p{{Pd}}−]\s?{digits}|{digits}[\d.,]*[-−]"
        if regex.search(unsigned_pattern, check_input.target) and not regex.search(
            signed_pattern, check_input.target
        ):
            yield create_issue("number-sign", digits)


def _find_placeholders(text: str) -> list[str]:
    """Return the placeholders in `text`; `<name>` counts only if `text` has a closing tag."""
    placeholders = PLACEHOLDER.findall(text)
    return (
        placeholders
        if "</" in text or "/>" in text
        else [placeholder for placeholder in placeholders if placeholder[0] != "<"]
    )
