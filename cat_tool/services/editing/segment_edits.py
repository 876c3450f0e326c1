"""Editing, confirming, reviewing, locking and commenting. Functions return the changed ids."""

from collections.abc import Collection, Iterable
from enum import Enum, auto

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import User
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.projects.lifecycle import Project
from translations_db.records.enums import HistoryAction, Origin, Role, Status
from translations_db.records.project import Segment, SegmentDraft


class PropagationMode(Enum):
    """Which repetitions of a segment receive its translation."""

    NONE = auto()
    DEPENDENT = auto()  # untouched repetitions, and those propagated from this segment earlier
    ALL = auto()  # also independently translated repetitions


def save_target(
    project: Project, segment_id: str, text: str, base_draft: SegmentDraft | None = None
) -> list[str]:
    """Store `text` as the unconfirmed target of `segment_id`; return the changed ids.

    No history entry is recorded, so intermediate texts cannot be disclosed.
    """
    with EditOperation(project, tr("Type"), HistoryAction.TYPE) as operation:
        before = operation.read_unlocked_segment(segment_id)
        after = _write_target(operation, before, text, base_draft)
    return [segment_id] if after != before else []


def confirm_segment(
    project: Project,
    segment_id: str,
    text: str,
    base_draft: SegmentDraft | None = None,
    propagate: PropagationMode = PropagationMode.DEPENDENT,
) -> list[str]:
    """Confirm `text` as the target of `segment_id` and copy it to repetitions per `propagate`."""
    return _confirm_segment_as_user(project, project.user, segment_id, text, base_draft, propagate)


def approve_segment(project: Project, segment_id: str, text: str | None = None) -> list[str]:
    """Confirm `text` (default: the current target) in the reviewer role."""
    text = project.get_segment(segment_id).target if text is None else text
    reviewer = User(project.user.name, Role.REVIEWER)
    return _confirm_segment_as_user(
        project, reviewer, segment_id, text, None, PropagationMode.DEPENDENT
    )


def reject_segment(project: Project, segment_id: str, note: str) -> list[str]:
    """Mark `segment_id` as rejected and remove its unit from the memory until it is reconfirmed."""
    reviewer = User(project.user.name, Role.REVIEWER)
    with EditOperation(project, tr("Reject"), HistoryAction.REJECT, user=reviewer) as operation:
        segment = operation.read_unlocked_segment(segment_id)
        if not segment.target:
            raise InvalidInputError(
                tr("{}: segment {} has no translation").format(project.path, segment.number)
            )
        operation.write_segments(
            [
                segment._replace(
                    status=Status.REJECTED, tm_target=None, propagated_from_id=None, edited=True
                )
            ]
        )
        if note.strip():
            operation.work.comments.add_comment(segment_id, *reviewer, note)
    return [segment_id]


def confirm_segments(project: Project, segment_ids: Iterable[str]) -> list[str]:
    """Confirm the current targets of `segment_ids`, skipping locked, empty and confirmed ones."""
    status = get_confirmed_status(project.user)
    with EditOperation(project, tr("Confirm segments"), HistoryAction.CONFIRM) as operation:
        unconfirmed = [
            segment
            for segment in operation.read_segments(segment_ids)
            if segment.target.strip()
            and not segment.locked
            and segment.status not in (status, Status.APPROVED, Status.FINAL)
            and (segment.edited or segment.origin != Origin.PSEUDO)
        ]
        _confirm_current_targets(operation, unconfirmed, manual=False)
    return operation.changed_ids


def set_locked(project: Project, segment_ids: Iterable[str], locked: bool) -> list[str]:
    with EditOperation(
        project, tr("Lock") if locked else tr("Unlock"), HistoryAction.LOCK
    ) as operation:
        segment_ids = list(segment_ids)
        operation.track_segments(segment_ids)
        operation.work.targets.set_locked(segment_ids, locked)
    return operation.changed_ids


def restore_target(project: Project, segment_id: str, change_id: str) -> list[str]:
    """Set the target of `segment_id` to the text of history entry `change_id`, with an
    unconfirmed status.
    """
    targets_by_change = {change.id: change.target for change in project.list_history(segment_id)}
    with EditOperation(project, tr("Restore"), HistoryAction.RESTORE) as operation:
        segment = operation.read_unlocked_segment(segment_id)
        operation.write_segments([segment.apply_edit(targets_by_change[change_id], *project.user)])
    return operation.changed_ids


