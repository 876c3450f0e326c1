"""Propagation of corrections to other word forms. The synthetic text is LLM-generated."""

import shutil
from itertools import product

import pytest

from cat_engine.drafts import DecoderConstraints, Pair, PhraseConstraint
from cat_engine.engine import Engine
from cat_engine.training import build
from cat_tool.drafting.form_dictionary import HunspellForms

MASCULINE = "computer:equipo file:archivo disk:disco user:usuario record:registro port:puerto"
MASCULINE += " field:campo document:documento driver:conductor monitor:monitor server:servidor"
FEMININE = "printer:impresora window:ventana folder:carpeta table:tabla key:tecla list:lista"
FEMININE += " page:página cell:celda calculator:calculadora"
VERBS = {"Check": "Revise", "Remove": "Quite", "Select": "Elija", "Move": "Mueva"}
ADJECTIVES = {"old": "antigu", "new": "nuev", "empty": "vací", "hidden": "ocult"}
GLOSSES = {
    "the": "el",
    "old": "viejo",
    "computer": "ordenador",
    "computers": "ordenadores",
    "file": "lima",
    "files": "limas",
    "filed": "archivado",
}
CORRECTION = Pair(10**6, "Check the computer.", "Revise la computadora.")


def generate_sentences():
    for nouns, vowel, articles in (MASCULINE, "o", ("el", "los")), (FEMININE, "a", ("la", "las")):
        for entry, verb, is_plural in product(nouns.split(), VERBS, (False, True)):
            noun, target = entry.split(":")
            suffix = "s" * is_plural
            target += "e" * (is_plural and target.endswith("r")) + suffix
            start = f"{VERBS[verb]} {articles[is_plural]} {target}"
            yield f"{verb} the {noun}{suffix}.", f"{start}."
            for adjective, stem in ADJECTIVES.items():
                yield f"{verb} the {adjective} {noun}{suffix}.", f"{start} {stem}{vowel}{suffix}."


@pytest.fixture(scope="module")
def trained_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inflection") / "engine"
    # Without enough other text, the few nouns would be as frequent as function words.
    filler = [(" ".join(["and so on ,"] * 25), " ".join(["y tal y ,"] * 25))] * 700
    sentences = [*generate_sentences(), *generate_sentences(), *filler]
    build([Pair(index, *texts) for index, texts in enumerate(sentences)], directory, "en", "es")
    return directory


@pytest.fixture(scope="module")
def spanish_forms():
    forms = HunspellForms("es")
    if not forms.is_available:
        pytest.skip("no Spanish Hunspell dictionary is installed")
    return forms


@pytest.fixture
def engine(trained_directory, spanish_forms):
    return Engine(trained_directory, form_dictionary=spanish_forms)


@pytest.fixture
def empty_engine(tmp_path, spanish_forms):
    build([], tmp_path / "empty", "en", "es")
    return Engine(tmp_path / "empty", GLOSSES, spanish_forms)


def translate_base_draft(engine, source, base_draft):
    return engine.translate(source, DecoderConstraints(base_draft=base_draft)).text


@pytest.mark.parametrize(
    ("source", "target", "later_source", "expected"),
    [
        (*CORRECTION[1:3], "Move the old computers.", "Mueva las computadoras antiguas."),
        (
            "Check the printers.",
            "Revise los aparatos.",
            "Move the new printer.",
            "Mueva el aparato nuevo.",
        ),
        ("Check the disk.", "Revise el lector.", "Move the disks.", "Mueva los lectores."),
        ("Check the disk.", "Revise el almacén.", "Move the disks.", "Mueva los almacenes."),
    ],
)
def test_correction_propagates_to_other_grammatical_number(
    engine, source, target, later_source, expected
):
    engine.learn(Pair(CORRECTION.id, source, target))
    assert engine.translate(later_source).text == expected


def test_inflected_correction_applies_to_base_draft(engine):
    engine.learn(CORRECTION)
    draft = translate_base_draft(engine, "Move the old computers.", "Mueva los equipos antiguos.")
    assert draft == "Mueva las computadoras antiguas."


