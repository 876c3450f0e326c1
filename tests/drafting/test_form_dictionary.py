"""Word forms from a minimal Hunspell dictionary, and the segments that a correction affects."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.drafts import AlignmentPoint
from cat_engine.matching.similarity import MatchAnalyzer
from cat_tool.drafting.affected_segments import find_affected_indexes
from cat_tool.drafting.form_dictionary import HunspellForms, parse_suffix_rules

AFFIXES = "SET ISO8859-1\nSFX S Y 2\nSFX S 0 s a\nSFX S ón ones/X ón\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_forms_follow_affix_rules(tmp_path, monkeypatch, newline):
    (tmp_path / "an_ES.dic").write_text(
        "3\nbandeja/S\nbotón/S\nnunca\n", "latin-1", newline=newline
    )
    (tmp_path / "an_ES.aff").write_text(AFFIXES, "latin-1", newline=newline)
    monkeypatch.setenv("DICPATH", str(tmp_path))
    forms = HunspellForms("an")
    assert forms.list_forms("botones") == ["botones", "botón"]
    assert forms.list_forms("bandeja") == ["bandeja", "bandejas"]
    assert forms.list_forms("nunca") == ["nunca"]
    assert forms.list_forms("кнопка") == []


def test_missing_dictionary_has_no_words():
    forms = HunspellForms("zu")
    assert (forms.is_available, forms.list_forms("ifayela")) == (False, [])


@given(st.binary(max_size=20))
def test_unknown_encoding_keeps_ascii_rules(name):
    assert ("", "s") in parse_suffix_rules(b"SET x" + name + b"\nSFX S 0 s .\n")


@pytest.mark.parametrize("language", ["en", "zu"])
def test_correction_affects_other_inflected_forms(language):
    indexes = find_affected_indexes(
        "menu",
        "carta",
        "lista",
        ["Open both menus.", "Men at work", "Close it."],
        lambda *_: [AlignmentPoint((0, 4), (0, 5))],
        MatchAnalyzer(language),
    )
    assert 0 in indexes
    assert 2 not in indexes
