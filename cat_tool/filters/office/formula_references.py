"""Find cell strings compared by formulas, validation lists, conditional formats or filters.

Translating only the cell would change the workbook's results, so the cell is locked on
extraction. If a locked cell is translated, `reconcile_translations` preserves the results of the
comparisons.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.filters.office.cell_strings import get_string_text
from cat_tool.filters.office.formula_syntax import (
    Column,
    get_column_number,
    parse_formula,
    replace_literals,
)
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.xml import Element, get_local_name

_FORMULA_TAGS = ("f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula")
_VALUE_ATTRIBUTES = {"filter": "val", "cfRule": "text"}
_OWNER_DESCRIPTIONS = {
    "c": tr("the formula in {}"),
    "dataValidation": tr("the validation of {}"),
    "conditionalFormatting": tr("the conditional format of {}"),
    "autoFilter": tr("the filter of {}"),
}
_QUOTED_TEXT = re.compile(r'"((?:[^"]|"")*)"')
# Excel would read these as a list separator, a wildcard or an operator.
_UNSAFE_IN_LITERAL = re.compile(r"[,*?~\n]|^[<>=]")
_MAX_LITERAL_LENGTH = 255
_ANY_COLUMN: Column = ("", 0)


class FormulaReferences:
    """The cell strings that a workbook's formulas compare.

    `sheets` maps parts to sheet names; `get_string` returns the element with a cell's text.
    """

    def __init__(
        self,
        package: OfficePackage,
        sheets: Mapping[str, str],
        get_string: Callable[[Element], Element | None],
    ) -> None:
        self.lock_reasons: dict[Element, str] = {}  # by string element
        self._file_name = package.name
        self._formulas: list[Element] = []
        # Keys are casefolded texts, as Excel compares them. Values describe the comparing formula.
        self._compared_literals: dict[str, str] = {}
        self._compared_columns: dict[Column, str] = {}
        self._patterns: dict[Column, dict[str, str]] = defaultdict(dict)
        self._owners: dict[str, str] = {}  # of the locked texts
        self._literals: set[str] = set()
        self._fixed_keys = {name.casefold() for name in sheets.values()}  # never rewritten
        self._strings: dict[str, set[Element]] = defaultdict(set)
        self._collect_comparisons(package, sheets)
        if self._compared_literals or self._compared_columns or self._patterns:
            self._lock_strings(_iterate_strings(package, sheets, get_string))
        self._original_texts = {string: _get_text(string) for string in self.lock_reasons}

    def reconcile_translations(self) -> list[Element]:
        """Replace formula literals with the translations of their cells, and return the updated
        elements.

        Call this method after writing the targets. An ambiguous translation raises an error.
        """
        if all(_get_text(string) == text for string, text in self._original_texts.items()):
            return []
        targets = {key: set(map(_get_text, strings)) for key, strings in self._strings.items()}
        target_counts = Counter(
            text for texts in targets.values() for text in set(map(str.casefold, texts))
        )
        replacements = {}
        originals = {text.casefold(): string for string, text in self._original_texts.items()}
        for key, string in originals.items():
            target_keys = set(map(str.casefold, targets[key]))
            target = min(targets[key])
            if target_keys == {key}:
                continue
            is_unique = len(target_keys) == 1 and target_counts[target.casefold()] == 1
            if not (is_unique and self._can_replace(key, target)):
                message = tr(
                    "{}: the translation of {!r} would change a result, since {} compares it; "
                    "use the source text as its target"
                )
                text, owner = self._original_texts[string], self._owners[key]
                raise InvalidInputError(message.format(self._file_name, text[:60], owner))
            replacements[key] = target
        return [element for element in self._formulas if _update_formula(element, replacements)]

    def _can_replace(self, key: str, target: str) -> bool:
        return not (
            key in self._fixed_keys
            or target.casefold() in self._literals
            or _UNSAFE_IN_LITERAL.search(target)
            or len(target) > _MAX_LITERAL_LENGTH
        )

    def _collect_comparisons(self, package: OfficePackage, sheets: Mapping[str, str]) -> None:
        tags = [f"{{*}}{tag}" for tag in (*_FORMULA_TAGS, *_VALUE_ATTRIBUTES)]
        parts = {package.get_main_part(): "", **sheets}
        for part, sheet_name in sheets.items():
            links = package.read_relationships(part).values()
            parts |= {target: sheet_name for kind, target in links if kind == "table"}
        for part, sheet_name in parts.items():
            for element in package.get_root(part).iter(*tags):
                if get_local_name(element) == "definedName":  # INDIRECT reads such names from cells
                    self._fixed_keys.add(element.get("name", "").casefold())
                if element.text or get_local_name(element) in _VALUE_ATTRIBUTES:
                    self._formulas.append(element)
                    self._add_formula(element, sheet_name)

    def _add_formula(self, element: Element, sheet_name: str) -> None:
        owner = _describe_owner(element, sheet_name)
        if (values := _get_listed_values(element)) is not None:
            for value in values:
                self._literals.add(value.casefold())
                self._compared_literals.setdefault(value.casefold(), owner)
            return
        text = element.text or ""
        if rule_address := _get_rule_address(element):
            # A rule such as "cell value is" or "list" implies the left operand.
            is_operand = _QUOTED_TEXT.fullmatch(text) or not re.search("[(=<>]", text)
            text = f"{rule_address}{'=' if is_operand else ','}{text}"
        formula = parse_formula(text, sheet_name)
        columns = {_ANY_COLUMN} if formula.columns is None else formula.columns
        for column in columns if formula.compares_cells else ():
            self._compared_columns.setdefault(column, owner)
        for literal in formula.literals:
            self._literals.add(literal.text.casefold())
            if literal.pattern is None:
                if literal.is_compared:
                    self._compared_literals.setdefault(literal.text.casefold(), owner)
            elif any(map(str.isalpha, literal.text)):
                pattern = literal.pattern.casefold().replace("[", "[[]")
                for column in columns:
                    self._patterns[column].setdefault(pattern, owner)

    def _lock_strings(self, strings: Iterable[tuple[Element, Column]]) -> None:
        owners = self._owners
        compared_strings: dict[str, set[Element]] = defaultdict(set)
        for string, column in strings:
            key = _get_text(string).casefold()
            self._strings[key].add(string)
            if owner := self._compared_literals.get(key):
                owners.setdefault(key, owner)
            for scope in (column, _ANY_COLUMN):
                for pattern, owner in self._patterns.get(scope, {}).items():
                    if fnmatchcase(key, pattern):
                        owners.setdefault(key, owner)
                        self._fixed_keys.add(key)
                if owner := self._compared_columns.get(scope):
                    # Cells that share one string get one translation, so they still match.
                    compared_strings[key].add(string)
                    is_named = key in self._literals or key in self._fixed_keys
                    if is_named or len(compared_strings[key]) > 1:
                        owners.setdefault(key, owner)
        for key, owner in owners.items():
            reason = tr("Locked because {} compares this text.").format(owner)
            self.lock_reasons |= dict.fromkeys(self._strings[key], reason)


def _iterate_strings(
    package: OfficePackage,
    sheets: Mapping[str, str],
    get_string: Callable[[Element], Element | None],
) -> Iterator[tuple[Element, Column]]:
    """Yield each distinct pair of a string element and its column in `sheets`."""
    for part, sheet_name in sheets.items():
        seen, number = set(), 0
        for cell in package.get_root(part).iter("{*}c"):
            previous_number = 0 if cell.getprevious() is None else number
            number = get_column_number(cell.get("r", "")) or previous_number + 1
            if (string := get_string(cell)) is not None and (string, number) not in seen:
                seen.add((string, number))
                yield string, (sheet_name.casefold(), number)


def _get_text(string: Element) -> str:
    return string.text or "" if get_local_name(string) == "v" else get_string_text(string)


def _find_owner(element: Element) -> Element | None:
    return next(element.iterancestors(*(f"{{*}}{tag}" for tag in _OWNER_DESCRIPTIONS)), None)


def _get_address(owner: Element) -> str:
    address = owner.get("r") or owner.get("sqref") or owner.get("ref")
    return address or owner.findtext("{*}sqref", "")


def _describe_owner(element: Element, sheet_name: str) -> str:
    if (owner := _find_owner(element)) is None:
        return _OWNER_DESCRIPTIONS["c"].format(element.get("name") or sheet_name)
    return _OWNER_DESCRIPTIONS[get_local_name(owner)].format(f"{sheet_name}!{_get_address(owner)}")


def _get_rule_address(element: Element) -> str:
    """Return the cell ranges of the validation or conditional format that contains `element`, or
    "" if there is none.
    """
    owner = _find_owner(element)
    return "" if owner is None or get_local_name(owner) == "c" else _get_address(owner)


def _get_listed_values(element: Element) -> list[str] | None:
    """Return the values of `element` if it is a filter or an inline validation list, or None if
    it is a formula.
    """
    if attribute := _VALUE_ATTRIBUTES.get(get_local_name(element)):
        return [value] if (value := element.get(attribute)) else []
    match = _QUOTED_TEXT.fullmatch(element.text or "")
    if match and (owner := _find_owner(element)) is not None and owner.get("type") == "list":
        return [value.strip() for value in match[1].replace('""', '"').split(",")]
    return None


def _update_formula(element: Element, replacements: Mapping[str, str]) -> bool:
    values = _get_listed_values(element)
    if values is None:
        old_text = element.text or ""
        element.text = replace_literals(old_text, lambda text: replacements.get(text.casefold()))
        return element.text != old_text
    new_values = [replacements.get(value.casefold(), value) for value in values]
    if new_values == values:
        return False
    if attribute := _VALUE_ATTRIBUTES.get(get_local_name(element)):
        element.set(attribute, new_values[0])
    else:
        element.text = '"{}"'.format(",".join(new_values).replace('"', '""'))
    return True
