from hypothesis import given
from hypothesis import strategies as st

from tests.filters.office.builders import (
    assert_round_trips,
    build_pptx,
    build_relationships,
    build_root_element,
    query_part,
)
from tests.filters.round_trip import WORDS, extract_document, extract_sources, translate_document

SLIDE = "ppt/slides/slide1.xml"


def build_run(text, attributes=""):
    return f"<a:r><a:rPr {attributes}/><a:t>{text}</a:t></a:r>"


def build_paragraph(*content):
    return f'<a:p><a:pPr algn="l"/>{"".join(content)}<a:endParaRPr/></a:p>'


def test_extract_orders_slides_with_notes_and_deduplicates_layouts():
    parts = {
        "ppt/slides/_rels/slide2.xml.rels": build_relationships(
            ("notesSlide", "../notesSlides/notesSlide1.xml")
        ),
        "ppt/notesSlides/notesSlide1.xml": build_root_element(
            "p:notes", build_paragraph(build_run("Say it"))
        ),
        "ppt/slideLayouts/slideLayout1.xml": build_root_element(
            "p:sldLayout", build_paragraph(build_run("Title"))
        ),
        "ppt/slideMasters/slideMaster1.xml": build_root_element(
            "p:sldMaster", build_paragraph(build_run("Title"))
        ),
    }
    data = build_pptx(
        build_paragraph(build_run("First")), build_paragraph(build_run("Second")), parts=parts
    )
    assert [(unit.source, unit.context) for unit in extract_document("a.pptx", data).units] == [
        ("First", "slide 1"),
        ("Say it", "notes slide"),
        ("Second", "slide 2"),
        ("Title", "slide layout"),
    ]


def test_extract_ignores_proofing_attributes():
    data = build_pptx(
        build_paragraph(build_run("rem", 'lang="en-US" dirty="0"'), build_run("ove", 'err="1"'))
    )
    assert extract_sources("a.pptx", data) == ["remove"]


def test_merge_sets_rtl_and_mirrors_alignment():
    output = translate_document(
        "a.pptx", build_pptx(build_paragraph(build_run("Hi"))), {"Hi": "שלום"}, target_lang="he"
    )
    assert query_part(output, SLIDE, "//a:pPr/@* | //a:rPr/@*") == ["r", "1", "he"]


RUNS = st.builds(
    build_run, WORDS | st.sampled_from([" ", "a\tb", ""]), st.sampled_from(["", 'b="1"', 'err="1"'])
)
PLACEHOLDERS = st.sampled_from(
    ["<a:br/>", '<a:fld id="1" type="slidenum"><a:rPr/><a:t>4</a:t></a:fld>']
)


@given(st.lists(RUNS | PLACEHOLDERS, max_size=8), st.data())
def test_round_trip_preserves_generated_paragraph(content, data):
    preserved_xpath = (
        "//a:br | //a:fld | //a:p/*[1][self::a:pPr] | //a:p/*[last()][self::a:endParaRPr]"
    )
    assert_round_trips(
        "a.pptx", build_pptx(build_paragraph(*content)), SLIDE, preserved_xpath, data.draw
    )
