import codecs
import gzip
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from cat_tool.core.errors import UserError
from cat_tool.core.tagged import escape_text
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from cat_tool.filters.imports import read_units
from cat_tool.filters.memories import tmx
from cat_tool.filters.memories.tmx import write_units


def build_tmx(*units):
    return '<tmx version="1.4"><header srclang="en"/><body>\n' + "\n".join(units) + "</body></tmx>"


def build_unit(**texts):
    variants = (f'<tuv xml:lang="{lang}"><seg>{text}</seg></tuv>' for lang, text in texts.items())
    return f"<tu>{''.join(variants)}</tu>"


def export_units(units, langs=("en", "es")):
    stream = io.BytesIO()
    write_units(stream, units, *langs)
    return stream.getvalue()


def import_units(data, langs=("en", "es")):
    return list(tmx.read_units(io.BytesIO(data), "a.tmx", ImportOptions(*langs)))


@pytest.mark.parametrize(
    ("bom", "codec"),
    [
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF8, "utf-8"),
    ],
)
@pytest.mark.parametrize("declared_encoding", ["UTF-8", "UTF-16"])
def test_read_units_prefers_bom_to_declared_encoding(read_entries, bom, codec, declared_encoding):
    text = f'<?xml version="1.0" encoding="{declared_encoding}"?>' + build_tmx(
        build_unit(en="Year 𝐀", es="Año")
    )
    assert read_entries("a.TMX", bom + text.encode(codec)) == [UnitEntry("Year 𝐀", "Año")]


def test_read_units_decompresses_gzip_and_rejects_truncation(read_entries):
    data = gzip.compress(build_tmx(build_unit(en="One", es="Uno")).encode())
    assert read_entries("a.tmx.gz", data) == [UnitEntry("One", "Uno")]
    with pytest.raises(UserError, match="gzip file is truncated"):
        read_entries("a.tmx.gz", data[:-12])


def test_read_units_accepts_other_region_and_legacy_lang_attribute(read_entries):
    text = build_tmx(build_unit(**{"EN-US": "One", "es_ES": "Uno"})).replace("xml:lang", "lang")
    assert read_entries("a.tmx", text, ("en-GB", "es-MX")) == [
        UnitEntry("One", "Uno", extras={"target_language": "es-ES"})
    ]


def test_read_units_selects_closest_language_variant(read_entries):
    text = build_tmx(
        build_unit(**{"en-GB": "Colour", "en-US": "Color", "es-ES": "Vale", "es-MX": "Bueno"})
    )
    assert read_entries("a.tmx", text, ("en-US", "es-MX")) == [UnitEntry("Color", "Bueno")]
    assert read_entries("a.tmx", text, ("en", "en-GB")) == [UnitEntry("Color", "Colour")]


def test_read_units_skips_variant_in_other_script(read_entries):
    text = build_tmx(
        build_unit(**{"en": "Door", "zh-TW": "門"}), build_unit(**{"en": "Door", "zh-CN": "门"})
    )
    skipped = SkippedEntry("not in both en and zh-Hans", "line 2")
    assert read_entries("a.tmx", text, ("en", "zh-Hans")) == [skipped, UnitEntry("Door", "门")]


def test_language_mismatch_error_lists_file_languages(read_entries):
    with pytest.raises(UserError, match="the file's languages are: de, en"):
        read_entries("a.tmx", build_tmx(build_unit(en="One", de="Eins")))


def test_truncation_error_reports_line_number(read_entries):
    with pytest.raises(UserError, match=r"a\.tmx, line 3: the file is truncated"):
        read_entries(
            "a.tmx", build_tmx(build_unit(en="One", es="Uno"), build_unit(en="Two", es="Dos"))[:-30]
        )


def test_dates_authors_properties_and_markup_round_trip():
    bold = '<bpt i="{0}" x="7" type="bold">&lt;b></bpt>{1}<ept i="{0}">&lt;/b></ept>'
    text = build_unit(
        en=f'<ph x="1">%s</ph> {bold.format(1, "a")}', es=f'{bold.format(2, "b")} <ph x="1">%s</ph>'
    )
    text = text.replace(
        "<tu>",
        '<tu tuid="9" creationid="translator-a" changeid="reviewer-b" '
        'creationdate="20200523T143256Z"><prop type="x-client">ACME</prop><note>Why</note>',
    )
    [unit] = import_units(build_tmx(text).encode())
    assert unit[:3] == ("<1/> <2>a</2>", "<2>b</2> <1/>", "reviewer-b")
    assert unit.created == datetime(2020, 5, 23, 14, 32, 56, tzinfo=UTC)
    data = export_units([unit])
    assert import_units(data) == [unit]
    for expected_text in (
        'tuid="9"',
        '"translator-a"',
        '"x-client">ACME',
        "<note>Why",
        '"bold">&lt;b&gt;',
    ):
        assert expected_text.encode() in data


WORDS = st.text("ab <>/1&\\é\t\r", max_size=8).map(lambda text: escape_text(f"a{text}b"))
TAGGED = st.builds(
    str.format, st.sampled_from(["{}{}", "{}<1>{}</1>", "<1>{}<2/></1>{}"]), WORDS, WORDS
)


@given(TAGGED)
def test_tagged_text_round_trips_through_tmx(text):
    assert import_units(export_units([UnitEntry(text, text)]))[0][:2] == (text, text)


def test_exported_samples_validate_against_dtd_and_round_trip(shared_directory):
    dtd = etree.DTD(str(shared_directory / "formats/schemas/tmx/tmx14.dtd"))
    rows = (
        line.split("\t")
        for line in (shared_directory / "formats/MANIFEST.tsv").read_text().splitlines()
    )
    samples = [(row[0], row[4], row[5]) for row in rows if row[0].startswith("tmx/")]
    assert samples
    for name, *codes in samples:
        non_english_codes = [
            code for code in codes[1].split(",") if not code.lower().startswith("en")
        ]
        langs = codes[0], (non_english_codes or codes[1].split(","))[0]
        entries = read_units(shared_directory / "formats" / name, ImportOptions(*langs))
        units = [entry for entry in entries if isinstance(entry, UnitEntry)]
        data = export_units([*units, UnitEntry("a <1>b", "c</2> <2>d")], langs)
        assert dtd.validate(etree.fromstring(data)), (name, dtd.error_log)
        assert [unit[:5] for unit in import_units(data, langs)[:-1]] == [
            unit[:5] for unit in units
        ], name
        assert units, name
