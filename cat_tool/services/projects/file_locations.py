"""The last known location of a project or memory file, to distinguish a move from a copy."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from translations_db.connections import FileKind
from translations_db.project.identity import read_file_identity


class FileLocation(msgspec.Struct, frozen=True):
    path: str = msgspec.field(name="path")
    inode: int = msgspec.field(name="inode")

    @classmethod
    def from_path(cls, path: Path) -> Self:
        return cls(str(path.resolve()), path.stat().st_ino)


def find_original(location: FileLocation, path: Path, kind: FileKind, identity: str) -> Path | None:
    """Return the path of the file that `path` was copied from, or None if `path` is not a copy.

    `location` is the last recorded location of the file with `identity`. A moved file is not a
    copy.
    """
    recorded_path = Path(location.path)
    if recorded_path.is_file():
        if recorded_path.samefile(path):
            return None
        if read_file_identity(recorded_path, kind) in (identity, None):  # None: locked or corrupt
            return recorded_path
    if path.stat().st_ino == location.inode:
        return None
    # It was either moved to another drive, or copied and then renamed.
    for directory in {recorded_path.parent, path.parent}:
        with suppress(OSError), os.scandir(directory) as entries:
            for entry in entries:
                is_renamed = entry.inode() == location.inode and entry.is_file()
                if is_renamed and read_file_identity(Path(entry), kind) == identity:
                    return Path(entry)
    return None
