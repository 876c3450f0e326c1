"""Handlers of the commands that import into a memory or configure the MT engine."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.filters.entries import ImportOptions
from cat_tool.filters.imports import TERM_SUFFIXES, UNIT_SUFFIXES
from cat_tool.services.memories import memory_operations
from cat_tool.ui.memory.corpus_dialog import choose_corpus
from cat_tool.ui.memory.draft_thresholds_dialog import DraftThresholdsDialog
from cat_tool.ui.memory.engine_settings_dialog import EngineSettingsDialog
from cat_tool.ui.memory.import_dialog import ImportDialog
from cat_tool.ui.memory.memories_dialog import MemoriesDialog
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.banner import RecoveryAction
from cat_tool.ui.widgets.encodings import wrap_with_encoding_prompt
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.memory.protocols import WritableMemory
from translations_db.memory.store import SQLiteMemory


class MemoryActions(QObject):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._parent = parent

    def open_memories_dialog(self) -> None:
        MemoriesDialog(self._workspace, self._parent).open()

    def open_engine_dialog(self) -> None:
        if self._require_memory():
            EngineSettingsDialog(self._workspace, self._parent).exec()

    def open_thresholds_dialog(self) -> None:
        DraftThresholdsDialog(self._workspace, self._parent).exec()

    def train_engine(self) -> None:
        if self._require_memory():
            engine = self._workspace.engine
            engine.watch_request(engine.client.train())

    def import_memory(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Translation memories"), UNIT_SUFFIXES)
        for path in self._choose_files(self.tr("Import a translation memory"), name_filter):
            self.import_file(path)

    def import_terms(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Glossaries"), TERM_SUFFIXES)
        for path in self._choose_files(self.tr("Import a glossary"), name_filter):
            self.import_file(path, is_glossary=True)

    def import_parallel_text(self) -> None:
        if not (memory := self._require_memory()):
            return
        source = dialogs.choose_file(self._parent, self.tr("The source text, one segment a line"))
        target = source and dialogs.choose_file(self._parent, self.tr("Its translation"))
        if source and target:
            job = partial(memory_operations.import_parallel_text, memory, source, target)
            self._import_text(memory, source, job)

    def import_corpus(self) -> None:
        if (memory := self._require_memory()) and (path := choose_corpus(self._parent)):
            job = partial(memory_operations.import_units, memory, [path], background=True)
            self._import_text(memory, path, job)

    def import_file(self, path: Path, is_glossary: bool = False) -> None:
        if not (memory := self._require_memory()):
            return
        languages = memory.source_lang, memory.target_lang
        dialog = ImportDialog(path, *languages, is_glossary=is_glossary, parent=self._parent)

        def start_import() -> None:
            arguments = memory, [path], dialog.get_options()
            if is_glossary:
                self._start_import(path, partial(memory_operations.import_terms, *arguments))
            else:
                self._start_import(
                    path,
                    partial(
                        memory_operations.import_units, *arguments, dialog.is_background_corpus()
                    ),
                )

        dialog.accepted.connect(start_import)
        dialog.exec()

    def _choose_files(self, title: str, name_filter: str) -> list[Path]:
        return (
            dialogs.choose_files(self._parent, title, name_filter) if self._require_memory() else []
        )

    def _import_text(self, memory: WritableMemory, path: Path, job: Callable[..., object]) -> None:
        """Run `job` without a preview dialog, prompting for the encoding if it is ambiguous."""

        def run_job(encoding: str | None, progress: ProgressCallback) -> object:
            return job(
                ImportOptions(memory.source_lang, memory.target_lang, encoding), progress=progress
            )

        self._start_import(path, wrap_with_encoding_prompt(self._parent, run_job))

    def _start_import(self, path: Path, work: Callable[[ProgressCallback], object]) -> None:
        def show_summary(summary: object) -> None:
            self._workspace.notifications.show_result(
                f"{path.name}: {localize_message(str(summary))}"
            )
            self._workspace.emit_memory_changed()

        self._workspace.tasks.start_task(
            self.tr("Importing {}").format(path.name), work, show_summary, confirm_on_close=True
        )

    def _require_memory(self) -> SQLiteMemory | None:
        """Return the project's memory, or show an error and return `None` if it is missing."""
        if self._workspace.memory is None:
            action = RecoveryAction(self.tr("Choose a memory…"), self.open_memories_dialog)
            self._workspace.notifications.show_error(
                self.tr("This project's memory is missing."), action
            )
        return self._workspace.memory
