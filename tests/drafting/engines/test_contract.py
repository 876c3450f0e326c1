"""Contract tests for every registered engine. Unavailable engines are skipped."""

from concurrent.futures import CancelledError
from dataclasses import replace

import pytest

from cat_engine.drafts import Pair
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.errors import UserError
from cat_tool.drafting.engine_api import (
    AdaptiveEngine,
    Capability,
    EngineServices,
    LanguagePair,
    TranslationResult,
    WordTranslator,
)
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.registry import get_factory, is_engine_origin, list_engine_ids
from cat_tool.drafting.settings import EngineSelection, PipelineConfig, build_engine_settings
from cat_tool.services.training.model_installation import (
    add_dictionary,
    add_model,
    check_availability,
)

SOURCE = "Move the box now."


@pytest.fixture(params=[*filter(is_engine_origin, list_engine_ids()), "wordlist"])
def selection(request, example_plugin, tmp_path):
    factory, dictionary_path = get_factory(request.param), ""
    if factory.accepts_model:
        add_model(request.getfixturevalue("model_directory"), "en", "es")
    if factory.requires_dictionary:
        (tmp_path / "words.tsv").write_text("box\tcaja\n")
        dictionary_path = str(add_dictionary(tmp_path / "words.tsv", "en", "es"))
    selection = EngineSelection(request.param, dictionary_path=dictionary_path)
    try:
        check_availability(selection, "en", "es")
    except UserError as error:
        pytest.skip(str(error))
    return selection


@pytest.fixture
def pipeline(memory, selection):
    with TranslationPipeline(PipelineConfig(memory.directory, selection=selection)) as pipeline:
        yield pipeline


@pytest.fixture
def engine(pipeline, selection):
    factory = get_factory(selection.engine_id)
    services = EngineServices(
        memory_directory=pipeline.memory.directory,
        find_dictionary_entries=pipeline.builder.find_dictionary_entries,
        get_phrase_model=lambda: pipeline.engine_manager.get_live_engine().engine,
    )
    settings = build_engine_settings(factory, selection, LanguagePair("en", "es"))
    engine = factory.create_engine(settings, services)
    yield engine
    engine.release_resources()


def translate_source(engine, pipeline, source, cancellation=None, **fields):
    request = replace(pipeline.builder.build_request(source, is_small_memory=True), **fields)
    return engine.translate_segment(request, cancellation or CancellationToken())


def test_engine_implements_declared_capabilities(engine, pipeline):
    result = translate_source(engine, pipeline, SOURCE)
    assert isinstance(result, TranslationResult)
    assert result.text.strip() not in ("", SOURCE)
    assert bool(result.alignment) == (Capability.ALIGNMENT in engine.capabilities)
    for source_span, target_span in result.alignment:
        assert SOURCE[slice(*source_span)]
        assert result.text[slice(*target_span)]
    if Capability.PREFIX in engine.capabilities:
        completion = translate_source(engine, pipeline, SOURCE, target_prefix="Abra la ")
        assert completion.text.startswith("Abra la")
    if isinstance(engine, WordTranslator):
        assert len(engine.translate_words(["box", "zorbatin"])) == 2
    if isinstance(engine, AdaptiveEngine):
        for _ in range(2):
            engine.learn_units([Pair(1000, "Lift the box.", "Lift la cesta.")])
        for _ in range(2):
            engine.forget_units([1000])
        assert translate_source(engine, pipeline, SOURCE).text == result.text


def test_engine_handles_cancellation_and_special_characters(engine, pipeline):
    cancellation = CancellationToken()
    cancellation.cancel()
    with pytest.raises(CancelledError):
        translate_source(engine, pipeline, SOURCE, cancellation)
    for source in "?", "\0 \\ [ ^ $", "語 🙂 \u202e", "a\nb", SOURCE:
        assert isinstance(translate_source(engine, pipeline, source).text, str)


@pytest.mark.parametrize("sentence_count", [1, 40])
def test_draft_has_origin_tags_and_terms(memory, pipeline, selection, sentence_count):
    memory.upsert_term("box", "arca")
    draft = pipeline.draft_segment("Move the <1>box</1> now." + f" {SOURCE}" * (sentence_count - 1))
    assert (draft.origin, draft.score, pipeline.warning_message) == (selection.engine_id, None, "")
    assert draft.text.lower().count("arca") == sentence_count
    assert draft.text.index("<1>") < draft.text.index("</1>")


def test_completion_begins_with_prefix(pipeline):
    completion = pipeline.complete_prefix(SOURCE, "Mueva la ca", None, CancellationToken())
    assert completion.startswith("Mueva la ca")
