"""Creation, rotation and restoration of project and memory backups."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cat_tool.core.atomic import create_atomically
from cat_tool.core.cleanup_process import clean_up_after_kill
from cat_tool.core.errors import ConflictError
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_current_user
from cat_tool.drafting.forget_log import list_forgotten_units
from cat_tool.drafting.model_builder import discard_model
from cat_tool.services.projects.backup_series import (
    BACKUP_PATTERN,
    read_owner,
    resolve_series_directory,
)
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.project_copies import resolve_identity
from cat_tool.services.projects.withdrawal_log import replay_deletions
from translations_db import database
from translations_db.connections import MEMORY_KIND, PROJECT_KIND, FileKind
from translations_db.errors import StorageError, create_corruption_error
from translations_db.integrity import is_corrupt
from translations_db.memory.store import SQLiteMemory, mark_memory_restored
from translations_db.project.settings import SettingKey
from translations_db.project.store import ProjectFile
from translations_db.records.memory import MEMORY_FILE_NAME, UnitFingerprint
from translations_db.records.project import ProjectTotals, generate_id
from translations_db.validation import validate_file

# Rotation retains the most recent backups, and the last backup of each of the latest days.
RECENT_BACKUP_COUNTS = {PROJECT_KIND: 10, MEMORY_KIND: 2}
DAILY_BACKUP_COUNTS = {PROJECT_KIND: 7, MEMORY_KIND: 3}
_TIMESTAMP_FORMAT = "%Y%m%d-%H%M%S-%f"
_SIDECAR_SUFFIXES = ("-journal", "-wal", "-shm")


class Backup(NamedTuple):
    path: Path
    time: datetime


def create_backups(project: Project) -> None:
    """Back up `project`, and its memory unless that has a backup less than one hour old."""
    create_project_backup(project.path)
    if project.memory:
        existing_backups = list_backups(project.memory.directory)
        cutoff_time = datetime.now(UTC) - timedelta(hours=1)
        if not existing_backups or existing_backups[0].time < cutoff_time:
            create_memory_backup(project.memory.directory)


def create_project_backup(path: Path) -> None:
    with ProjectFile(path, upgrade_file=False) as project:
        resolve_identity(project)  # a copy starts a separate backup series
    _create_backup(path, PROJECT_KIND)


def create_memory_backup(directory: Path) -> None:
    _create_backup(directory / MEMORY_FILE_NAME, MEMORY_KIND)


def list_backups(path: Path) -> list[Backup]:
    """List the backups of the project file or memory directory at `path`, newest first.

    `path` may be corrupt or deleted.
    """
    if not path.is_dir() and (
        backups := _read_series(resolve_series_directory(path, PROJECT_KIND))
    ):
        return backups
    return _read_series(resolve_series_directory(path / MEMORY_FILE_NAME, MEMORY_KIND))


def read_backup_totals(backup: Backup) -> ProjectTotals | None:
    """Return the project totals in `backup`, or None if `backup` is a memory backup or is
    unreadable.
    """
    with suppress(StorageError), ProjectFile(backup.path, upgrade_file=False) as file:
        return file.get_totals()
    return None


def restore_backup(backup: Backup, path: Path) -> Path | None:
    """Restore `backup` to `path`. An existing file is renamed, and its new path is returned."""
    kind = MEMORY_KIND if backup.path.suffix == f".{MEMORY_KIND.name}" else PROJECT_KIND
    file = path / MEMORY_FILE_NAME if kind is MEMORY_KIND else path
    validate_file(backup.path, kind, min_version=1)
    _validate_file_not_in_use(file, kind)
    file.parent.mkdir(parents=True, exist_ok=True)
    relearned_units = _list_relearned_units(path) if kind is MEMORY_KIND else set()
    with create_atomically(file) as temporary_path:
        shutil.copyfile(backup.path, temporary_path)
        validate_file(temporary_path, kind)
        if kind is PROJECT_KIND:
            _apply_series_identity(temporary_path, backup)
        else:
            mark_memory_restored(temporary_path)
            # The derived files contain units that the backup lacks.
            discard_model(path)
            with suppress(FileNotFoundError):
                shutil.rmtree(path / "matches")
        replaced_path = _rename_replaced_file(file)
    if kind is MEMORY_KIND:
        with SQLiteMemory(path) as memory:
            replay_deletions(memory)
            forgotten_units = list_forgotten_units(memory, backup.time.timestamp())
            memory.delete_units_by_fingerprint(
                unit for unit in forgotten_units if unit not in relearned_units
            )
    return replaced_path


def _list_relearned_units(directory: Path) -> set[UnitFingerprint]:
    """Return the fingerprints of the units that were removed from the memory in `directory` and
    later re-added. Return an empty set if the memory is unreadable.
    """
    with suppress(StorageError), SQLiteMemory(directory) as memory:
        keys = [unit.key for unit in list_forgotten_units(memory, 0) if unit.key]
        return set(memory.list_fingerprints(keys=keys))
    return set()


def _create_backup(file: Path, kind: FileKind) -> None:
    """Back up `file` if it has changed. If it is corrupt, raise before deleting any old backup."""
    validate_file(file, kind, min_version=1)
    directory = resolve_series_directory(file, kind, create=True)
    existing_backups = _read_series(directory)
    data_files = [
        data_file for data_file in (file, _get_sidecar_path(file, "-wal")) if data_file.exists()
    ]
    modified_time = max(
        data_file.stat().st_mtime for data_file in data_files if data_file.stat().st_size
    )
    # FAT timestamps have a resolution of 2 seconds.
    if existing_backups and modified_time < existing_backups[0].time.timestamp() - 2:
        return
    backup_path = directory / f"{datetime.now(UTC):{_TIMESTAMP_FORMAT}}.{kind.name}"
    directory.mkdir(exist_ok=True)
    with clean_up_after_kill([directory]), create_atomically(backup_path) as temporary_path:
        database.copy_database(file, kind, temporary_path)
        if is_corrupt(temporary_path, kind):  # check the copy, so that edits are not blocked
            raise create_corruption_error(file)
    backups = _read_series(directory)
    last_of_day = {backup.time.date(): backup for backup in reversed(backups)}
    daily_backups = list(last_of_day.values())[-DAILY_BACKUP_COUNTS[kind] :]
    for backup in set(backups[RECENT_BACKUP_COUNTS[kind] :]).difference(daily_backups):
        backup.path.unlink(missing_ok=True)


def _read_series(directory: Path) -> list[Backup]:
    backups = (
        Backup(
            path, datetime.strptime(path.stem, _TIMESTAMP_FORMAT).replace(tzinfo=UTC).astimezone()
        )
        for path in directory.glob(BACKUP_PATTERN)
    )
    return sorted(backups, reverse=True)


def _apply_series_identity(restored_path: Path, backup: Backup) -> None:
    """Set a new link revision and the series' current copy id in the project at `restored_path`.

    The values in `backup` may be outdated.
    """
    owner = read_owner(backup.path.parent)
    with ProjectFile(restored_path) as restored, restored.begin_write() as work:
        work.settings.set_value(SettingKey.LINK_REVISION, generate_id())
        if owner:
            work.settings.set_copy_id(owner.identity.partition("/")[2])


def _validate_file_not_in_use(file: Path, kind: FileKind) -> None:
    try:
        if kind is PROJECT_KIND:
            with Project(file, get_current_user()) as project:
                project.acquire_lock()
            return
        validate_file(file, kind, min_version=1)
    except StorageError:
        return  # a corrupt or missing file cannot be in use
    if _get_sidecar_path(file, "-wal").exists():  # the last connection to close removes it
        message = tr("{}: is in use; close the programs that have it open")
        raise ConflictError(message.format(file.parent))


def _rename_replaced_file(file: Path) -> Path | None:
    renamed_path = file.with_stem(
        f"{file.stem} before restoring {datetime.now():{_TIMESTAMP_FORMAT}}"
    )
    for suffix in (*_SIDECAR_SUFFIXES, ""):
        with suppress(FileNotFoundError):
            _get_sidecar_path(file, suffix).rename(_get_sidecar_path(renamed_path, suffix))
    return renamed_path if renamed_path.exists() else None


def _get_sidecar_path(file: Path, suffix: str) -> Path:
    return file.with_name(file.name + suffix)
