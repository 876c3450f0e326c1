"""Parse untrusted XML without external entities, and serialize it in its original form."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO

from lxml import etree

from cat_tool.core.errors import EncodingError, InvalidInputError, LimitExceededError, UserError
from cat_tool.core.messages import tr
from cat_tool.filters import control_characters, limits
from cat_tool.filters.decoding import decode_text

Element = etree._Element
Tree = etree._ElementTree

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
MAX_DEPTH = 256  # also libxml2's limit, which applies to `iterate_elements`

ILLEGAL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CHUNK_BYTES = 32_768
_EXCESS_DEPTH_XPATH = "/*" * (MAX_DEPTH + 1)
_DECLARATION = re.compile(r"<\?xml\s[^>]*\?>\s*")
_LATE_DECLARATION = re.compile(r"(\ufeff?)([ \t\r\n]+)(<\?xml\s[ -=?-~\s]*\?>)", re.ASCII)
_MAX_PROLOG_BYTES = 2048
_DECLARED_ENCODING = re.compile(r"""(encoding\s*=\s*["'])[^"']*""")
_UTF16_DECLARATION = re.compile(rb"<\?xml[^>]{1,80}utf-16", re.IGNORECASE)
_ERROR_LOCATION = re.compile(r",? line \d+, column \d+$")
_SIGNATURES = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}


def parse_xml(data: bytes, name: str) -> Tree:
    """Parse `data`, preserving CDATA sections, comments and processing instructions."""
    limits.validate_marker_counts(data, name, limits.XML_MARKERS)
    data = _move_declaration_first(data)
    # Trados embeds the original document as one text node, which may exceed the default 10 MB.
    parser = etree.XMLParser(
        encoding="utf-8" if _detect_encoding(data) == "utf-8" else None,
        resolve_entities="internal",
        strip_cdata=False,
        huge_tree=True,
    )
    try:
        tree = etree.fromstring(
            control_characters.encode_control_characters(data), parser
        ).getroottree()
    except etree.XMLSyntaxError as error:
        raise _convert_syntax_error(error, name) from error
    if deep_elements := tree.xpath(_EXCESS_DEPTH_XPATH):
        message = tr("{}, line {}: nesting depth exceeds the limit of {}")
        raise LimitExceededError(message.format(name, deep_elements[0].sourceline, MAX_DEPTH))
    return tree


def iterate_elements(
    source: IO[bytes],
    name: str,
    root_names: tuple[str, ...],
    *element_names: str,
    encoding: str | None = None,
) -> Iterator[Element]:
    """Yield each complete element in `element_names`; it is cleared on the next iteration.

    `root_names` lists the valid root elements, the default first. Illegal control characters are
    replaced, since the file is never written back.
    """
    header = _move_declaration_first(source.read(_CHUNK_BYTES))
    chunks: Iterable[bytes] = chain([header], iter(partial(source.read, _CHUNK_BYTES), b""))
    detected_encoding = _detect_encoding(header)
    if encoding and detected_encoding in (None, "utf-8"):
        # The first chunk determines the encoding. libxml2 lacks some of Python's codecs.
        encoding = decode_text(header[: header.rfind(b">") + 1], name, encoding=encoding).encoding
        chunks = codecs.iterencode(codecs.iterdecode(chunks, encoding), "utf-8")
        detected_encoding = "utf-8"
    # Latin-1 exposes single-byte control characters and preserves all other bytes.
    codec = detected_encoding if detected_encoding and detected_encoding != "utf-8" else "latin-1"
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in element_names],
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8" if detected_encoding == "utf-8" else None,
    )
    try:
        for chunk in control_characters.sanitize_chunks(chunks, codec):
            parser.feed(chunk)
            for _, element in parser.read_events():
                yield element
                element.clear()
                parent = element.getparent()
                while parent is not None and element.getprevious() is not None:
                    del parent[0]
        validate_root(parser.close(), name, *root_names)
    except etree.XMLSyntaxError as error:
        raise _convert_syntax_error(error, name) from error
    except UnicodeError as error:
        message = tr("{}: not valid {}; the file is corrupt")
        raise InvalidInputError(message.format(name, encoding or codec)) from error


