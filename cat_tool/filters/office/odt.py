"""The ODT parser: body, notes, frames, headers, footers and embedded charts."""

import re
from collections.abc import Iterator, Mapping

from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.languages import LanguagePair
from cat_tool.core.messages import tr
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.office import text_blocks
from cat_tool.filters.office.elements import get_prefixed_name, has_ancestor
from cat_tool.filters.office.odf_paragraphs import OdfMarkup
from cat_tool.filters.office.odf_styles import TextStyles, set_style_languages
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.office.text_blocks import TextBlock
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.xml import Element

_MANIFEST = "META-INF/manifest.xml"
_TEXT_PART = re.compile(r"(.+/)?(content|styles)\.xml")
_PROPERTY_FIELDS = [
    f"{{*}}{name}" for name in ("title", "subject", "description", "keywords", "user-defined")
]
_PLAIN_TEXT_ELEMENTS = {"svg:title", "svg:desc", "text:index-title-template", "text:ruby-text"}
# Hidden and conditional text, index entries, variables' values, and the captions of controls.
_TRANSLATABLE_ATTRIBUTE = re.compile(r".*(\}string-value(-if-true|-if-false)?|:form:1\.0\}label)")


def extract_units(data: bytes, context: FilterContext) -> Document:
    return text_blocks.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    package, blocks = parse_for_merge(_parse_file, data, context)
    fields = {
        field: field.text or ""
        for block in blocks
        for field in block.element.iter(*_PROPERTY_FIELDS)
    }
    if changed_elements := text_blocks.apply_targets(package, blocks, targets):
        changed_elements += _update_properties(package, fields)
        langs = LanguagePair(context.source_lang, context.target_lang)
        for part in ("content.xml", "styles.xml"):
            changed_elements += (
                set_style_languages(package.get_root(part), langs)
                if part in package.archive
                else ()
            )
    return package.serialize_archive(changed_elements)


def _parse_file(data: bytes, context: FilterContext) -> tuple[OfficePackage, list[TextBlock]]:
    package = OfficePackage.open_verified_package(data, context.file_name)
    return package, list(_iterate_blocks(package))


def _update_properties(package: OfficePackage, old_texts: dict[Element, str]) -> Iterator[Element]:
    """Copy translated fields to the document properties, from which they are reloaded on opening.

    `old_texts` maps each field in `package` to its source text. Yield the modified elements.
    """
    new_texts = {
        old_text: field.text
        for field, old_text in old_texts.items()
        if old_text and field.text != old_text
    }
    if new_texts and "meta.xml" in package.archive:
        for element in package.get_root("meta.xml").iter("{*}*"):
            if element.text and element.text in new_texts:
                element.text = new_texts[element.text]
                yield element


def _iterate_blocks(package: OfficePackage) -> Iterator[TextBlock]:
    archive = package.archive
    # Not parsed: OpenOffice declares the manifest's namespace in an external DTD.
    if _MANIFEST in archive and b"encryption-data" in archive.read_member(_MANIFEST):
        message = tr("{}: password-protected; save a copy without a password")
        raise UnsupportedFormatError(message.format(package.name))
    package.validate_type(".odt")
    common_root = package.get_root("styles.xml" if "styles.xml" in archive else "content.xml")
    parts = (
        part
        for part in archive.member_names
        if _TEXT_PART.fullmatch(part) and archive.get_member_size(part)
    )
    for part in sorted(parts, key=lambda part: ("/" in part, part)):
        root = package.get_root(part)
        markup = OdfMarkup(TextStyles(root, common_root))
        context = {"content.xml": "", "styles.xml": "header or footer"}.get(part, "object")
        for element in root.iter("{*}*"):
            yield from _iterate_element_blocks(markup, element, context)


def _iterate_element_blocks(
    markup: OdfMarkup, element: Element, context: str
) -> Iterator[TextBlock]:
    name = get_prefixed_name(element)
    if name in ("text:p", "text:h"):
        # Skip deleted text in tracked changes, and the numbers in a chart's data table.
        is_numeric = context == "object" and not any(map(str.isalpha, "".join(element.itertext())))
        if not is_numeric and not has_ancestor(element, "tracked-changes"):
            yield from text_blocks.extract_paragraph(markup, element, context)
    elif name in _PLAIN_TEXT_ELEMENTS and not has_ancestor(
        element, "g" if context == "object" else "deletion"
    ):
        yield from text_blocks.extract_plain_text(
            element, None, "description", is_duplicate=name != "text:ruby-text"
        )
    for attribute in filter(_TRANSLATABLE_ATTRIBUTE.fullmatch, element.keys()):
        yield from text_blocks.extract_plain_text(element, attribute, "field", is_duplicate=True)
