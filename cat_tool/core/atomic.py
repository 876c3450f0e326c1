"""Atomic creation and replacement of files and directories."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cat_tool.core.messages import tr

_PREFIX, _SUFFIX = ".cat-tool-", ".part"
_PROCESS_PREFIX = f"{_PREFIX}{secrets.token_hex(4)}"
_ABANDONED_AFTER_SECONDS = 24 * 3600

# Matches the temporary files of this process, including their SQLite journals.
TEMPORARY_FILE_PATTERN = f"{_PROCESS_PREFIX}*{_SUFFIX}*"


@contextmanager
def create_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path; on success, rename the file or directory there to `path`."""
    remove_abandoned_files(path.parent)
    with _replace_on_success(path) as temporary_path:
        yield temporary_path


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary stream whose content replaces `path` on success."""
    with _replace_on_success(path) as temporary_path, _create_file(temporary_path) as stream:
        yield stream


def write_atomically(path: Path, data: bytes) -> None:
    with open_atomically(path) as stream:
        stream.write(data)


def write_files_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write the files in `contents` in order. On failure, restore all files and remove the
    created directories.
    """
    with ExitStack() as transaction:
        staged_paths = {}
        for path, content in contents.items():
            for directory in reversed([parent for parent in path.parents if not parent.is_dir()]):
                transaction.enter_context(_create_directory_with_rollback(directory))
            staged_paths[path] = transaction.enter_context(reserve_temporary_path(path))
            with _rewrite_error_path(staged_paths[path], path):
                with _create_file(staged_paths[path]) as stream:
                    stream.write(content)
                _prepare_replacement(staged_paths[path], path)
        for path, staged_path in staged_paths.items():
            transaction.enter_context(_replace_with_rollback(staged_path, path))
    for directory in {path.parent for path in contents}:
        _sync_directory(directory)


def remove_abandoned_files(directory: Path) -> None:
    """Remove the temporary files that a crash or power failure left in `directory`."""
    for path in directory.glob(f"{_PREFIX}*{_SUFFIX}*"):
        with suppress(OSError):  # best effort; another process may remove it first
            if path.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                _remove_path(path)


@contextmanager
def reserve_temporary_path(sibling_path: Path) -> Iterator[Path]:
    """Yield an unused path next to `sibling_path`, and remove it on exit."""
    # Not derived from `sibling_path`, whose name may already have the maximum length.
    temporary_path = sibling_path.with_name(f"{_PROCESS_PREFIX}{secrets.token_hex(4)}{_SUFFIX}")
    try:
        yield temporary_path
    finally:
        _remove_path(temporary_path)


@contextmanager
def _replace_on_success(path: Path) -> Iterator[Path]:
    with reserve_temporary_path(path) as temporary_path, _rewrite_error_path(temporary_path, path):
        yield temporary_path
        _prepare_replacement(temporary_path, path)
        _replace_file(temporary_path, path)
    _sync_directory(path.parent)


@contextmanager
def _replace_with_rollback(staged_path: Path, path: Path) -> Iterator[None]:
    with reserve_temporary_path(path) as rollback_path:
        with _rewrite_error_path(staged_path, path):
            if path_existed := path.exists():
                try:
                    rollback_path.hardlink_to(path)
                except OSError:  # FAT and some network shares have no hard links
                    with _detect_locked_file(path):
                        shutil.copy2(path, rollback_path)
            _replace_file(staged_path, path)
        try:
            yield
        except BaseException:
            if path_existed:
                rollback_path.replace(path)
            else:
                path.unlink()
            raise


def _prepare_replacement(temporary_path: Path, path: Path) -> None:
    if temporary_path.is_file():
        _sync_path(temporary_path)
        if path.is_file():
            shutil.copymode(path, temporary_path)


def _replace_file(temporary_path: Path, path: Path) -> None:
    with _detect_locked_file(path):
        temporary_path.replace(path)


@contextmanager
def _detect_locked_file(path: Path) -> Iterator[None]:
    """Convert the `PermissionError` that Windows raises if Word or Excel has `path` open to a
    locked-file error.
    """
    try:
        yield
    except PermissionError as error:
        if not path.is_file():
            raise
        raise create_locked_file_error(path) from error


def create_locked_file_error(path: Path) -> PermissionError:
    message = tr("is open in another program or write-protected; close it and try again")
    return PermissionError(errno.EACCES, message, str(path))


@contextmanager
def _rewrite_error_path(temporary_path: Path, path: Path) -> Iterator[None]:
    """Replace `temporary_path` with the user-visible `path` in any `OSError`."""
    try:
        yield
    except OSError as error:
        if not error.errno and temporary_path.name in str(error):
            raise type(error)(str(error).replace(temporary_path.name, path.name)) from error
        if error.errno and error.filename in (None, temporary_path, str(temporary_path)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def _sync_directory(directory: Path) -> None:
    with suppress(OSError):  # Windows cannot open a directory; some drives cannot fsync one
        _sync_path(directory)


@contextmanager
def _create_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary stream that creates the file `path`.

    Uses `O_TMPFILE` if available, so that a killed process leaves no partial file.
    """
    with ExitStack() as stack:
        try:
            proc_descriptor = os.open("/proc/self/fd", os.O_RDONLY)
            stack.callback(os.close, proc_descriptor)
            anonymous_descriptor = os.open(
                path.parent, getattr(os, "O_TMPFILE", 0) | os.O_WRONLY, 0o666
            )
        except OSError:
            anonymous_descriptor = None
        with (
            path.open("xb")
            if anonymous_descriptor is None
            else os.fdopen(anonymous_descriptor, "wb") as stream
        ):
            yield stream
            if anonymous_descriptor is not None:
                stream.flush()
                os.link(str(anonymous_descriptor), path, src_dir_fd=proc_descriptor)


@contextmanager
def _create_directory_with_rollback(directory: Path) -> Iterator[None]:
    directory.mkdir(exist_ok=True)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            directory.rmdir()
        raise


def _remove_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def _sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
