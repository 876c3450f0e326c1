"""Runs work on background threads and delivers the results to the main thread."""

import sys
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal

from cat_tool.core.errors import UserError
from cat_tool.core.progress import ProgressCallback
from cat_tool.ui.widgets.localization import localize_error, localize_message
from cat_tool.ui.widgets.timers import create_single_shot_timer

ErrorCallback = Callable[[str], object]

_PROGRESS_INTERVAL_SECONDS = 0.05
_TIME_SLICE_SECONDS = 0.008
_YIELD_TIMEOUT_SECONDS = 0.1


class MainThreadDispatcher(QObject):
    """Queues callbacks from any thread and runs them on the thread that owns this object."""

    _callback_posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_open = True
        self._lock = threading.Lock()  # the object can be deleted any time after close()
        self._callback_posted.connect(self._run_callback, Qt.ConnectionType.QueuedConnection)

    def post_callback(self, callback: Callable[[], object]) -> None:
        with self._lock:
            if self._is_open:
                self._callback_posted.emit(callback)

    def close(self) -> None:
        with self._lock:
            self._is_open = False

    def _run_callback(self, callback: Callable[[], object]) -> None:
        if self._is_open:
            callback()


class Task(QObject):
    progress_changed = Signal(str, float)
    finished = Signal()

    def __init__(
        self, title: str, confirm_on_close: bool, dispatcher: MainThreadDispatcher
    ) -> None:
        super().__init__(dispatcher)  # without a parent, a worker thread could destroy it
        self.title = title
        self.confirm_on_close = confirm_on_close
        self.is_abandoned = False
        self._dispatcher = dispatcher
        self._cancelled = threading.Event()
        self._last_report_time = self._slice_start_time = 0.0

    def request_cancellation(self) -> None:
        self._cancelled.set()

    def discard_result(self) -> None:
        """Request cancellation and suppress `on_success`, even if the work has finished."""
        self.is_abandoned = True
        self.request_cancellation()

    def report_progress(self, stage: str, fraction: float) -> None:
        """Emit `stage` and `fraction` from the worker; raise `CancelledError` if cancelled."""
        if self._cancelled.is_set():
            raise CancelledError
        if time.monotonic() - self._last_report_time > _PROGRESS_INTERVAL_SECONDS:
            self._last_report_time = time.monotonic()
            self._dispatcher.post_callback(
                partial(self.progress_changed.emit, localize_message(stage), fraction)
            )
        if time.monotonic() - self._slice_start_time > _TIME_SLICE_SECONDS:
            self._yield_to_main_thread()

    def _yield_to_main_thread(self) -> None:
        """Block until the event loop is idle, for at most `_YIELD_TIMEOUT_SECONDS`.

        GIL contention would otherwise slow the UI severely.
        """
        idle_event = threading.Event()
        self._dispatcher.post_callback(idle_event.set)
        idle_event.wait(_YIELD_TIMEOUT_SECONDS)
        self._slice_start_time = time.monotonic()


