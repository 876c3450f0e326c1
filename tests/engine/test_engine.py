"""Tests of the public `Engine` API on a small synthetic memory, written by a language model."""

import gc
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cat_engine.drafts import DecoderConstraints, EngineError, Pair, PhraseConstraint
from cat_engine.engine import Engine
from cat_engine.training import build
from cat_engine.tuning.tuner import select_dev_indexes, tune_weights
from cat_engine.weights import load_default_weights

VERBS = {"Install": "Instale", "Remove": "Quite", "Check": "Revise", "Update": "Actualice"}
NOUNS = {"driver": "conductor", "scanner": "escáner", "cable": "cable", "button": "botón"}
TIMES = {"now": "ahora", "today": "hoy", "later": "después", "in 10 seconds": "en 10 segundos"}
SENTENCES = [
    (f"{verb} the {noun} {time}.", f"{VERBS[verb]} el {NOUNS[noun]} {TIMES[time]}.")
    for verb, noun, time in product(VERBS, NOUNS, TIMES)
]
UNITS = [Pair(number, *texts) for number, texts in enumerate(SENTENCES * 30)]
CORRECTION = Pair(9000, "Install the driver now.", "Instale el controlador ahora.")


@pytest.fixture(scope="module")
def trained_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("engine") / "built"
    build(UNITS, directory, "en", "es")
    return directory


@pytest.fixture
def model_directory(trained_directory, tmp_path):
    return shutil.copytree(trained_directory, tmp_path / "copy")


@pytest.fixture(scope="module")
def engine(trained_directory):
    return Engine(trained_directory)


def test_translate_copies_numbers(engine):
    draft = engine.translate("Check the cable in 15 seconds.")
    assert draft.text == "Revise el cable en 15 segundos."


@pytest.mark.parametrize(
    "literal", ["%s", "{name}", "/etc/a.conf", "https://a.example/b", "Zorblax"]
)
def test_translate_copies_literals_and_unknown_words(engine, literal):
    assert literal in engine.translate(f"Remove the {literal} today.").text


def test_translate_covers_source_over_length_limit(engine):
    assert engine.translate("Check the scanner now. " * 90).text.count("escáner") == 90


def test_learn_overrides_corpus_counts_until_forget(model_directory):
    engine = Engine(model_directory)
    before = engine.translate("Remove the driver later.")
    engine.learn(CORRECTION)
    assert engine.translate("Remove the driver later.").text == "Quite el controlador después."
    engine.forget(CORRECTION.id)
    assert engine.translate("Remove the driver later.") == before


def test_correction_persists_after_reload_and_retraining(model_directory, tmp_path):
    engine = Engine(model_directory)
    engine.learn(CORRECTION)
    engine.checkpoint(7)
    build(UNITS, tmp_path / "again", "en", "es", lessons=[CORRECTION], revision=7)
    for reopened in (Engine(model_directory), Engine(tmp_path / "again")):
        assert reopened.revision == 7
        assert "controlador" in reopened.translate("Remove the driver later.").text


def test_empty_model_learns_from_first_unit(tmp_path):
    build([], tmp_path / "empty", "en", "es")
    engine = Engine(tmp_path / "empty")
    engine.learn(Pair(1, "Wait 10 seconds.", "Espere 10 segundos."))
    assert engine.translate("Wait 15 seconds.").text == "Espere 15 segundos."


def test_forget_excludes_training_units(model_directory):
    engine = Engine(model_directory)
    for unit in UNITS:
        if "driver" in unit.source:
            engine.forget(unit.id)
    assert "conductor" not in engine.translate("Remove the driver later.").text


def test_translate_enforces_term_constraint(engine):
    constraints = DecoderConstraints(terms=[PhraseConstraint((10, 17), "lector ScanPro")])
    assert (
        engine.translate("Check the scanner now.", constraints).text
        == "Revise el lector ScanPro ahora."
    )


def test_complete_extends_partial_word(engine):
    assert (
        engine.complete("Check the scanner now.", "Revise el es").text == "Revise el escáner ahora."
    )


fragments = st.sampled_from(
    [*VERBS, *NOUNS, *NOUNS.values(), " ", " ", "1", "%s", "\n", "İ", "字", "?"]
)


@given(st.lists(fragments).map("".join), st.lists(fragments).map("".join) | st.text(max_size=20))
def test_complete_preserves_prefix(engine, source, prefix):
    assert engine.complete(source, prefix).text.startswith(prefix)


def test_build_is_deterministic(trained_directory, tmp_path):
    build(UNITS, tmp_path / "again", "en", "es")
    assert (tmp_path / "again/model.bin").read_bytes() == (
        trained_directory / "model.bin"
    ).read_bytes()


