"""Single-shot timers, and the Qt implementation of the editor's clock."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def create_single_shot_timer(
    parent: QObject, delay_ms: int, callback: Callable[[], object] | None = None
) -> QTimer:
    """Create a stopped timer that calls `callback` once, `delay_ms` after its last `start`."""
    timer = QTimer(parent, singleShot=True, interval=delay_ms)
    if callback:
        timer.timeout.connect(callback)
    return timer


class QtTimer:
    """`cat_tool.editor.runtime.Timer` on the Qt event loop."""

    def __init__(self, timer: QTimer) -> None:
        self._timer = timer

    @property
    def is_active(self) -> bool:
        return self._timer.isActive()

    @property
    def remaining_ms(self) -> int:
        return self._timer.remainingTime()

    def start(self, delay_ms: int) -> None:
        self._timer.start(delay_ms)

    def stop(self) -> None:
        self._timer.stop()


class QtClock(QObject):
    """Creates timers as its Qt children, so they are deleted with it."""

    def create_timer(self, callback: Callable[[], object] | None = None) -> QtTimer:
        return QtTimer(create_single_shot_timer(self, 0, callback))
