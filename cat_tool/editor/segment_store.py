"""The editor's only segment cache: committed rows, overlaid with pending edits."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from cat_tool.editor import events
from cat_tool.editor.runtime import Clock, ErrorCallback, Executor
from cat_tool.services.editing import segment_edits
from cat_tool.services.projects.lifecycle import Project
from translations_db.errors import StorageError
from translations_db.records.project import Segment, SegmentDraft

MAX_CACHED_ROWS = 400  # a row with its word alignment takes 10 kB
READ_RETRY_MS = 40
SAVE_RETRY_MS = 3000
_BLOCK_SIZE = 40


class _PendingEdit(NamedTuple):
    edited: Segment  # with the new target, before any confirmation
    base_draft: SegmentDraft | None
    expected: Segment  # as it will be after the commit
    is_confirmation: bool


class SegmentStore:
    """Reads rows in blocks on demand, and caches each edit until it is committed.

    A row index is an index into `numbers`, the sorted numbers of the listed segments.
    """

    def __init__(
        self, project: Project, clock: Clock, executor: Executor, event_bus: events.EventBus
    ) -> None:
        self.segment_count = project.count_segments()
        self.numbers: Sequence[int] = range(1, self.segment_count + 1)
        self.has_failed_writes = False
        self._project = project
        self._executor = executor
        self._emit = event_bus.emit
        self._committed: dict[int, Segment] = {}  # by number
        self._pending: dict[str, _PendingEdit] = {}  # by id
        self._deferred_calls: list[Callable[[], object]] = []
        self._read_retry_timer = clock.create_timer(self._run_deferred_calls)
        self._save_retry_timer = clock.create_timer(self.retry_failed_writes)

    # Listing

    def set_listed_numbers(self, numbers: Sequence[int] | None) -> None:
        """List the segments with `numbers`; None lists every segment."""
        self.segment_count = self._project.count_segments()
        self._emit(events.ListingAboutToChange())
        self.numbers = range(1, self.segment_count + 1) if numbers is None else numbers
        self._committed.clear()
        self._emit(events.ListingChanged())

    def find_row_index(self, number: int) -> int | None:
        row_index = self.find_nearest_row_index(number)
        return row_index if self.numbers and self.numbers[row_index] == number else None

    def find_nearest_row_index(self, number: int) -> int:
        return max(0, min(bisect_left(self.numbers, number), len(self.numbers) - 1))

    def find_next_unconfirmed_row(self, row_index: int, is_reviewing: bool) -> int | None:
        """Return the index of the next row after `row_index` that needs confirmation, or None.

        The search wraps around and excludes `row_index`. Pass -1 to search from the first row.
        """
        for candidate in range(row_index + 1, min(row_index + _BLOCK_SIZE, len(self.numbers))):
            if self.get_segment(candidate).needs_confirmation(is_reviewing):
                return candidate
        start = self.numbers[row_index] if row_index >= 0 else 0
        expected = (edit.expected for edit in self._pending.values())
        skipped = {
            start,
            *(row.number for row in expected if not row.needs_confirmation(is_reviewing)),
        }
        listed = None if len(self.numbers) == self.segment_count else self.numbers
        number: int | None = start
        for _ in range(len(skipped) + 1):
            number = self._project.find_next_unconfirmed_number(number or 0, is_reviewing, listed)
            if number not in skipped:
                return None if number is None else self.find_row_index(number)
        return None

    # Reading

    def get_segment(self, row_index: int) -> Segment:
        return self.get_segment_by_number(self.numbers[row_index])

    def get_segment_by_number(self, number: int) -> Segment:
        """Return segment `number`, or an empty, locked placeholder if it cannot be read."""
        if number not in self._committed:
            self._read_block(number)
        segment = self._committed.get(number) or _create_placeholder(number)
        return self._pending[segment.id].expected if segment.id in self._pending else segment

    def get_segment_or_placeholder(self, row_index: int) -> Segment:
        """Return the segment at `row_index` without blocking.

        Return a placeholder if the segment is not cached and a commit blocks reads.
        """
        number = self.numbers[row_index]
        if number in self._committed or self._is_readable():
            return self.get_segment_by_number(number)
        return _create_placeholder(number)

    def get_latest_version(self, segment: Segment) -> Segment:
        """Return the cached version of `segment`, or `segment` if uncached, without a database
        query.
        """
        is_cached = segment.number in self._committed
        return self.get_segment_by_number(segment.number) if is_cached else segment

    def get_previous_source(self, segment: Segment) -> str:
        previous = self.get_segment_by_number(segment.number - 1) if segment.number > 1 else None
        return segment.get_previous_source(previous)

    def call_when_readable(self, callback: Callable[[], object]) -> None:
        """Call `callback` now, or after the commit that would block its reads."""
        if self._is_readable():
            callback()
        else:
            self._deferred_calls.append(callback)

    def _is_readable(self) -> bool:
        if not self._read_retry_timer.is_active and self._project.is_committing():
            self._read_retry_timer.start(READ_RETRY_MS)
        return not self._read_retry_timer.is_active

    def _run_deferred_calls(self) -> None:
        while self._is_readable() and self._deferred_calls:
            self._deferred_calls.pop(0)()
        if not self._read_retry_timer.is_active:
            self._emit(events.RowsChanged())

    def _read_block(self, number: int) -> None:
        if len(self._committed) > MAX_CACHED_ROWS:
            nearest = sorted(self._committed, key=lambda cached: abs(cached - number))
            self._committed = {key: self._committed[key] for key in nearest[: MAX_CACHED_ROWS // 2]}
        row_index = self.find_nearest_row_index(number)
        first_index = max(0, row_index - _BLOCK_SIZE // 2)
        block = {number, *self.numbers[first_index : row_index + _BLOCK_SIZE]}
        block |= {listed - 1 for listed in block}  # for get_previous_source
        try:
            for segment in self._project.list_segments_by_numbers(block - self._committed.keys()):
                self._committed[segment.number] = segment
        except StorageError as error:
            self._emit(events.ReadFailed(error))

    # Invalidation

    def invalidate_segments(self, segment_ids: Sequence[str], active: Segment | None) -> None:
        """Update the cache after a commit that changed `segment_ids`.

        Empty `segment_ids` means that any segment may have changed.
        """
        project = self._project
        if segment_ids:
            self.reload_segments(segment_ids)
        elif project.count_segments() != self.segment_count or (
            active and project.get_segment_by_number(active.number).id != active.id
        ):
            self._emit(events.SegmentsRenumbered())
        else:
            self._committed.clear()
            self._emit(events.RowsChanged())
            self._emit(events.CacheCleared())
        self._emit(events.SegmentsChanged(segment_ids))

    def reload_segments(self, segment_ids: Collection[str]) -> None:
        """Reload the cached `segment_ids` on the write queue, where no commit blocks the read."""

        def update_cache(result: tuple[int, list[Segment]]) -> None:
            segment_count, segments = result
            if segment_count == self.segment_count:
                self._update_rows(segments)
            else:
                self._emit(events.SegmentsRenumbered())

        project = self._project
        cached_ids = list({row.id for row in self._committed.values()}.intersection(segment_ids))
        self._executor.submit_write(
            lambda: (project.count_segments(), project.list_segments_by_ids(cached_ids)),
            update_cache,
        )

    def _update_rows(self, segments: Iterable[Segment]) -> None:
        self._committed.update((segment.number, segment) for segment in segments)
        self._emit(events.RowsChanged())

    # Writing

    @property
    def has_pending_edits(self) -> bool:
        return bool(self._pending)

    def get_unsaved_targets(self) -> dict[str, str]:
        """Return the uncommitted targets by segment id."""
        return {segment_id: edit.edited.target for segment_id, edit in self._pending.items()}

    def save_edit(self, edited: Segment, base_draft: SegmentDraft | None) -> None:
        job = partial(
            segment_edits.save_target, self._project, edited.id, edited.target, base_draft
        )
        self._enqueue_write(
            _PendingEdit(edited, base_draft, edited, False), job, self._handle_failure
        )

    def save_confirmation(
        self,
        edited: Segment,
        base_draft: SegmentDraft | None,
        confirmed: Segment,
        propagation: segment_edits.PropagationMode,
    ) -> None:
        """Queue the confirmation of `edited`, and cache `confirmed` as the expected row.

        If the confirmation fails, save `edited` unconfirmed.
        """

        def save_unconfirmed_target(message: str) -> None:
            self._emit(events.ErrorOccurred(message))
            latest = self._pending.get(edited.id, edit)
            self.save_edit(latest.edited, latest.base_draft)

        edit = _PendingEdit(edited, base_draft, confirmed, True)
        job = partial(
            segment_edits.confirm_segment,
            self._project,
            edited.id,
            edited.target,
            base_draft,
            propagation,
        )
        self._enqueue_write(edit, job, save_unconfirmed_target)
        self._executor.release_pending_tasks()

    def retry_failed_writes(self) -> None:
        if self.has_failed_writes:
            for edit in list(self._pending.values()):
                self.save_edit(edit.edited, edit.base_draft)

    def _enqueue_write(
        self, edit: _PendingEdit, job: Callable[[], Sequence[str]], error_callback: ErrorCallback
    ) -> None:
        project, segment_id = self._project, edit.edited.id
        self._pending[segment_id] = edit
        self._executor.submit_write(
            lambda: (job(), project.get_segment(segment_id)),
            partial(self._handle_commit, edit),
            error_callback,
        )
        self._emit(events.RowsChanged())

    def _handle_commit(self, edit: _PendingEdit, result: tuple[Sequence[str], Segment]) -> None:
        changed_ids, committed = result
        if self._pending.get(committed.id) is edit:
            del self._pending[committed.id]
        has_recovered = self.has_failed_writes and not self._pending
        if has_recovered:
            self.has_failed_writes = False
        self._update_rows([committed])
        if has_recovered:
            self._emit(events.SaveRecovered())
        if edit.is_confirmation:
            self.invalidate_segments(changed_ids or [committed.id], None)
            self._emit(events.SegmentConfirmed(committed))

    def _handle_failure(self, message: str) -> None:
        self.has_failed_writes = True
        self._save_retry_timer.start(SAVE_RETRY_MS)
        self._emit(events.SaveFailed(message))


def _create_placeholder(number: int) -> Segment:
    return Segment("", number, "", 0, "", locked=True)
