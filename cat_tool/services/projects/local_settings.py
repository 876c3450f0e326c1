"""Per-computer project settings: memories, models and source files.

Paths are stored in the user's data directory, never in the project file, so an untrusted project
cannot reference a local file and a shared one discloses no directory name.
"""

import hashlib
import json
import threading
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from cat_tool.core.atomic import write_atomically
from cat_tool.core.user_profile import get_data_directory, read_settings_file


class LocalKey(StrEnum):
    """Keys of `LocalProjectSettings`. The values are stored."""

    LOCATION = "location"
    MEMORY = "memory"
    REFERENCES = "references"
    RESTORATION = "restoration"
    EARLIER_LINKS = "earlier_links"  # `MEMORY` and `REFERENCES` by the file's link revision
    INITIAL_MEMORY = "initial_memory"
    PENDING_WITHDRAWALS = "pending_withdrawals"
    SOURCES = "sources"
    DRAFT_SOURCE = "draft_source"
    EXPORT_DIRECTORY = "export_folder"
    RECORDED_TERM_CHANGES = "recorded_term_changes"  # ids of those made on this computer
    SAMPLE = "sample"


class LocalProjectSettings:
    """Thread-safe JSON key-value store for the project with one identity."""

    def __init__(self, project_identity: str) -> None:
        self._path = get_data_directory("projects") / f"{hash_identity(project_identity)}.json"
        self._lock = threading.Lock()

    def get_value(self, key: str, default: Any = None) -> Any:
        return self.read_values().get(key, default)

    def get_record[Record](self, key: str, record_type: type[Record]) -> Record | None:
        def convert_value(values: Any = ()) -> Record | None:
            value = dict(values).get(key)
            return None if value is None else msgspec.convert(value, record_type)

        with self._lock:
            return read_settings_file(self._path, convert_value)

    def set_value(self, key: str, value: Any) -> None:
        self.update_values({key: value})

    def read_values(self) -> dict[str, Any]:
        with self._lock:
            return read_settings_file(self._path, dict[str, Any])

    def update_values(self, values: Mapping[str, Any]) -> None:
        with self._lock:
            merged = {**read_settings_file(self._path, dict[str, Any]), **values}
            write_atomically(self._path, json.dumps(merged, default=msgspec.to_builtins).encode())


def hash_identity(identity: str | Path) -> str:
    """Return a hash of `identity` that is a valid file name. Stored data depends on it."""
    return hashlib.sha256(str(identity).encode(errors="backslashreplace")).hexdigest()[:32]
