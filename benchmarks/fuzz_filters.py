"""Fuzz each family of file filters, and report the distinct failures.

python -m benchmarks.fuzz_filters [CPU_SECONDS_PER_FAMILY] [FAMILY...]

The default is 20 seconds per family; use 600 before a release.
"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import report_result
from testing.filter_fuzzing import FuzzFailure, find_failures
from testing.shared_data import SHARED_DIRECTORY

SAMPLE_DIRECTORY = SHARED_DIRECTORY / "formats"
BATCH_SIZE = 10
FAMILIES = {
    "xliff": ("xliff12", "xliff2", "sdlxliff", "sdlppx", "mqxliff", "mxliff"),
    "office": ("docx", "pptx", "xlsx"),
    "memories": ("tmx", "tbx", "glossary"),
    "odt": ("odt",),
    "html": ("html",),
    "markdown": ("markdown",),
    "gettext": ("po", "mo"),
    "review": ("review",),
    "lines": ("srt", "vtt", "txt"),
}


def fuzz_format_group(family: str, seconds: float, output_directory: Path) -> int:
    """Fuzz `family` for `seconds` of CPU time; print and count the distinct failure kinds."""
    failures_by_kind: dict[str, FuzzFailure] = {}
    started, cpu_started, file_count = time.monotonic(), time.process_time(), 0
    while time.process_time() - cpu_started < seconds:
        for format_name in FAMILIES[family]:
            for failure in find_failures(
                SAMPLE_DIRECTORY / format_name,
                range(file_count, file_count + BATCH_SIZE),
                output_directory,
            ):
                if failures_by_kind.setdefault(failure.kind.split(": ")[0], failure) is failure:
                    print(f"  {failure.kind} ({failure.sample}, seed {failure.seed})", flush=True)
            file_count += BATCH_SIZE
    duration = (
        f"{time.monotonic() - started:.0f} s, {time.process_time() - cpu_started:.0f} s of CPU"
    )
    report_result(
        f"{family}: distinct failures",
        0,
        f"{len(failures_by_kind)} in {file_count:,} files ({duration})",
    )
    return len(failures_by_kind)


def main(seconds: str = "20", *families: str) -> int:
    with tempfile.TemporaryDirectory() as output_directory:
        failure_counts = [
            fuzz_format_group(family, float(seconds), Path(output_directory))
            for family in families or FAMILIES
        ]
    return int(any(failure_counts))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
