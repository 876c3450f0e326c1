"""The `translate` command."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import tee
from pathlib import Path
from typing import Any

import click

from cat_tool.cli.engine_options import EngineOptions, add_engine_options
from cat_tool.cli.terminal import PATH_TYPE, print_message
from cat_tool.core.errors import InvalidInputError, LimitExceededError


@click.command("translate")
@click.argument("memory", type=PATH_TYPE)
@click.option("--beam", type=click.IntRange(1, 10_000), help="Hypotheses kept in each stack.")
@add_engine_options
def run_translate(memory: Path, beam: int | None, **options: Any) -> None:
    """Translate standard input to standard output, one segment per line, on all cores."""
    from cat_tool.drafting.batch import draft_segments
    from cat_tool.drafting.messages import MAX_TEXT_LENGTH
    from cat_tool.drafting.pipeline import TranslationPipeline

    output = sys.stdout  # plug-in output is redirected to standard error
    with (
        redirect_stdout(sys.stderr),
        TranslationPipeline(EngineOptions(**options).create_pipeline_config(memory)) as pipeline,
    ):
        lines, sources = tee(_read_input_lines(MAX_TEXT_LENGTH))
        segments = ((line, None) for line in lines)
        results = draft_segments(pipeline, segments, beam, sequential=sys.stdin.isatty())
        for result, source in zip(results, sources, strict=True):
            text = pipeline.reviewer.choose_text(source, result)
            # Line breaks in a memory match would misalign input and output.
            print(text.replace("\r", "").replace("\n", " "), file=output)
        if pipeline.warning_message:
            print_message(pipeline.warning_message)


def _read_input_lines(max_length: int) -> Iterator[str]:
    """Yield lines of standard input, split only at LF; reject any longer than `max_length`."""
    raw_lines = iter(lambda: sys.stdin.buffer.readline(4 * max_length + 8), b"")
    for line_number, raw_line in enumerate(raw_lines, 1):
        location = f"standard input, line {line_number}"
        if len(raw_line.decode(errors="ignore")) > max_length:
            raise LimitExceededError(
                f"{location}: longer than the limit of {max_length:,} characters"
            )
        try:
            yield raw_line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise InvalidInputError(f"{location}: not UTF-8; save the text as UTF-8") from None
