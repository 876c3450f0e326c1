"""Online alignment of a sentence pair that is not in the training corpus.

Corrections tend to be word pairs without counts. So words without a known translation in the
opposite sentence get extra emission probability with each other, and position breaks ties.
"""

from typing import NamedTuple

import numpy as np

from cat_engine.adaptation_index import AdaptationIndex
from cat_engine.alignment.cooccurrence import compute_association
from cat_engine.alignment.dictionary_prior import compute_dictionary_scores
from cat_engine.alignment.hmm import AlignmentModel, compute_hmm_posteriors, create_alignment_model
from cat_engine.alignment.lexicon import ANY, NULL, get_pair_counts
from cat_engine.alignment.spelling import compute_spelling_similarity
from cat_engine.alignment.symmetrization import add_alignment_point, symmetrize_alignment
from cat_engine.drafts import WordTranslations
from cat_engine.kernels import Flags, Floats, Ints, Records, compile_kernel, inline_kernel
from cat_engine.text.corpus import MAX_WORDS, UNALIGNED
from cat_engine.text.vocabulary import LITERAL_COUNT, PUNCTUATION, SOURCE, TARGET, Vocabulary

STEM_PRIOR_COUNT = 4  # weight of the stem distribution against word counts
SPELLING_WEIGHT = 0.3
DICTIONARY_WEIGHT = 2  # outweighs sparse counts and word order
HALF_SATURATION_STRENGTH = 0.03  # a known translation this strong halves a word's novelty
MIN_CONTENT = 0.45
MIN_CONFIDENT_POSTERIOR = 0.4  # product of both directions
MIN_COMPETITOR_STRENGTH, MIN_COMPETITOR_RATIO = (
    0.02,
    2,
)  # the ratio is to the aligned pair's strength
MIN_FINAL_POSTERIOR = 0.25  # for aligning a content word that symmetrization left unaligned


class Emissions(NamedTuple):
    forward: Floats  # [i, j]: p(target word j | source word i)
    backward: Floats  # [i, j]: p(source word i | target word j)
    source_null: Floats
    target_null: Floats
    strength: Floats  # [i, j]: geometric mean of both lexical probabilities


class AlignmentUncertainty(NamedTuple):
    """Reliability flags for the alignment of each source word."""

    is_ambiguous: Flags  # the best posterior is low
    has_competitor: Flags  # either word has a stronger translation elsewhere in the sentence


class OnlineAligner:
    def __init__(
        self,
        vocabulary: Vocabulary,
        lexicon: Records,
        jumps: Floats,
        word_translations: WordTranslations,
    ) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        self._word_translations = word_translations
        self._forward, self._backward = (
            create_alignment_model(MAX_WORDS)._replace(jumps=trained_jumps)
            for trained_jumps in jumps
        )
        self._is_aligned = np.zeros(MAX_WORDS * MAX_WORDS, np.bool_)

    def align_tokens(
        self,
        source: Records,
        target: Records,
        adaptation: AdaptationIndex,
        prior: Floats | float = 0.0,
    ) -> AlignmentUncertainty:
        """Align `source` and `target` in place, and replace their literals with class ids.

        `prior[i, j]` is added to both emission probabilities.
        """
        n, m = len(source), len(target)
        emissions = self.compute_emissions(source["word"], target["word"], adaptation)
        self._forward.emission[:m, :n] = (emissions.forward + prior).T
        self._forward.null[:m] = emissions.target_null
        self._backward.emission[:n, :m] = emissions.backward + prior
        self._backward.null[:n] = emissions.source_null
        for tokens in (source, target):
            tokens["word"] = self._vocabulary.mask_literals(tokens["word"])
        word_features = self._vocabulary.word_features
        _align_sentence_pair(
            self._forward, self._backward, source, target, word_features, self._is_aligned
        )
        agreement = self._forward.posterior[:m, :n].T * self._backward.posterior[:n, :m]
        is_ambiguous = (agreement.max(axis=1) < MIN_CONFIDENT_POSTERIOR) & (
            source["low"] != UNALIGNED
        )
        return AlignmentUncertainty(
            is_ambiguous, _find_competing_points(emissions.strength, word_features, source, target)
        )

    def compute_emissions(
        self, source: Ints, target: Ints, adaptation: AdaptationIndex, is_complete: bool = True
    ) -> Emissions:
        """Return the emission probabilities of `source` and `target` in both directions.

        If `is_complete`, meaning that `target` is not a prefix, co-occurrence in `adaptation` is
        added and unseen word pairs are boosted.
        """
        word_features = self._vocabulary.word_features
        f, e = (
            np.append(self._vocabulary.mask_literals(words), np.array([NULL, ANY], np.int32))
            for words in (source, target)
        )
        counts = np.empty((2, len(f), len(e)), np.float32)
        get_pair_counts(self._lexicon, adaptation.table, word_features, f, e, counts)
        similarity = compute_spelling_similarity(word_features, source[:, None], target[None, :])
        # Counts are per literal class; only the spelling identifies the literal.
        counts[:, :-2, :-2] *= np.where(f[:-2, None] < LITERAL_COUNT, similarity + 0.01, 1)
        forward, target_unigram, target_null = _compute_conditionals(counts, similarity)
        backward, source_unigram, source_null = _compute_conditionals(
            counts.transpose(0, 2, 1), similarity.T
        )
        dictionary_scores = DICTIONARY_WEIGHT * compute_dictionary_scores(
            self._word_translations, self._vocabulary, source, target
        )
        forward, backward = forward + dictionary_scores, backward + dictionary_scores.T
        if is_complete:
            association = compute_association(adaptation, word_features, f[:-2], e[:-2]) ** 2
            association *= f[:-2, None] >= LITERAL_COUNT
            forward, backward = forward + association, backward + association.T
        strength = np.sqrt(forward * backward.T)
        novelty_boost = (
            _compute_novelty_boost(strength, word_features[source], word_features[target])
            if is_complete
            else 0.01
        )
        return Emissions(
            forward + novelty_boost * target_unigram,
            backward.T + novelty_boost * source_unigram[:, None],
            source_null,
            target_null,
            strength,
        )


