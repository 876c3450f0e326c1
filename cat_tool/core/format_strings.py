"""Validation of translated format strings: a mismatched argument crashes the program."""

import re
from collections.abc import Collection, Iterator
from enum import StrEnum
from string import Formatter
from typing import NamedTuple

from cat_tool.core.messages import tr

_PRINTF_LANGUAGES = (
    *("c", "objc", "python", "php", "perl", "ruby", "go"),
    *("lua", "tcl", "awk", "javascript", "java-printf"),
)
_PRINTF = re.compile(
    r"%(?:\((?P<name>[^()]*)\)|(?P<position>[1-9]\d{0,3})\$|\[(?P<index>\d{1,4})\])?[-+ #0',]{0,9}"
    r"(?:(?P<width>\*)(?:(?P<width_position>\d{1,4})\$)?|\d{0,9})"
    r"(?:\.(?:(?P<precision>\*)(?:(?P<precision_position>\d{1,4})\$)?|\d{0,9}))?"
    r"(?P<size>hh?|ll?|[Lqjzt](?=[diouxXaAeEfFgG]))?(?P<conversion><(?:PRI|SCN)\w+>|.|$)",
    re.ASCII | re.DOTALL,
)
_C_TYPES = {"di": "int", "ouxX": "unsigned", "aAeEfFgG": "float", "cC": "char", "sS": "string"}
_PYTHON_TYPES = {"diouxX": "int", "eEfFgG": "float", "c": "char", "sra": "string"}
_C_CONVERSIONS = "".join(_C_TYPES) + "pn@"
_PROSE_PERCENT = re.compile(r"(?<=[\d\s])%(?=\s|$|[.,;:!?)](?!\d))")  # "50% off", "50 % de"
_UNAMBIGUOUS_PRINTF = re.compile(r"%(?:\(\w+\)|\d\$)?(?:\.\d)?l{0,2}[sdiuf@](?![A-Za-z])")
_NUMBERED_SYNTAXES = {
    "qt-format": re.compile(r"%L?(\d\d?)"),
    "kde-format": re.compile(r"%([1-9]\d?)"),
    "java-format": re.compile(r"\{(\d+)(?:,[^{}]*)?[{}]"),
    "csharp-format": re.compile(r"\{\{|\{(\d+)(?:[,:][^{}]*)?\}"),
    "perl-brace-format": re.compile(r"\{([A-Za-z_]\w*)\}"),
    "sh-format": re.compile(r"\$\{?([A-Za-z_]\w*)\}?"),
}


class FormatErrorKind(StrEnum):
    INVALID = "format-invalid"
    MISSING = "format-missing"
    EXTRA = "format-extra"
    TYPE_MISMATCH = "format-type"


FORMAT_ERROR_TEMPLATES = {
    FormatErrorKind.INVALID: tr("“{}” is not valid in this format string"),
    FormatErrorKind.MISSING: tr("the placeholder {} is missing"),
    FormatErrorKind.EXTRA: tr("the placeholder {} has no argument in the source"),
    FormatErrorKind.TYPE_MISMATCH: tr(
        "the placeholder {} would receive the argument of {}; keep the source's types and order"
    ),
}


class FormatStringError(NamedTuple):
    kind: FormatErrorKind
    parameters: tuple[str, ...]

    @property
    def message(self) -> str:
        return FORMAT_ERROR_TEMPLATES[self.kind].format(*self.parameters)


class _Directive(NamedTuple):
    argument: int | str  # a position or a name
    argument_type: str
    text: str


class _InvalidDirectiveError(ValueError):
    """A format directive is malformed. The exception's only argument is the directive's text."""


def find_format_string_errors(
    source: str, target: str, flags: Collection[str], *, may_omit_arguments: bool = False
) -> list[FormatStringError]:
    """Return the errors that prevent formatting `target` with the arguments of `source`.

    `source` and `target` are plain text. `flags` are gettext flags such as `c-format`;
    non-format flags are ignored. For a plural form, `source` is `msgid_plural`.
    `may_omit_arguments` allows `target` to omit arguments if the omission cannot cause a crash,
    as in a plural form that applies only to n = 1.
    """
    if source == target or not target:
        return []
    for flag in flags:
        if errors := _compare_directives(source, target, flag, may_omit_arguments):
            return errors
    return []


def infer_format_flags(source: str) -> list[str]:
    """Return a list with the gettext format flag of `source`, for a file that declares none.

    The list is empty unless `source` is unambiguously a printf string.
    """
    text = source.replace("%%", "")
    if "%" not in text or "%" in _UNAMBIGUOUS_PRINTF.sub("", text):
        return []
    return ["python-format" if "%(" in text else "c-format"]


