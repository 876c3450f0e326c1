"""Export after a filter change, with stored unit ids and without them (project format 1)."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.filters.document import FilterContext, TextUnit
from cat_tool.filters.textual import txt
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.exchange.export_targets import SegmentExportError
from cat_tool.services.projects.document_updates import update_document
from cat_tool.services.projects.segment_conversion import segment_units
from cat_tool.services.projects.unit_matching import match_units
from tests.filters.round_trip import WORDS, draw_target

TEXT = "New\nOpen\nOpen\nClose\nOpen\n"


@pytest.fixture
def outdated_project_factory(project_factory, monkeypatch):
    """Return a factory for translated projects whose filter omitted the line at `line_index`."""

    def create_project(line_index, has_ids):
        document = txt.extract_units(TEXT.encode(), FilterContext("guide.txt"))
        del document.units[line_index]
        with monkeypatch.context() as patch:
            patch.setattr(txt, "extract_units", lambda *_: document)
            project = project_factory(TEXT)
        for segment in project.list_segments():
            confirm_segment(project, segment.id, f"T{segment.number}")
        if not has_ids:
            with closing(sqlite3.connect(project.path)) as connection, connection:
                connection.execute("DELETE FROM extractions")
        return project

    return create_project


@pytest.mark.parametrize(
    ("line_index", "has_ids", "expected"),
    [
        (0, True, "New T1 T2 T3 T4"),
        (1, True, "T1 Open T2 T3 T4"),
        (0, False, "New T1 T2 T3 T4"),
        (3, False, "T1 T2 T3 Close T4"),
        (4, False, "T1 T2 T3 T4 Open"),
    ],
)
def test_additional_unit_does_not_shift_translations(
    outdated_project_factory, tmp_path, line_index, has_ids, expected
):
    project, warnings = outdated_project_factory(line_index, has_ids), []
    [path] = export_documents(project, tmp_path / "out", on_warning=warnings.append)
    assert path.read_text().split() == expected.split()
    assert "newer filter extracts: 1" in warnings[0]


def test_ambiguous_unit_stops_export_until_document_is_replaced(outdated_project_factory, tmp_path):
    project = outdated_project_factory(1, has_ids=False)
    with pytest.raises(SegmentExportError, match="segment 2: the filter 'text'"):
        export_documents(project, tmp_path / "out")
    update_document(project, project.list_documents()[0].id, tmp_path / "guide.txt")
    [path] = export_documents(project, tmp_path / "out", allow_unfinished=True)
    assert sorted(path.read_text().split()) == ["Open", "T1", "T2", "T3", "T4"]


def test_changed_source_stops_export(project_factory, tmp_path):
    project = project_factory("Take 2\n")
    confirm_segment(project, project.list_segments()[0].id, "Tome 2")
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.execute("UPDATE documents SET data = ?", [b"Take 8\n"])
    with pytest.raises(SegmentExportError, match="segment 1"):
        export_documents(project, tmp_path / "out")


@given(st.data())
def test_match_units_maps_segments_to_original_unit(data):
    words = st.lists(WORDS, min_size=1).map(lambda sampled_words: " ".join(sampled_words) + " ")
    unit = TextUnit(draw_target(data.draw, "<1>a<2>b<3/></2>c</1><4>d</4><5/>", words))
    segments = list(segment_units("document", [unit], False, "en", False))
    assert match_units({0: segments}, (), [TextUnit("Other"), unit]) == {0: unit}
