"""Text blocks as spans of a file's text, and their in-place replacement."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from cat_tool.filters.decoding import DecodedText
from cat_tool.filters.document import Document, TargetUnit, TextUnit, UnitId
from cat_tool.filters.inline_content import InlineContent
from cat_tool.filters.inline_items import InlineItem, ItemRole

_LINE_END = re.compile(r"\r\n?|\n")
_ELEMENT_CONTEXTS = {"title": "page title", "button": "button", "option": "choice in a list"}


class Span(NamedTuple):
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class TargetPart(NamedTuple):
    """A part of a translated block: raw text of the file, or unescaped text if `is_new`."""

    item: InlineItem[Span]
    text: str
    is_new: bool


Renderer = Callable[[list[TargetPart]], str]


class TextBlock(NamedTuple):
    """Translatable `items` that cover one contiguous span; a tag may contain another block."""

    items: list[InlineItem[Span]]
    render: Renderer
    context: str = ""
    style: str = ""
    duration_seconds: float | None = None  # subtitles only: a cue is one segment

    @property
    def span(self) -> Span:
        return Span(self.items[0].location.start, self.items[-1].location.end)

    @property
    def unit_id(self) -> UnitId:
        return "{}-{}".format(*self.span)


def create_element_block(
    items: list[InlineItem[Span]], render: Renderer, element_name: str
) -> TextBlock:
    """Create a text block with the context and style of the HTML element `element_name`."""
    is_heading = element_name in ("h1", "h2", "h3", "h4", "h5", "h6", "th")
    return TextBlock(
        items, render, _ELEMENT_CONTEXTS.get(element_name, ""), "b" if is_heading else ""
    )


def create_escaping_renderer(escape: Callable[[str], str]) -> Renderer:
    return lambda parts: "".join(escape(part.text) if part.is_new else part.text for part in parts)


def has_text_changes(parts: list[TargetPart]) -> bool:
    """Return whether `parts` are reordered, or differ from the source other than in case."""
    return any(
        part.is_new and part.text.upper() != part.item.text.upper() for part in parts
    ) or any(left.item.location.end != right.item.location.start for left, right in pairwise(parts))


def create_text_item(text: str, start: int, end: int) -> InlineItem[Span]:
    return InlineItem(ItemRole.TEXT, Span(start, end), text[start:end])


def detect_line_ending(text: str) -> str:
    """Return the first line ending in `text`, or LF if there is none."""
    match = _LINE_END.search(text)
    return match.group() if match else "\n"


def get_line_number(text: str, position: int) -> int:
    return len(_LINE_END.findall(text, 0, position)) + 1


def create_document(
    blocks: list[TextBlock], decoded: DecodedText, lang: str | None = None
) -> Document:
    units = []
    for block in blocks:
        content = InlineContent(block.items)
        units.append(
            TextUnit(
                content.source,
                tags=content.tags,
                style=block.style,
                context=block.context,
                duration_seconds=block.duration_seconds,
                splittable=block.duration_seconds is None,
                id=block.unit_id,
            )
        )
    return Document(units, source_lang=lang, encoding=decoded.encoding)


def apply_targets(
    text: str,
    blocks: list[TextBlock],
    targets: Mapping[UnitId, TargetUnit],
    language_edits: Iterable[Edit] = (),
) -> str:
    """Return `text` with `targets` applied, and `language_edits` too if any block changed."""
    changes: list[tuple[Span, str | tuple[TextBlock, InlineContent[Span], str]]] = []
    for block in blocks:
        if (target_unit := targets.get(block.unit_id)) is None:
            continue
        content = InlineContent(block.items)
        if target_unit.target != content.source:
            changes.append((block.span, (block, content, target_unit.target)))
    if changes:
        changes += [(Span(edit.start, edit.end), edit.text) for edit in language_edits]
    edits: list[Edit] = []
    # Nested changes come first, so that the enclosing block includes them in its tags.
    for span, change in sorted(changes, key=lambda change: (change[0].end, -change[0].start)):
        nested_edits: list[Edit] = []
        while edits and edits[-1].start > span.start:
            nested_edits.append(edits.pop())
        new_text = (
            change if isinstance(change, str) else _render_block(text, nested_edits[::-1], *change)
        )
        edits.append(Edit(*span, new_text))
    return _apply_edits(text, Span(0, len(text)), edits)


def encode_output(text: str, decoded: DecodedText, data: bytes) -> bytes:
    """Encode `text` with the encoding of `decoded`, or return the original `data` if `text` is
    unchanged.

    A legacy encoding is replaced by UTF-8 with a BOM.
    """
    if text == decoded.text:
        return data
    if decoded.encoding.startswith("utf-16-") and not decoded.bom:
        text = "\ufeff" + text
    return (
        decoded if decoded.encoding.startswith("utf") else decoded.to_utf8(bom=True)
    ).encode_text(text)


def _render_block(
    text: str, nested_edits: list[Edit], block: TextBlock, content: InlineContent[Span], target: str
) -> str:
    return block.render(
        [
            TargetPart(item, new_text, True)
            if new_text != item.text
            else TargetPart(item, _apply_edits(text, item.location, nested_edits), False)
            for item, new_text in content.map_target(target)
        ]
    )


def _apply_edits(text: str, span: Span, edits: list[Edit]) -> str:
    parts: list[str] = []
    position = span.start
    for edit in edits[bisect_left(edits, (span.start,)) : bisect_left(edits, (span.end,))]:
        if position <= edit.start and edit.end <= span.end:
            parts += text[position : edit.start], edit.text
            position = edit.end
    return "".join(parts) + text[position : span.end]