class TaskExecutor(QObject):
    """Thread pools for long tasks, short lookups and ordered writes.

    Callbacks run on the main thread. `on_error` receives the message of a `UserError` or an
    `OSError`, and defaults to emitting `error_occurred`.
    """

    task_started = Signal(Task)
    error_occurred = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running_tasks: list[Task] = []
        self._dispatcher = MainThreadDispatcher(self)
        self._task_pool = ThreadPoolExecutor(8, "task")
        self._lookup_pool = ThreadPoolExecutor(4, "lookup")
        self._write_pool = ThreadPoolExecutor(1, "writer")
        self._pending_futures: dict[Hashable, Future[Any]] = {}
        self._paint_event = threading.Event()
        self._release_timer = create_single_shot_timer(self, 0, self.release_pending_tasks)
        self._is_closed = False

    @property
    def is_idle(self) -> bool:
        return not self.running_tasks and not self._pending_futures

    def start_task[Result](
        self,
        title: str,
        work: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], object] | None = None,
        on_error: ErrorCallback | None = None,
        confirm_on_close: bool = False,
    ) -> Task:
        """Run `work` as a cancellable task, whose `title` and progress the status bar displays."""
        task = Task(title, confirm_on_close, self._dispatcher)

        def finish_task(future: Future[Result]) -> None:
            self.running_tasks.remove(task)
            task.finished.emit()
            task.deleteLater()
            self._deliver_result(future, None if task.is_abandoned else on_success, on_error)

        if not self._is_closed:
            self.running_tasks.append(task)
            self.task_started.emit(task)
            self._add_done_callback(self._task_pool.submit(work, task.report_progress), finish_task)
        return task

    def submit_lookup[Result](
        self,
        key: Hashable,
        work: Callable[[], Result],
        on_success: Callable[[Result], object],
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Run the short read `work`. Only the latest lookup for each `key` delivers a result."""
        if not self._is_closed:
            self.watch_future(
                self._lookup_pool.submit(self._defer_task_until_paint(work)),
                on_success,
                key,
                on_error,
            )

    def submit_write[Result](
        self,
        work: Callable[[], Result],
        on_success: Callable[[Result], object] | None = None,
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Run `work` after all previously submitted writes. `close` does not cancel it."""
        if not self._is_closed:
            self.watch_future(
                self._write_pool.submit(self._defer_task_until_paint(work)),
                on_success,
                None,
                on_error,
            )

    def release_pending_tasks(self) -> None:
        """Start queued lookups and writes without waiting for the next paint event."""
        self._release_timer.stop()
        self._paint_event.set()
        self._paint_event = threading.Event()

    def watch_future[Result](
        self,
        future: Future[Result],
        on_success: Callable[[Result], object] | None,
        key: Hashable = None,
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Pass the result of `future` to `on_success`, or its error to `on_error`, on the main
        thread.

        Neither callback is called if a newer future reuses `key`.
        """
        key = object() if key is None else key

        def handle_completion(completed: Future[Result]) -> None:
            if self._pending_futures.get(key) is completed:
                del self._pending_futures[key]
                if not completed.cancelled():
                    self._deliver_result(completed, on_success, on_error)

        self.cancel_pending(key)
        self._pending_futures[key] = future
        self._add_done_callback(future, handle_completion)

    def is_pending(self, key: Hashable) -> bool:
        return key in self._pending_futures

    def cancel_pending(self, key: Hashable) -> None:
        if key in self._pending_futures:
            self._pending_futures.pop(key).cancel()

    def call_after_writes(self, callback: Callable[[], object]) -> None:
        """Call `callback` after all submitted writes and their callbacks have run."""
        self.submit_write(lambda: None, lambda _: callback())

    def flush_writes(self) -> None:
        """Block until all submitted writes finish, then run their callbacks."""
        if not self._is_closed:
            self.release_pending_tasks()
            self._write_pool.submit(lambda: None).result()
            QCoreApplication.sendPostedEvents(self._dispatcher)

    def close(self) -> None:
        """Cancel tasks and lookups, finish the writes, and join all threads.

        Call this method before closing any file that a task, lookup or write uses.
        """
        self._is_closed = True
        self._dispatcher.close()
        self.release_pending_tasks()
        for task in self.running_tasks:
            task.request_cancellation()
        self._write_pool.shutdown()
        for pool in self._task_pool, self._lookup_pool:
            pool.shutdown(cancel_futures=True)

    def _defer_task_until_paint[Result](self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Return a function that waits for the next paint event and then calls `work`.

        The delay halves the latency of a key press.
        """
        paint_event = self._paint_event
        self._release_timer.start()

        def run_after_paint() -> Result:
            paint_event.wait(_YIELD_TIMEOUT_SECONDS)
            return work()

        return run_after_paint

    def _add_done_callback[Result](
        self, future: Future[Result], callback: Callable[[Future[Result]], None]
    ) -> None:
        """Call `callback(future)` on the main thread when `future` completes.

        No reference cycle is created, so the result is freed without garbage collection.
        """
        future.add_done_callback(
            lambda completed: self._dispatcher.post_callback(partial(callback, completed))
        )

    def _deliver_result[Result](
        self,
        future: Future[Result],
        on_success: Callable[[Result], object] | None,
        on_error: ErrorCallback | None,
    ) -> None:
        match future.exception():
            case None if on_success:
                on_success(future.result())
            case None | CancelledError():
                pass
            case UserError() | OSError() as error:
                (on_error or self.error_occurred.emit)(localize_error(error))
            case BaseException() as error:
                sys.excepthook(type(error), error, error.__traceback__)
