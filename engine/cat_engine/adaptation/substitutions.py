"""Detection of one-word substitutions in a translation that differs greatly from its draft.

The diff of a rewritten sentence does not identify substitutions, and the aligner has no counts
for
a new word pair. A target word with low translation probability for all source words is therefore
aligned to a nearby source word whose usual translation is absent. Candidates are ranked by the
language model score of that translation at the target word's position.
"""

from collections.abc import Iterator

import numpy as np

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.adaptation.corrections import FEW_EDITS_THRESHOLD, Replacement, is_truncated
from cat_engine.alignment.unaligned_words import get_alignment_matrix, set_alignment
from cat_engine.lm.kneser_ney import HISTORY_LENGTH, NO_WORD, score_next_word
from cat_engine.text.corpus import UNALIGNED
from cat_engine.text.tokens import TokenKind
from cat_engine.text.vocabulary import BEGIN, END, SOURCE, TARGET
from cat_engine.text.word_forms import differs_only_in_ending

MAX_NOVEL_STRENGTH = 0.01  # of a target word that no source word explains
MAX_ORPHAN_STRENGTH = 0.1  # of a source word that no target word translates
MIN_SOURCE_CONTENT, MIN_TARGET_CONTENT = 0.25, 0.45
MIN_TRANSLATION_COUNT = 5
USUAL_TRANSLATION_COUNT = 3
MAX_DISTANCE = 3  # source words from the alignment points of the adjacent target words
DISTANCE_PENALTY = 1.0  # all scores are in nats
ALIGNMENT_BONUS = 1.5
MIN_SCORE = -1.0
MIN_COMPOUND_PART_LENGTH = 4


def align_substitutions(
    model: AdaptiveModel,
    draft: np.ndarray,
    replacements: list[Replacement],
    source: np.ndarray,
    target: np.ndarray,
    strength: np.ndarray,
) -> list[int]:
    """Realign each substituted `target` word one-to-one, in place; return the `source`
    positions.

    `strength[i, j]` is the lexical translation probability of `source[i]` and `target[j]`.
    """
    features = model.vocabulary.word_features
    source_features, target_features = features[source["word"]], features[target["word"]]
    is_novel = (
        (strength.max(axis=0) < MAX_NOVEL_STRENGTH)
        & (target_features["content"][:, TARGET] >= MIN_TARGET_CONTENT)
        & (target_features["kind"] == TokenKind.WORD)
        & ~np.isin(target["word"], draft["word"])
    )
    # New words with at most one word between them may be one term: "rodillo de arrastre".
    is_isolated = is_novel & (np.convolve(is_novel, np.ones(5))[2:-2] == 1)
    if not is_isolated.any() or is_truncated(draft, target, features):
        return []
    is_orphan = (
        (strength.max(axis=1) < MAX_ORPHAN_STRENGTH)
        & (source_features["content"][:, SOURCE] >= MIN_SOURCE_CONTENT)
        & (source_features["kind"] == TokenKind.WORD)
    )
    is_candidate = np.outer(is_orphan, is_isolated)
    for replacement in replacements:
        if replacement.unchanged_ratio >= FEW_EDITS_THRESHOLD.unchanged_ratio:
            # The diff is reliable here. Several old words may be one term, which stays whole.
            is_replaced = np.isin(np.arange(len(source)), replacement.source)[:, None]
            is_candidate[:, replacement.new_span] &= is_replaced & (len(replacement.old_words) == 1)
    alignment = get_alignment_matrix(source, target)
    candidates = [
        (score + ALIGNMENT_BONUS * alignment[i, j], i, j)
        for j in np.flatnonzero(is_isolated).tolist()
        for i, score in _score_sources(model, source, target, j, is_candidate[:, j])
    ]
    pairs: dict[int, int] = {}
    for score, i, j in sorted(candidates, reverse=True):
        if score >= MIN_SCORE and i not in pairs and j not in pairs.values():
            pairs[i] = j
            alignment[i] = alignment[:, j] = False
            alignment[i, j] = True
    if pairs:
        set_alignment(source, target, alignment)
    return list(pairs)


def _score_sources(
    model: AdaptiveModel, source: np.ndarray, target: np.ndarray, j: int, is_candidate: np.ndarray
) -> Iterator[tuple[int, float]]:
    """Yield each source position that `target[j]` may translate, with a score."""
    words = model.vocabulary.words
    target_word = words[target["word"][j]]
    context = target[max(j - 2, 0) : j + 3]
    anchors = context["low"][context["low"] != UNALIGNED]
    scores = []
    for i in np.flatnonzero(is_candidate).tolist():
        distance = int(np.abs(anchors.astype(int) - i).min(initial=MAX_DISTANCE + 1))
        counts = model.statistics.count_translations(words[source["word"][i]])
        if distance > MAX_DISTANCE or counts.total() < MIN_TRANSLATION_COUNT:
            continue
        translations = [word for word, _ in counts.most_common(USUAL_TRANSLATION_COUNT)]
        if any(_is_variant(target_word, translation) for translation in translations):
            return
        fit = max(_compute_context_pmi(model, target["word"], j, word) for word in translations)
        scores.append((i, fit - DISTANCE_PENALTY * max(distance - 1, 0)))
    yield from scores


def _is_variant(word: str, translation: str) -> bool:
    """Check whether `word` is an inflection or a compound of `translation`."""
    is_compound = len(translation) >= MIN_COMPOUND_PART_LENGTH and translation in word
    return is_compound or differs_only_in_ending(word, translation)


def _compute_context_pmi(model: AdaptiveModel, target: np.ndarray, j: int, word: str) -> float:
    """Return the pointwise mutual information of `word` with the context of `target[j]`."""
    padded = [BEGIN, *target.tolist(), END]
    left, right = padded[max(j - 1, 0) : j + 1], padded[j + 2 : j + 4]
    middle = [model.vocabulary.find_word_id(word) or 0]
    return _score_words(model, left + middle + right) - sum(
        _score_words(model, part) for part in (left, middle, right)
    )


def _score_words(model: AdaptiveModel, word_ids: list[int]) -> float:
    history = np.full(HISTORY_LENGTH, NO_WORD, np.int32)
    backoffs = np.zeros(HISTORY_LENGTH, np.float32)
    log_probability = 0.0
    for word_id in word_ids:
        log_probability += score_next_word(
            model.model.language_model.ngrams, history, backoffs, word_id
        )
        history[1:], history[0] = history[:-1].copy(), word_id
    return log_probability