def _compare_directives(
    source: str, target: str, flag: str, may_omit_arguments: bool
) -> list[FormatStringError]:
    is_printf = flag.removesuffix("-format") in _PRINTF_LANGUAGES
    if is_printf and _PROSE_PERCENT.search(source.replace("%%", "")):  # xgettext flags "50% off"
        source, target = _PROSE_PERCENT.sub("", source), _PROSE_PERCENT.sub("", target)
        if "%" not in source and not _UNAMBIGUOUS_PRINTF.search(target):
            return []
    try:
        expected = {directive.argument: directive for directive in _parse_directives(source, flag)}
    except _InvalidDirectiveError:
        return []  # the program cannot be using `source` as a format string
    try:
        directives = _parse_directives(target, flag)
    except _InvalidDirectiveError as error:
        return [FormatStringError(FormatErrorKind.INVALID, error.args)]
    errors = []
    for directive in directives:
        if not (original := expected.get(directive.argument)):
            errors.append(FormatStringError(FormatErrorKind.EXTRA, (directive.text,)))
        elif directive.argument_type != original.argument_type:
            parameters = directive.text, original.text
            errors.append(FormatStringError(FormatErrorKind.TYPE_MISMATCH, parameters))
    used_arguments = {directive.argument for directive in directives}
    last_position = max(
        (argument for argument in used_arguments if isinstance(argument, int)), default=0
    )
    for argument in (argument for argument in expected if argument not in used_arguments):
        # Python's % consumes its whole tuple; C can leave out only trailing arguments.
        is_required = isinstance(argument, int) and (
            flag == "python-format" or (flag == "c-format" and argument < last_position)
        )
        if is_required or not may_omit_arguments:
            errors.append(FormatStringError(FormatErrorKind.MISSING, (expected[argument].text,)))
    return list(dict.fromkeys(errors))


def _parse_directives(text: str, flag: str) -> list[_Directive]:
    language = flag.removesuffix("-format")
    if flag != language and language in _PRINTF_LANGUAGES:
        return list(_parse_printf(text, "c" if language == "objc" else language))
    if flag in ("python-brace-format", "rust-format", "c++-format"):
        return list(_parse_braces(text))
    if pattern := _NUMBERED_SYNTAXES.get(flag):
        if flag == "java-format":  # MessageFormat does not expand text between apostrophes
            text = re.sub(r"'[^']*(?:'|$)", "", text)
        return [_Directive(match[1], "", match[0]) for match in pattern.finditer(text) if match[1]]
    return []


def _parse_printf(text: str, language: str) -> Iterator[_Directive]:
    next_position = 1
    addressing_modes = set()
    for match in _PRINTF.finditer(text):
        conversion = match["conversion"]
        if match[0] == "%%" or (conversion, language) in (("m", "c"), ("n", "java-printf")):
            continue
        position = match["position"] or match["index"]
        addressing_modes.add((match["name"] is None, position is None))
        argument_type = _get_argument_type(match, language)
        is_mixed = len(addressing_modes) > 1 and language in ("c", "python")
        if argument_type is None or is_mixed:
            raise _InvalidDirectiveError(match[0])
        for star in "width", "precision":
            if match[star]:
                yield _Directive(int(match[f"{star}_position"] or next_position), "int", match[0])
                next_position += 1
        yield _Directive(match["name"] or int(position or next_position), argument_type, match[0])
        next_position += position is None


def _get_argument_type(match: re.Match[str], language: str) -> str | None:
    """Return the argument type of the directive `match`, or None if invalid in `language`."""
    conversion = match["conversion"]
    types = _PYTHON_TYPES if language == "python" else _C_TYPES
    argument_type = next((name for key, name in types.items() if conversion in set(key)), None)
    if language == "python":
        return None if match["position"] or match["index"] else argument_type
    if match["name"] is not None:
        return None
    if language != "c":
        is_valid = conversion.isascii() and conversion.isalpha()
        return (argument_type or conversion).replace("unsigned", "int") if is_valid else None
    if conversion in set(_C_CONVERSIONS) or len(conversion) > 1:
        size = "" if (match["size"], argument_type) == ("l", "float") else match["size"] or ""
        return size + (argument_type or conversion)
    return None


def _parse_braces(text: str) -> Iterator[_Directive]:
    try:
        fields = [field for _, field, _, _ in Formatter().parse(text) if field is not None]
    except ValueError:
        raise _InvalidDirectiveError("{" if text.count("{") > text.count("}") else "}") from None
    if "" in fields and any(field.isdecimal() for field in fields):
        raise _InvalidDirectiveError("{}")
    next_position = 0
    for field in fields:
        yield _Directive(field or str(next_position), "", f"{{{field}}}")
        next_position += not field
