"""Beam search and batched decoding, on a tiny model with random weights."""

from copy import replace

import pytest

from cat_tool.core.cancellation import CancellationToken
from cat_tool.drafting.batch import draft_segments
from cat_tool.drafting.engine_api import LanguagePair, TranslationRequest
from cat_tool.drafting.engines.ctranslate2.models import find_model
from cat_tool.drafting.engines.ctranslate2.translator import NeuralEngine
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.settings import EngineSelection, PipelineConfig
from cat_tool.services.training.model_installation import add_model

SOURCES = ["Open the cover, open the cover.", "Open cover.", "Open the cover. Open cover."]


@pytest.fixture
def model(model_directory):
    return find_model(str(add_model(model_directory, "en", "es")), "en", "es")


def translate_source(engine, source, **fields):
    request = TranslationRequest(source=source, language_pair=LanguagePair("en", "es"), **fields)
    return engine.translate_segment(request, CancellationToken())


def test_draft_has_nbest_list_and_completion_continues_it(model):
    engine = NeuralEngine(model)
    result = translate_source(engine, SOURCES[0])
    assert len(result.alternatives) == 3
    completion = translate_source(engine, SOURCES[0], target_prefix=result.text[:2])
    assert (completion.text, completion.alternatives) == (result.text, ())


def test_prefetched_drafts_equal_greedy_drafts(model):
    greedy_engine, engine = NeuralEngine(replace(model, beam_size=1)), NeuralEngine(model)
    expected = [translate_source(greedy_engine, source).text for source in SOURCES]
    engine.prefetch_translations([*SOURCES, "", "cover " * 600], CancellationToken())
    results = [translate_source(engine, source) for source in SOURCES]
    assert [result.text for result in results] == expected
    assert not any(result.alternatives for result in results)


def test_document_is_prefetched_without_exact_matches(model_directory, create_memory, monkeypatch):
    add_model(model_directory, "en", "es")
    batches, prefetch_translations = [], NeuralEngine.prefetch_translations

    def record_batch(engine, sources, cancellation):
        batches.append(sources)
        prefetch_translations(engine, sources, cancellation)

    monkeypatch.setattr(NeuralEngine, "prefetch_translations", record_batch)
    memory = create_memory("m", [("Yes.", "Sí.")])
    segments = [("Open <1>the cover</1>.", None), ("Yes.", None), ("Open cover.", None)]
    config = PipelineConfig(memory.directory, selection=EngineSelection("neural"))
    with TranslationPipeline(config) as pipeline:
        drafts = list(draft_segments(pipeline, segments))
        assert not pipeline.warning_message
    assert batches == [["Open the cover.", "Open cover."]]
    assert [draft.text == "Sí." for draft in drafts] == [False, True, False]
