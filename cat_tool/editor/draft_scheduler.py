"""Schedules draft requests by priority and commits the results in batches."""

from bisect import bisect_left
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Protocol

from cat_tool.drafting.messages import DraftResult, EngineState
from cat_tool.drafting.registry import is_engine_origin
from cat_tool.drafting.stored_drafts import convert_draft, parse_draft_details
from cat_tool.editor import events
from cat_tool.editor.draft_changes import DraftChangeTracker
from cat_tool.editor.runtime import Clock, Executor
from cat_tool.editor.session import EditorSession
from cat_tool.services.projects.lifecycle import Project
from translations_db.project.filters import SegmentFilter
from translations_db.records import project
from translations_db.records.enums import Origin, Status
from translations_db.records.project import Segment

VISIBLE_COMMIT_DELAY_MS = 30
HIDDEN_COMMIT_DELAY_MS = 1000
PREFETCH_ROW_COUNT = 15
LOOKAHEAD_ROW_COUNT = 3
# After a confirmation, drafts outside this range are refreshed only when they become visible.
_REFRESH_COUNT_BEFORE, _REFRESH_COUNT_AFTER = 100, 400
_SCAN_BLOCK_SIZE = 100


class DraftProvider(Protocol):
    """The part of `DraftClient` that the scheduler uses."""

    def draft(
        self, source: str, previous: str | None = None, *, background: bool = False
    ) -> Future[DraftResult]: ...

    def affected(
        self, source: str, draft: str, target: str, candidates: Sequence[str]
    ) -> Future[list[int]]: ...


class _DraftRequest(NamedTuple):
    segment: Segment
    previous_source: str


class _BatchEntry(NamedTuple):
    source: str
    draft: project.SegmentDraft


