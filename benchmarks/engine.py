"""Benchmark the engine's quality and resource usage via the CLI, against Thot and eflomal.

python -m benchmarks.engine [manuals] [languages] [alignment] [thot] [scaling]
    [--baselines DIRECTORY]
"""

import argparse
import subprocess
import sys
from pathlib import Path
from string import ascii_lowercase

import regex

from benchmarks.baselines import Baselines, parse_alignment
from benchmarks.harness import (
    CAPTIONS_DE,
    MANUALS_DE,
    MANUALS_ES,
    Corpus,
    create_temporary_home,
    get_serve_arguments,
    read_lines,
    report_result,
    run_cli,
    write_lines,
)
from testing.shared_data import SHARED_DIRECTORY

FAST_BEAM_SIZE = 2
BLEU_TARGETS = {
    MANUALS_DE: "BLEU 23.8",
    CAPTIONS_DE: "BLEU 34.7",
    Corpus("multi30k-en-fr", "en", "fr"): "",
    Corpus("hansards-en-fr", "en", "fr"): "",
    Corpus("manuals-en-ja", "en", "ja"): "",
    Corpus("manuals-en-ja", "ja", "en"): "",
}
ALIGNED_SETS = {"xlwa-en-es": ("test", "dev", "train"), "hansards-en-fr": ("test", "train")}
UNIT_COUNTS = 250_000, 2_500_000


def format_scores(report):
    return "BLEU {bleu}, chrF {chrf}, TER {ter}".format(**report)


def get_size_megabytes(directory):
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file()) / 2**20


def benchmark_manuals(directory, _):
    memory = MANUALS_ES.create_memory(directory / "manuals")
    report_result(
        "train --no-tune", "55 CPU-s, 780 MB", build_usage := run_cli("train", memory, "--no-tune")
    )
    report_result(
        f"{MANUALS_ES}, default weights",
        "",
        format_scores(MANUALS_ES.run_referee("frozen", *get_serve_arguments(memory))),
    )
    tuning_usage = run_cli("train", memory, "--dev", *MANUALS_ES.get_paths("dev"))
    report_result(
        "tuning on the dev set",
        "55 CPU-s",
        f"{tuning_usage.cpu_seconds - build_usage.cpu_seconds:.1f} CPU-s",
    )
    report = MANUALS_ES.run_referee("frozen", *get_serve_arguments(memory))
    report_result(f"{MANUALS_ES}, tuned", "BLEU 40, TER 47.1", format_scores(report))
    report_result("one draft, 95th percentile", "25 ms", f"{report['translate_ms']['p95']} ms")
    report_result("time to first response", "1.0 s", f"{report['first_answer_s']} s")
    report_result("memory while serving", "340 MB", f"{report['peak_mb']} MB")
    sizes = " + ".join(f"{get_size_megabytes(memory / name):.0f}" for name in ("engine", "matches"))
    report_result("disk usage: model + match index", "150 MB", f"{sizes} MB")

    source = write_lines(directory / "source", read_lines(MANUALS_ES.get_paths("test")[0]))
    with source.open("rb") as stdin, (directory / "drafts").open("wb") as stdout:
        usage = run_cli("translate", memory, "--beam", FAST_BEAM_SIZE, stdin=stdin, stdout=stdout)
    bleu = MANUALS_ES.run_referee("frozen", "--drafts", directory / "drafts")["bleu"]
    report_result(
        f"translate --beam {FAST_BEAM_SIZE}", "2.5 CPU-s, BLEU 38.2", f"{usage}, BLEU {bleu}"
    )


def benchmark_languages(directory, _):
    for number, (corpus, target) in enumerate(BLEU_TARGETS.items()):
        memory = corpus.create_memory(directory / f"language-{number}")
        run_cli("train", memory, "--dev", *corpus.get_paths("dev"))
        report_result(
            f"{corpus}, tuned",
            target,
            format_scores(corpus.run_referee("frozen", *get_serve_arguments(memory))),
        )


def benchmark_alignment(directory, get_baselines):
    for name, splits in ALIGNED_SETS.items():
        data_directory, files = SHARED_DIRECTORY / "data" / "word-alignment" / name, []
        for lang in name.split("-")[1:]:
            lines = (
                line
                for split in splits
                for line in read_lines(data_directory / f"{split}.{lang}.gz")
            )
            files.append(write_lines(directory / f"words.{lang}", map(str.lower, lines)))
        with (directory / "links").open("wb") as stdout:
            usage = run_cli("align", "words", *files, stdout=stdout)
        cat_tool_result = (
            usage,
            list(map(parse_alignment, (directory / "links").read_text().splitlines())),
        )
        gold = read_lines(data_directory / "test.align.gz")
        for aligner, (usage, points) in (
            ("align words", cat_tool_result),
            ("eflomal", get_baselines().run_eflomal(*files)),
        ):
            report_result(
                f"{name}, {aligner}",
                "",
                f"error {compute_alignment_error_rate(gold, points):.1f}, {usage}",
            )


