"""The only owner and writer of editor state: the active segment, its target and the mode."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from cat_tool.core.user_profile import User
from cat_tool.editor import events
from cat_tool.editor.runtime import Clock, Executor
from cat_tool.editor.segment_store import SegmentStore
from cat_tool.editor.state import EditorMode, EditorState, SaveStatus
from cat_tool.services.editing.segment_edits import PropagationMode, get_confirmed_status
from cat_tool.services.projects.lifecycle import Project
from translations_db.records.enums import Status
from translations_db.records.project import Segment, SegmentDraft

AUTOSAVE_INTERVAL_MS = 400
# A confirmation advances before the engine has learned from it. For this long, and until the
# first interaction, the next segment still accepts a newer draft.
DRAFT_GRACE_PERIOD_MS = 800


class EditorSession:
    """The owner of the editor state.

    Views call its methods, read `state` and `store`, and listen on `event_bus`.
    """

    def __init__(self, project: Project, clock: Clock, executor: Executor) -> None:
        self.project = project
        self.event_bus = events.EventBus()
        self.store = SegmentStore(project, clock, executor, self.event_bus)
        self._state = EditorState(cursor_number=project.find_next_unconfirmed_number() or 1)
        self._executor = executor
        self._emit = self.event_bus.emit
        self._is_dirty = False  # whether `state.target` has yet to be passed to the store
        self._suspension_count = 0
        self._awaits_interaction = False  # since the cursor advanced to the active segment
        self._review_jump: tuple[int, int] | None = None  # segment numbers: from, to
        self._autosave_timer = clock.create_timer(self.save_target)
        self._grace_timer = clock.create_timer()
        self.event_bus.add_listener(self._handle_event)

    @property
    def state(self) -> EditorState:
        return self._state

    # Navigation

    def activate_row(self, row_index: int) -> None:
        if row_index == self._state.row_index:
            return
        self.deactivate_segment()
        segment = self.store.get_segment(row_index)
        self._state = replace(
            self._state,
            row_index=row_index,
            cursor_number=segment.number,
            previous_source=self.store.get_previous_source(segment),
        )
        self._load_segment(segment, is_activation=True)
        self._emit(events.SegmentActivated(segment))

    def deactivate_segment(self, was_confirmed: bool = False) -> None:
        self.flush_edits()
        self.register_interaction()
        if segment := self._state.segment:
            self._state = replace(self._state, segment=None, row_index=None)
            self._emit(events.SegmentDeactivated(segment, was_confirmed))

    def move_cursor(self, number: int) -> None:
        """Set `state.cursor_number`, the segment that `resume_editing` activates, to `number`."""
        if number != self._state.cursor_number:
            self.deactivate_segment()
            self._state = replace(self._state, cursor_number=number)

    def resume_editing(self) -> None:
        """Activate the listed row nearest to `state.cursor_number`, if any row is listed."""
        if self.store.numbers:
            self.activate_row(self.store.find_nearest_row_index(self._state.cursor_number))
        else:
            self._state = replace(self._state, target="", previous_source=None)
            self._emit(events.SegmentActivated(None))

    def list_segments(self, numbers: Sequence[int] | None) -> None:
        """List the segments with `numbers`, or all if it is None, and deactivate the active
        segment.
        """
        self.deactivate_segment()
        self.store.set_listed_numbers(numbers)

    def advance_to_unconfirmed_row(self) -> None:
        if self._state.row_index is not None:
            self._advance_from_row(self._state.row_index)

    def switch_mode(self, mode: EditorMode, user: User) -> None:
        """Set `mode` and `user`. Blocks until the previous user's edits are committed."""
        self.deactivate_segment()
        self.wait_until_saved()
        self.project.user = user
        number, jump, self._review_jump = self._state.cursor_number, self._review_jump, None
        if mode is EditorMode.REVIEW:
            number = self._find_review_start(number)
            self._review_jump = self._state.cursor_number, number
        elif jump and jump[1] == number:  # the reviewer did not move
            number = jump[0]
        self._state = replace(self._state, mode=mode, cursor_number=number)

    def _find_review_start(self, number: int) -> int:
        store = self.store
        if not store.numbers:
            return number
        if store.get_segment(store.find_nearest_row_index(number)).status is Status.TRANSLATED:
            return number
        row_index = store.find_next_unconfirmed_row(-1, is_reviewing=True)
        return number if row_index is None else store.numbers[row_index]

    def _advance_from_row(self, row_index: int) -> None:
        next_index = self.store.find_next_unconfirmed_row(row_index, self._state.is_reviewing)
        reached_end = next_index is None
        row_index = row_index if next_index is None else next_index
        self.activate_row(row_index)
        self._emit(events.CursorAdvanced(row_index, reached_end))
        if not reached_end:
            self._awaits_interaction = True
            self._grace_timer.start(DRAFT_GRACE_PERIOD_MS)

    # Editing

    def register_interaction(self) -> None:
        """Record a key press or click, so that no draft or propagation changes the active row."""
        self._awaits_interaction = False
        self._grace_timer.stop()

    def set_composing(self, is_composing: bool) -> None:
        self._state = replace(self._state, is_composing=is_composing)

    def edit_target(self, target: str) -> None:
        """Set the target of the active segment to `target`.

        The first edit is saved immediately, and subsequent edits every `AUTOSAVE_INTERVAL_MS`.
        """
        segment = self._state.segment
        if segment is None or segment.locked or target == self._state.target:
            return
        self._state = replace(self._state, target=target)
        self._is_dirty = True
        self.register_interaction()
        if not self._autosave_timer.is_active:
            self.save_target()
        self._emit(events.TargetEdited(target))

    def apply_suggestion(self, suggestion: SegmentDraft) -> None:
        """Replace the target with `suggestion`, which becomes the baseline for effort metrics."""
        if self._state.is_editable:
            self._state = replace(self._state, base_draft=suggestion)
            self._is_dirty = True
            self.edit_target(suggestion.text)
            self._emit(events.SuggestionApplied(suggestion.text))
            self.save_target()

    def confirm_segment(self, propagation: PropagationMode = PropagationMode.DEPENDENT) -> None:
        """Queue the confirmation of the active segment, and advance without waiting for the commit.

        A locked segment is skipped without being confirmed.
        """
        state = self._state
        if state.segment is None or state.row_index is None or state.is_suspended:
            return
        if not state.segment.locked:
            if not state.target.strip():
                self._emit(events.EmptyTargetRejected())
                return
            edited = self._apply_edit(state.segment)
            confirmed = edited._replace(status=get_confirmed_status(self.project.user), edited=True)
            self._state = replace(state, segment=confirmed)
            self._is_dirty = False
            self.store.save_confirmation(edited, state.base_draft, confirmed, propagation)
        self.deactivate_segment(was_confirmed=not state.segment.locked)
        self._advance_from_row(state.row_index)

    def suspend_editing(self) -> Callable[[], None]:
        """Save the target, and make it read-only until the returned function is called."""
        self.flush_edits()
        self.register_interaction()
        self._change_suspension_count(1)
        # Resume behind the queued writes, so that changed rows are reloaded by then.
        return partial(self._executor.call_after_writes, partial(self._change_suspension_count, -1))

    def _change_suspension_count(self, increment: int) -> None:
        self._suspension_count += increment
        self._state = replace(self._state, is_suspended=self._suspension_count > 0)
        self._emit(events.SuspensionChanged(self._state.is_suspended))
        self._update_save_status()

    def _apply_edit(self, segment: Segment) -> Segment:
        return segment.apply_edit(self._state.target, *self.project.user, self._state.base_draft)

    # Saving

    def save_target(self) -> None:
        """Queue a write of the edited target, without interrupting an input method."""
        segment = self._state.segment
        if segment is None or not self._is_dirty:
            return
        self._is_dirty = False
        self._autosave_timer.start(AUTOSAVE_INTERVAL_MS)
        edited = self._apply_edit(segment)
        self._state = replace(self._state, segment=edited)
        self.store.save_edit(edited, self._state.base_draft)
        if segment.status.is_confirmed:  # the project's totals change
            self._executor.call_after_writes(partial(self.invalidate_segments, [segment.id]))

    def flush_edits(self) -> None:
        """Queue a write of the edited target, including an input method's uncommitted text."""
        if self._state.is_composing:
            self._emit(events.CompositionCommitRequested())
        self.save_target()

    def call_after_save(self, callback: Callable[[], object]) -> None:
        self.flush_edits()
        self._executor.call_after_writes(callback)

    def wait_until_saved(self) -> None:
        """Block until all queued writes are committed. Prefer `call_after_save`."""
        self.flush_edits()
        self._executor.flush_writes()

    def save_before_closing(self) -> dict[str, str]:
        """Retry failed writes, wait for all writes, and return unsaved targets by segment id."""
        self.store.retry_failed_writes()
        self.wait_until_saved()
        self.wait_until_saved()  # a failed confirmation queues a second write, of its text alone
        return self.store.get_unsaved_targets()

    def _update_save_status(self) -> None:
        if self.store.has_failed_writes:
            save_status = SaveStatus.FAILED
        elif self.store.has_pending_edits or self._state.is_suspended:
            save_status = SaveStatus.SAVING
        else:
            save_status = SaveStatus.SAVED
        if save_status is not self._state.save_status:
            self._state = replace(self._state, save_status=save_status)
            self._emit(events.SaveStatusChanged(save_status))

    # Changes made outside the session

    def invalidate_segments(self, segment_ids: Iterable[str] = ()) -> None:
        """Update the cache after a commit that changed `segment_ids`.

        Empty `segment_ids` means that any segment may have changed.
        """
        self.store.invalidate_segments(list(segment_ids), self._state.segment)

    def _handle_event(self, event: events.EditorEvent) -> None:
        if isinstance(event, events.RowsChanged | events.SaveFailed):
            self._update_save_status()
        if isinstance(event, events.RowsChanged):
            self._reconcile_active_segment()

    def _reconcile_active_segment(self) -> None:
        """Reload the active segment from `store`, unless that would discard an edit."""
        state, displayed = self._state, self._state.segment
        if displayed is None or state.row_index is None or self._is_dirty or state.is_composing:
            return
        stored = self.store.get_segment_or_placeholder(state.row_index)
        if stored == displayed or stored.id != displayed.id:
            return
        if (
            stored.status.is_confirmed
            and not displayed.status.is_confirmed
            and self._awaits_interaction
        ):
            self._advance_from_row(state.row_index)  # the previous confirmation propagated to it
        elif displayed.is_untouched and stored.is_untouched:
            if not displayed.target or self._grace_timer.is_active:
                self._load_segment(stored)
                self._emit(events.DraftShown(stored))
        elif (stored.target, stored.locked) != (state.target, displayed.locked):
            self._load_segment(stored)
            self._emit(events.TargetEdited(stored.target))
        else:
            self._state = replace(state, segment=stored)

    def _load_segment(self, segment: Segment, is_activation: bool = False) -> None:
        # A newer draft may be committed while this one is displayed.
        base_draft = segment.get_shown_draft() if segment.is_untouched else None
        self._state = replace(
            self._state, segment=segment, target=segment.target, base_draft=base_draft
        )
        self._emit(events.TargetLoaded(segment, is_activation))
