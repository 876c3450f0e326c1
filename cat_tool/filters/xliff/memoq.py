"""The memoQ dialect: status, lock and length limit are `mq:` attributes of the unit."""

import uuid
from datetime import UTC, datetime

from lxml import etree

from cat_tool.filters.document import DraftKind, Provenance
from cat_tool.filters.inline_codes import ElementHandling
from cat_tool.filters.xliff.unit import extract_texts, parse_positive_int
from cat_tool.filters.xliff.version1 import TransUnit
from cat_tool.filters.xml import Element, strip_illegal_characters
from translations_db.records.enums import Status

NAMESPACE = "MQXliff"
_MQ = f"{{{NAMESPACE}}}"
_STATES = {
    Status.NEW: "NotStarted",
    Status.DRAFT: "PartiallyEdited",
    Status.TRANSLATED: "ManuallyConfirmed",
    Status.REJECTED: "Rejected",
    Status.APPROVED: "Reviewer1Confirmed",
    Status.FINAL: "Proofread",
}
_STATUSES = {state: status for status, state in _STATES.items()}


def is_version_4(file: Element) -> bool:
    """Return whether `file` is from memoQ 3 or 4, which lack review states and comments."""
    tools = file.iterfind("{*}header/{*}tool")
    return any(tool.get("tool-version", "").startswith(("3.", "4.")) for tool in tools)


class MemoqUnit(TransUnit):
    def __init__(self, element: Element, source: Element, version_4: bool) -> None:
        super().__init__(element, source)
        self._is_version_4 = version_4

    def get_status(self, index: int) -> Status | None:
        state = self.element.get(f"{_MQ}status")
        if state is None:
            return super().get_status(index)
        status = _STATUSES.get(state, Status.DRAFT)
        is_proofread = status is Status.TRANSLATED and self.element.get(f"{_MQ}segmentproofread")
        return Status.APPROVED if is_proofread else status

    def set_status(self, index: int, status: Status) -> None:
        self.element.attrib.pop(f"{_MQ}segmentproofread", "")
        if self._is_version_4:
            if status in (Status.APPROVED, Status.FINAL):
                self.element.set(f"{_MQ}segmentproofread", "segmentproofread")
                status = Status.TRANSLATED
            elif status is Status.REJECTED:
                status = Status.DRAFT
        self.element.set(f"{_MQ}status", _STATES[status])
        if self.has_state:
            super().set_status(index, status)

    def set_provenance(self, index: int, provenance: Provenance, status: Status) -> None:
        super().set_provenance(index, provenance, status)
        kind = provenance.unedited_kind
        if kind is DraftKind.MEMORY_MATCH and provenance.match_score:
            self.element.set(f"{_MQ}percent", str(provenance.match_score))
        elif kind is DraftKind.MACHINE_TRANSLATION:
            self.element.attrib.pop(f"{_MQ}percent", "")
        else:
            return
        if status is Status.DRAFT:
            is_machine = kind is DraftKind.MACHINE_TRANSLATION and not self._is_version_4
            self.element.set(f"{_MQ}status", "MachineTranslated" if is_machine else "PreTranslated")

    def is_locked(self, index: int) -> bool:
        return self.element.get(f"{_MQ}locked", "false") != "false" or super().is_locked(index)

    def set_locked(self, index: int, locked: bool) -> None:
        super().set_locked(index, locked)
        if locked:
            self.element.set(f"{_MQ}locked", "locked")
        else:
            self.element.attrib.pop(f"{_MQ}locked", "")

    def get_notes(self, index: int) -> list[str]:
        comments = self.element.iterfind(f"{_MQ}comments/{_MQ}comment")
        return extract_texts(
            comment for comment in comments if comment.get("deleted") != "true"
        ) + super().get_notes(index)

    def add_note(self, index: int, note: str) -> None:
        if self._is_version_4:
            super().add_note(index, note)
            return
        comments = self.element.find(f"{_MQ}comments")
        if comments is None:
            comments = etree.SubElement(self.element, f"{_MQ}comments")
        attributes = {
            "id": str(uuid.uuid4()),
            "creatoruser": "cat-tool",
            "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "deleted": "false",
            "category": "0",
            "appliesto": "Row",
            "origin": "User",
        }
        etree.SubElement(comments, f"{_MQ}comment", attributes).text = strip_illegal_characters(
            note
        )

    def get_max_length(self) -> int | None:
        return (
            parse_positive_int(self.element.get(f"{_MQ}maxlengthchars")) or super().get_max_length()
        )

    def get_element_handling(self, element: Element) -> ElementHandling:
        if element.get("mtype") == "x-mq-tc":  # a tracked change
            is_deleted = element.get(f"{_MQ}tctype") == "del"
            return ElementHandling.OMITTED if is_deleted else ElementHandling.UNWRAPPED
        return super().get_element_handling(element)
