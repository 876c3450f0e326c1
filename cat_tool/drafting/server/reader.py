"""Reads requests ahead of their execution, so that a running request can be cancelled."""

import threading
from collections.abc import Iterator
from queue import Queue
from typing import IO, NamedTuple
from weakref import WeakValueDictionary

from msgspec import UNSET

from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import LimitExceededError, UserError
from cat_tool.core.logs import log_and_suppress
from cat_tool.drafting.protocol import AnyRequest, CancelRequest, decode_request

_MAX_LINE_BYTES = 16 << 20
_MAX_QUEUED_REQUESTS = 32


class QueuedRequest(NamedTuple):
    request: AnyRequest | UserError  # the error, if the line is invalid
    cancellation: CancellationToken


class RequestReader(Iterator[QueuedRequest]):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._queue: Queue[QueuedRequest | None] = Queue(_MAX_QUEUED_REQUESTS)
        self._tokens: WeakValueDictionary[int | str, CancellationToken] = WeakValueDictionary()
        threading.Thread(target=self._read_requests, name="request reader", daemon=True).start()

    def __next__(self) -> QueuedRequest:
        if queued_request := self._queue.get():
            return queued_request
        self._queue.put(None)
        raise StopIteration

    def _read_requests(self) -> None:
        try:
            with log_and_suppress(OSError):
                while line := self._stream.readline(_MAX_LINE_BYTES):
                    self._queue.put(self._parse_line(line))
        finally:
            self._queue.put(None)

    def _parse_line(self, line: bytes) -> QueuedRequest:
        cancellation = CancellationToken()
        try:
            self._discard_if_too_long(line)
            request = decode_request(line)
        except UserError as error:
            return QueuedRequest(error, cancellation)
        if request.request_id is not UNSET:
            if not isinstance(request, CancelRequest):
                self._tokens[request.request_id] = cancellation
            elif token := self._tokens.get(request.request_id):
                token.cancel()
        return QueuedRequest(request, cancellation)

    def _discard_if_too_long(self, line: bytes) -> None:
        """Raise `LimitExceededError` if `line` is truncated, after skipping its remainder."""
        is_too_long = False
        while len(line) == _MAX_LINE_BYTES and not line.endswith(b"\n"):
            is_too_long, line = True, self._stream.readline(_MAX_LINE_BYTES)
        if is_too_long:
            raise LimitExceededError(
                f"request size exceeds the limit of {_MAX_LINE_BYTES >> 20} MB"
            )
