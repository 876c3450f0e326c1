import io

import openpyxl
import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.entries import SkippedEntry
from cat_tool.filters.imports import read_terms


@pytest.fixture
def import_glossary(read_entries):
    """Return a function that imports a glossary and formats its terms as one string.

    Each term is "source=target", or "source!target" if it is forbidden.
    """

    def import_glossary(content, langs="en es", **options):
        name = "a.csv" if isinstance(content, str) else "a.xlsx"
        entries = read_entries(name, content, langs.split(), read_terms, **options)
        terms = (entry for entry in entries if not isinstance(entry, SkippedEntry))
        return ", ".join(term.source + "=!"[term.forbidden] + term.target for term in terms)

    return import_glossary


def create_workbook(sheets):
    workbook, output = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(output)
    return output.getvalue()


@pytest.mark.parametrize(
    ("header", "approved", "forbidden"),
    [
        ("Approval status", "Yes", "No"),
        ("Approved?", "TRUE", "FALSE"),
        ("Prohibido", "", "Sí"),
        ("Do not use", "0", "1"),
        ("Verboten", "nein", "x"),
        ("Status", "Preferred", "Do not use"),
        ("Status", "", "Superseded"),
        ("Statut", "Validé", "À éviter"),
        ("Статус", "Утверждён", "Запрещено"),
        ("ステータス", "承認済み", "使用禁止"),
        ("Usage", "Allowed", "Banned"),
    ],
)
def test_read_terms_parses_status_column(import_glossary, header, approved, forbidden):
    text = f"en;es;{header}\nfile;archivo;{approved}\nfile;fichero;{forbidden}\n"
    assert import_glossary(text) == "file=archivo, file!fichero"


@pytest.mark.parametrize("value", ["1", "Yes", "Gold"])
def test_read_terms_reports_unknown_status_value(import_glossary, value):
    with pytest.raises(UserError, match=f'a.csv, line 3: unknown status "{value}"'):
        import_glossary(f"en,es,Status\nkey,tecla,Approved\nfile,archivo,{value}\n")


@pytest.mark.parametrize(
    ("langs", "text", "expected"),
    [
        ("en es", "en,es,Status\nfile,archivo,OK\nkey,llave,Pending", "file=archivo"),
        ("en es", "English,Spanish,Do not use\nfile,archivo,fichero", "file=archivo, file!fichero"),
        ("en de", "English,German (forbidden),German\nfile,File,Datei", "file=Datei, file!File"),
        ("en es", "en,Status,es,Status,fr,Status\nkey,Banned,tecla,OK,clé,Banned", "key=tecla"),
        ("en es", "Term,Part of speech,Equivalent\nsave,verb,guardar", "save=guardar"),
        ("de fr", "Benennung,Wortart,Französisch\nDeckel,Nomen,couvercle", "Deckel=couvercle"),
        ("en es", "Spanisch,Englisch\ntapa,lid", "lid=tapa"),
        ("en ja", "日本語,英語\n蓋,lid", "lid=蓋"),
        ("en es", "ID,Source,Machine translation,Final translation\n1,lid,ojo,tapa", "lid=tapa"),
        ("en es", "Source,Old translation,New translation\nlid,ojo,tapa", "lid=tapa"),
        ("en it", "English,Italian (MT),Italian final\nlid,palpebra,coperchio", "lid=coperchio"),
        ("en pt-PT", "en,pt-BR,Portuguese (Portugal)\nscreen,tela,ecrã", "screen=ecrã"),
        ("en-US en-GB", "English (UK),English (US)\ncolour,color", "color=colour"),
        ("en es", "T-001,power cord,cable de alimentación", "power cord=cable de alimentación"),
        ("en es", "save,verb,guardar\nfile,noun,archivo", "save=guardar, file=archivo"),
        ("en es", "depósito de agua,water tank", "water tank=depósito de agua"),
        ("en ru", "крышка,lid\nфильтр,filter", "lid=крышка, filter=фильтр"),
        ("en es", "file,archivo,Approved\nfile,fichero,Rejected", "file=archivo, file!fichero"),
        ("en es", "Source,Target,Language\nlid,tapa,es\nlid,couvercle,fr", "lid=tapa"),
        ("en es", "en,es\nfile,archivo / fichero", "file=archivo, file=fichero"),
        ("en es", "en,es\nPC,equipo; ordenador\nWi-Fi,DNT", "PC=equipo, PC=ordenador, Wi-Fi=Wi-Fi"),
        ("en es", "en,es\non / off,sí / no\nsave (v.),guardar", "on / off=sí / no, save=guardar"),
        ("en es", "en,es\nlid,tapa\nkey,#N/A\nfile,#¡REF!\nmouse,TBD", "lid=tapa"),
        (
            "en es",
            'en,es\n3" disk,disco de 3"\n"OK" key,tecla',
            '3" disk=disco de 3", "OK" key=tecla',
        ),
    ],
)
def test_read_terms_detects_column_roles(import_glossary, langs, text, expected):
    assert import_glossary(text, langs) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("English,Spanish,Spanish\nPC,equipo,ordenador", '2 "Spanish", 3 "Spanish"'),
        ("en,es-ES,es-MX\nPC,ordenador,computadora", '2 "es-ES", 3 "es-MX"'),
        ("en,es,Corrected\nlid,ojo,tapa", '2 "es", 3 "Corrected"'),
        ("Source,Translation,Reviewed\nlid,ojo,tapa", '2 "Translation", 3 "Reviewed"'),
        ("en,es,Gebruik\nfile,archivo,ja\nfile,fichero,nee", '3 "Gebruik" has yes/no values'),
        ("Source,Machine translation\nlid,párpado", '2 "Machine translation"'),
        ("Hardware,power cord,cable de alimentación\nSoftware,file,archivo", '2 "power cord"'),
        ("water tank,réservoir d'eau,depósito de agua", '3 "depósito de agua"'),
        ("Source,Target\nwater tank,réservoir d'eau\nfile,fichier", "seems to be French"),
        ("Source,Target\ndepósito de agua,water tank", "may be in the order es, en"),
    ],
)
def test_ambiguous_columns_error_lists_candidates(import_glossary, text, expected):
    with pytest.raises(UserError, match=f"{expected}.*--columns"):
        import_glossary(text)


