"""QA issue types and their message templates, by code.

Projects store an ignored issue as its code and parameters. Templates can be reworded freely;
changing a code, a check id or the parameters needs a migration.
"""

from collections.abc import Callable
from functools import reduce
from typing import Literal, NamedTuple

from cat_tool.core.format_strings import FORMAT_ERROR_TEMPLATES
from cat_tool.core.messages import Message, tr
from cat_tool.core.tag_validation import TAG_ERROR_TEMPLATES

type Severity = Literal["error", "warning"]

_MARK_NAMES = {
    ".": tr("a full stop"),
    "?": tr("a question mark"),
    "!": tr("an exclamation mark"),
    ":": tr("a colon"),
    "…": tr("an ellipsis"),
}


class IssueType(NamedTuple):
    check_id: str
    severity: Severity
    format_message: Callable[..., str]  # takes the issue's parameters


def _format_term_list(omitted_count: str, *terms: str) -> str:
    items = [tr("“{}”").format(term) for term in terms]
    if int(omitted_count):
        items.append(tr("{:,} more").format(int(omitted_count)))
    return reduce(tr("{} or {}").format, items)


def _format_forbidden_term(variant: str, term: str, omitted_count: str, *targets: str) -> str:
    message = tr("“{}” is forbidden for “{}”").format(variant, term)
    if not targets:
        return message
    return tr("{}: use {}").format(message, _format_term_list(omitted_count, *targets))


def _format_missing_term(term: str, omitted_count: str, *targets: str) -> str:
    template = tr("The glossary translates “{}” as {}")
    return template.format(term, _format_term_list(omitted_count, *targets))


def _build_mark_formatter(template: Message) -> Callable[..., str]:
    return lambda *marks: template.format(*(_MARK_NAMES[mark] for mark in marks))


def _build_nested_formatter(outer: Message, inner: Message) -> Callable[..., str]:
    return lambda *parameters: outer.format(inner.format(*parameters))


def _define_types(
    check_id: str, severity: Severity, formats: dict[str, Message | Callable[..., str]]
) -> dict[str, IssueType]:
    return {
        code: IssueType(check_id, severity, value.format if isinstance(value, Message) else value)
        for code, value in formats.items()
    }


ISSUE_TYPES = {
    **_define_types("empty", "error", {"target-empty": tr("There is no translation")}),
    **_define_types(
        "tags",
        "error",
        {
            code: _build_nested_formatter(tr("Cannot be exported: {}"), template)
            for code, template in TAG_ERROR_TEMPLATES.items()
        },
    ),
    **_define_types(
        "placeholders",
        "error",
        {
            "placeholder-missing": tr("The placeholder {} is missing"),
            "placeholder-repeated": tr("The placeholder {} is repeated"),
            "placeholder-extra": tr("The placeholder {} is not in the source"),
            "placeholder-order": tr("The placeholders are filled in order, which must stay {}"),
            **{
                kind.value: _build_nested_formatter(tr("Would crash the program: {}"), template)
                for kind, template in FORMAT_ERROR_TEMPLATES.items()
            },
        },
    ),
    **_define_types(
        "numbers",
        "error",
        {
            "number-mismatch": tr("The source says {}, the target {}"),
            "number-swapped": tr("Numbers are swapped: the source says “{}”, the target “{}”"),
        },
    ),
    **_define_types(
        "numbers",
        "warning",
        {
            "number-notation": tr("{} means another amount in the target language: write {}"),
            "number-missing": tr("The source says {}, the target does not"),
            "number-extra": tr("The target says {}, the source does not"),
            "number-sign": tr("The source says -{0}, the target {0}"),
        },
    ),
    **_define_types(
        "negation",
        "warning",
        {
            "negation-missing": tr("The target lacks a negation: the source says “{}”"),
            "negation-extra": tr("The source lacks a negation: the target says “{}”"),
        },
    ),
    **_define_types("terms", "error", {"term-forbidden": _format_forbidden_term}),
    **_define_types("terms", "warning", {"term-missing": _format_missing_term}),
    **_define_types(
        "untranslated", "warning", {"target-copied": tr("The target is the same as the source")}
    ),
    **_define_types(
        "length", "error", {"length-exceeded": tr("{} characters, but the limit is {}")}
    ),
    **_define_types(
        "reading-speed",
        "warning",
        {"reading-speed-exceeded": tr("Too fast to read: {} characters, but {} s allow {}")},
    ),
    **_define_types(
        "spacing",
        "warning",
        {
            "space-doubled": tr("Two spaces in a row"),
            "space-before-punctuation": tr("A space before a comma or a full stop"),
            "space-missing-after-comma": tr("No space after a comma"),
            "space-leading-extra": tr("Only the target starts with a space"),
            "space-leading-missing": tr("Only the source starts with a space"),
            "space-trailing-extra": tr("Only the target ends with a space"),
            "space-trailing-missing": tr("Only the source ends with a space"),
        },
    ),
    **_define_types(
        "punctuation",
        "warning",
        {
            "punctuation-missing": _build_mark_formatter(tr("Only the source ends with {}")),
            "punctuation-extra": _build_mark_formatter(tr("Only the target ends with {}")),
            "punctuation-mismatch": _build_mark_formatter(
                tr("The source ends with {}, the target with {}")
            ),
        },
    ),
    **_define_types("doubled", "warning", {"word-doubled": tr("“{}” is written twice")}),
    **_define_types(
        "inconsistent",
        "warning",
        {"target-inconsistent": tr("The same source is translated elsewhere as “{}”")},
    ),
    **_define_types(
        "spelling", "warning", {"word-misspelled": tr("“{}” is not in the dictionary")}
    ),
}
