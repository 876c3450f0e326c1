import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from tests.filters.office.builders import assert_round_trips, build_odt, query_part
from tests.filters.round_trip import WORDS, extract_sources, translate_document

NOTE = "<text:note><text:note-body><text:p>Small print</text:p></text:note-body></text:note>"


def build_span(style, content):
    return f'<text:span text:style-name="{style}">{content}</text:span>'


def build_document(*content):
    return build_odt(f"<text:p>{''.join(content)}</text:p>")


def test_extract_collapses_whitespace_and_ignores_language_spans():
    data = build_document(
        "\n  rem", build_span("L", "ove"), "\n  it<text:s/> ", build_span("B", "now"), NOTE, " too"
    )
    assert extract_sources("a.odt", data) == ["remove it  <1>now</1><2/> too", "Small print"]


def test_merge_serializes_spaces_and_line_breaks_as_elements():
    output = translate_document("a.odt", build_document("a"), {"a": "x   y\nz"})
    actual = query_part(output, "content.xml", "//text:p/text() | //text:s/@text:c")
    assert actual == ["x ", "2", "y", "z"]
    assert len(query_part(output, "content.xml", "//text:line-break")) == 1


def test_merge_sets_language_and_direction_in_default_style():
    output = translate_document("a.odt", build_document("Hi"), {"Hi": "שלום"}, target_lang="he")
    assert query_part(output, "styles.xml", "//style:default-style/*/@*") == [
        "rl-tb",
        "right",
        "he",
        "IL",
    ]


def test_merge_updates_document_property_of_translated_field():
    data = build_odt(
        "<text:p><text:title>Plan</text:title></text:p>", {"meta.xml": "<m><t>Plan</t></m>"}
    )
    assert query_part(
        translate_document("a.odt", data, {"Plan": "Obra"}), "meta.xml", "//text()"
    ) == ["Obra"]


def test_extract_rejects_encrypted_document():
    parts = {"META-INF/manifest.xml": "<m><encryption-data/></m>", "content.xml": "\x07cipher"}
    with pytest.raises(UserError, match=r"a\.odt: password-protected"):
        extract_sources("a.odt", build_odt("", parts))


def test_extract_accepts_manifest_with_external_dtd():
    manifest = '<!DOCTYPE manifest:manifest SYSTEM "Manifest.dtd"><manifest:manifest/>'
    data = build_odt("<text:p>Dear client</text:p>", {"META-INF/manifest.xml": manifest})
    assert extract_sources("a.ott", data) == ["Dear client"]


MARKERS = st.sampled_from(
    [
        *(" ", "\n ", "<text:tab/>", '<text:s text:c="2"/>', "<text:soft-page-break/>"),
        '<text:bookmark-start text:name="a"/>',
        '<text:bookmark-end text:name="a"/>',
        "<text:page-number>3</text:page-number>",
        "<text:title>The title</text:title>",
        NOTE.replace("<text:p>Small print</text:p>", ""),
    ]
)
WRAPPERS = st.sampled_from([build_span("B", "{}"), build_span("L", "{}"), "<text:a>{}</text:a>"])
CONTENT = st.recursive(
    WORDS | MARKERS,
    lambda inner: st.builds(str.format, WRAPPERS, st.lists(inner).map("".join)),
    max_leaves=6,
)


@given(st.lists(CONTENT, max_size=6), st.data())
def test_round_trip_preserves_generated_paragraph(content, data):
    preserved_xpath = "//text:a | //text:tab | //text:note | //text:page-number | //*[@text:name]"
    assert_round_trips("a.odt", build_document(*content), "content.xml", preserved_xpath, data.draw)
