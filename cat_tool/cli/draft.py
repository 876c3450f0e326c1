"""The `draft` command."""

from pathlib import Path
from typing import Any

import click

from cat_tool.cli.engine_options import EngineOptions, add_engine_options
from cat_tool.cli.terminal import (
    PATH_TYPE,
    open_project_with_warnings,
    print_message,
    show_progress_bar,
)


@click.command("draft")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.option("--pseudo", is_flag=True, help="Pseudo-translate in uppercase, to test an export.")
@add_engine_options
def run_draft(path: Path, pseudo: bool, **options: Any) -> None:
    """Generate a new draft for every unedited segment. The options are saved for PROJECT."""
    from cat_tool.services.editing.project_drafts import (
        draft_project,
        get_engine_choice,
        set_engine_choice,
    )
    from cat_tool.services.editing.pseudo_translation import apply_pseudo_translation

    with open_project_with_warnings(path) as project:
        if pseudo:
            apply_pseudo_translation(project)
            return
        stored = get_engine_choice(project)
        languages = project.source_lang, project.target_lang
        if (selection := EngineOptions(**options).update_selection(stored, *languages)) != stored:
            set_engine_choice(project, selection)
        with show_progress_bar() as progress:
            result = draft_project(project, progress)
        if result.warning_message:
            print_message(result.warning_message)
        print_message(f"Drafted {result.draft_count:,} of {project.count_segments():,} segments.")
        if result.withheld_count:
            print_message(
                f"Withheld {result.withheld_count:,} of these drafts as slower to edit than to "
                "type; --min-quality 0 shows them."
            )
