"""The view of an open project: its pages, tab bar and command handlers."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from cat_tool.core.user_profile import get_current_user
from cat_tool.editor.state import EditorMode, SaveStatus
from cat_tool.ui.app.maintenance import MaintenanceScheduler
from cat_tool.ui.app.page_factories import import_page_factory
from cat_tool.ui.app.status_bar import EngineStatus, ProjectStatus
from cat_tool.ui.editor.effort_recorder import EffortRecorder
from cat_tool.ui.editor.effort_status import EffortStatusWidget
from cat_tool.ui.editor.page import EditorPage
from cat_tool.ui.widgets.components import create_button, create_row_layout
from cat_tool.ui.workspace.actions import ActionRegistry
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.enums import Role

if TYPE_CHECKING:
    from cat_tool.ui.memory.actions import MemoryActions
    from cat_tool.ui.projects.document_actions import DocumentActions
    from cat_tool.ui.reports.effort_page import EffortPage

_PERMANENT_TABS = "translate", "review", "memory", "effort"


class ProjectView(QWidget):
    def __init__(self, workspace: Workspace, commands: ActionRegistry) -> None:
        super().__init__()
        self.workspace = workspace
        self._commands = commands
        self.editor_page = EditorPage(workspace, commands)
        self.recorder = EffortRecorder(workspace, self.editor_page.grid.editor)
        self.job_status = ProjectStatus(workspace)
        self.engine_status = EngineStatus(workspace)
        self.effort_status = EffortStatusWidget(workspace, self.recorder)
        self._pages: dict[str, QWidget] = {
            "translate": self.editor_page,
            "review": self.editor_page,
        }
        self._toolbars: dict[QWidget, QWidget] = {self.editor_page: self.editor_page.toolbar}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.editor_page)
        self._tabs = self._create_tabs()
        self._top_bar_layout = create_row_layout(
            *self._tabs.values(), None, self.editor_page.toolbar, margin=8, spacing=2
        )
        self._toolbar: QWidget | None = self.editor_page.toolbar
        top_bar = QFrame()
        top_bar.setObjectName("top_bar")
        top_bar.setLayout(self._top_bar_layout)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(top_bar)
        layout.addWidget(self._stack, 1)

        MaintenanceScheduler(workspace)
        commands.register_handlers(self._create_handlers())
        commands.command_triggered.connect(workspace.command_triggered)
        workspace.command_requested.connect(commands.run_command)
        workspace.navigation.page_requested.connect(self.show_page)
        self.page_name = "translate"
        self.show_page("review" if workspace.project.user.role is Role.REVIEWER else "translate")
        self.editor_page.scheduler.request_missing_drafts()

    @cached_property
    def document_actions(self) -> DocumentActions:
        from cat_tool.ui.projects.document_actions import DocumentActions

        return DocumentActions(self.workspace, self.editor_page, self)

    @cached_property
    def memory_actions(self) -> MemoryActions:
        from cat_tool.ui.memory.actions import MemoryActions

        return MemoryActions(self.workspace, self)

    def get_page(self, name: str) -> QWidget:
        """Return the page `name`, creating it on first use."""
        if name not in self._pages:
            page, toolbar = import_page_factory(name)(self.workspace)
            self._pages[name] = page
            self._stack.addWidget(page)
            if toolbar:
                self._toolbars[page] = toolbar
                self._top_bar_layout.addWidget(toolbar)
                toolbar.hide()
        return self._pages[name]

    def show_page(self, name: str) -> None:
        page = self.get_page(name)
        self.page_name = name
        self._tabs[name].show()
        self._tabs[name].setChecked(True)
        if page is not self.editor_page:  # switch first, to avoid a relayout of the hidden grid
            self._stack.setCurrentWidget(page)
        self.apply_user_role()
        self._stack.setCurrentWidget(page)
        if page.focusProxy():
            page.setFocus()
        if self._toolbar:
            self._toolbar.hide()
        self._toolbar = self._toolbars.get(page)
        if self._toolbar:
            self._toolbar.show()

    def _request_page(self, name: str) -> None:
        """Import, build and show the page `name` in separate event loop iterations."""

        def build_page() -> None:
            self.get_page(name)
            call_after_save(partial(self.show_page, name))

        call_after_save = self.workspace.session.call_after_save
        if name not in self._pages:
            import_page_factory(name)
            call_after_save(build_page)
        elif self.workspace.state.save_status is not SaveStatus.SAVED:  # switch_mode would block
            call_after_save(partial(self.show_page, name))
        else:
            self.show_page(name)

    def apply_user_role(self) -> None:
        """Set the editor's mode and user; the Review page forces `Role.REVIEWER`."""
        user = get_current_user()
        if self.page_name == "review":
            self.editor_page.switch_mode(EditorMode.REVIEW, user._replace(role=Role.REVIEWER))
        else:
            self.editor_page.switch_mode(EditorMode.TRANSLATE, user)

    def close_project(self) -> None:
        self._stack.hide()
        self._commands.unregister_handlers(self._create_handlers())
        self.workspace.close()
        self.workspace.project.close()
        for widget in self.job_status, self.engine_status, self.effort_status, self:
            widget.hide()
            widget.deleteLater()
        self.workspace.deleteLater()

    def _create_tabs(self) -> dict[str, QPushButton]:
        titles = {
            "translate": self.tr("Translate"),
            "review": self.tr("Review"),
            "memory": self.tr("Memory"),
            "effort": self.tr("Effort"),
            "align": self.tr("Align"),
            "replay": self.tr("Replay"),
        }
        group, tabs = QButtonGroup(self), {}
        for name, title in titles.items():
            tab = tabs[name] = create_button(title, partial(self._request_page, name), "page")
            tab.setCheckable(True)
            group.addButton(tab)
            if name not in _PERMANENT_TABS:
                tab.hide()
        return tabs

    def _create_handlers(self) -> dict[str, Callable[[], object]]:
        """Map command names, which are stored in `window.ini`, to their handlers.

        The handlers are lambdas, so that their modules are imported on first use.
        """
        return {
            **{name: partial(self._request_page, name) for name in self._tabs},
            "add_documents": lambda: self.document_actions.add_documents(),
            "add_folder": lambda: self.document_actions.add_directory(),
            "new_version": lambda: self.document_actions.update_document(),
            "remove_document": lambda: self.document_actions.remove_document(),
            "pseudo": lambda: self.document_actions.pseudo_translate_project(),
            "remove_pseudo": lambda: self.document_actions.remove_pseudo_translation(),
            "export": lambda: self.document_actions.export_documents(),
            "export_xliff": lambda: self.document_actions.export_xliff(),
            "export_review": lambda: self.document_actions.export_review(),
            "import_review": lambda: self.document_actions.import_review(),
            "preview": lambda: self.document_actions.preview_document(),
            "show_folder": lambda: self.document_actions.open_project_directory(),
            "import_memory": lambda: self.memory_actions.import_memory(),
            "import_parallel": lambda: self.memory_actions.import_parallel_text(),
            "import_terms": lambda: self.memory_actions.import_terms(),
            "import_corpus": lambda: self.memory_actions.import_corpus(),
            "train": lambda: self.memory_actions.train_engine(),
            "draft_source": lambda: self.memory_actions.open_engine_dialog(),
            "draft_thresholds": lambda: self.memory_actions.open_thresholds_dialog(),
            "memories": lambda: self.memory_actions.open_memories_dialog(),
            "analyse": lambda: self._get_effort_page().open_quote_dialog(),
            "package": lambda: self._get_effort_page().open_package_dialog(),
            "merge": lambda: self._get_effort_page().open_merge_dialog(),
            "report": lambda: self._get_effort_page().open_report_dialog(),
            "rate": lambda: self._get_effort_page().open_rating_dialog(),
            "score": lambda: self._get_effort_page().open_score_dialog(),
            "check": self._run_checks,
            "pause": self.effort_status.toggle_pause,
        }

    def _get_effort_page(self) -> EffortPage:
        self.workspace.session.wait_until_saved()
        return cast("EffortPage", self.get_page("effort"))

    def _run_checks(self) -> None:
        if not self.editor_page.isVisible():
            self.show_page("translate")
        self.editor_page.run_checks()
