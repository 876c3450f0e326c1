"""Adaptation of base drafts with a memory too small to align them. The text is LLM-generated."""

import pytest

from cat_engine.drafts import DecoderConstraints, Pair
from cat_engine.engine import Engine
from cat_engine.training import build

WORD_TRANSLATIONS = {
    "account": "cuenta",
    "compressed": "comprimido",
    "file": "lima",
    "new": "nuevo",
    "old": "viejo",
    "printer": "impresora",
    "the": "el",
    "user": "usuario",
    "while": "mientras",
}


@pytest.fixture
def create_engine(tmp_path):
    def build_engine(units=(), adaptation_units=()):
        build(
            units,
            tmp_path / "engine",
            "en",
            "es",
            lessons=adaptation_units,
            glosses=WORD_TRANSLATIONS,
        )
        return Engine(tmp_path / "engine", WORD_TRANSLATIONS)

    return build_engine


@pytest.fixture
def empty_engine(create_engine):
    return create_engine()


@pytest.mark.parametrize("is_retrained", [False, True])
def test_correction_replaces_aligned_word_despite_reordering(create_engine, is_retrained):
    unit = Pair(1, "Open the new file.", "Abra la carpeta nueva.", draft="Abra la lima nueva.")
    engine = create_engine(adaptation_units=[unit] if is_retrained else [])
    if not is_retrained:
        engine.learn(unit)
    constraints = DecoderConstraints(base_draft="Borre la lima vieja ahora.")
    assert (
        engine.translate("Delete the old file now.", constraints).text
        == "Borre la carpeta vieja ahora."
    )


@pytest.mark.parametrize(
    ("source", "base_draft"),
    [
        ("The creation of an account takes time.", "La creación de una cuenta lleva tiempo."),
        ("Ask before creating the account.", "Pregunte antes de crear la cuenta."),
        ("Name of the account", "Nombre de la cuenta"),
    ],
)
def test_learned_term_preserves_base_draft_function_words(empty_engine, source, base_draft):
    first_draft = "Elija la cuenta de usuario que ejecuta el trabajo."
    corrected = first_draft.replace("cuenta", "credencial")
    empty_engine.learn(
        Pair(1, "Choose the user account that runs the job.", corrected, draft=first_draft)
    )
    draft = empty_engine.translate(source, DecoderConstraints(base_draft=base_draft))
    assert draft.text == base_draft.replace("cuenta", "credencial")


def test_term_is_learned_despite_agreement_changes(empty_engine):
    source, base_draft = (
        "It is stored in a compressed file.",
        "Está almacenada en una lima comprimida.",
    )
    empty_engine.learn(
        Pair(1, source, "Está almacenado en un archivo comprimido.", draft=base_draft)
    )
    assert (
        empty_engine.translate("Which file?", DecoderConstraints(base_draft="¿Qué lima?")).text
        == "¿Qué archivo?"
    )


def test_learned_term_replaces_only_its_article(empty_engine):
    for number, (verb, word) in enumerate(
        [("Open", "Abre"), ("Copy", "Copia"), ("Save", "Guarda")]
    ):
        empty_engine.learn(
            Pair(number, f"{verb} the file.", f"{word} el archivo.", draft=f"{word} la lima.")
        )
    constraints = DecoderConstraints(base_draft="La impresora imprime la lima.")
    draft = empty_engine.translate("The printer prints the file.", constraints)
    assert draft.text == "La impresora imprime el archivo."


def test_dictionary_prior_enables_fuzzy_match_repair(create_engine):
    source = "Do not turn off the computer while the driver is being installed."
    engine = create_engine(
        [Pair(1, source, "No apague el equipo mientras se instala el controlador.")]
    )
    constraints = DecoderConstraints(
        base_draft="No gira de la impresora mientras la motor está siendo instalada."
    )
    draft = engine.translate(source.replace("computer", "printer"), constraints)
    assert draft.text.endswith(" impresora mientras se instala el controlador.")
