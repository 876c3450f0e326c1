"""Locate a backup series: the directory with the backups of one file.

Its name is a hash of the file's path, the only key available for a corrupt or deleted file. Its
`SeriesOwner` record identifies the file after a move, and distinguishes it from another file at the
same path.
"""

import json
from pathlib import Path

import msgspec

from cat_tool.core.atomic import write_atomically
from cat_tool.core.user_profile import get_data_directory
from cat_tool.services.projects.file_locations import FileLocation, find_original
from cat_tool.services.projects.local_settings import hash_identity
from translations_db.connections import FileKind
from translations_db.project.identity import read_file_identity
from translations_db.records.project import generate_id

BACKUP_PATTERN = "[0-9]*.*"
_OWNER_FILE_NAME = "owner.json"


class SeriesOwner(msgspec.Struct, frozen=True):
    identity: str = msgspec.field(name="identity")
    location: FileLocation = msgspec.field(name="location")


def resolve_series_directory(file: Path, kind: FileKind, *, create: bool = False) -> Path:
    """Return the backup directory of `file`, creating it if `create`.

    A directory is renamed if its name is the hash of a former path of its file.
    """
    directory = get_data_directory("backups") / hash_identity(file.resolve())
    if (identity := read_file_identity(file, kind)) is None:
        return directory
    owner = SeriesOwner(identity, FileLocation.from_path(file))
    recorded_owner = read_owner(directory)
    if recorded_owner is None:
        _detach_foreign_backups(directory, owner, kind)
    elif recorded_owner.identity != identity:
        directory.rename(directory.with_name(generate_id()))  # its file may have been moved
    if not directory.exists():
        if moved_series := _find_moved_series(directory.parent, owner, kind):
            moved_series.rename(directory)
        elif create:
            directory.mkdir(exist_ok=True)
    if directory.exists() and recorded_owner != owner:
        _write_owner(directory, owner)
    return directory


def read_owner(directory: Path) -> SeriesOwner | None:
    try:
        return msgspec.convert(json.loads((directory / _OWNER_FILE_NAME).read_bytes()), SeriesOwner)
    except OSError, ValueError:
        return None


def _write_owner(directory: Path, owner: SeriesOwner) -> None:
    write_atomically(directory / _OWNER_FILE_NAME, json.dumps(msgspec.to_builtins(owner)).encode())


def _find_moved_series(root: Path, owner: SeriesOwner, kind: FileKind) -> Path | None:
    file = Path(owner.location.path)
    candidates = {
        directory: recorded.location
        for directory in root.iterdir()
        if (recorded := read_owner(directory))
        and recorded.identity == owner.identity
        and not find_original(recorded.location, file, kind, owner.identity)
    }
    # Copies of a memory share its identity; the inode identifies the renamed one.
    return max(
        candidates, key=lambda key: candidates[key].inode == owner.location.inode, default=None
    )


def _detach_foreign_backups(directory: Path, owner: SeriesOwner, kind: FileKind) -> None:
    """Move the backups that do not belong to `owner` out of `directory`. Release 0.1.0 grouped
    backups by path only.
    """
    for backup in list(directory.glob(BACKUP_PATTERN)):
        identity = read_file_identity(backup, kind)
        if identity and not owner.identity.startswith(identity):  # a copy's id is a suffix
            other_directory = directory.with_name(hash_identity(f"{directory.name} {identity}"))
            other_directory.mkdir(exist_ok=True)
            _write_owner(other_directory, SeriesOwner(identity, owner.location))
            backup.rename(other_directory / backup.name)
