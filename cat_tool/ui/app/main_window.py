"""The main window: opens and closes projects and owns the application-wide services."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, override

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX, Project, open_project
from cat_tool.ui.app.project_view import ProjectView
from cat_tool.ui.app.recovery import RecoveryController
from cat_tool.ui.app.settings_actions import SettingsActions, apply_scheme
from cat_tool.ui.app.start_page import StartPage
from cat_tool.ui.app.status_bar import StatusBar
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.banner import Banner, RecoveryAction
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.preferences import Preferences
from cat_tool.ui.widgets.tasks import TaskExecutor
from cat_tool.ui.workspace.actions import ActionRegistry
from cat_tool.ui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cat_tool.ui.projects.new_project_page import NewProjectPage

_TITLE = "cat-tool"
_DEFAULT_SIZE = QSize(1440, 860)
_IS_GLOSSARY_BY_SUFFIX = {".tmx": False, ".tbx": True}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Preferences()
        apply_scheme(self.settings.scheme)
        self.tasks = TaskExecutor(self)
        self.commands = ActionRegistry(self, self.settings)
        self.view: ProjectView | None = None
        self.new_project_page: NewProjectPage | None = None
        self.status_bar = StatusBar()
        self.error_banner = Banner("error")
        self.info_banner = Banner()
        self._settings_actions = SettingsActions(self, self.settings, self.commands, self.tasks)
        self._settings_actions.style_changed.connect(self._apply_font_size)
        self._settings_actions.user_changed.connect(self._apply_user)
        self._recovery = RecoveryController(self, parent=self)
        self.start_page = StartPage(self.settings, self.commands)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start_page)
        self._build_layout()
        self.tasks.task_started.connect(self.status_bar.show_task)
        self.tasks.error_occurred.connect(self.show_error)
        self.start_page.project_selected.connect(self.open_project)
        self.commands.register_handlers(
            {
                "new": self._prompt_for_documents,
                "open": self._prompt_for_project,
                "demo": self.open_demo,
                "quit": self.close,
            }
        )

    def _build_layout(self) -> None:
        self.setCentralWidget(central_widget := QWidget())
        layout = QVBoxLayout(central_widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.error_banner)
        layout.addWidget(self.info_banner)
        layout.addWidget(self._stack, 1)
        self.setStatusBar(self.status_bar)
        self.setWindowTitle(_TITLE)
        self.setAcceptDrops(True)
        geometry = self.settings.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(self.screen().availableSize().boundedTo(_DEFAULT_SIZE))

    def _apply_font_size(self) -> None:
        if self.view:
            self.view.editor_page.set_font_size(self.settings.font_size)

    def _apply_user(self) -> None:
        if self.view:
            self.view.apply_user_role()

    def show_error(self, text: str, action: RecoveryAction | None = None) -> None:
        self.error_banner.show_message(text, action or self._recovery.get_save_recovery_action())

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open the first of `paths` if it is a project file; otherwise add `paths` to a project.

        Without an open project, they are added to a new one. Otherwise memory and glossary files
        are imported, and documents are added after a confirmation prompt.
        """
        first_path, view = paths[0], self.view
        if first_path.suffix.lower() == PROJECT_SUFFIX:
            self.open_project(first_path)
        elif view is None or self.new_project_page:
            self.show_new_project_page().add_paths(paths)
        elif first_path.suffix.lower() in _IS_GLOSSARY_BY_SUFFIX:
            for path in paths:
                view.memory_actions.import_file(
                    path, _IS_GLOSSARY_BY_SUFFIX.get(path.suffix.lower(), False)
                )
        else:
            question = self.tr("Add to {}?").format(view.workspace.project.name)
            names = ", ".join(path.name for path in paths[:10])
            if dialogs.ask_confirmation(self, question, names, self.tr("Add")):
                view.document_actions.add_paths(list(paths))

    def open_project(self, path: Path, on_opened: Callable[[], object] | None = None) -> None:
        def handle_project_opened(project: Project) -> None:
            self._show_project(project)
            if on_opened:
                on_opened()

        if self.view and self.view.workspace.project.path.resolve() == path.resolve():
            return
        title, on_error = self.tr("Opening"), partial(self._recovery.show_open_error, path)
        if not any(task.title == title for task in self.tasks.running_tasks):
            self.tasks.start_task(
                title, lambda _: open_project(path, exclusive=True), handle_project_opened, on_error
            )

    def open_demo(self) -> None:
        from cat_tool.services.projects.demo import create_demo

        self.tasks.start_task(
            self.tr("Copying the sample"), lambda _: create_demo(), self.open_project
        )

    def show_new_project_page(self) -> NewProjectPage:
        from cat_tool.ui.projects.new_project_page import NewProjectPage

        if self.new_project_page is None:
            self.new_project_page = NewProjectPage(self.settings, self.tasks)
            self.new_project_page.project_created.connect(self._open_created_project)
            self.new_project_page.cancelled.connect(self._close_new_project_page)
            self._stack.addWidget(self.new_project_page)
        self._stack.setCurrentWidget(self.new_project_page)
        return self.new_project_page

    def _open_created_project(self, path: Path, first_command: str) -> None:
        self.open_project(path, partial(self.commands.run_command, first_command))

    def close_project(self, discard_unsaved: bool = False) -> bool:
        """Close the open project; return `False` if the user cancels at a confirmation prompt."""
        if self.view:
            if not discard_unsaved and not self._recovery.confirm_close():
                return False
            view, self.view = self.view, None
            view.close_project()
            self.commands.unregister_handlers(self._create_project_handlers())
            self.setWindowTitle(_TITLE)
            self.status_bar.show_status("")
        self.error_banner.hide()
        self.info_banner.hide()
        self._close_new_project_page()
        return True

    def _show_project(self, project: Project) -> None:
        if not self.close_project():
            project.close()
            return
        workspace = Workspace(project, self.settings)
        if project.memory:
            workspace.engine.start_client()  # loads while the page is built
        workspace.tasks.task_started.connect(self.status_bar.show_task)
        workspace.notifications.status_posted.connect(self.status_bar.show_status)
        workspace.notifications.result_posted.connect(self.info_banner.show_message)
        workspace.notifications.error_posted.connect(self.show_error)
        workspace.signals.save_recovered.connect(self.error_banner.hide)
        view = self.view = ProjectView(workspace, self.commands)
        self.status_bar.left_layout.addWidget(view.job_status)
        self.status_bar.right_layout.addWidget(view.engine_status)
        self.status_bar.right_layout.addWidget(view.effort_status)
        self.commands.register_handlers(self._create_project_handlers())
        self.setWindowTitle(f"{project.name} – {_TITLE}")
        self._show_opening_message(project)
        self._stack.addWidget(view)
        self._stack.setCurrentWidget(view)
        self.settings.add_recent_project(project.path)

    def _show_opening_message(self, project: Project) -> None:
        from cat_tool.services.projects.demo import get_demo_hint

        if project.memory is None:
            action = RecoveryAction(
                self.tr("Choose a memory…"), partial(self.commands.run_command, "memories")
            )
            self.error_banner.show_message(localize_message(project.warning_message or ""), action)
        elif message := project.warning_message or get_demo_hint(project):
            self.info_banner.show_message(localize_message(message))

    def _create_project_handlers(self) -> dict[str, Callable[[], object]]:
        return {"close": self.close_project, **self._recovery.create_handlers()}

    def _close_new_project_page(self) -> None:
        self._stack.setCurrentWidget(self.view or self.start_page)
        if self.new_project_page:
            self.new_project_page.deleteLater()
            self.new_project_page = None

    def _prompt_for_documents(self) -> None:
        page = self.show_new_project_page()
        page.add_paths([])
        if not page.files:
            page.add_files()

    def _prompt_for_project(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Projects"), [PROJECT_SUFFIX])
        start_directory = (
            self.settings.recent_projects[0].parent if self.settings.recent_projects else None
        )
        if path := dialogs.choose_file(
            self, self.tr("Open a project"), name_filter, start_directory
        ):
            self.open_paths([path])

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:  # deferred, because the drag source blocks until this handler returns
            QTimer.singleShot(0, self, partial(self.open_paths, paths))

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        if self.close_project():
            self.tasks.close()
            self.settings.setValue("geometry", self.saveGeometry())
            self.settings.sync()
        else:
            event.ignore()
