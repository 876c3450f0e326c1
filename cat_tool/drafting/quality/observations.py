"""The estimated and the observed quality of a draft, stored with the unit that corrected it."""

from collections import Counter
from collections.abc import Mapping

import msgspec
from msgspec import field

from cat_tool.core.languages import is_east_asian
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.registry import is_base_engine_origin
from translations_db.records.memory import UnitUpdate

_EXTRAS_KEY = "draft_quality"
_MAX_ORDER, _MAX_EAST_ASIAN_ORDER = 6, 3
_RECALL_WEIGHT = 4  # typing a missing word costs more than deleting a wrong one


class QualityObservation(msgspec.Struct, frozen=True):
    engine_id: str = field(name="engine")
    raw_quality: int = field(name="estimated")
    observed_quality: int = field(name="observed")


def measure_similarity(draft: str, target: str, language: str) -> float:
    """Return the character n-gram F-score (chrF) of tagged `draft` and `target`, 0 to 100.

    Importing sacrebleu would add too much latency to a confirmation.
    """
    texts = ["".join(strip_codes(text).split()) for text in (draft, target)]
    max_order = _MAX_EAST_ASIAN_ORDER if is_east_asian(language) else _MAX_ORDER
    orders = range(1, min(max_order, *map(len, texts)) + 1)
    precision = recall = 0.0
    for order in orders:
        draft_ngrams, target_ngrams = (
            Counter(text[start : start + order] for start in range(len(text) - order + 1))
            for text in texts
        )
        common_count = (draft_ngrams & target_ngrams).total()
        precision += common_count / draft_ngrams.total() / len(orders)
        recall += common_count / target_ngrams.total() / len(orders)
    denominator = _RECALL_WEIGHT * precision + recall
    return 100 * (1 + _RECALL_WEIGHT) * precision * recall / denominator if denominator else 0


def add_draft_feedback(update: UnitUpdate, draft: DraftResult, language: str) -> UnitUpdate:
    """Return `update` with the adaptation and calibration data of the corrected `draft`."""
    if is_base_engine_origin(draft.origin):
        update = update._replace(draft=draft.text)
    if update.target is None or draft.raw_quality is msgspec.UNSET:
        return update
    observed_quality = round(measure_similarity(draft.text, update.target, language))
    observation = QualityObservation(draft.origin, draft.raw_quality, observed_quality)
    return update._replace(extras={_EXTRAS_KEY: msgspec.to_builtins(observation)})


def read_observation(extras: Mapping[str, object] | None) -> QualityObservation | None:
    try:
        return msgspec.convert((extras or {}).get(_EXTRAS_KEY), QualityObservation)
    except msgspec.ValidationError:
        return None
