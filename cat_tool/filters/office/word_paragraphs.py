"""WordprocessingML paragraphs: runs, links, fields, content controls and tracked changes."""

import re
from collections.abc import Iterator

from cat_tool.core.languages import LanguagePair
from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import LINE_BREAK, TAB, InlineItem, ItemRole
from cat_tool.filters.office import word_languages
from cat_tool.filters.office.elements import (
    find_child,
    get_attribute,
    get_prefixed_name,
    has_ancestor,
    qualify_name,
)
from cat_tool.filters.office.paragraphs import (
    ElementPath,
    Leaf,
    LeafItems,
    ParagraphMarkup,
    WrittenText,
    preserve_whitespace,
    protect_numeric_field,
    wrap_in_container,
)
from cat_tool.filters.office.word_formatting import FormatResolver, RunContext, detect_scripts
from cat_tool.filters.xml import Element

_FIELD = InlineCodeInfo("field")
_FIELD_PRIORITY = 1
_INSERTIONS = {"w:ins", "w:moveTo"}
_WRAPPERS = {"w:customXml", "w:sdtContent", "w:smartTag", *_INSERTIONS}
_CONTAINERS = {
    "w:hyperlink": InlineCodeInfo("link"),
    "w:fldSimple": _FIELD,
    "w:sdt": InlineCodeInfo("content control"),
    "w:dir": InlineCodeInfo("direction"),
    "w:bdo": InlineCodeInfo("direction"),
}
_RANGE = re.compile(r"w:(bookmark|comment|perm)(?:Range)?(Start|End)")
_RANGE_LABELS = {"bookmark": "bookmark", "comment": "comment", "perm": "editable text"}
_AUTOMATIC_BOOKMARKS = ("_GoBack", "_Hlk", "_Hlt", "OLE_LINK")
_FORMULA = InlineCodeInfo("formula", represents_word=True)
_PLACEHOLDERS = {
    "w:br": LINE_BREAK,
    "w:cr": LINE_BREAK,
    "w:tab": TAB,
    "w:ptab": TAB,
    "w:footnoteReference": InlineCodeInfo("footnote"),
    "w:endnoteReference": InlineCodeInfo("endnote"),
    "w:sym": InlineCodeInfo("symbol"),
    "w:pgNum": InlineCodeInfo("page number", represents_word=True),
    "m:oMath": _FORMULA,
    "m:oMathPara": _FORMULA,
    **dict.fromkeys(
        ("w:drawing", "w:object", "w:pict", "mc:AlternateContent"), InlineCodeInfo("image")
    ),
}
_CHARACTER_ELEMENTS = {"\n": "br", "\t": "tab", "\u2011": "noBreakHyphen"}


