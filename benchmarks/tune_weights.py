"""Tune the default feature weights on several dev sets, and rewrite weights.json.

python -m benchmarks.tune_weights [engine] [base_draft] [--keep DIRECTORY]

`base_draft` tunes only the base draft weights. It requires Apertium and downloads a neural model.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import cat_engine
from benchmarks.harness import (
    CAPTIONS_DE,
    MANUALS_DE,
    MANUALS_ES,
    NEWS_ES,
    Corpus,
    create_temporary_home,
)
from benchmarks.mt_engines import get_base_drafts, open_word_translations
from cat_engine.adaptation.adaptive_model import AdaptiveModel
from cat_engine.decoder.features import FEATURES, TuningGroup, get_feature_mask
from cat_engine.decoder.translator import SentenceTranslator
from cat_engine.drafts import NO_WORD_TRANSLATIONS, DecoderConstraints, Pair
from cat_engine.online_learning import learn_unit
from cat_engine.training import build
from cat_engine.tuning.candidates import (
    EDITS,
    RECALLED,
    REFERENCE_WORDS,
    REPEATED,
    merge_nbest_lists,
    sample_nbest_list,
)
from cat_engine.tuning.minimum_risk import RiskObjective, optimize_weights
from cat_engine.tuning.tuner import BEAM_SIZE
from cat_engine.weights import load_default_weights
from cat_tool.drafting.registry import get_factory

ROUND_COUNT = 3
REGULARIZATION_WEIGHT = 0.003
FIRST_DEV_ID = 10**7


class TuningStream(NamedTuple):
    """A dev set that is translated in order, with its training corpus and adaptation settings."""

    dev: Corpus
    memory: Corpus
    unit_count: int | None = None  # training units; None for all
    is_adaptive: bool = True
    base_engine: str = ""
    reset_interval: int | None = None  # segments between resets of the adaptation units

    def __str__(self):
        return " ".join(f"{name}={value}" for name, value in self._asdict().items())


STREAMS = {
    "engine": [
        TuningStream(MANUALS_ES, MANUALS_ES, is_adaptive=False),
        TuningStream(MANUALS_ES, MANUALS_ES),
        TuningStream(MANUALS_ES, MANUALS_ES, unit_count=2000),
        TuningStream(MANUALS_DE, MANUALS_DE, is_adaptive=False),
        TuningStream(MANUALS_DE, MANUALS_DE),
        TuningStream(CAPTIONS_DE, CAPTIONS_DE, is_adaptive=False),
        TuningStream(NEWS_ES, MANUALS_ES),
    ],
    "base_draft": [
        TuningStream(MANUALS_ES, MANUALS_ES, unit_count=0, base_engine="apertium"),
        TuningStream(
            MANUALS_ES, MANUALS_ES, unit_count=0, base_engine="apertium", reset_interval=50
        ),
        TuningStream(MANUALS_ES, MANUALS_ES, base_engine="apertium"),
        TuningStream(MANUALS_DE, MANUALS_DE, base_engine="neural"),
        TuningStream(
            MANUALS_DE, MANUALS_DE, unit_count=0, base_engine="neural", reset_interval=200
        ),
    ],
}


def get_model_directory(stream, directory):
    model = directory / f"{stream.memory.name}-{stream.unit_count}"
    if not model.exists():
        pairs = stream.memory.read_pairs("train")[: stream.unit_count]
        build((Pair(index, *pair) for index, pair in enumerate(pairs)), model, *stream.memory[1:])
    return model


def translate_stream(stream, weights, candidate_pool, directory):
    """Translate `stream` with `weights`, add the n-best candidates to `candidate_pool`, and
    return the formatted 1-best scores.
    """
    dev, totals = stream.dev.read_pairs("dev"), 0
    drafts = (
        get_base_drafts(stream.base_engine, stream.dev, "dev", directory)
        if stream.base_engine
        else None
    )
    base_draft_weight = (
        get_factory(stream.base_engine).base_draft_weight if stream.base_engine else 0
    )
    word_translations = (
        open_word_translations(stream.dev, directory)
        if stream.unit_count == 0
        else NO_WORD_TRANSLATIONS
    )
    adaptive_model = AdaptiveModel(get_model_directory(stream, directory), word_translations)
    translator = SentenceTranslator(adaptive_model, dict(zip(FEATURES, weights, strict=True)))
    for number, texts in enumerate(dev):
        pair = Pair(FIRST_DEV_ID + number, *texts)
        constraints = (
            DecoderConstraints(base_draft=drafts[number], base_draft_weight=base_draft_weight)
            if drafts
            else DecoderConstraints()
        )
        if stream.reset_interval and number % stream.reset_interval == 0:
            for unit_id in range(pair.id - stream.reset_interval, pair.id):
                translator.adaptive_model.forget_unit(unit_id)
        if new_candidates := sample_nbest_list(translator, pair, constraints, BEAM_SIZE):
            candidate_pool[number] = merge_nbest_lists(
                [new_candidates, candidate_pool.get(number, new_candidates)]
            )
            totals += new_candidates.statistics[0]
        if stream.is_adaptive:
            draft_text = (
                translator.translate_text(pair.source, constraints, BEAM_SIZE).text
                if drafts
                else ""
            )
            learn_unit(translator, pair._replace(draft=draft_text))
    brevity = min(0, 1 - totals[REFERENCE_WORDS] / totals[4])
    bleu = np.exp(np.log(totals[:4] / totals[4:8]).mean() + brevity)
    edits = totals[EDITS] / totals[REFERENCE_WORDS]
    recall = totals[RECALLED] / (totals[REPEATED] + 1)
    return f"BLEU {100 * bleu:.1f}, edits {100 * edits:.1f}, recall {100 * recall:.1f}"


def tune_weights(streams: Sequence[TuningStream], prior, tunable_mask, directory):
    weights, pools = prior, [{} for _ in streams]
    for _ in range(ROUND_COUNT):
        for stream, candidates in zip(streams, pools, strict=True):
            print(
                f"{translate_stream(stream, weights, candidates, directory)}: {stream}",
                file=sys.stderr,
            )
        weights = optimize_weights(
            [RiskObjective(list(candidate_lists.values())) for candidate_lists in pools],
            weights,
            prior,
            REGULARIZATION_WEIGHT,
            tunable_mask,
        )
    return weights


def load_weight_vector():
    by_name = load_default_weights()
    return np.array([by_name[name] for name in FEATURES])


def save_default_weights(weights):
    tuned = json.dumps(dict(zip(FEATURES, weights.round(3).tolist(), strict=True)), indent=2)
    Path(cat_engine.__file__).with_name("weights.json").write_text(tuned + "\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=list(STREAMS))
    parser.add_argument("--keep", type=Path, help="cache directory for models and base drafts")
    options = parser.parse_args()
    with create_temporary_home() as temporary_directory:
        for stage in options.stages:
            tunable_mask = (
                get_feature_mask(TuningGroup.BASE_DRAFT)
                if stage == "base_draft"
                else get_feature_mask(TuningGroup.CORPUS, TuningGroup.ADAPTATION)
            )
            save_default_weights(
                tune_weights(
                    STREAMS[stage],
                    load_weight_vector(),
                    tunable_mask,
                    options.keep or temporary_directory,
                )
            )


if __name__ == "__main__":
    main()
