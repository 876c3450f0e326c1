"""The event loop interfaces of the editor. Every callback runs on the editor's thread."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Protocol

type ErrorCallback = Callable[[str], object]


class Timer(Protocol):
    """A single-shot timer. Starting it again replaces its deadline."""

    @property
    def is_active(self) -> bool: ...

    @property
    def remaining_ms(self) -> int: ...

    def start(self, delay_ms: int) -> None: ...

    def stop(self) -> None: ...


class Clock(Protocol):
    def create_timer(self, callback: Callable[[], object] | None = None) -> Timer: ...


class Executor(Protocol):
    """Runs `work` on a worker thread, then calls `on_success(result)` or `on_error(message)`."""

    def submit_write[Result](
        self,
        work: Callable[[], Result],
        on_success: Callable[[Result], object] | None = None,
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Run `work` after all earlier writes. Writes are never canceled."""

    def submit_lookup[Result](
        self,
        key: Hashable,
        work: Callable[[], Result],
        on_success: Callable[[Result], object],
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Run the read-only `work`. Cancel any earlier request with the same non-None `key`."""

    def watch_future[Result](
        self,
        future: Future[Result],
        on_success: Callable[[Result], object] | None,
        key: Hashable = None,
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Call `on_success` or `on_error` when `future` completes.

        Cancel any earlier request with the same non-None `key`.
        """

    def is_pending(self, key: Hashable) -> bool:
        """Return whether a request with `key` is pending."""

    def cancel_pending(self, key: Hashable) -> None:
        """Cancel the request with `key` and discard its result."""

    def call_after_writes(self, callback: Callable[[], object]) -> None:
        """Call `callback` once the results of all queued writes are delivered."""

    def flush_writes(self) -> None:
        """Block until the results of all queued writes are delivered."""

    def release_pending_tasks(self) -> None:
        """Start queued reads and writes without waiting for the next paint event."""
