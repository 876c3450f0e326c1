import pytest

from cat_tool.core.errors import EncodingError, UserError
from cat_tool.filters.decoding import decode_text


@pytest.mark.parametrize(
    ("text", "lang", "encoding"),
    [
        ("año", "es", "cp1252"),
        ("año", "es", "utf-8"),
        ("English;Spanish\nyear;año\n", "es", "cp1252"),
        ("Price: €20 – it’s fine.", "en", "cp1252"),
        ("It’s “free” for the first year, and then €5 a month.", "en", "cp1252"),
        ("Zażółć gęślą jaźń", "pl", "cp1250"),
        ("ĮDIEGTŲ FAILŲ SĄRAŠAS", "lt", "cp1257"),
        ("lid;крышка", "ru", "cp1251"),
        ("Před použitím přístroje si přečtěte všechny pokyny a uložte je.", "cs", "cp1250"),
        ("Откройте настройки принтера", "ru", "koi8_r"),
        ("Откройте настройки принтера и выберите нужный лоток для бумаги.", "en", "cp1251"),
        ("請先開啟印表機的設定，然後選擇正確的紙匣。", "en", "big5"),
        ("Işık ağır", "tr", "cp1254"),
        ("Откройте настройки принтера", "ru", "cp1251"),
        ("設定を開いてください。", "ja", "cp932"),
        ("请打开打印机设置。", "zh", "gb18030"),
        ("Open the settings, año 2", "en", "utf-16-le"),
        ("Open the settings, año 2", "en", "utf-16-be"),
    ],
)
def test_decode_detects_encoding_from_language_hints(text, lang, encoding):
    assert decode_text(text.encode(encoding), "a", ["en", lang]).text == text


@pytest.mark.parametrize(
    ("text", "lang", "encoding"),
    [
        ("ВНИМАНИЕ! НЕ ОТКРЫВАЙТЕ КРЫШКУ ВО ВРЕМЯ ПЕЧАТИ", "ru", "cp1251"),
        ("Přečtěte si všechny pokyny a uložte je.", "cs", "iso8859_2"),
        ("noć", "bs", "cp1250"),
        ("Größe", "de", "cp850"),
    ],
)
def test_decode_requires_explicit_encoding_when_ambiguous(text, lang, encoding):
    with pytest.raises(EncodingError, match=r"a: .*ambiguous encoding; .*specify its encoding"):
        decode_text(text.encode(encoding), "a", [lang])
    assert decode_text(text.encode(encoding), "a", [lang], encoding).text == text


def test_decode_prefers_valid_utf8_to_explicit_encoding():
    assert decode_text("It’s a year".encode(), "a", ["en"], "cp1252").text == "It’s a year"


def test_decode_reports_ascii_as_utf8():
    assert decode_text(b"Open the lid.", "a", ["en"]).encoding == "utf-8"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_bom_overrides_explicit_encoding_and_round_trips(encoding):
    decoded = decode_text("año".encode(encoding), "a", encoding="cp1252")
    assert decoded.text == "año"
    assert decoded.encode_text("ñ") == "ñ".encode(encoding)


def test_decode_rejects_truncated_utf8_sequence():
    with pytest.raises(UserError, match=r"a, line 2: .*truncated"):
        decode_text("él y el año\nel niñ".encode()[:-1], "a", ["es"])


def test_decode_rejects_long_utf8_with_one_invalid_byte():
    with pytest.raises(UserError, match="a, line 51: not valid utf-8"):
        decode_text("El niño está aquí.\n".encode() * 50 + b"caf\xe9 solo", "a", ["es"])


@pytest.mark.parametrize(
    ("encoding", "message"), [("ascii", "line 2: not valid ascii"), ("rot13", "not a known")]
)
def test_decode_rejects_mismatched_or_unknown_encoding(encoding, message):
    with pytest.raises(UserError, match=message):
        decode_text(b"a\n\xf1", "a", encoding=encoding)


def test_decode_reports_line_of_nul_character():
    with pytest.raises(UserError, match="a, line 4: has a NUL"):
        decode_text("El año es largo.\n".encode() * 3 + b"Open the\0 lid.\n", "a", ["es"])


@pytest.mark.parametrize("encoding", ["cp850", "mac-roman"])
def test_decode_rejects_short_cp850_and_mac_roman_text(encoding):
    with pytest.raises(EncodingError):
        decode_text("settings;configuración\npage;página\n".encode(encoding), "a", ["en", "es"])


def test_decode_rejects_short_utf8_with_one_invalid_byte():
    with pytest.raises(EncodingError, match="line 2: not valid utf-8"):
        decode_text("El año\n".encode() + b"caf\xe9 solo", "a", ["es"])
