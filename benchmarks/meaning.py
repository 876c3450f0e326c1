"""Benchmark the polarity errors of drafts, and the defects reported for human translations.

python -m benchmarks.meaning [--split dev|test] [--memories DIRECTORY]

DIRECTORY holds the trained memories `manuals-es` and `manuals-de`. Without it, only the
defect rates are measured; they are upper bounds on false positives.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

from benchmarks.harness import (
    MANUALS_DE,
    MANUALS_ES,
    NEWS_ES,
    Corpus,
    create_temporary_home,
    get_serve_arguments,
    report_result,
)
from cat_tool.core.meaning import DefectKind, find_meaning_defects

POLARITY_TARGETS = {MANUALS_ES: 1, MANUALS_DE: 2, NEWS_ES: 3}


def measure_defect_rates(corpus, split):
    pairs = corpus.read_pairs(split)
    counts = Counter(
        defect.kind
        for source, target in pairs
        for defect in find_meaning_defects(source, target, corpus.source_lang, corpus.target_lang)
    )
    rates = ", ".join(f"{kind} {counts[kind] / len(pairs):.1%}" for kind in DefectKind)
    report_result(f"{corpus}: defects in human translations", "", rates)


def measure_polarity_errors(corpus, mode, split, memories_directory):
    with create_temporary_home() as home:
        memory = shutil.copytree(memories_directory / f"manuals-{corpus.target_lang}", home / "tm")
        scores = corpus.run_referee(mode, "--split", split, *get_serve_arguments(memory))
    result = f"{scores['polarity_errors']} (BLEU {scores['bleu']}, TER {scores['ter']})"
    report_result(
        f"{corpus}, {mode}: polarity errors in 1,000", str(POLARITY_TARGETS[corpus]), result
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--memories", type=Path, metavar="DIRECTORY")
    arguments = parser.parse_args()
    for directory in sorted(MANUALS_ES.directory.parent.glob("*-*-*")):
        corpus = Corpus(directory.name, *directory.name.split("-")[-2:])
        measure_defect_rates(corpus, arguments.split)
    for corpus in POLARITY_TARGETS if arguments.memories else ():
        for mode in "frozen", "adaptive":
            measure_polarity_errors(corpus, mode, arguments.split, arguments.memories)


if __name__ == "__main__":
    main()
