"""The version-independent interface to an XLIFF `trans-unit` or `unit` element."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property

from lxml import etree

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.core.tagged import Piece, Tag
from cat_tool.filters.document import Provenance
from cat_tool.filters.inline_codes import (
    ContentItem,
    ElementHandling,
    InlineCode,
    flatten_content,
    get_default_handling,
    replace_content,
)
from cat_tool.filters.xliff.annotations import get_annotation_key, preserve_annotations
from cat_tool.filters.xml import Element, get_local_name, strip_illegal_characters
from translations_db.records.enums import Status

_STYLE_PATTERNS = {
    "b": re.compile(r"^(bold|xlf:b)$|<(b|strong)[ >]|bold=.?(true|on)|^\{b", re.I),
    "i": re.compile(r"^(italic|xlf:i)$|<(i|em)[ >]|italic=.?(true|on)|^\{b?i", re.I),
    "u": re.compile(r"^(underlined|xlf:u)$|<u[ >]|underline=.?(true|single)|^\{b?i?u", re.I),
}
_SPACING_PATTERN = re.compile(r"^(xlf:)?[lp]b$|^x-tab$|<(br|tab)\b|^(\s|\\[nt])+$", re.I)
_MAX_LABEL_LENGTH = 200


class XliffUnit(ABC):
    """An XLIFF unit element. Each `index` parameter is a segment's index in `sources`."""

    def __init__(self, element: Element, sources: list[Element]) -> None:
        self.element = element
        self.sources = sources

    @abstractmethod
    def get_target(self, index: int) -> Element | None: ...

    @abstractmethod
    def ensure_target(self, index: int) -> Element:
        """Return the target element of segment `index`, creating it if it is missing."""

    @abstractmethod
    def get_status(self, index: int) -> Status | None:
        """Return the declared status of segment `index`, or None if the file has none."""

    @abstractmethod
    def set_status(self, index: int, status: Status) -> None: ...

    def set_provenance(self, index: int, provenance: Provenance, status: Status) -> None:
        """Record `provenance` if the dialect supports it. Call after `set_status`."""
        return

    def is_suggestion(self, index: int) -> bool:
        """Return whether the target of segment `index` equals an `alt-trans` or `match` target."""
        target = self.get_target(index)
        paths = "{*}alt-trans/{*}target", "{*}matches/{*}match/{*}target"
        proposals = (text for path in paths for text in extract_texts(self.element.iterfind(path)))
        return target is not None and any([text] == extract_texts([target]) for text in proposals)

    def is_locked(self, index: int) -> bool:
        return self.get_inherited_attribute("translate") == "no"

    def set_locked(self, index: int, locked: bool) -> None:
        """Set the lock state of segment `index` to `locked`. The unit has `translate="no"` only
        if all its segments are locked.
        """
        (self._unlocked_indexes.discard if locked else self._unlocked_indexes.add)(index)
        if bool(self._unlocked_indexes) == XliffUnit.is_locked(self, index):
            self.element.set("translate", "yes" if self._unlocked_indexes else "no")

    @abstractmethod
    def get_notes(self, index: int) -> list[str]: ...

    @abstractmethod
    def add_note(self, index: int, note: str) -> None: ...

    def get_context(self) -> str:
        return ""

    def get_max_length(self) -> int | None:
        return None

    def get_native_markup(self, code: InlineCode) -> str:
        """Return the original document's markup for `code`."""
        return code.native_markup

    def get_element_handling(self, element: Element) -> ElementHandling:
        is_protected = element.get("mtype") == "protected" or element.get("translate") == "no"
        return ElementHandling.OPAQUE if is_protected else get_default_handling(element)

    def flatten_segment(self, index: int) -> tuple[list[ContentItem], list[ContentItem]]:
        """Return the source and target items of segment `index`, excluding target-only
        annotations.
        """
        source, target = self.sources[index], self.get_target(index)
        if target is None:
            return flatten_content(source, self.get_element_handling), []
        source_keys = {get_annotation_key(mark) for mark in source.iterdescendants("{*}mrk")}

        def get_target_handling(element: Element) -> ElementHandling:
            treatment = self.get_element_handling(element)
            is_target_only = (
                get_local_name(element) == "mrk" and get_annotation_key(element) not in source_keys
            )
            return (
                ElementHandling.UNWRAPPED
                if is_target_only and treatment is not ElementHandling.OMITTED
                else treatment
            )

        return flatten_content(source, self.get_element_handling), flatten_content(
            target, get_target_handling
        )

    def rewrite_target(
        self, index: int, pieces: Iterable[Piece], codes: Mapping[Tag, InlineCode]
    ) -> None:
        target = self.ensure_target(index)
        with preserve_annotations(self.element, target, self.get_element_handling):
            replace_content(target, pieces, codes)

    def get_code_info(self, code: InlineCode) -> InlineCodeInfo:
        attributes = dict(() if code.element is None else code.element.items())
        kind = next(filter(None, map(attributes.get, ("ctype", "subType", "type", "mtype"))), "")
        display_text = next(filter(None, map(attributes.get, ("equiv-text", "disp", "equiv"))), "")
        candidates = [self.get_native_markup(code), display_text, kind]
        return InlineCodeInfo(
            next(filter(str.strip, candidates), "tag")[:_MAX_LABEL_LENGTH],
            "".join(
                name
                for name, pattern in _STYLE_PATTERNS.items()
                if any(map(pattern.search, candidates))
            ),
            any(map(_SPACING_PATTERN.search, candidates)),
        )

    def get_inherited_attribute(self, attribute: str) -> str | None:
        elements = (self.element, *self.element.iterancestors())
        return next(filter(None, (element.get(attribute) for element in elements)), None)

    @cached_property
    def _unlocked_indexes(self) -> set[int]:
        return set() if XliffUnit.is_locked(self, 0) else set(range(len(self.sources)))


def qualify_name(element: Element, name: str) -> str:
    """Return `name` qualified with the namespace of `element`."""
    return etree.QName(etree.QName(element).namespace, name).text


def find_child(parent: Element, name: str) -> Element | None:
    return next(parent.iterchildren(qualify_name(parent, name)), None)


def extract_texts(elements: Iterable[Element]) -> list[str]:
    """Return the stripped, non-empty text of each of `elements`."""
    return [text for element in elements if (text := "".join(element.itertext()).strip())]


def insert_element_after(anchor: Element, tag: str, text: str | None = None) -> Element:
    """Insert a `tag` element after `anchor`, with the same indentation."""
    parent, previous = anchor.getparent(), anchor.getprevious()
    assert parent is not None
    element = etree.SubElement(parent, tag)
    element.text = text and strip_illegal_characters(text)
    anchor.addnext(element)
    indent = parent.text if previous is None else previous.tail
    element.tail, anchor.tail = anchor.tail, indent if indent and indent.isspace() else None
    return element


def parse_positive_int(text: str | None) -> int | None:
    return int(text) or None if text and text.isdecimal() and len(text) < 10 else None
