"""Run the editing state machine with longer, unseeded sequences.

python -m benchmarks.state_machine [SEQUENCES]
"""

import sys

from hypothesis import HealthCheck, settings
from hypothesis.stateful import run_state_machine_as_test

from benchmarks.harness import create_temporary_home, report_result
from testing.editing_state_machine import EditingStateMachine

STEP_COUNT = 60


def main(sequence_count="100"):
    """Run `sequence_count` sequences; raise with a minimal example on the first mismatch."""
    long_run_settings = settings(
        max_examples=int(sequence_count),
        stateful_step_count=STEP_COUNT,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with create_temporary_home():
        run_state_machine_as_test(EditingStateMachine, settings=long_run_settings)
    report_result(
        f"mismatches with the model, {sequence_count} sequences of up to {STEP_COUNT} steps", 0, 0
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
