"""Cooperative cancellation of work that runs in another thread."""

import threading
from concurrent.futures import CancelledError


class CancellationToken:
    """A thread-safe cancellation flag. The requester calls `cancel`; the worker polls or waits."""

    def __init__(self) -> None:
        self._event = threading.Event()

    @property
    def is_cancelled(self) -> bool:
        return self._event.is_set()

    def cancel(self) -> None:
        self._event.set()

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise CancelledError

    def wait_for_cancellation(self, timeout_seconds: float) -> bool:
        return self._event.wait(timeout_seconds)
