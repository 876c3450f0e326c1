"""Export of a memory's model as a phrase table in Moses text format."""

import gzip
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from cat_tool.core.atomic import create_atomically
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.drafting.subprocess_runner import run_in_subprocess

_PROGRESS_INTERVAL_LINES = 20_000


def export_phrase_table(
    memory_directory: Path, output_path: Path, progress: ProgressCallback = ignore_progress
) -> int:
    """Write the phrase table of `memory_directory` to `output_path`; return the line count.

    The export runs in a subprocess, so that the GUI can call this function.
    """
    with create_atomically(output_path) as temporary_path:
        temporary_path.touch()
        return run_in_subprocess(
            partial(
                _write_phrase_table, memory_directory, temporary_path, output_path.suffix == ".gz"
            ),
            progress,
        )


def _write_phrase_table(
    memory_directory: Path, path: Path, use_gzip: bool, progress: ProgressCallback
) -> int:
    from cat_tool.drafting.pipeline import TranslationPipeline
    from cat_tool.drafting.settings import PipelineConfig

    line_count = 0
    with (
        TranslationPipeline(PipelineConfig(memory_directory), progress=progress) as pipeline,
        path.open("wb") as file,
        gzip.GzipFile("", "wb", 3, file) if use_gzip else nullcontext(file) as stream,
    ):
        for line_count, line in enumerate(
            pipeline.engine_manager.get_live_engine().engine.phrase_table(), 1
        ):
            stream.write(line.rstrip("\n").encode() + b"\n")
            if line_count % _PROGRESS_INTERVAL_LINES == 0:
                progress(tr("Written {:,} phrases").format(line_count), 0)
    return line_count
