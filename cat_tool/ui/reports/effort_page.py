"""The Effort page: refreshes the report and opens the project management dialogs."""

from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, override

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea

from cat_engine.drafts import AlignmentPoint
from cat_tool.core.progress import ProgressCallback
from cat_tool.core.tagged import strip_codes
from cat_tool.metrics.dataset import Indices
from cat_tool.metrics.edit_analysis import Correction
from cat_tool.metrics.report import ReportFilter
from cat_tool.services.exchange.merge_conflicts import count_conflicts
from cat_tool.services.projects.lifecycle import PROJECT_SUFFIX, Project
from cat_tool.services.reports import effort_reports
from cat_tool.services.reports.effort_reports import ProjectReport
from cat_tool.ui.reports.overview import EffortOverview
from cat_tool.ui.reports.segment_list import SegmentListDialog
from cat_tool.ui.reports.toolbar import EffortToolbar
from cat_tool.ui.widgets import dialogs
from cat_tool.ui.widgets.components import Page, create_row_layout
from cat_tool.ui.widgets.localization import localize_message
from cat_tool.ui.widgets.tasks import Task
from cat_tool.ui.widgets.timers import create_single_shot_timer
from cat_tool.ui.workspace.workspace import Workspace

_MAX_LISTED_TERMS = 5


class _LoadedReport(NamedTuple):
    report: ProjectReport
    projects: list[Project]
    conflict_count: int


