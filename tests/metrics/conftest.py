from contextlib import ExitStack
from itertools import count

import pytest

from cat_tool.metrics.report import ReportFilter
from cat_tool.services.reports.effort_reports import build_report, open_report_projects
from testing.effort_data import create_logged_project
from tests.services.conftest import project_factory  # noqa: F401


@pytest.fixture
def report_factory(tmp_path):
    """Return a function that builds a report, with one project per list of rows."""
    numbers = count(1)
    with ExitStack() as resources:

        def create_report(*projects, **selection):
            paths = [
                create_logged_project(tmp_path / f"job-{next(numbers)}.catproj", rows)
                for rows in projects
            ]
            return build_report(
                resources.enter_context(open_report_projects(paths)), ReportFilter(**selection)
            )

        yield create_report
