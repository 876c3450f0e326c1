"""Futures on daemon threads. `ThreadPoolExecutor` is not used, because it joins its threads at
process exit.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

_GRACE_SECONDS = 0.05


class BusyError(Exception):
    """A resource that the request needs is still loading. The request can be retried."""


class Task[Result](Future[Result]):
    """The future of one call of `function`, executed by the caller of `run_function`."""

    def __init__(self, function: Callable[[], Result]) -> None:
        super().__init__()
        self._function = function
        self._created_at = time.monotonic()

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self._created_at

    def run_function(self) -> None:
        if self.set_running_or_notify_cancel():
            try:
                self.set_result(self._function())
            except BaseException as error:
                self.set_exception(error)

    def raise_if_busy(self) -> None:
        """Wait until the task is done or `age_seconds` reaches `_GRACE_SECONDS`; raise
        `BusyError` if it is not done.
        """
        if not self.done() and not wait([self], max(0.0, _GRACE_SECONDS - self.age_seconds)).done:
            raise BusyError

    def get_result(self, *, blocking: bool) -> Result:
        if not blocking:
            self.raise_if_busy()
        if error := self.exception():
            raise error.with_traceback(None)  # the traceback would grow with every call
        return self.result()


def start_task[Result](function: Callable[[], Result]) -> Task[Result]:
    task = Task(function)
    threading.Thread(target=task.run_function, daemon=True).start()
    return task