def transcode_to_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """Transcode `data` from a legacy `encoding`, overriding its XML declaration."""
    if not encoding:
        return data
    text, encoding, _ = decode_text(_move_declaration_first(data), name, encoding=encoding)
    if encoding.startswith("utf"):
        return data
    declaration = _DECLARATION.match(text)
    end = declaration.end() if declaration else 0
    return (_DECLARED_ENCODING.sub(r"\1UTF-8", text[:end]) + text[end:]).encode()


def validate_root(root: Element, name: str, *tags: str) -> None:
    if get_local_name(root) not in tags:
        message = tr("{}, line {}: the root element is <{}>, expected <{}>")
        raise InvalidInputError(
            message.format(name, root.sourceline, get_local_name(root), tags[0])
        )


def serialize_xml(tree: Tree, original: bytes) -> bytes:
    """Serialize `tree` with the declaration and line endings of `original`.

    The encoding of `original` is kept if it can represent the text; otherwise it is UTF-8.
    """
    original = _move_declaration_first(original)
    encoding = _detect_encoding(original) or tree.docinfo.encoding or "utf-8"
    try:
        return control_characters.decode_control_elements(
            _serialize_to_text(tree, original.decode(encoding)).encode(encoding)
        )
    except UnicodeError, LookupError:
        text = _serialize_to_text(tree, original.decode("latin-1"))
        return _DECLARED_ENCODING.sub(r"\1UTF-8", text, count=1).encode()


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace, or "" for a comment or processing
    instruction.
    """
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def strip_illegal_characters(text: str) -> str:
    """Remove the characters that XML 1.0 forbids from `text`."""
    return ILLEGAL_CHARACTERS.sub("", text)


def _move_declaration_first(data: bytes) -> bytes:
    """Return `data` with whitespace before the XML declaration moved after it.

    Line numbers are preserved.
    """
    codec = _detect_encoding(data) or "utf-8"
    match = _LATE_DECLARATION.match(data[:_MAX_PROLOG_BYTES].decode(codec, "replace"))
    if match is None:
        return data
    prolog = match.expand(r"\1\3\2").encode(codec)
    return prolog + data[len(prolog) :]


def _detect_encoding(header: bytes) -> str | None:
    """Return the encoding that the first bytes of `header` imply, or None."""
    if _UTF16_DECLARATION.match(header):  # a UTF-16 declaration in single bytes is false
        return "utf-8"
    return next(
        (name for signature, name in _SIGNATURES.items() if header.startswith(signature)), None
    )


def _serialize_to_text(tree: Tree, original: str) -> str:
    bom = "\ufeff" if original.startswith("\ufeff") else ""
    declaration = _DECLARATION.match(original, len(bom))
    body = etree.tostring(tree, encoding="unicode")
    if original.count("\r\n") * 2 > original.count("\n"):
        body = body.replace("\n", "\r\n")
    trailer = original[original.rfind(">") + 1 :]
    return bom + (declaration.group() if declaration else "") + body + trailer


def _convert_syntax_error(error: etree.XMLSyntaxError, name: str) -> UserError:
    detail, line = " ".join(_ERROR_LOCATION.sub("", error.msg).split()), error.lineno or 1
    if re.search("Invalid bytes in character encoding|not proper UTF-8|Unsupported enc", detail):
        message = tr("{}, line {}: invalid in the declared encoding; specify its encoding")
        return EncodingError(message.format(name, line))
    error_type: type[UserError] = InvalidInputError
    if re.search("Premature end|Couldn't find end of|not finished", detail):
        message = tr("the file is truncated ({})").format(detail)
    elif re.search("Document is empty|no element found|Start tag expected", detail):
        message = tr("the file is empty, or is not XML")
    elif "Excessive depth" in detail:
        error_type = LimitExceededError
        message = tr("nesting depth exceeds the limit of {}").format(MAX_DEPTH)
    elif "Text node too long" in detail:
        error_type = LimitExceededError
        message = tr("a text node exceeds the limit of 10 MB")
    else:
        message = tr("the XML is malformed ({})").format(detail)
    return error_type(tr("{}, line {}: {}").format(name, line, message))
