"""Listing and resolving conflicts between local and incoming segments."""

from collections.abc import Sequence
from typing import NamedTuple

from cat_tool.core.errors import NotFoundError
from cat_tool.core.messages import tr
from cat_tool.core.tagged import strip_codes
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.projects.lifecycle import Project
from translations_db.packages.conflicts import ConflictRepository
from translations_db.packages.term_changes import TermChangeRepository, TermChangeState
from translations_db.project.store import ProjectFile
from translations_db.project.unit_of_work import UnitOfWork
from translations_db.records.enums import HistoryAction, Status
from translations_db.records.project import Segment


class SegmentBlock(NamedTuple):
    """Local and incoming segments that cover the same source text.

    Each list has one segment, unless segments were split or joined in either project.
    """

    local: list[Segment]  # empty if the source is no longer in the project
    incoming: list[Segment]

    @property
    def is_resegmented(self) -> bool:
        local, incoming = ([(segment.id, segment.source) for segment in side] for side in self)
        return local != incoming

    @property
    def has_equal_text(self) -> bool:
        local, incoming = ([(segment.source, segment.target) for segment in side] for side in self)
        return local == incoming


class SegmentConflict(NamedTuple):
    id: str
    block: SegmentBlock


def normalize_source(segments: Sequence[Segment]) -> str:
    """Concatenate the sources of `segments` without whitespace and tags, which a split or join
    may change.
    """
    return "".join(word for segment in segments for word in strip_codes(segment.source).split())


def apply_incoming_segments(operation: EditOperation, blocks: Sequence[SegmentBlock]) -> None:
    """Replace the local segments of `blocks` with the incoming ones."""
    operation.write_segments(
        _copy_target(local, incoming)
        for block in blocks
        if not block.is_resegmented
        for local, incoming in zip(*block, strict=True)
    )
    for block in blocks:
        if block.is_resegmented:
            # An earlier splice may have renumbered the segments.
            old_segments = operation.read_segments(segment.id for segment in block.local)
            version = max(segment.version for segment in (*old_segments, *block.incoming))
            first = old_segments[0]
            new_segments = [
                segment._replace(
                    document_id=first.document_id,
                    unit_index=first.unit_index,
                    band=first.band,
                    version=version,
                )
                for segment in block.incoming
            ]
            operation.splice_segments(old_segments, new_segments)


def count_conflicts(project: ProjectFile) -> int:
    """Return the number of unresolved segment and term conflicts in `project`."""
    with project.begin_read() as work:
        term_conflicts = work.get_repository(TermChangeRepository).get_changes(
            TermChangeState.CONFLICT
        )
        return work.get_repository(ConflictRepository).count_conflicts() + len(term_conflicts)


def list_conflicts(project: ProjectFile) -> list[SegmentConflict]:
    with project.begin_read() as work:
        return _read_conflicts(work)


def resolve_conflicts(
    project: Project, conflict_ids: Sequence[str], take_returned: bool
) -> list[str]:
    """Resolve `conflict_ids`, applying the incoming version if `take_returned`.

    The discarded version remains in the segment's history.
    """
    with EditOperation(
        project, "Take the returned version", HistoryAction.MERGE, undoable=False
    ) as operation:
        for conflict_id in conflict_ids if take_returned else ():
            for _, block in _read_conflicts(operation.work, conflict_id):
                if not block.local:
                    source = strip_codes(block.incoming[0].source)
                    message = tr("{}: the segment “{}” no longer exists")
                    raise NotFoundError(message.format(project.path, source))
                _record_unconfirmed_edits(operation, block)
                apply_incoming_segments(operation, [block])
        operation.work.get_repository(ConflictRepository).delete_conflicts(conflict_ids)
    project.undo_stack.clear_records()
    project.flush_outbox()
    return operation.changed_ids


def _copy_target(local: Segment, incoming: Segment) -> Segment:
    """Return `local` with the editable fields of `incoming`, except `locked`."""
    return local._replace(
        target=incoming.target,
        status=incoming.status,
        edited=incoming.edited,
        tm_target=incoming.tm_target,
        draft=incoming.draft,
        origin=incoming.origin,
        score=incoming.score,
        engine_version=incoming.engine_version,
        first_draft=incoming.first_draft,
        details=incoming.details,
        author=incoming.author,
        role=incoming.role,
        propagated_from_id=incoming.propagated_from_id,
        version=max(local.version, incoming.version),
    )


def _record_unconfirmed_edits(operation: EditOperation, block: SegmentBlock) -> None:
    edited_ids = [
        segment.id for segment in block.local if segment.edited and segment.status is Status.DRAFT
    ]
    operation.work.history.record_changes(edited_ids, *operation.user, HistoryAction.TYPE)
    block.local[:] = operation.read_segments(segment.id for segment in block.local)


def _read_conflicts(work: UnitOfWork, conflict_id: str | None = None) -> list[SegmentConflict]:
    conflicts = []
    for stored in work.get_repository(ConflictRepository).list_conflicts(conflict_id):
        local = work.segments.list_segments_by_ids(stored.local_ids)
        has_same_source = normalize_source(local) == normalize_source(stored.incoming)
        block = SegmentBlock(local if has_same_source else [], stored.incoming)
        conflicts.append(SegmentConflict(stored.id, block))
    return conflicts
