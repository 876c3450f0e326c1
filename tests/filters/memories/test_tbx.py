import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_tool.core.errors import UserError
from cat_tool.filters.entries import ImportOptions, SkippedEntry, TermEntry
from cat_tool.filters.imports import read_terms
from cat_tool.filters.memories import tbx
from cat_tool.filters.memories.tbx import write_terms

TERMBASE = """<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body>
<conceptEntry><descripGrp><descrip type="definition">Runs a
   device</descrip></descripGrp>
<langSec xml:lang="en"><termSec><term>driver</term></termSec></langSec>
<langSec xml:lang="es">
<termSec><term>conductor</term>
<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>
</termSec>
<termSec><term>controlador</term><administrativeStatus>preferredTerm-admn-sts</administrativeStatus>
</termSec></langSec></conceptEntry>
<conceptEntry><langSec xml:lang="en"><termSec><term>port</term></termSec></langSec></conceptEntry>
</body></text></tbx>"""


def test_read_terms_sorts_preferred_first_and_forbids_deprecated(read_entries):
    assert read_entries("a.tbx", TERMBASE, reader=read_terms) == [
        TermEntry("driver", "controlador", False, "Runs a device"),
        TermEntry("driver", "conductor", True, "Runs a device"),
        SkippedEntry("not in both en and es", "line 11"),
    ]


def test_read_units_rejects_tbx_with_glossary_hint(read_entries):
    with pytest.raises(UserError, match="import it as a glossary"):
        read_entries("a.tbx", TERMBASE)


TEXTS = st.text("ab é<&", max_size=8).map("a{}z".format)
NOTES = st.lists(TEXTS, max_size=3).map("\n".join)


@given(st.lists(st.builds(TermEntry, TEXTS, TEXTS, st.booleans(), NOTES), max_size=4))
def test_terms_round_trip_through_tbx(terms):
    stream = io.BytesIO()
    write_terms(stream, terms, "en", "es")
    stream.seek(0)
    assert list(tbx.read_terms(stream, "a.tbx", ImportOptions("en", "es"))) == terms


@pytest.mark.parametrize(
    ("name", "lang", "term"),
    [
        ("ibm_tbx.tbx", "fr", ("front end", "avant-guichet")),
        ("sdl_tbx.tbx", "de", ("typeface family", "Schriftfamilie")),
        ("Example_Astronomy_DCA_VALID.tbx", "es", ("black dwarf", "enana negra")),
        ("test02_win1254.tbx", "tr", ("term with: éá and İı", "tr term with: éá and İı")),
    ],
)
def test_read_terms_parses_sample_files(shared_directory, name, lang, term):
    entries = read_terms(shared_directory / "formats/tbx" / name, ImportOptions("en", lang))
    assert term in [entry[:2] for entry in entries]


def create_termbase(term_fields="", concept_fields=""):
    return f"""<martif><text><body><termEntry>{concept_fields}
<langSet xml:lang="en"><tig><term>lid</term></tig></langSet>
<langSet xml:lang="es"><tig><term>tapa</term>{term_fields}</tig></langSet>
</termEntry></body></text></martif>"""


@pytest.mark.parametrize(
    ("field", "value", "is_forbidden"),
    [
        ("administrativeStatus", "admittedTerm-admn-sts", False),
        ("normativeAuthorization", "supersededTerm", True),
        ("usageStatus", "notRecommended", True),
        ("Status", "Rejected", True),
        ("forbidden", "true", True),
        ("forbidden", "false", False),
        ("processStatus", "provisionallyProcessed", False),
    ],
)
def test_read_terms_applies_term_and_concept_status(read_entries, field, value, is_forbidden):
    element = f'<termNote type="{field}">{value}</termNote>'
    for text in (create_termbase(term_fields=element), create_termbase(concept_fields=element)):
        assert read_entries("a.tbx", text, reader=read_terms) == [
            TermEntry("lid", "tapa", is_forbidden)
        ]


def test_read_terms_rejects_unknown_status(read_entries):
    text = create_termbase('<termNote type="status">Gold</termNote>')
    with pytest.raises(UserError, match='line 3: unknown status "Gold"'):
        read_entries("a.tbx", text, reader=read_terms)
