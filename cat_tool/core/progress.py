"""Progress reporting and cancellation of long-running operations."""

from collections.abc import Callable

# Receives the stage name and the completed fraction. Raising from it cancels the operation and
# rolls back its changes.
ProgressCallback = Callable[[str, float], None]


def ignore_progress(stage: str, fraction: float) -> None:
    """Ignore `stage` and `fraction`. This function is the default `ProgressCallback`."""
