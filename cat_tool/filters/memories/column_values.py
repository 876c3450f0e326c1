"""Classify a column by its cells."""

import re

from cat_tool.filters.memories.statuses import (
    EntryStatus,
    normalize_label,
    parse_boolean,
    parse_named_status,
)

_IDENTIFIER = re.compile(r"[A-Za-z]{1,8}[-_.#]?\d+|[A-Za-z]\w*([._]\w+)+|[0-9a-f-]{32,36}", re.A)
_PART_OF_SPEECH = re.compile(
    r"n|v|vb|adj|adv|[mf]|n ?[mf]|noun|verb[eo]?|adjective|adverb|proper noun|phrase|nom|nombre"
    r"|su[sb]+tantivo?|adjetivo|adjectif|adjektiv|nomen"
)


def has_letters(value: str) -> bool:
    return any(map(str.isalpha, value))


def is_text(value: str) -> bool:
    return has_letters(value) and not (
        _IDENTIFIER.fullmatch(value) or _PART_OF_SPEECH.fullmatch(normalize_label(value[:30]))
    )


def is_term_list(values: list[str]) -> bool:
    """Return whether `values` are mostly distinct texts rather than flags or statuses."""
    texts = list(filter(has_letters, values))
    flag_count = sum(
        parse_boolean(text) is not None or bool(parse_named_status(text)) for text in texts
    )
    return 3 * flag_count < len(texts) < 2 * len(set(texts))


def is_status_list(values: list[str]) -> bool:
    """Return whether most `values` are status names, including at least one other than approved."""
    statuses = list(filter(None, map(parse_named_status, values)))
    return 2 * len(statuses) > len(values) and set(statuses) != {EntryStatus.APPROVED}


def is_flag_list(values: list[str]) -> bool:
    """Return whether all `values` are booleans. Return False if all are "1", which is treated as
    a row number.
    """
    return not set(values) <= {"1"} and None not in map(parse_boolean, values)
