import io
import zipfile

import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.textual import txt
from cat_tool.services.editing.pseudo_translation import (
    apply_pseudo_translation,
    remove_pseudo_translation,
)
from cat_tool.services.editing.segment_edits import add_comment, confirm_segment, save_target
from cat_tool.services.editing.split_join import split_segment
from cat_tool.services.exchange.client_review import export_review, import_review
from cat_tool.services.exchange.document_export import (
    export_documents,
    export_xliff,
    preview_document,
)
from cat_tool.services.exchange.export_targets import SegmentExportError, UnconfirmedSegmentError
from cat_tool.services.projects.document_updates import (
    add_documents,
    remove_document,
    update_document,
)
from cat_tool.services.projects.lifecycle import create_project, open_project
from tests.filters.office.builders import build_xlsx
from translations_db.records.enums import Status
from translations_db.records.project import SegmentDraft
from translations_db.schema.project_tables import documents

XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" datatype="plaintext" source-language="en" target-language="es"><body>
<trans-unit id="1"><source>Save %s</source>
<target state="translated">Guarde %s</target></trans-unit>
<trans-unit id="2"><source>Open <g id="a">it</g></source></trans-unit>
<trans-unit id="3" translate="no"><source>Acme</source></trans-unit>
</body></file></xliff>"""


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


def test_export_requires_flag_for_unconfirmed_segments(project_factory, output_directory):
    project = project_factory("One. Two.\r\n\r\nThree.\r\n")
    first, second, _ = project.list_segments()
    confirm_segment(project, first.id, "Uno.")
    project.store_drafts({second.id: SegmentDraft("Dos.", "phrase")})
    with pytest.raises(UnconfirmedSegmentError, match=r"guide\.txt, segment 2"):
        export_documents(project, output_directory)
    assert not output_directory.exists()
    [path] = export_documents(project, output_directory, allow_unfinished=True)
    assert path.read_bytes() == b"Uno. Dos.\r\n\r\nThree.\r\n"
    assert preview_document(project, first.document_id).read_bytes() == path.read_bytes()


def test_export_reports_tag_error_with_segment_number(project_factory, output_directory):
    project = project_factory(XLIFF, "a.xlf")
    confirm_segment(project, project.get_segment_by_number(2).id, "Abra <1>lo")
    with pytest.raises(SegmentExportError, match="segment 2: tag </1> is missing") as error:
        export_documents(project, output_directory)
    assert (error.value.number, output_directory.exists()) == (2, False)


def test_export_never_overwrites_moved_source(project_factory, tmp_path, output_directory):
    project = project_factory("One.")
    confirm_segment(project, project.get_segment_by_number(1).id, "Uno.")
    with pytest.raises(UserError, match="never overwritten"):
        export_documents(project, tmp_path)
    output_directory.mkdir()
    (tmp_path / "guide.txt").rename(output_directory / "guide.txt")
    with pytest.raises(UserError, match="never overwritten"):
        export_documents(project, output_directory)
    with pytest.raises(UserError, match="never overwritten"):
        export_xliff(project, project.path)
    assert (output_directory / "guide.txt").read_text() == "One."


def test_export_deduplicates_names_and_keeps_subdirectories(
    project_factory, tmp_path, output_directory
):
    project = project_factory("One.")
    (tmp_path / "more" / "inner").mkdir(parents=True)
    (tmp_path / "more" / "GUIDE.txt").write_text("Two.")
    (tmp_path / "more" / "inner" / "guide.txt").write_text("Three.")
    add_documents(project, [tmp_path / "more"])
    output_paths = export_documents(project, output_directory, allow_unfinished=True)
    assert {
        path.relative_to(output_directory).as_posix(): path.read_text() for path in output_paths
    } == {
        "guide.txt": "One.",
        "GUIDE (2).txt": "Two.",
        "inner/guide.txt": "Three.",
    }


@pytest.mark.parametrize("name", ["../a.txt", "{}/a.txt", "b/../../a.txt"])
def test_export_prevents_path_traversal(project_factory, tmp_path, output_directory, name):
    project = project_factory("One.")
    with project.database.begin_write() as connection:
        connection.execute(documents.update().values(name=name.format(tmp_path.as_posix())))
    [path] = export_documents(project, output_directory, allow_unfinished=True)
    assert path.resolve().is_relative_to(output_directory)
    assert not (tmp_path / "a.txt").exists()


def test_preview_rejects_executable_extension(project_factory):
    project = project_factory(XLIFF, "a.bat")
    with pytest.raises(UserError, match="cannot be previewed"):
        preview_document(project, project.list_documents()[0].id)


def test_remove_pseudo_translation_restores_targets(project_factory, output_directory):
    project = project_factory(XLIFF, "a.xlf")
    apply_pseudo_translation(project)
    assert [row.draft for row in project.list_segments(1, 2)] == ["SAVE %s", "OPEN <1>IT</1>"]
    assert (
        "OPEN" in export_documents(project, output_directory, allow_unfinished=True)[0].read_text()
    )
    remove_pseudo_translation(project)
    assert (
        export_documents(project, output_directory, allow_unfinished=True)[0].read_text() == XLIFF
    )
    save_target(project, project.get_segment_by_number(2).id, "A")
    with pytest.raises(UserError, match="segment 2 has been edited"):
        apply_pseudo_translation(project)


def test_export_xliff_round_trips(project_factory, output_directory):
    project = project_factory("One. Two.")
    confirm_segment(project, project.get_segment_by_number(1).id, "Uno.")
    add_comment(project, project.get_segment_by_number(2).id, "A number?")
    export_xliff(project, output_directory / "all.xlf")
    with open_project(
        create_project(output_directory / "again.catproj", [output_directory / "all.xlf"])
    ) as reimported:
        assert reimported.target_lang == "es"
        assert [
            (row.source, row.target, row.status, row.notes) for row in reimported.list_segments()
        ] == [
            ("One.", "Uno.", Status.TRANSLATED, ()),
            ("Two.", "", Status.NEW, ("A number?",)),
        ]


def test_update_document_keeps_unchanged_targets(project_factory, tmp_path, output_directory):
    project = project_factory("Red door.\n\nStays. Goes.\n")
    split_segment(project, project.get_segment_by_number(1).id, 4)
    for row, text in zip(
        project.list_segments(), ["Puerta", "roja.", "Queda.", "Va."], strict=True
    ):
        confirm_segment(project, row.id, text)
    (tmp_path / "v2.txt").write_text("Comes. Stays.\n\nRed door.\n")
    update = update_document(project, project.list_documents()[0].id, tmp_path / "v2.txt")
    assert update[1:] == (3, 1, 1)
    [path] = export_documents(project, output_directory, allow_unfinished=True)
    assert path.read_text() == "Comes. Queda.\n\nPuerta roja.\n"
    assert project.memory.get_counts().unit_count == 4


def test_remove_document_erases_text_from_file(project_factory, tmp_path):
    project = project_factory("Confidential.")
    (tmp_path / "b.txt").write_text("Public.")
    add_documents(project, [tmp_path / "b.txt"])
    confirm_segment(project, project.get_segment_by_number(1).id, "Confidencial.")
    remove_document(project, project.list_documents()[0].id)
    assert [(row.number, row.source) for row in project.list_segments()] == [(1, "Public.")]
    assert b"Confiden" not in project.path.read_bytes()


def test_import_review_applies_edits_once(project_factory, tmp_path):
    project = project_factory("One.\n\nTwo.\n")
    first, second = project.list_segments()
    confirm_segment(project, first.id, "Huno")
    confirm_segment(project, second.id, "Doz")
    export_review(project, tmp_path / "review.docx")
    exported_archive = zipfile.ZipFile(io.BytesIO((tmp_path / "review.docx").read_bytes()))
    with zipfile.ZipFile(tmp_path / "back.docx", "w") as edited_archive:
        for name in exported_archive.namelist():
            edited_archive.writestr(
                name, exported_archive.read(name).replace(b"Huno", b"Uno").replace(b"Doz", b"Dos")
            )
    confirm_segment(project, second.id, "Par")
    assert import_review(project, tmp_path / "back.docx")[:3] == (1, 1, [2])
    assert import_review(project, tmp_path / "back.docx")[:2] == (0, 0)
    assert [unit.target for unit in project.memory.stream_texts()] == ["Uno", "Par"]
    assert [comment.text for comment in project.list_comments()] == ["The client wrote: Dos"]
    with pytest.raises(UserError, match="another project"):
        import_review(project_factory("One."), tmp_path / "back.docx")


def test_cell_locked_for_formula_does_not_block_export(tmp_path, output_directory):
    cells = '<c r="A1" t="s"><v>0</v></c><c r="B1"><f>COUNTIF(A1:A1,"Paid")</f></c>'
    (tmp_path / "a.xlsx").write_bytes(data := build_xlsx(["<t>Paid</t>"], cells))
    path = create_project(tmp_path / "a.catproj", [tmp_path / "a.xlsx"], "en", "es")
    with open_project(path) as project:
        assert project.list_segments()[0].locked
        assert export_documents(project, output_directory)[0].read_bytes() == data


def test_export_parses_document_once(project_factory, output_directory, monkeypatch):
    project, parsed_texts, extract_blocks = project_factory("One."), [], txt._extract_blocks
    confirm_segment(project, project.get_segment_by_number(1).id, "Uno.")
    monkeypatch.setattr(
        txt, "_extract_blocks", lambda text: parsed_texts.append(text) or extract_blocks(text)
    )
    [path] = export_documents(project, output_directory)
    assert (path.read_text(), parsed_texts) == ("Uno.", ["One."])
