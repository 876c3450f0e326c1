"""The XLSX parser: cells, notes, shapes, charts, page headers and input messages."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from cat_tool.core.languages import LanguagePair
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.office import drawings, sheet_tables, text_blocks
from cat_tool.filters.office.cell_strings import CellMarkup, escape_cell_text, get_string_text
from cat_tool.filters.office.elements import find_child, get_prefixed_name
from cat_tool.filters.office.formula_references import FormulaReferences
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.office.text_blocks import TextBlock
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.xml import Element, get_local_name

_TRANSLATABLE_ATTRIBUTES = {
    "dataValidation": ("promptTitle", "prompt", "errorTitle", "error"),
    "hyperlink": ("display", "tooltip"),
    "tableColumn": ("totalsRowLabel",),
}
_HEADER_FOOTER_TAGS = [
    f"{pages}{edge}" for pages in ("odd", "even", "first") for edge in ("Header", "Footer")
]
_TAGS = tuple(
    f"{{*}}{local}" for local in ("text", *_HEADER_FOOTER_TAGS, *_TRANSLATABLE_ATTRIBUTES)
)
_PAGE_CODE = re.compile(r'(?P<word>&[PNDTFAZ&])|&"[^"]*"|&K[\w+-]{6}|&\d+|&.|[\r\n]+')
_ESCAPE = re.compile(r"(?:[\r\n\t]|_x[0-9A-Fa-f]{4}_)+")


def extract_units(data: bytes, context: FilterContext) -> Document:
    package, _, blocks = parse_for_extraction(_parse_file, data, context)
    return text_blocks.create_document(package, blocks)


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    package, workbook, blocks = parse_for_merge(_parse_file, data, context)
    if changed_elements := text_blocks.apply_targets(package, blocks, targets):
        changed_elements += workbook.references.reconcile_translations()
        changed_elements += [
            *workbook.update_table_columns(set(changed_elements)),
            *workbook.set_sheet_direction(),
        ]
    return package.serialize_archive(changed_elements)


def _parse_file(
    data: bytes, context: FilterContext
) -> tuple[OfficePackage, _Workbook, list[TextBlock]]:
    package = OfficePackage.open_verified_package(data, context.file_name)
    workbook = _Workbook(package, context)
    return package, workbook, list(workbook.iterate_blocks())


class _Workbook:
    def __init__(self, package: OfficePackage, context: FilterContext) -> None:
        package.validate_type(".xlsx")
        self._package = package
        self._langs = LanguagePair(context.source_lang, context.target_lang)
        self._drawing_markup = drawings.DrawingMarkup(self._langs)
        self._sheets = {
            part: entry.get("name", "") for entry, part in package.list_entries("sheet")
        }
        self._strings = _index_elements(self._find_related_elements("sharedStrings", "{*}si"))
        fonts = _index_elements(self._find_related_elements("styles", "{*}fonts/{*}font"))
        markups = {number: CellMarkup(font) for number, font in fonts.items()}
        self._default_markup = CellMarkup(None)
        self._markups = {
            number: markups.get(style.get("fontId", "0"), self._default_markup)
            for number, style in _index_elements(
                self._find_related_elements("styles", "{*}cellXfs/{*}xf")
            ).items()
        }
        self.references = FormulaReferences(package, self._sheets, self._find_string)

    def iterate_blocks(self) -> Iterator[TextBlock]:
        """Yield all text blocks, cells first, so that a chart label reuses the unit of a cell
        with the same text.
        """
        seen_strings: set[Element] = set()
        for part, sheet in self._sheets.items():
            for cell in self._package.get_root(part).iter("{*}c"):
                if (string := self._find_string(cell)) is not None and string not in seen_strings:
                    seen_strings.add(string)
                    reason = self.references.lock_reasons.get(string)
                    context = f"{sheet}!{cell.get('r', '')}"
                    for block in self._iterate_cell_blocks(cell, string, context):
                        yield block._replace(lock_reason=reason) if reason else block
        for string in self._strings.values():
            if string not in seen_strings:
                yield from text_blocks.extract_paragraph(
                    self._default_markup, string, "unused text", is_duplicate=True
                )
        for part in self._package.list_text_parts(self._sheets):
            context = self._sheets.get(part) or text_blocks.describe_part(part)
            tags = _TAGS if part in self._sheets else (*_TAGS, *drawings.TAGS)
            for element in self._package.get_root(part).iter(*tags):
                yield from self._iterate_non_cell_blocks(element, context)

    def update_table_columns(self, changed_elements: set[Element]) -> Iterator[Element]:
        package = self._package
        for sheet in self._sheets:
            tables = [
                part for kind, part in package.read_relationships(sheet).values() if kind == "table"
            ]
            cells = package.get_root(sheet).iter("{*}c") if tables else ()
            strings = {cell.get("r", ""): self._find_string(cell) for cell in cells}
            texts = {
                address: string.text if get_local_name(string) == "v" else get_string_text(string)
                for address, string in strings.items()
                if string is not None and string in changed_elements
            }
            for table in map(package.get_root, tables):
                if new_names := sheet_tables.rename_columns(table, texts.get, package.name):
                    yield table
                    for part in package.list_text_parts([package.get_main_part()]):
                        yield from sheet_tables.update_formulas(
                            package.get_root(part), table, new_names
                        )

    def set_sheet_direction(self) -> Iterator[Element]:
        for part in self._sheets if self._langs.changes_direction else ():
            for view in self._package.get_root(part).iterfind("{*}sheetViews/{*}sheetView"):
                if get_local_name(self._package.get_root(part)) == "worksheet":
                    view.set("rightToLeft", "1" if self._langs.right_to_left_override else "0")
                    yield view

    def _find_related_elements(self, kind: str, path: str) -> list[Element]:
        part = self._package.find_related_part(self._package.get_main_part(), kind)
        return self._package.get_root(part).findall(path) if part else []

    def _find_string(self, cell: Element) -> Element | None:
        """Return the element with the text of `cell`; None for numbers and formula results."""
        kind = cell.get("t")
        if kind == "s":
            return self._strings.get(cell.findtext("{*}v", "").strip())
        if kind == "inlineStr":
            return find_child(cell, "is")
        return find_child(cell, "v") if kind == "str" and find_child(cell, "f") is None else None

    def _iterate_cell_blocks(
        self, cell: Element, string: Element, context: str
    ) -> Iterator[TextBlock]:
        if get_local_name(string) == "v":
            return text_blocks.extract_plain_text(
                string, None, context, code_pattern=_ESCAPE, escape=escape_cell_text
            )
        markup = self._markups.get(cell.get("s", "0"), self._default_markup)
        return text_blocks.extract_paragraph(markup, string, context)

    def _iterate_non_cell_blocks(self, element: Element, context: str) -> Iterator[TextBlock]:
        name = get_local_name(element)
        extract_text = partial(
            text_blocks.extract_plain_text, element, code_pattern=_ESCAPE, escape=escape_cell_text
        )
        if not get_prefixed_name(element).startswith("x:"):
            yield from self._drawing_markup.iterate_blocks(element, context)
        elif name in _HEADER_FOOTER_TAGS:
            yield from extract_text(
                None,
                "page header",
                is_duplicate=True,
                code_pattern=_PAGE_CODE,
                escape=_escape_header_text,
            )
        elif name == "text" and len(element):
            yield from text_blocks.extract_paragraph(self._default_markup, element, "note")
        elif name == "text":
            yield from extract_text(None, "comment")
        for attribute in _TRANSLATABLE_ATTRIBUTES.get(name, ()):
            yield from extract_text(attribute, context, is_duplicate=True)


def _index_elements(elements: list[Element]) -> dict[str, Element]:
    return {str(number): element for number, element in enumerate(elements)}


def _escape_header_text(text: str) -> str:
    return text.replace("&", "&&")