def add_comment(project: Project, segment_id: str, text: str) -> list[str]:
    if not text.strip():
        return []
    with project.begin_write() as work:
        work.comments.add_comment(segment_id, *project.user, text)
    return [segment_id]


def delete_comment(project: Project, comment_id: str) -> list[str]:
    with project.begin_write() as work:
        return work.comments.delete_comment(comment_id)


def get_confirmed_status(user: User) -> Status:
    return Status.APPROVED if user.role is Role.REVIEWER else Status.TRANSLATED


def _confirm_segment_as_user(
    project: Project,
    user: User,
    segment_id: str,
    text: str,
    base_draft: SegmentDraft | None,
    propagate: PropagationMode,
) -> list[str]:
    is_reviewer = user.role is Role.REVIEWER
    title, action = (
        (tr("Approve"), HistoryAction.APPROVE)
        if is_reviewer
        else (tr("Confirm"), HistoryAction.CONFIRM)
    )
    with EditOperation(project, title, action, user=user) as operation:
        segment = operation.read_unlocked_segment(segment_id)
        if not text.strip():
            raise InvalidInputError(
                tr("{}: segment {} has no translation").format(project.path, segment.number)
            )
        # Not tracked by the operation, so undo reverts the status but keeps the text.
        segment = _write_target(operation, segment, text, base_draft)
        if segment.status not in (get_confirmed_status(user), Status.APPROVED, Status.FINAL):
            _confirm_current_targets(operation, [segment], manual=True)
        elif not segment.propagated_from_id:
            _reconfirm_segment(operation, segment)
        if propagate is not PropagationMode.NONE:
            _propagate_target(operation, segment, propagate)
    return list(dict.fromkeys([segment_id, *operation.changed_ids]))


def _write_target(
    operation: EditOperation, segment: Segment, text: str, base_draft: SegmentDraft | None
) -> Segment:
    edited_segment = segment.apply_edit(text, *operation.user, base_draft)
    if edited_segment != segment:
        operation.work.segments.upsert_segments([edited_segment])
    return edited_segment


def _confirm_current_targets(
    operation: EditOperation, segments: Collection[Segment], manual: bool
) -> None:
    operation.work.confirmations.record_confirmations(segments, *operation.user, manual)
    segment_ids = [segment.id for segment in segments]
    operation.track_segments(segment_ids)
    operation.work.targets.confirm_targets(
        segment_ids, get_confirmed_status(operation.user), *operation.user
    )


def _reconfirm_segment(operation: EditOperation, segment: Segment) -> None:
    """Add the already confirmed `segment` to the outbox, so that it is written to the memory.

    This applies if it was imported as confirmed, or if its translation unit has been deleted.
    """
    if not segment.edited:
        operation.work.confirmations.record_confirmations([segment], *operation.user, manual=True)
        operation.track_segments([segment.id])
        operation.work.targets.confirm_targets([segment.id], segment.status, *operation.user)
    operation.work.outbox.enqueue_segments([segment.id])


def _propagate_target(
    operation: EditOperation, segment: Segment, propagate: PropagationMode
) -> None:
    """Copy the target of `segment` to the repetitions that `propagate` selects.

    Repetitions with the same context are confirmed; repetitions with a different context become
    drafts. Only `segment` is written to the memory.
    """
    targets, status = operation.work.targets, get_confirmed_status(operation.user)
    repetitions = targets.find_repetitions(segment, status, propagate is PropagationMode.ALL)
    if not repetitions:
        return
    operation.track_segments(repetitions, HistoryAction.PROPAGATE)
    confirmed_ids = [key for key, same_context in repetitions.items() if same_context]
    draft_ids = [key for key, same_context in repetitions.items() if not same_context]
    targets.propagate_target(segment, draft_ids, Status.DRAFT, *operation.user)
    targets.propagate_target(segment, confirmed_ids, status, *operation.user)
    operation.work.confirmations.record_propagations(confirmed_ids)
