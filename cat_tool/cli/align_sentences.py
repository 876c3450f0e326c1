"""The `align sentences` command."""

from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE, encoding_option, show_progress_bar


@click.command("sentences")
@click.argument("source", type=PATH_TYPE)
@click.argument("target", type=PATH_TYPE)
@encoding_option
def run_align_sentences(source: Path, target: Path, encoding: str | None) -> None:
    """Align the sentences of SOURCE and TARGET, which have one sentence per line.

    Prints one group of 0-based line indexes per line, such as [0, 1]:[0]. Blank lines have an
    index but belong to no group.
    """
    from cat_tool.services.alignment.sentence_alignment import align_lines

    with show_progress_bar() as progress:
        groups = align_lines(source, target, encoding, progress)
    click.echo("\n".join(f"{sources}:{targets}" for sources, targets in groups))
