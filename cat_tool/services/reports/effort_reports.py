"""Effort reports over one or more projects."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cat_tool.core.atomic import open_atomically
from cat_tool.core.cleanup_process import create_temporary_directory
from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.user_profile import User, get_current_user
from cat_tool.metrics.dataset import ProjectEffort, build_dataset
from cat_tool.metrics.definitions import MetricValues, compute_metric_totals
from cat_tool.metrics.distances import measure_confirmations
from cat_tool.metrics.files.content import ReportContent, build_report_content
from cat_tool.metrics.files.html_page import render_html
from cat_tool.metrics.files.text_formats import render_csv, render_json
from cat_tool.metrics.files.workbook import render_xlsx
from cat_tool.metrics.report import EffortReport, ReportFilter
from cat_tool.metrics.settings import read_settings
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.memory_link import open_linked_memory
from cat_tool.services.projects.output_files import guard_output_file, validate_output_path
from translations_db.effort.columns import EffortScope, read_effort, read_segment_texts
from translations_db.effort.measurements import EffortRepository
from translations_db.packages.builder import is_package
from translations_db.project.store import ProjectFile
from translations_db.records.enums import Role
from translations_db.records.project import Segment

RECENT_SEGMENT_COUNT = 500
DEFAULT_SELECTION = ReportFilter()
REPORT_SUFFIXES = (".html", ".pdf", ".xlsx", ".csv", ".json")
_MAX_PDF_SEGMENTS = 100
_MAX_CHECKED_SEGMENTS = 10_000
_PRODUCER = "report"
_MEASURING_STAGE = tr("Measuring edits")

PdfRenderer = Callable[[str], bytes]  # converts HTML to PDF; injected, since it requires Qt


class ProjectReport(EffortReport):
    """A report that can look up its segments' text in the open projects."""

    def __init__(self, projects: Sequence[Project], selection: ReportFilter) -> None:
        self.projects = projects
        scope = EffortScope(selection.since, selection.until)
        super().__init__(
            [
                _read_project_effort(project, scope._replace(author=_get_author_filter(project)))
                for project in projects
            ],
            selection,
        )

    def build_content(self) -> ReportContent:
        return build_report_content(self, list(map(read_segment_texts, self.projects)))

    def find_segment(self, row_index: int) -> tuple[Project, Segment | None]:
        """Return the project and the segment (None if joined or removed) of `row_index`."""
        project, segment_id = self._get_segment_key(row_index)
        return project, next(iter(project.list_segments_by_ids([segment_id])), None)

    def find_edit(self, row_index: int) -> tuple[str | None, str] | None:
        """Return the text of row `row_index` before and after its author's last edit, or None.

        Later edits by other users are ignored.
        """
        project, segment_id = self._get_segment_key(row_index)
        person = self.work.person.names[self.work.person.codes[row_index]]
        role = Role.REVIEWER if self.work.reviewing[row_index] else Role.TRANSLATOR
        with project.begin_read() as work:
            return work.get_repository(EffortRepository).find_last_edit(segment_id, person, role)

    def _get_segment_key(self, row_index: int) -> tuple[Project, str]:
        index = self.work.segment[row_index]
        return self.projects[self.segments.project[index]], self.segments.ids[index]


def _get_author_filter(project: Project) -> str | None:
    """Return the user name to which effort data is restricted, or None for no restriction.

    If `project` is a package, users other than managers can read only their own effort data.
    """
    user = project.user
    return user.name if user.role is not Role.MANAGER and is_package(project) else None


def _read_project_effort(project: ProjectFile, scope: EffortScope) -> ProjectEffort:
    return ProjectEffort(project.name, read_settings(project), read_effort(project, scope))


@contextmanager
def open_report_projects(paths: Iterable[Path]) -> Iterator[list[Project]]:
    """Open `paths` without creating or updating memories.

    A read-only project is opened as a temporary copy, in which edit measurements can be stored.
    """
    with ExitStack() as resources:
        projects = []
        for path in {path.resolve(): path for path in paths}.values():
            project = resources.enter_context(Project(path, get_current_user()))
            if not (os.access(project.path, os.W_OK) and os.access(project.path.parent, os.W_OK)):
                copy_directory = resources.enter_context(create_temporary_directory())
                project.copy_file(copy_directory / path.name)
                project = resources.enter_context(Project(copy_directory / path.name, project.user))
            with log_and_suppress(OSError):  # only its terms are needed, for QA checks
                if memory := open_linked_memory(project.local_settings, path.resolve()):
                    project.memory = resources.enter_context(memory)
            projects.append(project)
        yield projects


def build_report(
    projects: Sequence[Project],
    selection: ReportFilter = DEFAULT_SELECTION,
    progress: ProgressCallback = ignore_progress,
) -> ProjectReport:
    for project in projects:
        measure_confirmations(project, lambda fraction: progress(_MEASURING_STAGE, fraction))
    return ProjectReport(projects, selection)


def validate_report_path(output_path: Path) -> None:
    if output_path.suffix.lower() not in REPORT_SUFFIXES:
        raise UnsupportedFormatError(
            tr("{}: unsupported format; a report's file name ends in one of {}").format(
                output_path, ", ".join(REPORT_SUFFIXES)
            )
        )
    validate_output_path(output_path, _PRODUCER)


def run_checks(report: EffortReport, projects: Sequence[Project]) -> None:
    """Add QA issues to `report`, unless it has more than `_MAX_CHECKED_SEGMENTS` segments."""
    if len(report.rows_by_effort) and len(report.segments.ids) <= _MAX_CHECKED_SEGMENTS:
        from cat_tool.services.editing.quality_checks import check_project

        project_issues = map(check_project, projects)
        report.set_qa_issues(
            [
                {entry.segment_id: entry.issue.message for entry in issues}
                for issues in project_issues
            ]
        )


def write_report(
    report: ProjectReport, projects: Sequence[Project], output_path: Path, render_pdf: PdfRenderer
) -> None:
    validate_report_path(output_path)
    writers: dict[str, Callable[[ReportContent], Iterable[bytes]]] = {
        ".html": lambda content: [render_html(content).encode()],
        ".pdf": lambda content: [render_pdf(render_html(content, _MAX_PDF_SEGMENTS))],
        ".xlsx": lambda content: [render_xlsx(content)],
        ".csv": render_csv,
        ".json": render_json,
    }
    with (
        guard_output_file(output_path, _PRODUCER, projects),
        open_atomically(output_path) as stream,
    ):
        stream.writelines(writers[output_path.suffix.lower()](report.build_content()))


def compute_recent_metrics(
    project: ProjectFile, user: User, progress: ProgressCallback = ignore_progress
) -> MetricValues:
    """Return the metrics of the last `RECENT_SEGMENT_COUNT` segments of `user`, in bounded time."""
    measure_confirmations(project, lambda fraction: progress(_MEASURING_STAGE, fraction))
    with project.begin_read() as snapshot:
        repository = snapshot.get_repository(EffortRepository)
        segment_ids = repository.list_recent_segment_ids(user.name, RECENT_SEGMENT_COUNT)
    effort_rows = build_dataset(
        [_read_project_effort(project, EffortScope(segment_ids=segment_ids))]
    ).work
    in_role = effort_rows.reviewing == (user.role is Role.REVIEWER)
    return compute_metric_totals(
        effort_rows.sums, effort_rows.person.match_names(user.name) & in_role
    )
