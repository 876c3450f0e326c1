"""Compiles and loads the numba kernels before the first request."""

import tempfile
from pathlib import Path

from cat_engine.drafts import DecoderConstraints, Pair, PhraseConstraint
from cat_engine.engine import Engine
from cat_engine.kernels import get_cache_directory
from cat_tool.core.errors import UserError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.progress import ProgressCallback, ignore_progress


def compile_kernels_in_subprocess() -> None:
    """Compile the numba kernels into the disk cache, unless the `warmed_up` marker file exists.

    Compiling in this process would increase its memory usage by 50 MB.
    """
    marker_path = get_cache_directory() / "warmed_up"
    if not marker_path.exists():
        from cat_tool.drafting.subprocess_runner import run_in_subprocess

        # After a failure, each kernel is compiled at its first call.
        with log_and_suppress(UserError, OSError):
            run_in_subprocess(_compile_kernels, ignore_progress)
            marker_path.touch()


def warm_up_kernels(engine: Engine) -> None:
    """Call each operation of `engine` once, so that no request waits for a kernel to load."""
    unused_id = 0
    engine.learn(Pair(unused_id, "a b", "c d"))
    engine.translate(
        "a b e", DecoderConstraints([PhraseConstraint((4, 5), "f")], base_draft="c d f")
    )
    engine.complete("a b e", "c g")
    engine.align("a b", "c d")
    engine.alternatives("a")
    engine.forget(unused_id)


def _compile_kernels(progress: ProgressCallback) -> None:
    from cat_engine.training import build

    # Windows cannot delete the model while it is mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        directory = Path(temporary_directory, "engine")
        build([Pair(1, "a b", "c d")], directory, "en", "es", progress=progress)
        warm_up_kernels(Engine(directory))
