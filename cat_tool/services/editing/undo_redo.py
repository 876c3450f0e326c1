"""Undo and redo. Both preserve text typed after the reverted operation."""

from collections import deque

from cat_tool.core.errors import ConflictError, UserError
from cat_tool.core.messages import tr
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.undo_stack import Splice, UndoRecord
from translations_db.records.enums import HistoryAction


def undo_operation(project: Project) -> list[str]:
    return _revert_operation(
        project,
        project.undo_stack.undo_records,
        project.undo_stack.redo_records,
        HistoryAction.UNDO,
    )


def redo_operation(project: Project) -> list[str]:
    return _revert_operation(
        project,
        project.undo_stack.redo_records,
        project.undo_stack.undo_records,
        HistoryAction.REDO,
    )


def _revert_operation(
    project: Project, stack: deque[UndoRecord], opposite_stack: deque[UndoRecord], action: str
) -> list[str]:
    """Revert the top of `stack` and push the record of that reversal onto `opposite_stack`."""
    if not stack:
        return []
    record = stack[-1]
    try:
        with EditOperation(project, record.title, action, undoable=False) as operation:
            for splice in reversed(record.splices):
                _revert_splice(operation, splice)
            _revert_changes(operation, record)
    except UserError:
        stack.pop()  # otherwise it would permanently block the earlier records
        raise
    stack.pop()
    opposite_stack.append(operation.undo_record)
    return operation.changed_ids


def _revert_changes(operation: EditOperation, record: UndoRecord) -> None:
    """Revert the targets and confirmations of `record`. Time and keystroke counts are retained."""
    current_states = operation.work.targets.read_states(record.after)
    states = {
        segment_id: record.before[segment_id]
        for segment_id, state in current_states.items()
        if not state.edited or state.target == record.after[segment_id].target
    }
    operation.restore_states(states)
    operation.undo_record.withdrawn.extend(
        operation.work.confirmations.delete_confirmations(record.confirmations, states)
    )
    operation.work.confirmations.restore_confirmations(record.withdrawn, states)


def _revert_splice(operation: EditOperation, splice: Splice) -> None:
    current_segments = operation.read_segments(segment.id for segment in splice.new_segments)
    if not splice.matches_segments(current_segments):
        raise ConflictError(
            tr("“{}” cannot be reverted: its segments have been edited since").format(
                operation.undo_record.title
            )
        )
    operation.revert_splice(splice, current_segments)
