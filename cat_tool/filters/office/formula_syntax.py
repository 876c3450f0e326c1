"""Parse a spreadsheet formula for the strings and the columns that it compares."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r'"(?P<string>(?:[^"]|"")*+)"'
    r"|(?P<function>[\w.]++)\("
    r"|(?P<reference>(?:'(?:[^']|'')*+'|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]|[\w.$:!])++)"
    r"|<>|<=|>=|\S"
)
_RANGE = re.compile(r"(?:(.+)!)?([A-Z]{1,3})\d*(?::([A-Z]{1,3})\d*)?")
_CONSTANT = re.compile(r"[\d.]+|TRUE|FALSE")
_CRITERION = re.compile(r"(<>|=|)(.*)", re.DOTALL)
_EQUALITY_OPERATORS = {"=", "<>"}
_LOOKUP_FUNCTIONS = re.compile(
    r"(SUM|COUNT|AVERAGE|MIN|MAX)IFS?|[VHX]?LOOKUP|X?MATCH|EXACT|SWITCH|INDIRECT|GETPIVOTDATA"
    r"|D(SUM|COUNTA?|GET|AVERAGE|MIN|MAX|PRODUCT)"
)
_SUBSTRING_FUNCTIONS = {"SEARCH", "FIND", "SUBSTITUTE", "TEXTBEFORE", "TEXTAFTER", "TEXTSPLIT"}
_SLICE_FUNCTIONS = {"LEFT", "RIGHT", "MID"}
# Their string arguments are keywords, formats or addresses, which must never be translated.
_KEYWORD_FUNCTIONS = {"CELL", "INFO", "TEXT", "DATEDIF", "CONVERT", "HYPERLINK", "INDIRECT"}
_KEYWORD_FUNCTIONS |= {"GETPIVOTDATA"}

type Column = tuple[str, int]  # casefolded sheet name, column number


class Literal(NamedTuple):
    text: str  # without a criterion's operator
    span: tuple[int, int]  # of `text` in the formula
    is_compared: bool
    pattern: str | None  # with wildcards, if it can match a part of a cell


class Formula(NamedTuple):
    literals: list[Literal]
    columns: set[Column] | None  # referenced; None if a name or a table hides which they are
    compares_cells: bool


def parse_formula(text: str, sheet_name: str) -> Formula:
    tokens = list(_TOKEN.finditer(text))
    function_names = {_get_function_name(token) for token in tokens}
    has_slice = bool(function_names & _SLICE_FUNCTIONS)
    literals, references, compares_cells = [], [], False
    for index, (token, function) in enumerate(_pair_tokens_with_functions(tokens)):
        neighbors = {neighbor[0] for neighbor in tokens[max(index - 1, 0) : index + 2]}
        is_lookup = bool(_LOOKUP_FUNCTIONS.fullmatch(function))
        if token[0] in _EQUALITY_OPERATORS:
            operands = tokens[max(index - 1, 0) : index + 2 : 2]
            compares_cells |= not any(map(_is_constant, operands))
        elif token["reference"] and not _is_constant(token):
            references.append(token[0])
            compares_cells |= is_lookup
        elif token["string"] and function not in _KEYWORD_FUNCTIONS:
            is_operand = bool(neighbors & _EQUALITY_OPERATORS) or neighbors >= {"{"}
            is_partial = function in _SUBSTRING_FUNCTIONS or (has_slice and is_operand)
            is_partial |= is_lookup and "&" in neighbors
            literals.append(_parse_literal(token, is_lookup, is_operand, is_partial))
    return Formula(literals, _get_columns(references, sheet_name), compares_cells)


def replace_literals(text: str, get_replacement: Callable[[str], str | None]) -> str:
    for literal in reversed(parse_formula(text, "").literals):
        if (replacement := get_replacement(literal.text)) is not None:
            start, end = literal.span
            text = text[:start] + replacement.replace('"', '""') + text[end:]
    return text


def get_column_number(cell_address: str) -> int:
    """Return the 1-based column number of `cell_address`, which is in A1 notation."""
    number = 0
    for letter in filter(str.isalpha, cell_address):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _pair_tokens_with_functions(tokens: list[re.Match[str]]) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each of `tokens` with the name of its innermost enclosing function call."""
    stack = [""]
    for token in tokens:
        if token["function"] or token[0] == "(":
            stack.append(_get_function_name(token) or stack[-1])
        elif token[0] == ")" and len(stack) > 1:
            stack.pop()
        yield token, stack[-1]


def _get_function_name(token: re.Match[str]) -> str:
    return (token["function"] or "").rpartition(".")[2].upper()  # without "_xlfn."


def _is_constant(token: re.Match[str]) -> bool:
    return token["string"] is not None or bool(_CONSTANT.fullmatch(token[0]))


def _parse_literal(
    token: re.Match[str], is_lookup: bool, is_operand: bool, is_partial: bool
) -> Literal:
    start, end = token.span("string")
    if is_lookup and (criterion := _CRITERION.fullmatch(token["string"])):
        start += len(criterion[1])
    text = token.string[start:end].replace('""', '"')
    has_wildcard = is_lookup and ("*" in text or "?" in text)
    pattern = f"*{text}*" if is_partial else text if has_wildcard else None
    return Literal(text, (start, end), is_lookup or is_operand or is_partial, pattern)


def _get_columns(references: list[str], sheet_name: str) -> set[Column] | None:
    columns: set[Column] = set()
    for reference in references:
        match = _RANGE.fullmatch(reference.replace("$", ""))
        if match is None or not (match[3] or reference[-1].isdigit()):
            return None
        sheet = (match[1] or sheet_name).strip("'").replace("''", "'").casefold()
        first, last = get_column_number(match[2]), get_column_number(match[3] or match[2])
        columns.update((sheet, number) for number in range(first, last + 1))
    return columns
