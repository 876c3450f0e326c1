import pytest

from cat_tool.core.errors import UserError
from cat_tool.services.editing import find_replace
from cat_tool.services.editing.find_replace import (
    SearchQuery,
    apply_replacements,
    find_text,
    preview_replacements,
)
from cat_tool.services.editing.segment_edits import confirm_segment, save_target, set_locked
from cat_tool.services.editing.undo_redo import undo_operation


@pytest.fixture
def project(project_factory):
    return project_factory("One.\n\nTwo.\n\nThree.\n")


@pytest.mark.parametrize(
    ("target", "query", "replacement", "expected"),
    [
        ("Año, año", SearchQuery("AÑO"), "mes", "mes, mes"),
        ("Año, año", SearchQuery("año", match_case=True), "mes", "Año, mes"),
        ("sol solo", SearchQuery("sol", whole_words=True), r"\1", r"\1 solo"),
        ("10 km", SearchQuery(r"(\d+) (km)", regex=True), r"\2 \1", "km 10"),
        ("la <1>tapa</1> ya", SearchQuery("tapa"), "cubierta", "la <1>cubierta</1> ya"),
        ("ta<1>pa ya</1>", SearchQuery("tapa"), "cubierta", "cubierta<1> ya</1>"),
        ("1 <1/> 1", SearchQuery("1"), "2", "2 <1/> 2"),
        ("a", SearchQuery("a"), "<1>", r"\<1>"),
    ],
)
def test_preview_replacements_applies_options_and_preserves_tags(
    project, target, query, replacement, expected
):
    save_target(project, project.get_segment_by_number(1).id, target)
    assert [result.after for result in preview_replacements(project, query, replacement)] == [
        expected
    ]


def test_replace_all_updates_memory_and_undoes_atomically(project):
    first, second, third = project.list_segments()
    confirm_segment(project, first.id, "la tapa")
    save_target(project, second.id, "tapa")
    save_target(project, third.id, "tapa")
    set_locked(project, [third.id], True)
    apply_replacements(project, preview_replacements(project, SearchQuery("tapa"), "cubierta"))
    assert [(row.target, row.status.is_confirmed) for row in project.list_segments()] == [
        ("la cubierta", True),
        ("cubierta", False),
        ("tapa", False),
    ]
    assert [pair.target for pair in project.memory.stream_own_units()] == ["la cubierta"]
    undo_operation(project)
    assert [row.target for row in project.list_segments()] == ["la tapa", "tapa", "tapa"]
    assert [pair.target for pair in project.memory.stream_own_units()] == ["la tapa"]


def test_replace_skips_segment_changed_after_preview(project):
    first = project.get_segment_by_number(1)
    save_target(project, first.id, "tapa")
    replacements = preview_replacements(project, SearchQuery("tapa"), "x")
    save_target(project, first.id, "tapas")
    assert apply_replacements(project, replacements) == []


def test_find_text_searches_selected_sources(project):
    results = find_text(project, SearchQuery("t"), in_source=True, numbers=[1, 3])
    assert [(result.number, result.spans) for result in results] == [(3, [(0, 1)])]


def test_invalid_regex_raises_user_error(project, monkeypatch):
    monkeypatch.setattr(find_replace, "SEGMENT_TIMEOUT_SECONDS", 0.05)
    save_target(project, project.get_segment_by_number(1).id, "a" * 60 + "!")
    with pytest.raises(UserError, match="not valid"):
        find_text(project, SearchQuery("(", regex=True))
    with pytest.raises(UserError, match="group"):
        preview_replacements(project, SearchQuery("a", regex=True), r"\3")
    with pytest.raises(UserError, match="timed out"):
        find_text(project, SearchQuery("(a|aa)+$", regex=True))
