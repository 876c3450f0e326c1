import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from tests.filters.office.builders import (
    assert_round_trips,
    build_relationships,
    build_root_element,
    build_xlsx,
    query_part,
)
from tests.filters.round_trip import WORDS, extract_document, extract_sources, translate_document

SHEET, STRINGS, TABLE = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/tables/table1.xml"


def test_extract_orders_cells_and_deduplicates_shared_strings():
    cells = (
        '<c r="A1" t="s"><v>1</v></c><c r="B1" t="inlineStr"><is><t>Inline</t></is></c>'
        '<c r="C1" t="s"><v>0</v></c><c r="D1" t="s"><v>1</v></c><c r="E1"><v>0</v></c>'
        '<c r="F1" t="str"><f>A1</f><v>Result</v></c><c r="G1" t="str"><v>Bare</v></c>'
    )
    units = extract_document("a.xlsx", build_xlsx(["<t>Last</t>", "<t>First</t>"], cells)).units
    actual = [f"{unit.context} {unit.source}" for unit in units]
    assert actual == ["S!A1 First", "S!B1 Inline", "S!C1 Last", "S!G1 Bare"]


def test_phonetic_run_is_not_extracted_and_is_removed_on_merge():
    data = build_xlsx(
        ['<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh><phoneticPr fontId="1"/>']
    )
    assert extract_sources("a.xlsx", data, "ja") == ["東京"]
    output = translate_document("a.xlsx", data, {"東京": "T"}, "ja", "en")
    assert [node.tag.split("}")[1] for node in query_part(output, STRINGS, "//x:si/*")] == [
        "t",
        "phoneticPr",
    ]


def test_merge_preserves_page_header_codes():
    header = (
        '<headerFooter><oddHeader>&amp;L&amp;"Arial,Bold"Page &amp;P</oddHeader></headerFooter>'
    )
    output = translate_document(
        "a.xlsx", build_xlsx([], trailing_xml=header), {"Page <1/>": "<1/> I&D"}
    )
    assert query_part(output, SHEET, "//x:oddHeader/text()") == ['&L&"Arial,Bold"&P I&&D']


def build_table_workbook():
    columns = '<tableColumns><tableColumn name="Item"/><tableColumn name="Price"/></tableColumns>'
    table = build_root_element("table", columns).replace(
        "<table ", '<table displayName="T" ref="Z1:AA2" '
    )
    cells = (
        '<c r="Z1" t="s"><v>0</v></c><c r="AA1" t="s"><v>1</v></c>'
        '<c r="A3"><f>SUM(T[Price])+T[[#This Row],[Item]]+OtherT[Price]</f></c>'
    )
    parts = {
        TABLE: table,
        "xl/worksheets/_rels/sheet1.xml.rels": build_relationships(("table", f"/{TABLE}")),
    }
    return build_xlsx(["<t>Item</t>", "<t>Price</t>"], cells, parts=parts)


def test_merge_renames_table_columns_and_formula_references():
    output = translate_document(
        "a.xlsx", build_table_workbook(), {"Item": "Pieza #", "Price": "Precio"}
    )
    assert query_part(output, TABLE, "//x:tableColumn/@name") == ["Pieza #", "Precio"]
    formula = "SUM(T[Precio])+T[[#This Row],[Pieza '#]]+OtherT[Price]"
    assert query_part(output, SHEET, "//x:f/text()") == [formula]


def test_merge_rejects_duplicate_table_headers():
    with pytest.raises(UserError, match=r"a\.xlsx, cell AA1: .* table T"):
        translate_document("a.xlsx", build_table_workbook(), {"Item": "Valor", "Price": "valor"})


def test_merge_sets_sheet_direction_for_rtl_target():
    output = translate_document(
        "a.xlsx", build_xlsx(["<t>Hi</t>"]), {"Hi": "سلام"}, target_lang="fa"
    )
    assert query_part(output, SHEET, "//x:sheetView/@rightToLeft") == ["1"]


TEXTS = st.lists(WORDS | st.sampled_from([" ", "\n", "\t"]), max_size=4).map("".join)
RUNS = st.builds("<r>{}<t>{}</t></r>".format, st.sampled_from(["", "<rPr><b/></rPr>"]), TEXTS)
STRING = TEXTS.map("<t>{}</t>".format) | st.lists(RUNS, max_size=4).map("".join)


@given(st.lists(STRING, max_size=3), st.data())
def test_round_trip_preserves_generated_strings(strings, data):
    assert_round_trips("a.xlsx", build_xlsx(strings), STRINGS, "//x:si | //x:si/x:t[2]", data.draw)


def test_escaped_line_ending_round_trips_as_placeholder():
    data = build_xlsx(["<t>one_x000D_\ntwo</t>"])
    output = translate_document("a.xlsx", data, {"one<1/>two": "uno<1/>dos"})
    assert query_part(output, STRINGS, "//x:t/text()") == ["uno_x000D_\ndos"]
