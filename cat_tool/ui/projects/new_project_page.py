"""The page that creates a project from documents, a language pair and a memory."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import override

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton

from cat_tool.core.progress import ProgressCallback
from cat_tool.core.user_profile import get_data_directory
from cat_tool.filters.registry import list_extensions
from cat_tool.services.editing.project_drafts import get_engine_choice, set_engine_choice
from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX, create_project, open_project
from cat_tool.services.projects.project_defaults import (
    choose_project_path,
    is_small_memory,
    read_declared_languages,
)
from cat_tool.ui.memory.model_offer import ModelOffer
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.combo_boxes import (
    LanguageComboBox,
    MemoryComboBox,
    list_compatible_memories,
)
from cat_tool.ui.widgets.components import (
    Card,
    Page,
    create_button,
    create_centered_layout,
    create_label,
    create_line_edit,
    create_row_layout,
)
from cat_tool.ui.widgets.encodings import EncodingComboBox
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.preferences import Preferences
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.tasks import TaskExecutor


class NewProjectPage(Page):
    project_created = Signal(object, str)  # project path; command to run first
    cancelled = Signal()

    def __init__(self, settings: Preferences, tasks: TaskExecutor) -> None:
        super().__init__()
        self._settings = settings
        self._tasks = tasks
        self.files: list[Path] = []
        self.documents = StyledTextView()
        self.documents.setAccessibleName(self.tr("Documents"))
        self.source = LanguageComboBox(self.tr("Source language"))
        self.target = LanguageComboBox(self.tr("Target language"))
        self.memory = MemoryComboBox()
        self.client_field = create_line_edit(
            self.tr("Client's name (an existing client's memory is reused)"),
            self.tr("The client's name"),
        )
        self.encoding = EncodingComboBox()
        self.path_field = create_line_edit(self.tr("Project file"))
        self.by_paragraph = QCheckBox(self.tr("Segment by paragraph instead of by sentence"))
        self.setup_options = QButtonGroup(self)
        self.model_offer = ModelOffer(tasks)
        self.model_offer.installation_finished.connect(self._resume_creation)
        self._is_waiting_for_model = False
        self.setup_card = self._create_setup_card()
        self.error_label = create_label(kind="error")
        self.start_button = create_button(
            self.tr("Start translating"), self.create_project, "primary"
        )

        column = create_centered_layout(self, 720)
        column.addWidget(create_label(self.tr("New project"), "title"))
        for card in self._create_documents_card(), self._create_settings_card(), self.setup_card:
            column.addWidget(card)
        footer = create_row_layout(
            self.error_label,
            create_button(self.tr("Cancel"), self.cancelled.emit),
            self.start_button,
        )
        footer.setStretch(0, 1)
        column.addLayout(footer)
        for combo_box, key in (self.source, "source_lang"), (self.target, "target_lang"):
            if last_code := settings.get_string(key):
                combo_box.set_code(last_code)
            combo_box.currentTextChanged.connect(self._load_memories)
        self.memory.memory_selected.connect(self._handle_memory_selection)
        self._load_memories()

    def _create_documents_card(self) -> Card:
        card = Card(self.tr("Documents"))
        card.header.addWidget(create_button(self.tr("Add files…"), self.add_files, "link"))
        card.header.addWidget(create_button(self.tr("Add a folder…"), self._add_directory, "link"))
        card.body.addWidget(self.documents)
        return card

    def _create_settings_card(self) -> Card:
        language_row = create_row_layout(
            self.source, create_label(self.tr("into"), "muted"), self.target
        )
        language_row.setStretch(0, 1)
        language_row.setStretch(2, 1)
        memory = create_row_layout(self.memory, self.client_field)
        memory.setStretch(0, 3)
        memory.setStretch(1, 2)
        form = dialogs.create_form_layout(
            (self.tr("Translate"), language_row),
            (self.tr("Memory"), memory),
            (
                self.tr("Project file"),
                create_row_layout(
                    self.path_field, create_button(self.tr("Change…"), self._choose_project_path)
                ),
            ),
            (self.tr("Text encoding"), self.encoding),
            ("", self.by_paragraph),
        )
        card = Card()
        card.body.addLayout(form)
        return card

    def _create_setup_card(self) -> Card:
        card = Card(self.tr("This memory is small. For better drafts from the first segment on:"))
        card.body.addWidget(self.model_offer)
        options = {
            "": self.tr("Just start: the engine learns from every segment that I confirm"),
            "import_memory": self.tr("Import a translation memory from another tool or a client"),
            "align": self.tr("Reuse documents that I have translated, by pairing their sentences"),
            "import_corpus": self.tr(
                "Train the engine on a free public collection of translations"
            ),
            "draft_source": self.tr(
                "Start from a dictionary or another offline translator, such as Apertium"
            ),
        }
        for command, title in options.items():
            option = QRadioButton(title)
            option.setObjectName(command)
            option.setChecked(not command)
            self.setup_options.addButton(option)
            card.body.addWidget(option)
        card.body.addWidget(
            create_label(self.tr("All of these are in the Memory menu too."), "muted")
        )
        return card

    def add_paths(self, paths: Sequence[Path]) -> None:
        self.files = list(dict.fromkeys([*self.files, *paths]))
        self._show_files()
        if paths:
            self._tasks.submit_lookup(
                self,
                partial(read_declared_languages, paths[0]),
                self._set_languages,
                self.error_label.setText,
            )
        self._focus_first_invalid_field()

    def add_files(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Documents"), list_extensions())
        self.add_paths(
            dialogs.choose_files(self, self.tr("Choose documents to translate"), name_filter)
        )

    def _add_directory(self) -> None:
        if directory := dialogs.choose_directory(self, self.tr("Choose a folder of documents")):
            self.add_paths([directory])

    def _remove_path(self, path: Path) -> None:
        self.files.remove(path)
        self._show_files()

    def _show_files(self) -> None:
        lines = [
            Line(
                [
                    Run(path.name, TextStyle.STRONG),
                    Run(f"  {path.parent} · ", TextStyle.SMALL),
                    Run(
                        self.tr("remove"),
                        TextStyle.SMALL,
                        on_click=partial(self._remove_path, path),
                    ),
                ],
                top_margin=4,
            )
            for path in self.files
        ]
        self.documents.show_lines(
            lines or [Line([Run(self.tr("Drop files here."), TextStyle.MUTED)])]
        )
        self.error_label.clear()
        if self.files and not self.path_field.isModified():
            self.path_field.setText(
                str(choose_project_path(self._get_projects_directory(), self.files[0].stem))
            )

    def _get_projects_directory(self) -> Path:
        last_directory = self._settings.get_string("projects_folder")
        return (
            Path(last_directory)
            if last_directory and Path(last_directory).is_dir()
            else get_data_directory("projects")
        )

    def _choose_project_path(self) -> None:
        name = Path(self.path_field.text()).name or f"{self.tr('project')}{PROJECT_SUFFIX}"
        if path := dialogs.choose_output_file(self, self.tr("Project file"), name):
            self.path_field.setText(str(path))
            self.path_field.setModified(True)

    def _set_languages(self, declared_languages: tuple[str | None, str | None]) -> None:
        for combo_box, code in zip((self.source, self.target), declared_languages, strict=True):
            if code:
                combo_box.set_code(code)

    def _load_memories(self) -> None:
        source, target = self.source.get_code(), self.target.get_code()
        self._update_model_offer()
        if source and target:
            self._tasks.submit_lookup(
                self.memory,
                partial(list_compatible_memories, source, target),
                self.memory.set_directories,
            )

    def _handle_memory_selection(self) -> None:
        self.client_field.setVisible(self.memory.get_directory() is None)
        check_size = partial(is_small_memory, self.memory.get_directory())
        self._tasks.submit_lookup(
            self.setup_card, check_size, self._show_setup_card, self.error_label.setText
        )

    def _show_setup_card(self, is_visible: bool) -> None:
        self.setup_card.setVisible(is_visible)
        self._update_model_offer()

    def _update_model_offer(self) -> None:
        source, target = self.source.get_code(), self.target.get_code()
        is_small = self.setup_card.isVisibleTo(self)
        self.model_offer.set_languages((source, target) if source and target and is_small else None)

    def _resume_creation(self, is_model_installed: bool) -> None:
        if self._is_waiting_for_model:
            self._is_waiting_for_model = False
            self.start_button.setText(self.tr("Start translating"))
            self.start_button.setEnabled(True)
            if is_model_installed:
                self.create_project()

    def _focus_first_invalid_field(self) -> None:
        missing = [
            combo_box for combo_box in (self.source, self.target) if not combo_box.get_code()
        ]
        (missing[0] if missing else self.start_button).setFocus()

    def _get_validation_error(self) -> str:
        if not self.files:
            return self.tr("Add a document to translate.")
        for combo_box in self.source, self.target:
            if not combo_box.currentText().strip():
                return self.tr("Choose both languages.")
            if not combo_box.get_code():
                return self.tr("Unknown language “{}”. Enter a language name or code.").format(
                    combo_box.currentText()
                )
        return "" if self.path_field.text().strip() else self.tr("Name the project file.")

    def create_project(self) -> None:
        self.error_label.setText(self._get_validation_error())
        if self.error_label.text() or not self.start_button.isEnabled():
            self._focus_first_invalid_field()
            return
        if self.model_offer.is_installing:
            self._is_waiting_for_model = True
            self.start_button.setText(self.tr("Starting when the model is ready…"))
            self.start_button.setEnabled(False)
            return
        path = self._get_projects_directory() / Path(self.path_field.text().strip()).expanduser()
        path = path if path.suffix == PROJECT_SUFFIX else path.with_name(path.name + PROJECT_SUFFIX)
        source, target = self.source.get_code(), self.target.get_code()
        create = partial(
            create_project,
            *(path, list(self.files), source, target, self.memory.get_directory()),
            self.encoding.currentData(),
            self.by_paragraph.isChecked(),
            memory_name=self.client_field.text().strip(),
        )
        task = self._tasks.start_task(
            self.tr("Reading"),
            partial(_create_project_with_model, create, self.model_offer.get_selected_model()),
            self._handle_project_created,
            self.error_label.setText,
        )
        self.start_button.setEnabled(False)
        task.finished.connect(partial(self.start_button.setEnabled, True))

    def _handle_project_created(self, path: Path) -> None:
        self._settings.setValue("source_lang", self.source.get_code())
        self._settings.setValue("target_lang", self.target.get_code())
        self._settings.setValue("projects_folder", str(path.parent))
        option = None if self.setup_card.isHidden() else self.setup_options.checkedButton()
        self.project_created.emit(path, option.objectName() if option else "")

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.create_project()
        else:
            super().keyPressEvent(event)


def _create_project_with_model(
    create: Callable[[ProgressCallback], Path], model_path: Path | None, progress: ProgressCallback
) -> Path:
    path = create(progress)
    if model_path:
        with open_project(path) as project:
            selection = get_engine_choice(project)
            set_engine_choice(
                project, replace(selection, engine_id="neural", model_path=str(model_path))
            )
    return path
