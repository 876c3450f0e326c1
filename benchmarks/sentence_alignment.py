"""Benchmark the quality and speed of sentence alignment.

python -m benchmarks.sentence_alignment
"""

import random

from benchmarks.harness import MANUALS_ES, create_temporary_home, report_result, run_cli
from testing.alignment_scoring import compute_text_berg_f1
from testing.shared_data import SHARED_DIRECTORY

DATA_DIRECTORY = SHARED_DIRECTORY / "data"


def write_long_documents(directory, size):
    """Write a source and a target file of `size` lines to `directory`, and yield their paths.

    Each has randomly merged and omitted lines, and one long omitted range.
    """
    pairs = [pair for pair in MANUALS_ES.read_pairs("train") if len(pair[0]) > 70]
    random_generator = random.Random(0)
    for side in (0, 1):
        omitted_range = range(size // 4 * (side + 1), size // 4 * (side + 1) + size // 50)
        lines = []
        for index, pair in enumerate(pairs):
            random_value = random_generator.random()
            if lines and random_value < 0.04:
                lines[-1] += f" {pair[side]}"
            elif random_value > 0.06 and index not in omitted_range:
                lines.append(pair[side])
        path = directory / f"{size}.{side}"
        path.write_text("\n".join(lines[:size]), "utf-8")
        yield path


def main():
    report_result("Text+Berg dev, F1", "", f"{compute_text_berg_f1(DATA_DIRECTORY, ['dev']):.3f}")
    tests = [f"test{number}" for number in range(7)]
    report_result(
        "Text+Berg test, F1", "0.82", f"{compute_text_berg_f1(DATA_DIRECTORY, tests):.3f}"
    )
    with create_temporary_home() as directory:
        for size, target in ((2_000, ""), (20_000, "20 s")):
            paths = write_long_documents(directory, size)
            report_result(
                f"align {size:,} sentences a side", target, run_cli("align", "sentences", *paths)
            )


if __name__ == "__main__":
    main()