def test_engine_rejects_corrupt_model(model_directory):
    data = bytearray((model_directory / "model.bin").read_bytes())
    data[len(data) // 2] ^= 1
    (model_directory / "model.bin").write_bytes(data)
    with pytest.raises(EngineError, match="corrupt"):
        Engine(model_directory)


def test_tune_weights_keeps_constraint_weights(tmp_path):
    units_without_articles = [
        unit._replace(target=unit.target.replace(" el ", " ")) for unit in UNITS[:640]
    ]
    build([*UNITS, *units_without_articles], tmp_path / "both", "en", "es")
    tuned = tune_weights(tmp_path / "both", units_without_articles[:200])
    assert tuned != load_default_weights()
    assert tuned["learned_term_ignored"] == load_default_weights()["learned_term_ignored"]


def test_select_dev_indexes_applies_size_limits():
    assert not select_dev_indexes(200)
    assert len(select_dev_indexes(259_000)) == 1500


def test_learn_applies_correction_from_rewritten_sentence(model_directory):
    engine = Engine(model_directory)
    engine.learn(Pair(9000, "Install the driver now.", "Ahora mismo instale el controlador."))
    assert "controlador" in engine.translate("Remove the driver today.").text


def test_learn_ignores_corrections_in_truncated_translation(model_directory):
    engine = Engine(model_directory)
    source = (
        "Update the scanner today, remove the button later, install the cable, check the driver."
    )
    engine.learn(Pair(9000, source, "Actualice el escáner hoy y el etcétera."))
    for source, target in SENTENCES:
        assert engine.translate(source).text == target


def test_learn_keeps_mixed_case_with_combining_accent(model_directory):
    engine = Engine(model_directory)
    engine.learn(CORRECTION._replace(target="Instale el eMo\u0301dem ahora."))
    assert engine.translate("Remove the driver later.").text == "Quite el eMódem después."


def test_learn_normalizes_combining_accents(model_directory):
    engine = Engine(model_directory)
    engine.learn(Pair(9000, "Check the button now.", "Revise el boto\u0301n ahora."))
    assert engine.translate("Remove the button today.").text == "Quite el botón hoy."


@pytest.fixture
def empty_engine(tmp_path):
    build((), tmp_path / "empty", "en", "de")
    return Engine(tmp_path / "empty")


@pytest.mark.parametrize(
    ("source", "base_draft"),
    [
        ("You will need to install the files.", "Sie müssen die Dateien installieren."),
        ("Installation Media", "Medien für die Installation"),
        ("Note that it takes 5 minutes.", "Beachten Sie, dass es 5 Minuten lang dauert."),
        ("Open the on-line help (F1).", "Öffnen Sie die Online-Hilfe (F1)."),
    ],
)
def test_empty_model_reproduces_base_draft(empty_engine, source, base_draft):
    assert (
        empty_engine.translate(source, DecoderConstraints(base_draft=base_draft)).text == base_draft
    )


def test_base_draft_correction_persists_and_changes_only_term(empty_engine):
    base_draft = "Öffnen Sie jetzt den Ordner."
    empty_engine.learn(
        Pair(1, "Now open the folder.", "Öffnen Sie jetzt den Hefter.", draft=base_draft)
    )
    for number in range(2, 40):
        empty_engine.learn(Pair(number, f"Step {number}", f"Schritt {number}"))
    constraints = DecoderConstraints(base_draft="Dieser Ordner ist noch leer.", base_draft_weight=2)
    assert empty_engine.translate("This folder is still empty.", constraints).text == (
        "Dieser Hefter ist noch leer."
    )


def test_engine_loads_concurrently(trained_directory):
    def release_gil(*_):
        time.sleep(0.0001)

    def load_at_stack_depth(depth):
        return load_at_stack_depth(depth - 1) if depth else Engine(trained_directory).version

    thresholds = gc.get_threshold()
    gc.callbacks.append(release_gil)
    gc.set_threshold(10, 1000, 1000)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert len(set(pool.map(load_at_stack_depth, range(8)))) == 1
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(release_gil)


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_completion_omits_words_of_forgotten_units(tmp_path, is_confirmed):
    unit = Pair(9000, "Check the customer now.", "Revise el Zorblaxia ahora.")
    units, confirmed_units = (UNITS, [unit]) if is_confirmed else ([*UNITS, unit], [])
    build(units, tmp_path / "model", "en", "es", lessons=confirmed_units)
    engine, request = Engine(tmp_path / "model"), ("Check the cable now.", "Revise el Zor")
    assert "Zorblaxia" in engine.complete(*request).text
    engine.forget(unit.id)
    assert "blaxia" not in engine.complete(*request).text
    engine.checkpoint(1)
    assert "blaxia" not in Engine(tmp_path / "model").complete(*request).text
