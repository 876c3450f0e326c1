"""Assembly of each text unit's target from its segments, and its validation for export."""

from collections.abc import Mapping, Sequence

from cat_tool.core.errors import UserError
from cat_tool.core.format_strings import find_format_string_errors, infer_format_flags
from cat_tool.core.messages import join_messages, tr
from cat_tool.core.segmentation import assemble_target
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import strip_codes
from cat_tool.filters.declared_languages import is_other_locale
from cat_tool.filters.document import DraftKind, Provenance, TargetUnit, TextUnit, UnitId
from cat_tool.qa.segment_tags import get_target_only_tags
from cat_tool.services.projects.document_extraction import ExtractedDocument
from cat_tool.services.projects.segment_conversion import get_structure
from translations_db.records.enums import Origin, Status
from translations_db.records.project import Segment

NotesBySegment = Mapping[str, list[str]]

_STATUS_ORDER = list(Status)
_DRAFT_KINDS: dict[str | None, DraftKind] = {
    None: DraftKind.NONE,
    Origin.IMPORTED: DraftKind.IMPORTED,
    Origin.PROPAGATED: DraftKind.PROPAGATED,
    **dict.fromkeys(("context", "exact", "fuzzy"), DraftKind.MEMORY_MATCH),
}


class SegmentExportError(UserError):
    """An export failure in the segment with `number`, to which the editor can navigate."""

    def __init__(self, document_name: str, number: int, reason: str) -> None:
        super().__init__(tr("{}, segment {}: {}").format(document_name, number, reason))
        self.number = number


class UnconfirmedSegmentError(SegmentExportError):
    def __init__(self, document_name: str, number: int) -> None:
        reason = tr("is not confirmed; confirm it, or export the work as unfinished")
        super().__init__(document_name, number, reason)


def build_targets(
    extracted: ExtractedDocument, notes: NotesBySegment, target_lang: str, allow_unfinished: bool
) -> dict[UnitId, TargetUnit]:
    """Return the targets of `extracted` that differ from the targets in the original document,
    by unit id.
    """
    name, is_bilingual = extracted.original.name, extracted.configured_filter.descriptor.bilingual
    has_other_locale = is_other_locale(extracted.document.target_lang, target_lang)
    targets = {}
    for index, segments in extracted.segment_groups.items():
        translation = _assemble_translation(segments, notes, target_lang)
        if (unit := extracted.units.get(index)) is None:
            if translation.target:
                reason = tr(
                    "the filter {!r} no longer extracts a unique unit with this source; "
                    "replace the document with its source file to segment it again"
                )
                filter_id = extracted.configured_filter.descriptor.id
                raise SegmentExportError(name, segments[0].number, reason.format(filter_id))
            continue
        if _is_falsely_confirmed(segments[0], unit, has_other_locale):
            if not allow_unfinished:
                raise UnconfirmedSegmentError(name, segments[0].number)
            translation = translation._replace(status=Status.DRAFT)
        is_relabeled = has_other_locale and segments[0].edited  # the file's language changes
        is_changed = is_relabeled or _is_target_changed(translation, unit)
        if is_changed if is_bilingual else translation.target:
            for segment in segments:
                validate_tags(name, segment)
            targets[unit.id] = translation
        if is_bilingual and (translation.status.is_confirmed or translation.target != unit.target):
            _validate_format_string(name, segments[0], translation, unit)
    return targets


def get_provenance(segment: Segment) -> Provenance:
    if segment.propagated_from_id:
        return Provenance(DraftKind.PROPAGATED, is_edited=False)
    if not segment.draft or segment.in_control_group:
        return Provenance()
    kind = _DRAFT_KINDS.get(segment.origin, DraftKind.MACHINE_TRANSLATION)
    engine_id = segment.origin if kind is DraftKind.MACHINE_TRANSLATION else None
    return Provenance(kind, segment.target != segment.draft, segment.score, engine_id or "")


def validate_tags(document_name: str, segment: Segment) -> None:
    """Raise `SegmentExportError` if the target tags of `segment` do not match its source.

    Tags that occur only in the imported target are optional. An unchanged imported target is valid.
    """
    is_as_imported = segment.origin == Origin.IMPORTED and segment.target == segment.draft
    if (
        not segment.target
        or is_as_imported
        or not get_tag_error_messages(segment.source, segment.target)
    ):
        return
    expected = segment.source + get_target_only_tags(segment)
    if tag_errors := get_tag_error_messages(expected, segment.target):
        raise SegmentExportError(document_name, segment.number, join_messages("; ", tag_errors))


def _assemble_translation(
    segments: Sequence[Segment], notes: NotesBySegment, lang: str
) -> TargetUnit:
    """Combine `segments` into one target, with the lowest of their statuses."""
    target, status = "", min((segment.status for segment in segments), key=_STATUS_ORDER.index)
    if any(segment.target for segment in segments):
        segment_targets = [segment.target or None for segment in segments]
        target = assemble_target(list(map(get_structure, segments)), segment_targets, lang)
        if len(segments) > 1 and status is Status.NEW:
            status = Status.DRAFT
    elif status is Status.DRAFT:
        status = Status.NEW
    added_notes = [note for segment in segments for note in notes.get(segment.id, ())]
    is_locked = all(segment.locked for segment in segments)
    return TargetUnit(target, status, is_locked, added_notes, get_provenance(segments[0]))


def _is_falsely_confirmed(segment: Segment, unit: TextUnit, has_other_locale: bool) -> bool:
    """Return whether release 0.1.0 wrongly imported `segment` as confirmed.

    That is the case if `unit` is only a suggestion, or if `has_other_locale`.
    """
    is_imported = segment.origin == Origin.IMPORTED and not (segment.edited or segment.locked)
    return (
        is_imported
        and segment.status.is_confirmed
        and (has_other_locale or not unit.status.is_confirmed)
    )


def _is_target_changed(translation: TargetUnit, unit: TextUnit) -> bool:
    has_new_status = bool(translation.target) and translation.status is not unit.status
    is_changed = (translation.target, translation.locked) != (unit.target, unit.locked)
    return is_changed or has_new_status or bool(translation.notes)


def _validate_format_string(
    document_name: str, segment: Segment, translation: TargetUnit, unit: TextUnit
) -> None:
    """Raise `SegmentExportError` if `translation` has invalid format string placeholders.

    An unchanged imported target is exempt if `unit` is locked or has no format flags.
    """
    is_exempt = translation.target == unit.target and (unit.locked or not unit.format_flags)
    if is_exempt or not translation.target:
        return
    source = unit.plural_source or strip_codes(unit.source)
    flags = unit.format_flags or infer_format_flags(source)
    may_omit_arguments = unit.may_omit_arguments or not unit.format_flags
    if errors := find_format_string_errors(
        source, strip_codes(translation.target), flags, may_omit_arguments=may_omit_arguments
    ):
        reason = join_messages("; ", (error.message for error in errors))
        raise SegmentExportError(document_name, segment.number, reason)