def test_alignment_is_updated_for_substituted_words(engine):
    engine.learn(CORRECTION)
    source = "Move the old computers."
    text, alignment, *_ = engine.translate(source)
    pairs = {source[slice(*point.source)]: text[slice(*point.target)] for point in alignment}
    assert (pairs["computers"], pairs["old"]) == ("computadoras", "antiguas")


def test_forget_restores_other_inflected_forms(engine):
    before = engine.translate("Move the old computers.")
    engine.learn(CORRECTION)
    assert engine.translate("Move the old computers.") != before
    engine.forget(CORRECTION.id)
    assert engine.translate("Move the old computers.") == before


def test_inflected_correction_persists_in_checkpoint(trained_directory, tmp_path):
    directory = shutil.copytree(trained_directory, tmp_path / "copy")
    engine = Engine(directory)
    engine.learn(CORRECTION)
    engine.checkpoint(1)
    assert "computadoras" in Engine(directory).translate("Move the computers.").text


def test_latest_correction_overrides_earlier_inflected_form(engine):
    engine.learn(CORRECTION)
    engine.learn(Pair(CORRECTION.id + 1, "Move the computers.", "Mueva los aparatos."))
    assert "aparato." in engine.translate("Select the computer.").text


def test_confirmed_inflected_form_remains_learned_term(engine):
    engine.learn(CORRECTION)
    engine.learn(Pair(CORRECTION.id + 1, "Move the computers.", "Mueva las computadoras."))
    assert engine.find_learned_terms("computers") == [PhraseConstraint((0, 9), "computadoras")]


def test_termbase_overrides_inflected_correction(engine):
    engine.learn(CORRECTION)
    constraints = DecoderConstraints([PhraseConstraint((9, 18), "terminales")])
    assert "terminales" in engine.translate("Move the computers.", constraints).text


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("Mueva ", "Mueva las computadoras antiguas."),
        ("Mueva las compu", "Mueva las computadoras antiguas."),
    ],
)
def test_completion_uses_inflected_correction(engine, prefix, expected):
    engine.learn(CORRECTION)
    assert engine.complete("Move the old computers.", prefix).text == expected


def test_completion_preserves_prefix_with_gender_mismatch(engine):
    engine.learn(CORRECTION)
    assert engine.complete("Move the computers.", "Mueva los ").text.startswith("Mueva los comp")


def test_unvalidated_form_is_marked(engine):
    engine.learn(Pair(CORRECTION.id, "Check the disk.", "Revise el quelmador."))
    draft = engine.translate("Move the disks.")
    assert "quelmadores" in [draft.text[slice(*span)] for span in draft.low_confidence_spans]


def test_invalid_form_is_never_generated(engine):
    engine.learn(Pair(CORRECTION.id, "Check the disk.", "Revise el quizá."))
    assert "quizáes" not in engine.translate("Move the disks.").text
    engine.learn(Pair(CORRECTION.id, "Check the disk.", "Revise el siempre."))
    assert engine.translate("Move the disks.").text == "Mueva los discos."


def test_substitution_in_rewritten_sentence_propagates_to_inflected_forms(engine):
    engine.learn(
        Pair(CORRECTION.id, "Check the new folder.", "Y tal, elija la bandeja nueva, y tal.")
    )
    assert "bandejas" in engine.translate("Move the folders.").text


@pytest.mark.parametrize(
    ("unit", "source", "base_draft", "expected"),
    [
        (
            Pair(
                1, "Connect the computer.", "Conecte la computadora.", draft="Conecte el ordenador."
            ),
            "The old computers",
            "Los ordenadores viejos",
            "Las computadoras viejas",
        ),
        (
            Pair(1, "The old computer", "La computadora antigua", draft="El ordenador viejo"),
            "The old computers",
            "Los ordenadores viejos",
            "Las computadoras antiguas",
        ),
        (
            Pair(1, "Open the file.", "Abra el archivo.", draft="Abra la lima."),
            "Delete the files.",
            "Borre las limas.",
            "Borre los archivos.",
        ),
        (
            Pair(1, "Open the file.", "Abra la ficha.", draft="Abra la lima."),
            "It was filed.",
            "Fue archivado.",
            "Fue archivado.",
        ),
    ],
)
def test_empty_memory_inflects_base_draft(empty_engine, unit, source, base_draft, expected):
    empty_engine.learn(unit)
    assert translate_base_draft(empty_engine, source, base_draft) == expected