class DraftScheduler:
    """Keeps one draft request in flight, for untouched segments only.

    Priority: the active segment and the segments after it, the viewport, the rows below the
    viewport, the segments that a confirmation affects, then all remaining segments.
    """

    def __init__(
        self,
        session: EditorSession,
        get_provider: Callable[[], DraftProvider],
        clock: Clock,
        executor: Executor,
    ) -> None:
        self.changes = DraftChangeTracker(session.event_bus)
        self._session = session
        self._project = session.project
        self._store = session.store
        self._get_provider = get_provider
        self._executor = executor
        self._request_key, self._scan_key = object(), object()
        self._viewport = range(0)
        self._up_to_date_ids: set[str] = set()
        self._queue: OrderedDict[str, _DraftRequest] = OrderedDict()
        self._unscanned_numbers: deque[int] = deque()
        self._batch: dict[str, _BatchEntry] = {}
        self._uncached_results: dict[str, _BatchEntry] = {}  # batched, or being committed
        self._has_request_in_flight = False
        self._model_version = self._last_error = ""
        self._commit_timer = clock.create_timer(self._commit_batch)
        session.event_bus.add_listener(self._handle_event)

    @property
    def is_idle(self) -> bool:
        return not self._has_request_in_flight and not self._batch

    def set_viewport(self, row_indices: range) -> None:
        self._viewport = row_indices
        self._request_draft_if_idle()

    def invalidate_drafts(self) -> None:
        """Request a new draft for every untouched segment."""
        self._restart_scan(SegmentFilter(untouched=True))

    def request_missing_drafts(self) -> None:
        """Request a draft for each segment that has none. Existing drafts are refreshed when
        visible.
        """
        self._restart_scan(SegmentFilter(untouched=True, statuses=[Status.NEW]))

    def update_engine_state(self, engine_state: EngineState) -> None:
        if engine_state.warning_message:
            self._report_error(engine_state.warning_message)
        if engine_state.model_version and engine_state.model_version != self._model_version:
            was_rebuilt, self._model_version = bool(self._model_version), engine_state.model_version
            if was_rebuilt:
                self.invalidate_drafts()

    def _handle_event(self, event: events.EditorEvent) -> None:
        match event:
            case events.SegmentActivated():
                self._request_draft_if_idle()
            case events.SegmentConfirmed(segment) if self._project.memory:
                self._refresh_affected_drafts(segment)
            case events.ListingAboutToChange():
                self._viewport = range(0)
            case events.CacheCleared():
                self.request_missing_drafts()

    # The scan reads in the background, because a commit would block the editor's thread.

    def _restart_scan(self, selection: SegmentFilter) -> None:
        def start_at_active_segment(numbers: list[int]) -> None:
            segment = self._session.state.segment
            self._unscanned_numbers.extend(numbers)
            self._unscanned_numbers.rotate(-bisect_left(numbers, segment.number if segment else 0))
            self._request_draft_if_idle()

        self._up_to_date_ids.clear()
        self._queue.clear()
        self._unscanned_numbers.clear()
        self.changes.stop_tracking()
        find_numbers = partial(self._project.find_segment_numbers, selection)
        self._executor.submit_lookup(self._scan_key, find_numbers, start_at_active_segment)
        self._request_next_draft()

    def _scan_next_block(self) -> None:
        def enqueue_requests(requests: list[_DraftRequest]) -> None:
            for request in requests:
                if request.segment.number in block:
                    self._queue[request.segment.id] = request
            self._request_draft_if_idle()

        numbers = self._unscanned_numbers
        if not numbers or self._executor.is_pending(self._scan_key):
            return
        first_number, block = numbers[0], set()
        while numbers and 0 <= numbers[0] - first_number < _SCAN_BLOCK_SIZE:
            block.add(numbers.popleft())
        read_block = partial(_read_requests, self._project, first_number, max(block))
        self._executor.submit_lookup(self._scan_key, read_block, enqueue_requests)

    def _refresh_affected_drafts(self, confirmed: Segment) -> None:
        self.changes.start_tracking(confirmed)
        self._queue.pop(confirmed.id, None)
        if active := self._session.state.segment:
            self._up_to_date_ids.discard(active.id)
        self._request_next_draft()
        first_number = confirmed.number - _REFRESH_COUNT_BEFORE
        last_number = confirmed.number + _REFRESH_COUNT_AFTER
        read_nearby = partial(_read_requests, self._project, first_number, last_number)
        self._executor.submit_lookup(
            None, read_nearby, partial(self._request_affected_segments, confirmed)
        )

    def _request_affected_segments(self, confirmed: Segment, nearby: list[_DraftRequest]) -> None:
        def prioritize_requests(indices: list[int]) -> None:
            self._up_to_date_ids &= {segment.id for segment, _ in nearby if segment.target}
            for request in (nearby[index] for index in reversed(indices)):
                self._up_to_date_ids.discard(request.segment.id)
                self._queue[request.segment.id] = request
                self._queue.move_to_end(request.segment.id, last=False)
            self._request_draft_if_idle()

        nearby.sort(key=lambda request: _get_distance(request.segment.number, confirmed.number))
        sources = [segment.source for segment, _ in nearby]
        future = self._get_provider().affected(
            confirmed.source, confirmed.draft or "", confirmed.target, sources
        )
        self._executor.watch_future(future, prioritize_requests, on_error=self._report_error)

    # Requests

    def _request_draft_if_idle(self) -> None:
        if not self._has_request_in_flight:
            self._request_next_draft()

    def _request_next_draft(self) -> None:
        """Request the highest-priority draft, canceling any request in flight."""
        request = next(self._iterate_pending_requests(), None) if self._project.memory else None
        self._has_request_in_flight = request is not None
        if request is None:
            self._executor.cancel_pending(self._request_key)
            return
        segment = request.segment
        self._executor.watch_future(
            self._get_provider().draft(segment.source, request.previous_source, background=True),
            partial(self._handle_result, segment),
            self._request_key,
            partial(self._handle_failure, segment),
        )

    def _iterate_pending_requests(self) -> Iterator[_DraftRequest]:
        nearby = map(self._store.get_segment_or_placeholder, self._list_nearby_rows())
        for segment in filter(self._needs_draft, nearby):
            yield _DraftRequest(segment, self._store.get_previous_source(segment))
        while self._queue:
            queued, previous_source = next(iter(self._queue.values()))
            if self._needs_draft(segment := self._store.get_latest_version(queued)):
                yield _DraftRequest(segment, previous_source)
            del self._queue[queued.id]
        self._scan_next_block()

    def _list_nearby_rows(self) -> list[int]:
        viewport, active = self._viewport, self._session.state.row_index
        center = active if active is not None and active in viewport else viewport.start
        prefetch_stop = min(viewport.stop + PREFETCH_ROW_COUNT, len(self._store.numbers))
        # The next rows come first even below the viewport, so that advancing finds them drafted.
        row_count = len(self._store.numbers)
        return [
            *(
                ()
                if active is None
                else range(active, min(active + 1 + LOOKAHEAD_ROW_COUNT, row_count))
            ),
            *sorted(viewport, key=lambda row_index: _get_distance(row_index, center)),
            *range(viewport.stop, prefetch_stop),
        ]

    def _needs_draft(self, segment: Segment) -> bool:
        return segment.is_untouched and segment.id not in self._up_to_date_ids

    # Results

    def _handle_result(self, segment: Segment, translation: DraftResult) -> None:
        self._up_to_date_ids.add(segment.id)
        draft = convert_draft(translation)
        uncached = self._uncached_results.get(segment.id)
        latest = uncached.draft if uncached else segment.get_shown_draft()
        if _is_draft_changed(latest, draft):
            result = _BatchEntry(segment.source, draft)
            self._batch[segment.id] = self._uncached_results[segment.id] = result
            self.changes.record_draft(segment.id, latest.text, draft.text)
            is_visible = self._store.find_row_index(segment.number) in self._viewport
            delay_ms = VISIBLE_COMMIT_DELAY_MS if is_visible else HIDDEN_COMMIT_DELAY_MS
            if not self._commit_timer.is_active or self._commit_timer.remaining_ms > delay_ms:
                self._commit_timer.start(delay_ms)
        self._request_next_draft()

    def _handle_failure(self, segment: Segment, message: str) -> None:
        self._up_to_date_ids.add(segment.id)
        self._report_error(message)
        self._request_next_draft()

    def _report_error(self, message: str) -> None:
        if message != self._last_error:
            self._last_error = message
            self._session.event_bus.emit(events.ErrorOccurred(message))

    def _commit_batch(self) -> None:
        def handle_commit(segment_ids: list[str]) -> None:
            self.changes.record_commit(segment_ids)
            self._store.reload_segments(segment_ids)
            self._executor.call_after_writes(release_batch)

        def handle_failure(message: str) -> None:
            release_batch()
            self._report_error(message)

        def release_batch() -> None:
            for segment_id, result in batch.items():
                if self._uncached_results.get(segment_id) is result:
                    del self._uncached_results[segment_id]

        batch, self._batch = self._batch, {}
        self._executor.submit_write(
            partial(_store_results, self._project, batch), handle_commit, handle_failure
        )


def _is_draft_changed(old: project.SegmentDraft, new: project.SegmentDraft) -> bool:
    if new.origin == old.origin == Origin.WITHHELD:
        return parse_draft_details(new.details) != parse_draft_details(old.details)
    is_storable = bool(new.text) or not is_engine_origin(new.origin)
    return is_storable and (new.text, new.origin, new.score) != (old.text, old.origin, old.score)


def _get_distance(index: int, center: int) -> float:
    """Return a sort key by distance from `center`; on a tie, the higher `index` sorts first."""
    return abs(index - center - 0.25)


def _read_requests(project: Project, first_number: int, last_number: int) -> list[_DraftRequest]:
    return [
        _DraftRequest(segment, segment.get_previous_source(previous))
        for previous, segment in pairwise(
            [None, *project.list_segments(first_number - 1, last_number)]
        )
        if segment and segment.is_untouched and segment.number >= first_number
    ]


def _store_results(project: Project, results: dict[str, _BatchEntry]) -> list[str]:
    """Store `results`, except those whose source a split, join or document update replaced."""
    return project.store_drafts(
        {
            segment.id: results[segment.id].draft
            for segment in project.list_segments_by_ids(list(results))
            if segment.source == results[segment.id].source
        }
    )
