"""Minimum-Bayes-risk selection among the adaptations of a base engine's n-best list.

Every candidate is an output of the phrase-based search, so terms and corrections apply to each.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import regex
from rapidfuzz.distance import Levenshtein

from cat_engine.text.scripts import UNSPACED_SCRIPTS
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.meaning import find_meaning_defects
from cat_tool.drafting.engine_api import BaseDraft, MTEngine, TranslationRequest, TranslationResult
from cat_tool.drafting.postprocessing import postprocess_result

# Costs per word edit; one rank in the n-best list costs 1.
_CONSENSUS_WEIGHT = 0.9  # to the other candidates, on average
_MEMORY_WEIGHT = 1.3  # to the phrase-based engine's own draft

_WORD = regex.compile(rf"[{UNSPACED_SCRIPTS}]|[^\s{UNSPACED_SCRIPTS}]+")


def select_adaptation(
    adapter: MTEngine,
    request: TranslationRequest,
    base_drafts: Sequence[BaseDraft],
    cancellation: CancellationToken,
    *,
    is_small_memory: bool,
) -> TranslationResult:
    """Adapt each of `base_drafts`, which are sorted best first, and return the best result.

    Rank by meaning defect count, then by cost. If `is_small_memory`, the cost is the index in
    `base_drafts`, because the draft of a small memory mostly copies the source.
    """
    candidates = [
        postprocess_result(
            request, adapter.translate_segment(replace(request, base_draft=draft), cancellation)
        )
        for draft in base_drafts
    ]
    texts = [candidate.text for candidate in candidates]
    costs: Sequence[float] = range(len(texts))
    if not is_small_memory:
        memory_draft = adapter.translate_segment(replace(request, base_draft=None), cancellation)
        costs = compute_costs(texts, memory_draft.text)
    # A defect of the base draft counts too: the search removes it at the expense of other words.
    defect_counts = [
        _count_defects(request, text) + _count_defects(request, draft.text)
        for text, draft in zip(texts, base_drafts, strict=True)
    ]
    return candidates[min(range(len(texts)), key=lambda rank: (defect_counts[rank], costs[rank]))]


def _count_defects(request: TranslationRequest, text: str) -> int:
    return len(find_meaning_defects(request.source, text, *request.language_pair))


def compute_costs(texts: Sequence[str], memory_draft: str) -> list[float]:
    """Return the cost of each of `texts`, which are in n-best order.

    The cost combines the rank with the word edit distances to `texts` and to `memory_draft`.
    """
    word_lists, memory_words = list(map(_WORD.findall, texts)), _WORD.findall(memory_draft)
    return [
        rank
        + _CONSENSUS_WEIGHT * fmean(Levenshtein.distance(words, other) for other in word_lists)
        + _MEMORY_WEIGHT * Levenshtein.distance(words, memory_words)
        for rank, words in enumerate(word_lists)
    ]
