"""Score Apertium and a neural model with the referee, standalone and with adaptation.

python -m benchmarks.mt_engines [apertium] [neural] [--split dev]

The neural case downloads google-t5/t5-small.
"""

import argparse
import shutil
import time

import numpy as np

from benchmarks.harness import (
    MANUALS_DE,
    MANUALS_ES,
    create_temporary_home,
    get_serve_arguments,
    report_result,
    run_cli,
    write_lines,
)
from cat_tool.core.cancellation import CancellationToken
from cat_tool.drafting.engine_api import (
    BatchTranslator,
    EngineSettings,
    LanguagePair,
    TranslationRequest,
)
from cat_tool.drafting.engines.phrase_based import PhraseBasedEngine
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.plan import TranslationPlan
from cat_tool.drafting.registry import get_factory
from cat_tool.drafting.settings import EngineSelection, PipelineConfig
from cat_tool.drafting.word_translations import SMALL_MEMORY_UNIT_COUNT, WordTranslationStore
from cat_tool.services.training.model_installation import download_model

NEURAL_MODEL = "google-t5/t5-small"


def get_base_drafts(engine, corpus, split, directory):
    """Return the drafts of `engine` for `split` of `corpus`, cached in `directory`."""
    path = _get_drafts_path(engine, corpus, split, directory)
    if not path.exists():
        if engine == "neural":
            download_model(NEURAL_MODEL, *corpus[1:])
        language_pair, cancellation = LanguagePair(*corpus[1:]), CancellationToken()
        base_engine = get_factory(engine).create_engine(
            EngineSettings(language_pair=language_pair), None
        )
        word_translations = open_word_translations(corpus, directory)
        word_translations.set_translator(
            engine, lambda words, _: base_engine.translate_words(words)
        )
        if isinstance(base_engine, BatchTranslator):  # greedy search, as in release 0.1.0
            sources = [text for text, _ in corpus.read_pairs(split)]
            base_engine.prefetch_translations(sources, cancellation)
        drafts = []
        for text, _ in corpus.read_pairs(split):
            word_translations.collect_translations(text, cancellation)
            request = TranslationRequest(source=text, language_pair=language_pair)
            drafts.append(base_engine.translate_segment(request, cancellation).text)
        word_translations.store_translations(text for text, _ in corpus.read_pairs(split))
        base_engine.release_resources()
        write_lines(path, drafts)
    return path.read_text("utf-8").splitlines()


def open_word_translations(corpus, directory):
    """Open the word translations that `get_base_drafts` stored for `corpus` in `directory`."""
    memory = directory / f"{corpus.name}.word-translations"
    (memory / "engine").mkdir(parents=True, exist_ok=True)
    return WordTranslationStore(memory)


def _get_drafts_path(engine, corpus, split, directory):
    return directory / f"{corpus.name}.{split}.{engine}"


