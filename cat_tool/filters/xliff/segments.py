"""Extract an XLIFF segment as a text unit, and merge a translation into it."""

from collections.abc import Iterator

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import Tag, TagKind, extract_tags, serialize_tagged_text
from cat_tool.filters.document import DraftKind, Provenance, TargetUnit, TextUnit, UnitId
from cat_tool.filters.ignorable import trim_ignorable_content
from cat_tool.filters.inline_codes import TaggedContent, number_codes
from cat_tool.filters.xliff.unit import XliffUnit
from cat_tool.filters.xml import Element
from translations_db.records.enums import Status

_DEFAULT_REJECTION_NOTE = "Rejected in review."


class XliffSegment:
    """Segment `index` of `xliff_unit`; `unit` is its extracted text unit."""

    def __init__(self, xliff_unit: XliffUnit, index: int, unit_id: UnitId) -> None:
        self._xliff_unit, self._index = xliff_unit, index
        self._source, self._target = number_codes(*xliff_unit.flatten_segment(index))
        # Some tools prepare a target that holds the source's codes and nothing else.
        has_only_codes = _has_text(self._source) and not _has_text(self._target)
        target_pieces = [] if has_only_codes else self._target.pieces
        source, target, self._ignorable = trim_ignorable_content(self._source.pieces, target_pieces)
        codes = self._target.codes | self._source.codes
        code_infos = {
            tag.number: xliff_unit.get_code_info(code)
            for tag, code in codes.items()
            if tag.kind is not TagKind.CLOSE
        }
        outer_infos = [
            code_infos.pop(tag.number) for tag in self._ignorable.prefix if isinstance(tag, Tag)
        ]
        self.unit = TextUnit(
            source,
            target,
            _infer_status(xliff_unit, index, source, target),
            xliff_unit.is_locked(index),
            code_infos,
            style="".join(code_info.style for code_info in outer_infos),
            context=xliff_unit.get_context(),
            notes=tuple(dict.fromkeys(xliff_unit.get_notes(index))),
            max_length=xliff_unit.get_max_length() if len(xliff_unit.sources) == 1 else None,
            splittable=False,
            id=unit_id,
        )

    def iter_segment_and_subflows(self) -> Iterator[XliffSegment]:
        """Yield this segment, then the `sub` elements in its codes, such as image alt text."""
        if self.unit.source:
            yield self
        for tag, code in self._source.codes.items():
            if code.element is not None and not code.is_enclosing:
                for subflow_index, subflow in enumerate(code.element.iterchildren("{*}sub")):
                    xliff_unit = _Subflow(
                        subflow, self._xliff_unit, self._index, tag, subflow_index
                    )
                    unit_id = f"{self.unit.id}/{tag.number}.{tag.kind.name}/{subflow_index}"
                    yield from XliffSegment(xliff_unit, 0, unit_id).iter_segment_and_subflows()

    def merge_translation(self, translation: TargetUnit, file_name: str) -> bool:
        """Write `translation` into the tree; return whether anything changed."""
        xliff_unit, index, unit = self._xliff_unit, self._index, self.unit
        is_target_changed = translation.target != unit.target
        notes = [note for note in translation.notes if note not in unit.notes]
        if is_target_changed:
            self._validate_tags(translation.target, file_name)
            pieces = self._ignorable.wrap_target(translation.target)
            xliff_unit.rewrite_target(index, pieces, self._source.codes | self._target.codes)
        if is_status_changed := is_target_changed or translation.status is not unit.status:
            xliff_unit.set_status(index, translation.status)
            provenance = translation.provenance
            if not is_target_changed:
                provenance = Provenance(DraftKind.IMPORTED, is_edited=False)
            xliff_unit.set_provenance(index, provenance, translation.status)
            if translation.status is Status.REJECTED and not (notes or unit.notes):
                notes = [_DEFAULT_REJECTION_NOTE]
        if is_lock_changed := translation.locked != unit.locked:
            xliff_unit.set_locked(index, translation.locked)
        for note in notes:
            xliff_unit.add_note(index, note)
        return is_status_changed or is_lock_changed or bool(notes)

    def _validate_tags(self, target: str, file_name: str) -> None:
        """Raise `InvalidInputError` if the tags of `target` differ from the source tags.
        Target-only tags are optional.
        """
        used_numbers = {tag.number for tag in extract_tags(target)}
        target_only_tags = [
            tag
            for tag in self._target.codes
            if tag not in self._source.codes and tag.number in used_numbers
        ]
        expected = serialize_tagged_text([*extract_tags(self.unit.source), *target_only_tags])
        if target and (errors := get_tag_error_messages(expected, target)):
            line_number = self._xliff_unit.sources[self._index].sourceline
            raise InvalidInputError(tr("{}, line {}: {}").format(file_name, line_number, errors[0]))


class _Subflow(XliffUnit):
    """A `sub` element, which shares the status, lock and notes of its parent segment."""

    def __init__(
        self, subflow: Element, parent: XliffUnit, index: int, tag: Tag, subflow_index: int
    ) -> None:
        super().__init__(parent.element, [subflow])
        self._parent, self._index, self._tag, self._subflow_index = (
            parent,
            index,
            tag,
            subflow_index,
        )

    def get_target(self, index: int) -> Element | None:
        code = self._get_parent_contents()[1].codes.get(self._tag)
        subflows = [] if code is None or code.element is None else code.element.findall("{*}sub")
        return subflows[self._subflow_index] if self._subflow_index < len(subflows) else None

    def ensure_target(self, index: int) -> Element:
        if self.get_target(index) is None:
            source, target = self._get_parent_contents()
            # The parent's target must contain the source code element that holds the subflow.
            pieces = target.pieces or source.pieces
            if self._tag not in pieces:
                pieces += [tag for tag in source.codes if tag.number == self._tag.number]
            self._parent.rewrite_target(self._index, pieces, target.codes | source.codes)
            if not target.pieces:
                self._parent.set_status(self._index, Status.NEW)
        subflow = self.get_target(index)
        assert subflow is not None
        return subflow

    def get_status(self, index: int) -> Status | None:
        return self._parent.get_status(self._index)

    def set_status(self, index: int, status: Status) -> None:
        """Ignore `status`: `sub` has no state attribute."""

    def is_locked(self, index: int) -> bool:
        return self._parent.is_locked(self._index)

    def set_locked(self, index: int, locked: bool) -> None:
        """Ignore `locked`: `sub` has no translate attribute."""

    def get_notes(self, index: int) -> list[str]:
        return []

    def add_note(self, index: int, note: str) -> None:
        self._parent.add_note(self._index, note)

    def _get_parent_contents(self) -> tuple[TaggedContent, TaggedContent]:
        return number_codes(*self._parent.flatten_segment(self._index))


def _has_text(side: TaggedContent) -> bool:
    return any(isinstance(piece, str) and piece.strip() for piece in side.pieces)


def _infer_status(xliff_unit: XliffUnit, index: int, source: str, target: str) -> Status:
    if not target:
        return Status.NEW
    if declared_status := xliff_unit.get_status(index):
        return declared_status
    if target == source:  # many extractors fill the target with a copy of the source
        return Status.NEW
    return Status.DRAFT if xliff_unit.is_suggestion(index) else Status.TRANSLATED
