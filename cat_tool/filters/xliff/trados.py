"""The Trados SDLXLIFF dialect: status and lock in `sdl:seg`; tags and comments by id."""

import uuid
from collections.abc import Iterable, Mapping
from copy import deepcopy
from datetime import UTC, datetime
from functools import cached_property

from lxml import etree

from cat_tool.core.tagged import Piece, Tag
from cat_tool.filters.document import DraftKind, Provenance
from cat_tool.filters.inline_codes import ElementHandling, InlineCode
from cat_tool.filters.xliff.annotations import wrap_content
from cat_tool.filters.xliff.unit import extract_texts, qualify_name
from cat_tool.filters.xliff.version1 import TransUnit
from cat_tool.filters.xml import Element, strip_illegal_characters
from translations_db.records.enums import Status

NAMESPACE = "http://sdl.com/FileTypes/SdlXliff/1.0"
_SDL = f"{{{NAMESPACE}}}"
_LOCKED_UNIT_PREFIX = "lockTU_"
_LEVELS = {
    Status.DRAFT: "Draft",
    Status.TRANSLATED: "Translated",
    Status.REJECTED: "RejectedTranslation",
    Status.APPROVED: "ApprovedTranslation",
    Status.FINAL: "ApprovedSignOff",
}
_STATUSES = {level: status for status, level in _LEVELS.items()} | {
    "RejectedSignOff": Status.REJECTED
}
_ORIGINS = {
    DraftKind.MACHINE_TRANSLATION: "mt",
    DraftKind.MEMORY_MATCH: "tm",
    DraftKind.PROPAGATED: "auto-propagated",
}
_ORIGIN_ATTRIBUTES = "origin", "origin-system", "percent", "text-match", "struct-match"


class Definitions:
    """The tag, comment and locked-text definitions that the units of one `file` reference."""

    def __init__(self, file: Element) -> None:
        self._file = file
        self._root = file.getroottree().getroot()

    @cached_property
    def markup(self) -> dict[str | None, str]:
        tags = self._file.iterfind(f"{{*}}header/{_SDL}tag-defs/{_SDL}tag")
        return {tag.get("id"): "".join(extract_texts(tag.xpath("*[1]"))) for tag in tags}

    @cached_property
    def comments(self) -> dict[str | None, list[str]]:
        threads = self._root.iterfind(f"{_SDL}doc-info/{_SDL}cmt-defs/{_SDL}cmt-def")
        return {thread.get("id"): extract_texts(thread.iter("{*}Comment")) for thread in threads}

    @cached_property
    def locked_units(self) -> dict[str, Element]:
        units = ((unit.get("id", ""), unit) for unit in self._file.iter("{*}trans-unit"))
        return {name: unit for name, unit in units if name.startswith(_LOCKED_UNIT_PREFIX)}

    def add_comment(self, text: str) -> str:
        info = self._root.find(f"{_SDL}doc-info")
        if info is None:
            info = self._root.makeelement(f"{_SDL}doc-info", nsmap={None: NAMESPACE})
            self._root.insert(0, info)
        comment_id = str(uuid.uuid4())
        thread = etree.SubElement(_ensure_child(info, "cmt-defs"), f"{_SDL}cmt-def", id=comment_id)
        comment = etree.SubElement(_ensure_child(thread, "Comments"), f"{_SDL}Comment")
        timestamp = datetime.now(UTC).isoformat()
        comment.attrib.update(
            {"severity": "Low", "user": "cat-tool", "date": timestamp, "version": "1.0"}
        )
        comment.text = strip_illegal_characters(text)
        return comment_id

    def duplicate_locked_units(self, target: Element, sources: Iterable[Element]) -> None:
        """Make `target` refer to a new copy of each locked unit that `sources` also refer to.

        Trados requires a separate unit for each reference.
        """
        source_ids = {code.get("xid") for source in sources for code in source.iter("{*}x")}
        for code in target.iter("{*}x"):
            unit_id = code.get("xid")
            if unit_id and unit_id in source_ids and unit_id in self.locked_units:
                original = self.locked_units[unit_id]
                copy = deepcopy(original)
                code.set("xid", f"{_LOCKED_UNIT_PREFIX}{uuid.uuid4()}")
                copy.set("id", code.attrib["xid"])
                original.addnext(copy)


