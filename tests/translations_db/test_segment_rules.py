"""Rules that exist both in Python and in SQL must agree."""

from itertools import pairwise, product

import pytest

from translations_db.project.filters import SegmentFilter
from translations_db.project.store import ProjectFile, create_project_file
from translations_db.records.enums import Origin, Role, Status
from translations_db.records.project import Segment, SegmentDraft

FLAGS = False, True


@pytest.fixture
def project(tmp_path):
    """Create a project with one segment per combination of the fields that the rules read."""
    combinations = product(Status, FLAGS, FLAGS, FLAGS, [None, "", "phrase", *Origin])
    segments = [
        Segment(
            f"id-{index}",
            0,
            f"document-{index // 7}",
            index,
            f"Source {index}",
            status=status,
            locked=locked,
            edited=edited,
            in_control_group=in_control_group,
            origin=origin,
        )
        for index, (status, locked, edited, in_control_group, origin) in enumerate(combinations)
    ]
    create_project_file(tmp_path / "a.catproj", "en", "es")
    with ProjectFile(tmp_path / "a.catproj") as project:
        with project.begin_write() as work:
            work.segments.replace_range(1, 0, segments)
        yield project


def test_store_drafts_updates_only_unedited_segments(project):
    segments = project.list_segments()
    untouched = [segment for segment in segments if segment.is_untouched]
    assert len(untouched) == 2 * 4  # new or draft; origin None, empty, an engine's or withheld
    assert project.find_segment_numbers(SegmentFilter(untouched=True)) == [
        segment.number for segment in untouched
    ]
    drafts = {segment.id: SegmentDraft("Borrador", "phrase") for segment in segments}
    assert set(project.store_drafts(drafts)) == {segment.id for segment in untouched}


@pytest.mark.parametrize("reviewing", FLAGS)
def test_find_next_unconfirmed_matches_needs_confirmation(project, reviewing):
    expected = [row.number for row in project.list_segments() if row.needs_confirmation(reviewing)]
    actual = [project.find_next_unconfirmed_number(number, reviewing) for number in expected]
    assert actual == expected[1:] + expected[:1]


def test_outbox_context_matches_get_previous_source(project):
    segments = project.list_segments()
    with project.begin_write() as work:
        work.outbox.enqueue_segments([segment.id for segment in segments])
        actual = [entry.previous_source for entry in work.outbox.list_entries(len(segments))]
    adjacent_segments = pairwise([None, *segments])
    assert actual == [
        segment.get_previous_source(previous) for previous, segment in adjacent_segments
    ]
    assert actual[6:9] == ["Source 5", "", "Source 7"]


def test_apply_edit_resets_status_only_if_text_differs():
    segment = Segment("id", 1, "d", 0, "One", "Uno", Status.APPROVED, propagated_from_id="other")
    assert segment.apply_edit("Uno", "translator-a", Role.TRANSLATOR) == segment
    edited = segment.apply_edit("Una", "translator-a", Role.TRANSLATOR)
    assert (edited.status, edited.edited, edited.propagated_from_id) == (Status.DRAFT, True, None)
