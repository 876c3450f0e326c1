"""The `align words` command."""

from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE, encoding_option


@click.command("words")
@click.argument("source", type=PATH_TYPE)
@click.argument("target", type=PATH_TYPE)
@encoding_option
def run_align_words(source: Path, target: Path, encoding: str | None) -> None:
    """Align the words of SOURCE and TARGET, which are line-aligned and split at spaces.

    Prints one line of 0-based alignment points per sentence pair, such as 0-0 1-2.
    """
    from cat_tool.services.alignment.word_alignment import align_tokenized_files

    for alignment_points in align_tokenized_files(source, target, encoding):
        click.echo(" ".join(f"{i}-{j}" for i, j in alignment_points))
