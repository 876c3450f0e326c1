"""Starts an engine process and exchanges requests and responses with it over pipes."""

import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast

from msgspec.structs import replace

from cat_tool.core.logs import log_and_suppress
from cat_tool.drafting.protocol import CancelRequest, Request, decode_response, encode_message
from cat_tool.drafting.settings import PipelineConfig

# Also the minimum delay of a cancellation, so that a fast request still fills the engine's cache.
_POLL_SECONDS = 0.5


class EngineProcessError(Exception):
    """The engine process crashed, or was killed after a timeout."""


class EngineProcess:
    def __init__(self, config: PipelineConfig, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        # -P: import nothing from the working directory, which may hold untrusted files.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cat_tool.drafting.server", config.to_json()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.pid = self._process.pid
        self._request_count = 0
        self._last_output_at = 0.0
        # A pipe read or write blocks if the process hangs, and only a queue has a timeout.
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._responses: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        for thread_function in self._write_requests, self._read_responses:
            threading.Thread(target=thread_function, daemon=True).start()

    def send_request(self, request: Request, is_cancelled: Callable[[], bool]) -> dict[str, Any]:
        """Send `request` and return its response. Interrupt it once `is_cancelled()` is true."""
        self._request_count += 1
        self._last_output_at = time.monotonic()
        if not isinstance(request, CancelRequest):  # with an id, it would not cancel the training
            request = replace(request, request_id=self._request_count)
        self._requests.put(encode_message(request))
        if (response := self._receive_response(is_cancelled)) is None:
            self._requests.put(encode_message(CancelRequest(request_id=self._request_count)))
            response = self._receive_response(lambda: False)
            self._receive_response(lambda: False)  # the response to the cancellation
        assert response is not None
        return response

    def close(self) -> None:
        self._requests.put(None)
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _receive_response(self, should_stop: Callable[[], bool]) -> dict[str, Any] | None:
        with log_and_suppress(ValueError):  # end of file, or not JSON
            while time.monotonic() - self._last_output_at < self._timeout_seconds:
                with suppress(queue.Empty):
                    return decode_response(self._responses.get(timeout=_POLL_SECONDS))
                if should_stop():
                    return None
        self._process.kill()
        self.close()
        raise EngineProcessError

    def _write_requests(self) -> None:
        with suppress(OSError), cast(IO[bytes], self._process.stdin) as stream:
            while line := self._requests.get():
                stream.write(line)
                stream.flush()

    def _read_responses(self) -> None:
        with cast(IO[bytes], self._process.stdout) as stream:
            for line in stream:
                self._last_output_at = time.monotonic()
                if line.strip():  # an empty line is a keep-alive
                    self._responses.put(line)
        self._responses.put(b"")
