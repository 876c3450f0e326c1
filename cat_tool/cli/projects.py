"""The `new`, `add`, `segments` and `confirm` commands."""

from pathlib import Path

import click

from cat_tool.cli.terminal import (
    PATH_TYPE,
    decode_argument,
    encoding_option,
    json_option,
    open_project_with_warnings,
    print_json,
    print_message,
    show_progress_bar,
)
from cat_tool.core.errors import ConflictError, NotFoundError
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.services.editing import segment_edits
from cat_tool.services.projects.lifecycle import create_project
from translations_db.project.store import ProjectFile
from translations_db.records.project import Segment


@click.command("new")
@click.argument("project_path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("files", type=PATH_TYPE, nargs=-1, required=True)
@click.option("--from", "source_lang", metavar="CODE", help="The source language, such as en-GB.")
@click.option("--to", "target_lang", metavar="CODE", help="The target language.")
@click.option(
    "--memory", type=PATH_TYPE, help="The memory to use; by default a new one is created."
)
@click.option("--by-paragraph", is_flag=True, help="Segment by paragraph instead of sentence.")
@encoding_option
def run_new(
    project_path: Path,
    files: tuple[Path, ...],
    source_lang: str | None,
    target_lang: str | None,
    memory: Path | None,
    by_paragraph: bool,
    encoding: str | None,
) -> None:
    """Create PROJECT from documents or folders. Bilingual FILES supply the languages."""
    with show_progress_bar() as progress:
        create_project(
            project_path, files, source_lang, target_lang, memory, encoding, by_paragraph, progress
        )
    with open_project_with_warnings(project_path) as project:
        totals = project.get_totals()
    print_message(
        f"Created {project_path}. Segments: {totals.segment_count:,}. Words: {totals.word_count:,}."
    )


@click.command("add")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("files", type=PATH_TYPE, nargs=-1, required=True)
@click.option("--replace", metavar="NAME", help="The document of which FILE is a new version.")
@click.option("--separate", is_flag=True, help="Add a file even if a document has the same name.")
@encoding_option
def run_add(
    path: Path, files: tuple[Path, ...], replace: str | None, separate: bool, encoding: str | None
) -> None:
    """Add FILES to PROJECT. A file with an existing name updates that document, keeping targets."""
    from cat_tool.services.projects.document_updates import (
        add_documents,
        find_earlier_version,
        update_document,
    )

    if replace and (separate or len(files) > 1):
        raise click.UsageError("--replace requires exactly one file and excludes --separate.")
    with open_project_with_warnings(path) as project, show_progress_bar() as progress:
        ids_by_name = {document.name: document.id for document in project.list_documents()}
        duplicate_files = [file for file in files if file.name in ids_by_name and not separate]
        if replace and replace not in ids_by_name:
            raise NotFoundError(f"{path}: no document named {replace} (--replace)")
        if duplicate_files and len(files) > 1:
            raise ConflictError(
                f"{duplicate_files[0]}: the project already has a document with this name; "
                "add a new version as the only file, or use --separate"
            )
        previous_id = ids_by_name[replace] if replace else None
        if not (replace or separate) and len(files) == 1:
            previous_version = find_earlier_version(project, files[0], encoding)
            previous_id = previous_version.id if previous_version else None
        if previous_id:
            summary = str(update_document(project, previous_id, files[0], progress, encoding))
        else:
            summary = f"Added {', '.join(add_documents(project, files, encoding, progress))}"
    print_message(summary)


@click.command("segments")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@json_option
def run_segments(path: Path, as_json: bool) -> None:
    """List the segments: number, status, source and target."""
    with ProjectFile(path, upgrade_file=False) as project:
        segments = project.list_segments()
        if as_json:
            names_by_id = {document.id: document.name for document in project.list_documents()}
            print_json(
                [
                    _serialize_segment(segment, names_by_id[segment.document_id])
                    for segment in segments
                ]
            )
        else:
            for segment in segments:
                fields = str(segment.number), segment.status, segment.source, segment.target
                print(*(" ".join(field.split()) for field in fields), sep="\t")


def _serialize_segment(segment: Segment, document_name: str) -> dict[str, object]:
    from cat_tool.drafting.stored_drafts import get_control_group_draft

    withheld_draft = get_control_group_draft(segment)
    return {
        "number": segment.number,
        "document": document_name,
        "source": segment.source,
        "draft": withheld_draft.text if withheld_draft else segment.draft,
        "target": segment.target,
        "status": segment.status,
        "locked": segment.locked,
        "origin": withheld_draft.origin if withheld_draft else segment.origin,
        "score": segment.score,
        "withheld": withheld_draft is not None,
    }


# Unknown options are accepted because TEXT may start with a dash.
@click.command(
    "confirm", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("number", type=int)
@click.argument("text")
@click.option(
    "--only-this",
    "skip_repetitions",
    is_flag=True,
    help="Do not propagate TEXT to repetitions.",
)
def run_confirm(path: Path, number: int, text: str, skip_repetitions: bool) -> None:
    """Confirm segment NUMBER as TEXT and update the memory. Write tags as <1>...</1> and <2/>."""
    propagate = (
        segment_edits.PropagationMode.NONE
        if skip_repetitions
        else segment_edits.PropagationMode.DEPENDENT
    )
    with open_project_with_warnings(path) as project:
        segment, text = project.get_segment_by_number(number), decode_argument(text)
        segment_edits.confirm_segment(project, segment.id, text, propagate=propagate)
        if tag_errors := get_tag_error_messages(segment.source, text):
            print_message(
                f"Segment {number} is confirmed, but cannot be exported: {'; '.join(tag_errors)}"
            )
        try:
            project.flush_outbox()
        except OSError as error:
            print_message(f"Confirmed; the memory update will be retried later. {error}")
