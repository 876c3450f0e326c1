import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.tagged import escape_text
from cat_tool.filters.entries import TermEntry
from cat_tool.qa.checker import QAChecker
from cat_tool.tm.glossary import Glossary
from translations_db.records.project import InlineCodeInfo, Segment

TERMS = [
    TermEntry("sheet", "hoja"),
    TermEntry("sheet", "folio", forbidden=True),
    TermEntry("rear cover", "cubierta trasera"),
    TermEntry("rear cover", "cubierta", forbidden=True),
    TermEntry("router", "router"),
]


def run_checks(source, target, language="es", terms=TERMS, **fields):
    checker = QAChecker("en", language, Glossary(terms, "en", language))
    return checker.check_segment(Segment("id", 1, "document", 0, source, target, **fields))


@pytest.mark.parametrize(
    ("source", "target", "check_id", "message"),
    [
        ("Load 250.", "Cargue 205.", "numbers", "The source says 250, the target 205"),
        ("Use tray 2.", "Use la bandeja.", "numbers", "The source says 2, the target does not"),
        ("Wait.", "Espere 30.", "numbers", "The target says 30, the source does not"),
        ("Take 1.5 g.", "Tome 15 g.", "numbers", "The source says 1.5, the target 15"),
        ("Take 1.5 g.", "Tome 1,05 g.", "numbers", "The source says 1.5, the target 1,05"),
        ("Down to -5 °C.", "Hasta 5 °C.", "numbers", "The source says -5, the target 5"),
        ("Pay 1,500.", "Pague 1,500.", "numbers", "write 1.500"),
        ("Do not open it.", "Ábralo.", "negation", "the source says “not”"),
        ("Run it without oil.", "Úselo con aceite.", "negation", "the source says “without”"),
        ("There is support.", "No hay soporte.", "negation", "the target says “No”"),
        ("On 12/25/2024.", "El 26/12/2024.", "numbers", "The source says 25, the target 26"),
        ("<1>Go</1>", "Ir", "tags", "tag <1> is missing"),
        ("<1>Go</1>", "</1>Ir<1>", "tags", "comes before"),
        ("Press <1>Go</1>.", "Pulse Ir<1></1>.", "tags", "<1></1> enclose text in the source"),
        ("Press <1>Go</1> now.", "Pulse<1> </1>Ir.", "tags", "but none in the target"),
        ("<1>Go</1><2/>", "Ir<1><2/></1>", "tags", "but none in the target"),
        ("%s has %d", "%1$d de %2$s", "placeholders", "%1$d would receive the argument of %s"),
        ("Hi {name}", "Hola {nombre}", "placeholders", "{name} is missing"),
        ("%s has %d", "%d de %s", "placeholders", "must stay %s %d"),
        ("Two sheets", "Dos folios", "terms", "“folio” is forbidden for “sheet”: use “hoja”"),
        ("A sheet", "Un papel", "terms", "translates “sheet” as “hoja”"),
        ("Open it.", "Open it.", "untranslated", "same as the source"),
        ("Open it.", " ", "empty", "no translation"),
        ("Open it.", "Ábralo  ya.", "spacing", "Two spaces"),
        ("Open it.", "Ábralo .", "spacing", "before a comma or a full stop"),
        ("Open it.", " Ábralo.", "spacing", "Only the target starts"),
        ("Open it.", "Ábralo", "punctuation", "Only the source ends with a full stop"),
        ("Paper jams", "Atascos.", "punctuation", "Only the target ends with a full stop"),
        ("Open it?", "Ábralo.", "punctuation", "a question mark, the target with a full stop"),
        ("Open the box.", "Abra la la caja.", "doubled", "“la” is written twice"),
        ("Open the box.", "Abra la caja la caja.", "doubled", "“la caja” is written twice"),
    ],
)
def test_check_segment_reports_only_expected_check(source, target, check_id, message):
    issues = run_checks(source, target)
    assert {issue.check_id for issue in issues} == {check_id}
    assert message in issues[0].message


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("It is 1,000.5 m.", "Mide 1.000,5 m.", "es"),
        ("It is 1,000.5 m.", "Il fait 1\u202f000,5 m.", "fr"),
        ("It is 1,000.5 m.", "Es sind 1’000.5 m.", "de-CH"),
        ("Pay 1,500.", "Pague 1,500.", "es-MX"),
        ("Pay 1,500,000.", "15,00,000 दें।", "hi"),
        ("Page 12?", "صفحة ١٢؟", "ar"),
        ("Version 2.10 of 3/7/2020", "Version 2.10 vom 07.03.2020", "de"),
        ("On 3/7/2020", "Am 3.7.2020", "de"),
        ("At 4.30 p.m.", "À 16 h 30.", "fr"),
        ("Pages 3-5", "Páginas 3 a 5", "es"),
        ("From -5 °C", "Desde −5 °C", "es"),
        ("4 kids and fifteen dogs", "Vier Kinder und 15 Hunde", "de"),
        ("Open <1>Settings</1>", "<1>Einstellungen</1> öffnen", "de"),
        ("What does it cost?", "いくらですか。", "ja"),
        ("<1></1>Go <2> </2>on", "<1></1>Siga<2></2>", "es"),
        ("<1><2>Go</2></1> on", "<2><1>Siga</1></2>", "es"),
        ("<1>See <2/></1>", "Vea <1><2/></1>", "es"),
        ("Take 1 tablet every 8 hours.", "Cada 8 horas, tome 1 comprimido.", "es"),
        ("Take 1 tablet every 8 hours.", "8時間ごとに1錠服用します。", "ja"),
        ("On September 10, 1939", "Le 10 septembre 1939", "fr"),
        ("Wait 2 hours or 3 hours.", "Espere 3 o 2 horas.", "es"),
        ("See <1/> now.", "Vea <1/> ya.", "es"),
        ("%s has %d", "%2$d de %1$s", "es"),
        ("50% done", "50 % hecho", "es"),
        ("Type <name>", "Escriba <nombre>", "es"),
        ('Say "yes."', "Dites « oui ».", "fr"),
        ("We get up.", "Nous nous levons.", "fr"),
        ("Ready?", "Έτοιμοι;", "el"),
        ("Open it.", "開きます。", "ja"),
        ("For example:", "たとえば、", "ja"),
        ("Let us begin.", "始めましょうか。", "ja"),
        ("A dog runs on the beach and barks at the waves", "Ein Hund bellt die Wellen an.", "de"),
        ("Open it.", "เปิด", "th"),
        ("SC-4400 / PDF", "SC-4400 / PDF", "es"),
        ("https://example.org/help", "https://example.org/help", "es"),
        ("Open it.", "Open it.", "en-GB"),
        ("router", "router", "es"),
        ("Sheets under the rear covers", "Hojas bajo las cubiertas traseras", "es"),
    ],
)
def test_check_segment_accepts_correct_translation(source, target, language):
    assert run_checks(source, target, language) == []


