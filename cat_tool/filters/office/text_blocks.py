"""The translatable text blocks of an office document, and their mapping to text units."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.document import Document, TargetUnit, TextUnit, UnitId
from cat_tool.filters.inline_content import InlineContent
from cat_tool.filters.inline_items import LINE_BREAK, InlineItem, ItemRole, TargetItem, has_words
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.office.paragraphs import ParagraphMarkup, preserve_whitespace
from cat_tool.filters.xml import Element, get_local_name, strip_illegal_characters

_BREAKS = re.compile(r"[\r\n\t]+")


class TextBlock(NamedTuple):
    element: Element
    content: InlineContent[Any]
    write_items: Callable[[list[TargetItem[Any]]], None]
    context: str
    is_duplicate: bool  # a stored copy, e.g. a text box's fallback; it shares the original's unit
    attribute: str | None = None
    lock_reason: str = ""


def extract_paragraph(
    markup: ParagraphMarkup, element: Element, context: str, *, is_duplicate: bool = False
) -> Iterator[TextBlock]:
    """Yield the text block of the paragraph `element`, if it has letters or digits."""
    if has_words(items := markup.parse_items(element)):
        write_items = partial(markup.rebuild_paragraph, element, items)
        yield TextBlock(element, InlineContent(items), write_items, context, is_duplicate)


def extract_plain_text(
    element: Element,
    attribute: str | None,
    context: str,
    *,
    is_duplicate: bool = False,
    code_pattern: re.Pattern[str] = _BREAKS,
    escape: Callable[[str], str] = str,
) -> Iterator[TextBlock]:
    """Yield the text block of `attribute`, or of `element.text` if `attribute` is None.

    Yield nothing if there are no letters outside the matches of `code_pattern`.
    """
    old_text = (element.get(attribute) if attribute else element.text) or ""
    items = list(_parse_plain_text(old_text, code_pattern))
    if not any(any(map(str.isalpha, item.text)) for item in items):
        return

    def write_items(target_items: list[TargetItem[str]]) -> None:
        new_text = "".join(
            item.location if text == item.text else escape(text) for item, text in target_items
        )
        if attribute:
            element.set(attribute, new_text)
        else:
            element.text = new_text
            if get_local_name(element) == "t":
                preserve_whitespace(element, old_text, new_text)

    yield TextBlock(element, InlineContent(items), write_items, context, is_duplicate, attribute)


def _parse_plain_text(text: str, code_pattern: re.Pattern[str]) -> Iterator[InlineItem[str]]:
    """Yield `text` as text items, with a placeholder for each match of `code_pattern`.

    A match of the regex group `word` is a placeholder that represents a word.
    """
    position = 0
    for code in code_pattern.finditer(text):
        if run_text := text[position : code.start()]:
            yield InlineItem(ItemRole.TEXT, run_text, run_text)
        is_word = code.lastgroup == "word"
        code_info = (
            LINE_BREAK if code[0].isspace() else InlineCodeInfo(code[0], "", not is_word, is_word)
        )
        yield InlineItem(ItemRole.PLACEHOLDER, code[0], code_info=code_info)
        position = code.end()
    if run_text := text[position:]:
        yield InlineItem(ItemRole.TEXT, run_text, run_text)


def describe_part(part: str) -> str:
    """Return a lowercase display name for `part`, derived from its file name without the number."""
    name = re.sub(r".*/|\d*\.xml$", "", part)
    return "diagram" if "diagrams/" in part else re.sub("(?=[A-Z])", " ", name).lower()


def create_document(package: OfficePackage, blocks: Iterable[TextBlock]) -> Document:
    return Document(
        [
            TextUnit(
                first.content.source,
                locked=bool(first.lock_reason),
                tags=first.content.tags,
                style=first.content.style,
                context=first.context,
                notes=(first.lock_reason,) if first.lock_reason else (),
                id=unit_id,
            )
            for unit_id, (first, *_) in _group_blocks_by_unit(package, blocks).items()
        ]
    )


def apply_targets(
    package: OfficePackage, blocks: Iterable[TextBlock], targets: Mapping[UnitId, TargetUnit]
) -> list[Element]:
    """Write `targets` into the `blocks` of `package`, and return the modified elements."""
    units = _group_blocks_by_unit(package, blocks)
    if all(
        target_unit.target == units[key][0].content.source for key, target_unit in targets.items()
    ):
        return []
    changed_elements = []
    # Inner blocks come first, so that copies of their ancestors contain the translation.
    for unit_id in filter(targets.__contains__, reversed(units)):
        target = strip_illegal_characters(targets[unit_id].target)
        for block in units[unit_id]:
            block.write_items(block.content.map_target(target))
            changed_elements.append(block.element)
    return changed_elements


def _group_blocks_by_unit(
    package: OfficePackage, blocks: Iterable[TextBlock]
) -> dict[UnitId, list[TextBlock]]:
    units: dict[UnitId, list[TextBlock]] = {}
    groups_by_source: dict[str, list[TextBlock]] = {}
    for block in blocks:
        source = block.content.source
        if not (block.is_duplicate and source in groups_by_source):
            path = package.get_element_path(block.element)
            unit_id = f"{path}@{block.attribute}" if block.attribute else path
            groups_by_source[source] = units.setdefault(unit_id, [])
        groups_by_source[source].append(block)
    return units
