"""Removes temporary files when the process that owns them is killed.

A child process blocks on a pipe, which the operating system closes when the parent process
terminates for any reason.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cat_tool.core.atomic import (
    TEMPORARY_FILE_PATTERN,
    remove_abandoned_files,
    reserve_temporary_path,
)
from cat_tool.core.user_profile import get_data_directory

_SCRIPT = """
import sys
request = sys.stdin.buffer.read()
import glob, json, os, shutil
pattern, directories = json.loads(request)
for directory in directories:
    for name in glob.glob(pattern, root_dir=directory):
        path = os.path.join(directory, name)
        shutil.rmtree(path, ignore_errors=True) if os.path.isdir(path) else os.unlink(path)
"""


@contextmanager
def clean_up_after_kill(directories: Iterable[Path]) -> Iterator[None]:
    """Remove this process's temporary files from `directories` if it is killed in the block."""
    unique_directories = {directory.absolute() for directory in directories}
    for directory in unique_directories:
        remove_abandoned_files(directory)
    request = json.dumps([TEMPORARY_FILE_PATTERN, list(map(os.fspath, unique_directories))])
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SCRIPT],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # survives a signal to the parent's process group
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as child:
        assert child.stdin
        try:
            child.stdin.write(request.encode())
            child.stdin.flush()
            yield
        finally:
            child.kill()  # other threads may have temporary files in the same directories


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """Yield a private directory that is removed on exit, also if the process is killed."""
    parent = get_data_directory()
    with clean_up_after_kill([parent]), reserve_temporary_path(parent / "scratch") as directory:
        directory.mkdir(mode=0o700)
        yield directory
