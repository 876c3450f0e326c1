import threading
import time

import pytest

from cat_tool.core.errors import UserError
from cat_tool.ui.widgets.tasks import TaskExecutor
from testing.window_driver import wait_until


@pytest.fixture
def tasks(qtbot):
    tasks = TaskExecutor()
    yield tasks
    tasks.close()


def test_task_runs_on_worker_and_calls_back_on_main_thread(tasks):
    threads = []
    tasks.start_task(
        "",
        lambda _: threading.current_thread(),
        lambda worker: threads.extend([worker, threading.current_thread()]),
    )
    wait_until(lambda: threads)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


def test_cancellation_stops_task_at_next_progress_report(tasks):
    def report_progress_forever(progress):
        while True:
            progress("Reading", 0.5)
            time.sleep(0.001)

    outcomes = []
    task = tasks.start_task("", report_progress_forever, outcomes.append, outcomes.append)
    task.progress_changed.connect(task.request_cancellation)
    wait_until(lambda: tasks.is_idle)
    assert outcomes == []


def test_user_error_emits_error_occurred_with_message(tasks):
    def raise_user_error(_):
        raise UserError("a.tmx, line 3: unexpected end of file")

    messages = []
    tasks.error_occurred.connect(messages.append)
    tasks.start_task("", raise_user_error)
    assert wait_until(lambda: messages) == ["a.tmx, line 3: unexpected end of file"]


def test_only_latest_lookup_per_key_delivers_result(tasks):
    results = []
    for number in range(5):
        tasks.submit_lookup("key", lambda number=number: number, results.append)
    wait_until(lambda: tasks.is_idle)
    assert results == [4]


def test_close_completes_writes_in_submission_order(tasks):
    written = []
    tasks.submit_write(lambda: time.sleep(0.05))
    for number in range(5):
        tasks.submit_write(lambda number=number: written.append(number))
    tasks.close()
    assert written == [0, 1, 2, 3, 4]


def test_write_waits_for_paint_unless_released(tasks, monkeypatch):
    monkeypatch.setattr("cat_tool.ui.widgets.tasks._YIELD_TIMEOUT_SECONDS", 60)
    released, deferred = threading.Event(), threading.Event()
    tasks.submit_write(released.set)
    tasks.release_pending_tasks()
    tasks.submit_write(deferred.set)
    assert (released.wait(30), deferred.wait(0.05)) == (True, False)
    wait_until(deferred.is_set)
