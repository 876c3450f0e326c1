"""Export a project's segments as a new XLIFF 1.2 file for other CAT tools."""

from collections.abc import Iterable, Sequence

from lxml import etree

from cat_tool.core.tagged import Tag, TagKind, extract_tags, parse_tagged_text
from cat_tool.filters.document import Provenance, TextUnit
from cat_tool.filters.inline_codes import InlineCode, is_well_nested, replace_content
from cat_tool.filters.xliff.version1 import TransUnit
from cat_tool.filters.xml import XML_SPACE, Element, strip_illegal_characters

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_XLIFF = f"{{{_NAMESPACE}}}"
_CODE_TYPES = {"b": "bold", "i": "italic", "u": "underlined"}
# Unlike `g`, these can represent tags that are not well nested.
_EMPTY_ELEMENT_NAMES = {TagKind.OPEN: "bx", TagKind.CLOSE: "ex", TagKind.PLACEHOLDER: "x"}


def serialize_project(
    documents: Iterable[tuple[str, Sequence[tuple[TextUnit, Provenance]]]],
    source_lang: str,
    target_lang: str,
) -> bytes:
    root = etree.Element(f"{_XLIFF}xliff", version="1.2", nsmap={None: _NAMESPACE})
    languages = {"source-language": source_lang, "target-language": target_lang}
    for name, units in documents:
        file = _append_element(
            root, "file", original=strip_illegal_characters(name), datatype="plaintext", **languages
        )
        body = _append_element(file, "body")
        for number, (unit, provenance) in enumerate(units, 1):
            _add_unit(body, number, unit, provenance)
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8") + b"\n"


def _add_unit(body: Element, number: int, unit: TextUnit, provenance: Provenance) -> None:
    element = _append_element(body, "trans-unit", id=str(number))
    element.set(XML_SPACE, "preserve")
    if unit.context:
        element.set("resname", strip_illegal_characters(unit.context))
    if unit.max_length:
        element.attrib.update({"maxwidth": str(unit.max_length), "size-unit": "char"})
    is_nested = is_well_nested(unit.source) and is_well_nested(unit.target)
    codes = {
        tag: _build_code(tag, unit, is_nested)
        for tag in extract_tags(unit.source) + extract_tags(unit.target)
    }
    source = _append_element(element, "source")
    replace_content(source, parse_tagged_text(unit.source), codes)
    trans_unit = TransUnit(element, source)
    if unit.target:
        trans_unit.rewrite_target(0, parse_tagged_text(unit.target), codes)
        trans_unit.set_status(0, unit.status)
        trans_unit.set_provenance(0, provenance, unit.status)
    trans_unit.set_locked(0, unit.locked)
    for note in unit.notes:
        trans_unit.add_note(0, note)


def _build_code(tag: Tag, unit: TextUnit, is_nested: bool) -> InlineCode:
    encloses = is_nested and tag.kind is not TagKind.PLACEHOLDER
    element = etree.Element(
        _XLIFF + ("g" if encloses else _EMPTY_ELEMENT_NAMES[tag.kind]), id=str(tag.number)
    )
    code_info = unit.tags.get(tag.number)
    if code_info and tag.kind is TagKind.OPEN and code_info.style[:1] in _CODE_TYPES:
        element.set("ctype", _CODE_TYPES[code_info.style[0]])
    elif code_info and tag.kind is TagKind.PLACEHOLDER and code_info.separates_words:
        element.set("equiv-text", " ")
    return InlineCode(tag.kind, tag.number, tag.number, "", element, encloses)


def _append_element(parent: Element, name: str, **attributes: str) -> Element:
    parent.text = "\n"
    element = etree.SubElement(parent, _XLIFF + name, attributes)
    element.tail = "\n"
    return element
