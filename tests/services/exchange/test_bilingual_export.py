import io

import pytest
from babel.messages.pofile import read_po
from lxml import etree

from cat_tool.core.errors import UserError
from cat_tool.filters.xliff import memoq, phrase, trados
from cat_tool.services.editing.segment_edits import confirm_segment, save_target
from cat_tool.services.exchange.document_export import export_documents, export_xliff
from cat_tool.services.exchange.export_targets import SegmentExportError, UnconfirmedSegmentError
from cat_tool.services.projects import source_files
from cat_tool.services.projects.lifecycle import create_project, open_project
from translations_db.records.enums import Status
from translations_db.records.project import SegmentDraft


def create_xliff(content, unit="", root="", languages='source-language="en"'):
    return (
        f'<xliff version="1.2" {root}><file {languages}><body>'
        f'<trans-unit id="1" {unit}><source>Two cats</source>{content}</trans-unit>'
        "</body></file></xliff>"
    )


def create_po(language, entry='msgid "Open"\nmsgstr "Abrir"\n'):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n{entry}'


@pytest.fixture
def export_text(tmp_path):
    def read_exported_document(project, allow_unfinished=True):
        return export_documents(project, tmp_path / "out", allow_unfinished)[0].read_text("utf-8")

    return read_exported_document


def find_attributes(text, name):
    elements = etree.fromstring(text.encode()).iter(f"{{*}}{name}")
    return [
        {etree.QName(key).localname: value for key, value in element.items()}
        for element in elements
    ]


@pytest.mark.parametrize(
    ("target", "unit", "expected"),
    [
        ("", "", Status.TRANSLATED),
        ('state-qualifier="mt-suggestion"', "", Status.DRAFT),
        ('state-qualifier="fuzzy-match"', "", Status.DRAFT),
        ('state-qualifier="leveraged-tm"', "", Status.DRAFT),
        ('state="translated" state-qualifier="mt-suggestion"', "", Status.DRAFT),
        ('state="translated" state-qualifier="exact-match"', "", Status.TRANSLATED),
        ('state="final" state-qualifier="mt-suggestion"', "", Status.FINAL),
        ('state-qualifier="mt-suggestion"', 'approved="yes"', Status.APPROVED),
    ],
)
def test_suggestions_are_imported_as_drafts(project_factory, target, unit, expected):
    project = project_factory(create_xliff(f"<target {target}>Dos gato</target>", unit), "a.xlf")
    assert project.list_segments()[0].status is expected


def test_copied_match_proposal_is_imported_as_draft(project_factory):
    content = '<target>Dos</target><alt-trans origin="mt"><target>Dos</target></alt-trans>'
    assert project_factory(create_xliff(content), "a.xlf").list_segments()[0].status is Status.DRAFT


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        (
            "a.po",
            create_po("", 'msgid "The disk is full"\nmsgstr "Le disque est déjà plein"\n'),
            "seem to be French, but the project's are Spanish",
        ),
        ("a.po", create_po("fr"), "target language is fr, but the project's is es"),
        ("a.xlf", create_xliff("", languages='target-language="fr"'), "is fr, .* is es"),
        ("a.xlf", create_xliff('<target xml:lang="fr">Deux</target>'), "is fr, .* is es"),
        ("a.xlf", create_xliff("", languages='source-language="de"'), "is de, .* is en"),
    ],
)
def test_import_rejects_other_language(project_factory, name, content, expected_message):
    with pytest.raises(UserError, match=expected_message):
        project_factory(content, name)


def test_import_accepts_template_declaring_source_language(project_factory):
    assert (
        project_factory(create_po("en", 'msgid "Open"\nmsgstr ""\n'), "a.po").count_segments() == 1
    )


@pytest.mark.parametrize("is_demoted_on_import", [True, False])
def test_target_of_other_region_is_unconfirmed(
    tmp_path, export_text, monkeypatch, is_demoted_on_import
):
    if not is_demoted_on_import:  # as in release 0.1.0
        monkeypatch.setattr(source_files, "demote_foreign_targets", lambda document, _: document)
    (tmp_path / "a.po").write_text(create_po("pt_BR"))
    path = create_project(tmp_path / "a.catproj", [tmp_path / "a.po"], "en", "pt-PT")
    with open_project(path) as project:
        with pytest.raises(UnconfirmedSegmentError):
            export_text(project, allow_unfinished=False)
        assert "#, fuzzy" in export_text(project)
        confirm_segment(project, project.list_segments()[0].id, "Abrir")
        assert "Language: pt_PT" in export_text(project, allow_unfinished=False)


def test_export_rejects_swapped_format_arguments(project_factory, export_text):
    entry = '#, c-format\nmsgid "%s has %d files"\nmsgstr ""\n'
    project = project_factory(create_po("es", entry), "a.po")
    confirm_segment(project, project.list_segments()[0].id, "%d archivos tiene %s")
    with pytest.raises(SegmentExportError, match="segment 1: the placeholder %d"):
        export_text(project)
    confirm_segment(project, project.list_segments()[0].id, "%2$d archivos tiene %1$s")
    assert "%2$d archivos tiene %1$s" in export_text(project)


