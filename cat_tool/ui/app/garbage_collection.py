"""Runs cyclic garbage collection on the main thread, between events.

Automatic collection runs on whichever thread allocates, during any call. The garbage includes Qt
objects, such as a closed project's text documents, which must be destroyed on their own thread
while Qt is not using them.

A full collection blocks for 0.2 s in a large project, so long-lived objects are frozen and
collected only while the application is inactive.
"""

import gc
import operator
import sys

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication

from cat_tool.ui.widgets.timers import create_single_shot_timer

_INTERVAL_MS = 100
_INACTIVITY_DELAY_MS = 2000
_MAX_NEW_BLOCKS = 150_000


class GarbageCollectionTimer(QTimer):
    def __init__(self, application: QGuiApplication) -> None:
        super().__init__(application, interval=_INTERVAL_MS)
        gc.disable()
        self._freeze_objects()
        self._inactivity_timer = create_single_shot_timer(
            self, _INACTIVITY_DELAY_MS, self._collect_all_objects
        )
        self.timeout.connect(self._collect_new_objects)
        application.applicationStateChanged.connect(self._handle_application_state)
        self.start()

    def close(self) -> None:
        """Run a full collection and re-enable automatic collection."""
        self.stop()
        self._inactivity_timer.stop()
        self.deleteLater()
        gc.unfreeze()
        gc.collect()
        gc.enable()

    def _freeze_objects(self) -> None:
        gc.freeze()
        self._frozen_block_count = sys.getallocatedblocks()

    def _handle_application_state(self, state: Qt.ApplicationState) -> None:
        if state is Qt.ApplicationState.ApplicationActive:
            self._inactivity_timer.stop()
        else:
            self._inactivity_timer.start()

    def _collect_all_objects(self) -> None:
        gc.unfreeze()
        gc.collect()
        self._freeze_objects()

    def _collect_new_objects(self) -> None:
        is_young_due, is_middle_due, _ = map(
            operator.gt, gc.get_count(), gc.get_threshold(), strict=True
        )
        if is_young_due and sys.getallocatedblocks() > self._frozen_block_count + _MAX_NEW_BLOCKS:
            gc.collect()
            self._freeze_objects()
        elif is_young_due:
            gc.collect(1 if is_middle_due else 0)
