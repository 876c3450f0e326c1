"""DrawingML text: slides, and shapes, charts and SmartArt in any Office document."""

import re
from collections.abc import Iterator

from cat_tool.core.languages import LanguagePair
from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import LINE_BREAK, TAB, InlineItem, ItemRole, RunFormat
from cat_tool.filters.office import text_blocks
from cat_tool.filters.office.elements import (
    compute_fingerprint,
    ensure_first_child,
    find_child,
    get_prefixed_name,
    has_ancestor,
    qualify_name,
)
from cat_tool.filters.office.paragraphs import (
    Leaf,
    LeafItems,
    ParagraphMarkup,
    WrittenText,
    protect_numeric_field,
)
from cat_tool.filters.office.text_blocks import TextBlock
from cat_tool.filters.xml import Element, get_local_name

_TRANSLATABLE_ATTRIBUTES = {
    "docPr": ("title", "descr"),
    "cNvPr": ("title", "descr"),
    "hlinkClick": ("tooltip",),
    "shape": ("alt",),
    "textpath": ("string",),
}
TAGS = tuple(f"{{*}}{local}" for local in ("p", "v", "pt", *_TRANSLATABLE_ATTRIBUTES))

_INVISIBLE_PROPERTIES = {
    "altLang",
    "bmk",
    "dirty",
    "err",
    "kern",
    "kumimoji",
    "lang",
    "noProof",
    "normalizeH",
}
_INVISIBLE_PROPERTIES |= {"smtClean", "smtId", "a:cs", "a:ea", "a:extLst", "a:rtl", "a:sym"}
_DEFAULTS = {("baseline", "0"), ("cap", "none"), ("spc", "0"), ("strike", "noStrike")}
_WHITESPACE_PROPERTIES = {"u", "strike", "a:highlight", "a:hlinkClick"}
_FALSE_VALUES = (None, "0", "false", "none")


class DrawingMarkup(ParagraphMarkup):
    property_elements = frozenset({"a:pPr", "a:rPr", "a:endParaRPr"})
    trailing_elements = frozenset({"a:endParaRPr"})

    def __init__(self, langs: LanguagePair) -> None:
        self._langs = langs

    def iterate_blocks(
        self, element: Element, context: str, *, is_duplicate: bool = False
    ) -> Iterator[TextBlock]:
        """Yield the text blocks of `element`, whose tag is one of `TAGS`."""
        name = get_prefixed_name(element)
        if name == "a:p":
            # SmartArt is stored twice: as data and as a cached drawing.
            is_duplicate = (
                is_duplicate or has_ancestor(element, "Fallback") or _is_cached_drawing(element)
            )
            yield from text_blocks.extract_paragraph(
                self, element, context, is_duplicate=is_duplicate
            )
        elif name in ("c:v", "c:pt") and not has_ancestor(element, "numCache", "numLit", "numDim"):
            yield from text_blocks.extract_plain_text(element, None, "chart", is_duplicate=True)
        for attribute in _TRANSLATABLE_ATTRIBUTES.get(get_local_name(element), ()):
            kind = "watermark" if attribute == "string" else "description"
            yield from text_blocks.extract_plain_text(element, attribute, kind, is_duplicate=True)

    def parse_items(self, paragraph: Element) -> LeafItems:
        items: LeafItems = []
        for element in paragraph:
            name = get_prefixed_name(element)
            text_element = find_child(element, "t") if name in ("a:r", "a:fld") else None
            if text_element is not None and text_element.text:
                items += _parse_run(element, text_element)
            elif name == "a:br":
                items.append(
                    InlineItem(ItemRole.PLACEHOLDER, Leaf((), element), code_info=LINE_BREAK)
                )
            elif name in ("a:r", ""):
                items.append(InlineItem(ItemRole.HIDDEN, Leaf((), element)))
            elif name not in self.property_elements:
                code_info = InlineCodeInfo(
                    "field" if name == "a:fld" else "formula", represents_word=True
                )
                items.append(
                    InlineItem(ItemRole.PLACEHOLDER, Leaf((), element), code_info=code_info)
                )
        return items

    def create_leaves(self, item: InlineItem[Leaf], text: str) -> Iterator[Leaf]:
        path = item.location.path
        for number, line in enumerate(text.split("\n")):
            if number:
                yield Leaf((), path[0].makeelement(qualify_name(path[0], "br")))
            if line:
                yield Leaf(path, line)

    def finalize_paragraph(self, paragraph: Element, written_texts: list[WrittenText]) -> None:
        if self._langs.target is None:
            return
        for run in paragraph.iterchildren("{*}r", "{*}fld"):
            ensure_first_child(run, "rPr").set("lang", self._langs.target)
        if (right_to_left := self._langs.right_to_left_override) is not None:
            properties = ensure_first_child(paragraph, "pPr")
            properties.set("rtl", str(int(right_to_left)))
            if self._langs.changes_direction:
                mirror_alignment(properties)


def mirror_alignment(properties: Element) -> None:
    """Swap left and right alignment in `properties`; DrawingML alignment ignores text direction."""
    if side := {"l": "r", "r": "l"}.get(properties.get("algn", "")):
        properties.set("algn", side)


def _is_cached_drawing(element: Element) -> bool:
    return get_local_name(element.getroottree().getroot()) == "drawing"


def _parse_run(run: Element, text_element: Element) -> LeafItems:
    path, run_format = (run, text_element), _parse_run_format(find_child(run, "rPr"))
    is_field = get_prefixed_name(run) == "a:fld"
    if is_field:
        run_format = run_format._replace(
            visible_properties=(run_format.visible_properties, run.get("id")),
            whitespace_properties="field",
            label="field",
        )
    items: LeafItems = [
        InlineItem(ItemRole.PLACEHOLDER, Leaf(path, text), code_info=TAB)
        if "\t" in text
        else InlineItem(ItemRole.TEXT, Leaf(path, text), text, run_format)
        for text in re.findall(r"\t+|[^\t]+", text_element.text or "")
    ]
    if is_field:
        protect_numeric_field(items, InlineCodeInfo("field", represents_word=True))
    return items


def _parse_run_format(properties: Element | None) -> RunFormat:
    if properties is None:
        return RunFormat(frozenset(), frozenset())
    entries = [
        *properties.items(),
        *((get_prefixed_name(element), compute_fingerprint(element)) for element in properties),
    ]
    visible = frozenset(
        entry
        for entry in entries
        if entry[0] not in _INVISIBLE_PROPERTIES and entry not in _DEFAULTS
    )
    return RunFormat(
        visible,
        frozenset(
            entry
            for entry in visible
            if entry[0] in _WHITESPACE_PROPERTIES and entry[1] not in _FALSE_VALUES
        ),
        "".join(letter for letter in "biu" if properties.get(letter) not in _FALSE_VALUES),
        "" if find_child(properties, "hlinkClick") is None else "link",
    )
