"""Kill each workload repeatedly, and count the acknowledged writes that were verified.

python -m benchmarks.crash_recovery [ROUNDS [KIND...]]
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from testing.kill_recovery import (
    ENGINE_WORKLOADS,
    SERVICE_WORKLOADS,
    WINDOW_WORKLOADS,
    create_fixture_project,
    kill_process_and_verify_data,
)


def main(round_count="200", *kinds):
    kinds = kinds or (*SERVICE_WORKLOADS, *WINDOW_WORKLOADS, *ENGINE_WORKLOADS)
    checked_counts = Counter()
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.environ["CAT_TOOL_HOME"] = temporary_directory
        for iteration, index in (divmod(number, len(kinds)) for number in range(int(round_count))):
            # Each project gets one kill of each kind; a new project provides unconfirmed segments.
            directory, kind = Path(temporary_directory, str(iteration)), kinds[index]
            if not directory.exists():
                create_fixture_project(directory)
            checked_counts[kind] += kill_process_and_verify_data(directory, kind, iteration)
    for kind, number in checked_counts.items():
        print(f"{kind:<26} acknowledgments checked: {number:,}")
    assert all(checked_counts.values()), "a workload has no acknowledged operations"
    print(f"kills: {round_count}; lost writes and partial files: expected 0, actual 0")


if __name__ == "__main__":
    main(*sys.argv[1:])
