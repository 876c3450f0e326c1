import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QObject

from testing.window_driver import wait_until


def test_exception_in_qt_override_propagates_without_crash(qapp):
    class RaisingObject(QObject):
        def event(self, event):
            return [].pop()

    with pytest.raises(IndexError):
        qapp.sendEvent(RaisingObject(), QEvent(QEvent.Type.User))


def test_garbage_collection_runs_only_on_main_thread(open_editor):
    def create_reference_cycle():
        cyclic_object = QObject()
        cyclic_object.self_reference = cyclic_object
        cyclic_object.destroyed.connect(lambda: destroyed.append(True))

    def record_thread(*_):
        threads.add(threading.current_thread())

    driver, threads, destroyed, results = open_editor("Stop."), set(), [], []
    gc.callbacks.append(record_thread)
    try:
        create_reference_cycle()
        driver.workspace.tasks.submit_write(lambda: [[] for _ in range(100_000)], results.append)
        wait_until(lambda: results and destroyed)
    finally:
        gc.callbacks.remove(record_thread)
    assert threads == {threading.main_thread()}
