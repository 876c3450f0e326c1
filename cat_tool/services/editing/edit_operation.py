"""A transactional change to segments that records history, outbox entries and undo data."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from types import TracebackType
from typing import Self

from cat_tool.core.errors import ConflictError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import User
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.undo_stack import Splice, UndoRecord
from translations_db.project.targets import TargetState
from translations_db.project.unit_of_work import UnitOfWork
from translations_db.records.project import Segment


class EditOperation:
    """Context manager for one write transaction. On exit, `changed_ids` lists the changes."""

    work: UnitOfWork

    def __init__(
        self,
        project: Project,
        title: str,
        action: str,
        undoable: bool = True,
        user: User | None = None,
    ) -> None:
        self.project = project
        self.user = user or project.user
        self.undo_record = UndoRecord(title, {}, {}, [], [])
        self.changed_ids: list[str] = []
        self._action = action
        self._undoable = undoable
        self._actions: dict[str, str] = {}  # history action by segment id
        self._transaction = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup_on_error:
            self.work = cleanup_on_error.enter_context(self.project.begin_write())
            self._first_position = self.work.confirmations.get_next_position()
            self._transaction = cleanup_on_error.pop_all()
        return self

    def __exit__(
        self,
        exception_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error:
            self._transaction.__exit__(exception_type, error, traceback)
            return
        with self._transaction:
            self._record_changes()
        if self.changed_ids and self._undoable:
            self.project.undo_stack.push_record(self.undo_record)
        self.project.flush_outbox(wait=False)

    def read_segments(self, segment_ids: Iterable[str]) -> list[Segment]:
        return self.work.segments.list_segments_by_ids(segment_ids)

    def read_unlocked_segment(self, segment_id: str) -> Segment:
        if not (segments := self.read_segments([segment_id])):
            raise NotFoundError(
                tr("{}: segment not found; it has been joined or removed").format(self.project.path)
            )
        if segments[0].locked:
            raise ConflictError(
                tr("{}: segment {} is locked").format(self.project.path, segments[0].number)
            )
        return segments[0]

    def track_segments(self, segment_ids: Iterable[str], action: str | None = None) -> None:
        """Snapshot `segment_ids` for undo, history and the outbox. Call before updating them."""
        states = self.work.targets.read_states(segment_ids)
        for segment_id, state in states.items():
            self.undo_record.before.setdefault(segment_id, state)
        self._actions |= dict.fromkeys(states, action or self._action)

    def write_segments(self, segments: Iterable[Segment]) -> None:
        segments = list(segments)
        self.track_segments(segment.id for segment in segments)
        self.work.segments.upsert_segments(segments)

    def restore_states(self, states: Mapping[str, TargetState]) -> None:
        self.track_segments(states)
        self.work.targets.write_states(states)

    def splice_segments(
        self, old_segments: Sequence[Segment], new_segments: Sequence[Segment]
    ) -> None:
        """Replace the adjacent `old_segments` with `new_segments`.

        Database rows that refer to a removed segment are reassigned to the first of `new_segments`.
        """
        self.work.segments.replace_range(
            old_segments[0].number, old_segments[-1].number, new_segments
        )
        removed_ids = {segment.id for segment in old_segments} - {
            segment.id for segment in new_segments
        }
        transferred_keys = {
            segment_id: self.work.dependent_rows.list_keys(segment_id) for segment_id in removed_ids
        }
        for keys in transferred_keys.values():
            self.work.dependent_rows.transfer_rows(keys, new_segments[0].id)
        self.undo_record.splices.append(
            Splice(list(old_segments), list(new_segments), transferred_keys)
        )

    def revert_splice(self, splice: Splice, current_segments: Sequence[Segment]) -> None:
        """Replace `current_segments` with the old segments of `splice` and their dependent rows."""
        version = max(segment.version for segment in (*current_segments, *splice.old_segments))
        self.splice_segments(
            current_segments, [segment._replace(version=version) for segment in splice.old_segments]
        )
        for segment_id, keys in splice.transferred_keys.items():
            self.work.dependent_rows.transfer_rows(keys, segment_id)

    def _record_changes(self) -> None:
        added_positions = range(self._first_position, self.work.confirmations.get_next_position())
        self.undo_record = self.undo_record._replace(confirmations=added_positions)
        before, after = self.undo_record.before, self.undo_record.after
        after |= self.work.targets.read_states(before)
        self.changed_ids = [
            segment_id for segment_id in after if after[segment_id] != before[segment_id]
        ]
        outbox_ids = [
            segment_id
            for segment_id in self.changed_ids
            if after[segment_id].tm_target != before[segment_id].tm_target
        ]
        ids_by_action: dict[str, list[str]] = {}
        for segment_id in self.changed_ids:
            is_changed = (after[segment_id].target, after[segment_id].status) != (
                before[segment_id].target,
                before[segment_id].status,
            )
            if is_changed and segment_id in self._actions:
                ids_by_action.setdefault(self._actions[segment_id], []).append(segment_id)
        for old_segments, new_segments, _ in self.undo_record.splices:
            self.changed_ids += dict.fromkeys(segment.id for segment in new_segments + old_segments)
            outbox_ids += [
                segment.id
                for segment in old_segments + new_segments
                if segment.tm_target is not None
            ]
            ids_by_action.setdefault(self._action, []).extend(
                segment.id for segment in new_segments
            )
        self.work.outbox.enqueue_segments(outbox_ids)
        for action, segment_ids in ids_by_action.items():
            self.work.history.record_changes(segment_ids, *self.user, action)
