"""The asynchronous client of the engine process, which it restarts after a crash or timeout."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from cat_engine.drafts import AlignmentPoint
from cat_tool.core.errors import UserError
from cat_tool.core.messages import tr
from cat_tool.drafting import protocol
from cat_tool.drafting.engine_process import EngineProcess, EngineProcessError
from cat_tool.drafting.messages import DictionaryEntry, DraftResult, EngineState, PhraseTranslation
from cat_tool.drafting.settings import PipelineConfig
from cat_tool.tm.records import ConcordanceHit, Match

_BUSY_POLL_SECONDS = 0.1  # the interval between retries and between progress reports
_IDLE_POLL_SECONDS = 1.0
_CRASH_MESSAGE = tr("The engine process crashed or timed out on this segment and was restarted.")
_REPEATED_CRASH_MESSAGE = tr("The engine process crashes repeatedly. Editing is not affected.")


@dataclass(eq=False)
class _PendingRequest:
    message: protocol.Request
    response_type: type[Any]
    get_result: Callable[[Any], Any]
    is_background: bool = False
    future: Future[Any] = field(default_factory=Future)
    has_crashed: bool = False

    def set_response(self, response: dict[str, Any]) -> None:
        with suppress(InvalidStateError):  # the future was cancelled
            self.future.set_result(self.get_result(msgspec.convert(response, self.response_type)))

    def set_error(self, message: str) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(UserError(message))


class DraftClient:
    """A thread-safe client of the engine process.

    Futures are resolved, and `on_state` is called, on the client's thread. One request is in
    flight at a time, and foreground requests have priority. A request that receives a `busy`
    response is deferred and retried, so that it does not block the queue. Cancelling a future
    also interrupts its request. A foreground request preempts a slow background request, which
    is retried.
    """

    def __init__(
        self,
        config: PipelineConfig,
        on_state: Callable[[EngineState], None] | None = None,
        timeout_seconds: float = 30,
    ) -> None:
        self.process: EngineProcess | None = None
        self._config = config
        self._on_state = on_state
        self._timeout_seconds = timeout_seconds
        self._condition = threading.Condition()
        self._foreground_queue: deque[_PendingRequest] = deque()
        self._background_queue: deque[_PendingRequest] = deque()
        self._deferred_requests: list[_PendingRequest] = []
        self._completion: Future[str] | None = None
        self._is_closed = False
        self._state: EngineState | None = None
        self._next_poll_at = 0.0
        self._crash_count = 0  # since the engine was last ready
        self._has_requested_rebuild = False
        self._thread = threading.Thread(
            target=self._process_requests, name="engine client", daemon=True
        )
        self._thread.start()

    def draft(
        self, source: str, previous: str | None = None, *, background: bool = False
    ) -> Future[DraftResult]:
        """Translate `source`. `previous` is the preceding source, or "" at a document's start."""
        request = protocol.TranslateRequest(source, previous)
        return self._submit_request(request, DraftResult, lambda response: response, background)

    def complete(self, source: str, prefix: str, previous: str | None = None) -> Future[str]:
        if self._completion:
            self._completion.cancel()
        request = protocol.CompleteRequest(source, prefix, previous)
        self._completion = self._submit_request(
            request, protocol.CompleteResponse, lambda response: response.text
        )
        return self._completion

    def matches(self, source: str, previous: str | None = None) -> Future[list[Match]]:
        request = protocol.MatchRequest(source, previous)
        return self._submit_request(
            request, protocol.MatchResponse, lambda response: response.matches
        )

    def concordance(self, query: str, in_target: bool, brief: bool) -> Future[list[ConcordanceHit]]:
        request = protocol.ConcordanceRequest(query, in_target, brief)
        return self._submit_request(
            request, protocol.ConcordanceResponse, lambda response: response.hits
        )

    def align(self, source: str, target: str) -> Future[list[AlignmentPoint]]:
        request = protocol.AlignRequest(source, target)
        return self._submit_request(
            request, protocol.AlignResponse, lambda response: list(response.alignment)
        )

    def alternatives(self, phrase: str) -> Future[list[PhraseTranslation]]:
        request = protocol.AlternativesRequest(phrase)
        return self._submit_request(
            request, protocol.AlternativesResponse, lambda response: response.options
        )

    def look_up(self, text: str) -> Future[list[DictionaryEntry]]:
        request = protocol.LookUpRequest(text)
        return self._submit_request(
            request, protocol.LookUpResponse, lambda response: response.entries
        )

    def affected(
        self, source: str, draft: str, target: str, candidates: Sequence[str]
    ) -> Future[list[int]]:
        """Return the indexes of the `candidates` whose drafts may change when `target` is
        confirmed for `source` instead of `draft`.
        """
        request = protocol.AffectedRequest(source, draft, target, list(candidates))
        return self._submit_request(
            request, protocol.AffectedResponse, lambda response: response.indexes
        )

    def forget(self, unit_id: int) -> Future[None]:
        request = protocol.ForgetRequest(unit_id=unit_id)
        return self._submit_request(request, protocol.EmptyResponse, lambda _: None)

    def train(self, tune: bool = True) -> Future[None]:
        """Start training, with weight tuning if `tune` is true. The future resolves when
        training starts; `on_state` receives the progress.
        """
        return self._submit_request(
            protocol.TrainRequest(tune), protocol.EmptyResponse, self._schedule_state_poll
        )

    def cancel_training(self) -> Future[None]:
        return self._submit_request(
            protocol.CancelRequest(), protocol.EmptyResponse, self._schedule_state_poll
        )

    def close(self, wait: bool = False) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify()
        if wait:
            self._thread.join()

    def _submit_request[Response, Result](
        self,
        message: protocol.Request,
        response_type: type[Response],
        get_result: Callable[[Response], Result],
        is_background: bool = False,
    ) -> Future[Result]:
        request = _PendingRequest(message, response_type, get_result, is_background)
        with self._condition:
            self._get_queue(request).append(request)
            self._condition.notify()
            if self._is_closed:
                request.future.cancel()
        return request.future

    def _get_queue(self, request: _PendingRequest) -> deque[_PendingRequest]:
        return self._background_queue if request.is_background else self._foreground_queue

    def _process_requests(self) -> None:
        while request := self._wait_for_request():
            if not request.future.cancelled():
                self._send_request(request)
        for request in (*self._deferred_requests, *self._foreground_queue, *self._background_queue):
            request.future.cancel()
        if self.process:
            self.process.close()

    def _wait_for_request(self) -> _PendingRequest | None:
        with self._condition:
            while not self._is_closed:
                if (delay_seconds := self._next_poll_at - time.monotonic()) <= 0:
                    self._next_poll_at = time.monotonic() + _IDLE_POLL_SECONDS
                    while self._deferred_requests:
                        request = self._deferred_requests.pop()
                        self._get_queue(request).appendleft(request)
                    return _PendingRequest(protocol.StateRequest(), EngineState, self._handle_state)
                if request_queue := self._foreground_queue or self._background_queue:
                    return request_queue.popleft()
                self._condition.wait(delay_seconds)
        return None

    def _send_request(self, request: _PendingRequest) -> None:
        is_preempted = False

        def should_interrupt() -> bool:
            nonlocal is_preempted
            is_preempted = request.is_background and bool(self._foreground_queue)
            return is_preempted or self._is_closed or request.future.cancelled()

        try:
            self.process = self.process or EngineProcess(self._config, self._timeout_seconds)
            response = self.process.send_request(request.message, should_interrupt)
        except EngineProcessError, OSError:
            self._recover_from_crash(request)
            return
        failure = msgspec.convert(response, protocol.FailureResponse)
        if failure.is_busy:
            self._deferred_requests.append(request)
            self._schedule_state_poll()
        elif failure.error is None:
            request.set_response(response)
        elif is_preempted:
            with self._condition:
                self._background_queue.appendleft(request)
        elif isinstance(request.message, protocol.StateRequest):
            self._publish_state(EngineState(activity="", warning_message=failure.error))
        elif self._is_closed:
            request.future.cancel()
        else:
            request.set_error(failure.error)

    def _recover_from_crash(self, request: _PendingRequest) -> None:
        """Retry `request` once. A second crash suggests a corrupt model, so request a rebuild."""
        self.process = None
        self._crash_count += 1
        if request.has_crashed or self._crash_count > 2:
            request.set_error(_CRASH_MESSAGE)
            if not self._has_requested_rebuild:
                self._has_requested_rebuild = True
                self.train(tune=False)
        else:
            request.has_crashed = True
            self._deferred_requests.append(request)
        if self._crash_count > 2:
            self._publish_state(EngineState(activity="", warning_message=_REPEATED_CRASH_MESSAGE))
        self._schedule_state_poll()
        with self._condition:
            self._condition.wait_for(
                lambda: self._is_closed, min(0.1 * (self._crash_count - 1) ** 2, 10)
            )

    def _schedule_state_poll(self, _response: object = None) -> None:
        self._next_poll_at = min(self._next_poll_at, time.monotonic() + _BUSY_POLL_SECONDS)

    def _handle_state(self, state: EngineState) -> None:
        if state.is_ready:
            self._crash_count = 0
        if state.activity:
            self._schedule_state_poll()
        self._publish_state(state)

    def _publish_state(self, state: EngineState) -> None:
        if state != self._state and self._on_state and not self._is_closed:
            self._state = state
            self._on_state(state)
