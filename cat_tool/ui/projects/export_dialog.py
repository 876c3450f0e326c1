"""The export dialog: output directory, unconfirmed segments, QA errors and overwrites."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cat_tool.services.editing.quality_checks import find_segments_with_errors
from cat_tool.services.exchange.document_export import list_export_names
from cat_tool.services.projects.demo import SAMPLE_DIRECTORY
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import LocalKey
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.dialogs import Dialog, choose_directory, create_form_layout
from cat_tool.ui.widgets.markup import Line, Run, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.project.filters import SegmentFilter
from translations_db.records.enums import Status

EXPORT_DIRECTORY_KEY = "export_folder"


class ExportDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Export"))
        self.setMinimumWidth(620)
        self._workspace = workspace
        project = self._project = workspace.project
        self._rejection_lines: list[Line] = []
        self.issues = set_accessible_name(StyledTextView(), self.tr("Faults"))
        self._names = list_export_names(project.list_documents())
        self.has_unconfirmed_segments = project.find_next_unconfirmed_number() is not None
        self.directory_field = create_line_edit(self.tr("Folder"))
        self.warning = create_label(kind="error")
        browse_button = create_button(self.tr("Change…"), self._choose_directory)
        browse_button.setAutoDefault(False)
        self.body.addWidget(create_label(self._format_title(), "heading"))
        if self.has_unconfirmed_segments:
            note = self.tr(
                "Some segments are not confirmed. Their drafts will be written, "
                "and the source where there is no draft."
            )
            self.body.addWidget(create_label(note))
        self.body.addWidget(self.issues)
        self.body.addLayout(
            create_form_layout(
                (self.tr("Into the folder"), create_row_layout(self.directory_field, browse_button))
            )
        )
        self.body.addWidget(self.warning)
        self.add_buttons("")
        self.directory_field.textChanged.connect(self._update_overwrite_warning)
        self.directory_field.setText(str(_get_default_directory(project)))
        self.directory_field.setFocus()
        self._start_checks()

    @property
    def output_directory(self) -> Path:
        text = os.path.expanduser(self.directory_field.text().strip())  # noqa: PTH111  (Path's may raise)
        return self._project.path.parent / text

    def _format_title(self) -> str:
        if len(self._names) == 1:
            return self.tr("Export {}").format(self._names[0])
        return self.tr("Export {:,} documents").format(len(self._names))

    def _start_checks(self) -> None:
        """Load rejected segments and QA errors asynchronously, without blocking the export."""
        project, tasks = self._project, self._workspace.tasks
        rejected = SegmentFilter(statuses=[Status.REJECTED])
        tasks.submit_lookup(
            self,
            lambda: project.get_segment_ids(project.find_segment_numbers(rejected)),
            self._handle_rejected_ids,
        )
        self.finished.connect(lambda: tasks.cancel_pending(self))

    def _handle_rejected_ids(self, ids: list[str]) -> None:
        if ids:
            self._rejection_lines = [self._create_count_line(self.tr("Rejected segments"), ids)]
        self._show_issues(Line([Run(self.tr("Checking for errors…"), TextStyle.MUTED)]))
        check = partial(find_segments_with_errors, self._project)
        task = self._workspace.tasks.start_task(self.tr("Checking"), check, self._handle_error_ids)
        self.finished.connect(task.discard_result)

    def _handle_error_ids(self, ids: list[str]) -> None:
        no_errors_line = Line([Run(self.tr("The checks find no errors."), TextStyle.MUTED)])
        self._show_issues(
            self._create_count_line(self.tr("Segments with errors"), ids) if ids else no_errors_line
        )

    def _show_issues(self, errors: Line) -> None:
        self.issues.show_lines([*self._rejection_lines, errors])
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _create_count_line(self, title: str, ids: list[str]) -> Line:
        def show_segments() -> None:
            self.reject()
            self._workspace.navigation.show_segments(ids, title)

        count = Run(self.tr("⚠ {}: {:,}").format(title, len(ids)), TextStyle.ERROR)
        return Line(
            [count, Run("  "), Run(self.tr("Show them"), TextStyle.LINK, on_click=show_segments)]
        )

    def _choose_directory(self) -> None:
        if directory := choose_directory(self, self.tr("Export into a folder")):
            self.directory_field.setText(str(directory))

    def _update_overwrite_warning(self) -> None:
        existing_names = [
            name for name in self._names if os.path.lexists(self.output_directory / name)
        ]
        warning = self.tr(
            "Already there, and to be replaced: {}\n"
            "A file that was edited, or is not from this project, is kept as a backup."
        )
        self.warning.setText(
            warning.format(", ".join(existing_names[:5]) + "…" * (len(existing_names) > 5))
        )
        self.warning.setVisible(bool(existing_names))
        export = (
            self.tr("Export unfinished") if self.has_unconfirmed_segments else self.tr("Export")
        )
        self.accept_button.setText(self.tr("Replace") if existing_names else export)
        self.accept_button.setEnabled(bool(self.directory_field.text().strip()))


def _get_default_directory(project: Project) -> Path:
    """Return the last export directory of `project`, or else a path named after its target
    language.

    That path is in a writable source file directory, or else in the project file's directory.
    """
    if last_directory := project.local_settings.get_value(EXPORT_DIRECTORY_KEY):
        return Path(last_directory)
    for paths in project.local_settings.get_value(LocalKey.SOURCES, {}).values():
        source_directory = Path(paths[-1]).parent
        if source_directory != SAMPLE_DIRECTORY and os.access(source_directory, os.W_OK):
            return source_directory / project.target_lang
    return project.path.with_name(f"{project.name} ({project.target_lang})")
