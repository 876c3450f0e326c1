"""The `memory use` command."""

import sys
from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE, open_project_with_warnings, print_message
from cat_tool.services.projects.memory_switch import plan_switch


@click.command("use")
@click.argument("directory", metavar="MEMORY", type=PATH_TYPE)
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@click.option("--reference", is_flag=True, help="Add MEMORY as a read-only reference memory.")
@click.option(
    "--take-back/--keep",
    "withdraw",
    default=None,
    help="Remove the project's units from its previous memory, or keep them there. "
    "By default they are kept only in the project's original memory.",
)
@click.option("--yes", "assume_yes", is_flag=True, help="Skip the confirmation prompts.")
def run_memory_use(
    directory: Path, path: Path, reference: bool, withdraw: bool | None, assume_yes: bool
) -> None:
    """Set MEMORY as the writable memory of PROJECT, and copy the confirmed segments to it."""
    with open_project_with_warnings(path) as project:
        if reference:
            directories = [memory.directory for memory in project.references]
            project.set_references(list(dict.fromkeys([*directories, directory.resolve()])))
            return
        plan = plan_switch(project, directory)
        is_interactive = not assume_yes and sys.stdin is not None and sys.stdin.isatty()
        print_message(plan.describe_copy())
        if is_interactive and plan.copied_count:
            click.confirm("Continue?", abort=True, err=True)
        if withdraw is None:
            withdraw = plan.withdraws_by_default
            if is_interactive and plan.written_count:
                question = f"Remove this project's pairs from “{plan.old_name}”?"
                withdraw = click.confirm(question, default=withdraw, err=True)
        if plan.written_count:
            print_message(plan.describe_deletion(withdraw))
        project.switch_memory(directory, withdraw)
