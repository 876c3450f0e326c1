"""The connection to the engine process. Results and states arrive on the main thread."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QObject, Signal

from cat_tool.drafting.client import DraftClient
from cat_tool.drafting.messages import EngineState
from cat_tool.services.editing.project_drafts import get_pipeline_setup
from cat_tool.services.projects.lifecycle import Project
from cat_tool.ui.widgets.tasks import ErrorCallback, MainThreadDispatcher, TaskExecutor


class EngineConnection(QObject):
    state_changed = Signal(object)

    def __init__(self, project: Project, tasks: TaskExecutor, parent: QObject) -> None:
        super().__init__(parent)
        self.state: EngineState | None = None
        self._project = project
        self._tasks = tasks
        self._connection: tuple[DraftClient, MainThreadDispatcher] | None = None

    @property
    def client(self) -> DraftClient:
        return self.start_client()

    def start_client(self) -> DraftClient:
        """Start the client if needed and return it. Requires the project's memory."""
        if self._connection is None:
            dispatcher = MainThreadDispatcher(self)
            client = DraftClient(
                get_pipeline_setup(self._project),
                lambda state: dispatcher.post_callback(partial(self._set_state, state)),
            )
            self._connection = client, dispatcher
        return self._connection[0]

    @property
    def running_client(self) -> DraftClient | None:
        return self._connection[0] if self._connection else None

    def watch_request[Result](
        self,
        request: Future[Result],
        on_success: Callable[[Result], object] | None = None,
        key: Hashable = None,
        on_error: ErrorCallback | None = None,
    ) -> None:
        """Pass the result of `request` to `on_success`, unless a newer request reuses `key`."""
        self._tasks.watch_future(request, on_success, key, on_error)

    def stop_client(self) -> None:
        if self._connection:
            client, dispatcher = self._connection
            dispatcher.close()
            client.close()
        self._connection = self.state = None

    def _set_state(self, state: EngineState) -> None:
        self.state = state
        self.state_changed.emit(state)
