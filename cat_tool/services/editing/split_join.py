"""Splitting and joining segments."""

from collections.abc import Sequence

from cat_tool.core import segmentation
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.segment_conversion import apply_structure, get_structure
from cat_tool.services.projects.undo_stack import Splice
from translations_db.records.enums import HistoryAction, Status
from translations_db.records.project import Segment, generate_id


def split_segment(project: Project, segment_id: str, offset: int) -> list[str]:
    """Split `segment_id` at `offset` in its source without tags; return the changed ids.

    An edited target is assigned to the first of the two segments.
    """
    with EditOperation(project, tr("Split"), HistoryAction.SPLIT) as operation:
        original = _read_splittable_segment(operation, segment_id)
        first, second = segmentation.split_segment(get_structure(original), offset)
        second_segment = _create_empty_segment(original, second)._replace(
            id=generate_id(), notes=(), version=0
        )
        operation.splice_segments(
            [original],
            [
                _transfer_targets(
                    [original], _create_empty_segment(original, first), project.target_lang
                ),
                second_segment,
            ],
        )
    return operation.changed_ids


def join_segments(project: Project, segment_id: str) -> list[str]:
    """Join `segment_id` with the next segment. Unedited parts of a split revert to the original."""
    with EditOperation(project, tr("Join"), HistoryAction.JOIN) as operation:
        first = _read_splittable_segment(operation, segment_id)
        unit_segments = operation.work.segments.list_unit_segments(
            first.document_id, first.unit_index
        )
        if unit_segments[-1].id == first.id:
            raise InvalidInputError(
                tr("Segment {} ends its paragraph, so it cannot be joined with the next").format(
                    first.number
                )
            )
        parts = [
            first,
            _read_splittable_segment(
                operation, unit_segments[first.number - unit_segments[0].number + 1].id
            ),
        ]
        if splice := _find_revertible_split(parts, project):
            operation.revert_splice(splice, parts)
        else:
            joined = _create_empty_segment(
                first, segmentation.join_segments(*map(get_structure, parts))
            )
            operation.splice_segments(
                parts, [_transfer_targets(parts, joined, project.target_lang)]
            )
    return operation.changed_ids


def _find_revertible_split(parts: Sequence[Segment], project: Project) -> Splice | None:
    if any(part.status not in (Status.NEW, Status.DRAFT) for part in parts):
        return None
    splices = (
        splice for record in reversed(project.undo_stack.undo_records) for splice in record.splices
    )
    return next((splice for splice in splices if splice.matches_segments(parts)), None)


def _read_splittable_segment(operation: EditOperation, segment_id: str) -> Segment:
    segment = operation.read_unlocked_segment(segment_id)
    if not segment.splittable:
        raise InvalidInputError(
            tr("Segment {} cannot be split or joined: the source file fixes its boundaries").format(
                segment.number
            )
        )
    return segment


def _create_empty_segment(original: Segment, structure: segmentation.Segment) -> Segment:
    """Return an untranslated segment with `structure` and the position of `original`."""
    empty_segment = Segment(
        original.id,
        original.number,
        original.document_id,
        original.unit_index,
        structure.source,
        in_control_group=original.in_control_group,
        context=original.context,
        notes=original.notes,
        max_length=original.max_length,
        duration_seconds=original.duration_seconds,
        version=original.version,
    )
    return apply_structure(
        empty_segment, structure, "".join(set(original.style) - set(get_structure(original).style))
    )


def _transfer_targets(
    old_segments: Sequence[Segment], new_segment: Segment, language: str
) -> Segment:
    """Return `new_segment` with the edited targets of `old_segments`, as unconfirmed.

    Unedited drafts are discarded.
    """
    edited_segments = [segment for segment in old_segments if segment.edited]
    if not edited_segments:
        return new_segment
    # After a split, the preceding target often covers an untouched last part too.
    if old_segments[-1].is_untouched:
        old_segments = [*old_segments[:-1], old_segments[-1]._replace(target="", draft=None)]

    def combine_texts(texts: list[str | None]) -> str:
        structures = [get_structure(segment) for segment in old_segments]
        return segmentation.transfer_targets(
            structures, [text or "" for text in texts], get_structure(new_segment), language
        )

    return new_segment._replace(
        target=combine_texts([segment.target for segment in old_segments]),
        draft=combine_texts([segment.draft for segment in old_segments])
        if any(segment.draft for segment in old_segments)
        else None,
        origin=edited_segments[0].origin,
        status=Status.DRAFT,
        edited=True,
        author=edited_segments[0].author,
        role=edited_segments[0].role,
    )
