"""The `unit` element of XLIFF 2.0 to 2.2."""

from functools import cached_property

from lxml import etree

from cat_tool.filters.document import DraftKind, Provenance
from cat_tool.filters.inline_codes import InlineCode
from cat_tool.filters.xliff.unit import (
    XliffUnit,
    extract_texts,
    find_child,
    insert_element_after,
    parse_positive_int,
    qualify_name,
)
from cat_tool.filters.xml import XML_SPACE, Element, strip_illegal_characters
from translations_db.records.enums import Status

_SIZE_LIMIT = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}sizeRestriction"
_STATUSES = {"translated": Status.TRANSLATED, "reviewed": Status.APPROVED, "final": Status.FINAL}
_STATES = {status: state for state, status in _STATUSES.items()}
_SUB_STATES = {DraftKind.MACHINE_TRANSLATION: "cat-tool:mt", DraftKind.MEMORY_MATCH: "cat-tool:tm"}


class Version2Unit(XliffUnit):
    """A `unit` with a state per `segment`, and one lock and one list of notes.

    A missing state means `initial` only if `file_has_states` is true.
    """

    def __init__(self, element: Element, file_has_states: bool) -> None:
        self._default_state = "initial" if file_has_states else None
        segments = element.iterchildren(qualify_name(element, "segment"))
        self._segments = [
            segment for segment in segments if find_child(segment, "source") is not None
        ]
        sources = (find_child(segment, "source") for segment in self._segments)
        super().__init__(element, [source for source in sources if source is not None])

    def get_target(self, index: int) -> Element | None:
        return find_child(self._segments[index], "target")

    def ensure_target(self, index: int) -> Element:
        target = self.get_target(index)
        if target is None:
            target = insert_element_after(self.sources[index], qualify_name(self.element, "target"))
            if space := self.sources[index].get(XML_SPACE):
                target.set(XML_SPACE, space)
        return target

    def get_status(self, index: int) -> Status | None:
        state = self._segments[index].get("state", self._default_state)
        return _STATUSES.get(state, Status.DRAFT) if state else None

    def set_status(self, index: int, status: Status) -> None:
        segment, state = self._segments[index], _STATES.get(status, "initial")
        if segment.get("state") != state:
            segment.set("state", state)
            segment.attrib.pop("subState", "")  # it qualified the old state

    def set_provenance(self, index: int, provenance: Provenance, status: Status) -> None:
        if (kind := provenance.unedited_kind) in _SUB_STATES:
            self._segments[index].set("subState", _SUB_STATES[kind])
        elif kind is not DraftKind.IMPORTED:
            self._segments[index].attrib.pop("subState", "")  # it described the old text

    def get_notes(self, index: int) -> list[str]:
        inline_comments = (
            mark.get("value") for mark in self._segments[index].iterfind(".//*[@type='comment']")
        )
        return self._unit_notes + list(filter(None, inline_comments))

    def add_note(self, index: int, note: str) -> None:
        notes = find_child(self.element, "notes")
        if notes is None:
            following_names = ("originalData", "segment", "ignorable")
            anchor = next(
                self.element.iterchildren(
                    *(qualify_name(self.element, name) for name in following_names)
                )
            )
            notes = etree.SubElement(self.element, qualify_name(self.element, "notes"))
            anchor.addprevious(notes)
        etree.SubElement(notes, qualify_name(self.element, "note")).text = strip_illegal_characters(
            note
        )

    def get_context(self) -> str:
        return self.element.get("name", "")

    def get_max_length(self) -> int | None:
        """Return the maximum from `sizeRestriction`, whose format is `max` or `min,max`."""
        return parse_positive_int(self.element.get(_SIZE_LIMIT, "").rpartition(",")[2])

    def get_native_markup(self, code: InlineCode) -> str:
        if code.element is None:
            return code.native_markup
        reference = code.element.get("dataRef") or code.element.get("dataRefStart")
        return self._original_data.get(reference) or code.native_markup

    @cached_property
    def _unit_notes(self) -> list[str]:
        return extract_texts(self.element.iterfind("{*}notes/{*}note"))

    @cached_property
    def _original_data(self) -> dict[str | None, str | None]:
        return {
            data.get("id"): data.text for data in self.element.iterfind("{*}originalData/{*}data")
        }
