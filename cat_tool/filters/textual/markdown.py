"""The Markdown parser: CommonMark with tables, strikethrough, embedded HTML and front matter."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial

from markdown_it.token import Token

from cat_tool.core.errors import LimitExceededError
from cat_tool.core.messages import tr
from cat_tool.filters.decoding import DecodedText, decode_text
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.inline_items import InlineItem, ItemRole, has_words
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.textual import html_blocks, spans
from cat_tool.filters.textual.markdown_inline import InlineParser, extract_title_blocks
from cat_tool.filters.textual.markdown_parser import MAX_NESTING_DEPTH, References, create_parser
from cat_tool.filters.textual.spans import Edit, Span, TargetPart, TextBlock

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=[\s#]*+[\w\"][^\r\n:=]*[:=]|#).*?^(?:\1|\.\.\.)[ \t]*(?=\r?$)",
    re.DOTALL | re.MULTILINE,
)
_TRANSLATABLE_FIELD = re.compile(
    r"""^[\w -]{0,40}(?:title|description|summary|excerpt|caption)[ \t]*[:=][ \t]*
        (?:"((?:[^"\\\r\n]|\\["\\])*)"|'((?:[^'\r\n]|'')*)'|(\w[^\r\n#]*?))
        [ \t]*(?=\r?\n(?![ \t]+[^\s:]+(?:[ \t]|\r?$))|[ \t]\#)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LANGUAGE_FIELD = re.compile(r"""^lang(?:uage)?[ \t]*[:=][ \t]*["']?([\w-]+)""", re.MULTILINE)


def extract_units(data: bytes, context: FilterContext) -> Document:
    return spans.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    blocks, decoded = parse_for_merge(_parse_file, data, context)
    text, lang = decoded.text, context.target_lang
    field = _LANGUAGE_FIELD.search(_get_front_matter(text))
    language_edits = [Edit(*field.span(1), lang)] if field and lang else []
    text = spans.apply_targets(text, blocks, targets, language_edits)
    return spans.encode_output(text, decoded, data)


def _parse_file(data: bytes, context: FilterContext) -> tuple[list[spans.TextBlock], DecodedText]:
    decoded = decode_text(data, context.file_name, [context.source_lang], context.encoding)
    return _extract_blocks(decoded.text, context.file_name), decoded


def _get_front_matter(text: str) -> str:
    """Return the front matter of `text`, or "", with each bare CR replaced by LF."""
    match = _FRONT_MATTER.match(re.sub(r"\r(?!\n)", "\n", text))
    return match[0] if match else ""


def _extract_blocks(text: str, name: str) -> list[TextBlock]:
    front_matter = _get_front_matter(text)
    blocks = [
        *_iterate_field_blocks(front_matter),
        *_iterate_body_blocks(text, len(front_matter), name),
    ]
    blocks = [block for block in blocks if has_words(block.items)]
    return sorted(blocks, key=lambda block: block.items[0].location.start)


def _iterate_field_blocks(front_matter: str) -> Iterator[TextBlock]:
    for field in _TRANSLATABLE_FIELD.finditer(front_matter):
        group = field.lastindex or 0
        quote = {1: '"', 2: "'"}.get(group, "")
        escape = {'"': r"\\(.)", "'": "'(')"}.get(quote)
        value = re.sub(escape, r"\1", field[group]) if escape else field[group]
        item = InlineItem(ItemRole.TEXT, Span(*field.span(group)), value)
        yield TextBlock([item], partial(_render_field, quote), "front matter")


def _render_field(quote: str, parts: list[TargetPart]) -> str:
    value = "".join(part.text for part in parts).replace("\n", " ")
    if quote == "'":
        return value.replace("'", "''")
    quoted = json.dumps(value, ensure_ascii=False)
    if quote:
        return quoted[1:-1]
    needs_quotes = re.search(r"""^[-\s?:,\[\]{}#&*!|>'"%@`]|:\s|:$|\s#""", value)
    return quoted if needs_quotes and spans.has_text_changes(parts) else value


def _iterate_body_blocks(text: str, start: int, name: str) -> Iterator[TextBlock]:
    lines = [Span(*line.span(1)) for line in _LINE.finditer(text, start)]
    references: References = {}
    markdown = create_parser()
    inline_parser = InlineParser(text, markdown, references)
    previous_token, cursor = Token("", "", 0), start
    for token in markdown.parse(text[start:], references):
        first, last = token.map or (0, 0)
        if token.level >= MAX_NESTING_DEPTH - 1:
            line = spans.get_line_number(text, lines[first].start)
            message = tr("{}, line {}: nesting depth exceeds the limit of {}")
            raise LimitExceededError(message.format(name, line, MAX_NESTING_DEPTH))
        if token.type == "html_block":
            offsets = _compute_offsets(text, token.content.split("\n")[0], lines[first : first + 1])
            yield from _extract_html_blocks(
                text, Span(offsets[0], lines[last - 1].end), lines[first]
            )
        elif token.type == "inline" and previous_token.tag in ("td", "th"):
            content = token.content.replace("|", r"\|")
            cursor = text.find(content, max(cursor, lines[first].start), lines[first].end)
            if content and cursor >= 0:
                cell_offsets = range(cursor, cursor + len(content) + 1)
                yield from inline_parser.extract_blocks(content, cell_offsets, previous_token)
                cursor += len(content)
        elif token.type == "inline":
            offsets = _compute_offsets(text, token.content, lines[first:last])
            yield from inline_parser.extract_blocks(token.content, offsets, previous_token)
        previous_token = token
    for reference in references.get("references", {}).values():
        first, last = reference["map"]
        if reference["title"]:
            yield from extract_title_blocks(text, Span(lines[first].start, lines[last - 1].end))


def _compute_offsets(text: str, content: str, lines: list[Span]) -> list[int]:
    """Return the offset in `text` of each character of `content`, and of its end."""
    offsets: list[int] = []
    content_lines = content.split("\n")
    # Some markdown-it versions drop leading lines of Unicode whitespace, e.g. no-break spaces.
    while len(lines) > 1 and content_lines[0].strip() and text[slice(*lines[0])].isspace():
        lines = lines[1:]
    for content_line, line in zip(content_lines, lines, strict=False):
        stripped_line = content_line.lstrip(" \t")
        start = max(text.rfind(stripped_line, *line), line.start)
        offsets += [start] * (len(content_line) - len(stripped_line))
        offsets += range(start, start + len(stripped_line) + 1)
    return offsets


def _extract_html_blocks(text: str, block: Span, first_line: Span) -> list[TextBlock]:
    if ">" not in text[first_line.start : block.start]:
        return html_blocks.extract_blocks(text, block)
    # Block quote markers are not part of the HTML text.
    quote_prefix = re.compile(r"(?m)^[ \t>]+")
    unquoted_text = quote_prefix.sub(lambda match: " " * len(match[0]), text[slice(*block)])
    return html_blocks.extract_blocks(text[: block.start] + unquoted_text, block)
