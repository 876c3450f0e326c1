"""Measure the withholding of drafts, or fit the weights of the quality estimate on dev sets.

python -m benchmarks.draft_quality [--split dev] [--fit]
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import (
    MANUALS_DE,
    MANUALS_ES,
    NEWS_ES,
    Corpus,
    get_serve_arguments,
    report_result,
    run_cli,
)
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.quality.features import QualityFeatures
from cat_tool.drafting.quality.observations import measure_similarity
from cat_tool.drafting.registry import is_engine_origin
from cat_tool.drafting.settings import EngineSelection, PipelineConfig
from translations_db.memory.store import SQLiteMemory
from translations_db.records.memory import UnitUpdate

RIDGE_PENALTY = 0.5
SCENARIO_OFFSET_SCALE = 0.12  # a per-scenario offset absorbs the bias that calibration removes


class Scenario(NamedTuple):
    corpus: Corpus
    memory_corpus: Corpus | None = None
    engine_id: str = "phrase"
    segment_count: int = 400
    weight: float = 1


SCENARIOS = [
    Scenario(NEWS_ES, weight=3),
    Scenario(MANUALS_ES, MANUALS_ES, segment_count=600, weight=0.3),
    Scenario(MANUALS_DE, MANUALS_DE, weight=0.3),
    Scenario(NEWS_ES, MANUALS_ES, segment_count=200),
    Scenario(MANUALS_ES),
    Scenario(MANUALS_DE),
    Scenario(Corpus("multi30k-en-fr", "en", "fr")),
    Scenario(NEWS_ES, engine_id="apertium", segment_count=150),
    Scenario(MANUALS_ES, engine_id="apertium", segment_count=150),
    Scenario(MANUALS_DE, engine_id="neural", segment_count=150),
]


def create_memory(scenario, directory):
    corpus = scenario.memory_corpus or scenario.corpus
    corpus.create_memory(directory, populate=bool(scenario.memory_corpus))
    if scenario.memory_corpus:
        run_cli("train", directory)
    return directory


def collect_samples(scenario, directory):
    """Simulate post-editing of `scenario` with the memory in `directory`; yield the features and
    observed quality of each MT draft.
    """
    config = PipelineConfig(directory, selection=EngineSelection(scenario.engine_id))
    pairs = scenario.corpus.read_pairs("dev")[: scenario.segment_count]
    with TranslationPipeline(config) as pipeline, SQLiteMemory(directory) as memory:
        for index, (source, target) in enumerate(pairs):
            draft = pipeline.draft_segment(source)
            if is_engine_origin(draft.origin):
                features = pipeline.reviewer.extract_draft_features(source, draft)
                yield features, measure_similarity(draft.text, target, memory.target_lang)
            memory.upsert_units([pipeline.add_recent_draft(UnitUpdate(str(index), source, target))])


def fit_weights(directory):
    offsets = np.eye(len(SCENARIOS)) * SCENARIO_OFFSET_SCALE
    samples = [
        ([*features, *offsets[index]], quality, scenario.weight)
        for index, scenario in enumerate(SCENARIOS)
        for features, quality in collect_samples(
            scenario, create_memory(scenario, directory / str(index))
        )
    ]
    features, qualities, weights = map(np.array, zip(*samples, strict=True))
    gram = (features.T * weights) @ features + RIDGE_PENALTY * np.eye(features.shape[1])
    solution = np.linalg.solve(gram, features.T @ (qualities * weights))
    return QualityFeatures(*map(round, solution[: len(QualityFeatures._fields)]))


def measure_withholding(directory, split):
    for index, target in enumerate(["10 / 25", "any / 2"]):
        scenario = SCENARIOS[index]
        arguments = get_serve_arguments(create_memory(scenario, directory / str(index)))
        scores = scenario.corpus.run_referee("adaptive", "--split", split, *arguments)
        result = f"{scores['poor_shown']} / {scores['good_withheld']}"
        report_result(f"{scenario.corpus}: poor shown / good withheld", target, result)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--fit", action="store_true", help="needs Apertium and an en-de model")
    arguments = parser.parse_args()
    # The user's data directory stays in effect: it has the dictionary and the neural model.
    with tempfile.TemporaryDirectory() as directory:
        if arguments.fit:
            print(fit_weights(Path(directory)))
        else:
            measure_withholding(Path(directory), arguments.split)


if __name__ == "__main__":
    main()
