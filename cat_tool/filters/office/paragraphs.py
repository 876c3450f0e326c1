"""Flatten an XML paragraph to a list of leaves, and rebuild it from the leaves in any order.

A leaf is a string or an element, with the path of its enclosing runs and spans. Rebuilding in
the original order reproduces the original tree. A run or link that the target splits is copied.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import InlineItem, ItemRole, TargetItem
from cat_tool.filters.office.elements import get_prefixed_name
from cat_tool.filters.xml import XML_SPACE, Element

ElementPath = tuple[Element, ...]
CONTAINER_PRIORITY = 2


class Leaf(NamedTuple):
    """A string or element of a paragraph, with the `path` of its enclosing elements.

    `path` is relative to the innermost container, such as a link. `content=None` marks a container
    boundary, whose `path` is relative to the paragraph.
    """

    path: ElementPath
    content: Element | str | None


LeafItems = list[InlineItem[Leaf]]


class WrittenText(NamedTuple):
    """Text in the rebuilt paragraph, with the element that contains it."""

    element: Element
    text: str


class ParagraphMarkup(ABC):
    """Parses and rebuilds the paragraphs of one XML vocabulary."""

    property_elements: ClassVar[frozenset[str]] = frozenset()  # children that are not content
    trailing_elements: ClassVar[frozenset[str]] = frozenset()  # those after the content
    has_mixed_content: ClassVar[bool] = False

    @abstractmethod
    def parse_items(self, paragraph: Element) -> LeafItems: ...

    @abstractmethod
    def create_leaves(self, item: InlineItem[Leaf], text: str) -> Iterator[Leaf]:
        """Yield the leaves that store `text` with the formatting of `item`."""

    def finalize_paragraph(self, paragraph: Element, written_texts: list[WrittenText]) -> None:  # noqa: B027
        """Set the language and direction of the translated `paragraph`."""

    def rebuild_paragraph(
        self, paragraph: Element, items: LeafItems, target_items: list[TargetItem[Leaf]]
    ) -> None:
        builder = _ParagraphBuilder(self, paragraph)
        containers: list[ElementPath] = [()]
        for item, text in target_items:
            leaf = item.location
            if leaf.content is None and item.role is ItemRole.CLOSE:
                containers = containers[:-1] or [()]
            elif leaf.content is None:
                containers.append(leaf.path)
                builder.add_leaf(leaf.path, "")
            else:
                for path, content in (
                    [leaf] if text == item.text else self.create_leaves(item, text)
                ):
                    builder.add_leaf(containers[-1] + path, "" if content is None else content)
        builder.finalize_tree(items)
        self.finalize_paragraph(paragraph, builder.written_texts)


def wrap_in_container(
    path: ElementPath, children: LeafItems, code_info: InlineCodeInfo
) -> LeafItems:
    boundary, key = Leaf(path, None), path[-1]
    return [
        InlineItem(
            ItemRole.OPEN, boundary, code_info=code_info, pair_key=key, priority=CONTAINER_PRIORITY
        ),
        *children,
        InlineItem(ItemRole.CLOSE, boundary, pair_key=key, priority=CONTAINER_PRIORITY),
    ]


def protect_numeric_field(items: LeafItems, code_info: InlineCodeInfo) -> None:
    """Convert the text `items` of a field to placeholders in place, if they contain no letters.

    A page number is such a field. Each placeholder receives `code_info`.
    """
    if not any(any(map(str.isalpha, item.text)) for item in items):
        for item in items:
            if item.role is ItemRole.TEXT:
                item.role, item.text, item.code_info = ItemRole.PLACEHOLDER, "", code_info


def preserve_whitespace(text_element: Element, old_text: str, new_text: str) -> None:
    """Set `xml:space` on `text_element` if `new_text` has leading or trailing whitespace.

    Office would otherwise discard that whitespace. Do nothing if `new_text` equals `old_text`,
    ignoring case.
    """
    if new_text != new_text.strip() and new_text.upper() != old_text.upper():
        text_element.set(XML_SPACE, "preserve")


class _ParagraphBuilder:
    """Rebuilds `paragraph` by reordering its elements, preserving their attributes and children."""

    def __init__(self, markup: ParagraphMarkup, paragraph: Element) -> None:
        self.written_texts: list[WrittenText] = []
        self._markup = markup
        self._path: ElementPath = ()
        self._open_elements = [paragraph]  # the paragraph, then one element per entry of `_path`
        self._last_child: Element | None = None  # of the innermost open element
        self._used_elements = {paragraph}
        if markup.has_mixed_content:
            paragraph.text = None

    def add_leaf(self, path: ElementPath, content: Element | str) -> None:
        self._enter_path(path)
        container = self._open_elements[-1]
        if not isinstance(content, str):
            self._append_element(
                copy.deepcopy(content) if content in self._used_elements else content
            )
        elif content:
            if self._last_child is None:
                container.text = (container.text or "") + content
            else:
                self._last_child.tail = (self._last_child.tail or "") + content
            self.written_texts.append(WrittenText(container, content))

    def finalize_tree(self, items: LeafItems) -> None:
        old_elements = {
            part for item in items for part in (*item.location.path, item.location.content)
        }
        for element in old_elements - self._used_elements:
            if isinstance(element, Element) and (parent := element.getparent()) is not None:
                parent.remove(element)
        for container in self._used_elements if self._markup.trailing_elements else ():
            if len(container) > 1:
                container.extend(
                    [
                        child
                        for child in container
                        if get_prefixed_name(child) in self._markup.trailing_elements
                    ]
                )

    def _enter_path(self, path: ElementPath) -> None:
        common_depth = 0
        for old, new in zip(self._path, path, strict=False):
            if old is not new:
                break
            common_depth += 1
        if common_depth < len(self._path):
            self._last_child = self._open_elements[common_depth + 1]
            del self._open_elements[common_depth + 1 :]
        for element in path[common_depth:]:
            container = (
                self._copy_empty_container(element) if element in self._used_elements else element
            )
            if self._markup.has_mixed_content or len(container) == 0:
                container.text = None
            self._append_element(container)
            self._open_elements.append(container)
            self._last_child = None
        self._path = path

    def _append_element(self, element: Element) -> None:
        if self._markup.has_mixed_content:
            element.tail = None
        self._open_elements[-1].append(element)
        self._used_elements.add(element)
        self._last_child = element

    def _copy_empty_container(self, element: Element) -> Element:
        container = element.makeelement(element.tag, element.attrib)
        container.extend(
            copy.deepcopy(child)
            for child in element
            if get_prefixed_name(child) in self._markup.property_elements
        )
        return container
