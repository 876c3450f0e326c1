"""Protection of user files against being overwritten by output files.

An existing file is replaced only if the same producer (kind of output) wrote it and it is unchanged
since. The data directory stores one checksum per output path, and neither paths nor text.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from cat_tool.core.atomic import create_locked_file_error, write_files_atomically
from cat_tool.core.cleanup_process import clean_up_after_kill
from cat_tool.core.errors import ConflictError, UserError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory, read_settings_file
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import LocalKey, hash_identity
from translations_db.errors import StorageError

_MAX_BACKUP_STEM_BYTES = 200


@contextmanager
def guard_output_file(
    path: Path, producer: str, projects: Iterable[Project] = ()
) -> Iterator[None]:
    """Validate `path`, let the block write it atomically, then record its checksum.

    `producer` is a stable name for the kind of output, such as "report".
    """
    validate_output_path(path, producer, projects)
    with clean_up_after_kill([path.parent]):
        yield
    _record_output(path, producer)


def validate_output_path(path: Path, producer: str, projects: Iterable[Project] = ()) -> None:
    """Raise `UserError` if writing `path` would destroy data."""
    validate_no_source_overwrite([path], projects)
    if is_user_file(path, producer):
        message = tr(
            "{}: exists, and is not an unchanged earlier export of this kind; "
            "choose another name, or move or delete the file"
        )
        raise ConflictError(message.format(path))


def write_files_with_backups(
    contents: Mapping[Path, bytes], producer: str, projects: Iterable[Project] = ()
) -> dict[Path, Path]:
    """Write `contents` atomically, backing up each user file that is overwritten.

    Return a map from the overwritten paths to their backup paths.
    """
    validate_no_source_overwrite(list(contents), projects)
    backup_paths = {}
    backup_contents: dict[Path, bytes] = {}
    for path, content in contents.items():
        if is_user_file(path, producer) and (old_content := path.read_bytes()) != content:
            backup_paths[path] = _choose_backup_path(path, backup_contents)
            backup_contents[backup_paths[path]] = old_content
    with clean_up_after_kill(path.parent for path in contents):
        write_files_atomically({**backup_contents, **contents})
    for path in contents:
        _record_output(path, producer)
    return backup_paths


def is_user_file(path: Path, producer: str) -> bool:
    """Return whether `path` holds data that `producer` did not write there."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        checksum = _compute_checksum(path, producer)
    except PermissionError as error:
        raise create_locked_file_error(path) from error
    record_path = _get_record_path(path)
    return not record_path.exists() or record_path.read_bytes() != checksum


def validate_no_source_overwrite(paths: Sequence[Path], projects: Iterable[Project] = ()) -> None:
    """Raise `UserError` if any of `paths` is protected from overwriting.

    Directories, the files of `projects`, and the source files of any local project are
    protected.
    """
    if not (existing_paths := [path for path in paths if path.exists()]):
        return
    protected_ids = set()
    moved_sources = set()  # recognized by content, since their paths are unknown or stale
    for project in projects:
        protected_ids.add(_get_file_id(project.path))
        recorded_paths = project.local_settings.get_value(LocalKey.SOURCES, {})
        for document in project.list_documents():
            sources = list(filter(Path.exists, map(Path, recorded_paths.get(document.id, []))))
            protected_ids.update(map(_get_file_id, sources))
            if not sources:
                with suppress(StorageError):  # a package may have only a part of the document
                    moved_sources.add(project.get_original(document.id).data)
    moved_sizes, all_source_paths = set(map(len, moved_sources)), _list_source_paths()
    for path in existing_paths:
        if path.is_dir():
            raise ConflictError(tr("{}: is a directory, expected a file path").format(path))
        if (
            _get_file_id(path) in protected_ids
            or not all_source_paths.isdisjoint([path.absolute(), path.resolve()])
            or (path.stat().st_size in moved_sizes and path.read_bytes() in moved_sources)
        ):
            message = tr(
                "{}: is the project or one of its source files, which are never overwritten; "
                "choose another output path"
            )
            raise ConflictError(message.format(path))


def _list_source_paths() -> set[Path]:
    source_paths: set[Path] = set()
    for settings_path in get_data_directory("projects").glob("*.json"):
        with log_and_suppress(UserError, OSError):  # another project's corrupt settings
            settings = read_settings_file(settings_path, dict[str, Any])
            for paths in settings.get(LocalKey.SOURCES, {}).values():
                source_paths.update(map(Path, paths))
    return source_paths


def _get_file_id(path: Path) -> tuple[int, int | str]:
    """Return an id shared by all links to `path`. Some network drives lack inode numbers."""
    status = path.stat()
    return status.st_dev, status.st_ino or os.path.normcase(path.resolve())


def _choose_backup_path(path: Path, reserved: Mapping[Path, bytes]) -> Path:
    stem = os.fsencode(path.stem)[:_MAX_BACKUP_STEM_BYTES].decode(errors="ignore")
    label = f"backup {datetime.now():%Y-%m-%d}"
    candidates = (
        path.with_stem(f"{stem} ({label}, {number})" if number > 1 else f"{stem} ({label})")
        for number in count(1)
    )
    return next(
        candidate
        for candidate in candidates
        if candidate not in reserved and not os.path.lexists(candidate)
    )


def _record_output(path: Path, producer: str) -> None:
    with log_and_suppress(OSError):  # without a record, the output counts as a user's file
        _get_record_path(path).write_bytes(_compute_checksum(path, producer))


def _get_record_path(path: Path) -> Path:
    return get_data_directory("outputs") / hash_identity(os.path.normcase(path.resolve()))


def _compute_checksum(path: Path, producer: str) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.sha256(producer.encode())).digest()