def test_template_is_exported_as_po_with_completed_header(project_factory, tmp_path):
    template = (
        '#, fuzzy\nmsgid ""\nmsgstr ""\n"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\\n"\n'
        '"Content-Type: text/plain; charset=CHARSET\\n"\n\n'
        '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    )
    project = project_factory(template, "messages.pot")
    for segment, target in zip(project.list_segments(), ["Un año", "%d años"], strict=True):
        confirm_segment(project, segment.id, target)
    [path] = export_documents(project, tmp_path / "out")
    catalog = read_po(io.BytesIO(path.read_bytes()))
    assert (path.name, catalog.fuzzy, str(catalog.locale)) == ("messages.po", False, "es")
    assert catalog["One file"].string == ("Un año", "%d años")
    assert b"YEAR" not in path.read_bytes()


def test_export_sets_trados_origin_for_draft_and_edit(project_factory, export_text):
    content = (
        '<seg-source><mrk mtype="seg" mid="1">Two cats</mrk></seg-source>'
        '<sdl:seg-defs><sdl:seg id="1"/></sdl:seg-defs>'
    )
    project = project_factory(
        create_xliff(content, root=f'xmlns:sdl="{trados.NAMESPACE}"'), "a.sdlxliff"
    )
    segment_id, machine = project.list_segments()[0].id, {"origin": "mt", "origin-system": "neural"}
    project.store_drafts({segment_id: SegmentDraft("Dos gato", "neural")})
    assert find_attributes(export_text(project), "seg") == [{"id": "1", "conf": "Draft", **machine}]
    confirm_segment(project, segment_id, "Dos gatos")
    assert find_attributes(export_text(project), "seg")[0]["origin"] == "interactive"
    assert find_attributes(export_text(project), "prev-origin") == [machine]


@pytest.mark.parametrize(
    ("root", "unit", "element", "attribute", "expected"),
    [
        ("", "", "target", "state-qualifier", ["mt-suggestion", "fuzzy-match", "x-draft"]),
        (
            f'xmlns:mq="{memoq.NAMESPACE}"',
            'mq:status="NotStarted"',
            "trans-unit",
            "status",
            ["MachineTranslated", "PreTranslated", "PartiallyEdited"],
        ),
        (
            f'xmlns:m="{phrase.NAMESPACE}"',
            'm:confirmed="0"',
            "trans-unit",
            "trans-origin",
            ["mt", "tm", "tm"],
        ),
    ],
)
def test_dialects_record_provenance(
    project_factory, export_text, root, unit, element, attribute, expected
):
    project = project_factory(create_xliff("", unit, root), "a.xlf")
    segment_id, exports = project.list_segments()[0].id, []
    for draft in SegmentDraft("Dos gato", "phrase"), SegmentDraft("Tres gatos", "fuzzy", 80):
        project.store_drafts({segment_id: draft})
        exports.append(export_text(project))
    save_target(project, segment_id, "Dos gatos")
    exports.append(export_text(project))
    assert [find_attributes(text, element)[0][attribute] for text in exports] == expected


def test_confirmation_replaces_suggestion_qualifier(project_factory, export_text):
    content = (
        '<target state="needs-review-translation" state-qualifier="mt-suggestion">Dos</target>'
    )
    project = project_factory(create_xliff(content), "a.xlf")
    for target, qualifier in ("Dos", {"state-qualifier": "leveraged-mt"}), ("Dos gatos", {}):
        confirm_segment(project, project.list_segments()[0].id, target)
        assert find_attributes(export_text(project), "target") == [
            {"state": "translated", **qualifier}
        ]


def test_export_treats_target_only_code_as_optional(project_factory, export_text, tmp_path):
    project = project_factory(create_xliff('<target>Dos <g id="b">gato</g></target>'), "a.xlf")
    segment_id = project.list_segments()[0].id
    confirm_segment(project, segment_id, "Dos <1>gatos</1>")
    assert '>Dos <g id="b">gatos</g></target>' in export_text(project)
    export_xliff(project, tmp_path / "project.xlf")
    confirm_segment(project, segment_id, "Dos gatos")
    assert ">Dos gatos</target>" in export_text(project)
    for invalid_target in "Dos <1>gatos", "Dos gatos<2/>":
        save_target(project, segment_id, invalid_target)
        with pytest.raises(SegmentExportError):
            export_text(project)


@pytest.mark.parametrize(
    ("target", "expected_target", "expected_note"),
    [
        ("Un gato negro", 'Un <mrk id="m" type="term">gato</mrk> negro', '<note ref="#t=m">'),
        ("Un felino", ">Un felino<", "<note>"),
    ],
)
def test_target_annotation_leaves_no_dangling_reference(
    project_factory, export_text, target, expected_target, expected_note
):
    content = (
        '<xliff version="2.1" srcLang="en" trgLang="es"><file id="f"><unit id="u">'
        '<notes><note ref="#t=m">Term</note></notes><segment><source>A cat</source>'
        '<target>El <mrk id="m" type="term">gato</mrk></target></segment></unit></file></xliff>'
    )
    project = project_factory(content, "a.xlf")
    confirm_segment(project, project.list_segments()[0].id, target)
    assert expected_target in export_text(project)
    assert expected_note in export_text(project)
