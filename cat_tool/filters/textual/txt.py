"""The plain text parser. Each line is a unit, unless the text is wrapped at a fixed width."""

import re
import textwrap
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from cat_tool.filters.decoding import DecodedText, decode_text
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.inline_items import TAB, InlineItem, ItemRole, has_words
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.textual import spans
from cat_tool.filters.textual.spans import Span, TargetPart, TextBlock

_LINE = re.compile(r"[^\r\n\f\v\x85\u2028\u2029]+")
_WRAP_WIDTHS = range(50, 101)
_SINGLE_LINE_ENDING = re.compile(r"[ \t]*(\r\n?|\n)[ \t]*")
_TABS_OR_TEXT = re.compile(r"(\t+)|[^\t]+")


def extract_units(data: bytes, context: FilterContext) -> Document:
    return spans.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    blocks, decoded = parse_for_merge(_parse_file, data, context)
    text = spans.apply_targets(decoded.text, blocks, targets)
    return spans.encode_output(text, decoded, data)


def _parse_file(data: bytes, context: FilterContext) -> tuple[list[spans.TextBlock], DecodedText]:
    decoded = decode_text(data, context.file_name, [context.source_lang], context.encoding)
    return _extract_blocks(decoded.text), decoded


def _extract_blocks(text: str) -> list[TextBlock]:
    matches = [line for line in _LINE.finditer(text) if not line.group().isspace()]
    lines = [
        Span(match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip()))
        for match in matches
    ]
    width = max((len(line.group().rstrip()) for line in matches), default=0)
    continuations = _find_continuation_lines(text, lines, width)
    render = spans.create_escaping_renderer(
        partial(re.sub, r"\r?\n", spans.detect_line_ending(text))
    )
    blocks: list[TextBlock] = []
    for line in lines:
        if line in continuations:
            items = blocks[-1].items
            gap = Span(items[-1].location.end, line.start)
            items += InlineItem(ItemRole.TEXT, gap, " "), *_parse_line(text, line)
            blocks[-1] = TextBlock(
                items, partial(_render_wrapped_text, width, text[gap.start : gap.end])
            )
        else:
            blocks.append(TextBlock(_parse_line(text, line), render))
    return [block for block in blocks if has_words(block.items)]


def _parse_line(text: str, line: Span) -> list[InlineItem[Span]]:
    return [
        InlineItem(ItemRole.PLACEHOLDER, Span(*match.span()), code_info=TAB)
        if match[1]
        else spans.create_text_item(text, *match.span())
        for match in _TABS_OR_TEXT.finditer(text, *line)
    ]


def _find_continuation_lines(text: str, lines: list[Span], width: int) -> set[Span]:
    """Return the `lines` that continue a paragraph wrapped at `width`, if `text` is wrapped."""
    if width not in _WRAP_WIDTHS:
        return set()
    continuations = {
        line
        for previous_line, line in pairwise(lines)
        if _SINGLE_LINE_ENDING.fullmatch(text, previous_line.end, line.start)
        and text[previous_line.end - 1] not in ".!?:"
        and text[line.start].isalpha()
        and previous_line.end - previous_line.start + len(text[line.start : line.end].split()[0])
        > width * 0.8
    }
    lowercase_count = sum(text[line.start].islower() for line in continuations)
    return continuations if lowercase_count >= 2 and lowercase_count * 4 >= len(lines) else set()


def _render_wrapped_text(width: int, gap: str, parts: list[TargetPart]) -> str:
    text = "".join(part.text for part in parts)
    if any(not part.is_new and _SINGLE_LINE_ENDING.fullmatch(part.text) for part in parts):
        return text
    wrapper = textwrap.TextWrapper(
        width,
        expand_tabs=False,
        replace_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return gap.join(line for paragraph in text.split("\n") for line in wrapper.wrap(paragraph))
