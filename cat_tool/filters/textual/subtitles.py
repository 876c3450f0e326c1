"""The SubRip and WebVTT parser. A cue is one segment; all other content is preserved."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import partial

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.decoding import DecodedText, decode_text
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.inline_items import LINE_BREAK, InlineItem, ItemRole, has_words
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.textual import spans
from cat_tool.filters.textual.spans import Edit, Span, TargetPart, TextBlock

_LINE = re.compile(r"([^\r\n]*)(\r{1,2}\n|\r|\n|\Z)")
_TIME = r"-?((?:\d{1,9}:){1,2}\d{1,2})(?:[,.:](\d{1,6}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-{{1,2}} ?>\s*{_TIME}(?:\s|$)")
_MALFORMED_TIMING = re.compile(r"\s*\d+:\d[^a-z]*-->")
_TRUNCATED_CUE = re.compile(r"\n\n(\d+|(\d+\n)?\d+:[\d:,. >-]*)\Z")
_LANGUAGE_HEADER = re.compile(r"(?<=[\r\n]Language:) *([\w-]+)")
_CUE_MARKUP = re.compile(
    r"""(?P<line>(?<![ \t])[ \t]*[\r\n]\s*|\\N)
      | (?P<space>(?:\\h)+)
      | <(?P<closing>/)?(?P<name>[A-Za-z]\w*+)[^<>\r\n]*+>
      | (?P<mark><[\d:.]+>|\{(?:\\|[A-Za-z]:)[^{}\r\n]*\}|\{/?[biu]\})
      | (?P<entity>&\#?\w+;|[&<])""",
    re.VERBOSE,
)


def extract_units(data: bytes, context: FilterContext) -> Document:
    return spans.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    blocks, decoded = parse_for_merge(_parse_file, data, context)
    text = spans.apply_targets(decoded.text, blocks, targets, _get_language_edits(decoded, context))
    return spans.encode_output(text, decoded, data)


def _parse_file(data: bytes, context: FilterContext) -> tuple[list[spans.TextBlock], DecodedText]:
    decoded = decode_text(data, context.file_name, [context.source_lang], context.encoding)
    return _extract_blocks(decoded.text, context.file_name), decoded


def _get_language_edits(decoded: DecodedText, context: FilterContext) -> list[Edit]:
    header = _LANGUAGE_HEADER.search(decoded.text, 0, decoded.text.find("-->"))
    return [Edit(*header.span(1), context.target_lang)] if header and context.target_lang else []


def _extract_blocks(text: str, name: str) -> list[TextBlock]:
    is_webvtt = text.lstrip().startswith("WEBVTT")
    blocks = []
    cues = list(_iterate_cues(text, name, is_webvtt))
    if not cues and not is_webvtt:
        message = tr("{}: not a subtitle file: no timing line found")
        raise InvalidInputError(message.format(name))
    for timing, lines in cues:
        if lines and has_words(
            items := _parse_cue_text(text, lines[0].start, lines[-1].end, is_webvtt)
        ):
            times = _TIMING.match(timing[1])
            assert times
            seconds = round(
                _parse_timestamp(*times.group(3, 4)) - _parse_timestamp(*times.group(1, 2)), 3
            )
            render = partial(_render_cue, timing[2], is_webvtt)
            blocks.append(
                TextBlock(items, render, times.group().strip(), duration_seconds=max(seconds, 0))
            )
    return blocks


def _iterate_cues(
    text: str, name: str, is_webvtt: bool
) -> Iterator[tuple[re.Match[str], list[Span]]]:
    """Yield the timing line and the text line spans of each cue in `text`. A blank line ends a
    cue only if `is_webvtt`.
    """
    lines = [line for line in _LINE.finditer(text) if line.group()]
    _validate_timings(lines, name)
    starts = [index for index, line in enumerate(lines) if _TIMING.match(line[1])]
    for start, next_start in zip(starts, [*starts[1:], len(lines)], strict=False):
        body = lines[start + 1 : next_start]
        if is_webvtt:
            body = body[: next((i for i, line in enumerate(body) if not line[1]), len(body))]
        body = [line for line in body if line[1].strip()]
        if not is_webvtt and next_start < len(lines) and body and _is_counter(body[-1][1]):
            body.pop()
        yield lines[start], [Span(*line.span(1)) for line in body]


def _is_counter(line: str) -> bool:
    return line.strip("\ufeff \t").isdigit()


def _validate_timings(lines: list[re.Match[str]], name: str) -> None:
    for number, line in enumerate(lines, 1):
        if _MALFORMED_TIMING.match(line[1][:100]) and not _TIMING.match(line[1]):
            message = tr("{}, line {}: the timing line is truncated or malformed")
            raise InvalidInputError(message.format(name, number))
    last_lines = "\n".join(line[1] for line in lines[-4:])
    is_empty_cue = lines and lines[-1][2] and _TIMING.match(lines[-1][1])
    if _TRUNCATED_CUE.search(last_lines) and not is_empty_cue:
        message = tr("{}, line {}: the file is truncated inside a cue")
        raise InvalidInputError(message.format(name, len(lines)))


def _parse_timestamp(timestamp: str, fraction: str | None) -> float:
    parts = reversed(timestamp.split(":"))
    whole_seconds = sum(int(part) * size for part, size in zip(parts, (1, 60, 3600), strict=False))
    return whole_seconds + float(f"0.{fraction or 0}")


def _parse_cue_text(text: str, start: int, end: int, is_webvtt: bool) -> list[InlineItem[Span]]:
    items: list[InlineItem[Span]] = []
    for match in _CUE_MARKUP.finditer(text, start, end):
        if match.start() > start:
            items.append(spans.create_text_item(text, start, match.start()))
        items.append(_create_markup_item(match, is_webvtt))
        start = match.end()
    return [*items, spans.create_text_item(text, start, end)] if start < end else items


def _create_markup_item(match: re.Match[str], is_webvtt: bool) -> InlineItem[Span]:
    span = Span(*match.span())
    if match["line"]:
        return InlineItem(ItemRole.PLACEHOLDER, span, code_info=LINE_BREAK)
    if match["entity"]:
        return InlineItem(ItemRole.TEXT, span, html.unescape(match[0]) if is_webvtt else match[0])
    if name := (match["name"] or "").lower():
        code_info = InlineCodeInfo(match[0], name if name in ("b", "i", "u") else "")
        return InlineItem(
            ItemRole.CLOSE if match["closing"] else ItemRole.OPEN,
            span,
            code_info=code_info,
            pair_key=name,
        )
    return InlineItem(
        ItemRole.PLACEHOLDER,
        span,
        code_info=InlineCodeInfo(match[0], separates_words=bool(match["space"])),
    )


def _render_cue(line_ending: str, is_webvtt: bool, parts: list[TargetPart]) -> str:
    """Render `parts` without blank lines and WebVTT arrows, which would end or start a cue."""
    text = ""
    for part in parts:
        escaped_text = (
            part.text.replace("&", "&amp;").replace("<", "&lt;") if is_webvtt else part.text
        )
        text += escaped_text.replace("\n", line_ending) if part.is_new else part.text
    if spans.has_text_changes(parts):
        text = line_ending.join(line for line in re.split(r"[\r\n]+", text) if line.strip())
    return text.replace("-->", "--&gt;") if is_webvtt else text
