"""Import the confirmed targets of XLIFF, PO and MO files as translation units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.language_identification import detect_foreign_language
from cat_tool.core.languages import get_language_name
from cat_tool.core.messages import tr
from cat_tool.core.tagged import strip_codes
from cat_tool.filters import xml
from cat_tool.filters.document import FilterContext, TextUnit
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from cat_tool.filters.gettext import mo, po
from cat_tool.filters.language_pair import (
    create_language_error,
    format_missing_language_reason,
    get_region_extras,
    select_language_pair,
)
from cat_tool.filters.xliff import files, packages

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
PACKAGE_SUFFIXES = (".sdlppx", ".sdlrpx", ".mqxlz")
SUFFIXES = (*XLIFF_SUFFIXES, *PACKAGE_SUFFIXES, ".po", ".pot", ".mo", ".gmo")

_SAMPLE_UNIT_COUNT = 200
_MESSAGE_KEY = re.compile(r"[A-Za-z][\w-]*([._][\w-]+)+", re.ASCII)


class _FilePart(NamedTuple):
    source_lang: str | None
    target_lang: str | None
    units: list[TextUnit]


def read_bilingual_units(
    data: bytes, file_name: str, suffix: str, options: ImportOptions
) -> Iterator[UnitEntry | SkippedEntry]:
    """Yield the confirmed units in `data`.

    Swap source and target if the file's languages are the reverse of the languages in `options`.
    """
    parts = _read_parts(data, file_name, suffix, options)
    directions = [_is_reversed(part, options) for part in parts]
    if parts and all(direction is None for direction in directions):
        raise create_language_error(file_name, _list_language_codes(parts), options)
    segment_number = 0
    for part, is_reversed in zip(parts, directions, strict=True):
        if is_reversed is not None:
            _validate_undeclared_languages(part, is_reversed, file_name, options)
        extras = get_region_extras(part.source_lang if is_reversed else part.target_lang, options)
        for unit in part.units:
            segment_number += 1
            if is_reversed is None:
                yield SkippedEntry(
                    format_missing_language_reason(options), tr("segment {}").format(segment_number)
                )
            elif not (strip_codes(unit.source).strip() and strip_codes(unit.target).strip()):
                yield SkippedEntry(tr("not translated"), tr("segment {}").format(segment_number))
            elif not unit.status.is_confirmed:
                yield SkippedEntry(tr("not confirmed"), tr("segment {}").format(segment_number))
            elif is_reversed:
                yield UnitEntry(unit.target, unit.source, extras=extras)
            else:
                yield UnitEntry(unit.source, unit.target, extras=extras)


def read_declared_languages(
    data: bytes, file_name: str, suffix: str, options: ImportOptions
) -> list[str | None]:
    return _list_language_codes(_read_parts(data, file_name, suffix, options))


def _list_language_codes(parts: list[_FilePart]) -> list[str | None]:
    return [code for part in parts for code in (part.source_lang, part.target_lang)]


def _read_parts(
    data: bytes, file_name: str, suffix: str, options: ImportOptions
) -> list[_FilePart]:
    if suffix in XLIFF_SUFFIXES:
        data = xml.transcode_to_utf8(data, file_name, options.encoding)
        return [
            _FilePart(
                part.source_lang,
                part.target_lang,
                [segment.unit for segment in part.iter_segments()],
            )
            for part in files.list_file_parts(xml.parse_xml(data, file_name).getroot(), file_name)
        ]
    if suffix in PACKAGE_SUFFIXES:
        document = packages.extract_units(
            data, FilterContext(file_name, None, options.target_lang, options.encoding)
        )
    else:
        reader = po.extract_units if suffix in (".po", ".pot") else mo.extract_units
        document = reader(data, FilterContext(file_name, encoding=options.encoding))
    return [_FilePart(document.source_lang, document.target_lang, document.units)]


def _is_reversed(part: _FilePart, options: ImportOptions) -> bool | None:
    """Return whether the languages of `part` are those of `options` in reverse order.

    Return None for another language pair. An undeclared language defaults to the one in `options`.
    """
    memory_langs = options.source_lang, options.target_lang
    for assumed_langs in (memory_langs, memory_langs[::-1]):
        codes = part.source_lang or assumed_langs[0], part.target_lang or assumed_langs[1]
        if language_pair := select_language_pair(codes, *memory_langs):
            return language_pair != codes
    return None


def _validate_undeclared_languages(
    part: _FilePart, is_reversed: bool, file_name: str, options: ImportOptions
) -> None:
    """Raise `InvalidInputError` if sources or targets of `part` with no declared language are in
    an unexpected language.
    """
    units = [unit for unit in part.units if unit.target][:_SAMPLE_UNIT_COUNT]
    sources = [strip_codes(unit.source) for unit in units]
    targets = [strip_codes(unit.target) for unit in units]
    key_count = sum(
        bool(_MESSAGE_KEY.fullmatch(source)) and not _MESSAGE_KEY.fullmatch(target)
        for source, target in zip(sources, targets, strict=True)
    )
    if 2 * key_count > len(units):
        message = tr("{}: its sources are message keys such as {!r}, not {} text")
        key = next(filter(_MESSAGE_KEY.fullmatch, sources))
        raise InvalidInputError(
            message.format(file_name, key, get_language_name(options.source_lang))
        )
    langs = (options.source_lang, options.target_lang)[:: -1 if is_reversed else 1]
    for declared_lang, lang, texts, other_texts in (
        (part.source_lang, langs[0], sources, targets),
        (part.target_lang, langs[1], targets, sources),
    ):
        if not declared_lang and (actual := detect_foreign_language(texts, lang, other_texts)):
            message = tr(
                "{}: has {} text where the memory needs {}; "
                "if that is mistaken, declare both languages in the file"
            )
            raise InvalidInputError(
                message.format(file_name, get_language_name(actual), get_language_name(lang))
            )
