"""The HTML and XHTML parser: text blocks, encoding declarations and language attributes."""

import codecs
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from cat_tool.core import languages
from cat_tool.core.errors import InvalidInputError, UserError
from cat_tool.core.messages import tr
from cat_tool.filters.decoding import DecodedText, decode_text
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.parse_cache import parse_for_extraction, parse_for_merge
from cat_tool.filters.textual import spans
from cat_tool.filters.textual.html_blocks import extract_blocks, merge_untranslatable_tokens
from cat_tool.filters.textual.html_tokens import Attribute, Token, tokenize_html
from cat_tool.filters.textual.spans import Edit, Span

_HEAD_BYTES = 65_536
_DECLARATION = re.compile(r"""(?:charset|encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
# Browsers decode these labels as the superset encodings.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "utf-16": "utf-8",
}


def extract_units(data: bytes, context: FilterContext) -> Document:
    return spans.create_document(*parse_for_extraction(_parse_file, data, context))


def merge_targets(
    data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
) -> bytes:
    blocks, decoded = parse_for_merge(_parse_file, data, context)
    original = decoded.text
    language_edits = _iterate_language_edits(original, context)
    text = spans.apply_targets(original, blocks, targets, language_edits)
    if text == original:
        return data
    declared_encodings = [_resolve_codec(text[slice(*span)]) for span in _find_declarations(text)]
    is_detectable = bool(decoded.bom) or text.isascii() or decoded.encoding in declared_encodings
    was_undeclared_utf8 = decoded.encoding == "utf-8" and not (
        declared_encodings or original.isascii()
    )
    if decoded.can_encode(text) and (is_detectable or was_undeclared_utf8):
        return decoded.encode_text(text)
    return _encode_as_declared_utf8(text)


def _parse_file(data: bytes, context: FilterContext) -> tuple[list[spans.TextBlock], DecodedText]:
    decoded = _decode_page(data, context)
    text = decoded.text
    tokens = list(tokenize_html(text, _get_full_span(text)))
    if tokens and tokens[-1].kind == "unfinished":
        line = spans.get_line_number(text, tokens[-1].span.start)
        message = tr("{}, line {}: the file is truncated inside a tag")
        raise InvalidInputError(message.format(context.file_name, line))
    return extract_blocks(text, _get_full_span(text)), decoded


def _get_full_span(text: str) -> Span:
    return Span(0, len(text))


def _decode_page(data: bytes, context: FilterContext) -> DecodedText:
    head = data[:_HEAD_BYTES].decode("latin-1")
    for span in [] if context.encoding else _find_declarations(head):
        # Re-saved pages often have an outdated declaration.
        with suppress(UserError):
            return decode_text(data, context.file_name, encoding=_resolve_codec(head[slice(*span)]))
    return decode_text(data, context.file_name, [context.source_lang], context.encoding)


def _resolve_codec(label: str) -> str:
    with suppress(LookupError):
        label = codecs.lookup(label).name
    return _SUPERSETS.get(label, label)


def _find_declarations(text: str) -> list[Span]:
    """Return the spans of the encoding names in `meta` tags and the XML declaration."""
    return [
        Span(*match.span(1))
        for token in tokenize_html(text, Span(0, min(len(text), _HEAD_BYTES)))
        if (token.name == "meta" and "name" not in token.parse_attributes(text))
        or text.startswith("<?xml", token.span.start)
        if (match := _DECLARATION.search(text, *token.span))
    ]


def _encode_as_declared_utf8(text: str) -> bytes:
    declarations = _find_declarations(text)
    for span in reversed(declarations):
        text = f"{text[: span.start]}utf-8{text[span.end :]}"
    if declarations:
        return text.encode()
    head = next(
        (token for token in tokenize_html(text, _get_full_span(text)) if token.name == "head"), None
    )
    if head is None or head.kind != "start":
        return codecs.BOM_UTF8 + text.encode()
    meta = '<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>'
    return (text[: head.span.end] + meta + text[head.span.end :]).encode()


def _iterate_language_edits(text: str, context: FilterContext) -> Iterator[Edit]:
    """Yield edits that set `lang` and `dir` attributes in `text` for `context.target_lang`.

    The root element is always edited; other elements only if they have the source language's
    values.
    """
    source, target = context.source_lang or "und", context.target_lang
    if target is None:
        return
    source_direction, target_direction = (
        "rtl" if languages.is_right_to_left(lang) else "ltr" for lang in (source, target)
    )
    for token in merge_untranslatable_tokens(text, list(tokenize_html(text, _get_full_span(text)))):
        if token.kind not in ("start", "empty"):
            continue
        attributes = token.parse_attributes(text)
        for attribute in _get_language_attributes(attributes):
            if token.name == "html" or languages.is_compatible(attribute.value, source):
                yield Edit(*attribute.span, target)
        direction = attributes.get("dir")
        if (
            direction
            and source_direction != target_direction
            and direction.value.lower() == source_direction
        ):
            yield Edit(*direction.span, target_direction)
        if token.name == "html":
            yield _add_root_attributes(token, attributes, target, target_direction)


def _get_language_attributes(attributes: dict[str, Attribute]) -> list[Attribute]:
    names = ["lang", "xml:lang"]
    if "http-equiv" in attributes and attributes["http-equiv"].value.lower() == "content-language":
        names.append("content")
    return [attributes[name] for name in names if name in attributes]


def _add_root_attributes(
    root: Token, attributes: dict[str, Attribute], lang: str, direction: str
) -> Edit:
    added_text = "" if _get_language_attributes(attributes) else f' lang="{lang}"'
    if direction == "rtl" and "dir" not in attributes:
        added_text += ' dir="rtl"'
    offset = root.span.start + len("<html")
    return Edit(offset, offset, added_text)
