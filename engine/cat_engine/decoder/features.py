"""The features of the log-linear model. A hypothesis's score is their weighted sum.

A match is a corpus sentence similar to the source; `similarity` runs from 0 to 1. A word's
`content` is 0 for a function word and 1 for a content word. "Per word" values are multiplied by the
source phrase length. An `lm_refund` cancels the language model cost of the n-grams that it names.

The names are the keys of stored weights: renaming one needs a migration in `weights.py`.
"""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from cat_engine.kernels import Flags, Floats


class TuningGroup(Enum):
    """The data set on which a feature's weight is tuned."""

    CORPUS = auto()  # any dev set, so each memory tunes its own
    ADAPTATION = auto()  # a stream of corrections
    BASE_DRAFT = auto()  # another engine's drafts, mostly with a small memory
    MANUAL = auto()  # none: the weight enforces a constraint


CORPUS, ADAPTATION, BASE_DRAFT, MANUAL = TuningGroup

# Stateless features, of a translation option alone.
OPTION_FEATURES = {
    "direct_phrase_probability": CORPUS,  # log p(target phrase | source phrase)
    "inverse_phrase_probability": CORPUS,  # log p(source phrase | target phrase)
    "direct_lexical_weight": CORPUS,  # the same two, word by word
    "inverse_lexical_weight": CORPUS,
    "inverse_pair_count": CORPUS,  # 1 / count(phrase pair)
    "inverse_source_count": CORPUS,  # 1 / count(source phrase)
    "word_penalty": CORPUS,  # target word count
    "phrase_penalty": CORPUS,  # 1
    "unknown_word_penalty": CORPUS,  # a source word is copied to the target
    "copied_known_word": CORPUS,  # although the memory translates it
    "copied_name": CORPUS,  # and it has capital letters
    "unaligned_source_words": CORPUS,
    "unaligned_source_content": CORPUS,
    "unaligned_target_words": CORPUS,
    "unaligned_target_content": CORPUS,
    "bracket_mismatch": CORPUS,  # brackets and quotes added or deleted
    "punctuation_mismatch": CORPUS,  # other punctuation added or deleted
    "match_similarity": CORPUS,  # per word: similarity of the best match with the pair
    "match_probability": CORPUS,  # relative frequency of the pair in the matches
    "match_conflict": CORPUS,  # per word: lead of a match with another translation
    "adaptation_pair": ADAPTATION,  # per word: an adaptation unit has the pair
    "adaptation_only": ADAPTATION,  # and the trained corpus does not
    "adaptation_probability": ADAPTATION,  # relative frequency there, by recency
    "adaptation_recency": ADAPTATION,
    "uncertain_alignment": BASE_DRAFT,  # edge words, if there is no other evidence
    "adaptation_conflict": ADAPTATION,  # adaptation units have only other translations
    "last_form_ignored": ADAPTATION,  # content words not translated exactly as last time
    "last_translation_ignored": ADAPTATION,  # nor in another inflection
    "recent_translation_ignored": ADAPTATION,  # the same, by recency
    "learned_term_ignored": MANUAL,  # the same, for a learned term
    "learned_term_inflected": MANUAL,
    "correction_ignored": ADAPTATION,  # the same, for a corrected word
    "correction_inflected": ADAPTATION,
    "last_correction_ignored": MANUAL,  # the same, in the newest units
    "base_draft_pair": BASE_DRAFT,  # per word: the base draft has the pair
    "base_draft_only": BASE_DRAFT,
    "base_draft_words_lost": BASE_DRAFT,  # its words for this span that the option lacks
    "base_draft_word_copied": BASE_DRAFT,  # a copied word that the base draft translates
    "dictionary_entry": MANUAL,
    "prefix_word_aligned": MANUAL,  # a prefix word outside all phrases, aligned to a source word
    "prefix_word_affinity": MANUAL,
    "prefix_word_unaligned": MANUAL,  # or aligned to none
}

# Stateful features, of an option that extends a hypothesis.
STATEFUL_FEATURES = {
    "language_model": CORPUS,  # log probability under the n-gram model
    "joint_lexical_choice": CORPUS,  # the outputs of the neural joint model
    "joint_lexical_log_sigmoid": CORPUS,  # penalizes a bad word more than it rewards a good one
    "joint_fluency": CORPUS,
    "distortion": CORPUS,  # source words skipped
    "jump_count": CORPUS,
    "punctuation_jump_count": CORPUS,
    "monotone": CORPUS,  # lexicalized reordering: log p(orientation | this phrase pair)
    "swap": CORPUS,
    "discontinuous": CORPUS,
    "next_monotone": CORPUS,  # log p(orientation | the previous phrase pair)
    "next_swap": CORPUS,
    "next_discontinuous": CORPUS,
    "match_unigram": CORPUS,  # similarity of the best match whose target has the n-gram
    "match_bigram": CORPUS,
    "match_trigram": CORPUS,
    "match_fourgram": CORPUS,
    "match_lm_refund": CORPUS,
    "match_repair": CORPUS,  # n-grams of a match close enough for fuzzy-match repair
    "adaptation_unigram": ADAPTATION,  # n-grams in an adaptation unit's target
    "adaptation_bigram": ADAPTATION,
    "adaptation_trigram": ADAPTATION,
    "adaptation_singleton": ADAPTATION,  # content words in exactly one adaptation unit
    "recent_unigram": ADAPTATION,  # the same n-grams, by recency
    "recent_bigram": ADAPTATION,
    "recent_trigram": ADAPTATION,
    "adaptation_unigram_lm_refund": ADAPTATION,
    "adaptation_bigram_lm_refund": ADAPTATION,
    "base_draft_bigram_miss": BASE_DRAFT,  # n-grams that the base draft lacks
    "base_draft_trigram_miss": BASE_DRAFT,
    "base_draft_unigram_lm_refund": BASE_DRAFT,
    "base_draft_bigram_lm_refund": BASE_DRAFT,
    "base_draft_unknown_word_moved": MANUAL,  # its unknown word, after another word
}

FEATURES = OPTION_FEATURES | STATEFUL_FEATURES

OPTION_VALUES = np.dtype([(name, "f4") for name in OPTION_FEATURES])
STATEFUL_VALUES = np.dtype([(name, "f4") for name in STATEFUL_FEATURES])


class Weights(NamedTuple):
    option: Floats
    stateful: Floats
    named: np.ndarray  # a record view of `stateful`


def pack_weights(by_name: Mapping[str, float]) -> Weights:
    option = np.array([by_name[name] for name in OPTION_FEATURES], np.float32)
    stateful = np.array([by_name[name] for name in STATEFUL_FEATURES], np.float32)
    return Weights(option, stateful, stateful.view(STATEFUL_VALUES))


def get_feature_mask(*groups: TuningGroup) -> Flags:
    """Return a mask over `FEATURES` that selects the features in `groups`."""
    return np.array([group in groups for group in FEATURES.values()])
