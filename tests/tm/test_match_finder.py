"""Matches and drafts from real memories and match indexes."""

from contextlib import ExitStack

import pytest

from cat_tool.tm.indexed_memory import IndexedMemory
from cat_tool.tm.match_finder import MatchFinder
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import (
    TARGET_LANGUAGE_KEY,
    ImportedUnit,
    UnitUpdate,
    compute_context_hash,
)

YEAR_2009, YEAR_2020 = 1_240_000_000, 1_590_000_000


@pytest.fixture
def create_memory(tmp_path):
    with ExitStack() as stack:

        def create_with_units(*units, name="own", target_lang="es"):
            memory = stack.enter_context(
                SQLiteMemory.create_empty_memory(tmp_path / name, "en", target_lang)
            )
            memory.import_units(units)
            return memory

        yield create_with_units


def create_finder(memory, *references, target_lang=""):
    memories = [IndexedMemory(memory, read_only=False, blocking=True)]
    memories += (
        IndexedMemory(reference, read_only=True, blocking=True) for reference in references
    )
    return MatchFinder(memories, lambda source, target: (), target_lang)


def get_ranking(finder, source, previous=None):
    return [(match.adapted_target, match.score) for match in finder.find_matches(source, previous)]


@pytest.mark.parametrize(
    ("match_source", "match_target", "source"),
    [
        (
            "Take 2 tablets every 2 hours.",
            "Cada 2 horas, tome 2 comprimidos.",
            "Take 1 tablets every 8 hours.",
        ),
        ("Tighten to 20 lb-ft.", "Apriete a 27 N·m (20 lb-ft).", "Tighten to 80 lb-ft."),
    ],
)
def test_ambiguous_numbers_produce_unadapted_fuzzy_match(
    create_memory, match_source, match_target, source
):
    finder = create_finder(create_memory(ImportedUnit(match_source, match_target)))
    [match] = finder.find_matches(source, None)
    assert (match.adapted_target, match.score, match.has_outdated_numbers) == (
        match_target,
        94,
        True,
    )
    assert finder.find_draft_match(source, None) is None


def test_draft_uses_match_with_same_plural_category(create_memory):
    units = (
        ImportedUnit("Delete 2 files", "Usuń 2 pliki"),
        ImportedUnit("Delete 5 files", "Usuń 5 plików"),
    )
    finder = create_finder(create_memory(*units, target_lang="pl"))
    assert finder.find_draft_match("Delete 23 files", None).adapted_target == "Usuń 23 pliki"
    assert finder.find_draft_match("Delete 13 files", None).adapted_target == "Usuń 13 plików"


@pytest.mark.parametrize("changed", [YEAR_2009, None])
def test_confirmation_supersedes_older_and_undated_imports(create_memory, changed):
    memory = create_memory()
    memory.upsert_units([UnitUpdate("k", "Save", "Guardar")])
    memory.import_units([ImportedUnit("Save", "Salvar", changed=changed)])
    finder = create_finder(memory)
    assert get_ranking(finder, "Save") == [("Guardar", 100), ("Salvar", 99)]
    assert finder.find_draft_match("Save", None).translation_count == 2


def test_differing_imports_score_below_100(create_memory):
    units = ImportedUnit("Book", "Libro", changed=YEAR_2020), ImportedUnit("Book", "Reservar")
    finder = create_finder(create_memory(*units))
    assert get_ranking(finder, "Book") == [("Libro", 99), ("Reservar", 99)]
    assert finder.find_draft_match("Book", None).score == 99
    assert finder.find_draft_match("<1>Book</1>", None).translation_count == 2


def test_context_ranks_conflicting_confirmations(create_memory):
    memory = create_memory()
    memory.upsert_units([UnitUpdate("a", "Book", "Libro", context=compute_context_hash("Type"))])
    memory.upsert_units(
        [UnitUpdate("b", "Book", "Reservar", context=compute_context_hash("Hotel"))]
    )
    finder = create_finder(memory)
    assert get_ranking(finder, "Book", "Type") == [("Libro", 101), ("Reservar", 99)]
    assert get_ranking(finder, "Book", "Other") == [("Reservar", 99), ("Libro", 99)]


def test_unit_of_other_region_gets_five_point_penalty(create_memory):
    unit = ImportedUnit("Open the file", "Abra o arquivo", extras={TARGET_LANGUAGE_KEY: "pt-BR"})
    memory = create_memory(unit, target_lang="pt-PT")
    draft = create_finder(memory).find_draft_match("Open the file", None)
    assert (draft.score, draft.other_region) == (95, "pt-BR")
    memory.import_units([ImportedUnit("Open the file", "Abra o ficheiro")])
    expected = [("Abra o ficheiro", 100), ("Abra o arquivo", 95)]
    assert get_ranking(create_finder(memory), "Open the file") == expected


@pytest.mark.parametrize(
    ("memory_lang", "project_lang", "reference_lang", "score"),
    [("pt-PT", "", "pt-BR", 95), ("pt-PT", "", "pt", 100), ("pt", "pt-PT", "pt-BR", 95)],
)
def test_reference_of_other_region_gets_five_point_penalty(
    create_memory, memory_lang, project_lang, reference_lang, score
):
    reference = create_memory(
        ImportedUnit("File", "Arquivo"), name="other", target_lang=reference_lang
    )
    finder = create_finder(
        create_memory(target_lang=memory_lang), reference, target_lang=project_lang
    )
    assert get_ranking(finder, "File") == [("Arquivo", score)]


@pytest.mark.parametrize(
    ("match_source", "match_target", "source", "expected"),
    [
        (
            "Press the Start button to begin the <1>wash</1>.",
            "Pulse el botón Inicio para comenzar el <1>lavado</1>.",
            "Press the <1>Start</1> button to begin the <2>wash</2>.",
            "Pulse el botón <1>Inicio</1> para comenzar el <2>lavado</2>.",
        ),
        (
            "<1>Open</1> the Tools menu",
            "<1>Abra</1> el menú Herramientas",
            "Open the <1>Tools</1> menu",
            "Abra el menú <1>Herramientas</1>",
        ),
        ("Stop.<1/>Go.", "Pare.<1/>Siga.", "Stop. Go.", "Pare. Siga."),
    ],
)
def test_adapted_codes_enclose_corresponding_words(
    create_memory, match_source, match_target, source, expected
):
    finder = create_finder(create_memory(ImportedUnit(match_source, match_target)))
    assert get_ranking(finder, source) == [(expected, 99)]