class EffortPage(Page):
    """The page with the effort report. It imports dialog modules on first use, to load faster."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._task: Task | None = None
        self._exit_stack = ExitStack()
        self._additional_projects: dict[Path, Project] = {}
        self.toolbar = EffortToolbar(workspace)
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(create_row_layout(self._scroll_area))
        self._scroll_area.hide()  # until the first report is loaded
        self._refresh_timer = create_single_shot_timer(self, 300, self.refresh_report)
        self.toolbar.selection_changed.connect(self.refresh_report)
        self.toolbar.command_requested.connect(self._run_command)
        workspace.signals.segments_changed.connect(self._schedule_refresh)
        workspace.closing.connect(self._refresh_timer.stop)
        workspace.destroyed.connect(self._exit_stack.close)

    @cached_property
    def overview(self) -> EffortOverview:
        """The overview widget, built in a later event loop iteration to keep the UI responsive."""
        overview = EffortOverview(self._workspace)
        overview.command_requested.connect(self._run_command)
        overview.rows_requested.connect(self._list_rows)
        overview.term_requested.connect(self._request_term)
        self._scroll_area.setWidget(overview)
        return overview

    def refresh_report(self) -> None:
        self._workspace.tasks.call_after_writes(self._start_loading)

    def _start_loading(self) -> None:
        if self.isVisible():
            self._cancel_loading()
            show = partial(self._show_report, self.overview)
            work = partial(
                self._load_report, self.toolbar.additional_paths, self.toolbar.get_selection()
            )
            task = self._task = self._workspace.tasks.start_task(
                self.tr("Adding up the effort"),
                work,
                lambda loaded: show(loaded) if self._task is task else None,
            )

    def open_quote_dialog(self) -> None:
        from cat_tool.ui.reports.quote_dialog import QuoteDialog

        self._open_dialog(QuoteDialog(self._workspace, self.window()))

    def open_settings_dialog(self) -> None:
        from cat_tool.ui.reports.effort_settings_dialog import EffortSettingsDialog

        self._open_dialog(EffortSettingsDialog(self._workspace, self.window()))

    def open_package_dialog(self) -> None:
        from cat_tool.ui.reports.package_dialog import PackageDialog

        self._open_dialog(PackageDialog(self._workspace, self.window()))

    def open_conflicts_dialog(self) -> None:
        from cat_tool.ui.reports.conflicts_dialog import ConflictsDialog

        self._open_dialog(ConflictsDialog(self._workspace, self.window()))

    def open_rating_dialog(self) -> None:
        from cat_tool.ui.reports.rating_dialog import RatingDialog

        self._open_dialog(RatingDialog(self._workspace, self.window()))

    def open_score_dialog(self) -> None:
        from cat_tool.ui.reports.score_dialog import ScoreDialog

        self._open_dialog(ScoreDialog(self._workspace, self.window()))

    def open_merge_dialog(self) -> None:
        name_filter = dialogs.format_name_filter(self.tr("Projects and packages"), [PROJECT_SUFFIX])
        if path := dialogs.choose_file(self, self.tr("Merge returned work"), name_filter):
            self.merge_file(path)

    def merge_file(self, path: Path) -> None:
        from cat_tool.services.exchange.package_merge import MergeSummary, merge_package
        from cat_tool.services.exchange.term_changes import format_term_change

        def show_merge_result(result: MergeSummary) -> None:
            self._workspace.invalidate_segments()
            self._workspace.emit_memory_changed()
            terms = list(map(format_term_change, result.term_changes[:_MAX_LISTED_TERMS]))
            terms += ["…"] * (len(result.term_changes) > _MAX_LISTED_TERMS)
            summary = f"{path.name}: {localize_message(str(result))}"
            self._workspace.notifications.show_result(
                f"{summary} ({'; '.join(terms)})" if terms else summary
            )
            if result.conflict_count or result.term_conflict_count:
                self.open_conflicts_dialog()

        work = partial(merge_package, self._workspace.project, path)
        self._workspace.tasks.start_task(self.tr("Merging"), work, show_merge_result)

    def open_report_dialog(self) -> None:
        from cat_tool.ui.reports.report_dialog import ReportDialog

        dialog = ReportDialog(self.window(), self._workspace.project.name)
        dialog.path_selected.connect(self.write_report)
        dialog.open()

    def write_report(self, output_path: Path) -> None:
        from cat_tool.ui.widgets.pdf import render_pdf

        additional_paths, selection = self.toolbar.additional_paths, self.toolbar.get_selection()

        def write_file(progress: ProgressCallback) -> None:
            report, projects, _ = self._load_report(additional_paths, selection, progress)
            effort_reports.run_checks(report, projects)
            effort_reports.write_report(report, projects, output_path, render_pdf)

        show_result = partial(
            self._workspace.notifications.show_result,
            self.tr("The report is in {}").format(output_path),
        )
        self._workspace.tasks.start_task(
            self.tr("Writing the report"), write_file, lambda _: show_result()
        )

    @override
    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh_report()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._cancel_loading()

    def _run_command(self, command: str) -> None:
        if command == "settings":  # local to this page, like "resolve_conflicts"
            self.open_settings_dialog()
        elif command == "resolve_conflicts":
            self.open_conflicts_dialog()
        else:
            self._workspace.request_command(command)

    def _open_dialog(self, dialog: dialogs.Dialog) -> None:
        self._workspace.tasks.flush_writes()
        self._workspace.closing.connect(dialog.reject)
        dialog.finished.connect(self._schedule_refresh)
        dialog.open()

    def _schedule_refresh(self) -> None:
        self._refresh_timer.start()

    def _cancel_loading(self) -> None:
        if self._task:
            self._task.request_cancellation()
        self._task = None

    def _load_report(
        self, additional_paths: list[Path], selection: ReportFilter, progress: ProgressCallback
    ) -> _LoadedReport:
        current_project = self._workspace.project
        for path in additional_paths:
            if path not in self._additional_projects:
                [self._additional_projects[path]] = self._exit_stack.enter_context(
                    effort_reports.open_report_projects([path])
                )
        projects = [current_project, *map(self._additional_projects.__getitem__, additional_paths)]
        report = effort_reports.build_report(projects, selection, progress)
        return _LoadedReport(report, projects, count_conflicts(current_project))

    def _show_report(self, overview: EffortOverview, loaded: _LoadedReport) -> None:
        self.toolbar.show_authors(loaded.report.people)
        self.toolbar.show_conflicts(loaded.conflict_count)
        overview.show_report(loaded.report)
        self._scroll_area.show()
        run_checks = partial(effort_reports.run_checks, loaded.report, loaded.projects)
        self._workspace.tasks.submit_lookup(self, run_checks, lambda _: overview.show_decisions())

    def _list_rows(self, rows: Indices, title: str) -> None:
        SegmentListDialog(self._workspace, self, self.overview.report, rows, title).open()

    def _request_term(self, correction: Correction) -> None:
        """Request a glossary term for `correction`, with the source words aligned to it."""
        workspace, report = self._workspace, self.overview.report
        _, segment = report.find_segment(report.find_correction_rows(correction)[0])
        state = workspace.engine.state
        if not (segment and state and state.is_ready):
            workspace.term_requested.emit("", correction.new_text)
            return
        source, target = strip_codes(segment.source), strip_codes(segment.target)

        def emit_request(alignment: list[AlignmentPoint]) -> None:
            workspace.term_requested.emit(
                correction.find_source_text(source, target, alignment), correction.new_text
            )

        workspace.engine.watch_request(
            workspace.engine.client.align(source, target), emit_request, self._request_term
        )
