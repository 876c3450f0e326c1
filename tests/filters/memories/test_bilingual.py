import pytest

from cat_tool.core.errors import UserError
from cat_tool.filters.entries import SkippedEntry, UnitEntry

XLIFF = """<xliff version="1.2"><file source-language="en-US" target-language="es"><body>
<trans-unit id="1"><source>A <g id="1">cat</g></source><target>Un <g id="1">gato</g></target>
</trans-unit><trans-unit id="2"><source>Two</source></trans-unit></body></file></xliff>"""
PO = 'msgid ""\nmsgstr "Language: es\\n"\n\nmsgid "One"\nmsgstr "Uno"\n\n'
PO += '#, fuzzy\nmsgid "Two"\nmsgstr "Tres"\n'


def test_read_units_imports_only_confirmed_targets(read_entries):
    assert read_entries("a.xlf", XLIFF) == [
        UnitEntry("A <1>cat</1>", "Un <1>gato</1>"),
        SkippedEntry("not translated", "segment 2"),
    ]
    assert read_entries("a.po", PO) == [
        UnitEntry("One", "Uno"),
        SkippedEntry("not confirmed", "segment 2"),
    ]


def test_read_units_swaps_sides_for_reversed_languages(read_entries):
    assert read_entries("a.xlf", XLIFF, ("es", "en"))[0] == UnitEntry(
        "Un <1>gato</1>", "A <1>cat</1>"
    )
    assert read_entries("a.po", PO, ("es", "en"))[0] == UnitEntry("Uno", "One")


@pytest.mark.parametrize(("name", "text"), [("a.xlf", XLIFF), ("a.po", PO)], ids=["xliff", "po"])
def test_read_units_rejects_language_mismatch(read_entries, name, text):
    with pytest.raises(UserError, match="no entries from en to de"):
        read_entries(name, text, ("en", "de"))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Open the water tank", "Ouvrez le réservoir d'eau", "has French text .* needs Spanish"),
        ("menu.open", "Open the file", "message keys such as 'menu.open'"),
    ],
)
def test_read_units_validates_undeclared_catalog_language(read_entries, source, target, expected):
    with pytest.raises(UserError, match=expected):
        read_entries("a.po", f'msgid "{source}"\nmsgstr "{target}"\n')


@pytest.mark.parametrize("qualifier", ["mt-suggestion", "fuzzy-match"])
def test_read_units_skips_machine_and_fuzzy_targets(read_entries, qualifier):
    text = XLIFF.replace("<target>", f'<target state-qualifier="{qualifier}">')
    assert read_entries("a.xlf", text)[0] == SkippedEntry("not confirmed", "segment 1")
