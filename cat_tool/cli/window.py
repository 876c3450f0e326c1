"""The `open`, `demo` and `launcher` commands."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import click

from cat_tool.cli.terminal import PATH_TYPE
from cat_tool.core.crashes import log_fatal_errors
from cat_tool.core.errors import NotFoundError

_DISPLAY_VARIABLES = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"


@click.command("open")
@click.argument("path", metavar="[PROJECT|DOCUMENT]", type=PATH_TYPE, required=False)
def run_open(path: Path | None) -> None:
    """Open the editor with the start page, with PROJECT, or with a new project for DOCUMENT."""
    if path:
        path.stat()  # reports a missing file in the terminal, before the window opens
    _launch_window(lambda: path)


@click.command("demo")
def run_demo() -> None:
    """Open the editor with a new copy of the sample project."""
    from cat_tool.services.projects.demo import create_demo

    _launch_window(create_demo)


@click.command("launcher")
def run_launcher() -> None:
    """Add cat-tool, with its icon, to the application menu."""
    from cat_tool.ui.app.launcher import install_launcher

    click.echo(install_launcher())


def _launch_window(get_path: Callable[[], Path | None]) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise NotFoundError("cannot open the window: no display (DISPLAY is not set)")
    try:
        from cat_tool.ui.app.application import run_application
    except ImportError as error:  # Qt's wheels depend on some system libraries
        raise NotFoundError(
            f"cannot open the window; install the missing library: {error}"
        ) from error
    log_fatal_errors()
    raise SystemExit(run_application(get_path()))
