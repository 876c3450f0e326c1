"""Ablate each group of decoder features, retune the others, and report the scores.

python -m benchmarks.feature_ablation [--keep DIRECTORY]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.harness import MANUALS_ES, create_temporary_home, report_result
from benchmarks.tune_weights import TuningStream, load_weight_vector, translate_stream, tune_weights
from cat_engine.decoder.features import FEATURES, TuningGroup, get_feature_mask

STREAM = TuningStream(MANUALS_ES, MANUALS_ES)
GROUPS = {
    "nothing": (),
    "phrase probabilities": (
        "direct_phrase_probability",
        "inverse_phrase_probability",
        "inverse_pair_count",
        "inverse_source_count",
    ),
    "word probabilities": ("direct_lexical_weight", "inverse_lexical_weight"),
    "n-gram model": (
        "language_model",
        "match_lm_refund",
        "adaptation_unigram_lm_refund",
        "adaptation_bigram_lm_refund",
    ),
    "neural model": ("joint_lexical_choice", "joint_lexical_log_sigmoid", "joint_fluency"),
    "reordering model": (
        "monotone",
        "swap",
        "discontinuous",
        "next_monotone",
        "next_swap",
        "next_discontinuous",
    ),
    "fuzzy matches": (
        "match_similarity",
        "match_probability",
        "match_conflict",
        "match_unigram",
        "match_bigram",
        "match_trigram",
        "match_fourgram",
        "match_lm_refund",
        "match_repair",
    ),
    "unaligned and copied words": (
        "unknown_word_penalty",
        "copied_known_word",
        "copied_name",
        "unaligned_source_words",
        "unaligned_source_content",
        "unaligned_target_words",
        "unaligned_target_content",
    ),
    "punctuation": ("bracket_mismatch", "punctuation_mismatch", "punctuation_jump_count"),
    "adaptation phrases": (
        "adaptation_pair",
        "adaptation_only",
        "adaptation_probability",
        "adaptation_recency",
        "uncertain_alignment",
        "adaptation_conflict",
    ),
    "adaptation n-grams": (
        "adaptation_unigram",
        "adaptation_bigram",
        "adaptation_trigram",
        "adaptation_singleton",
        "recent_unigram",
        "recent_bigram",
        "recent_trigram",
        "adaptation_unigram_lm_refund",
        "adaptation_bigram_lm_refund",
    ),
    "correction penalties": (
        "last_form_ignored",
        "last_translation_ignored",
        "recent_translation_ignored",
        "learned_term_ignored",
        "learned_term_inflected",
        "correction_ignored",
        "correction_inflected",
        "last_correction_ignored",
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="cache directory for the model")
    options = parser.parse_args()
    with create_temporary_home() as temporary_directory:
        directory = options.keep or temporary_directory
        for group, ablated_features in GROUPS.items():
            active_mask = np.ones(len(FEATURES), bool)
            active_mask[list(map(list(FEATURES).index, ablated_features))] = False
            tunable_mask = active_mask & get_feature_mask(
                TuningGroup.CORPUS, TuningGroup.ADAPTATION
            )
            weights = tune_weights(
                [STREAM], load_weight_vector() * active_mask, tunable_mask, directory
            )
            report_result(f"without {group}", "", translate_stream(STREAM, weights, {}, directory))


if __name__ == "__main__":
    main()
