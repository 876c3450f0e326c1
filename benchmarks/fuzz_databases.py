"""Count the commands that crash on corrupted project and memory databases.

python -m benchmarks.fuzz_databases [ROUNDS]
"""

import sys

from benchmarks.harness import report_result
from testing.database_fuzzing import run_on_corrupt_database


def main(round_count="1000"):
    outcomes = [
        outcome for seed in range(int(round_count)) for outcome in run_on_corrupt_database(seed)
    ]
    crashes = list(filter(None, outcomes))
    for location, case in dict(crashes).items():
        print(f"  {location} ({case})")
    report_result("crashes on corrupt databases", 0, f"{len(crashes)} of {len(outcomes):,}")
    return int(bool(crashes))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
