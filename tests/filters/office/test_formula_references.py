import io

import openpyxl
import pytest
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.worksheet.datavalidation import DataValidation

from cat_tool.core.errors import UserError
from tests.filters.office.builders import build_xlsx
from tests.filters.round_trip import extract_document, translate_document


def create_workbook(formula=None, validation=None, rule=None):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in (["Paid", 1, "Total"], ["Due", 2, "Prepaid card"], ["Open", 3]):
        sheet.append(row)
    sheet["D1"] = formula
    if validation:
        sheet.add_data_validation(DataValidation("list", formula1=validation, sqref="A1:A3"))
    if rule:
        sheet.conditional_formatting.add("A1:A3", rule)
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def get_locked_sources(data):
    return {unit.source for unit in extract_document("a.xlsx", data).units if unit.locked}


def translate_sheet(data, targets):
    return openpyxl.load_workbook(io.BytesIO(translate_document("a.xlsx", data, targets))).active


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('=SUMIF(A1:A3,"Paid",B1:B3)', {"Paid"}),
        ('=COUNTIFS(A:A,"<>paid")', {"Paid"}),
        ('=IF(A1="Due","Total","")', {"Due"}),
        ('=SUM(COUNTIF(A:A,{"Paid","Due"}))', {"Paid", "Due"}),
        ('=OR(A1={"Paid","Due"})', {"Paid", "Due"}),
        ('=COUNTIF(A1:A3,"*aid*")', {"Paid"}),
        ('=ISNUMBER(SEARCH("card",C2))', {"Prepaid card"}),
        ('=LEFT(A1,2)="Pa"', {"Paid"}),
        ('=_xlfn.XLOOKUP("Due",Names,B1:B3)', {"Due"}),
        ('=IF(B1>0,"Total","Due")', set()),
        ('=COUNTIF(A:A,"*")+FIND(" ",C2)', set()),
        ("=SUM(B1:B3)", set()),
    ],
)
def test_extract_locks_strings_compared_by_formula(formula, expected):
    assert get_locked_sources(create_workbook(formula)) == expected


def test_extract_locks_strings_compared_by_rules():
    assert get_locked_sources(create_workbook(validation='"Paid, Due"')) == {"Paid", "Due"}
    assert get_locked_sources(create_workbook(rule=CellIsRule("equal", ['"Due"']))) == {"Due"}
    assert get_locked_sources(create_workbook(rule=FormulaRule(['$C1="Total"']))) == {"Total"}


def test_locked_unit_note_includes_formula_address():
    unit = extract_document("a.xlsx", create_workbook('=SUMIF(A1:A3,"Paid",B1:B3)')).units[0]
    assert unit.notes == ("Locked because the formula in Sheet!D1 compares this text.",)


def test_lookup_by_reference_locks_only_duplicate_strings():
    cells = (
        '<c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c>'
        '<c r="D1" t="inlineStr"><is><t>due</t></is></c><c r="E1"><f>MATCH(A1,B1:D1,0)</f></c>'
    )
    assert get_locked_sources(build_xlsx(["<t>Paid</t>", "<t>Due</t>"], cells)) == {"Due", "due"}


def test_merge_updates_literals_of_translated_string():
    data = create_workbook('=SUMIF(A1:A3,"<>Paid",B1:B3)', '"Paid,Due"')
    sheet = translate_sheet(data, {"Paid": "Pagado"})
    assert (sheet["A1"].value, sheet["D1"].value) == ("Pagado", '=SUMIF(A1:A3,"<>Pagado",B1:B3)')
    assert sheet.data_validations.dataValidation[0].formula1 == '"Pagado,Due"'


@pytest.mark.parametrize(
    ("criterion", "targets"),
    [("Pa*", {"Paid": "Abonado"}), ("Paid", {"Paid": "Cobro", "Due": "Cobro"})],
)
def test_merge_fails_if_literals_cannot_be_updated(criterion, targets):
    formula = f'=COUNTIF(A:A,"{criterion}")'
    with pytest.raises(UserError, match=r"a\.xlsx: .*'Paid'.*the formula in Sheet!D1"):
        translate_sheet(create_workbook(formula), targets)
    sheet = translate_sheet(create_workbook(formula), targets | {"Paid": "Paid", "Open": "Abierto"})
    assert (sheet["A1"].value, sheet["D1"].value) == ("Paid", formula)