def compute_alignment_error_rate(gold, predicted):
    correct_count = total = 0
    for line, points in zip(gold, predicted, strict=False):
        sure_points = parse_alignment(line)
        correct_count += len(points & sure_points) + len(
            points & (sure_points | parse_alignment(line, "?"))
        )
        total += len(points) + len(sure_points)
    return 100 * (1 - correct_count / total)


def benchmark_thot(directory, get_baselines, corpus=CAPTIONS_DE):
    memory, model = (
        corpus.create_memory(directory / f"memory-{corpus.name}"),
        directory / corpus.name,
    )
    engines = {
        "cat-tool": (run_cli("train", memory, "--no-tune"), get_serve_arguments(memory)),
        "Thot": (
            get_baselines().train_thot(corpus, model),
            get_baselines().get_thot_serve_arguments(corpus, model),
        ),
    }
    for name, (usage, command) in engines.items():
        report = corpus.run_referee("typist", "--every", 20, *command)
        report_result(f"{corpus}, {name}: build", "", usage)
        report_result(
            f"{corpus}, {name}: adaptive",
            "",
            f"{format_scores(report)}, keystrokes {report['ksr']}",
        )
        times = (f"{op} {report[f'{op}_ms']['p95']}" for op in ("translate", "learn", "complete"))
        report_result(f"{corpus}, {name}: 95th percentiles, ms", "", ", ".join(times))


def benchmark_thot_on_manuals(directory, get_baselines):
    """Compare with Thot on the manuals corpus. Not run by default: it needs about 30 minutes."""
    benchmark_thot(directory, get_baselines, MANUALS_ES)


def generate_distinct_pairs(unit_count):
    """Yield `unit_count` sentence pairs by repeating the manuals corpus.

    Each repetition has a different letter prefix, which makes its pairs distinct.
    """
    pairs, words = MANUALS_ES.read_pairs("train"), regex.compile(r"\p{L}{6,}")
    for number in range(unit_count):
        copy_index, index = divmod(number, len(pairs))
        marker = ascii_lowercase[copy_index] * 2 if copy_index else ""
        yield [
            f"{marker} ".lstrip() + words.sub(marker + r"\g<0>", text, count=1)
            for text in pairs[index]
        ]


def benchmark_scaling(directory, _):
    for unit_count in UNIT_COUNTS:
        memory = MANUALS_ES.create_memory(directory / f"scaling-{unit_count}", populate=False)
        sides = zip(*generate_distinct_pairs(unit_count), strict=True)
        files = [write_lines(directory / f"side-{index}", side) for index, side in enumerate(sides)]
        run_cli("memory", "add", memory, "--parallel", *files)
        report_result(
            f"train --no-tune, {unit_count:,} pairs",
            "linear",
            run_cli("train", memory, "--no-tune"),
        )


def compile_kernels(directory):
    """Compile the kernels with a memory under `directory`, so that the first measurement
    excludes compilation time.
    """
    memory, files = (
        MANUALS_ES.create_memory(directory / "first", populate=False),
        MANUALS_ES.get_paths("dev"),
    )
    run_cli("memory", "add", memory, "--parallel", *files)
    run_cli("train", memory, "--dev", *files)
    MANUALS_ES.run_referee("typist", "--split", "dev", "--limit", 2, *get_serve_arguments(memory))


BENCHMARKS = {
    "manuals": benchmark_manuals,
    "languages": benchmark_languages,
    "alignment": benchmark_alignment,
    "thot": benchmark_thot,
    "scaling": benchmark_scaling,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(BENCHMARKS), help="also thot_on_manuals")
    parser.add_argument("--baselines", type=Path, help="reusable environment for Thot and eflomal")
    options = parser.parse_args()
    cpu_calibration = subprocess.check_output(
        [sys.executable, SHARED_DIRECTORY / "referee" / "yardstick.py"]
    )
    report_result("CPU calibration (yardstick.py)", "6.0", float(cpu_calibration))
    with create_temporary_home() as directory:
        compile_kernels(directory)
        for name in options.parts:
            benchmark = {**BENCHMARKS, "thot_on_manuals": benchmark_thot_on_manuals}[name]
            benchmark(directory, lambda: Baselines(options.baselines or directory / "baselines"))


if __name__ == "__main__":
    main()
