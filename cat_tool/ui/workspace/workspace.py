"""The services of an open project, shared by pages and panels that do not import each other."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt, Signal

from cat_engine.drafts import Span
from cat_tool.core.logs import log_and_suppress
from cat_tool.editor.session import EditorSession
from cat_tool.editor.state import EditorState
from cat_tool.services.exchange.term_changes import record_term_changes
from cat_tool.services.projects.lifecycle import Project
from cat_tool.ui.widgets.localization import localize_error
from cat_tool.ui.widgets.preferences import Preferences
from cat_tool.ui.widgets.tasks import TaskExecutor
from cat_tool.ui.widgets.timers import QtClock
from cat_tool.ui.workspace.editor_signals import EditorSignals
from cat_tool.ui.workspace.engine_connection import EngineConnection
from cat_tool.ui.workspace.navigation import NavigationService
from cat_tool.ui.workspace.notifications import NotificationService
from translations_db.memory.store import SQLiteMemory


class Workspace(QObject):
    phrase_highlighted = Signal(object, object)  # source span; target span or None
    memory_changed = Signal()
    command_triggered = Signal(str)
    closing = Signal()

    command_requested = Signal(str)
    concordance_requested = Signal(str, bool)  # query; whether it is in the source language
    term_requested = Signal(str, str)
    match_requested = Signal(int)
    insertion_requested = Signal(str)
    replacement_requested = Signal(object, str)

    def __init__(self, project: Project, settings: Preferences | None = None) -> None:
        super().__init__()
        self.project = project
        self.source_lang = project.source_lang
        self.target_lang = project.target_lang
        self.settings = settings or Preferences()
        self.tasks = TaskExecutor(self)
        self.clock = QtClock(self)
        self.engine = EngineConnection(project, self.tasks, self)
        self.session = EditorSession(project, self.clock, self.tasks)
        self.signals = EditorSignals(self.session.event_bus, self)
        self.notifications = NotificationService(self)
        self.navigation = NavigationService(self)
        show_error = self.notifications.show_error
        self.tasks.error_occurred.connect(show_error)
        self.signals.error_occurred.connect(show_error)
        self.signals.save_failed.connect(show_error)
        # Queued, because a read may fail during painting.
        self.signals.read_failed.connect(self._show_exception, Qt.ConnectionType.QueuedConnection)

    @property
    def memory(self) -> SQLiteMemory | None:
        return self.project.memory

    @property
    def state(self) -> EditorState:
        return self.session.state

    def insert_text(self, tagged_text: str) -> None:
        self.insertion_requested.emit(tagged_text)

    def replace_span(self, span: Span, text: str) -> None:
        self.replacement_requested.emit(span, text)

    def request_command(self, command: str) -> None:
        self.command_requested.emit(command)

    def invalidate_segments(self, segment_ids: Iterable[str] = ()) -> None:
        self.session.invalidate_segments(segment_ids)

    def emit_memory_changed(self) -> None:
        self.tasks.submit_write(self._record_term_changes)
        self.memory_changed.emit()

    def restart_engine(self) -> None:
        self.engine.stop_client()
        self.emit_memory_changed()

    def close(self) -> None:
        self.closing.emit()
        self.engine.stop_client()
        self.tasks.submit_write(self._record_term_changes)  # after any pending term edit
        self.tasks.close()

    def _record_term_changes(self) -> None:
        with log_and_suppress(OSError):  # the file may be read-only
            record_term_changes(self.project)

    def _show_exception(self, error: Exception) -> None:
        self.notifications.show_error(localize_error(error))
