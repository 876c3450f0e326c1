"""Expand `~` and wildcards in path parameters, which Windows shells do not do."""

import glob
import os
from pathlib import Path
from typing import Any

import click


def enable_path_expansion(command: click.Command) -> None:
    """Add an expansion callback to each path parameter of `command` and its subcommands."""
    for parameter in command.params:
        if isinstance(parameter.type, click.Path) and parameter.callback is None:
            parameter.callback = _expand_parameter
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            enable_path_expansion(subcommand)


def _expand_parameter(_context: click.Context, _parameter: click.Parameter, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(match for path in value for match in _expand_path(path))
    if isinstance(value, Path) and len(matches := _expand_path(value)) == 1:
        return matches[0]
    return value


def _expand_path(path: Path) -> list[Path]:
    if os.path.lexists(path):
        return [path]
    pattern = os.path.expanduser(path)  # noqa: PTH111  (Path raises on "~$lock.docx")
    # Square brackets are common in file names, and are not wildcards on Windows.
    matches = glob.glob(pattern.replace("[", "[[]"), recursive=True)  # noqa: PTH207
    return [Path(match) for match in sorted(matches) or [pattern]]
