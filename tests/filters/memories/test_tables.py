import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from cat_tool.filters.archive import Archive
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry, UnitEntry
from cat_tool.filters.imports import read_terms
from cat_tool.filters.memories.tables import TableFile, write_terms, write_units

UNITS = [UnitEntry("One, two", "Uno, dos"), UnitEntry("Year", "Año")]


def drop_skipped_entries(entries):
    return [entry for entry in entries if not isinstance(entry, SkippedEntry)]


@pytest.mark.parametrize(
    "text",
    [
        "One, two\tUno, dos\nYear\tAño",
        '"One, two"\t"Uno, dos"\r\nYear\tAño\r\n',
        "One, two;Uno, dos\rYear;Año\r",
        'sep=,\n"One, two", "Uno, dos"\n\n,\nYear , Año,,\n',
        "Our memory\n\nEN_us;es-ES\nOne, two;Uno, dos\nEN_us;es-ES\nYear;Año\n",
        "Exported;2024\nId;Spanish (Mexico);Inglés\n1;Uno, dos;One, two\n2;Año;Year\n",
        "Source language|Target text|Source text\nen|Uno, dos|One, two\nen|Año|Year\n",
        "key;English;Translation;Comment\nk1;One, two;Uno, dos\nk2;Year;Año;time\n",
        "Language;English\nen;es\nOne, two;Uno, dos\nYear;Año\n",
        "1;One, two;Uno, dos\n2;Year;Año\n",
    ],
)
@pytest.mark.parametrize("codec", ["utf-8-sig", "cp1252", "utf-16"])
def test_read_units_detects_separator_header_and_encoding(read_entries, text, codec):
    assert drop_skipped_entries(read_entries("a.csv", text.encode(codec))) == UNITS


def test_unquoted_tsv_preserves_literal_quotes(read_entries):
    entries = read_entries("a.tsv", '"Go, he said\t"Ve, dijo\n"Yes"\t"Sí"\nA <1> b\tc\n')
    assert [entry.source for entry in entries] == ['"Go, he said', '"Yes"', r"A \<1> b"]


def test_skipped_rows_report_reason_and_line_number(read_entries):
    assert read_entries("a.csv", "a cat,un gato\na dog,\none, two,uno\na cow,una vaca\nno,sí\n")[
        1:3
    ] == [
        SkippedEntry("one side is empty", "line 2"),
        SkippedEntry("more cells than the other rows have", "line 3"),
    ]


def test_has_header_false_imports_row_of_language_codes(read_entries):
    assert len(read_entries("a.tsv", "to\tde\nYear\tAño\n", has_header=False)) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("German,French\nEins,Un\n", '1 "German", 2 "French"'),
        ("en,de\nOne,Eins\n", '1 "en", 2 "de"'),
        ("menu,Open,Abrir\nbar,Save,Guardar\n", "3 columns of text"),
        ('a,b\n"c,d\ne,f\n', "line 2: a quoted cell has no closing"),
        ("Only words\nin one column\n", "no row has two columns"),
        ("One\nTwo, three\nFour\n", "no row has two columns"),
        ("es,note\nUno,a number\n", '1 "es", 2 "note"'),
        ("\n\n", "empty"),
    ],
)
def test_read_units_rejects_ambiguous_or_malformed_table(read_entries, text, message):
    with pytest.raises(UserError, match=message):
        read_entries("a.csv", text)


def test_columns_option_overrides_detection(read_entries):
    entries = read_entries("a.csv", "K,A,B\nmenu,Abrir,Open\n", columns=(2, 1), has_header=True)
    assert entries == [UnitEntry("Open", "Abrir")]


def test_read_units_imports_each_bilingual_sheet(read_entries):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me", "first"])
    for unit in UNITS:
        sheet = workbook.create_sheet()
        for cells in (["Title"], [], [None, "es", "en"], [None, unit.target, unit.source]):
            sheet.append(cells)
    output = io.BytesIO()
    workbook.save(output)
    assert drop_skipped_entries(read_entries("a.xlsx", output.getvalue())) == UNITS
    with pytest.raises(UserError, match="truncated"):
        read_entries("a.xlsx", output.getvalue()[:-99])


def test_read_sheets_rejects_out_of_range_row_number(read_entries):
    workbook = openpyxl.Workbook()
    workbook.active.append(["One", "Uno"])
    output = io.BytesIO()
    workbook.save(output)
    archive, sheet = Archive(output.getvalue(), "a.xlsx"), "xl/worksheets/sheet1.xml"
    modified_sheet = archive.read_member(sheet).replace(b'<row r="1"', b'<row r="4000000000"')
    with pytest.raises(UserError, match="workbook is corrupt or unsupported"):
        read_entries("a.xlsx", archive.rewrite_members({sheet: modified_sheet}))


def test_read_terms_imports_notes_and_forbidden_flag(read_entries):
    text = "Forbidden,en-GB,Notes,es-ES\nTRUE,driver,Software,conductor\n"
    assert read_entries("a.csv", text, reader=read_terms) == [
        TermEntry("driver", "conductor", True, "Software")
    ]
    assert read_entries("a.txt", "cat\tgato\tanimal\n", reader=read_terms)[0].note == "animal"


def test_write_units_emits_one_tsv_line_per_unit():
    stream = io.BytesIO()
    write_units(stream, [UnitEntry('"A" <1>b</1>\nc', "d\te")])
    assert stream.getvalue() == b'"A" b c\td e\n'


CELLS = st.text("ab é,;\t\n\"'=", min_size=1, max_size=8).map(lambda text: f"{text.strip()}z")


@given(st.lists(st.builds(TermEntry, CELLS, CELLS, st.booleans(), CELLS), min_size=1, max_size=5))
def test_write_terms_escapes_formulas_and_round_trips(terms):
    stream = io.BytesIO()
    write_terms(stream, terms, "en", "es")
    rows = csv.reader(io.StringIO(stream.getvalue().decode()))
    assert not any(cell.startswith("=") for row in rows for cell in row)
    table_file = TableFile(stream.getvalue(), "a.csv", ImportOptions("en", "es"), is_glossary=True)
    assert list(table_file.read_terms()) == terms
