"""The panel that lists the project's QA issues and navigates to their segments."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from PySide6.QtWidgets import QVBoxLayout, QWidget

from cat_tool.core.progress import ProgressCallback
from cat_tool.services.editing import spell_checking
from cat_tool.services.editing.quality_checks import SegmentIssue, check_project, check_segments
from cat_tool.ui.panels.qa_controller import get_qa_controller
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.line_table import LineTable
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.markup import Badge, BadgeStyle, Line, Run, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.workspace.workspace import Workspace
from translations_db.project.filters import SegmentFilter

_MAX_RECHECK_SEGMENTS = 200


class ChecksPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._qa_controller = get_qa_controller(workspace)
        self._task: Task | None = None
        self._checked_segment_count: int | None = None  # None if the results are outdated
        self._stale_ids: set[str] = set()  # segments whose listed issues may be outdated
        self.summary_label = create_label(self.tr("Not checked yet."), "muted")
        self.table = set_accessible_name(
            LineTable([("", None)], self._build_cells), self.tr("Faults in the project")
        )
        self.table.horizontalHeader().hide()
        self.ignore_button = create_button(self.tr("Dismiss"), self._ignore_selected_issues, "link")
        self.spelling_status = set_accessible_name(StyledTextView(), self.tr("Spelling dictionary"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        heading = create_row_layout(
            self.summary_label,
            self.ignore_button,
            create_button(self.tr("Check"), self.run_checks, "link"),
        )
        heading.setStretch(0, 1)
        layout.addLayout(heading)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.spelling_status)
        self.setFocusProxy(self.table)
        self.table.clicked.connect(self._go_to_selected_issue)
        self.table.item_activated.connect(self._go_to_selected_issue)
        self.table.delete_pressed.connect(self._ignore_selected_issues)
        self.table.selectionModel().selectionChanged.connect(self._update_ignore_button)
        self._qa_controller.results_changed.connect(self._update_spelling_status)
        self._qa_controller.issues_ignored.connect(self._remove_ignored_issues)
        workspace.signals.segment_deactivated.connect(
            lambda segment: self._recheck_segments([segment.id])
        )
        workspace.signals.segments_changed.connect(self._recheck_segments)
        self.ignore_button.setToolTip(self.tr("Never show the selected faults again (Delete)"))
        self._update_ignore_button()
        self._update_spelling_status()

    def run_checks(self) -> None:
        def find_issues(progress: ProgressCallback) -> tuple[int, list[SegmentIssue]]:
            return project.count_segments(), qa_controller.exclude_ignored_issues(
                check_project(project, speller, progress)
            )

        def handle_result(result: tuple[int, list[SegmentIssue]]) -> None:
            self._checked_segment_count, issues = result
            has_newly_ignored = len(qa_controller.checker.ignored_keys) != ignored_count
            self._show_issues(
                qa_controller.exclude_ignored_issues(issues) if has_newly_ignored else issues
            )

        if self._task:
            self._task.discard_result()
        project, qa_controller = self._workspace.project, self._qa_controller
        speller, ignored_count = qa_controller.speller, len(qa_controller.checker.ignored_keys)
        self._task = self._workspace.tasks.start_task(
            self.tr("Checking"), find_issues, handle_result
        )

    def _recheck_segments(self, segment_ids: list[str]) -> None:
        def find_issues() -> tuple[int, list[int], list[SegmentIssue]]:
            numbers = project.find_segment_numbers(SegmentFilter(ids=list(stale_ids)))
            return (
                project.count_segments(),
                numbers,
                check_segments(project, checker, speller, stale_ids),
            )

        def handle_result(result: tuple[int, list[int], list[SegmentIssue]]) -> None:
            self._stale_ids -= stale_ids
            segment_count, numbers, new_issues = result
            new_issues = self._qa_controller.exclude_ignored_issues(new_issues)
            if segment_count != self._checked_segment_count:  # segments were renumbered
                self.run_checks()
            elif (
                issues := _replace_issues(self.table.items, numbers, new_issues)
            ) != self.table.items:
                self._show_issues(issues, keep_position=True)

        if self._checked_segment_count is None:
            return
        self._stale_ids.update(segment_ids)
        stale_ids = set(self._stale_ids)
        if not segment_ids or len(stale_ids) > _MAX_RECHECK_SEGMENTS:
            self._stale_ids.clear()
            self._checked_segment_count = None
            self.summary_label.setText(self.tr("The project has changed since this check."))
            return
        project = self._workspace.project
        checker, speller = self._qa_controller.checker, self._qa_controller.speller
        self._workspace.tasks.submit_lookup(self, find_issues, handle_result)

    def _show_issues(self, issues: Sequence[SegmentIssue], keep_position: bool = False) -> None:
        """Display `issues`. Errors are counted on a worker thread, as the list can be long."""

        def count_errors() -> int:
            return sum(issue.issue.severity == "error" for issue in issues)

        def show_summary(error_count: int) -> None:
            counts = self.tr("Errors: {:,} · warnings: {:,}").format(
                error_count, len(issues) - error_count
            )
            if self._checked_segment_count is not None:
                self.summary_label.setText(counts if issues else self.tr("No faults found."))

        self.table.show_items(issues, keep_position)
        self._workspace.tasks.submit_lookup(self.summary_label, count_errors, show_summary)
        self._update_ignore_button()

    def _build_cells(self, issue: SegmentIssue) -> list[Line]:
        is_error = issue.issue.severity == "error"
        severity = Run(
            "  " + (self.tr("error") if is_error else self.tr("warning")), TextStyle.SMALL
        )
        number = Badge(str(issue.number), BadgeStyle.ERROR if is_error else BadgeStyle.WARNING)
        return [Line([number, Run(f" {localize_message(issue.issue.message)}"), severity])]

    def _update_ignore_button(self) -> None:
        self.ignore_button.setVisible(self.table.selectionModel().hasSelection())

    def _go_to_selected_issue(self) -> None:
        if len(selected := self.table.get_selected_items()) == 1:
            self._workspace.navigation.go_to_segment(selected[0].segment_id)

    def _ignore_selected_issues(self) -> None:
        self._qa_controller.ignore_issues(self.table.get_selected_items())

    def _remove_ignored_issues(self) -> None:
        if self.table.items:
            self._show_issues(
                self._qa_controller.exclude_ignored_issues(self.table.items), keep_position=True
            )

    def _update_spelling_status(self) -> None:
        if speller := self._qa_controller.speller:
            state = self.tr("Spelling: {} ·").format(speller.dictionary_path.stem)
        elif self._qa_controller.is_dictionary_missing:
            state = localize_message(
                spell_checking.format_missing_dictionary(self._workspace.target_lang)
            )
        else:
            state = ""
        add_link = Run(self.tr("Add a dictionary…"), TextStyle.LINK, on_click=self._add_dictionary)
        self.spelling_status.show_lines([Line([Run(f"{state} ", TextStyle.SMALL), add_link])])

    def _add_dictionary(self) -> None:
        file_filter = dialogs.format_name_filter(
            self.tr("Hunspell dictionaries"), spell_checking.DICTIONARY_SUFFIXES
        )
        if path := dialogs.choose_file(self, self.tr("Add a spelling dictionary"), file_filter):
            job = partial(spell_checking.add_dictionary, path, self._workspace.target_lang)
            self._workspace.tasks.submit_write(job, lambda _: self._qa_controller.load_speller())


def _replace_issues(
    old_issues: Sequence[SegmentIssue], numbers: list[int], new_issues: list[SegmentIssue]
) -> list[SegmentIssue]:
    """Return `old_issues` with those of the segments `numbers` replaced by `new_issues`.

    Uses binary search, so `old_issues` must be sorted by segment number.
    """
    issues, key = list(old_issues), attrgetter("number")
    for number in numbers:
        index_range = slice(
            bisect_left(issues, number, key=key), bisect_right(issues, number, key=key)
        )
        issues[index_range] = [issue for issue in new_issues if issue.number == number]
    return issues
