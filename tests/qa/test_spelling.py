import zipfile

import pytest

from cat_tool.core.errors import UserError
from cat_tool.core.hunspell_dictionaries import find_dictionary
from cat_tool.filters.entries import TermEntry
from cat_tool.services.editing.spell_checking import add_dictionary, open_speller, suggest_spellings
from cat_tool.tm.glossary import Glossary


def list_misspelled_words(spell_checker, text, *arguments):
    return [text[start:end] for start, end in spell_checker.find_misspellings(text, *arguments)]


@pytest.fixture
def spell_checker(dictionary_path):
    add_dictionary(dictionary_path, "es")
    return open_speller("es-MX")


def test_find_misspellings_skips_placeholders_paths_and_acronyms(spell_checker):
    text = (
        "Abra la cubierrta, bandejas, esca\u0301ner, etc. %s {nombre} PDF A4 a@b.org /usr/bin łódź"
    )
    assert list_misspelled_words(spell_checker, text) == ["cubierrta", "łódź"]


def test_find_misspellings_accepts_source_and_glossary_words(spell_checker):
    glossary = Glossary([TermEntry("toner", "tóner")], "en", "es")
    assert list_misspelled_words(spell_checker, "Debian tóner-negro", "Debian toner", glossary) == [
        "negro"
    ]


def test_add_word_persists_word_list(spell_checker):
    spell_checker.add_word("tóner")
    assert list_misspelled_words(open_speller("es"), "Tóner tóner toner") == ["toner"]


def test_spelling_suggestions_rank_correction_first(spell_checker):
    assert suggest_spellings(spell_checker, "cubierrta")[0] == "cubierta"


def test_find_dictionary_prefers_matching_region(tmp_path, monkeypatch):
    for name in "hyph_qu_PE.dic", "qu_BO.dic", "qu_BO.aff", "qu_PE_big.dic", "qu_PE_big.aff":
        (tmp_path / name).touch()
    monkeypatch.setenv("DICPATH", str(tmp_path))
    assert [find_dictionary(code).stem for code in ("qu", "qu-BO")] == ["qu_PE_big", "qu_BO"]
    assert open_speller("haw") is None


def test_add_dictionary_extracts_oxt_archive(dictionary_path, tmp_path):
    with zipfile.ZipFile(tmp_path / "words.oxt", "w") as archive:
        for suffix in ".dic", ".aff":
            archive.write(dictionary_path.with_suffix(suffix), f"dictionaries/haw{suffix}")
    add_dictionary(tmp_path / "words.oxt", "haw")
    assert list_misspelled_words(open_speller("haw"), "abra abre") == ["abre"]


def test_add_dictionary_rejects_invalid_dic_or_missing_aff(dictionary_path):
    dictionary_path.write_text("my own words\n", "utf-8")
    with pytest.raises(UserError, match="no Hunspell dictionary"):
        add_dictionary(dictionary_path, "haw")
    dictionary_path.with_suffix(".aff").unlink()
    with pytest.raises(UserError, match=r"needs small\.aff"):
        add_dictionary(dictionary_path, "haw")
    assert open_speller("haw") is None