def _compute_conditionals(counts: Floats, similarity: Floats) -> tuple[Floats, Floats, Floats]:
    """Return p(column given row), p(column) and p(column given NULL) from `counts`.

    Both word axes of `counts` end with NULL and ANY. The spelling `similarity` increases the
    first probability.
    """
    words, stems = counts
    stem_conditional = stems[:-2, :-2] / (stems[:-2, -1:] + 2)
    conditional = (words[:-2, :-2] + STEM_PRIOR_COUNT * stem_conditional) / (
        words[:-2, -1:] + STEM_PRIOR_COUNT
    )
    null_counts, totals = words[-2, :-2], words[-1, :-2]
    unigram = (totals + 2) / (8 * words[-2, -1] + 2000)  # about one word in eight is unaligned
    return (
        conditional + SPELLING_WEIGHT * similarity**2,
        unigram,
        unigram * 8 * (null_counts + 0.1) / (totals + 1),
    )


def _compute_novelty_boost(strength: Floats, source: Records, target: Records) -> Floats:
    """Return the unigram probability multiplier for each unseen `source` and `target` word pair."""
    source_novelty = HALF_SATURATION_STRENGTH / (
        HALF_SATURATION_STRENGTH + strength.max(axis=1, keepdims=True)
    )
    target_novelty = HALF_SATURATION_STRENGTH / (
        HALF_SATURATION_STRENGTH + strength.max(axis=0, keepdims=True)
    )
    content_difference = np.abs(
        source["content"][:, SOURCE, None] - target["content"][None, :, TARGET]
    )
    same_kind = (source["kind"][:, None] == PUNCTUATION) == (target["kind"][None, :] == PUNCTUATION)
    novelty_boost: Floats = (
        0.01 + 4 * source_novelty * target_novelty * (1.05 - content_difference) ** 2
    )
    return novelty_boost * np.where(same_kind, np.float32(1), np.float32(0.05))


def _find_competing_points(
    strength: Floats, word_features: Records, source: Records, target: Records
) -> Flags:
    content = word_features["content"]
    is_content_pair = (content[source["word"], SOURCE, None] > MIN_CONTENT) & (
        content[target["word"], TARGET] > MIN_CONTENT
    )
    positions = np.arange(len(source))[:, None]
    is_aligned = is_content_pair & (target["low"] <= positions) & (positions <= target["high"])
    unaligned_strength = strength * (is_content_pair & ~is_aligned)
    aligned_strength = strength * is_aligned
    # A word with an equally strong alignment point, such as a repeated word, does not compete.
    sources = unaligned_strength * (
        unaligned_strength > aligned_strength.max(axis=1, keepdims=True)
    )
    targets = unaligned_strength * (unaligned_strength > aligned_strength.max(axis=0))
    competitor_strength = np.maximum(sources.max(axis=0), targets.max(axis=1, keepdims=True))
    has_competitor: Flags = (
        is_aligned
        & (
            competitor_strength
            > np.maximum(MIN_COMPETITOR_RATIO * strength, MIN_COMPETITOR_STRENGTH)
        )
    ).any(axis=1)
    return has_competitor


@compile_kernel
def _align_sentence_pair(
    forward: AlignmentModel,
    backward: AlignmentModel,
    source: Records,
    target: Records,
    word_features: Records,
    is_aligned: Flags,
) -> None:
    n, m = len(source), len(target)
    for model, emitted_count, state_count in ((forward, m, n), (backward, n, m)):
        compute_hmm_posteriors(model, emitted_count, state_count, False)
    symmetrize_alignment(forward, backward, source, target, is_aligned)
    for j in range(m):
        if (
            target[j].low == UNALIGNED
            and word_features[target[j].word].content[TARGET] > MIN_CONTENT
        ):
            i = _find_best_position(forward.posterior[j], source, j)
            if i != UNALIGNED:
                add_alignment_point(source, target, i, j)
    for i in range(n):
        if (
            source[i].low == UNALIGNED
            and word_features[source[i].word].content[SOURCE] > MIN_CONTENT
        ):
            j = _find_best_position(backward.posterior[i], target, i)
            if j != UNALIGNED:
                add_alignment_point(source, target, i, j)


@inline_kernel
def _find_best_position(posterior: Floats, opposite_tokens: Records, position: int) -> int:
    """Return the index in `opposite_tokens` to align the word at `position` with, or UNALIGNED.

    The token with the highest `posterior` above MIN_FINAL_POSTERIOR is selected. If it is already
    aligned, at most one word may separate its aligned range from `position`.
    """
    best, best_position = MIN_FINAL_POSTERIOR, UNALIGNED
    for k in range(len(opposite_tokens)):
        is_adjacent = (
            opposite_tokens[k].low == UNALIGNED
            or opposite_tokens[k].low - 2 <= position <= opposite_tokens[k].high + 2
        )
        if is_adjacent and posterior[k] > best:
            best, best_position = posterior[k], k
    return best_position
