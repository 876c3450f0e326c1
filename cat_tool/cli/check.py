"""The `check` command."""

from pathlib import Path

import click

from cat_tool.cli.terminal import (
    PATH_TYPE,
    json_option,
    open_project_with_warnings,
    print_json,
    print_message,
    show_progress_bar,
)


@click.command("check")
@click.argument("path", metavar="PROJECT", type=PATH_TYPE)
@json_option
@click.option("--spelling/--no-spelling", default=True, help="Whether to check spelling too.")
@click.option(
    "--dictionary",
    type=PATH_TYPE,
    metavar="FILE",
    help="Install a Hunspell dictionary (.dic, .oxt or .xpi) for the target language.",
)
def run_check(path: Path, as_json: bool, spelling: bool, dictionary: Path | None) -> None:
    """Run the QA checks on PROJECT. The exit status is 1 if there are any issues."""
    from cat_tool.services.editing.quality_checks import check_project
    from cat_tool.services.editing.spell_checking import (
        add_dictionary,
        format_missing_dictionary,
        open_speller,
    )

    with open_project_with_warnings(path) as project, show_progress_bar() as progress:
        if dictionary:
            add_dictionary(dictionary, project.target_lang)
        spell_checker = open_speller(project.target_lang) if spelling else None
        issues = check_project(project, spell_checker, progress)
    if as_json:
        print_json(
            [
                {
                    "number": number,
                    "check": issue.check_id,
                    "severity": issue.severity,
                    "message": issue.message,
                }
                for _, number, issue in issues
            ]
        )
    else:
        for _, number, issue in issues:
            message = " ".join(issue.message.splitlines())
            click.echo(f"{number}: {issue.severity}: {message} [{issue.check_id}]")
    if spelling and not spell_checker:
        print_message(
            f"{format_missing_dictionary(project.target_lang)} Add one with --dictionary."
        )
    if issues:
        count_text = f"{len(issues):,} issue{'s' * (len(issues) > 1)}"
        print_message(f"{path}: {count_text}, the first in segment {issues[0].number}")
        raise SystemExit(1)
    print_message(f"{path}: no issues")
