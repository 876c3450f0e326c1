"""The tuning loop: decode the dev set, merge the n-best lists and optimize the weights."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.decoder.features import FEATURES, TuningGroup, get_feature_mask, pack_weights
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import DecoderConstraints, Pair
from cat_engine.tuning.candidates import NBestList, merge_nbest_lists, sample_nbest_list
from cat_engine.tuning.minimum_risk import RiskObjective, optimize_weights
from cat_engine.weights import load_default_weights, save_weights

ITERATION_COUNT = 4
BEAM_SIZE = 32
MAX_DEV_SIZE = 1500
MIN_DEV_SIZE = 150
REGULARIZATION = 30.0  # toward the default weights; divided by the dev set size


def select_dev_indexes(unit_count: int) -> range:
    """Return evenly spaced indexes of 5% of `unit_count` units, at most `MAX_DEV_SIZE`.

    Return an empty range if there would be fewer than `MIN_DEV_SIZE` indexes.
    """
    dev_size = min(unit_count // 20, MAX_DEV_SIZE)
    return (
        range(0, unit_count, unit_count // dev_size)[:dev_size]
        if dev_size >= MIN_DEV_SIZE
        else range(0)
    )


def tune_weights(
    directory: Path, dev_units: Sequence[Pair], progress: Callable[[str, float], None] | None = None
) -> dict[str, float]:
    """Tune, save and return the weights of the model in `directory`.

    `dev_units` must not be in its training data.
    """
    defaults = load_default_weights()
    translator = SentenceTranslator(AdaptiveModel(directory), defaults)
    weights = prior = np.array([defaults[name] for name in FEATURES])
    is_tunable = get_feature_mask(TuningGroup.CORPUS)
    dev_units = dev_units[:: len(dev_units) // (2 * MAX_DEV_SIZE) + 1]
    nbest_lists: dict[int, NBestList] = {}
    for iteration in range(ITERATION_COUNT):
        translator.weights = pack_weights(dict(zip(FEATURES, weights, strict=True)))
        for index, unit in enumerate(dev_units):
            if progress and index % 50 == 0:
                progress("Tuning", (iteration + index / len(dev_units)) / ITERATION_COUNT)
            if nbest_list := sample_nbest_list(translator, unit, DecoderConstraints(), BEAM_SIZE):
                nbest_lists[index] = merge_nbest_lists(
                    [nbest_list, nbest_lists.get(index, nbest_list)]
                )
        if nbest_lists:
            weights = optimize_weights(
                [RiskObjective(list(nbest_lists.values()))],
                weights,
                prior,
                REGULARIZATION / len(nbest_lists),
                is_tunable,
            )
    tuned = dict(zip(FEATURES, weights.round(4).tolist(), strict=True))
    save_weights(directory, tuned)
    return tuned
