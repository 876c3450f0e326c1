"""The memory file formats by suffix: the built-in ones, and plug-ins from entry points."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from itertools import islice
from pathlib import Path

from cat_tool.filters import xml
from cat_tool.filters.entries import SkippedEntry, UnitEntry
from cat_tool.filters.memories import bilingual, tables, tbx, tmx
from cat_tool.filters.memories.memory_format import MemoryFormat, ReadContext
from cat_tool.filters.memories.streams import get_format_suffix

ENTRY_POINT_GROUP = "cat_tool.memory_formats"

_MAX_LANGUAGE_SECTIONS = 2000


def find_format(suffix: str) -> MemoryFormat:
    """Return the format for `suffix`, or one with no operations if `suffix` is unknown."""
    return load_formats().get(suffix, MemoryFormat(suffixes=()))


@cache
def load_formats() -> dict[str, MemoryFormat]:
    """Return all formats by suffix; built-in formats take precedence over plug-ins."""
    formats = {suffix: entry for entry in _BUILT_IN_FORMATS for suffix in entry.suffixes}
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            plugin = entry_point.load()
            formats |= {suffix: plugin for suffix in plugin.suffixes if suffix not in formats}
        except Exception:
            logging.getLogger(__name__).exception("Cannot load a memory format plug-in")
    return formats


def _open_tables(context: ReadContext, *, is_glossary: bool) -> tables.TableFile:
    file = context.file
    table_file = tables.TableFile(
        file.read_bytes(), file.name, context.options, is_glossary=is_glossary
    )
    context.get_fraction_read = lambda: table_file.fraction_read
    for description in table_file.describe_columns():
        context.report_columns(description)
    return table_file


def _read_bilingual_units(context: ReadContext) -> Iterator[UnitEntry | SkippedEntry]:
    name = context.file.name
    return bilingual.read_bilingual_units(
        context.file.read_bytes(), name, get_format_suffix(Path(name)), context.options
    )


def _read_bilingual_languages(context: ReadContext) -> list[str | None]:
    data, name = context.file.read_bytes(), context.file.name
    return bilingual.read_declared_languages(
        data, name, get_format_suffix(Path(name)), context.options
    )


def _read_xml_languages(context: ReadContext) -> Iterator[str | None]:
    sections = xml.iterate_elements(
        context.file.stream,
        context.file.name,
        ("tmx", "martif", "tbx"),
        *("tuv", "langSet", "langSec"),
        encoding=context.options.encoding,
    )
    for section in islice(sections, _MAX_LANGUAGE_SECTIONS):
        yield section.get(xml.XML_LANG) or section.get("lang")


_TBX = MemoryFormat(
    suffixes=(".xml",),
    read_terms=lambda context: tbx.read_terms(
        context.file.stream, context.file.name, context.options
    ),
    read_languages=_read_xml_languages,
)
_TABLE = MemoryFormat(
    suffixes=tuple(suffix for suffix in tables.SUFFIXES if suffix not in (".csv", ".tsv")),
    read_units=lambda context: _open_tables(context, is_glossary=False).read_units(),
    read_terms=lambda context: _open_tables(context, is_glossary=True).read_terms(),
)
_BUILT_IN_FORMATS = (
    MemoryFormat(
        suffixes=(".tmx",),
        read_units=lambda context: tmx.read_units(
            context.file.stream, context.file.name, context.options
        ),
        write_units=tmx.write_units,
        read_languages=_read_xml_languages,
    ),
    MemoryFormat(
        suffixes=bilingual.SUFFIXES,
        read_units=_read_bilingual_units,
        read_languages=_read_bilingual_languages,
    ),
    replace(_TBX, suffixes=(".tbx",), write_terms=tbx.write_terms),
    _TBX,
    replace(_TABLE, suffixes=(".csv",), write_terms=tables.write_terms),
    replace(
        _TABLE,
        suffixes=(".tsv",),
        write_units=lambda stream, units, *_: tables.write_units(stream, units),
    ),
    _TABLE,
)
