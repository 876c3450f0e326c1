"""The `backups` command."""

from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE, print_message
from cat_tool.core.errors import NotFoundError
from cat_tool.services.projects.backups import (
    create_memory_backup,
    create_project_backup,
    list_backups,
    restore_backup,
)


@click.command("backups")
@click.argument("path", metavar="PROJECT|MEMORY", type=PATH_TYPE)
@click.option("--now", is_flag=True, help="Create a backup first.")
@click.option(
    "--restore", type=click.IntRange(min=1), metavar="N", help="Restore backup N; 1 is the newest."
)
def run_backups(path: Path, now: bool, restore: int | None) -> None:
    """List or restore the backups of PROJECT or MEMORY. The editor creates one every hour."""
    if now and restore:
        raise click.UsageError("--now renumbers the backups and cannot be combined with --restore.")
    if now:
        (create_memory_backup if path.is_dir() else create_project_backup)(path)
    backups = list_backups(path)
    if not backups or (restore or 0) > len(backups):
        detail = f"backup {restore} not found" if restore else "no backups found"
        raise NotFoundError(f"{path}: {detail}")
    if not restore:
        for number, backup in enumerate(backups, 1):
            click.echo(f"{number}\t{backup.time:%Y-%m-%d %H:%M:%S}")
    elif replaced_path := restore_backup(backups[restore - 1], path):
        print_message(f"Restored. The replaced file was moved to {replaced_path}")
