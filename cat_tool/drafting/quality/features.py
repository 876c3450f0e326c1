"""A linear model of a draft's similarity to the final translation, before calibration."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cat_engine.drafts import Span
from cat_tool.core.languages import get_primary_language
from cat_tool.core.words import find_tokens

if TYPE_CHECKING:
    from cat_engine.coverage import TokenCoverage

_MAX_TOKEN_COUNT = 40
_MEDIUM_MEMORY_UNIT_COUNT = 2000
_LANGUAGES_WITH_CAPITALIZED_NOUNS = "de", "lb"


class QualityFeatures(NamedTuple):
    """The model inputs. Each `*_share` field is a fraction of source or draft characters or
    n-grams.
    """

    intercept: float
    literal_share: float  # numbers, placeholders, addresses and punctuation
    name_share: float  # copied capitalized words
    copied_unknown_share: float  # other copied words that the memory lacks
    copied_known_share: float
    known_bigram_share: float
    known_trigram_share: float
    low_confidence_share: float
    recent_word_share: float  # the draft's words that recent confirmations contain
    translated_brevity: float  # high for a short source whose words are known and translated
    log_length: float
    memory_size: float
    is_pretrained: float


# A ridge regression on dev sets. `python -m benchmarks.draft_quality --fit` fits them anew.
WEIGHTS = QualityFeatures(8, 19, 17, -7, 6, 12, 12, -14, 13, 43, 6, 4, 14)


class DraftEvidence(NamedTuple):
    text: str  # without tags
    low_confidence_spans: Sequence[Span]
    is_pretrained: bool  # its engine translates words that the memory lacks
    source_lang: str
    source_coverage: Sequence[TokenCoverage]
    recent_words: Collection[str]
    trained_unit_count: int


def extract_words(text: str) -> list[str]:
    return [token[0] for token in find_tokens(text.casefold()) if token[0][0].isalnum()]


def predict_quality(features: QualityFeatures) -> float:
    return math.sumprod(features, WEIGHTS)


def extract_features(evidence: DraftEvidence) -> QualityFeatures:
    coverage, draft_words = evidence.source_coverage, extract_words(evidence.text)
    token_count = max(len(coverage), 1)
    shares = _measure_source_shares(evidence, set(draft_words))
    untranslated_share = shares["copied_unknown"] + shares["copied_known"] + shares["guessed"]
    low_confidence_length = sum(end - start for start, end in evidence.low_confidence_spans)
    recent_length = sum(len(word) for word in draft_words if word in evidence.recent_words)
    unit_count = evidence.trained_unit_count
    return QualityFeatures(
        intercept=1,
        literal_share=shares["literal"],
        name_share=shares["name"],
        copied_unknown_share=shares["copied_unknown"],
        copied_known_share=shares["copied_known"],
        known_bigram_share=sum(length > 1 for _, length in coverage) / token_count,
        known_trigram_share=sum(length > 2 for _, length in coverage) / max(token_count - 1, 1),
        low_confidence_share=min(1, low_confidence_length / max(len(evidence.text), 1)),
        recent_word_share=recent_length / max(sum(map(len, draft_words)), 1),
        translated_brevity=(1 - untranslated_share) / math.sqrt(token_count),
        log_length=math.log(min(token_count, _MAX_TOKEN_COUNT)),
        memory_size=unit_count / (unit_count + _MEDIUM_MEMORY_UNIT_COUNT),
        is_pretrained=evidence.is_pretrained,
    )


def _measure_source_shares(evidence: DraftEvidence, draft_words: set[str]) -> dict[str, float]:
    """Return the fraction of the source characters of `evidence` in each token class."""
    classes = ("literal", "name", "copied_unknown", "copied_known", "guessed", "translated")
    shares = dict.fromkeys(classes, 0.0)
    coverage = evidence.source_coverage
    total_length = sum(len(token.text) for token, _ in coverage)
    capitalizes_nouns = (
        get_primary_language(evidence.source_lang) in _LANGUAGES_WITH_CAPITALIZED_NOUNS
    )
    for index, (token, phrase_length) in enumerate(coverage):
        word = token.text
        is_capital_expected = word.istitle() and (capitalizes_nouns or not index)
        if token.kind.is_literal or not word[0].isalnum():
            name = "literal"
        elif not draft_words.issuperset(extract_words(word)):
            name = "translated" if phrase_length or evidence.is_pretrained else "guessed"
        elif word != word.lower() and not is_capital_expected:
            name = "name"
        else:
            name = "copied_known" if phrase_length else "copied_unknown"
        shares[name] += len(word) / total_length
    if not (shares["translated"] or evidence.is_pretrained or evidence.trained_unit_count):
        # A copy of a heading in title case is not a list of names.
        shares["copied_unknown"], shares["name"] = shares["copied_unknown"] + shares["name"], 0
    return shares