@pytest.mark.parametrize(
    ("source", "target", "language", "excerpts"),
    [
        (
            "Take 1 tablets every 8 hours.",
            "Cada 1 horas, tome 8 comprimidos.",
            "es",
            "8 hours|1 horas",
        ),
        ("Take 1 pill every 8 hours.", "1時間ごとに8錠服用します。", "ja", "8 hours|1時間"),
        ("Take 2 pills for 5 days.", "Nach 2 Tagen 5 Stück nehmen.", "de", "5 days|2 Tagen"),
        ("Take 2 pills for 5 days.", "Принимайте 5 таблеток 2 дня.", "ru", "5 days|2 дня"),
        ("Mix 5 mg into 20 ml.", "Mélangez 20 mg à 5 ml.", "fr", "5 mg|20 mg"),
        ("Pay $30 for 4 seats.", "Pague 4 $ por 30 asientos.", "es", "$30|4 $"),
        ("Put 3 sheets in box 20.", "Ponga 20 hojas en la caja 3.", "es", "3 sheets|20 hojas"),
        ("See figure 3 in step 7.", "Vea la figura 7 del paso 3.", "es", "figure 3|figura 7"),
    ],
)
def test_check_numbers_reports_swapped_numbers_as_error(source, target, language, excerpts):
    [issue] = run_checks(source, target, language, TERMS if language == "es" else [])
    assert (issue.check_id, issue.severity, issue.code) == ("numbers", "error", "number-swapped")
    assert issue.parameters == tuple(excerpts.split("|"))


def test_check_terms_matches_term_inside_compound():
    assert run_checks("The paper tray", "Das Papierfach", "de", [TermEntry("tray", "Fach")]) == []


def test_line_break_tag_separates_words_and_numbers():
    tags = {1: InlineCodeInfo("<br>", separates_words=True)}
    assert run_checks("Row 1<1/>2 left", "Fila 1<1/>quedan 2", tags=tags) == []


def test_check_segment_enforces_length_and_reading_speed_limits():
    assert run_checks("Save", "<1/>Guardar", max_length=7)[0].check_id == "tags"
    assert (
        run_checks("Save", "Guardar", max_length=6)[0].message == "7 characters, but the limit is 6"
    )
    assert run_checks("Run", "Corre todo lo que puedas", duration_seconds=2) == []
    assert (
        run_checks("Run", "Corre todo lo que puedas", duration_seconds=1)[0].check_id
        == "reading-speed"
    )


def test_check_segment_skips_locked_segment():
    assert run_checks("Load 250.", "", locked=True) == []


TEXTS = st.lists(st.sampled_from([*"ab 019,.٫٣%-\n", "<1/>", "<2>", "p.m.", "%s"])).map("".join)


@given(TEXTS)
def test_identical_target_in_same_language_has_no_issues(text):
    assert run_checks(text, text, "en") == []


@given(TEXTS, TEXTS)
def test_check_segment_sorts_errors_before_warnings(source, target):
    severities = [issue.severity for issue in run_checks(source, target)]
    assert severities == sorted(severities)


@pytest.mark.parametrize("corpus", ["manuals-en-es", "manuals-en-ja", "hansards-en-fr"])
def test_issue_rate_on_human_translations_is_below_3_percent(shared_directory, corpus):
    def read_lines(language):
        data = gzip.decompress(
            (shared_directory / "data" / "mt" / corpus / f"dev.{language}.gz").read_bytes()
        )
        return [escape_text(line) for line in data.decode().split("\n")[:-1]]

    pairs = zip(read_lines("en"), read_lines(corpus[-2:]), strict=True)
    flagged = [bool(run_checks(source, target, corpus[-2:], [])) for source, target in pairs]
    assert sum(flagged) < 0.03 * len(flagged)


def test_check_terms_accepts_any_target_and_truncates_target_list():
    terms = [TermEntry("sheet", f"hoja{letter}{suffix}") for letter in "bcdfg" for suffix in "kxz"]
    assert run_checks("A sheet", "Una hojagz", terms=terms) == []
    [issue] = run_checks("A sheet", "Un papel", terms=terms)
    assert issue.message.endswith("“hojabz” or “hojack” or “hojacx” or 10 more")
