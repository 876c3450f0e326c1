"""The standard `trans-unit` element of XLIFF 1.0 to 1.2."""

import re
from bisect import bisect
from copy import deepcopy
from functools import cached_property

from cat_tool.filters.document import DraftKind, Provenance
from cat_tool.filters.inline_codes import append_text
from cat_tool.filters.xliff.unit import (
    XliffUnit,
    extract_texts,
    find_child,
    insert_element_after,
    parse_positive_int,
    qualify_name,
)
from cat_tool.filters.xml import XML_SPACE, Element
from translations_db.records.enums import Status

_STATUSES = {
    "new": Status.NEW,
    "needs-translation": Status.NEW,
    "translated": Status.TRANSLATED,
    "signed-off": Status.APPROVED,
    "final": Status.FINAL,
}
_STATES = {
    Status.NEW: "needs-translation",
    Status.REJECTED: "needs-review-translation",
    Status.DRAFT: "needs-review-translation",
    Status.TRANSLATED: "translated",
    Status.APPROVED: "signed-off",
    Status.FINAL: "final",
}
_QUALIFIERS = {Status.DRAFT: "x-draft", Status.REJECTED: "x-rejected"}
# Maps the qualifier of an unconfirmed suggestion to the one written after confirmation.
_ACCEPTED_QUALIFIERS = {
    "mt-suggestion": "leveraged-mt",
    "tm-suggestion": "leveraged-tm",
    "fuzzy-match": "leveraged-tm",
}
_PRETRANSLATED = re.compile(r"-(suggestion|match)$|^leveraged-|^x-draft$")


