import pytest

from cat_tool.drafting.engines.ctranslate2.model_catalog import (
    find_next_entry,
    list_catalog_entries,
    load_catalog,
)
from cat_tool.drafting.engines.ctranslate2.model_labels import select_target_label
from cat_tool.services.training.model_installation import suggest_model_name


def test_catalog_covers_common_languages_in_both_directions():
    for language in "ar cs da de es fi fr hi hu id it ja ko nl pl pt ro ru sv tr uk vi zh".split():  # noqa: SIM905
        assert list_catalog_entries("en", language), language
        assert list_catalog_entries(language, "en"), language


def test_catalog_entries_are_listed_with_open_license_and_checksum():
    for entry in load_catalog():
        assert entry in list_catalog_entries(entry.source_lang, entry.target_lang)
        assert entry.license in ("Apache-2.0", "CC-BY-4.0")
        assert len(entry.sha256) == (64 if entry.url else 0)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("en-US", "pt-BR", "opus-mt-tc-big-en-pt"),
        ("pt-BR", "en", "opus-mt-ROMANCE-en"),
        ("en", "ja", "opus-tatoeba-en-ja"),
        ("en", "zh-TW", "opus-mt-en-zh"),
        ("fi", "sv", "opus-mt-fi-sv"),  # not listed
    ],
)
def test_suggested_model_has_published_name(source, target, expected):
    assert suggest_model_name(source, target) == f"Helsinki-NLP/{expected}"


def test_catalog_has_no_model_for_other_script():
    assert list_catalog_entries("en", "hi-Latn") == []


@pytest.mark.parametrize("target", ["de", "fr", "ro"])
def test_t5_is_last_alternative(target):
    entry = find_next_entry(suggest_model_name("en", target), "en", target)
    assert entry.name == "google-t5/t5-small"
    assert find_next_entry(entry.name, "en", target) is None


@pytest.mark.parametrize(
    ("codes", "target", "expected"),
    [
        ("cmn cmn_Hans cmn_Hant yue_Hant lzh", "zh", "cmn_Hans"),
        ("cmn cmn_Hans cmn_Hant yue_Hant lzh", "zh-Hant", "cmn_Hant"),
        ("cmn cmn_Hans cmn_Hant yue_Hant lzh", "zh-TW", "cmn_Hant"),
        ("cmn cmn_Hans", "zh-Hant", None),
        ("pob por", "pt-BR", "pob"),
        ("pob por", "pt-PT", "por"),
        ("pob por", "pt", "por"),
        ("pt pt_br pt_BR pt_PT es", "pt-BR", "pt_BR"),
        ("es es_AR es_MX", "es-CO", "es"),
        ("ara_Latn ara arz", "ar", "ara"),
        ("srp_Cyrl srp_Latn hrv", "sr-Latn", "srp_Latn"),
        ("kor_Hang kor_Latn", "ko", "kor_Hang"),
        ("ces pol", "sk", None),
    ],
)
def test_target_label_matches_script_and_region(codes, target, expected):
    labels = [f">>{code}<<" for code in codes.split()]
    assert select_target_label(labels, target) == (expected and f">>{expected}<<")
