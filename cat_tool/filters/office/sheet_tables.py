"""Keep table column names equal to their header cells; Excel reports a mismatch as corruption."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.filters.xml import Element

_FORMULA_TAGS = {"f", "formula", "formula1", "formula2", "definedName"}
_FORMULA_TAGS |= {"calculatedColumnFormula", "totalsRowFormula"}
_NAME = r"(?:'.|[^\[\]'])"
_FIRST_CELL = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
_MAX_NAME_LENGTH = 255


def rename_columns(
    table: Element, get_cell_text: Callable[[str], str | None], file_name: str
) -> dict[str, str]:
    """Rename the columns of `table` to their header texts. Return a map of old to new names."""
    start = _FIRST_CELL.match(table.get("ref", ""))
    if start is None or table.get("headerRowCount") == "0":
        return {}
    new_names: dict[str, str] = {}
    used_names: set[str] = set()
    for offset, column in enumerate(table.iter("{*}tableColumn")):
        cell = f"{format_column_letters(_parse_column_letters(start[1]) + offset)}{start[2]}"
        old_name = column.get("name", "")
        new_name = (get_cell_text(cell) or old_name).replace("\n", "_x000a_")
        if new_name.lower() in used_names or len(new_name) > _MAX_NAME_LENGTH:
            message = tr(
                "{}, cell {}: Excel requires unique headers of at most 255 characters in table "
                "{}; change {!r}"
            )
            raise InvalidInputError(
                message.format(file_name, cell, table.get("displayName"), new_name[:60])
            )
        used_names.add(new_name.lower())
        if new_name != old_name:
            column.set("name", new_names.setdefault(old_name, new_name))
    return new_names


def update_formulas(root: Element, table: Element, new_names: dict[str, str]) -> Iterator[Element]:
    """Rename the columns of `table` in the formulas under `root`; yield the modified elements.

    `new_names` maps old to new names. References such as `Sales[Amount]` match case-insensitively.
    """
    names = {
        _escape_column_name(old_name).lower(): _escape_column_name(new_name)
        for old_name, new_name in new_names.items()
        if old_name.lower() != new_name.lower()
    }
    table_name = re.escape(table.get("displayName", ""))
    reference = re.compile(rf"(?<![\w.]){table_name}\[(?:{_NAME}|\[{_NAME}*+\])*+\]", re.IGNORECASE)
    rename = partial(
        re.sub, rf"\[({_NAME}*+)\]", lambda match: f"[{names.get(match[1].lower(), match[1])}]"
    )
    for formula in root.iter(*(f"{{*}}{tag}" for tag in _FORMULA_TAGS)) if names else ():
        text = reference.sub(lambda match: rename(match[0]), formula.text or "")
        if text != (formula.text or ""):
            formula.text = text
            yield formula


def format_column_letters(number: int) -> str:
    """Return the letters of the 1-based column `number` in A1 notation."""
    quotient, remainder = divmod(number - 1, 26)
    return (format_column_letters(quotient) if quotient else "") + chr(ord("A") + remainder)


def _parse_column_letters(letters: str) -> int:
    return sum(
        (ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])
    )


def _escape_column_name(name: str) -> str:
    return re.sub(r"[\[\]#'@]", r"'\g<0>", name.replace("_x000a_", "\n"))
