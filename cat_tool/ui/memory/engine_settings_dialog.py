"""The dialog that selects a project's MT engine and installs its model or dictionary."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import override

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from cat_tool.drafting.engine_api import EngineFactory
from cat_tool.drafting.engines.ctranslate2.model_catalog import find_catalog_entry, find_next_entry
from cat_tool.drafting.registry import get_factory, list_factories
from cat_tool.drafting.settings import EngineSelection, list_option_names
from cat_tool.drafting.subprocess_runner import run_in_subprocess
from cat_tool.services.editing.project_drafts import (
    get_engine_choice,
    set_engine_choice,
    validate_engine_choice,
)
from cat_tool.services.training import model_installation
from cat_tool.ui.memory.llm_settings_form import LLMSettingsForm
from cat_tool.ui.memory.model_offer import (
    choose_model_file,
    describe_entry,
    remove_command_line_hints,
)
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
    set_style_kind,
)
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace


class EngineSettingsDialog(TaskDialog):
    """The engine selection dialog, which can be accepted only after an availability check
    passes.
    """

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Draft source"))
        self.resize(640, 600)
        self.settings = get_engine_choice(workspace.project)
        self._validated_settings: EngineSelection | None = None
        self._languages = workspace.source_lang, workspace.target_lang
        self._downloading_name = ""
        self._proposed_name = model_installation.suggest_model_name(*self._languages)
        description = self.tr(
            "It drafts what the memory has no match for. The built-in sources work on this "
            "computer alone, and every source learns from your corrections."
        )
        self.body.addWidget(create_label(description))
        self.engine_buttons: dict[str, QRadioButton] = {}
        factories = {factory.engine_id: factory for factory in list_factories()}
        # A selected plug-in that is no longer installed stays listed, with its error.
        factories.setdefault(self.settings.engine_id, get_factory(self.settings.engine_id))
        engine_list = QWidget()
        engine_list.setObjectName("transparent")
        self._engine_layout = QVBoxLayout(engine_list)
        self._engine_layout.setContentsMargins(0, 0, 0, 0)
        for factory in factories.values():
            self._add_engine_button(factory)
        self._engine_layout.addStretch()
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setWidget(engine_list)
        self.body.addWidget(scroll_area, 1)
        self.option_fields: dict[str, QLineEdit] = {}
        self._option_form = QFormLayout()
        self.body.addLayout(self._option_form)
        self.llm_form = LLMSettingsForm(workspace)
        self.llm_form.server_changed.connect(
            lambda: self._set_settings(replace(self.settings, options=self.llm_form.get_options()))
        )
        self.body.addWidget(self.llm_form)
        self.status = create_label()
        self._dictionary_button = create_button(
            self.tr("Choose a dictionary…"), self._choose_dictionary
        )
        self._model_buttons = (
            create_button(self.tr("Download a model…"), self._prompt_for_download),
            create_button(self.tr("Model folder…"), self._choose_model_directory),
            create_button(self.tr("Model file…"), self._choose_model_archive),
        )
        self.body.addWidget(self.status)
        self.body.addLayout(create_row_layout(self._dictionary_button, *self._model_buttons, None))
        self.body.addWidget(
            self.progress_bar
        )  # below the options, so that showing it does not move them
        self.add_buttons(self.tr("Use this source"))
        self.engine_buttons[self.settings.engine_id].click()

    def add_model(self, job: Callable[..., Path], origin: Path | str) -> None:
        self._run_file_job(job, origin, lambda path: replace(self.settings, model_path=path))

    def add_dictionary(self, origin: Path) -> None:
        self._run_file_job(
            model_installation.add_dictionary,
            origin,
            lambda path: replace(self.settings, dictionary_path=path),
        )

    def show_error(self, message: str) -> None:
        """Show `message`. Enable the accept button only if the current settings were validated."""
        name, self._downloading_name = self._downloading_name, ""
        if name and (entry := find_next_entry(name, *self._languages)):
            self._proposed_name = entry.name
            message += "\n" + self.tr("Download a model… now proposes {}.").format(
                describe_entry(entry)
            )
        self._show_status(remove_command_line_hints(message), "error")
        self.accept_button.setEnabled(self._validated_settings == self.settings)

    @override
    def accept(self) -> None:
        if is_llm := self.settings.engine_id == "llm":
            self.settings = replace(self.settings, options=self.llm_form.get_options())
            self.llm_form.save_profile()
        # A restart also reconnects to a server that was down.
        if is_llm or self.settings != get_engine_choice(self.workspace.project):
            set_engine_choice(self.workspace.project, self.settings)
            self.workspace.restart_engine()
        super().accept()

    def _add_engine_button(self, factory: EngineFactory) -> None:
        name, explanation = (
            localize_message(factory.display_name),
            localize_message(factory.description),
        )
        self.engine_buttons[factory.engine_id] = option = QRadioButton(
            name.replace("&", "&&"), self
        )
        option.setAccessibleDescription(explanation)
        option.toggled.connect(lambda checked: self._select_engine(factory) if checked else None)
        note = create_label(explanation, "muted")
        note.setIndent(24)
        option_layout = QVBoxLayout()
        option_layout.setSpacing(2)
        option_layout.addWidget(option)
        option_layout.addWidget(note)
        note.setVisible(bool(explanation))
        self._engine_layout.addLayout(option_layout)

    def _select_engine(self, factory: EngineFactory) -> None:
        self._dictionary_button.setVisible(factory.accepts_dictionary)
        for model_button in self._model_buttons:
            model_button.setVisible(factory.accepts_model)
        stored = get_engine_choice(self.workspace.project)
        options = stored.options if stored.engine_id == factory.engine_id else {}
        option_names = list_option_names(factory)
        self.llm_form.setVisible(is_llm := factory.engine_id == "llm")
        if is_llm:
            options, option_names = self.llm_form.get_options(), ()
            self.llm_form.load_models()
        while self._option_form.rowCount():
            self._option_form.removeRow(0)
        self.option_fields = {name: create_line_edit(name) for name in option_names}
        for name, field in self.option_fields.items():
            field.setText(options.get(name, ""))
            field.textChanged.connect(self._read_option_fields)
            self._option_form.addRow(create_label(name, word_wrap=False), field)
        self._set_settings(replace(self.settings, engine_id=factory.engine_id, options=options))

    def _read_option_fields(self) -> None:
        options = {
            name: text for name, field in self.option_fields.items() if (text := field.text())
        }
        self._set_settings(replace(self.settings, options=options))

    def _run_file_job(
        self,
        job: Callable[..., Path],
        origin: Path | str,
        get_settings: Callable[[str], EngineSelection],
    ) -> None:
        self._downloading_name = str(origin) if job is model_installation.download_model else ""
        self._show_status(self.tr("Adding {}…").format(origin))
        work = partial(run_in_subprocess, partial(job, origin, *self._languages))
        self.run_task(work, lambda path: self._set_settings(get_settings(str(path))))

    def _set_settings(self, settings: EngineSelection) -> None:
        self.settings = settings
        self._downloading_name = ""
        self._show_status("")
        self.run_task(lambda _: self._check_settings(settings), self._handle_engine_available)

    def _check_settings(self, settings: EngineSelection) -> str:
        validate_engine_choice(self.workspace.project, settings)
        return model_installation.check_availability(settings, *self._languages)

    def _handle_engine_available(self, name: str) -> None:
        status_text = self.tr("Ready, with {}.").format(name) if name else self.tr("Ready.")
        self._show_status(status_text)
        self._validated_settings = self.settings
        self.accept_button.setEnabled(True)

    def _show_status(self, text: str, kind: str = "") -> None:
        self.status.setText(text)
        set_style_kind(self.status, kind)
        self.accept_button.setEnabled(False)

    def _choose_dictionary(self) -> None:
        suffixes = ".index", ".dz", ".tbx", ".csv", ".tsv", ".xlsx"
        name_filter = dialogs.format_name_filter(self.tr("Dictionaries and glossaries"), suffixes)
        if path := dialogs.choose_file(self, self.tr("Choose a dictionary"), name_filter):
            self.add_dictionary(path)

    def _choose_model_directory(self) -> None:
        if path := dialogs.choose_directory(self, self.tr("Choose a model's folder")):
            self.add_model(model_installation.add_model, path)

    def _choose_model_archive(self) -> None:
        if path := choose_model_file(self):
            self.add_model(model_installation.add_model, path)

    def _prompt_for_download(self) -> None:
        description = self.tr(
            "The model is downloaded once and runs on this computer; none of your text is sent. "
            "You can also enter the name of another model on Hugging Face."
        )
        dialog = dialogs.PromptDialog(self, self.tr("Download a model"), description)
        name = create_line_edit(self.tr("The model's name"))
        details = create_label(kind="muted")
        dialog.body.addWidget(name)
        dialog.body.addWidget(details)
        dialog.add_buttons(self.tr("Download"))

        def show_details(text: str) -> None:
            entry = find_catalog_entry(text.strip(), *self._languages)
            unlisted = self.tr("Not listed for these languages: check its size and licence.")
            details.setText(describe_entry(entry) if entry else unlisted)
            dialog.accept_button.setEnabled(bool(text.strip()))

        name.textChanged.connect(show_details)
        name.setText(self._proposed_name)
        dialog.accepted.connect(
            lambda: self.add_model(model_installation.download_model, name.text().strip())
        )
        dialog.open()
