"""Filter for XLIFF files of any version and dialect. Merging edits the original tree."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cat_tool.core import languages
from cat_tool.filters import xml
from cat_tool.filters.declared_languages import is_other_locale, is_same_locale
from cat_tool.filters.document import Document, FilterContext, TargetUnit, TextUnit, UnitId
from cat_tool.filters.language_pair import find_closest_language
from cat_tool.filters.xliff import memoq, phrase, trados
from cat_tool.filters.xliff.segments import XliffSegment
from cat_tool.filters.xliff.unit import XliffUnit, find_child, qualify_name
from cat_tool.filters.xliff.version1 import TransUnit
from cat_tool.filters.xliff.version2 import Version2Unit
from cat_tool.filters.xml import XML_LANG, Element


class FilePart(NamedTuple):
    """A `file` element and its languages, which in XLIFF 1 may differ between elements."""

    element: Element
    source_lang: str | None
    target_lang: str | None
    file_index: int

    def iter_segments(self) -> Iterator[XliffSegment]:
        """Yield the segments with index-based ids, since `id` may be duplicated or missing."""
        for unit_index, xliff_unit in _iter_units(self.element):
            for index in range(len(xliff_unit.sources)):
                yield from XliffSegment(
                    xliff_unit, index, f"{self.file_index}/{unit_index}/{index}"
                ).iter_segment_and_subflows()


def extract_units(data: bytes, context: FilterContext) -> Document:
    """Return the units in `data`. Units whose target language is not the selected one are
    locked.
    """
    data = xml.transcode_to_utf8(data, context.file_name, context.encoding)
    parts = list_file_parts(xml.parse_xml(data, context.file_name).getroot(), context.file_name)
    selected_parts = _select_parts(parts, context.target_lang)
    return Document(
        [
            segment.unit if part in selected_parts else _lock_foreign_unit(segment.unit, part)
            for part in parts
            for segment in part.iter_segments()
        ],
        next(filter(None, (part.source_lang for part in selected_parts)), None),
        next(filter(None, (part.target_lang for part in selected_parts)), None),
        context.encoding,
    )


def merge_targets(
    data: bytes, context: FilterContext, translations: Mapping[UnitId, TargetUnit]
) -> bytes:
    utf8_data = xml.transcode_to_utf8(data, context.file_name, context.encoding)
    tree = xml.parse_xml(utf8_data, context.file_name)
    parts = list_file_parts(tree.getroot(), context.file_name)
    selected_parts = _select_parts(parts, context.target_lang)
    segments = [(part, segment) for part in parts for segment in part.iter_segments()]
    changed_parts = set()
    for part, segment in segments:
        if translation := translations.get(segment.unit.id):
            if part not in selected_parts:
                translation = translation._replace(locked=segment.unit.locked)
            is_relabeled = part in selected_parts and is_other_locale(
                part.target_lang, context.target_lang
            )
            if segment.merge_translation(translation, context.file_name) or is_relabeled:
                changed_parts.add(part)
    if context.target_lang:
        for part in changed_parts.intersection(selected_parts):
            _declare_target_lang(part, context.target_lang)
    return xml.serialize_xml(tree, utf8_data) if changed_parts else data


def list_file_parts(root: Element, file_name: str) -> list[FilePart]:
    xml.validate_root(root, file_name, "xliff")
    return [
        FilePart(
            file,
            languages.parse_language_code(file.get("source-language") or root.get("srcLang", "")),
            languages.parse_language_code(file.get("target-language") or root.get("trgLang", ""))
            or _find_target_lang(file),
            file_index,
        )
        for file_index, file in enumerate(root.iterchildren("{*}file"))
    ]


def _find_target_lang(file: Element) -> str | None:
    """Return the first `xml:lang` of a target in `file`."""
    targets = file.iterfind("{*}body//{*}trans-unit/{*}target")
    return languages.parse_language_code(
        next(filter(None, (target.get(XML_LANG) for target in targets)), "")
    )


def _select_parts(parts: list[FilePart], target_lang: str | None) -> dict[FilePart, None]:
    """Return the `parts` for `target_lang` as an ordered set.

    Parts without units are ignored: they hold attachments and often declare incorrect languages.
    """
    parts = [part for part in parts if next(_iter_units(part.element), None)] or parts
    declared_langs = [part.target_lang for part in parts if part.target_lang]
    selected_lang = find_closest_language(target_lang, declared_langs) or next(
        iter(declared_langs), None
    )
    primary_lang = languages.get_primary_language(selected_lang) if selected_lang else None
    return dict.fromkeys(
        part for part in parts if part.target_lang in (None, selected_lang, primary_lang)
    )


def _lock_foreign_unit(unit: TextUnit, part: FilePart) -> TextUnit:
    return replace(unit, locked=True, context=f"for another target language, {part.target_lang}")


def _iter_units(file: Element) -> Iterator[tuple[int, XliffUnit]]:
    if _is_version_2(file):
        has_states = file.find(".//{*}segment[@state]") is not None
        for index, unit in enumerate(file.iter(qualify_name(file, "unit"))):
            yield index, Version2Unit(unit, has_states)
        return
    create_unit = _detect_dialect(file)
    for index, unit in enumerate(file.iterfind("{*}body//{*}trans-unit")):
        if (source := find_child(unit, "source")) is not None:
            yield index, create_unit(unit, source)


def _detect_dialect(file: Element) -> Callable[[Element, Element], TransUnit]:
    namespaces = file.nsmap.values()
    if trados.NAMESPACE in namespaces:
        return partial(trados.TradosUnit, definitions=trados.Definitions(file))
    if memoq.NAMESPACE in namespaces:
        return partial(memoq.MemoqUnit, version_4=memoq.is_version_4(file))
    return phrase.PhraseUnit if phrase.NAMESPACE in namespaces else TransUnit


def _is_version_2(file: Element) -> bool:
    root = file.getroottree().getroot()
    return root.get("version", "").startswith("2") or ":document:2." in str(root.tag)


def _declare_target_lang(part: FilePart, lang: str) -> None:
    is_declared = part.element.get("target-language") or _is_version_2(part.element)
    if is_declared and is_same_locale(part.target_lang, lang):
        return
    if _is_version_2(part.element):
        part.element.getroottree().getroot().set("trgLang", lang)
    else:
        part.element.set("target-language", lang)
    for target in part.element.iter(qualify_name(part.element, "target")):
        is_suggestion = next(target.iterancestors("{*}alt-trans", "{*}match"), None) is not None
        if target.get(XML_LANG) and not is_suggestion:
            target.set(XML_LANG, lang)