class TransUnit(XliffUnit):
    """A `trans-unit` whose segments are the `mrk` elements in `seg-source`, or the whole source.

    XLIFF 1 has one state and one lock per unit; the state is the lowest status of its segments.
    """

    def __init__(self, element: Element, source: Element) -> None:
        self._source = source
        self._target = find_child(element, "target")
        self._seg_source = find_child(element, "seg-source")
        marks = _find_segment_marks(self._seg_source)
        self._has_target_marks = bool(_find_segment_marks(self._target))
        if (
            self._target is not None
            and not self._has_target_marks
            and extract_texts([self._target])
        ):
            marks = []  # an unsegmented target cannot be split into segments
        self.is_segmented = bool(marks)
        self._target_marks = self._match_target_marks(marks)
        super().__init__(element, marks or [source])

    def get_target(self, index: int) -> Element | None:
        return self._target_marks[index] if self.is_segmented else self._target

    @property
    def has_state(self) -> bool:
        """Whether the target has a standard `state`, which dialects must keep consistent."""
        return self._target is not None and "state" in self._target.attrib

    def ensure_target(self, index: int) -> Element:
        if (target := self.get_target(index)) is not None:
            return target
        if self._target is None:
            anchor = self._source if self._seg_source is None else self._seg_source
            self._target = insert_element_after(anchor, qualify_name(self.element, "target"))
            if (space := self._source.get(XML_SPACE)) and self._get_version() == "1.2":
                self._target.set(XML_SPACE, space)
        if self.is_segmented and not self._has_target_marks:
            self._copy_skeleton(self._target)
        target = self.get_target(index)
        return self._add_mark(index, self._target) if target is None else target

    def get_status(self, index: int) -> Status | None:
        attributes = dict(() if self._target is None else self._target.items())
        qualifier, state = attributes.get("state-qualifier", ""), attributes.get("state")
        approved = self.element.get("approved", "")
        if "rejected" in qualifier:
            return Status.REJECTED
        if state == "translated" and qualifier in _ACCEPTED_QUALIFIERS and approved != "yes":
            return Status.DRAFT
        if state:
            return _STATUSES.get(state, Status.DRAFT)
        if approved == "yes":
            return Status.APPROVED
        return Status.DRAFT if approved == "no" or _PRETRANSLATED.search(qualifier) else None

    def set_status(self, index: int, status: Status) -> None:
        for indexes in self._indexes_by_status.values():
            indexes.discard(index)
        self._indexes_by_status[status].add(index)
        status = next(
            lowest_status for lowest_status, indexes in self._indexes_by_status.items() if indexes
        )
        self.ensure_target(index)
        assert self._target is not None
        self._target.set("state", _STATES[status])
        qualifier = self._target.get("state-qualifier", "")
        if status.is_confirmed and qualifier in _ACCEPTED_QUALIFIERS:
            self._target.set("state-qualifier", _ACCEPTED_QUALIFIERS[qualifier])
        elif status in _QUALIFIERS and self._get_version() != "1.0":
            self._target.set("state-qualifier", _QUALIFIERS[status])
        elif "rejected" in qualifier or qualifier in _QUALIFIERS.values():
            del self._target.attrib["state-qualifier"]
        if self.element.get("approved"):
            approved = status in (Status.APPROVED, Status.FINAL)
            self.element.set("approved", "yes" if approved else "no")

    def set_provenance(self, index: int, provenance: Provenance, status: Status) -> None:
        """Set `state-qualifier` from `provenance`, only if the unit has a single segment."""
        kind = provenance.unedited_kind
        if self._target is None or not self.has_state or kind is DraftKind.IMPORTED:
            return
        if self._target.get("state-qualifier") not in _QUALIFIERS.values():
            self._target.attrib.pop("state-qualifier", "")  # it described the old text
        is_exact = (provenance.match_score or 0) >= 100
        accepted_qualifier, proposed_qualifier = {
            DraftKind.MACHINE_TRANSLATION: ("leveraged-mt", "mt-suggestion"),
            DraftKind.MEMORY_MATCH: ("leveraged-tm", "exact-match" if is_exact else "fuzzy-match"),
        }.get(kind, ("", ""))
        has_own_qualifier = len(self.sources) == 1 and self._get_version() != "1.0"
        if accepted_qualifier and has_own_qualifier and status is not Status.REJECTED:
            self._target.set(
                "state-qualifier", accepted_qualifier if status.is_confirmed else proposed_qualifier
            )

    def get_notes(self, index: int) -> list[str]:
        return extract_texts(self.element.iterchildren(qualify_name(self.element, "note")))

    def add_note(self, index: int, note: str) -> None:
        names = ("source", "seg-source", "target", "note")
        *_, last_child = self.element.iterchildren(
            *(qualify_name(self.element, name) for name in names)
        )
        insert_element_after(last_child, qualify_name(self.element, "note"), note)

    def get_context(self) -> str:
        contexts = extract_texts(self.element.iterfind("{*}context-group/{*}context"))
        return " · ".join(filter(None, [self.element.get("resname"), *contexts]))

    def get_max_length(self) -> int | None:
        # The default `size-unit` is the pixel.
        is_in_characters = self.get_inherited_attribute("size-unit") == "char"
        return (
            parse_positive_int(self.get_inherited_attribute("maxwidth"))
            if is_in_characters
            else None
        )

    @cached_property
    def _indexes_by_status(self) -> dict[Status, set[int]]:
        """The segment indexes for each status, from the lowest status to the highest."""
        declared_status = TransUnit.get_status(self, 0) or Status.TRANSLATED
        indexes: dict[Status, set[int]] = {status: set() for status in _STATES}
        for index, source in enumerate(self.sources):
            if len(source) or extract_texts([source]):
                indexes[declared_status if self.flatten_segment(index)[1] else Status.NEW].add(
                    index
                )
        return indexes

    @cached_property
    def _marked_indexes(self) -> list[int]:
        return [index for index, mark in enumerate(self._target_marks) if mark is not None]

    def _get_version(self) -> str | None:
        return self.element.getroottree().getroot().get("version")

    def _match_target_marks(self, source_marks: list[Element]) -> list[Element | None]:
        marks = _find_segment_marks(self._target)
        marks_by_id = {mark.get("mid"): mark for mark in marks}
        if len(marks_by_id) < len(marks) or None in marks_by_id:  # `mid` is optional
            return [*marks, *[None] * len(source_marks)]
        return [marks_by_id.get(mark.get("mid")) for mark in source_marks]

    def _copy_skeleton(self, target: Element) -> None:
        """Copy the inter-segment whitespace and codes of `seg-source` into `target`."""
        skeleton = deepcopy(self._seg_source)
        assert skeleton is not None
        target.text = skeleton.text
        target[:] = list(skeleton)
        self._target_marks, self._has_target_marks = list(_find_segment_marks(target)), True
        for mark in _find_segment_marks(target):
            mark.text = None
            del mark[:]

    def _add_mark(self, index: int, target: Element) -> Element:
        """Insert the mark for segment `index` into a partly segmented `target`, in source order."""
        source, marked_indexes = self.sources[index], self._marked_indexes
        insertion_index = bisect(marked_indexes, index)
        next_mark = (
            self._target_marks[marked_indexes[insertion_index]]
            if insertion_index < len(marked_indexes)
            else None
        )
        marked_indexes.insert(insertion_index, index)
        mark = self._target_marks[index] = target.makeelement(source.tag, source.attrib)
        if next_mark is None:
            append_text(target, self.sources[index - 1].tail or "")
            target.append(mark)
        else:
            next_mark.addprevious(mark)
            mark.tail = source.tail
        return mark


def _find_segment_marks(parent: Element | None) -> list[Element]:
    """Return the outermost `mrk mtype="seg"` elements under `parent`."""
    marks: list[Element] = []
    for element in () if parent is None else parent.iterchildren("{*}mrk", "{*}g"):
        marks += [element] if element.get("mtype") == "seg" else _find_segment_marks(element)
    return marks
