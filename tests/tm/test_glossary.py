import pytest

from cat_tool.filters.entries import TermEntry
from cat_tool.tm.glossary import Glossary
from cat_tool.tm.term_extraction import TermExtractor


def find_term_texts(terms, text, language="en"):
    glossary = Glossary([TermEntry(term, "x") for term in terms], language, "es")
    return [text[slice(*hit.span)] for hit in glossary.find_terms(text)]


@pytest.mark.parametrize(
    ("terms", "text", "language", "expected"),
    [
        (["roller", "feed roller"], "Feed-rollers and a roller", "en", ["Feed-rollers", "roller"]),
        (["battery"], "Two batteries", "en", ["batteries"]),
        (["feed roller"], "the feed, roller and tray", "en", []),
        (["IT", "C++"], "Is it C or C++? Ask IT.", "en", ["C++", "IT"]),
        (["generator", "cat"], "a general category", "en", []),
        (["hintere Abdeckung"], "an der hinteren Abdeckung", "de", ["hinteren Abdeckung"]),
        (["Blatt"], "zwei Blätter", "de", ["Blätter"]),
        (["задняя крышка"], "Откройте заднюю крышку", "ru", ["заднюю крышку"]),
        (["用紙"], "A4用紙をセット", "ja", ["用紙"]),
    ],
)
def test_find_terms_matches_inflected_forms(terms, text, language, expected):
    assert find_term_texts(terms, text, language) == expected


def test_find_terms_prefers_exact_form():
    terms = [
        TermEntry("setting", "ajuste"),
        TermEntry("settings", "configuración", note="the menu"),
        TermEntry("settings", "seteos", forbidden=True),
    ]
    [hit] = Glossary(terms, "en", "es").find_terms("Open Settings")
    assert hit == ((5, 13), "settings", ("configuración",), ("seteos",), "the menu", False)


def test_extractor_returns_recurring_phrase_without_subphrases():
    extractor = TermExtractor()
    extractor.add_document(
        ["Clean the feed roller.", "The feed roller is worn.", "Order a feed roller.", "Go on."]
    )
    extractor.add_memory(["Where is the feed roller?"])
    assert list(extractor.rank_candidates()) == [("feed roller", 3)]