class TradosUnit(TransUnit):
    def __init__(self, element: Element, source: Element, definitions: Definitions) -> None:
        super().__init__(element, source)
        self._definitions = definitions
        segment_definitions = element.iterfind(f"{_SDL}seg-defs/{_SDL}seg")
        self._properties = {properties.get("id"): properties for properties in segment_definitions}
        if not self.is_segmented and element.get("translate") == "no":
            self.sources = []  # a structural unit, which Trados also hides

    def get_status(self, index: int) -> Status | None:
        if not self._has_sdl_states():
            return super().get_status(index)
        return _STATUSES.get(self._get_property(index, "conf"), Status.NEW)

    def set_status(self, index: int, status: Status) -> None:
        if self.has_state or not self._has_sdl_states():
            super().set_status(index, status)
        if self._has_sdl_states() and status is Status.NEW:
            self._ensure_properties(index).attrib.pop("conf", "")
        elif self._has_sdl_states():
            self._ensure_properties(index).set("conf", _LEVELS[status])

    def is_locked(self, index: int) -> bool:
        return self._get_property(index, "locked") == "true" or super().is_locked(index)

    def set_locked(self, index: int, locked: bool) -> None:
        if locked and self.is_segmented:
            self._ensure_properties(index).set("locked", "true")
        elif self._get_property(index, "locked"):
            del self._ensure_properties(index).attrib["locked"]
        else:
            super().set_locked(index, locked)

    def get_notes(self, index: int) -> list[str]:
        sides = [side for side in (self.sources[index], self.get_target(index)) if side is not None]
        inline_ids = (mark.get(f"{_SDL}cid") for side in sides for mark in side.iter("{*}mrk"))
        unit_comment_ids = (
            comment.get("id") for comment in self.element.iterchildren(f"{_SDL}cmt")
        )
        thread_ids = dict.fromkeys(filter(None, (*inline_ids, *unit_comment_ids)))
        comments = [
            text
            for thread_id in thread_ids
            for text in self._definitions.comments.get(thread_id, ())
        ]
        return comments + super().get_notes(index)

    def add_note(self, index: int, note: str) -> None:
        mark = {"mtype": "x-sdl-comment", f"{_SDL}cid": self._definitions.add_comment(note)}
        wrap_content(self.ensure_target(index), qualify_name(self.element, "mrk"), mark)

    def rewrite_target(
        self, index: int, pieces: Iterable[Piece], codes: Mapping[Tag, InlineCode]
    ) -> None:
        super().rewrite_target(index, pieces, codes)
        self._definitions.duplicate_locked_units(self.ensure_target(index), [self.sources[index]])

    def set_provenance(self, index: int, provenance: Provenance, status: Status) -> None:
        super().set_provenance(index, provenance, status)
        if not self._has_sdl_states():
            return
        properties = self._ensure_properties(index)
        if origin := _ORIGINS.get(provenance.draft_kind):
            attributes = {"origin": origin, "origin-system": provenance.engine_id or "cat-tool"}
            if provenance.draft_kind is DraftKind.MEMORY_MATCH and provenance.match_score:
                attributes["percent"] = str(min(provenance.match_score, 100))
            _push_origin(properties, attributes)
        if provenance.is_edited and properties.get("origin") != "interactive":
            _push_origin(properties, {"origin": "interactive"})
        elif provenance.is_edited:
            properties.attrib.pop("text-match", "")  # it would incorrectly mark a context match

    def get_element_handling(self, element: Element) -> ElementHandling:
        kind = element.get("mtype", "")
        if kind.startswith("x-sdl-"):
            return (
                ElementHandling.OMITTED if kind.endswith("deleted") else ElementHandling.UNWRAPPED
            )
        return super().get_element_handling(element)

    def get_native_markup(self, code: InlineCode) -> str:
        if code.element is None:
            return code.native_markup
        if (name := code.element.get("xid")) and name in self._definitions.locked_units:
            return " ".join(
                extract_texts(self._definitions.locked_units[name].iterchildren("{*}source"))
            )
        return self._definitions.markup.get(code.element.get("id"), code.native_markup)

    def _copy_skeleton(self, target: Element) -> None:
        super()._copy_skeleton(target)
        sources = self.element.iterchildren("{*}source", "{*}seg-source")
        self._definitions.duplicate_locked_units(target, sources)

    def _get_segment_id(self, index: int) -> str:
        """Return the `sdl:seg` id of segment `index`: its `mid`, with spaces unescaped."""
        return self.sources[index].get("mid", "").replace("_x0020_", " ")

    def _get_property(self, index: int, name: str) -> str:
        properties = self._properties.get(self._get_segment_id(index))
        return "" if properties is None else properties.get(name, "")

    def _ensure_properties(self, index: int) -> Element:
        segment_id = self._get_segment_id(index)
        if segment_id not in self._properties:
            parent = _ensure_child(self.element, "seg-defs")
            self._properties[segment_id] = etree.SubElement(parent, f"{_SDL}seg", id=segment_id)
        return self._properties[segment_id]

    def _has_sdl_states(self) -> bool:
        """Return whether `sdl:seg` stores the statuses; False if unsegmented or not Trados."""
        return self.is_segmented and (bool(self._properties) or not self.has_state)


def _push_origin(properties: Element, attributes: dict[str, str]) -> None:
    """Set the origin `attributes` on the `sdl:seg` element `properties`.

    The previous origin and its metadata move to a `prev-origin` child.
    """
    old = {name: properties.attrib.pop(name, "") for name in _ORIGIN_ATTRIBUTES}
    if old["origin"]:
        history = list(properties.iterchildren(f"{_SDL}prev-origin", f"{_SDL}value"))
        previous = etree.SubElement(properties, f"{_SDL}prev-origin")
        previous.attrib.update({name: value for name, value in old.items() if value})
        previous.extend(history)
    properties.attrib.update(attributes)


def _ensure_child(parent: Element, name: str) -> Element:
    child = parent.find(_SDL + name)
    return etree.SubElement(parent, _SDL + name) if child is None else child
