import io

import pytest
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from cat_tool.core.tagged import escape_text, strip_codes
from cat_tool.filters.document import FilterContext, TargetUnit
from cat_tool.filters.gettext import mo, po
from tests.filters.round_trip import merge_by_index
from translations_db.records.enums import Status

SPANISH_SETTINGS = FilterContext("a.po", "en", "es")
HEADER = 'msgid ""\nmsgstr ""\n"Language: es\\n"\n"Content-Type: text/plain; charset={}\\n"\n\n'
CATALOG = HEADER.format("UTF-8") + (
    "#. A verb\n#: menu.c:4\n#, fuzzy, c-format, max-length:20\n"
    '#| msgid "Close %s"\nmsgctxt "menu"\nmsgid "Open %s\\n"\nmsgstr "Cerrar "\n"%s\\n"\n\n'
    'msgid "Save"\nmsgstr "Guardar"\n\n#, fuzzy\n#~ msgid "Old"\n#~ msgstr "Viejo"\n'
)
TEMPLATE = (
    'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=CHARSET\\n"\n'
    '"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n\n'
    'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
)


def merge_catalog(text, translations, settings=SPANISH_SETTINGS):
    return merge_by_index(po, text.encode(), settings, translations).decode()


def test_extract_units_reads_context_notes_max_length_and_status():
    first, second = po.extract_units(CATALOG.encode(), SPANISH_SETTINGS).units
    assert (first.source, first.target, first.status) == ("Open %s", "Cerrar %s", Status.DRAFT)
    assert (first.context, first.notes, first.max_length) == ("menu", ("A verb",), 20)
    assert second.status is Status.TRANSLATED


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_merge_targets_rewrites_only_changed_lines(line_ending):
    expected = CATALOG.replace("fuzzy, c", "c").replace('"Cerrar "\n"%s', '"Abrir %s')
    result = merge_catalog(CATALOG.replace("\n", line_ending), {0: TargetUnit("Abrir %s")})
    assert result == expected.replace("\n", line_ending)


def test_merge_targets_writes_rejected_status_as_fuzzy_with_note():
    result = merge_catalog(
        CATALOG, {1: TargetUnit("Guardar", Status.REJECTED, notes=["Too\nshort"])}
    )
    assert '\n\n# Too\n# short\n#, fuzzy\nmsgid "Save"\nmsgstr "Guardar"\n' in result


@pytest.mark.parametrize(
    ("lang", "sources"),
    [("ja", ["%d files"]), ("es", ["%d file", "%d files"]), ("ru", ["%d file", *["%d files"] * 2])],
)
def test_template_uses_plural_forms_of_target_language(lang, sources):
    settings = FilterContext("a.pot", "en", lang)
    assert [unit.source for unit in po.extract_units(TEMPLATE.encode(), settings).units] == sources
    forms = [f"%d ф{index}" for index in range(len(sources))]
    result = merge_catalog(TEMPLATE, dict(enumerate(map(TargetUnit, forms))), settings)
    catalog = read_po(io.BytesIO(result.encode()))
    assert (str(catalog.locale), catalog.num_plurals) == (lang, len(sources))
    assert list(catalog["%d file"].string) == forms


def test_merge_targets_marks_partly_translated_plural_fuzzy():
    assert "#, fuzzy" in merge_catalog(TEMPLATE, {0: TargetUnit("%d archivo")})


def test_merge_targets_switches_to_utf8_only_for_unencodable_text():
    data = (HEADER.format("ISO-8859-1") + '# Año\nmsgid "Year"\nmsgstr ""\n').encode("latin-1")
    assert (
        merge_by_index(po, data, SPANISH_SETTINGS, {0: TargetUnit("Año")})
        == data[:-2] + b'A\xf1o"\n'
    )
    utf8_text = merge_by_index(po, data, SPANISH_SETTINGS, {0: TargetUnit("年")}).decode()
    assert utf8_text == HEADER.format("UTF-8") + '# Año\nmsgid "Year"\nmsgstr "年"\n'


def test_extract_units_decodes_numeric_escapes_with_charset():
    data = (HEADER.format("UTF-8") + 'msgid "a\\303\\261o\\x21"\nmsgstr ""').encode()
    assert po.extract_units(data, SPANISH_SETTINGS).units[0].source == "año!"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a"\nmsgstr "b', "line 2: invalid PO syntax"),
        ('msgid "a"\nmsgstr "b"\n\nmsgid "c"\n', "line 4: the file is truncated"),
        ('msgid "a"\nmsgstr "b"\nmsgstr "c"\n', "line 3: expected msgid, got msgstr"),
        ("Just words", "line 1: invalid PO syntax"),
    ],
)
def test_extract_units_reports_line_of_syntax_error(text, message):
    with pytest.raises(UserError, match=message):
        po.extract_units(text.encode(), SPANISH_SETTINGS)


@given(st.text('ab é日"\\\n\t\x0c<1>#', max_size=200), st.booleans())
def test_target_round_trips_and_matches_babel_parser(text, is_confirmed):
    target, status = escape_text(f"a{text}b"), Status.TRANSLATED if is_confirmed else Status.DRAFT
    data = merge_by_index(po, CATALOG.encode(), SPANISH_SETTINGS, {1: TargetUnit(target, status)})
    unit = po.extract_units(data, SPANISH_SETTINGS).units[1]
    assert (unit.target, unit.status) == (target, status)
    if "\x0c" not in text:  # Babel does not support this escape
        assert read_po(io.BytesIO(data))["Save"].string == strip_codes(target)


def compile_catalog():
    text = merge_catalog(TEMPLATE, {0: TargetUnit("%d año"), 1: TargetUnit("%d años")})
    output = io.BytesIO()
    write_mo(output, read_po(io.StringIO(text + '\nmsgctxt "c"\nmsgid "Open"\nmsgstr "Abrir"\n')))
    return output.getvalue()


def test_mo_filter_extracts_plurals_and_contexts():
    document = mo.extract_units(compile_catalog(), FilterContext("a.mo"))
    pairs = [(unit.source, unit.target) for unit in document.units]
    assert pairs == [("%d file", "%d año"), ("%d files", "%d años"), ("Open", "Abrir")]
    assert document.target_lang == "es"


def test_mo_filter_rejects_truncated_file():
    with pytest.raises(UserError, match="truncated"):
        mo.extract_units(compile_catalog()[:-9], FilterContext("a.mo"))


def test_po_samples_round_trip(shared_directory):
    paths = sorted((shared_directory / "formats/po").iterdir())
    assert paths
    for path in paths:
        data = path.read_bytes()
        settings = FilterContext(
            path.name, "en", po.extract_units(data, FilterContext("")).target_lang or "ru"
        )
        units = po.extract_units(data, settings).units
        unchanged_targets = {
            index: TargetUnit(unit.target, unit.status) for index, unit in enumerate(units)
        }
        assert merge_by_index(po, data, settings, unchanged_targets) == data, path.name
        pseudo_targets = {
            index: TargetUnit(unit.source.upper()) for index, unit in enumerate(units)
        }
        result = merge_by_index(po, data, settings, pseudo_targets)
        targets = [unit.target for unit in po.extract_units(result, settings).units]
        assert targets == [translation.target for translation in pseudo_targets.values()], path.name
        assert result.count(b"#~") == data.count(b"#~"), path.name


def test_merge_targets_escapes_nul_character():
    text = merge_catalog('msgid "Text\\0001 file"\nmsgstr ""\n', {0: TargetUnit("Archivo\0001")})
    assert r'msgstr "Archivo\0001"' in text
