"""The DOCX parser: body, notes, headers, footers, comments, text boxes, charts and SmartArt."""

import re
from collections.abc import Iterator, Mapping

from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.languages import LanguagePair
from cat_tool.core.messages import tr
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.office import drawings, text_blocks
from cat_tool.filters.office.chart_workbooks import ChartWorkbooks
from cat_tool.filters.office.elements import (
    find_child,
    get_attribute,
    get_prefixed_name,
    has_ancestor,
    qualify_name,
)
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.office.text_blocks import TextBlock
from cat_tool.filters.office.word_formatting import FormatResolver
from cat_tool.filters.office.word_paragraphs import WordMarkup
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.xml import Element

_TRANSLATABLE_ATTRIBUTES = {
    "w:hyperlink": "tooltip",
    "w:default": "val",
    "w:helpText": "val",
    "w:listEntry": "val",
    "w:statusText": "val",
    "w:listItem": "displayText",
    "w:tblCaption": "val",
    "w:tblDescription": "val",
}
_TAGS = (
    *drawings.TAGS,
    *(
        f"{{*}}{name[2:]}"
        for name in ("w:rt", "w:t", "w:lvlText", "w:altChunk", *_TRANSLATABLE_ATTRIBUTES)
    ),
)
_LEVEL_NUMBER = re.compile(r"(?P<word>%\d)")
_DATA_PARTS = re.compile(r"docProps/(core|app)\.xml|customXml/item\d*\.xml")


def extract_units(data: bytes, context: FilterContext) -> Document:
    return text_blocks.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    package, blocks = parse_for_merge(_parse_file, data, context)
    controls = {control: _get_control_text(control) for control in _iterate_bound_controls(package)}
    workbooks = ChartWorkbooks(package)
    changed_elements = text_blocks.apply_targets(package, blocks, targets)
    changed_elements += _update_bound_data(package, controls)
    return package.serialize_archive(changed_elements, workbooks.translate_workbooks())


def _parse_file(data: bytes, context: FilterContext) -> tuple[OfficePackage, list[TextBlock]]:
    package = OfficePackage.open_verified_package(data, context.file_name)
    return package, list(_iterate_blocks(package, context))


def _iterate_blocks(package: OfficePackage, context: FilterContext) -> Iterator[TextBlock]:
    package.validate_type(".docx")
    main_part = package.get_main_part()
    langs = LanguagePair(context.source_lang, context.target_lang)
    styles = package.find_related_part(main_part, "styles")
    word_markup = WordMarkup(FormatResolver(package.get_root(styles) if styles else None), langs)
    drawing_markup = drawings.DrawingMarkup(langs)
    for part in package.list_text_parts([main_part]):
        unit_context = "" if part == main_part else text_blocks.describe_part(part)
        for element in package.get_root(part).iter(*_TAGS):
            if element in word_markup.parsed_text_elements:
                continue
            if get_prefixed_name(element) == "w:altChunk":
                message = tr(
                    "{}, {}: contains an embedded, unconverted document (altChunk); "
                    "open it in Word, save it, and add it again"
                )
                raise UnsupportedFormatError(message.format(package.name, part))
            if get_prefixed_name(element).startswith("w:"):
                yield from _iterate_word_blocks(word_markup, element, unit_context)
            else:
                yield from drawing_markup.iterate_blocks(element, unit_context)


def _iterate_word_blocks(markup: WordMarkup, element: Element, context: str) -> Iterator[TextBlock]:
    name = get_prefixed_name(element)
    if name in ("w:p", "w:rt"):
        if not has_ancestor(element, "del", "moveFrom"):
            yield from text_blocks.extract_paragraph(
                markup, element, context, is_duplicate=has_ancestor(element, "Fallback")
            )
    elif name == "w:t":  # outside a regular run: in a formula or in alternate content
        if not has_ancestor(element, "del", "moveFrom"):
            yield from text_blocks.extract_plain_text(
                element, None, context, is_duplicate=has_ancestor(element, "Fallback")
            )
    elif name == "w:lvlText":
        if re.search(r"[^\W\d]{2}", get_attribute(element)):
            attribute = qualify_name(element, "val")
            yield from text_blocks.extract_plain_text(
                element, attribute, "list label", is_duplicate=True, code_pattern=_LEVEL_NUMBER
            )
    elif name in _TRANSLATABLE_ATTRIBUTES:
        attribute = qualify_name(element, _TRANSLATABLE_ATTRIBUTES[name])
        yield from text_blocks.extract_plain_text(
            element, attribute, "description", is_duplicate=True
        )


def _iterate_bound_controls(package: OfficePackage) -> Iterator[Element]:
    for part in package.list_text_parts([package.get_main_part()]):
        for binding in package.get_root(part).iter("{*}dataBinding"):
            yield from list(binding.iterancestors("{*}sdt"))[:1]


def _update_bound_data(package: OfficePackage, old_texts: dict[Element, str]) -> Iterator[Element]:
    """Copy the text of translated content controls to the data elements they are bound to.

    Word reloads the controls from that data on opening. `old_texts` maps each control in `package`
    to its source text. Yield the modified elements.
    """
    for control, old_text in old_texts.items():
        binding = control.find("{*}sdtPr/{*}dataBinding")
        if binding is None or not old_text or (new_text := _get_control_text(control)) == old_text:
            continue
        path = binding.get(qualify_name(control, "xpath"), "")
        field = re.sub(r".*[/:]|\[.*", "", path)
        is_choice = find_child(find_child(control, "sdtPr"), "dropDownList") is not None
        for part in (
            () if is_choice else filter(_DATA_PARTS.fullmatch, package.archive.member_names)
        ):
            for element in package.get_root(part).iter("{*}*"):
                if get_prefixed_name(element).endswith(f":{field}") and element.text == old_text:
                    element.text = new_text
                    yield element


def _get_control_text(control: Element) -> str:
    return "".join(text_element.text or "" for text_element in control.iter("{*}t"))
