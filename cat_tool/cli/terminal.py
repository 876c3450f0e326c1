"""Parameter types, output functions and context managers shared by the commands."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from cat_tool.services.projects.lifecycle import Project

# Not validated here: a missing file is a `UserError` (status 1), not a usage error (status 2).
PATH_TYPE = click.Path(path_type=Path, readable=False)

encoding_option = click.option(
    "--encoding", metavar="NAME", help="For text that is not UTF-8, such as cp1252."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def decode_argument(argument: str) -> str:
    """Return `argument` with the bytes that the locale could not decode interpreted as UTF-8."""
    try:
        return argument.encode(errors="surrogateescape").decode()
    except UnicodeError as error:
        raise InvalidInputError(f"the argument {argument!a} is not valid UTF-8") from error


def print_message(text: str) -> None:
    """Print `text` to standard error."""
    click.echo(text, err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a transient progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    import rich.console
    import rich.markup
    import rich.progress

    with rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True
    ) as progress_bar:
        task_id = progress_bar.add_task("", total=1)

        def update_progress(stage: str, fraction: float) -> None:
            progress_bar.update(task_id, description=rich.markup.escape(stage), completed=fraction)

        yield update_progress


@contextmanager
def open_project_with_warnings(path: Path) -> Iterator[Project]:
    """Yield the project at `path`; print its memory warning, if any, on normal exit."""
    from cat_tool.services.projects.lifecycle import open_project

    with open_project(path) as project:
        yield project
        if project.warning_message:
            print_message(project.warning_message)
