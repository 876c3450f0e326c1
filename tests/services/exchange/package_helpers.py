"""Fixtures and helper functions for the package tests."""

from contextlib import ExitStack
from itertools import count

import pytest

from cat_tool.core.user_profile import User
from cat_tool.metrics.events import EventType, InputEvent
from cat_tool.services.editing import segment_edits
from cat_tool.services.exchange.package_creation import PackageOptions, plan_package, write_package
from cat_tool.services.projects.lifecycle import open_project
from cat_tool.services.reports import effort_tracking
from translations_db.effort.measurements import EditInterval, IntervalTotals
from translations_db.records.project import SegmentDraft, generate_id


@pytest.fixture
def project(project_factory):
    project = project_factory(
        "Open the lid. Take the sheet out.\n\nClean the glass.\n\nClose the lid."
    )
    project.user = User("manager-a")
    return project


@pytest.fixture
def send_package(tmp_path):
    """Return a function that packages a project and opens the package as `recipient`."""
    numbers = count(1)
    with ExitStack() as resources:

        def create_package(project, recipient="translator-b", **options):
            output_path = tmp_path / f"package-{next(numbers)}.catproj"
            write_package(project, plan_package(project, PackageOptions(**options)), output_path)
            return resources.enter_context(open_project(output_path, User(recipient)))

        yield create_package


def confirm_row(project, number, text):
    segment_edits.confirm_segment(
        project, project.get_segment_by_number(number).id, text, SegmentDraft("Borrador.", "phrase")
    )


def type_target(project, number, text):
    segment_edits.save_target(project, project.get_segment_by_number(number).id, text)


def record_interval(project, number, duration_ms=5000):
    interval = EditInterval(
        generate_id(), project.get_segment_by_number(number).id, *project.user, "2026-03-02"
    )
    effort_tracking.store_totals(project, interval, IntervalTotals(duration_ms, text_keys=9))
    events = [
        InputEvent(0, EventType.TEXT_CHANGED, 0, 0, "¡qué lata!"),
        InputEvent(9, EventType.TEXT_CHANGED, 0, 10),
    ]
    effort_tracking.store_events(project, interval.id, 1_772_400_000, events)
    return interval


def list_targets(project):
    return [segment.target for segment in project.list_segments()]
