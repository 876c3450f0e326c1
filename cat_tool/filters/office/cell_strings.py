"""SpreadsheetML plain and rich text: shared strings, inline strings and notes."""

import re
from collections.abc import Iterator

from cat_tool.filters.inline_items import LINE_BREAK, InlineItem, ItemRole, RunFormat
from cat_tool.filters.office.elements import find_child, get_prefixed_name
from cat_tool.filters.office.paragraphs import (
    ElementPath,
    Leaf,
    LeafItems,
    ParagraphMarkup,
    WrittenText,
    preserve_whitespace,
)
from cat_tool.filters.xml import Element, get_local_name

_BREAK_OR_ESCAPE = re.compile(r"(?P<line>(?:[\r\n\t]|_x000[9ADad]_)+)|_x(?P<code>[0-9A-Fa-f]{4})_")
_ESCAPE_PREFIX = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_INVISIBLE_PROPERTIES = {"", "charset", "family", "scheme"}
_DEFAULT_VALUES = {"0", "baseline", "false", "none"}


class CellMarkup(ParagraphMarkup):
    """The markup of cell strings. `font`, the cell's font, applies to runs without properties."""

    property_elements = frozenset({"x:rPr", "x:rPh", "x:phoneticPr"})
    trailing_elements = frozenset({"x:rPh", "x:phoneticPr"})

    def __init__(self, font: Element | None) -> None:
        self._cell_format = _parse_run_format(font)

    def parse_items(self, paragraph: Element) -> LeafItems:
        items: LeafItems = []
        for element in paragraph:
            name = get_prefixed_name(element)
            text_element = find_child(element, "t") if name == "x:r" else element
            if (
                text_element is not None
                and get_prefixed_name(text_element) == "x:t"
                and text_element.text
            ):
                font = find_child(element, "rPr")
                run_format = self._cell_format if font is None else _parse_run_format(font)
                items += _iterate_text_items(
                    (element, text_element) if name == "x:r" else (text_element,), run_format
                )
            elif name not in self.property_elements:
                items.append(InlineItem(ItemRole.HIDDEN, Leaf((), element)))
        return items

    def create_leaves(self, item: InlineItem[Leaf], text: str) -> Iterator[Leaf]:
        preserve_whitespace(item.location.path[-1], item.text, text)
        yield Leaf(item.location.path, escape_cell_text(text))

    def rebuild_paragraph(
        self, paragraph: Element, items: LeafItems, target_items: list[tuple[InlineItem[Leaf], str]]
    ) -> None:
        old_text = get_string_text(paragraph)
        super().rebuild_paragraph(paragraph, items, target_items)
        if (
            get_string_text(paragraph).upper() != old_text.upper()
        ):  # phonetic runs refer to old offsets
            for phonetic_run in list(paragraph.iterchildren("{*}rPh")):
                paragraph.remove(phonetic_run)

    def finalize_paragraph(self, paragraph: Element, written_texts: list[WrittenText]) -> None:
        """Wrap each `t` child of `paragraph` in a run unless it is the first child, as the
        schema requires.
        """
        for text_element in list(paragraph.iterchildren("{*}t")):
            if text_element.getprevious() is not None:
                text_element.addprevious(
                    run := text_element.makeelement(str(text_element.tag)[:-1] + "r")
                )
                run.append(text_element)


def get_string_text(string: Element) -> str:
    """Return the stored text of `string`, without phonetic runs."""
    text_elements = (*string.iterfind("{*}t"), *string.iterfind("{*}r/{*}t"))
    return "".join(text_element.text or "" for text_element in text_elements)


def escape_cell_text(text: str) -> str:
    return _ESCAPE_PREFIX.sub("_x005F_", text)


def _iterate_text_items(path: ElementPath, run_format: RunFormat) -> Iterator[InlineItem[Leaf]]:
    text, position = path[-1].text or "", 0
    for match in _BREAK_OR_ESCAPE.finditer(text):
        if run_text := text[position : match.start()]:
            yield InlineItem(ItemRole.TEXT, Leaf(path, run_text), run_text, run_format)
        if match["line"]:
            yield InlineItem(ItemRole.PLACEHOLDER, Leaf(path, match[0]), code_info=LINE_BREAK)
        elif (character := chr(int(match["code"], 16))).isprintable():
            yield InlineItem(ItemRole.TEXT, Leaf(path, match[0]), character, run_format)
        else:
            yield InlineItem(ItemRole.HIDDEN, Leaf(path, match[0]))
        position = match.end()
    if run_text := text[position:]:
        yield InlineItem(ItemRole.TEXT, Leaf(path, run_text), run_text, run_format)


def _parse_run_format(font: Element | None) -> RunFormat:
    properties = {
        get_local_name(element).replace("rFont", "name"): frozenset(element.items())
        for element in (() if font is None else font)
        if get_local_name(element) not in _INVISIBLE_PROPERTIES
        and element.get("val") not in _DEFAULT_VALUES
    }
    return RunFormat(
        frozenset(properties.items()),
        (properties.get("u"), properties.get("strike")),
        "".join(letter for letter in "biu" if letter in properties),
    )
