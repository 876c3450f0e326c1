"""A manual clock and executor, so that each test controls the order of events."""

from collections import deque
from concurrent.futures import Future
from contextlib import ExitStack

import pytest

from cat_tool.core.errors import UserError
from cat_tool.editor.session import EditorSession
from cat_tool.services.projects.lifecycle import create_project, open_project


class ManualTimer:
    def __init__(self, clock, callback):
        self.clock, self.callback, self.deadline_ms = clock, callback, None

    @property
    def is_active(self):
        return self.deadline_ms is not None

    @property
    def remaining_ms(self):
        return self.deadline_ms - self.clock.now_ms

    def start(self, delay_ms):
        self.deadline_ms = self.clock.now_ms + delay_ms

    def stop(self):
        self.deadline_ms = None


class ManualClock:
    def __init__(self):
        self.now_ms, self.timers = 0, []

    def create_timer(self, callback=None):
        self.timers.append(ManualTimer(self, callback))
        return self.timers[-1]

    def advance_time(self, duration_ms):
        end_ms = self.now_ms + duration_ms
        while expired := [
            timer for timer in self.timers if timer.is_active and timer.deadline_ms <= end_ms
        ]:
            timer = min(expired, key=lambda timer: timer.deadline_ms)
            self.now_ms = timer.deadline_ms
            timer.stop()
            if timer.callback:
                timer.callback()
        self.now_ms = end_ms


class ManualExecutor:
    """An executor that queues all work until `run_pending_tasks` is called."""

    def __init__(self):
        self.queue, self.requests = deque(), {}

    def submit_write(self, work, on_success=None, on_error=None):
        self.submit_lookup(None, work, on_success, on_error)

    def submit_lookup(self, key, work, on_success, on_error=None):
        self.queue.append((future := Future(), work))
        self.watch_future(future, on_success, key, on_error)

    def watch_future(self, future, on_success, key=None, on_error=None):
        def deliver_result(_):
            if self.requests.get(key) is future:
                del self.requests[key]
                self.queue.appendleft((None, invoke_callback))

        def invoke_callback():
            if on_error and future.exception():
                on_error(str(future.exception()))
            else:
                (on_success or (lambda _: None))(future.result())

        key = object() if key is None else key
        self.cancel_pending(key)
        self.requests[key] = future
        future.add_done_callback(deliver_result)

    def is_pending(self, key):
        return key in self.requests

    def cancel_pending(self, key):
        if future := self.requests.pop(key, None):
            future.cancel()

    def call_after_writes(self, callback):
        self.submit_write(lambda: None, lambda _: callback())

    def release_pending_tasks(self):
        pass

    def run_pending_tasks(self):
        while self.queue:
            future, work = self.queue.popleft()
            if future is None:
                work()
            elif future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except (UserError, OSError) as error:
                    future.set_exception(error)

    flush_writes = run_pending_tasks


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def executor():
    return ManualExecutor()


@pytest.fixture
def event_log():
    return []


@pytest.fixture
def open_session(tmp_path, clock, executor, event_log):
    """Return a factory that opens a session on `sources` and activates the first row."""

    def create_session(*sources):
        document_path = tmp_path / "guide.txt"
        document_path.write_text("\n\n".join(sources) + "\n", encoding="utf-8")
        path = create_project(tmp_path / "guide.catproj", [document_path], "en", "es")
        session = EditorSession(stack.enter_context(open_project(path)), clock, executor)
        session.event_bus.add_listener(event_log.append)
        session.resume_editing()
        return session

    with ExitStack() as stack:
        yield create_session
