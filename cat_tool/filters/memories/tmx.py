"""Stream TMX files: read versions 1.1 to 1.4, and write 1.4.

Data with no database column is stored in `UnitEntry.extras`: other attributes, properties and notes
of the unit and of each variant, and the native markup of each tag.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from typing import IO, Any

from lxml import etree

from cat_tool.core.messages import tr
from cat_tool.core.tagged import (
    Tag,
    TagKind,
    escape_text,
    extract_tags,
    parse_tagged_text,
    serialize_tagged_text,
    strip_codes,
)
from cat_tool.filters import inline_codes, xml
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from cat_tool.filters.language_pair import (
    create_language_error,
    format_missing_language_reason,
    get_region_extras,
    select_language_pair,
)
from cat_tool.filters.xml import XML_LANG, Element
from translations_db.records.memory import TARGET_LANGUAGE_KEY

Metadata = dict[str, Any]

# Keys of `extras`. Memories store them, so their values must never change.
_SOURCE_KEY = "source"
_TARGET_KEY = "target"
_CREATOR_KEY = "creator"
_ATTRIBUTES_KEY = "attributes"
_NOTES_KEY = "notes"
_MARKUP_KEY = "markup"
_NATIVE_KEY = "native"
_ENCLOSES_KEY = "encloses"

_MACHINE_AUTHOR = "MT!"  # the translation tools' convention for unedited machine output
_UNCONFIRMED_LEVELS = {"Draft", "RejectedTranslation", "RejectedSignOff"}
_PRESERVED_ATTRIBUTES = frozenset(
    {"tuid", "o-encoding", "datatype", "usagecount", "lastusagedate", "segtype", "o-tmf"}
    | {"creationtool", "creationtoolversion"}
)
_ELEMENT_NAMES = {TagKind.OPEN: "bpt", TagKind.CLOSE: "ept", TagKind.PLACEHOLDER: "ph"}
_POSITIONS = {TagKind.OPEN: "begin", TagKind.CLOSE: "end"}


def read_units(
    stream: IO[bytes], file_name: str, options: ImportOptions
) -> Iterator[UnitEntry | SkippedEntry]:
    unmatched_langs: set[str] = set()
    has_match = False
    for unit in xml.iterate_elements(stream, file_name, ("tmx",), "tu", encoding=options.encoding):
        variants = [variant for variant in unit if xml.get_local_name(variant) == "tuv"]
        langs = tuple(map(_get_language, variants))
        language_pair = select_language_pair(langs, options.source_lang, options.target_lang)
        if language_pair is None:
            unmatched_langs.update(langs)
            yield SkippedEntry(
                format_missing_language_reason(options), tr("line {}").format(unit.sourceline)
            )
            continue
        has_match = True
        source = variants[langs.index(language_pair[0])]
        for lang, target in zip(langs, variants, strict=True):
            if lang == language_pair[1]:
                extras = _extract_metadata(unit, has_notes=len(unit) > len(variants))
                extras |= get_region_extras(lang, options) or {}
                yield _parse_unit(unit, source, target, extras)
    if unmatched_langs and not has_match:
        raise create_language_error(file_name, unmatched_langs, options)


def write_units(
    stream: IO[bytes], entries: Iterable[UnitEntry], source_lang: str, target_lang: str
) -> None:
    header = etree.Element(
        "header",
        {"creationtool": "cat-tool", "creationtoolversion": version("cat-tool")},
        segtype="sentence",
        adminlang="en",
        srclang=source_lang,
        datatype="plaintext",
    )
    header.set("o-tmf", "cat-tool")
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
    stream.write(etree.tostring(header) + b"\n<body>\n")
    for entry in entries:
        unit = _build_unit_element(entry, source_lang, target_lang)
        stream.write(etree.tostring(unit, encoding="UTF-8") + b"\n")
    stream.write(b"</body>\n</tmx>\n")


def _get_language(variant: Element) -> str:
    return variant.get(XML_LANG) or variant.get("lang") or ""


def _parse_unit(
    unit: Element, source: Element, target: Element, extras: Metadata
) -> UnitEntry | SkippedEntry:
    segments = []
    for side, variant in ((_SOURCE_KEY, source), (_TARGET_KEY, target)):
        segment = variant[0] if len(variant) == 1 else variant.find("{*}seg")
        if segment is None or xml.get_local_name(segment) != "seg":
            return SkippedEntry(tr("one side is empty"), tr("line {}").format(unit.sourceline))
        segments.append(segment)
        if metadata := _extract_metadata(variant, len(variant) > 1):
            extras[side] = metadata
    if len(segments[0]) or len(segments[1]):
        texts = _build_tagged_texts(*segments, extras=extras)
    else:
        texts = [escape_text(segment.text or "") for segment in segments]
    if not (strip_codes(texts[0]).strip() and strip_codes(texts[1]).strip()):
        return SkippedEntry(tr("one side is empty"), tr("line {}").format(unit.sourceline))
    # Tools store authors and dates on either the unit or the target variant.
    attributes = dict(unit.items() + target.items())
    creator, modifier = attributes.get("creationid"), attributes.get("changeid")
    if (modifier or creator) == _MACHINE_AUTHOR or any(
        kind == "x-ConfirmationLevel" and text in _UNCONFIRMED_LEVELS
        for kind, text in extras.get(_NOTES_KEY, ())
    ):
        return SkippedEntry(tr("not confirmed"), tr("line {}").format(unit.sourceline))
    if creator and modifier and creator != modifier:
        extras[_CREATOR_KEY] = creator
    return UnitEntry(
        _strip_indentation(texts[0]),
        _strip_indentation(texts[1]),
        modifier or creator,
        _parse_date(attributes.get("creationdate")),
        _parse_date(attributes.get("changedate")),
        extras or None,
    )


def _extract_metadata(element: Element, has_notes: bool) -> Metadata:
    metadata: Metadata = {}
    if attributes := {
        name: value for name, value in element.items() if name in _PRESERVED_ATTRIBUTES
    }:
        metadata[_ATTRIBUTES_KEY] = attributes
    if has_notes:
        notes = element.iterchildren("{*}prop", "{*}note")
        metadata[_NOTES_KEY] = [[note.get("type"), note.text or ""] for note in notes]
    return metadata


def _build_tagged_texts(source: Element, target: Element, *, extras: Metadata) -> list[str]:
    sides = inline_codes.number_codes(
        inline_codes.flatten_content(source), inline_codes.flatten_content(target)
    )
    for name, side in zip((_SOURCE_KEY, _TARGET_KEY), sides, strict=True):
        if side.codes:
            markup = {str(tag): _extract_markup(tag, code) for tag, code in side.codes.items()}
            extras.setdefault(name, {})[_MARKUP_KEY] = markup
    return [serialize_tagged_text(side.pieces) for side in sides]


def _extract_markup(tag: Tag, code: inline_codes.InlineCode) -> Metadata:
    assert code.element is not None
    markup: Metadata = {name: code.element.get(name) for name in ("type", "assoc", "pos")}
    if tag.kind is TagKind.PLACEHOLDER:
        markup["pos"] = markup["pos"] or _POSITIONS.get(code.kind)
    markup |= {_NATIVE_KEY: code.native_markup, _ENCLOSES_KEY: code.is_enclosing}
    return {name: value for name, value in markup.items() if value}


def _strip_indentation(text: str) -> str:
    """Strip `text` if it starts and ends with a line break, as pretty-printed XML does."""
    return text.strip() if text[0] == "\n" and text.rstrip(" \t")[-1] == "\n" else text


def _parse_date(text: str | None) -> datetime | None:
    if not text:
        return None
    try:
        date = datetime.fromisoformat(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        return None


def _build_unit_element(entry: UnitEntry, source_lang: str, target_lang: str) -> Element:
    extras: Metadata = dict(entry.extras or {})
    unit = etree.Element("tu")
    _add_metadata(unit, extras)
    if entry.author:
        unit.set("creationid", xml.strip_illegal_characters(extras.get(_CREATOR_KEY, entry.author)))
        unit.set("changeid", xml.strip_illegal_characters(entry.author))
    for name, date in (("creationdate", entry.created), ("changedate", entry.changed)):
        if date:
            unit.set(name, f"{date.year:04}{date:%m%dT%H%M%SZ}")
    target_lang = extras.get(TARGET_LANGUAGE_KEY, target_lang)
    sides = (_SOURCE_KEY, source_lang, entry.source), (_TARGET_KEY, target_lang, entry.target)
    for side, lang, text in sides:
        variant = etree.SubElement(unit, "tuv", {XML_LANG: lang})
        metadata = extras.get(side, {})
        _add_metadata(variant, metadata)
        _fill_segment(etree.SubElement(variant, "seg"), text, metadata.get(_MARKUP_KEY, {}))
    return unit


def _add_metadata(element: Element, metadata: Metadata) -> None:
    element.attrib.update(metadata.get(_ATTRIBUTES_KEY, {}))
    for kind, text in metadata.get(_NOTES_KEY, ()):
        name, attributes = ("note", {}) if kind is None else ("prop", {"type": kind})
        etree.SubElement(element, name, attributes).text = text


def _fill_segment(segment: Element, text: str, markup: Metadata) -> None:
    if "<" not in text:
        segment.text = xml.strip_illegal_characters(text)
        return
    is_nested = inline_codes.is_well_nested(text)
    codes_by_tag = {
        tag: _build_code(tag, markup.get(str(tag), {}), is_nested) for tag in extract_tags(text)
    }
    inline_codes.replace_content(segment, parse_tagged_text(text), codes_by_tag)


def _build_code(tag: Tag, markup: Metadata, is_nested: bool) -> inline_codes.InlineCode:
    """Build the TMX inline code for `tag`; an unpaired start or end becomes an `it` element."""
    encloses = is_nested and markup.get(_ENCLOSES_KEY, False)
    position = markup.get("pos") or (None if is_nested else _POSITIONS.get(tag.kind))
    element = etree.Element("hi" if encloses else "it" if position else _ELEMENT_NAMES[tag.kind])
    element.text = markup.get(_NATIVE_KEY)
    if position:
        element.set("pos", position)
    if element.tag in ("bpt", "ept"):
        element.set("i", str(tag.number))
    if element.tag != "ept":
        element.set("x", str(tag.number))
        element.attrib.update({name: markup[name] for name in ("type", "assoc") if name in markup})
    return inline_codes.InlineCode(tag.kind, tag.number, tag.number, "", element, encloses)
