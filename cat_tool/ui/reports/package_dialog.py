"""The dialog that selects and previews the contents of a package before writing it."""

from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from cat_tool.core.progress import ProgressCallback
from cat_tool.services.exchange.package_creation import (
    PackageOptions,
    PackagePlan,
    plan_package,
    write_package,
)
from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import create_label, create_row_layout, set_accessible_name
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.task_dialog import TaskDialog
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.packages.builder import is_package

_LINE_HEIGHT = 28


class PackageDialog(TaskDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, self.tr("Hand over as a package"))
        self.resize(640, 640)
        project = workspace.project
        self._plan: PackagePlan | None = None
        self._documents = QListWidget()
        self._documents.setAccessibleName(self.tr("Documents"))
        for document in project.list_documents():
            name = self.tr("{} ({} to {})").format(
                document.name, document.first_number, document.last_number
            )
            item = QListWidgetItem(name, self._documents)
            item.setData(Qt.ItemDataRole.UserRole, document.name)
            item.setSizeHint(QSize(0, _LINE_HEIGHT))
            item.setCheckState(Qt.CheckState.Checked)
        self._documents.setFixedHeight(min(4, self._documents.count()) * _LINE_HEIGHT + 4)
        segment_count = project.count_segments()
        self.first_number = set_accessible_name(
            QSpinBox(minimum=1, maximum=segment_count), self.tr("First segment")
        )
        self.last_number = set_accessible_name(
            QSpinBox(minimum=1, maximum=segment_count, value=segment_count), self.tr("Last segment")
        )
        defaults = PackageOptions().resolve_defaults(project)
        self.matches = QCheckBox(self.tr("Send the matches that they need"))
        self.matches.setChecked(bool(defaults.include_matches))
        self.terms = QCheckBox(self.tr("Send the terms that they need"))
        if is_package(project):
            self.terms.setText(self.tr("Send the terms, with those that I added or changed"))
        self.terms.setChecked(bool(defaults.include_terms))
        self.effort = QCheckBox(self.tr("Send everyone's time, keystrokes and edit figures"))
        self.effort.setChecked(bool(defaults.include_effort))
        self.history = QCheckBox(self.tr("Send earlier wording, and reference memories' drafts"))
        self.keys = QCheckBox(self.tr("Send my key log, with deleted text and times of day"))
        self.preview = set_accessible_name(
            QPlainTextEdit(readOnly=True), self.tr("What the package will hold")
        )
        numbers = create_row_layout(
            self.first_number, create_label(self.tr("to"), word_wrap=False), self.last_number, None
        )
        fields = (self.tr("Documents"), self._documents), (self.tr("Segments"), numbers)
        self.body.addLayout(dialogs.create_form_layout(*fields))
        options = self.matches, self.terms, self.effort, self.history, self.keys
        for widget in *options, create_label(self.preview.accessibleName(), "caption"):
            self.body.addWidget(widget)
        self.body.addWidget(self.preview, 1)
        self.add_buttons(self.tr("Save the package…"))
        self._plan_timer = create_single_shot_timer(self, 250, self._start_planning)
        self._documents.itemChanged.connect(self._handle_option_change)
        for signal in (
            self.first_number.valueChanged,
            self.last_number.valueChanged,
            *(option.toggled for option in options),
        ):
            signal.connect(self._handle_option_change)
        self._start_planning()

    @override
    def accept(self) -> None:
        project = self.workspace.project
        name = self.tr("{} returned") if is_package(project) else self.tr("{} package")
        default_name = name.format(project.name) + PROJECT_SUFFIX
        if output_path := dialogs.choose_output_file(
            self, self.tr("Save the package"), default_name
        ):
            self.save_package(output_path)

    def save_package(self, output_path: Path) -> None:
        def handle_success(_: None) -> None:
            self.workspace.notifications.show_result(
                self.tr("The package is in {}").format(output_path)
            )
            self.done(self.DialogCode.Accepted)

        if plan := self._plan:
            self.run_task(
                lambda _: write_package(self.workspace.project, plan, output_path),
                handle_success,
            )

    def _handle_option_change(self) -> None:
        self._invalidate_plan()
        self._plan_timer.start()

    def _invalidate_plan(self) -> None:
        """Discard the `PackagePlan`, and disable saving until a new one has been previewed."""
        self.cancel_task()
        self._plan = None
        self.accept_button.setEnabled(False)
        self.preview.clear()

    def _start_planning(self) -> None:
        self._invalidate_plan()
        items = map(self._documents.item, range(self._documents.count()))
        checked_items = (item for item in items if item.checkState() == Qt.CheckState.Checked)
        if not (names := [item.data(Qt.ItemDataRole.UserRole) for item in checked_items]):
            self.show_error(self.tr("Choose at least one document."))
            return
        package_options = PackageOptions(
            document_names=names,
            first_number=self.first_number.value(),
            last_number=self.last_number.value(),
            include_matches=self.matches.isChecked(),
            include_key_logs=self.keys.isChecked(),
            include_terms=self.terms.isChecked(),
            include_effort=self.effort.isChecked(),
            include_history=self.history.isChecked(),
        )
        self.run_task(partial(self._build_plan, package_options), self._show_plan)

    def _build_plan(
        self, package_options: PackageOptions, progress: ProgressCallback
    ) -> tuple[PackagePlan, str]:
        plan = plan_package(self.workspace.project, package_options, progress)
        return plan, "\n".join(plan.describe_contents())

    def _show_plan(self, result: tuple[PackagePlan, str]) -> None:
        self._plan, text = result
        self.preview.setPlainText(text)
        self.accept_button.setEnabled(True)
