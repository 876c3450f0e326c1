"""The `export` and `review` commands."""

from pathlib import Path

import click

from cat_tool.cli.terminal import (
    PATH_TYPE,
    open_project_with_warnings,
    print_message,
    show_progress_bar,
)
from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.services.exchange.document_export import export_documents, export_xliff


@click.command("export")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("output_directory", metavar="FOLDER", type=PATH_TYPE)
@click.option("--unfinished", is_flag=True, help="Use the draft or source if unconfirmed.")
@click.option("--xliff", is_flag=True, help="Write the whole project as one XLIFF 1.2 file.")
def run_export(path: Path, output_directory: Path, unfinished: bool, xliff: bool) -> None:
    """Export each translated document of PROJECT to FOLDER, under its original file name."""
    with open_project_with_warnings(path) as project, show_progress_bar() as progress:
        if xliff:
            output_paths = [output_directory / f"{project.name}.xlf"]
            export_xliff(project, output_paths[0])
        else:
            output_paths = export_documents(
                project, output_directory, unfinished, progress, print_message
            )
    for output_path in output_paths:
        click.echo(output_path)


@click.group("review")
def review_group() -> None:
    """Export or import a DOCX review table for a client."""


@review_group.command("export")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("output_path", metavar="OUT.docx", type=PATH_TYPE)
def run_review_export(path: Path, output_path: Path) -> None:
    """Write the segments of PROJECT to OUT.docx as a source and target table."""
    from cat_tool.services.exchange.client_review import export_review

    if output_path.suffix.lower() != ".docx":  # prevents overwriting a project file by mistake
        raise UnsupportedFormatError(f"{output_path}: a review file must have the extension .docx")
    with open_project_with_warnings(path) as project:
        export_review(project, output_path)


@review_group.command("import")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("review_path", metavar="RETURNED.docx", type=PATH_TYPE)
def run_review_import(path: Path, review_path: Path) -> None:
    """Import the edits and comments in RETURNED.docx into PROJECT."""
    from cat_tool.services.exchange.client_review import import_review

    with open_project_with_warnings(path) as project:
        print_message(str(import_review(project, review_path)))
        project.flush_outbox()
