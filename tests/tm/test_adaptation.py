import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_tool.core.tagged import strip_codes
from cat_tool.tm.inline_codes import has_same_code_layout, renumber_codes
from cat_tool.tm.number_substitution import substitute_numbers


@pytest.mark.parametrize(
    ("language", "match_source", "match_target", "source", "expected"),
    [
        ("es", "wait 10 seconds", "espere 10 segundos", "wait 15 seconds", "espere 15 segundos"),
        ("es", "3 of 4", "de 4, el 3", "4 of 3", "de 3, el 4"),
        ("es", "2 x 2 m", "2 x 2 m", "3 x 3 m", "3 x 3 m"),
        ("es", "Page 1 of 5", "Página 1 de 5", "Page 2 of 5", "Página 2 de 5"),
        ("es", "Files: 1", "Archivos: 1", "Files: 7", "Archivos: 7"),
        ("es", "1,000.5 m", "1.000,5 m", "2,500.75 m", "2.500,75 m"),
        ("es", "50,000 sheets", "50\u00a0000 hojas", "200,000 sheets", "200\u00a0000 hojas"),
        ("es", "1 kg", "1 kg", "2.5 kg", "2,5 kg"),
        ("es", "at -5 °C", "a -5 °C", "at \u22125°C", "a -5 °C"),
        ("es", "version 1.5", "versión 1.5", "version 2.10", "versión 2.10"),
        ("es", "version 2", "versión 2", "version 2.10", "versión 2.10"),
        ("es", "version 1.9.3", "versión 1.9.3", "version 2.0.1", "versión 2.0.1"),
        ("es", "on 3/4/2020", "el 04/03/2020", "on 5/1/2021", "el 01/05/2021"),
        ("es", "it holds 50 sheets", "caben 50 hojas", "tray 2 holds 90 sheets", "caben 90 hojas"),
        ("es", "10<1>2</1> m", "10<1>2</1> m", "10<1>3</1> m", "10<1>3</1> m"),
        ("es", "20 lb", "9 kg (20 lb)", "Add 20 lb", "9 kg (20 lb)"),
        ("ar", "page 10", "صفحة ١٠", "page 15", "صفحة ١٥"),
        ("ru", "5 files", "5 файлов", "12 files", "12 файлов"),
        ("ja", "Wait 2 days", "2日待ちます", "Wait 30 days", "30日待ちます"),
    ],
)
def test_unambiguous_numbers_are_substituted(
    language, match_source, match_target, source, expected
):
    assert substitute_numbers(source, match_source, match_target, "en", language) == expected


@pytest.mark.parametrize(
    ("language", "match_source", "match_target", "source"),
    [
        # A repeated value diverges.
        ("es", "Take 2 every 2 hours.", "Cada 2 horas, tome 2.", "Take 3 every 8 hours."),
        ("es", "Take 2 every 2 hours.", "Cada 2 horas, tome 2.", "Take 2 every 8 hours."),
        ("es", "on 03/03/2020", "el 03/03/2020", "on 04/05/2020"),
        # The target has a number that the source lacks, or the reverse.
        ("es", "Tighten to 20 lb-ft.", "Apriete a 27 N·m (20 lb-ft).", "Tighten to 80 lb-ft."),
        ("es", "Take 2 pills twice.", "Tome 2 pastillas 2 veces.", "Take 3 pills twice."),
        ("es", "10 miles", "16 km", "20 miles"),
        ("de", "on 03/04/2020", "am 04.03.2020", "on 05/06/2020"),
        ("fr", "at 10 am", "à 10 h", "at 12 am"),
        # Number words.
        ("es", "2 sheets", "dos hojas", "3 sheets"),
        ("es", "30 days", "treinta (30) días", "60 days"),
        ("es", "Take two every 2 hours", "Tome 2 cada dos horas", "Take two every 8 hours"),
        # Agreement.
        ("es", "Take 1 tablet", "Tome 1 comprimido", "Take 8 tablets"),
        ("es", "Take 2 tablets", "Tome 2 comprimidos", "Take 1 tablets"),
        ("ru", "2 files", "2 файла", "5 files"),
        ("pl", "22 files", "22 pliki", "12 files"),
        ("fr", "the 1st day", "le 1er jour", "the 21st day"),
        ("tr", "on page 5", "sayfa 5'te", "on page 6"),
        ("hu", "page 4", "a 4. oldal", "page 5"),
        ("ko", "Press 2", "2를 누르세요", "Press 3"),
        # Another unit, sign or role.
        ("es", "Add 5 mg", "Añada 5 mg", "Add 8 ml"),
        ("es", "at 5 °C", "a 5 °C", "at -8 °C"),
        # Only a sign changes.
        ("es", "at 5 °C", "a 5 °C", "at -5 °C"),
        ("es", "from 5 to 9 m", "de 5 a 9 m", "from \u22125 to 12 m"),
        ("es", "if < 5 kg", "si < 5 kg", "if > 5 kg"),
        ("es", "Pay $5", "Pague 5 $", "Pay €5"),
        ("es", "Add 5", "Sume 5", "Add 5%"),
        ("es", "3 pills in 4 days", "3 pastillas en 4 días", "In 5 days, 6 pills"),
    ],
)
def test_ambiguous_numbers_are_not_substituted(language, match_source, match_target, source):
    assert substitute_numbers(source, match_source, match_target, "en", language) is None


@pytest.mark.parametrize(
    ("match_source", "match_target", "source", "expected"),
    [
        ("<1>Go</1> <2/>", "<2/> <1>Ir</1>", "<3>Go</3> <4/>", "<4/> <3>Ir</3>"),
        ("<1>Go</1> on", "<1>Ir</1> ya", "Go on", "Ir ya"),
        ("<1>Go</1> on", "<1>Ir</1> ya", "Go <1>on</1>", "Ir ya"),
        ("a <1>b</1>", "A <1>B</1>", "<1>a</1> <2>b</2>", "A <2>B</2>"),
        ("<1>a</1> or <2>b</2>", "<1>A</1> <2>B</2>", "<1>b</1> or <2>a</2>", "<2>A</2> <1>B</1>"),
        ("Tap <1>Go</1>.", "Toque <1>Ir</1>.", "Tap <2>Log in</2>.", "Toque <2>Ir</2>."),
    ],
)
def test_renumber_codes_maps_codes_by_enclosed_text(match_source, match_target, source, expected):
    assert renumber_codes(source, match_source, match_target) == expected


def test_code_layout_ignores_only_numbering():
    assert has_same_code_layout("<2>Go</2> on", "<1>Go</1> on")
    assert not has_same_code_layout("Go <1>on</1>", "<1>Go</1> on")


FRAGMENTS = ["1", "02", "5", "٣", "000", ",", ".", " ", "/", "kg", "days", "<1>", "</1>", "<2/>"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join)


@settings(derandomize=True, max_examples=300)
@given(TEXTS, TEXTS, st.sampled_from(["es", "ar", "ja", "tlh"]))
def test_adaptation_changes_only_numbers_and_codes(match_source, match_target, language):
    source = match_source.replace("5", "7")
    for target in (match_target, match_source):
        substituted = substitute_numbers(source, match_source, target, "en", language)
        assert substituted is None or strip_numbers(substituted) == strip_numbers(target)
    assert strip_codes(renumber_codes(match_target, match_source, source)) == strip_codes(source)


def strip_numbers(text):
    return [character for character in text if character.isalpha() or character in "<>/"]
