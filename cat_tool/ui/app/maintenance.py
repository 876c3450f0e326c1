"""Background maintenance of an open project: backups, the outbox and external changes."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from cat_tool.services.projects.backups import create_backups
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace

_FIRST_BACKUP_DELAY_MS = 3000
_BACKUP_INTERVAL_MS = 3_600_000
_OUTBOX_POLL_INTERVAL_MS = 2000


class MaintenanceScheduler(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._project = workspace.project
        self._deactivation_version: int | None = None
        self._backup_timer = create_single_shot_timer(
            self, _FIRST_BACKUP_DELAY_MS, self._start_backup
        )
        self._backup_timer.start()
        outbox_timer = QTimer(self, interval=_OUTBOX_POLL_INTERVAL_MS)
        outbox_timer.timeout.connect(self._poll_outbox)
        outbox_timer.start()
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._handle_application_state)

    def _start_backup(self) -> None:
        self._workspace.tasks.start_task(
            self.tr("Backing up"), lambda _: create_backups(self._project)
        )
        self._backup_timer.start(_BACKUP_INTERVAL_MS)

    def _poll_outbox(self) -> None:
        """Check the outbox for confirmations queued while the memory was locked.

        A running import, for example, holds that lock.
        """
        if self._project.memory:
            tasks = self._workspace.tasks
            tasks.submit_lookup(
                self, self._project.has_outbox_entries, self._handle_outbox_status, lambda _: None
            )

    def _handle_outbox_status(self, has_entries: bool) -> None:
        def flush_outbox() -> bool:
            # Check again: the polled entry may belong to a write that has since finished.
            return self._project.has_outbox_entries() and self._project.flush_outbox(wait=False)

        if has_entries:
            self._workspace.tasks.submit_write(flush_outbox, self._handle_outbox_flushed)

    def _handle_outbox_flushed(self, is_complete: bool) -> None:
        if is_complete:
            self._workspace.emit_memory_changed()

    def _handle_application_state(self, state: Qt.ApplicationState) -> None:
        """Detect changes made by another process while the application was inactive.

        Compare the data version if `state` is `ApplicationActive`; otherwise record it.
        """
        read_version = self._project.get_data_version
        is_active = state is Qt.ApplicationState.ApplicationActive
        self._workspace.tasks.submit_lookup(
            (self, is_active),
            read_version,
            self._compare_data_version if is_active else self._record_data_version,
        )

    def _record_data_version(self, version: int) -> None:
        self._deactivation_version = version

    def _compare_data_version(self, version: int) -> None:
        if self._deactivation_version not in (None, version):
            self._workspace.invalidate_segments()
        self._deactivation_version = None
