"""Handlers of the commands that add, update, remove and export documents."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.filters.registry import list_extensions
from cat_tool.services.editing import pseudo_translation
from cat_tool.services.exchange import client_review, document_export
from cat_tool.services.exchange.export_targets import SegmentExportError
from cat_tool.services.projects import document_updates
from cat_tool.ui.editor.page import EditorPage
from cat_tool.ui.projects.export_dialog import EXPORT_DIRECTORY_KEY, ExportDialog
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.banner import RecoveryAction
from cat_tool.ui.widgets.dialogs import open_path_externally
from cat_tool.ui.widgets.encodings import wrap_with_encoding_prompt
from cat_tool.ui.widgets.localization import localize_error, localize_message
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.records.project import DocumentInfo


class DocumentActions(QObject):
    """Runs the document commands of an open project as background tasks."""

    def __init__(self, workspace: Workspace, page: EditorPage, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._project = workspace.project
        self._page = page
        self._parent = parent

    def add_documents(self) -> None:
        self.add_paths(
            dialogs.choose_files(self._parent, self.tr("Add documents"), self._get_name_filter())
        )

    def add_directory(self) -> None:
        if directory := dialogs.choose_directory(self._parent, self.tr("Add a folder")):
            self.add_paths([directory])

    def add_paths(self, paths: list[Path]) -> None:
        if paths:
            work = wrap_with_encoding_prompt(
                self._parent, partial(document_updates.add_documents, self._project, paths)
            )
            self._start_modification(
                self.tr("Adding documents"), work, lambda _: self.tr("Documents added")
            )

    def update_document(self) -> None:
        if not (document := self._get_current_document()):
            return
        title = self.tr("New version of {}").format(document.name)
        if path := dialogs.choose_file(self._parent, title, self._get_name_filter()):
            update = partial(document_updates.update_document, self._project, document.id, path)
            work = wrap_with_encoding_prompt(
                self._parent, lambda encoding, progress: update(progress, encoding)
            )
            self._start_modification(title, work, str)

    def remove_document(self) -> None:
        if document := self._get_current_document():
            title = self.tr("Remove {}?").format(document.name)
            text = self.tr("Its translations leave the project. The memory keeps what it learned.")
            if dialogs.ask_confirmation(self._parent, title, text, self.tr("Remove")):
                self._start_modification(
                    self.tr("Removing"),
                    lambda _: document_updates.remove_document(self._project, document.id),
                    lambda _: self.tr("Removed {}").format(document.name),
                )

    def pseudo_translate_project(self) -> None:
        self._start_modification(
            self.tr("Pseudo-translating"),
            lambda _: pseudo_translation.apply_pseudo_translation(self._project),
            lambda _: self.tr("Every segment now has its source in capitals. Export to try it."),
            RecoveryAction(
                self.tr("Remove the pseudo-translation"), self.remove_pseudo_translation
            ),
        )

    def remove_pseudo_translation(self) -> None:
        self._start_modification(
            self.tr("Removing the pseudo-translation"),
            lambda _: pseudo_translation.remove_pseudo_translation(self._project),
            lambda _: self.tr("The pseudo-translation is gone"),
        )

    def import_review(self) -> None:
        title, name_filter = (
            self.tr("Import the client's review"),
            dialogs.format_name_filter("Word", [".docx"]),
        )
        if path := dialogs.choose_file(self._parent, title, name_filter):
            self._start_modification(
                title, lambda _: client_review.import_review(self._project, path), str
            )

    def export_documents(self) -> None:
        self._workspace.session.call_after_save(self._open_export_dialog)

    def _open_export_dialog(self) -> None:
        dialog = ExportDialog(self._workspace, self._parent)
        dialog.accepted.connect(
            lambda: self._export_documents_to_directory(
                dialog.output_directory, dialog.has_unconfirmed_segments
            )
        )
        dialog.open()

    def _export_documents_to_directory(self, directory: Path, allow_unfinished: bool) -> None:
        warnings: list[str] = []

        def write_documents(progress: ProgressCallback) -> list[Path]:
            paths = document_export.export_documents(
                self._project, directory, allow_unfinished, progress, warnings.append
            )
            self._project.local_settings.set_value(EXPORT_DIRECTORY_KEY, str(directory))
            return paths

        self._start_export(write_documents, lambda paths: self._report_export(paths, warnings))

    def export_xliff(self) -> None:
        self._export_file(self.tr("Export as XLIFF"), ".xlf", document_export.export_xliff)

    def export_review(self) -> None:
        title = self.tr("Export a table for the client's review")
        self._export_file(title, self.tr(" for review") + ".docx", client_review.export_review)

    def preview_document(self) -> None:
        if document := self._get_current_document():
            self._start_export(
                lambda _: document_export.preview_document(self._project, document.id),
                open_path_externally,
            )

    def open_project_directory(self) -> None:
        open_path_externally(self._project.path.resolve().parent)

    def _get_name_filter(self) -> str:
        return dialogs.format_name_filter(self.tr("Documents"), list_extensions())

    def _get_current_document(self) -> DocumentInfo | None:
        document_infos = self._project.list_documents()
        return next(
            (
                document
                for document in document_infos
                if document.last_number >= self._workspace.state.cursor_number
            ),
            None,
        )

    def _start_modification[Result](
        self,
        title: str,
        work: Callable[[ProgressCallback], Result],
        format_result: Callable[[Result], str],
        action: RecoveryAction | None = None,
    ) -> None:
        """Save pending edits, then run `work` as a task with editing suspended."""

        def show_result(result: Result) -> None:
            self._workspace.invalidate_segments()
            self._workspace.emit_memory_changed()
            self._page.filter_bar.reload_documents()
            self._workspace.notifications.show_result(format_result(result), action)

        self._workspace.session.wait_until_saved()
        task = self._workspace.tasks.start_task(title, work, show_result, confirm_on_close=True)
        task.finished.connect(self._workspace.session.suspend_editing())

    def _export_file(self, title: str, suffix: str, export: Callable[..., None]) -> None:
        if path := dialogs.choose_output_file(self._parent, title, self._project.name + suffix):
            self._start_export(
                lambda _: export(self._project, path), lambda _: self._report_export([path])
            )

    def _start_export[Result](
        self, work: Callable[[ProgressCallback], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Run `work` after pending edits are saved, and pass its result to `on_success`.

        A `SegmentExportError` is shown with a button that navigates to the segment.
        """

        def try_export(progress: ProgressCallback) -> Result | SegmentExportError:
            try:
                return work(progress)
            except SegmentExportError as error:
                return error

        def handle_outcome(outcome: Result | SegmentExportError) -> None:
            if isinstance(outcome, SegmentExportError):
                title = self.tr("Go to segment {}").format(outcome.number)
                action = RecoveryAction(title, partial(self._page.go_to_number, outcome.number))
                self._workspace.notifications.show_error(localize_error(outcome), action)
            else:
                on_success(outcome)

        start = self._workspace.tasks.start_task
        self._workspace.session.call_after_save(
            partial(start, self.tr("Exporting"), try_export, handle_outcome, confirm_on_close=True)
        )

    def _report_export(self, paths: list[Path], warnings: Sequence[str] = ()) -> None:
        directory = min((path.parent for path in paths), key=lambda candidate: len(candidate.parts))
        count_summary = self.tr("Exported {} documents to {}").format(len(paths), directory)
        summary = self.tr("Exported {}").format(paths[0]) if len(paths) == 1 else count_summary
        self._workspace.notifications.show_result(
            "\n".join([summary, *map(localize_message, warnings)]),
            RecoveryAction(self.tr("Show the folder"), partial(open_path_externally, directory)),
        )
