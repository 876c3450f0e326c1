from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from cat_engine.drafts import AlignmentPoint
from cat_tool.drafting.engine_api import LanguagePair, TranslationRequest, TranslationResult
from cat_tool.drafting.postprocessing import postprocess_result
from cat_tool.qa.checker import QAChecker
from translations_db.records.project import Segment


def postprocess_text(source, text, target_lang="es", source_lang="en", prefix="", alignment=()):
    request = TranslationRequest(
        source=source, language_pair=LanguagePair(source_lang, target_lang), target_prefix=prefix
    )
    return postprocess_result(request, TranslationResult(text=text, alignment=alignment))


def list_marked_texts(result):
    return [result.text[start:end] for start, end in result.low_confidence_spans]


def list_number_issues(source, target, source_lang, target_lang):
    issues = QAChecker(source_lang, target_lang).check_segment(
        Segment("1", 1, "", 1, source, target)
    )
    return [issue.code for issue in issues if issue.check_id == "numbers"]


@pytest.mark.parametrize(
    ("source_lang", "source", "target_lang", "expected"),
    [
        ("en", "Take 1,500 mg.", "es", "Take 1.500 mg."),
        ("en", "Take 1,500 mg.", "es-MX", "Take 1,500 mg."),
        ("en", "Take 1,500.25mg.", "fr", "Take 1\u202f500,25mg."),
        ("en", "Take 0.125 mg.", "de", "Take 0,125 mg."),
        ("en", "Take 1,500.5 mg.", "de-CH", "Take 1'500.5 mg."),
        ("en", "Set it to 1.5 or 2.50.", "de", "Set it to 1,5 or 2,50."),
        ("en", "It needs 2.5 cups.", "de", "It needs 2,5 cups."),
        ("en", "Add 1.5-2.5 ml.", "de", "Add 1,5-2,5 ml."),
        ("en", "It has 1,500,000 users.", "hi", "It has 15,00,000 users."),
        ("en", "Pay $1,234.50 now.", "de", "Pay 1.234,50\xa0$ now."),
        ("en", "Pay US$20 or €5.", "es", "Pay 20\xa0US$ or 5\xa0€."),
        ("en", "Pay $2.5 million.", "es", "Pay $2,5 million."),
        ("de", "Nur 1.234,50 € für 1.500 Stück.", "en", "Nur €1,234.50 für 1,500 Stück."),
        ("en", "Start 12/25/2024, end 31/12/2025.", "de", "Start 25.12.2024, end 31.12.2025."),
        ("de", "Am 3.4.2025.", "fr", "Am 03/04/2025."),
        ("en", "On 12/25/2024.", "ja", "On 2024/12/25."),
        ("en", "On March 5, 2024.", "es", "On 5 de marzo de 2024."),
        ("en", "On 5 March 2024.", "de", "On 5. März 2024."),
    ],
)
def test_postprocess_localizes_copied_literals(source_lang, source, target_lang, expected):
    result = postprocess_text(source, source, target_lang, source_lang)
    assert result.text == expected
    assert list_marked_texts(result) == []
    assert list_number_issues(source, expected, source_lang, target_lang) == []
    assert postprocess_text(source, expected, target_lang, source_lang).text == expected


@pytest.mark.parametrize(
    "source",
    [
        "Install version 2.5 or 2.6.",
        "It needs Python 3.14 and USB 2.0.",
        "See sections 4.2 and 4.100.",
        "See Appendix B.2.2 of OpenOffice.org 1.1.",
        "2.1 Getting started",
        "Open 192.168.100.200 or 10.0.0.1.",
        "Run sleep(0.5), scale=1.5, `x + 1.5` and rgb(255,128,100).",
        "Get libfoo-1.2 from https://example.org/1.5/v2.5.",
        "Print %.2f with $1 and $A$10.",
        "Released on 2024-12-25 at 4.30 p.m.",
    ],
)
def test_postprocess_keeps_identifiers(source):
    result = postprocess_text(source, source, "de")
    assert (result.text, list_marked_texts(result)) == (source, [])
    assert list_number_issues(source, source, "en", "de") == []


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("Open the file.", "Öffnen Sie die Datei. " * 3 + "Öffnen Sie.", "Öffnen Sie die Datei."),
        ("Wait 2.5 seconds.", "Warten Sie 25 Sekunden.", "Warten Sie 2,5 Sekunden."),
        ("Use version 2.5.", "Nutzen Sie Version 2,5.", "Nutzen Sie Version 2.5."),
        ("It has 1,500 rows.", "Es hat 1500 Zeilen.", "Es hat 1500 Zeilen."),
    ],
)
def test_postprocess_repairs_engine_output(source, text, expected):
    assert postprocess_text(source, text, "de").text == expected


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("Due on 03/04/2025.", "Vence el 03/04/2025.", ["03/04/2025"]),
        ("Due on 12/25/24.", "Vence el 12/25/24.", ["12/25/24"]),
        ("It uses wifi or 802.11.", "Usa wifi u 802.11.", ["802.11"]),
        ("There is support.", "No hay soporte.", ["No"]),
        ("Do not open.", "Abra ya.", ["Abra", "ya."]),
        ("It costs 3 billion.", "Cuesta 3.000 millones.", ["3.000"]),
    ],
)
def test_postprocess_marks_unrepaired_spans_as_low_confidence(source, text, expected):
    result = postprocess_text(source, text)
    assert (result.text, list_marked_texts(result)) == (text, expected)


def test_postprocess_shifts_alignment():
    alignment = [AlignmentPoint((4, 6), (7, 9)), AlignmentPoint((7, 12), (10, 13))]
    result = postprocess_text("Pay €5 today", "Abonad €5 hoy", alignment=alignment)
    assert [result.text[slice(*point.target)] for point in result.alignment] == ["5\xa0€", "hoy"]


def test_postprocess_keeps_prefix():
    result = postprocess_text("Mix 1.5 ml and 2.5 ml.", "Use 1.5 ml y 2.5 ml.", prefix="Use 1.5")
    assert result.text == "Use 1.5 ml y 2,5 ml."


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 10**12), *[st.sampled_from(["en", "de", "fr", "es", "hi", "ru"])] * 2)
def test_postprocess_agrees_with_babel(thousandths, source_lang, target_lang):
    source, expected = (
        format_decimal(Decimal(thousandths) / 1000, locale=language.replace("-", "_")) + " mg"
        for language in (source_lang, target_lang)
    )
    assert postprocess_text(source, source, target_lang, source_lang).text == expected
