"""OpenDocument paragraphs: spans, links, fields, notes and markers in mixed content."""

import re
from collections.abc import Iterator

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import LINE_BREAK, TAB, InlineItem, ItemRole
from cat_tool.filters.office.elements import get_attribute, get_prefixed_name
from cat_tool.filters.office.odf_styles import TextStyles
from cat_tool.filters.office.paragraphs import (
    ElementPath,
    Leaf,
    LeafItems,
    ParagraphMarkup,
    wrap_in_container,
)
from cat_tool.filters.xml import Element, get_local_name

_TEXT_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_WRAPPERS = {"text:span", "text:meta"}
_CONTAINERS = {
    "text:a": InlineCodeInfo("link", "u"),
    "text:meta-field": InlineCodeInfo("field"),
    "text:ruby": InlineCodeInfo("ruby"),
    "text:ruby-base": InlineCodeInfo("ruby"),
}
_PLACEHOLDERS = {
    "text:tab": TAB,
    "text:line-break": LINE_BREAK,
    "text:note": InlineCodeInfo("note"),
}
_RANGE = re.compile(r"\w*:(bookmark|reference-mark|change|[\w-]+-mark|fieldmark)-(start|end)")
_NON_TEXT_FIELDS = {"text:number", "text:script", "text:execute-macro"}
_SPACE_OR_WORDS = re.compile(r"(\s+)|\S+(?: \S+)*", re.ASCII)
_SPECIAL_WHITESPACE = re.compile(r"([\t\n]|(?<= ) +)")
_MAX_SPACE_COUNT = 1000


class OdfMarkup(ParagraphMarkup):
    property_elements = trailing_elements = frozenset({"text:ruby-text"})
    has_mixed_content = True

    def __init__(self, styles: TextStyles) -> None:
        self._styles = styles
        self._paragraph = styles.root
        self._is_after_space = True

    def parse_items(self, paragraph: Element) -> LeafItems:
        self._paragraph, self._is_after_space = paragraph, True
        return list(self._parse_content(paragraph, (), ()))

    def create_leaves(self, item: InlineItem[Leaf], text: str) -> Iterator[Leaf]:
        path = item.location.path
        is_text_only = bool(path) and get_prefixed_name(path[-1]) not in _WRAPPERS
        for index, part in enumerate([text] if is_text_only else _SPECIAL_WHITESPACE.split(text)):
            if index % 2 == 0:
                yield Leaf(path, part)
            else:
                name = {"\t": "tab", "\n": "line-break"}.get(part, "s")
                attributes = {f"{_TEXT_NAMESPACE}c": str(len(part))} if len(part) > 1 else {}
                yield Leaf(path, self._styles.root.makeelement(_TEXT_NAMESPACE + name, attributes))

    def _parse_content(
        self, parent: Element, container_path: ElementPath, relative_path: ElementPath
    ) -> Iterator[InlineItem[Leaf]]:
        """Yield the items of `parent`, at `relative_path` below the innermost `container_path`."""
        yield from self._parse_text(parent.text, container_path, relative_path)
        for element in parent:
            name = get_prefixed_name(element)
            if name in _CONTAINERS:
                path = (*container_path, *relative_path, element)
                yield from wrap_in_container(
                    path, list(self._parse_content(element, path, ())), _CONTAINERS[name]
                )
            elif (name in _WRAPPERS and (element.text or len(element))) or _is_text_field(element):
                yield from self._parse_content(element, container_path, (*relative_path, element))
            elif name not in self.property_elements:
                yield self._parse_marker(element, container_path, relative_path)
            yield from self._parse_text(element.tail, container_path, relative_path)

    def _parse_text(
        self, text: str | None, container_path: ElementPath, relative_path: ElementPath
    ) -> Iterator[InlineItem[Leaf]]:
        """Yield the items of `text`, collapsing consecutive whitespace to one space."""
        if not text:
            return
        run_format = self._styles.resolve_format(self._paragraph, (*container_path, *relative_path))
        if relative_path and get_prefixed_name(relative_path[-1]) not in _WRAPPERS:
            run_format = run_format._replace(
                visible_properties=relative_path[-1],
                whitespace_properties=relative_path[-1],
                label="field",
            )
        for match in _SPACE_OR_WORDS.finditer(text):
            if match[1] and self._is_after_space:
                yield InlineItem(ItemRole.HIDDEN, Leaf(relative_path, match[0]))
            else:
                yield InlineItem(
                    ItemRole.TEXT,
                    Leaf(relative_path, match[0]),
                    " " if match[1] else match[0],
                    run_format,
                )
            self._is_after_space = bool(match[1])

    def _parse_marker(
        self, element: Element, container_path: ElementPath, relative_path: ElementPath
    ) -> InlineItem[Leaf]:
        name, leaf = get_prefixed_name(element), Leaf(relative_path, element)
        if match := _RANGE.fullmatch(name):
            label = (
                get_attribute(element, "name")
                or get_attribute(element, "change-id")
                or get_attribute(element, "id")
            )
            role = ItemRole.OPEN if match[2] == "start" else ItemRole.CLOSE
            key = match[1], "" if match[1] == "fieldmark" else label
            return InlineItem(
                role, leaf, code_info=InlineCodeInfo(match[1].replace("-", " ")), pair_key=key
            )
        if name.startswith("office:annotation") and (label := get_attribute(element, "name")):
            role = ItemRole.CLOSE if name.endswith("-end") else ItemRole.OPEN
            return InlineItem(role, leaf, code_info=InlineCodeInfo("comment"), pair_key=label)
        if name == "text:s":
            self._is_after_space = False
            count = get_attribute(element, "c")
            space_count = (
                min(int(count), _MAX_SPACE_COUNT) if re.fullmatch("[1-9][0-9]{0,8}", count) else 1
            )
            return InlineItem(
                ItemRole.TEXT,
                leaf,
                " " * space_count,
                self._styles.resolve_format(self._paragraph, (*container_path, *relative_path)),
            )
        if code_info := _get_placeholder_info(element):
            self._is_after_space = False
            return InlineItem(ItemRole.PLACEHOLDER, leaf, code_info=code_info)
        return InlineItem(ItemRole.HIDDEN, leaf)


def _get_placeholder_info(element: Element) -> InlineCodeInfo | None:
    name = get_prefixed_name(element)
    if name.startswith("draw:"):
        anchor = element.get(f"{_TEXT_NAMESPACE}anchor-type", "as-char")
        return InlineCodeInfo("image") if anchor == "as-char" else None
    if name.startswith("text:") and name not in _PLACEHOLDERS and element.text:
        return InlineCodeInfo(
            get_local_name(element).replace("-", " "), represents_word=name not in _NON_TEXT_FIELDS
        )
    return _PLACEHOLDERS.get(name)


def _is_text_field(element: Element) -> bool:
    name = get_prefixed_name(element)
    is_field = name.startswith("text:") and name not in {
        *_NON_TEXT_FIELDS,
        *OdfMarkup.property_elements,
    }
    return is_field and len(element) == 0 and any(map(str.isalpha, element.text or ""))
