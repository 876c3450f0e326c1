"""A dialog that runs a background task and displays its progress and errors inline."""

from collections.abc import Callable
from typing import override

from PySide6.QtWidgets import QProgressBar, QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.ui.widgets.components import create_label, set_accessible_name
from cat_tool.ui.widgets.dialogs import Dialog
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.workspace.workspace import Workspace


class TaskDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self._task: Task | None = None
        self.setWindowTitle(title)
        self.body.addWidget(create_label(title, "heading"))
        self.error_label = create_label(kind="error")
        self.progress_bar = set_accessible_name(QProgressBar(maximum=100), self.tr("Progress"))
        for widget in self.error_label, self.progress_bar:
            self.body.addWidget(widget)
            widget.hide()

    def run_task[Result](
        self, work: Callable[[ProgressCallback], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Cancel the previous task, run `work` and pass its result to `on_success`.

        A result that arrives after the dialog closes is ignored.
        """

        def finish_task(callback: Callable[[], object]) -> None:
            if self._task is task:
                self._task = None
                self.progress_bar.hide()
                callback()

        self.cancel_task()
        self.error_label.hide()
        self.progress_bar.setValue(0)
        self.progress_bar.show()
        task = self._task = self.workspace.tasks.start_task(
            self.windowTitle(),
            work,
            lambda result: finish_task(lambda: on_success(result)),
            lambda message: finish_task(lambda: self.show_error(message)),
        )
        task.progress_changed.connect(self._show_progress)

    def show_error(self, message: str) -> None:
        self.error_label.setText(message)
        self.error_label.show()

    @override
    def done(self, result: int) -> None:
        self.cancel_task()
        super().done(result)

    def _show_progress(self, stage: str, fraction: float) -> None:
        self.progress_bar.setValue(round(100 * fraction))

    def cancel_task(self) -> None:
        if self._task:
            self._task.request_cancellation()
        self._task = None
