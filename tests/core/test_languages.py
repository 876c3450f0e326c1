import pytest

from cat_tool.core import languages
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.words import count_words


@pytest.mark.parametrize(
    ("code", "expected"),
    [("EN_us", "en-US"), (" deu", "de"), ("iw", "he"), ("sr@latin", "sr-Latn")],
)
def test_normalize_language_code_returns_canonical_form(code, expected):
    assert languages.normalize_language_code(code) == expected


@pytest.mark.parametrize("code", ["", "xx", "und", "x-mine", "en-", "es-ZZZZZZZZZ"])
def test_normalize_language_code_rejects_invalid_code(code):
    with pytest.raises(InvalidInputError, match="unknown language code"):
        languages.normalize_language_code(code)


def test_normalize_language_code_suggests_code_for_language_name():
    with pytest.raises(InvalidInputError, match=r"such as es$"):
        languages.normalize_language_code("Spanish")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("en-GB", "EN-US", True),
        ("es-MX", "es_ES", True),
        ("zh-CN", "zh-Hans", True),
        ("no", "nb-NO", True),
        ("zh-Hans", "zh-Hant", False),
        ("zh-CN", "zh-TW", False),
        ("sr-Latn", "sr-Cyrl", False),
        ("en", "es", False),
        ("xx", "xx", False),
    ],
)
def test_is_compatible_ignores_region_but_not_script(first, second, expected):
    assert languages.is_compatible(first, second) is expected


def test_script_predicates_detect_right_to_left_and_unspaced_languages():
    codes = ["ar", "he", "fa-IR", "az", "az-Arab", "ja", "zh-TW", "th", "ko"]
    assert [*filter(languages.is_right_to_left, codes)] == ["ar", "he", "fa-IR", "az-Arab"]
    assert [*filter(languages.is_unspaced, codes)] == ["ja", "zh-TW", "th"]


def test_language_names_round_trip_to_codes():
    assert languages.get_language_name("es-MX") == "Spanish (Mexico)"
    for code in languages.list_language_codes():
        assert languages.find_language_code(languages.get_language_name(code)) == code


@pytest.mark.parametrize(
    ("text", "expected_count"),
    [("It's a well-known fact — 3.5", 5), ("USBを挿入。", 4), ("น้ำ", 2), ("", 0)],
)
def test_count_words_counts_spaced_words_and_unspaced_letters(text, expected_count):
    assert count_words(text) == expected_count