class WordMarkup(ParagraphMarkup):
    property_elements = frozenset(
        f"w:{name}"
        for name in "pPr rPr sdtPr sdtEndPr smartTagPr customXmlPr fldData rubyPr rt".split()  # noqa: SIM905
    )

    def __init__(self, format_resolver: FormatResolver, langs: LanguagePair) -> None:
        self.parsed_text_elements: set[Element] = set()
        self._format_resolver = format_resolver
        self._langs = langs
        self._hidden_bookmark_ids: set[str] = set()
        self._items: LeafItems = []
        self._open_fields: list[InlineItem[Leaf]] = []

    def parse_items(self, paragraph: Element) -> LeafItems:
        self._items, self._open_fields = [], []
        self._parse_content(paragraph, (), ())
        texts = [item for item in self._items if item.text]
        if texts:
            style = get_attribute(find_child(find_child(paragraph, "pPr"), "pStyle"))
            scripts = detect_scripts("".join([item.text for item in texts]))
            context = RunContext(style, has_ancestor(paragraph, "tc"), *scripts)
            for item in texts:
                self._assign_format(item, context)
        return self._items

    def create_leaves(self, item: InlineItem[Leaf], text: str) -> Iterator[Leaf]:
        path, content = item.location
        if not isinstance(content, str):
            path = (*path, path[-1].makeelement(qualify_name(path[-1], "t")))
        text_element = path[-1]
        for part in filter(None, re.split("([\n\t\u2011])", text)):
            if part in _CHARACTER_ELEMENTS and (
                part not in item.text or not isinstance(content, str)
            ):
                yield Leaf(
                    path[:-1],
                    text_element.makeelement(qualify_name(text_element, _CHARACTER_ELEMENTS[part])),
                )
            else:
                preserve_whitespace(text_element, item.text, part)
                yield Leaf(path, part)

    def finalize_paragraph(self, paragraph: Element, written_texts: list[WrittenText]) -> None:
        for text_element, text in written_texts:
            if (run := text_element.getparent()) is not None:
                word_languages.set_run_language(run, text, self._langs)
        if get_prefixed_name(paragraph) == "w:p":
            word_languages.set_paragraph_direction(paragraph, self._langs)

    def _assign_format(self, item: InlineItem[Leaf], context: RunContext) -> None:
        path, content = item.location
        *wrappers, run = path[:-1] if isinstance(content, str) else path
        item.run_format = self._format_resolver.resolve_format(find_child(run, "rPr"), context)
        if wrappers and any(get_prefixed_name(wrapper) in _INSERTIONS for wrapper in wrappers):
            item.run_format = item.run_format._replace(label="tracked insertion")

    def _parse_content(
        self, parent: Element, container_path: ElementPath, relative_path: ElementPath
    ) -> None:
        """Append the items of `parent`, at `relative_path` below the innermost `container_path`."""
        for element in parent:
            name = get_prefixed_name(element)
            if name in self.property_elements:
                continue
            if name == "w:r" and self._has_content(element):
                self._parse_run(element, container_path, (*relative_path, element))
            elif (name in _WRAPPERS or _is_google_docs_control(element)) and self._has_content(
                element
            ):
                self._parse_content(element, container_path, (*relative_path, element))
            elif name in _CONTAINERS:
                self._parse_container((*container_path, *relative_path, element), _CONTAINERS[name])
            else:
                self._items.append(self._parse_marker(name, Leaf(relative_path, element), element))

    def _has_content(self, element: Element) -> bool:
        return len(element) > 0 and get_prefixed_name(element[-1]) not in self.property_elements

    def _parse_container(self, path: ElementPath, code_info: InlineCodeInfo) -> None:
        start = len(self._items)
        self._parse_content(path[-1], path, ())
        if code_info is _FIELD:
            self._protect_field(start, get_attribute(path[-1], "instr"))
        self._items[start:] = wrap_in_container(path, self._items[start:], code_info)

    def _parse_run(
        self, run: Element, container_path: ElementPath, relative_path: ElementPath
    ) -> None:
        for element in run:
            name = get_prefixed_name(element)
            if name == "w:t" and element.text and len(element) == 0:
                self.parsed_text_elements.add(element)
                self._items.append(
                    InlineItem(
                        ItemRole.TEXT, Leaf((*relative_path, element), element.text), element.text
                    )
                )
            elif name == "w:noBreakHyphen":
                self._items.append(
                    InlineItem(ItemRole.TEXT, Leaf(relative_path, element), "\u2011")
                )
            elif name == "w:fldChar":
                self._parse_field_boundary(
                    Leaf(relative_path, element), get_attribute(element, "fldCharType")
                )
            elif name == "w:ruby" and (base := find_child(element, "rubyBase")) is not None:
                self._parse_container(
                    (*container_path, *relative_path, element, base), InlineCodeInfo("ruby")
                )
            elif name not in self.property_elements:
                self._items.append(self._parse_marker(name, Leaf(relative_path, element), element))

    def _parse_field_boundary(self, leaf: Leaf, kind: str) -> None:
        """Append the item of a `w:fldChar`. The hidden instruction belongs to the opening tag."""
        item = InlineItem(ItemRole.HIDDEN, leaf, code_info=_FIELD, priority=_FIELD_PRIORITY)
        if kind == "begin":
            item.role, item.pair_key = ItemRole.OPEN, (_FIELD, len(self._items))
            self._open_fields.append(item)
        elif kind == "end" and self._open_fields:
            item.role, item.pair_key = ItemRole.CLOSE, self._open_fields.pop().pair_key
            assert isinstance(item.pair_key, tuple)
            contents = (
                field_item.location.content
                for field_item in self._items[item.pair_key[1] : item.pair_key[1] + 4]
            )
            self._protect_field(
                item.pair_key[1],
                "".join(content.text or "" for content in contents if isinstance(content, Element)),
            )
        elif kind == "end":
            item.role = ItemRole.PLACEHOLDER
        self._items.append(item)

    def _protect_field(self, start: int, instruction: str) -> None:
        # The page number in a table of contents does not count as a word.
        protect_numeric_field(
            self._items[start:], _FIELD._replace(represents_word="PAGEREF" not in instruction)
        )

    def _parse_marker(self, name: str, leaf: Leaf, element: Element) -> InlineItem[Leaf]:
        """Return the item of a non-text `element`.

        Proofing marks, deletions and anchored shapes are hidden.
        """
        if name in _PLACEHOLDERS and (name == "w:tab" or element.find(".//{*}anchor") is None):
            return InlineItem(ItemRole.PLACEHOLDER, leaf, code_info=_PLACEHOLDERS[name])
        if (match := _RANGE.fullmatch(name)) and not self._is_hidden_bookmark(name, element):
            role = ItemRole.OPEN if match[2] == "Start" else ItemRole.CLOSE
            code_info = InlineCodeInfo(_RANGE_LABELS[match[1]])
            return InlineItem(
                role, leaf, code_info=code_info, pair_key=(match[1], get_attribute(element, "id"))
            )
        return InlineItem(ItemRole.HIDDEN, leaf)

    def _is_hidden_bookmark(self, name: str, element: Element) -> bool:
        bookmark_id = get_attribute(element, "id")
        if name == "w:bookmarkStart":
            next_element = element.getnext()
            is_empty = (
                next_element is not None and get_prefixed_name(next_element) == "w:bookmarkEnd"
            )
            is_empty = is_empty and get_attribute(next_element, "id") == bookmark_id
            if is_empty or get_attribute(element, "name").startswith(_AUTOMATIC_BOOKMARKS):
                self._hidden_bookmark_ids.add(bookmark_id)
        return name.startswith("w:bookmark") and bookmark_id in self._hidden_bookmark_ids


def _is_google_docs_control(element: Element) -> bool:
    """Return whether `element` is an invisible content control inserted by Google Docs."""
    if get_prefixed_name(element) != "w:sdt":
        return False
    properties = find_child(element, "sdtPr")
    return properties is not None and get_attribute(find_child(properties, "tag")).startswith(
        "goog_rdk"
    )