class EngineBenchmark:
    def __init__(self, corpus, split, directory, populate):
        self.corpus, self.split, self.directory = corpus, split, directory
        self.memory = corpus.create_memory(directory / corpus.name, populate)

    def translate_sources_standalone(self, engine):
        get_base_drafts(engine, self.corpus, self.split, self.directory)
        return _get_drafts_path(engine, self.corpus, self.split, self.directory)

    def translate_sources_adaptively(self, engine):
        """Run the referee's `adaptive` command with `engine`; return the path of the drafts file.

        The engine adapts to a copy of the memory.
        """
        memory_copy = shutil.copytree(self.memory, self.directory / engine)
        path = memory_copy.with_suffix(".drafts")
        arguments = (
            "--split",
            self.split,
            "--out",
            path,
            *get_serve_arguments(memory_copy, "--engine", engine),
        )
        self.corpus.run_referee("adaptive", *arguments)
        return path

    def compute_ter(self, drafts, *options):
        arguments = "--split", self.split, "--drafts", drafts, *options
        return self.corpus.run_referee("frozen", *arguments)["ter"]

    def measure_batch_mode(self, engine):
        """Report the throughput, including start-up time, and the BLEU score of `cat-tool
        translate` with `engine`.
        """
        sources = [source for source, _ in self.corpus.read_pairs(self.split)]
        input_path, output_path = self.directory / "batch.in", self.directory / "batch.out"
        write_lines(input_path, sources)
        with input_path.open("rb") as stdin, output_path.open("wb") as stdout:
            arguments = "translate", self.memory, "--engine", engine
            _, cpu_seconds, _ = run_cli(*arguments, stdin=stdin, stdout=stdout)
        word_count = sum(len(source.split()) for source in sources)
        report_result(f"{engine}, batched, words a CPU-second", "", round(word_count / cpu_seconds))
        scores = self.corpus.run_referee("frozen", "--split", self.split, "--drafts", output_path)
        report_result(f"{engine}, batched, BLEU", "", scores["bleu"])

    def measure_added_latency(self, engine):
        """Report the word lookup and decoding latency of `engine` on an unseen data split."""
        seconds, memory, selection = [], self.directory / engine, EngineSelection(engine)
        cancellation = CancellationToken()
        with TranslationPipeline(PipelineConfig(memory, selection=selection)) as pipeline:
            loaded_engine = pipeline.engine_manager.get_live_engine()
            adapter = PhraseBasedEngine(lambda: loaded_engine.engine)
            pipeline.draft_segment("Load the engine first.")
            for source, _ in self.corpus.read_pairs("dev" if self.split == "test" else "test")[::8]:
                started = time.perf_counter()
                if loaded_engine.build_record.unit_count < SMALL_MEMORY_UNIT_COUNT:
                    pipeline.word_translations.collect_translations(source, cancellation)
                lookup_seconds = time.perf_counter() - started
                if isinstance(
                    plan := pipeline.plan_draft(source, None, cancellation), TranslationPlan
                ):
                    started = time.perf_counter()
                    plan.create_draft(adapter, cancellation)
                    seconds.append(lookup_seconds + time.perf_counter() - started)
        result = f"{1000 * np.percentile(seconds, 95):.1f} ms"
        report_result(f"time added to {engine}, 95th percentile", "50 ms", result)


def benchmark_apertium(split, directory):
    case = EngineBenchmark(MANUALS_ES, split, directory, populate=False)
    standalone_drafts, adaptive_drafts = (
        case.translate_sources_standalone("apertium"),
        case.translate_sources_adaptively("apertium"),
    )
    for name, gain, options in ("TER", 5, ()), ("TER of the first 100", 0, ("--limit", 100)):
        report_result(
            f"apertium standalone, {name}",
            "",
            baseline := case.compute_ter(standalone_drafts, *options),
        )
        target = f"at most {baseline - gain:.1f}"
        report_result(
            f"apertium, empty memory, adaptive, {name}",
            target,
            case.compute_ter(adaptive_drafts, *options),
        )
    case.measure_added_latency("apertium")


def benchmark_neural(split, directory):
    case = EngineBenchmark(MANUALS_DE, split, directory, populate=True)
    report_result(
        "neural standalone, TER",
        "",
        neural_ter := case.compute_ter(case.translate_sources_standalone("neural")),
    )
    report_result(
        "phrase standalone, adaptive, TER",
        "",
        phrase_ter := case.compute_ter(case.translate_sources_adaptively("phrase")),
    )
    target = f"at most {min(neural_ter - 6, phrase_ter - 2):.1f}"
    report_result(
        "neural, trained memory, adaptive, TER",
        target,
        case.compute_ter(case.translate_sources_adaptively("neural")),
    )
    case.measure_added_latency("neural")
    case.measure_batch_mode("neural")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["apertium", "neural"])
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    with create_temporary_home() as directory:
        for name in options.cases:
            {"apertium": benchmark_apertium, "neural": benchmark_neural}[name](
                options.split, directory
            )


if __name__ == "__main__":
    main()