@pytest.mark.parametrize("titles", [("French", "Spanish"), ("EN-FR", "EN-ES"), ("fr_FR", "Main")])
@pytest.mark.parametrize("columns", [None, (0, 1)])
def test_sheet_for_another_language_is_skipped(import_glossary, titles, columns):
    rows = [[("Source", "Target"), ("lid", target)] for target in ("capot", "tapa")]
    workbook = create_workbook(dict(zip(titles, rows, strict=True)))
    assert import_glossary(workbook, columns=columns) == "lid=tapa"


def test_workbook_skips_values_that_are_not_text(import_glossary):
    rows = [("en", "es"), ("lid", "tapa"), ("file", "#N/A"), ("flag", True), ("key", "=A1")]
    forbidden_rows = [("en", "es"), ("lid", "párpado")]
    workbook = create_workbook({"Terms": rows, "Do not use": forbidden_rows})
    assert import_glossary(workbook) == "lid=tapa, lid!párpado"


def test_unapproved_rows_are_not_imported_as_translation_units(read_entries):
    entries = read_entries("a.csv", "en,es,Status\nOne,Uno,Final\nTwo,Dos,MT\nSix,Seis,Rejected\n")
    assert [entry[0] for entry in entries] == [
        "One",
        'not approved (status "MT")',
        'not approved (status "Rejected")',
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Wort,Wert",
        "Our wording,Client wording",
        "Column1,Column2",
        "word,meaning",
        "Word,Rendering",
    ],
)
def test_unrecognized_header_is_not_imported_as_term(import_glossary, header):
    text = f"{header}\nfile,archivo\nwater tank,depósito de agua\n"
    with pytest.raises(UserError, match=r"may be a header.*--header"):
        import_glossary(text)
    assert import_glossary(text, has_header=True) == "file=archivo, water tank=depósito de agua"
    assert import_glossary(text, has_header=False).startswith(header.replace(",", "="))


@pytest.mark.parametrize("row", ["Settings,Configuración", "Bluetooth,Bluetooth", "PC,equipo"])
def test_capitalized_first_term_is_imported(import_glossary, row):
    text = f"{row}\nfile,archivo\nwater tank,depósito de agua\n"
    assert import_glossary(text).startswith(row.replace(",", "="))


@pytest.mark.parametrize(("langs", "text"), [("en fr", "carte,menu"), ("en de", "Art,kind")])
def test_short_table_with_ambiguous_language_direction_is_rejected(import_glossary, langs, text):
    with pytest.raises(UserError, match="--columns"):
        import_glossary(text, langs)
    assert import_glossary(text, langs, columns=(1, 0)) == "=".join(text.split(",")[::-1])
