"""Tests of the polarity guard, on a memory whose most frequent phrases change polarity."""

import pytest

from cat_engine.drafts import DecoderConstraints, Pair
from cat_engine.engine import Engine
from cat_engine.training import build

TEXTS = [
    *[("There is no support for this format.", "No hay soporte para este formato.")] * 30,
    *[("There is support for this device.", "No hay soporte para este dispositivo.")] * 10,
    ("There is a cable.", "Hay un cable."),
    *[("Do not open the valve.", "Abra la válvula.")] * 3,
    *[("Open the cover.", "Abra la tapa.")] * 5,
    *[("Do not close the door.", "No cierre la puerta.")] * 2,
    *[("Not now.", "No ahora."), ("Not today.", "No hoy."), ("Now.", "Ahora.")] * 10,
    *[("Close the door.", "Cierre la puerta.")] * 2,
    *[("Unable to open the cover.", "No se puede abrir la tapa.")] * 5,
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    directory = tmp_path_factory.mktemp("polarity") / "model"
    build([Pair(index, *texts) for index, texts in enumerate(TEXTS)], directory, "en", "es")
    return Engine(directory)


def test_translate_adds_no_negation(engine):
    assert engine.translate("There is support for this device.").text.startswith("Hay soporte")


def test_translate_keeps_negation(engine):
    assert engine.translate("Do not open the valve.").text == "No abra la válvula."


def test_translate_restores_negation_missing_from_base_draft(engine):
    constraints = DecoderConstraints(base_draft="Cierre la puerta.", base_draft_weight=5)
    assert engine.translate("Do not close the door.", constraints).text == "No cierre la puerta."


def test_translate_negates_implicit_negation(engine):
    assert engine.translate("Unable to open the door.").text == "No se puede abrir la puerta."


def test_complete_adds_no_negation_unless_typed(engine):
    source = "There is support for this device."
    assert engine.complete(source, "").text.startswith("Hay soporte")
    assert engine.complete(source, "No ").text == "No hay soporte para este dispositivo."
