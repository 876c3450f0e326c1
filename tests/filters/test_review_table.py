import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from cat_tool.filters.review_table import ReviewRow, read_review_table, write_review_table
from tests.filters.office.builders import (
    build_docx,
    build_relationships,
    build_root_element,
    unzip_parts,
    zip_parts,
)


@given(st.lists(st.text(), min_size=1, max_size=3), st.sampled_from(["es", "ar"]))
def test_unmodified_review_table_has_no_changed_rows(texts, lang):
    rows = [ReviewRow(f"k{n}", n, text, text) for n, text in enumerate(texts, 1)]
    edits = read_review_table(write_review_table(rows, "en", lang, "<Job>"), "r.docx")
    assert [(edit.key, edit.number) for edit in edits] == [row[:2] for row in rows]
    assert not any(edit.is_changed for edit in edits)


def test_read_review_table_returns_tracked_changes_and_comments():
    rows = [
        ReviewRow("k1", 1, "The <1>driver</1>", "El <1>conductor</1>"),
        ReviewRow("k2", 2, "b", "c"),
    ]
    parts = unzip_parts(write_review_table(rows, "en", "es", "Job"))
    edited = (
        "</w:t></w:r><w:del><w:r><w:delText>conductor</w:delText></w:r></w:del><w:ins><w:r>"
        '<w:t>controlador</w:t></w:r></w:ins><w:r><w:commentReference w:id="5"/><w:t>'
    )
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"conductor", edited.encode())
    parts["word/_rels/document.xml.rels"] = build_relationships(("comments", "comments.xml"))
    comment = '<w:comment w:id="5"><w:p><w:r><w:t>Our term</w:t></w:r></w:p></w:comment>'
    parts["word/comments.xml"] = build_root_element("w:comments", comment)
    first, second = read_review_table(zip_parts(parts), "r.docx")
    assert (first.target, first.comments, first.is_changed) == (
        "El <1>controlador</1>",
        ("Our term",),
        True,
    )
    assert not first.is_stale("El <1>conductor</1>")
    assert first.is_stale("El <1>chófer</1>")
    assert not second.is_changed


def test_read_review_table_rejects_document_without_markers():
    with pytest.raises(UserError, match=r"r\.docx: not a review table"):
        read_review_table(build_docx("<w:p/>"), "r.docx")
