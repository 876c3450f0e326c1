"""Selection among the adaptations of an n-best list, by the real phrase-based engine."""

import pytest

from cat_tool.core.cancellation import CancellationToken
from cat_tool.drafting.engine_api import BaseDraft
from cat_tool.drafting.engines.phrase_based import PhraseBasedEngine
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.reranking import compute_costs, select_adaptation
from cat_tool.drafting.settings import PipelineConfig


def select_text(memory, source, nbest_list):
    with TranslationPipeline(PipelineConfig(memory.directory)) as pipeline:
        adapter = PhraseBasedEngine(lambda: pipeline.engine_manager.get_live_engine().engine)
        request = pipeline.builder.build_request(source, is_small_memory=False)
        base_drafts = [BaseDraft(text, 5) for text in nbest_list]
        return select_adaptation(
            adapter, request, base_drafts, CancellationToken(), is_small_memory=True
        ).text


def test_empty_memory_keeps_best_hypothesis(create_memory):
    nbest_list = ["Abra la tapa.", "Abra la cover.", "Open la cover."]
    assert select_text(create_memory("m"), "Open the cover.", nbest_list) == "Abra la tapa."


def test_hypothesis_with_added_negation_is_rejected(create_memory):
    nbest_list = ["Nunca abra la tapa.", "Abra la tapa."]
    assert select_text(create_memory("m"), "Open the cover.", nbest_list) == "Abra la tapa."


def test_selected_hypothesis_satisfies_term_constraints(create_memory):
    memory = create_memory("m")
    memory.upsert_term("cover", "cubierta")
    nbest_list = ["Nunca abra la tapa.", "Abra la tapa."]
    assert select_text(memory, "Open the cover.", nbest_list) == "Abra la cubierta."


@pytest.mark.parametrize(
    ("texts", "memory_draft", "expected_index"),
    [
        (["Abra la tapa.", "Abra la cubierta."], "Abrir la cubierta.", 1),
        (["Abra la tapa.", "Abra la cubierta."], "Abrir la funda.", 0),
        (["Abra la tapa.", "Abra la funda.", "Abra la cubierta."], "Abra la cubierta.", 0),
        (["蓋を開けます。", "扉を開けます。"], "扉を開く。", 1),
    ],
)
def test_memory_draft_similarity_offsets_cost_of_one_rank(texts, memory_draft, expected_index):
    costs = compute_costs(texts, memory_draft)
    assert costs.index(min(costs)) == expected_index
