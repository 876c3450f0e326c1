"""The dialog that selects a project's writable memory and its reference memories."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidgetItem, QWidget

from cat_tool.core.messages import tr
from cat_tool.services.memories.memory_operations import choose_memory_directory, create_memory
from cat_tool.services.projects.memory_switch import SwitchPlan, plan_switch
from cat_tool.ui.widgets.combo_boxes import MemoryComboBox, list_compatible_memories
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_list_widget,
    create_row_layout,
)
from cat_tool.ui.widgets.dialogs import Dialog, PromptDialog, choose_directory
from cat_tool.ui.workspace.workspace import Workspace


class MemoriesDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Memories of this project"))
        self._workspace = workspace
        compatible_directories = list_compatible_memories(
            workspace.source_lang, workspace.target_lang
        )
        reference_directories = [
            reference.directory.resolve() for reference in workspace.project.references
        ]
        current_directory = workspace.memory.directory.resolve() if workspace.memory else None
        self.memory = MemoryComboBox()
        self.memory.set_directories(compatible_directories)
        if current_directory:
            self.memory.select_directory(current_directory)
        self.references = create_list_widget(self.tr("Memories to consult"))
        for directory in dict.fromkeys([*reference_directories, *compatible_directories]):
            if directory != current_directory:
                self._add_reference_item(directory, directory in reference_directories)

        self.body.addWidget(create_label(self.tr("Confirmed segments go into"), "caption"))
        self.body.addWidget(self.memory)
        heading = create_label(
            self.tr("Also consult, without writing to them"), "caption", word_wrap=False
        )
        self.body.addLayout(
            create_row_layout(
                heading, None, create_button(self.tr("Add…"), self._choose_reference, "link")
            )
        )
        self.body.addWidget(self.references)
        self.add_buttons(self.tr("Use these"))
        self.accepted.connect(self._apply_selection)

    def _add_reference_item(self, directory: Path, checked: bool) -> None:
        item = QListWidgetItem(directory.name, self.references)
        item.setData(Qt.ItemDataRole.UserRole, str(directory))
        item.setCheckState(Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)

    def _choose_reference(self) -> None:
        if directory := choose_directory(self, self.tr("Choose a memory's folder")):
            self._add_reference_item(directory.resolve(), checked=True)

    def _apply_selection(self) -> None:
        workspace, directory = self._workspace, self.memory.get_directory()
        items = map(self.references.item, range(self.references.count()))
        checked = (item for item in items if item.checkState() is Qt.CheckState.Checked)
        references = [Path(item.data(Qt.ItemDataRole.UserRole)) for item in checked]
        references = [reference for reference in references if reference != directory]
        # This dialog is deleted on closing, so the callbacks refer only to its parent.
        parent = self.parentWidget()
        assert parent
        if workspace.memory and workspace.memory.directory == directory:
            _start_linking(workspace, directory, references, withdraw=False)
            return

        def request_confirmation(plan: SwitchPlan) -> None:
            link = partial(_start_linking, workspace, directory, references)
            if not (plan.copied_count or plan.written_count):
                link(plan.withdraws_by_default)
                return
            dialog = MemorySwitchDialog(parent, plan)
            dialog.accepted.connect(lambda: link(dialog.withdraw.isChecked()))
            dialog.open()

        workspace.tasks.start_task(
            self.tr("Linking"),
            lambda _: plan_switch(workspace.project, directory),
            request_confirmation,
        )


class MemorySwitchDialog(PromptDialog):
    def __init__(self, parent: QWidget, plan: SwitchPlan) -> None:
        super().__init__(parent, tr("Change the memory?"), plan.describe_copy())
        self.withdraw = QCheckBox(self.tr("Remove this project's pairs from the previous memory"))
        self.withdraw.setChecked(plan.withdraws_by_default)
        self.outcome = create_label(plan.describe_deletion(plan.withdraws_by_default), "muted")
        self.withdraw.toggled.connect(
            lambda checked: self.outcome.setText(plan.describe_deletion(checked))
        )
        for widget in self.withdraw, self.outcome:
            self.body.addWidget(widget)
            widget.setVisible(plan.written_count > 0)
        self.add_buttons(self.tr("Copy and change"))


def _start_linking(
    workspace: Workspace, directory: Path | None, references: list[Path], withdraw: bool
) -> None:
    """Start a task that links the project to `references` and to the memory in `directory`.

    If `directory` is None, a new memory is created. If `withdraw` is true, the project's units
    are removed from the previously linked memory.
    """
    project = workspace.project

    def link_memories(_: object) -> None:
        project.set_references(references)
        memory_directory = directory or choose_memory_directory(project.name)
        if directory is None:
            create_memory(memory_directory, project.source_lang, project.target_lang).close()
        if project.memory is None or project.memory.directory != memory_directory:
            project.switch_memory(memory_directory, withdraw)

    workspace.tasks.start_task(tr("Linking"), link_memories).finished.connect(
        workspace.restart_engine
    )
