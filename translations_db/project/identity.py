"""Random ids that distinguish a project or memory file from other files and from its copies."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from translations_db.connections import PROJECT_KIND, FileKind, connect_file
from translations_db.project.settings import SettingKey


class ProjectIdentity(NamedTuple):
    package_id: str  # unique to each project and package; merges refer to it
    copy_id: str = ""  # set in a duplicate of the file when it is first opened

    @classmethod
    def from_settings(cls, package_id: object, copy_ids: object) -> ProjectIdentity:
        """Create the identity from the stored `package_id` and `copy_ids` (keyed by package id).

        A package has a new id, so it does not inherit the sender's `copy_id`.
        """
        copy_id = copy_ids.get(str(package_id), "") if isinstance(copy_ids, dict) else ""
        return cls(str(package_id), str(copy_id))

    def to_string(self) -> str:
        return f"{self.package_id}/{self.copy_id}" if self.copy_id else self.package_id

    def get_unit_key(self, segment_id: str) -> str:
        """Return the memory key for `segment_id`, prefixed with `copy_id` to avoid collisions."""
        return f"{self.copy_id}/{segment_id}" if self.copy_id else segment_id


def read_file_identity(path: Path, kind: FileKind) -> str | None:
    """Return a project's serialized identity or a memory's uid; None if `path` is unreadable."""
    keys = SettingKey.PACKAGE_ID, SettingKey.COPY_IDS
    try:
        with closing(connect_file(path, kind)) as connection:
            if kind is not PROJECT_KIND:
                [(uid,)] = connection.execute("SELECT uid FROM header")
                return str(uid)
            rows = connection.execute("SELECT key, value FROM settings WHERE key IN (?, ?)", keys)
            values = {key: json.loads(value) for key, value in rows}
        return ProjectIdentity.from_settings(values[keys[0]], values.get(keys[1])).to_string()
    except sqlite3.Error, KeyError, OSError, TypeError, ValueError:
        return None
