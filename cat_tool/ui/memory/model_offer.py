"""Proposes a neural model for a language pair, and installs it only on a click."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QCheckBox, QProgressBar, QVBoxLayout, QWidget

from cat_tool.core.errors import UserError
from cat_tool.drafting.engines.ctranslate2.model_catalog import (
    CatalogEntry,
    find_next_entry,
    list_catalog_entries,
)
from cat_tool.drafting.engines.ctranslate2.models import NeuralModel, find_model
from cat_tool.drafting.subprocess_runner import run_in_subprocess
from cat_tool.services.training import model_installation
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.tasks import Task, TaskExecutor

_COMMAND_LINE_HINT = re.compile(r" \(--[^)]*\)")


def remove_command_line_hints(message: str) -> str:
    return _COMMAND_LINE_HINT.sub("", message)


def describe_entry(entry: CatalogEntry) -> str:
    template = QCoreApplication.translate("ModelOffer", "{} (about {} MB, {} licence)")
    return template.format(entry.name, entry.megabytes, entry.license)


def choose_model_file(parent: QWidget) -> Path | None:
    """Prompt for a model archive, or for any file in a model directory."""
    name_filter = dialogs.format_name_filter(
        QCoreApplication.translate("ModelOffer", "OPUS-MT, Argos and CTranslate2 models"),
        model_installation.MODEL_FILE_SUFFIXES,
    )
    title = QCoreApplication.translate("ModelOffer", "Choose a model")
    return dialogs.choose_file(parent, title, name_filter)


class ModelOffer(QWidget):
    installation_finished = Signal(bool)  # False if it failed or was cancelled

    def __init__(self, tasks: TaskExecutor) -> None:
        super().__init__()
        self.setObjectName("transparent")
        self._tasks = tasks
        self._languages: tuple[str, str] | None = None
        self._entry: CatalogEntry | None = None
        self._alternative: CatalogEntry | None = None  # offered after `_entry` has failed
        self._model: NeuralModel | None = None
        self._task: Task | None = None
        self._has_downloaded = False  # whether the last installation was a download
        self.description = create_label()
        self.use_model = QCheckBox()
        self.use_model.setChecked(True)
        self.error_label = create_label(kind="error")
        self.alternative_label = create_label()
        self.progress_label = create_label(kind="muted", word_wrap=False)
        self.progress_bar = set_accessible_name(QProgressBar(maximum=100), self.tr("Progress"))
        self.download_button = create_button("", self._download_entry)
        self.alternative_button = create_button(
            self.tr("Download that one"), self._download_alternative
        )
        self.file_button = create_button(self.tr("Use a model file…"), self._choose_file, "link")
        self.cancel_button = create_button(self.tr("Stop"), self.cancel_installation)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 6)
        for widget in self.description, self.use_model, self.error_label, self.alternative_label:
            layout.addWidget(widget)
        layout.addLayout(
            create_row_layout(self.alternative_button, self.download_button, self.file_button, None)
        )
        layout.addLayout(
            create_row_layout(self.progress_bar, self.progress_label, self.cancel_button)
        )
        self._update_widgets()

    @property
    def is_installing(self) -> bool:
        return self._task is not None

    def get_selected_model(self) -> Path | None:
        return self._model.directory if self._model and self.use_model.isChecked() else None

    def set_languages(self, languages: tuple[str, str] | None) -> None:
        """Propose a model for `languages`, or no model if `languages` is None.

        Changing `languages` cancels a running download.
        """
        if languages == self._languages:
            return
        self.cancel_installation()
        self._tasks.cancel_pending(self)
        self._languages = languages
        self._model = self._alternative = None
        self._entry = next(iter(list_catalog_entries(*languages)), None) if languages else None
        self.error_label.clear()
        self._update_widgets()
        if languages:
            self._tasks.submit_lookup(
                self, partial(_find_installed_model, *languages), self._set_model
            )

    def cancel_installation(self) -> None:
        if self._task:
            self._task.discard_result()
            self._finish_installation(False)

    def _download_entry(self) -> None:
        if self._entry and self._languages:
            alternative = find_next_entry(self._entry.name, *self._languages)
            self._start_installation(
                model_installation.download_model, self._entry.name, alternative
            )

    def _download_alternative(self) -> None:
        self._entry = self._alternative
        self._download_entry()

    def _choose_file(self) -> None:
        if path := choose_model_file(self):
            self._start_installation(model_installation.add_model, path, self._alternative)

    def _start_installation(
        self, job: Callable[..., Path], origin: Path | str, alternative: CatalogEntry | None
    ) -> None:
        """Run `job` in a subprocess; if it fails, offer `alternative`."""
        if self._task or not (languages := self._languages):
            return

        def handle_success(model: NeuralModel) -> None:
            self._model = model
            self.use_model.setChecked(True)
            self._finish_installation(True)

        def handle_error(message: str) -> None:
            if not task.is_abandoned:
                self.error_label.setText(remove_command_line_hints(message))
                self._alternative = alternative
                self._finish_installation(False)

        self._tasks.cancel_pending(self)
        task = self._task = self._tasks.start_task(
            self.tr("Adding a model"),
            lambda progress: find_model(
                str(run_in_subprocess(partial(job, origin, *languages), progress)), *languages
            ),
            handle_success,
            handle_error,
        )
        task.progress_changed.connect(self._show_progress)
        self.destroyed.connect(task.discard_result)
        self._alternative = None
        self._has_downloaded = job is model_installation.download_model
        self.error_label.clear()
        self._show_progress("", 0)
        self._update_widgets()

    def _finish_installation(self, succeeded: bool) -> None:
        self._task = None
        self._update_widgets()
        self.installation_finished.emit(succeeded)

    def _set_model(self, model: NeuralModel | None) -> None:
        self._model = model
        self._update_widgets()

    def _show_progress(self, stage: str, fraction: float) -> None:
        self.progress_label.setText(stage)
        self.progress_bar.setValue(round(100 * fraction))

    def _update_widgets(self) -> None:
        if self._model:
            text = self.tr("Draft with the neural model {}, which is on this computer")
            self.use_model.setText(text.format(self._model.name).replace("&", "&&"))
        elif self._entry:
            text = self.tr(
                "Draft with a free neural model: {}. It is downloaded once and runs on this "
                "computer; none of your text is sent."
            )
            self.description.setText(text.format(describe_entry(self._entry)))
        else:
            self.description.setText(self.tr("No neural model is listed for these languages."))
        if self._alternative:
            text = self.tr("Another model for these languages is {}.")
            self.alternative_label.setText(text.format(describe_entry(self._alternative)))
        has_error = bool(self.error_label.text())
        self.download_button.setText(
            self.tr("Try again")
            if has_error and self._has_downloaded
            else self.tr("Download the model")
        )
        needs_model = bool(self._languages and not self._model)
        is_idle = needs_model and not self._task
        self.description.setVisible(needs_model)
        self.use_model.setVisible(bool(self._model))
        self.error_label.setVisible(has_error)
        self.download_button.setVisible(is_idle and bool(self._entry))
        self.file_button.setVisible(is_idle)
        for widget in self.alternative_label, self.alternative_button:
            widget.setVisible(bool(self._alternative))
        for progress_widget in self.progress_bar, self.progress_label, self.cancel_button:
            progress_widget.setVisible(self.is_installing)


def _find_installed_model(source_lang: str, target_lang: str) -> NeuralModel | None:
    with suppress(UserError):
        return find_model("", source_lang, target_lang)
    return None
