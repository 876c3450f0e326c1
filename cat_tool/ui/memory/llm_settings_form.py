"""The LLM engine's fields in the draft source dialog."""

from functools import partial

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QWidget
from shiboken6 import isValid

from cat_tool.core.errors import UserError
from cat_tool.drafting.engines.llm.options import (
    LLMOptions,
    is_cloud_model,
    is_loopback_host,
    parse_server_url,
    validate_server_address,
)
from cat_tool.services.training.llm_profiles import load_llm_options, save_llm_profile
from cat_tool.ui.widgets.components import create_button, create_line_edit, create_row_layout
from cat_tool.ui.widgets.dialogs import create_form_layout
from cat_tool.ui.workspace.workspace import Workspace

_PRESET_URLS = {"Ollama": "http://127.0.0.1:11434", "llama.cpp": "http://127.0.0.1:8080"}


class LLMSettingsForm(QWidget):
    """A form that applies the URL only on Connect, so an incomplete URL is never requested."""

    server_changed = Signal()  # the address, the model or the confirmation

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("transparent")
        self._workspace = workspace
        options = load_llm_options(workspace.project)
        self._url = options.url
        self.url_field = create_line_edit(self.tr("Server address"), "http://127.0.0.1:…")
        self.url_field.setText(options.url)
        self.connect_button = create_button(self.tr("Connect"), self._apply_url)
        self.preset_buttons = [
            create_button(name, partial(self._apply_preset, url))
            for name, url in _PRESET_URLS.items()
        ]
        self.remote_checkbox = QCheckBox(
            self.tr("Let this client's text, matches and terms leave this computer")
        )
        self.remote_checkbox.setChecked(bool(options.confirmed_origin))
        self._confirmed_origin = options.confirmed_origin
        self.model_box = QComboBox(placeholderText=self.tr("Listed by the server"))
        if options.model_name:
            self.model_box.addItem(options.model_name)
            self.model_box.setCurrentIndex(0)
        self.instructions_field = QPlainTextEdit(
            options.instructions,
            placeholderText=self.tr("The client's style, such as: Address the reader formally."),
            tabChangesFocus=True,
        )
        self.instructions_field.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        layout = create_form_layout(
            (self.tr("Server"), create_row_layout(*self.preset_buttons, None)),
            (self.tr("Address"), create_row_layout(self.url_field, self.connect_button)),
            (self.tr("Model"), self.model_box),
            (self.tr("Instructions"), self.instructions_field),
        )
        layout.addWidget(self.remote_checkbox, layout.rowCount(), 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._update_checkbox_visibility()
        self.url_field.textEdited.connect(self._clear_server)
        self.url_field.returnPressed.connect(self._apply_url)
        self.remote_checkbox.clicked.connect(self._confirm_server)
        self.model_box.activated.connect(self._emit_server_changed)

    def get_options(self) -> dict[str, str]:
        """Return the fields as `EngineSelection.options`."""
        options: dict[str, str] = msgspec.to_builtins(self._read_fields())
        return options

    def save_profile(self) -> None:
        save_llm_profile(self._workspace.project, self._read_fields())

    def load_models(self) -> None:
        """List the server's models asynchronously.

        Errors are reported by the engine settings dialog's availability check.
        """
        options = self._read_fields()

        def show_models(model_names: list[str]) -> None:
            if isValid(self) and model_names and options.url == self._url:
                selected_name = self.model_box.currentText()
                self.model_box.clear()
                self.model_box.addItems(
                    list(filter(None, dict.fromkeys([*model_names, selected_name])))
                )
                only_name = model_names[0] if len(model_names) == 1 else ""
                self.model_box.setCurrentIndex(self.model_box.findText(selected_name or only_name))
                self._update_checkbox_visibility()

        if options.url:
            self._workspace.tasks.start_task(
                self.tr("Listing models"),
                lambda _: _list_models(options),
                show_models,
            )

    def _read_fields(self) -> LLMOptions:
        return LLMOptions(
            self._url,
            self.model_box.currentText(),
            self.instructions_field.toPlainText().strip(),
            self._confirmed_origin,
        )

    def _apply_preset(self, url: str) -> None:
        self.url_field.setText(url)
        self._clear_server()
        self._apply_url()

    def _apply_url(self) -> None:
        self._url = self.url_field.text().strip()
        self._emit_server_changed()
        self.load_models()

    def _clear_server(self) -> None:
        """Discard the model and the confirmation, which belong to the previous address."""
        self._url = self._confirmed_origin = ""
        self.remote_checkbox.setChecked(False)
        self.model_box.clear()
        self._emit_server_changed()

    def _confirm_server(self, is_confirmed: bool) -> None:
        self._confirmed_origin = parse_server_url(self._url).origin if is_confirmed else ""
        self._apply_url()

    def _emit_server_changed(self) -> None:
        self._update_checkbox_visibility()
        self.server_changed.emit()

    def _update_checkbox_visibility(self) -> None:
        try:
            is_local = is_loopback_host(parse_server_url(self._url).host)
        except UserError:
            self.remote_checkbox.hide()
        else:
            is_remote = not is_local or is_cloud_model(self.model_box.currentText())
            self.remote_checkbox.setVisible(is_remote or self.remote_checkbox.isChecked())


def _list_models(options: LLMOptions) -> list[str]:
    from cat_tool.drafting.engines.llm.chat_client import ChatClient  # imports ssl

    try:
        return ChatClient(validate_server_address(replace(options, model_name=""))).list_models()
    except UserError:
        return []
