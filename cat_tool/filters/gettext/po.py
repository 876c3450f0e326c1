"""Filter for PO and POT files. Merging rewrites only the lines of changed entries.

A plural message yields one unit per plural form of the target language. The flags `read-only` and
`max-length:N` follow Weblate.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.filters.declared_languages import is_other_locale, is_same_locale
from cat_tool.filters.decoding import DecodedText, decode_text
from cat_tool.filters.document import Document, FilterContext, TargetUnit, TextUnit, UnitId
from cat_tool.filters.gettext.header import (
    CatalogHeader,
    PluralForm,
    parse_charset,
    parse_plural_forms,
)
from cat_tool.filters.gettext.syntax import (
    CatalogEntry,
    parse_entries,
    serialize_field,
    split_lines,
)
from cat_tool.filters.ignorable import Ignorable, trim_ignorable_content
from translations_db.records.enums import Status

LineEdit = tuple[range, list[str]]  # a line range and its replacement lines

_MAX_LENGTH_FLAG = re.compile(r"max-length:(\d{1,9})")


class CatalogMessage:
    """The text units of one catalog entry."""

    def __init__(self, entry: CatalogEntry, forms: Sequence[PluralForm]) -> None:
        self._entry = entry
        self._ignorables: list[Ignorable] = []
        self.units: list[TextUnit] = []
        self.is_plural = "msgid_plural" in entry.fields
        if not self.is_plural:
            self._add_unit(entry.get_text("msgid"), "msgstr", "")
        for form_index, form in enumerate(forms if self.is_plural else ()):
            source = entry.get_text("msgid" if form.is_singular else "msgid_plural")
            self._add_unit(
                source,
                f"msgstr[{form_index}]",
                f"plural form {form_index + 1}: {form.example_counts}",
            )
            self.units[-1] = replace(
                self.units[-1],
                plural_source=entry.get_text("msgid_plural"),
                may_omit_arguments=form.is_rare,
            )

    def build_edits(self, translations: Sequence[TargetUnit | None]) -> Iterator[LineEdit]:
        current = [TargetUnit(unit.target, unit.status, unit.locked) for unit in self.units]
        updated = [requested or old for requested, old in zip(translations, current, strict=True)]
        notes = [
            note
            for translation in updated
            for note in translation.notes
            if note not in self.units[0].notes
        ]
        if notes:
            yield self._build_note_edit(list(dict.fromkeys(notes)))
        versions = list(zip(current, updated, strict=True))
        if any(old[:3] != new[:3] for old, new in versions):
            yield from self._build_flag_edits(updated)
        if any(old.target != new.target for old, new in versions):
            fields = list(self._entry.target_fields.values())
            lines = [
                line
                for index, translation in enumerate(updated)
                for line in self._serialize_target(index, translation.target)
            ]
            yield range(fields[0].line_range.start, fields[-1].line_range.stop), lines

    def _add_unit(self, text: str, keyword: str, form_label: str) -> None:
        entry, flags = self._entry, self._entry.flags
        source, target, ignorable = trim_ignorable_content([text], [entry.get_text(keyword)])
        max_length_match = next(filter(None, map(_MAX_LENGTH_FLAG.fullmatch, flags)), None)
        location = entry.get_text("msgctxt") or " ".join(entry.get_comments("#:")[:1])
        notes = ("\n".join(entry.get_comments(marker)).strip() for marker in ("#.", "# "))
        unit = TextUnit(
            source,
            target,
            locked="read-only" in flags,
            context=" · ".join(filter(None, [location, form_label])),
            notes=tuple(filter(None, notes)),
            max_length=int(max_length_match[1]) if max_length_match else None,
            splittable=False,
            id=f"{entry.first_line_index}/{keyword}",
            format_flags=tuple(flag for flag in flags if flag.endswith("-format")),
        )
        status = Status.DRAFT if "fuzzy" in flags else Status.TRANSLATED
        self.units.append(replace(unit, status=status) if target else unit)
        self._ignorables.append(ignorable)

    def _serialize_target(self, index: int, target: str) -> list[str]:
        keyword = f"msgstr[{index}]" if self.is_plural else "msgstr"
        if target == self.units[index].target:
            return serialize_field(keyword, self._entry.get_text(keyword))
        return serialize_field(
            keyword, "".join(map(str, self._ignorables[index].wrap_target(target)))
        )

    def _build_note_edit(self, notes: list[str]) -> LineEdit:
        """Return an edit that inserts `notes` as translator comments, before all other comments."""
        other_comment_indexes = (
            index for index, line in self._entry.comments.items() if line[1:2].strip()
        )
        index = next(other_comment_indexes, self._entry.first_line_index)
        return range(index, index), [
            f"# {line}".strip() for note in notes for line in note.splitlines()
        ]

    def _build_flag_edits(self, translations: list[TargetUnit]) -> Iterator[LineEdit]:
        """Return the line edits that set the `fuzzy` and `read-only` flags from `translations`.

        A partly confirmed message is marked fuzzy, so that catalog compilers omit it.
        """
        is_confirmed = all(
            translation.target and translation.status.is_confirmed for translation in translations
        )
        flag_states = {
            "fuzzy": not is_confirmed and any(translation.target for translation in translations),
            "read-only": all(translation.locked for translation in translations),
        }
        return _replace_flags(self._entry, flag_states)


def _replace_flags(entry: CatalogEntry, states: Mapping[str, bool]) -> Iterator[LineEdit]:
    """Yield the line edits that set or clear each flag of `entry` as `states` specifies."""
    flags = [flag for flag, is_set in states.items() if is_set and flag not in entry.flags]
    flags += [flag for flag in entry.flags if states.get(flag, True)]
    if flags == entry.flags:
        return
    comments = entry.comments
    yield from (
        (range(index, index + 1), []) for index in comments if comments[index].startswith("#,")
    )
    insertion_indexes = (index for index in comments if comments[index].startswith(("#,", "#|")))
    index = next(insertion_indexes, entry.first_line_index)
    yield range(index, index), [f"#, {', '.join(flags)}"] if flags else []


class _Catalog:
    def __init__(self, data: bytes, context: FilterContext) -> None:
        self.decoded = _decode_catalog(data, context)
        self.lines = split_lines(self.decoded.text)
        entries = list(parse_entries(self.lines, context.file_name, self.decoded.encoding))
        self.header_entry = next((entry for entry in entries if entry.is_header), None)
        self.header = CatalogHeader(
            self.header_entry.get_text("msgstr") if self.header_entry else ""
        )
        self.messages = create_messages(entries, self.header, context.target_lang)

    def build_header_edit(self, header: CatalogHeader) -> LineEdit:
        if self.header_entry is None:
            return range(0), ['msgid ""', *serialize_field("msgstr", header.text), ""]
        field = next(iter(self.header_entry.target_fields.values()))
        return field.line_range, serialize_field("msgstr", header.text)

    def apply_edits(self, edits: list[LineEdit]) -> str:
        line_ending = self.lines[0][len(self.lines[0].rstrip("\r\n")) :] or "\n"
        output: list[str] = []
        line_index = 0
        for line_range, replacement in sorted(
            edits, key=lambda edit: (edit[0].start, edit[0].stop)
        ):
            output += self.lines[line_index : line_range.start]
            output += (line + line_ending for line in replacement)
            line_index = line_range.stop
        return "".join(output + self.lines[line_index:])


def extract_units(data: bytes, context: FilterContext) -> Document:
    catalog = _Catalog(data, context)
    units = [unit for message in catalog.messages for unit in message.units]
    header = catalog.header
    return Document(units, header.source_lang, header.target_lang, catalog.decoded.encoding)


def merge_targets(
    data: bytes, context: FilterContext, translations: Mapping[UnitId, TargetUnit]
) -> bytes:
    catalog = _Catalog(data, context)
    edits: list[LineEdit] = []
    for message in catalog.messages:
        edits += message.build_edits([translations.get(unit.id) for unit in message.units])
    is_other_language = is_other_locale(catalog.header.target_lang, context.target_lang)
    if not edits and not (is_other_language and translations):
        return data
    header, decoded = _build_target_header(catalog, context.target_lang), catalog.decoded
    is_encodable = decoded.can_encode("".join(line for _, lines in edits for line in lines))
    if not is_encodable or parse_charset(data) != decoded.encoding:
        decoded = decoded if decoded.encoding == "utf-8" else decoded.to_utf8()
        header = header.replace_field("Content-Type", "text/plain; charset=UTF-8")
    if catalog.header_entry:
        # Compilers skip a fuzzy header.
        edits += _replace_flags(catalog.header_entry, {"fuzzy": False})
    if header != catalog.header:
        edits.insert(0, catalog.build_header_edit(header))
    return decoded.encode_text(catalog.apply_edits(edits))


def create_messages(
    entries: list[CatalogEntry], header: CatalogHeader, target_lang: str | None
) -> list[CatalogMessage]:
    forms = parse_plural_forms(header.get_plural_rule(target_lang))
    return [CatalogMessage(entry, forms) for entry in entries if entry.get_text("msgid").strip()]


def _decode_catalog(data: bytes, context: FilterContext) -> DecodedText:
    """Decode `data`, preferring valid UTF-8 to the declared charset, which may be outdated."""
    langs = context.source_lang, context.target_lang
    if context.encoding:
        return decode_text(data, context.file_name, langs, context.encoding)
    is_utf8 = not data.isascii() and data.decode("utf-8", "ignore").encode() == data
    if data.lstrip().startswith(b"<"):
        message = tr("{}, line 1: expected PO syntax, found XML or HTML markup")
        raise UnsupportedFormatError(message.format(context.file_name))
    return decode_text(data, context.file_name, langs, "utf-8" if is_utf8 else parse_charset(data))


def _build_target_header(catalog: _Catalog, lang: str | None) -> CatalogHeader:
    header = catalog.header
    has_placeholder_rule = "INTEGER" in header.get_field("Plural-Forms")
    if has_placeholder_rule or any(message.is_plural for message in catalog.messages):
        rule = header.get_plural_rule(lang)
        if rule != header.get_field("Plural-Forms"):
            header = header.replace_field("Plural-Forms", rule)
    if lang and not is_same_locale(header.target_lang, lang):
        header = header.replace_field("Language", lang.replace("-", "_"))
    return header.fill_placeholders()
