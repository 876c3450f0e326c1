"""The PPTX parser: each slide with its notes, comments and charts, then layouts and masters."""

import re
from collections.abc import Iterator, Mapping

from cat_tool.core.languages import LanguagePair
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.office import drawings, text_blocks
from cat_tool.filters.office.chart_workbooks import ChartWorkbooks
from cat_tool.filters.office.elements import get_prefixed_name
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.office.text_blocks import TextBlock
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge

# Most paragraphs inherit their alignment from these elements of a layout or master.
_LIST_LEVELS = [f"{{*}}lvl{level}pPr" for level in range(1, 10)]


def extract_units(data: bytes, context: FilterContext) -> Document:
    return text_blocks.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    package, blocks = parse_for_merge(_parse_file, data, context)
    workbooks = ChartWorkbooks(package)
    changed_elements = text_blocks.apply_targets(package, blocks, targets)
    if (
        changed_elements
        and LanguagePair(context.source_lang, context.target_lang).changes_direction
    ):
        for part in package.list_text_parts([package.get_main_part()]):
            for level in package.get_root(part).iter(*_LIST_LEVELS):
                drawings.mirror_alignment(level)
                changed_elements.append(level)
    return package.serialize_archive(changed_elements, workbooks.translate_workbooks())


def _parse_file(data: bytes, context: FilterContext) -> tuple[OfficePackage, list[TextBlock]]:
    package = OfficePackage.open_verified_package(data, context.file_name)
    return package, list(_iterate_blocks(package, context))


def _iterate_blocks(package: OfficePackage, context: FilterContext) -> Iterator[TextBlock]:
    package.validate_type(".pptx")
    markup = drawings.DrawingMarkup(LanguagePair(context.source_lang, context.target_lang))
    slide_numbers = {
        part: number for number, (_, part) in enumerate(package.list_entries("sldId"), 1)
    }
    for part in package.list_text_parts(slide_numbers):
        # Layouts repeat the same prompts, which are extracted once.
        is_template = bool(re.search("Layout|Master", part))
        unit_context = (
            f"slide {slide_numbers[part]}"
            if part in slide_numbers
            else text_blocks.describe_part(part)
        )
        for element in package.get_root(part).iter(*drawings.TAGS, "{*}text"):
            if get_prefixed_name(element) == "p:text":
                yield from text_blocks.extract_plain_text(element, None, "comment")
            else:
                yield from markup.iterate_blocks(element, unit_context, is_duplicate=is_template)
