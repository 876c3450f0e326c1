"""Selects a fuzzy match or an MT draft, and withholds low-quality drafts."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cat_tool.core.meaning import DefectKind, find_meaning_defects
from cat_tool.core.separator_spaces import to_spaced_plain_text
from cat_tool.drafting.messages import DraftResult
from cat_tool.drafting.quality.calibration import QualityCalibration
from cat_tool.drafting.quality.features import (
    DraftEvidence,
    QualityFeatures,
    extract_features,
    extract_words,
    predict_quality,
)
from cat_tool.drafting.registry import get_factory, is_engine_origin
from cat_tool.drafting.settings import DEFAULT_MIN_MATCH_SCORE, EngineSelection
from cat_tool.tm.match_finder import MatchFinder
from cat_tool.tm.records import Match
from cat_tool.tm.scores import EXACT_SCORE, MIN_MATCH_SCORE, get_match_origin
from translations_db.memory.protocols import TranslationMemoryReader

if TYPE_CHECKING:
    from cat_tool.drafting.live_engine import LiveEngine

_DEFECT_PENALTY = 5
_MIN_MATCH_QUALITY = 50


def convert_match(match: Match) -> DraftResult:
    return DraftResult(match.adapted_target, get_match_origin(match.score), match.score)


def estimate_match_quality(score: int) -> int:
    """Return the expected quality of a match with `score`: 53 at 75%, 91 at 94%."""
    return min(max(2 * score - 97, _MIN_MATCH_QUALITY), score)


class DraftReviewer:
    """Estimates draft quality: the expected chrF against the final translation, 0 to 100.

    Not thread-safe.
    """

    def __init__(
        self,
        memory: TranslationMemoryReader,
        match_finder: MatchFinder,
        selection: EngineSelection,
        get_live_engine: Callable[[], LiveEngine],
    ) -> None:
        self._languages = memory.source_lang, memory.target_lang
        self._calibration = QualityCalibration(memory)
        self._match_finder = match_finder
        self._selection = selection
        self._get_live_engine = get_live_engine

    def review_draft(self, source: str, draft: DraftResult) -> DraftResult:
        """Return the MT `draft` with its quality, or a fuzzy match that needs less editing."""
        if not is_engine_origin(draft.origin):
            return draft
        match = self._match_finder.find_fuzzy_match(source, MIN_MATCH_SCORE)
        return self._compare_with_match(source, draft, match)

    def choose_text(self, source: str, draft: DraftResult) -> str:
        """Return the text that `review_draft` selects for `source` and `draft`.

        Quality is estimated only if `source` has a fuzzy match.
        """
        if not is_engine_origin(draft.origin):
            return draft.text
        match = self._match_finder.find_fuzzy_match(source, DEFAULT_MIN_MATCH_SCORE)
        return self._compare_with_match(source, draft, match).text if match else draft.text

    def extract_draft_features(self, source: str, draft: DraftResult) -> QualityFeatures:
        self._calibration.apply_memory_changes()
        live_engine = self._get_live_engine()
        evidence = DraftEvidence(
            to_spaced_plain_text(draft.text),
            draft.low_confidence_spans,
            _is_pretrained(draft.origin),
            self._languages[0],
            live_engine.engine.measure_coverage(to_spaced_plain_text(source)),
            self._calibration.recent_words,
            live_engine.build_record.unit_count,
        )
        return extract_features(evidence)

    def _compare_with_match(
        self, source: str, draft: DraftResult, match: Match | None
    ) -> DraftResult:
        features = self.extract_draft_features(source, draft)
        penalty = _DEFECT_PENALTY * len(self._find_defects(source, draft.text))
        raw_quality = round(predict_quality(features)) - penalty
        quality = raw_quality + round(self._calibration.get_offset(draft.origin))
        if not any(map(str.isalpha, to_spaced_plain_text(source))):
            quality = raw_quality = 100  # numbers and symbols need no translation
        elif match:
            match_quality = estimate_match_quality(match.score)
            if not penalty and _is_fuzzy_match_repair(draft.text, match):
                quality, raw_quality = max(quality, match_quality), max(raw_quality, match_quality)
            elif match_quality > quality and self._is_match_eligible(source, match):
                return convert_match(match)
        quality = min(max(quality, 0), 100)
        is_withheld = quality < self._selection.min_quality
        return replace(draft, quality=quality, raw_quality=raw_quality, is_withheld=is_withheld)

    def _is_match_eligible(self, source: str, match: Match) -> bool:
        """Return whether `match` may replace the MT draft of `source`.

        Return False if `min_match_score` is set, because an earlier stage applies that
        threshold.
        """
        return (
            self._selection.min_match_score is None
            and match.score >= DEFAULT_MIN_MATCH_SCORE
            and not match.has_outdated_numbers
            and DefectKind.NEGATION not in self._find_defects(source, match.adapted_target)
        )

    def _find_defects(self, source: str, target: str) -> list[DefectKind]:
        texts = to_spaced_plain_text(source), to_spaced_plain_text(target)
        return [defect.kind for defect in find_meaning_defects(*texts, *self._languages)]


def _is_fuzzy_match_repair(draft: str, match: Match) -> bool:
    """Return whether `draft` replaces about as many words of `match` as its score implies."""
    from rapidfuzz.distance import LCSseq

    draft_words, match_words = (
        extract_words(to_spaced_plain_text(text)) for text in (draft, match.adapted_target)
    )
    expected_edit_count = round(len(match_words) * (1 - match.score / EXACT_SCORE))
    common_count = LCSseq.similarity(draft_words, match_words)
    # The replacement can be longer: "pantalla" becomes "rodillo de alimentación".
    return (
        len(match_words) - common_count <= expected_edit_count + 1
        and len(draft_words) - common_count <= 2 * expected_edit_count + 1
    )


@cache
def _is_pretrained(engine_id: str) -> bool:
    return get_factory(engine_id).is_pretrained
