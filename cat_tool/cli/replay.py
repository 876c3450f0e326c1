"""The `replay` command."""

from pathlib import Path
from typing import Any

import click

from cat_tool.cli.engine_options import EngineOptions, add_engine_options
from cat_tool.cli.terminal import (
    PATH_TYPE,
    encoding_option,
    json_option,
    print_json,
    print_message,
    show_progress_bar,
)


@click.command("replay")
@click.argument("memory", type=PATH_TYPE)
@click.argument("source", type=PATH_TYPE)
@click.argument("target", type=PATH_TYPE)
@encoding_option
@json_option
@add_engine_options
def run_replay(
    memory: Path, source: Path, target: Path, encoding: str | None, as_json: bool, **options: Any
) -> None:
    """Simulate post-editing of line-aligned SOURCE and TARGET, with and without learning.

    Translation units whose source occurs in SOURCE are excluded. MEMORY is not modified.
    """
    from cat_tool.services.training import replay_simulation as replay_service
    from cat_tool.services.training.model_training import read_parallel_files

    config = EngineOptions(**options).create_pipeline_config(memory)
    test_set = read_parallel_files(memory, source, target, encoding)
    with show_progress_bar() as progress:
        result = replay_service.run_replay(config, test_set, progress)
    if result.warning_message:
        print_message(result.warning_message)
    if as_json:
        print_json(result.serialize_fields())
        return
    click.echo(
        f"{result.segment_count:,} segments; {result.excluded_count:,} pairs left out of the memory"
    )
    click.echo(f"{'':10}{'HTER':>7}{'BLEU':>7}{'chrF':>7}{'TER':>7}{'edits':>9}{'unchanged':>11}")
    for name, run in ("frozen", result.static), ("learning", result.adaptive):
        scores = f"{run.hter:7.1%}{run.bleu:7.1f}{run.chrf:7.1f}{run.ter:7.1f}"
        click.echo(f"{name:10}{scores}{run.edit_count:9,}{run.unchanged_count:11,}")
