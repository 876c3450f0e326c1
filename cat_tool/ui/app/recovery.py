"""Recovery from read and write failures: saving a copy, or restoring a backup."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from cat_tool.editor.state import SaveStatus
from cat_tool.services.editing.save_as import save_project_as
from cat_tool.services.projects import backups
from cat_tool.services.projects.memory_link import get_linked_directory
from cat_tool.ui.app.project_view import ProjectView
from cat_tool.ui.projects.backups_dialog import BackupsDialog, format_backup_time
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.banner import Banner, RecoveryAction
from cat_tool.ui.widgets.components import create_button
from cat_tool.ui.widgets.tasks import TaskExecutor
from cat_tool.ui.workspace.actions import CommandHandlers

_DISCARD_RESULT = 2  # a dialog result other than Accepted and Rejected


class ProjectHost(Protocol):
    """The part of the main window that recovery uses."""

    view: ProjectView | None
    tasks: TaskExecutor
    error_banner: Banner
    info_banner: Banner

    def open_project(self, path: Path, on_opened: Callable[[], object] | None = None) -> None: ...

    def close_project(self, discard_unsaved: bool = False) -> bool: ...


class RecoveryController(QObject):
    def __init__(self, window: ProjectHost, parent: QWidget) -> None:
        super().__init__(parent)
        self._dialog_parent = parent
        self._window = window

    def create_handlers(self) -> CommandHandlers:
        handlers: dict[str, Callable[[ProjectView], None]] = {
            "save_elsewhere": self._save_copy,
            "restore_project": self._restore_project,
            "restore_memory": self._restore_memory,
        }
        return {name: partial(self._call_with_view, handler) for name, handler in handlers.items()}

    def get_save_recovery_action(self) -> RecoveryAction | None:
        view = self._window.view
        if view and view.workspace.state.save_status is SaveStatus.FAILED:
            return RecoveryAction(self.tr("Save elsewhere…"), partial(self._save_copy, view))
        return None

    def confirm_close(self) -> bool:
        """Return whether the project may close, prompting about running tasks and unsaved text."""
        if not (view := self._window.view):
            return True
        running_titles = [
            task.title for task in view.workspace.tasks.running_tasks if task.confirm_on_close
        ]
        title, accept_text = self.tr("Close before this is done?"), self.tr("Stop and close")
        if running_titles and not dialogs.ask_confirmation(
            self._dialog_parent, title, "\n".join(running_titles), accept_text
        ):
            return False
        session = view.workspace.session
        if not (unsaved_targets := session.save_before_closing()):
            return True
        text = self.tr("Segments whose text could not be written to {}: {}.")
        message = text.format(view.workspace.project.path, len(unsaved_targets))
        dialog = dialogs.PromptDialog(
            self._dialog_parent, self.tr("Some text is not saved"), message
        )
        discard_button = create_button(
            self.tr("Discard it"), partial(dialog.done, _DISCARD_RESULT), "danger"
        )
        button_box = dialog.add_buttons(self.tr("Save elsewhere…"))
        button_box.addButton(discard_button, QDialogButtonBox.ButtonRole.DestructiveRole)
        result = dialog.exec()
        if result == dialog.DialogCode.Accepted:
            self._save_copy(view)
        return result == _DISCARD_RESULT

    def show_open_error(self, path: Path, message: str) -> None:
        action = RecoveryAction(
            self.tr("Restore a backup…"), partial(self._restore_backup, path, path)
        )
        self._window.error_banner.show_message(
            message, action if backups.list_backups(path) else None
        )

    def _call_with_view(self, handler: Callable[[ProjectView], None]) -> None:
        if self._window.view:
            handler(self._window.view)

    def _save_copy(self, view: ProjectView) -> None:
        project, window = view.workspace.project, self._window
        title = self.tr("Continue in a copy elsewhere")
        if not (path := dialogs.choose_output_file(self._dialog_parent, title, project.path.name)):
            return
        view.workspace.session.wait_until_saved()
        unsaved_targets = view.workspace.session.store.get_unsaved_targets()

        def switch_to_copy(copy_path: Path) -> None:
            window.close_project(discard_unsaved=True)
            window.open_project(copy_path)

        save = partial(save_project_as, project, path, unsaved_targets)
        task = view.workspace.tasks.start_task(self.tr("Copying"), lambda _: save(), switch_to_copy)
        # Text typed during the copy would be in neither file.
        task.finished.connect(view.workspace.session.suspend_editing())

    def _restore_project(self, view: ProjectView) -> None:
        self._restore_backup(view.workspace.project.path, view.workspace.project.path)

    def _restore_memory(self, view: ProjectView) -> None:
        project = view.workspace.project
        if (
            directory := project.memory.directory
            if project.memory
            else get_linked_directory(project.local_settings)
        ):
            self._restore_backup(directory, project.path)

    def _restore_backup(self, path: Path, project_path: Path) -> None:
        window = self._window
        if not (available_backups := backups.list_backups(path)):
            window.info_banner.show_message(self.tr("{} has no backup yet.").format(path.name))
            return
        dialog = BackupsDialog(path.name, available_backups, window.tasks, self._dialog_parent)
        selected: list[backups.Backup] = []
        dialog.accepted.connect(lambda: selected.append(dialog.get_selected_backup()))
        dialog.exec()
        client = window.view and window.view.workspace.engine.running_client
        if not selected or not window.close_project():
            return

        def restore_file(_: object) -> Path | None:
            if client:
                client.close(wait=True)  # its process has the memory open
            return backups.restore_backup(selected[0], path)

        def reopen_project(replaced_path: Path | None) -> None:
            window.open_project(
                project_path, partial(self._report_restoration, path, selected[0], replaced_path)
            )

        window.tasks.start_task(self.tr("Restoring"), restore_file, reopen_project)

    def _report_restoration(
        self, path: Path, backup: backups.Backup, replaced_path: Path | None
    ) -> None:
        message = self.tr("{} is now as it was on {}.").format(
            path.name, format_backup_time(backup)
        )
        action = None
        if replaced_path:
            message = self.tr("{} The file that it replaced is kept as {}").format(
                message, replaced_path
            )
            action = RecoveryAction(
                self.tr("Show the folder"),
                partial(dialogs.open_path_externally, replaced_path.parent),
            )
        self._window.info_banner.show_message(message, action)
