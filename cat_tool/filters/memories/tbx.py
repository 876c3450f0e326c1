"""Read TBX 2008 (`martif`) and 2019 (`tbx`) files, and write TBX-Basic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from lxml import etree

from cat_tool.core.messages import tr
from cat_tool.filters import xml
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry
from cat_tool.filters.language_pair import (
    create_language_error,
    format_missing_language_reason,
    select_language_pair,
)
from cat_tool.filters.memories.statuses import (
    EntryStatus,
    StatusField,
    parse_named_status,
    parse_status,
)
from cat_tool.filters.xml import XML_LANG, Element

_STATUS_FIELD = re.compile(r"status|normativeAuthorization", re.I)
_FORBIDDEN_FIELD = re.compile(r"(x-)?(is)?_?(forbidden|deprecated|blacklisted|do.?not.?use)", re.I)
# Workflow fields, which have their own value sets.
_WORKFLOW_FIELD = re.compile(r"process|working|planning", re.I)
_NOTE_FIELDS = {"note", "definition", "usageNote"}
_TERM_SECTIONS = ("{*}tig", "{*}ntig", "{*}termSec")
_DOCUMENT_START = b"""<?xml version="1.0" encoding="UTF-8"?>
<martif type="TBX-Basic" xml:lang="en">
<martifHeader><fileDesc><sourceDesc><p>cat-tool</p></sourceDesc></fileDesc></martifHeader>
<text><body>
"""


class _Term(NamedTuple):
    text: str
    status_fields: list[Element]  # from the term, its language section and its concept
    notes: list[str]


def read_terms(
    stream: IO[bytes], file_name: str, options: ImportOptions
) -> Iterator[TermEntry | SkippedEntry]:
    """Yield each source and target term combination of each concept in `stream`, preferred
    targets first.
    """
    unmatched_langs: set[str] = set()
    has_match = False
    concept_tags = "termEntry", "conceptEntry"
    for concept in xml.iterate_elements(
        stream, file_name, ("martif", "tbx"), *concept_tags, encoding=options.encoding
    ):
        terms: dict[str, list[_Term]] = defaultdict(list)
        for section in concept.iterchildren("{*}langSet", "{*}langSec"):
            terms[section.get(XML_LANG) or section.get("lang") or ""] += _parse_terms(
                concept, section
            )
        langs = tuple(lang for lang in terms if terms[lang])
        language_pair = select_language_pair(langs, options.source_lang, options.target_lang)
        if language_pair is None:
            unmatched_langs.update(terms)
            yield SkippedEntry(
                format_missing_language_reason(options), tr("line {}").format(concept.sourceline)
            )
            continue
        has_match = True
        for source in terms[language_pair[0]]:
            for target in sorted(terms[language_pair[1]], key=lambda term: not _is_preferred(term)):
                statuses = {_parse_status(field, file_name) for field in target.status_fields}
                is_forbidden = EntryStatus.FORBIDDEN in statuses
                if EntryStatus.PENDING in statuses and not is_forbidden:
                    yield SkippedEntry(tr("not approved"), tr("line {}").format(concept.sourceline))
                    continue
                notes = dict.fromkeys(_extract_notes(concept) + source.notes + target.notes)
                yield TermEntry(source.text, target.text, is_forbidden, "\n".join(notes))
    if unmatched_langs and not has_match:
        raise create_language_error(file_name, unmatched_langs, options)


def write_terms(
    stream: IO[bytes], terms: Iterable[TermEntry], source_lang: str, target_lang: str
) -> None:
    stream.write(_DOCUMENT_START)
    for number, term in enumerate(terms, 1):
        concept = etree.Element("termEntry", id=f"c{number}")
        if term.note:
            etree.SubElement(concept, "note").text = xml.strip_illegal_characters(term.note)
        _add_term(concept, source_lang, term.source)
        target = _add_term(concept, target_lang, term.target)
        if term.forbidden:
            status = etree.SubElement(target, "termNote", type="administrativeStatus")
            status.text = "deprecatedTerm-admn-sts"
        stream.write(etree.tostring(concept, encoding="UTF-8") + b"\n")
    stream.write(b"</body></text>\n</martif>\n")


def _parse_terms(concept: Element, language_section: Element) -> Iterator[_Term]:
    inherited_fields = [*_list_fields(language_section), *_list_fields(concept)]
    for section in language_section.iterchildren(*_TERM_SECTIONS):
        term = next(section.iter("{*}term"), None)
        if term is not None and (text := _get_text(term)):
            status_fields = list(filter(_is_status, [*section.iter(), *inherited_fields]))
            yield _Term(
                text, status_fields, _extract_notes(language_section) + _extract_notes(section)
            )


def _is_status(field: Element) -> bool:
    name = _get_category(field)
    return bool(_STATUS_FIELD.search(name) or _FORBIDDEN_FIELD.fullmatch(name))


def _is_preferred(term: _Term) -> bool:
    return any("preferred" in _get_text(field).lower() for field in term.status_fields)


def _parse_status(field: Element, file_name: str) -> EntryStatus | None:
    name, value = _get_category(field), _get_text(field)
    if _WORKFLOW_FIELD.search(name):
        return parse_named_status(value)
    kind = StatusField.FORBIDDEN_FLAG if _FORBIDDEN_FIELD.fullmatch(name) else StatusField.NAMED
    return parse_status(value, kind, tr("{}, line {}").format(file_name, field.sourceline))


def _list_fields(element: Element) -> list[Element]:
    groups = element.iterchildren("{*}descripGrp", "{*}termGrp", "{*}adminGrp")
    return [*element, *(field for group in groups for field in group)]


def _extract_notes(element: Element) -> list[str]:
    fields = _list_fields(element)
    return [
        text
        for field in fields
        if _get_category(field) in _NOTE_FIELDS and (text := _get_text(field))
    ]


def _get_category(element: Element) -> str:
    """Return the data category of `element`: its `type` (DCA style) or its tag (DCT style)."""
    return element.get("type") or xml.get_local_name(element)


def _get_text(element: Element) -> str:
    """Return the stripped text of `element`, joining indented continuation lines."""
    return re.sub(r"\n[ \t]+", " ", "".join(element.itertext())).strip()


def _add_term(concept: Element, lang: str, text: str) -> Element:
    section = etree.SubElement(etree.SubElement(concept, "langSet", {XML_LANG: lang}), "tig")
    etree.SubElement(section, "term").text = xml.strip_illegal_characters(text)
    return section
