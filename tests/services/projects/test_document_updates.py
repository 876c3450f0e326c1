import pytest
from click.testing import CliRunner

from cat_tool.cli.projects import run_add
from cat_tool.core.errors import ConflictError
from cat_tool.services.editing.quality_checks import ignore_issue
from cat_tool.services.editing.segment_edits import add_comment, confirm_segment
from cat_tool.services.editing.split_join import join_segments
from cat_tool.services.projects.document_updates import remove_document, update_document

CHAPTER = (
    "Acme manual.\n\nOpen the lid of the scanner.\n\nInsert the paper face down.\n\nPress Start.\n"
)
OTHER_CHAPTER = "Fuses are behind the panel.\n\nUnplug the unit before you replace one of them.\n"


def add_file(project, path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return CliRunner().invoke(run_add, [str(project.path), str(path)])


def list_names(project):
    return [document.name for document in project.list_documents()]


def test_add_treats_unrelated_same_name_file_as_new_document(project_factory, tmp_path):
    project = project_factory(CHAPTER, "index.txt")
    add_file(project, tmp_path / "ch2" / "index.txt", OTHER_CHAPTER)
    add_file(project, tmp_path / "ch2" / "index.txt", "Rewritten.")
    assert list_names(project) == ["index.txt", "index (2).txt"]
    assert [row.source for row in project.list_segments(4)] == ["Press Start.", "Rewritten."]


def test_add_treats_revised_file_as_new_version(project_factory, tmp_path):
    project = project_factory(CHAPTER, "index.txt")
    add_file(project, tmp_path / "v2" / "index.txt", CHAPTER.replace("Start", "Scan"))
    assert (list_names(project), project.get_segment_by_number(4).source) == (
        ["index.txt"],
        "Press Scan.",
    )


def test_add_rejects_file_with_ambiguous_overlap(project_factory, tmp_path):
    project = project_factory(CHAPTER, "index.txt")
    result = add_file(project, tmp_path / "ch2" / "index.txt", f"Acme manual.\n\n{OTHER_CHAPTER}")
    assert isinstance(result.exception, ConflictError)
    assert "--separate" in str(result.exception)
    assert (list_names(project), project.count_segments()) == (["index.txt"], 4)


@pytest.mark.parametrize("is_removed", [False, True])
def test_update_and_remove_erase_old_text_from_file(project_factory, tmp_path, is_removed):
    project = project_factory("SECRET one. SECRET two. SECRET three.")
    for row in project.list_segments():
        confirm_segment(project, row.id, "SECRET first wording.")
        confirm_segment(project, row.id, "SECRET second wording. " * 400)
        add_comment(project, row.id, "SECRET comment")
        ignore_issue(project, (row.id, "spelling", "SECRET"))
    join_segments(project, project.get_segment_by_number(2).id)
    [document] = project.list_documents()
    if is_removed:
        remove_document(project, document.id)
    else:
        (tmp_path / "other.txt").write_text("Unrelated.")
        update_document(project, document.id, tmp_path / "other.txt")
    assert b"SECRET" not in project.path.read_bytes()
