"""The Phrase MXLIFF dialect: `m:` status attributes, and textual tags such as `{1>…<1}`."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from cat_tool.core.tagged import TagKind
from cat_tool.filters.document import DraftKind, Provenance
from cat_tool.filters.inline_codes import ContentItem, InlineCode
from cat_tool.filters.xliff.unit import extract_texts
from cat_tool.filters.xliff.version1 import TransUnit
from cat_tool.filters.xml import get_local_name
from translations_db.records.enums import Status

NAMESPACE = "http://www.memsource.com/mxlf/2.0"
_M = f"{{{NAMESPACE}}}"
_ORIGINS = {DraftKind.MACHINE_TRANSLATION: "mt", DraftKind.MEMORY_MATCH: "tm"}
_NAME = r"(?:[0-9]+|[biu_^]{1,4})"
_TAG = re.compile(rf"(\{{{_NAME}>|<{_NAME}\}}|\{{(?:[0-9]+|j)\}})")


class PhraseUnit(TransUnit):
    def get_status(self, index: int) -> Status | None:
        confirmed = self.element.get(f"{_M}confirmed")
        if confirmed is None:
            return super().get_status(index)
        return Status.DRAFT if confirmed in ("0", "false") else Status.TRANSLATED

    def set_status(self, index: int, status: Status) -> None:
        """Set `m:confirmed` to the file's workflow level if `status` is confirmed, else to 0."""
        has_phrase_status = f"{_M}confirmed" in self.element.attrib
        if self.has_state or not has_phrase_status:
            super().set_status(index, status)
        if has_phrase_status:
            level = self.get_inherited_attribute(f"{_M}level") or "1"
            self.element.set(f"{_M}confirmed", level if status.is_confirmed else "0")

    def set_provenance(self, index: int, provenance: Provenance, status: Status) -> None:
        """Record the draft's origin in `m:trans-origin`, and edits in `m:level-edited`."""
        super().set_provenance(index, provenance, status)
        if f"{_M}confirmed" not in self.element.attrib:
            return
        if provenance.draft_kind is not DraftKind.IMPORTED:
            self.element.set(f"{_M}trans-origin", _ORIGINS.get(provenance.draft_kind, "null"))
        if provenance.unedited_kind is not DraftKind.IMPORTED:
            self.element.set(f"{_M}level-edited", "true" if provenance.is_edited else "false")

    def is_locked(self, index: int) -> bool:
        return self.element.get(f"{_M}locked") == "true" or super().is_locked(index)

    def set_locked(self, index: int, locked: bool) -> None:
        self.element.set(f"{_M}locked", "true" if locked else "false")
        if not locked:
            super().set_locked(index, locked)

    def get_notes(self, index: int) -> list[str]:
        return extract_texts(self.element.iterchildren(f"{_M}comment")) + super().get_notes(index)

    def get_context(self) -> str:
        """Return the context texts of the enclosing group, or else the base class's context."""
        preceding_siblings = self.element.itersiblings("{*}*", preceding=True)
        groups = takewhile(
            lambda sibling: get_local_name(sibling) == "context-group", preceding_siblings
        )
        keys = extract_texts(
            context for group in groups for context in group.iterchildren("{*}context")
        )
        return " · ".join(keys) or super().get_context()

    def flatten_segment(self, index: int) -> tuple[list[ContentItem], list[ContentItem]]:
        source, target = super().flatten_segment(index)
        return list(_parse_textual_codes(source)), list(_parse_textual_codes(target))

    def get_native_markup(self, code: InlineCode) -> str:
        return self._markup.get(code.native_markup.strip("{}<>"), code.native_markup)

    @cached_property
    def _markup(self) -> dict[str | None, str]:
        marks = self.element.iterfind(f"{_M}tunit-metadata/{_M}mark")
        return {mark.get("id"): mark.findtext(f"{_M}content", "") for mark in marks}


def _parse_textual_codes(items: list[ContentItem]) -> Iterator[ContentItem]:
    for item in items:
        if isinstance(item, InlineCode):
            yield item
            continue
        for index, part in enumerate(_TAG.split(item)):
            if index % 2:
                kind = {"{>": TagKind.OPEN, "<}": TagKind.CLOSE}.get(part[0] + part[-1])
                yield InlineCode(kind or TagKind.PLACEHOLDER, part[1:-1], part, part)
            elif part:
                yield part
