import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from tests.filters.office.builders import (
    NAMESPACES,
    assert_round_trips,
    build_docx,
    build_relationships,
    build_root_element,
    build_xlsx,
    query_part,
    unzip_parts,
    zip_parts,
)
from tests.filters.round_trip import WORDS, extract_segments, extract_sources, translate_document

BODY = "word/document.xml"


def build_run(text, properties="", attributes=""):
    content = f'<w:t xml:space="preserve">{text}</w:t>'
    return f"<w:r {attributes}><w:rPr>{properties}</w:rPr>{content}</w:r>"


def build_paragraph(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def build_link(*content):
    return f'<w:hyperlink r:id="r9">{"".join(content)}</w:hyperlink>'


def build_field(instruction, *result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return "".join([begin, code, separate, *result, end])


def build_bookmark(name, *content):
    start = f'<w:bookmarkStart w:id="{len(name)}" w:name="{name}"/>'
    return f'{start}{"".join(content)}<w:bookmarkEnd w:id="{len(name)}"/>'


def build_document(*content, **options):
    return build_docx(build_paragraph(*content), **options)


def get_body_text(data, path="//w:t"):
    return "".join(query_part(data, BODY, f"{path}/text()"))


DELETION = "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>"
FOOTNOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'


@pytest.mark.parametrize(
    ("separator_xml", "properties"),
    [
        ('<w:proofErr w:type="spellStart"/>', ""),
        ("<w:r><w:lastRenderedPageBreak/></w:r>", '<w:noProof/><w:lang w:val="en-GB"/>'),
        (
            build_bookmark("_GoBack"),
            '<w:rFonts w:hint="eastAsia" w:cs="Arial"/><w:szCs w:val="30"/>',
        ),
        (DELETION, '<w:b w:val="0"/><w:color w:val="000000"/><w:spacing w:val="-2"/>'),
    ],
)
def test_extract_merges_runs_with_invisible_differences(separator_xml, properties):
    data = build_document(
        build_run("rem", "", 'w:rsidR="01"'),
        separator_xml,
        build_run("ove", properties, 'w:rsidR="02"'),
    )
    assert extract_sources("a.docx", data) == ["remove"]
    assert get_body_text(translate_document("a.docx", data, {"remove": "quitar"})) == "quitar"


def test_extract_omits_tags_for_segment_wide_formatting():
    data = build_document(
        build_run("Take care. ", "<w:b/>"),
        build_run("It is "),
        build_run("hot", "<w:i/>"),
        build_run("."),
    )
    first, second = extract_segments("a.docx", data)
    assert (first.source, first.style) == ("Take care.", "b")
    assert (second.source, second.tags[1].style) == ("It is <1>hot</1>.", "i")


def test_extract_merges_equivalent_style_and_direct_formatting():
    styles = '<w:style w:styleId="Strong"><w:rPr><w:b/></w:rPr></w:style>'
    strong = build_run("very", '<w:rStyle w:val="Strong"/>')
    data = build_document(
        build_run("a "),
        strong,
        build_run(" "),
        build_run("big", "<w:b/>"),
        build_run(" cat"),
        styles=styles,
    )
    assert extract_sources("a.docx", data) == ["a <1>very big</1> cat"]


def test_merge_moves_leading_hyperlink_without_text_loss():
    data = build_document(build_link(build_run("Settings", "<w:u/>")), build_run(" opens it"))
    output = translate_document(
        "a.docx", data, {"<1>Settings</1> opens it": "Lo abre <1>Ajustes</1>, sí"}
    )
    assert get_body_text(output) == "Lo abre Ajustes, sí"
    assert (
        get_body_text(output, "//w:hyperlink//w:t")
        == get_body_text(output, "//w:r[w:rPr/w:u]/w:t")
        == "Ajustes"
    )


def test_merge_preserves_instruction_order_of_moved_field():
    data = build_document(
        build_run("See "),
        build_field("REF x", build_run("Terms")),
        build_run(" on page "),
        build_field("PAGE", build_run("3")),
    )
    targets = {"See <1>Terms</1> on page <2/>": "<2/>ページの<1>条件</1>"}
    output = translate_document("a.docx", data, targets, target_lang="ja")
    order = query_part(output, BODY, "//w:fldChar/@w:fldCharType | //w:r/*/text()")
    assert " ".join(order) == "begin PAGE separate 3 end ページの begin REF x separate 条件 end"


def test_merge_applies_tag_pair_spanning_two_segments():
    data = build_document(
        build_run("Read "), build_run("this now. Then", "<w:b/>"), build_run(" go.")
    )
    targets = {"Read <1>this now.</1>": "<1>Esto</1> lee.", "<1>Then</1> go.": "Ve <1>luego</1>."}
    output = translate_document("a.docx", data, targets)
    assert get_body_text(output) == "Esto lee. Ve luego."
    assert query_part(output, BODY, "//w:r[w:rPr/w:b]/w:t/text()") == ["Esto", "luego"]


def test_text_box_and_fallback_share_one_unit():
    box = f"<w:txbxContent>{build_paragraph(build_run('Box'))}</w:txbxContent>"
    alternatives = (
        f"<mc:Choice><wp:anchor>{box}</wp:anchor></mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    )
    data = build_document(
        build_run("Out"),
        f"<w:r><mc:AlternateContent>{alternatives}</mc:AlternateContent></w:r>",
        build_run("side"),
    )
    assert extract_sources("a.docx", data) == ["Outside", "Box"]
    output = translate_document("a.docx", data, {"Outside": "Fuera", "Box": "Caja"})
    assert sorted(query_part(output, BODY, "//w:t/text()")) == ["Caja", "Caja", "Fuera"]


def test_extract_includes_hidden_text_and_non_body_parts():
    chart = "<c:strCache><c:v>Sales</c:v></c:strCache><c:numCache><c:v>1e3</c:v></c:numCache>"
    parts = {
        "word/header1.xml": build_root_element("w:hdr", build_paragraph(build_run("Head"))),
        "word/footnotes.xml": build_root_element("w:footnotes", build_paragraph(build_run("Note"))),
        "word/charts/chart1.xml": build_root_element("c:chartSpace", chart),
    }
    data = build_document(build_run("Hidden", "<w:vanish/>"), parts=parts)
    assert extract_sources("a.docx", data) == ["Hidden", "Sales", "Note", "Head"]


def test_extract_supports_strict_ooxml_namespace():
    parts = unzip_parts(build_document(build_run("a "), build_run("b", "<w:b/>")))
    strict = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
    parts[BODY] = parts[BODY].replace(NAMESPACES["w"].encode(), strict)
    assert extract_sources("a.docx", zip_parts(parts)) == ["a <1>b</1>"]


def test_merge_writes_rtl_properties_in_schema_order():
    data = build_document(
        '<w:pPr><w:keepNext/><w:jc w:val="left"/></w:pPr>', build_run("Hi", "<w:b/><w:em/>")
    )
    output = translate_document("a.docx", data, {"Hi": "مرحبا"}, target_lang="ar")
    names = [node.tag.split("}")[1] for node in query_part(output, BODY, "//w:pPr/* | //w:rPr/*")]
    assert names == ["keepNext", "bidi", "jc", "b", "bCs", "rtl", "em", "lang"]
    assert query_part(output, BODY, "//w:lang/@w:bidi") == ["ar"]
    reverse_output = translate_document("a.docx", output, {"مرحبا": "Hi"}, "ar", "en")
    assert query_part(reverse_output, BODY, "//w:bidi/@w:val | //w:rtl") == ["0"]


def test_merge_serializes_line_breaks_tabs_and_spaces():
    data = build_docx("<w:p><w:r><w:t>a</w:t></w:r></w:p>")
    output = translate_document("a.docx", data, {"a": "x \ny\tz\x0b"})
    assert [n.tag.split("}")[1] for n in query_part(output, BODY, "//w:r/*")][1:] == [
        "t",
        "br",
        "t",
        "tab",
        "t",
    ]
    assert query_part(output, BODY, "//w:t[1]/@xml:space") == ["preserve"]


def test_merge_updates_data_of_bound_content_control():
    binding = '<w:sdtPr><w:dataBinding w:xpath="/ns1:coreProperties[1]/ns0:title[1]"/></w:sdtPr>'
    control = (
        f"<w:sdt>{binding}<w:sdtContent>{build_paragraph(build_run('Plan'))}</w:sdtContent></w:sdt>"
    )
    data = build_docx(
        control, parts={"docProps/core.xml": "<c><title>Plan</title><by>Plan</by></c>"}
    )
    output = translate_document("a.docx", data, {"Plan": "Proyecto"})
    assert query_part(output, "docProps/core.xml", "//text()") == ["Proyecto", "Plan"]


def test_corrupt_part_error_includes_part_name_and_line():
    data = build_document(build_run("a"), parts={"word/footer1.xml": "<a>\n<b>"})
    with pytest.raises(UserError, match=r"a\.docx, word/footer1\.xml, line 2: .*truncated"):
        extract_sources("a.docx", data)


RUNS = st.builds(
    build_run, WORDS | st.just(" "), st.sampled_from(["", "<w:b/>", "<w:i/>", "<w:noProof/>"])
)
MARKERS = st.sampled_from(
    [
        *(DELETION, FOOTNOTE, "<w:proofErr/>", "<w:r/>", build_field("PAGE", build_run("7"))),
        "<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:noBreakHyphen/><w:br/></w:r>",
        '<w:commentRangeStart w:id="1"/>',
        '<w:commentRangeEnd w:id="1"/>',
    ]
)
WRAPPERS = st.sampled_from(
    [
        build_link,
        lambda content: build_field("REF a", content),
        lambda content: build_bookmark("kept", content),
        "<w:ins>{}</w:ins>".format,
        "<w:smartTag><w:smartTagPr/>{}</w:smartTag>".format,
        "<w:sdt><w:sdtPr/><w:sdtContent>{}</w:sdtContent></w:sdt>".format,
    ]
)
CONTENT = st.recursive(
    RUNS | RUNS | MARKERS,
    lambda inner: st.builds(lambda wrap, parts: wrap("".join(parts)), WRAPPERS, st.lists(inner)),
    max_leaves=6,
)


@given(st.lists(CONTENT, min_size=1, max_size=6), st.data())
def test_round_trip_preserves_generated_paragraph(content, data):
    preserved_xpath = (
        "//w:fldChar | //w:instrText | //w:bookmarkStart | //w:bookmarkEnd | //w:del | //w:br"
    )
    preserved_xpath += " | //w:footnoteReference | //w:hyperlink | //w:sdt | //w:commentRangeStart"
    assert_round_trips("a.docx", build_document(*content), BODY, preserved_xpath, data.draw)


def test_merge_updates_labels_in_chart_workbook():
    chart = "<c:strCache><c:pt><c:v>Sales</c:v></c:pt></c:strCache>"
    parts = {
        "word/charts/chart1.xml": build_root_element("c:chartSpace", chart),
        "word/charts/_rels/chart1.xml.rels": build_relationships(
            ("package", "../embeddings/a.xlsx")
        ),
        "word/embeddings/a.xlsx": build_xlsx(["<t>Sales</t>", "<t>Other</t>"]),
    }
    output = unzip_parts(
        translate_document("a.docx", build_docx("", parts=parts), {"Sales": "Ventas"})
    )
    assert extract_sources("a.xlsx", output["word/embeddings/a.xlsx"]) == ["Ventas", "Other"]
