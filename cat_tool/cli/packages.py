"""The `package` and `merge` commands."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from cat_tool.cli.terminal import (
    PATH_TYPE,
    open_project_with_warnings,
    print_message,
    show_progress_bar,
)
from translations_db.records.project import Segment


def _parse_range(
    _: click.Context, __: click.Parameter, value: str | None
) -> tuple[int, int | None]:
    if value is None:
        return 1, None
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–:]\s*(\d{1,9})\s*)?", value)):
        raise click.BadParameter(f"expected FIRST-LAST, such as 101-250, got {value!r}")
    return int(match[1]), int(match[2] or match[1])


@click.command("package")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("output_path", metavar="OUT.catproj", type=PATH_TYPE)
@click.option("--document", "documents", multiple=True, metavar="NAME", help="Only this document.")
@click.option(
    "--segments",
    "segment_range",
    metavar="FIRST-LAST",
    callback=_parse_range,
    help="Only this range.",
)
@click.option(
    "--matches/--no-matches",
    default=None,
    help="Include the relevant memory matches and terms. Default: on, except in a return package.",
)
@click.option(
    "--terms/--no-terms",
    default=None,
    help="Include terms, regardless of --matches. A return package includes its new terms.",
)
@click.option(
    "--effort/--no-effort",
    default=None,
    help="Include all users' time, keystrokes and edits. Default: off, unless you return work.",
)
@click.option(
    "--history",
    is_flag=True,
    help="Include previous targets and all drafts, also those from reference memories.",
)
@click.option(
    "--keys", is_flag=True, help="Include your key log, with deleted text and timestamps."
)
@click.option("--preview", is_flag=True, help="List the contents without writing the package.")
def run_package(
    path: Path,
    output_path: Path,
    documents: tuple[str, ...],
    segment_range: tuple[int, int | None],
    matches: bool | None,
    terms: bool | None,
    effort: bool | None,
    history: bool,
    keys: bool,
    preview: bool,
) -> None:
    """Write segments of PROJECT to OUT.catproj as a project or return package."""
    from cat_tool.services.exchange.package_creation import (
        PackageOptions,
        plan_package,
        validate_package_path,
        write_package,
    )

    if not preview:
        validate_package_path(output_path)
    with open_project_with_warnings(path) as project, show_progress_bar() as progress:
        options = PackageOptions(documents, *segment_range, matches, keys, terms, effort, history)
        contents = plan_package(project, options, progress)
        summary = "\n".join(contents.describe_contents())
        if not preview:
            write_package(project, contents, output_path)
    (click.echo if preview else print_message)(summary)


@click.command("merge")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.argument("package_path", metavar="RETURNED", type=PATH_TYPE)
@click.option(
    "--keep",
    type=click.Choice(["mine", "returned"]),
    help="Resolve all segment and term conflicts with this version, instead of in the editor.",
)
def run_merge(path: Path, package_path: Path, keep: str | None) -> None:
    """Merge the targets and effort data of package RETURNED into PROJECT and its memory."""
    from cat_tool.services.exchange import merge_conflicts, package_merge, term_changes

    with open_project_with_warnings(path) as project:
        with show_progress_bar() as progress:
            result = package_merge.merge_package(project, package_path, progress)
        print_message(str(result))
        for change in result.term_changes:
            print_message(f"  {term_changes.format_term_change(change)}")
        if keep:
            use_incoming = keep == "returned"
            conflict_ids = [
                conflict.id
                for conflict in merge_conflicts.list_conflicts(project)
                if conflict.block.local
            ]
            merge_conflicts.resolve_conflicts(project, conflict_ids, use_incoming)
            term_conflicts = term_changes.list_term_conflicts(project)
            term_changes.resolve_term_conflicts(project, term_conflicts, use_incoming)
            if resolved_count := len(conflict_ids) + len(term_conflicts):
                print_message(f"Conflicts settled by --keep {keep}: {resolved_count:,}")
        descriptions = [
            _format_conflict(*conflict.block)
            for conflict in merge_conflicts.list_conflicts(project)
        ]
        descriptions += (
            f"conflict in term {change.source}\n  mine: {term_changes.format_terms(local_terms)}\n"
            f"  returned: {term_changes.format_terms(change.new_terms)}"
            for _, local_terms, change in term_changes.list_term_conflicts(project)
        )
        if descriptions:
            click.echo("\n".join(descriptions))
            print_message(
                "Choose on the Effort page, or merge again with --keep mine or --keep returned"
            )


def _format_conflict(local: Sequence[Segment], incoming: Sequence[Segment]) -> str:
    local_text, incoming_text = (
        " ".join(segment.target for segment in side) for side in (local, incoming)
    )
    if local:
        heading = f"conflict in segment {local[0].number}"
        return f"{heading}\n  mine: {local_text}\n  returned: {incoming_text}"
    return f"no longer in the project: {incoming[0].source}\n  returned: {incoming_text}"
