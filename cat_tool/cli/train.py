"""The `train` command."""

from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE, encoding_option, print_message, show_progress_bar


@click.command("train")
@click.argument("memory", type=PATH_TYPE)
@click.option(
    "--dev", nargs=2, type=PATH_TYPE, metavar="SOURCE TARGET", help="Tune on these lines."
)
@click.option("--no-tune", is_flag=True, help="Keep the current feature weights.")
@encoding_option
def run_train(
    memory: Path, dev: tuple[Path, Path] | None, no_tune: bool, encoding: str | None
) -> None:
    """Train the engine of MEMORY, and tune it on --dev or on held-out translation units."""
    from cat_tool.services.training.model_training import run_training

    if dev and no_tune:
        raise click.UsageError("--dev sets the tuning data and cannot be combined with --no-tune")
    with show_progress_bar() as progress:
        build_info = run_training(
            memory, dev, tune=not no_tune, encoding=encoding, progress=progress
        )
    weights = "tuned" if build_info.tuned_weights else "the standard"
    print_message(f"Trained on {build_info.unit_count:,} pairs, with {weights} weights.")
