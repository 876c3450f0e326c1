"""Checkpoints and automatic training, in the idle time between requests."""

import threading
import time

from cat_tool.core.logs import log_and_suppress
from cat_tool.drafting.engine_manager import EngineManager

_IDLE_SECONDS = 3.0


class MaintenanceThread:
    """Runs `EngineManager.run_maintenance` when idle. Hold `lock` while executing a request."""

    def __init__(self, engine_manager: EngineManager) -> None:
        self.lock = threading.Lock()
        self._engine_manager = engine_manager
        self._closed = threading.Event()
        self.reset_idle_timer()
        self._thread = threading.Thread(target=self._run_maintenance, daemon=True)
        self._thread.start()

    def reset_idle_timer(self) -> None:
        self._idle_at = time.monotonic() + _IDLE_SECONDS

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run_maintenance(self) -> None:
        while not self._closed.wait(1):
            # The next request raises the same error, and reports it to the client.
            with self.lock, log_and_suppress(OSError):
                if time.monotonic() > self._idle_at:
                    self._engine_manager.run_maintenance()
