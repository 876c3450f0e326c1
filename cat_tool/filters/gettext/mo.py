"""Read-only filter for MO files: two string tables, in either byte order."""

import struct
from collections.abc import Iterator

from cat_tool.core.errors import InvalidInputError, UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.filters.document import Document, FilterContext
from cat_tool.filters.gettext.header import CatalogHeader, parse_charset
from cat_tool.filters.gettext.po import create_messages
from cat_tool.filters.gettext.syntax import CatalogEntry, Field

_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def extract_units(data: bytes, context: FilterContext) -> Document:
    if data[:4] not in _BYTE_ORDERS:
        message = tr("{}: not an MO file (invalid magic number)")
        raise UnsupportedFormatError(message.format(context.file_name))
    try:
        strings = list(_read_string_tables(data, _BYTE_ORDERS[data[:4]]))
        encoding = context.encoding or parse_charset(dict(strings).get(b"", b"")) or "utf-8"
        entries = [
            _create_entry(key.decode(encoding), value.decode(encoding)) for key, value in strings
        ]
    except struct.error, ValueError, LookupError:
        message = tr("{}: the MO file is truncated, corrupt or not in its declared encoding")
        raise InvalidInputError(message.format(context.file_name)) from None
    header = CatalogHeader(
        next((entry.get_text("msgstr") for entry in entries if entry.is_header), "")
    )
    units = [
        unit
        for catalog_message in create_messages(entries, header, None)
        for unit in catalog_message.units
    ]
    return Document(units, header.source_lang, header.target_lang, encoding)


def _read_string_tables(data: bytes, byte_order: str) -> Iterator[tuple[bytes, bytes]]:
    string_count, keys_offset, values_offset = struct.unpack_from(f"{byte_order}3I", data, 8)
    total_size = 0
    for index in range(string_count):
        spans = [
            struct.unpack_from(f"{byte_order}2I", data, offset + 8 * index)
            for offset in (keys_offset, values_offset)
        ]
        key, value = (data[start : start + length] for length, start in spans)
        total_size += len(key) + len(value)
        if total_size > len(data) or any(start + length > len(data) for length, start in spans):
            raise ValueError(f"string {index} exceeds the file size of {len(data)} bytes")
        yield key, value


def _create_entry(key: str, value: str) -> CatalogEntry:
    message_context, has_context, sources = key.rpartition("\x04")
    texts = {"msgctxt": message_context} if has_context else {}
    texts |= zip(("msgid", "msgid_plural"), sources.split("\0"), strict=False)
    if "msgid_plural" in texts:
        texts |= {
            f"msgstr[{form_index}]": form for form_index, form in enumerate(value.split("\0"))
        }
    else:
        texts["msgstr"] = value
    return CatalogEntry(fields={keyword: Field(text, range(0)) for keyword, text in texts.items()})
