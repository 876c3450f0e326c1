"""The stored link from a project to its writable memory."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.languages import is_compatible
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory
from cat_tool.services.projects.file_locations import FileLocation
from cat_tool.services.projects.local_settings import LocalKey, LocalProjectSettings
from translations_db.errors import StorageError
from translations_db.memory.protocols import ReadableMemory
from translations_db.memory.store import SQLiteMemory


class MemoryLink(msgspec.Struct, frozen=True):
    uid: str = msgspec.field(name="uid")
    paths: list[str] = msgspec.field(name="places")  # relative to the project, then absolute
    # False for any memory other than the project's first.
    is_initial: bool = msgspec.field(name="initial", default=True)
    # Created for a project from another computer. None if release 0.1.0 stored the link.
    is_private: bool | None = msgspec.field(name="private", default=None)
    # The memory's revisions before and after the switch copied the project's confirmations.
    start_revision: int = msgspec.field(name="start_revision", default=0)
    copied_revision: int = msgspec.field(name="copied_revision", default=0)
    origin: str = msgspec.field(name="origin", default="")  # the project's name at that time

    @property
    def directory(self) -> Path:
        """The memory's last known directory, even if it is corrupt or missing."""
        return Path(self.paths[-1])

    def matches_memory(self, memory: ReadableMemory) -> bool:
        """Return whether `memory` is the linked memory, possibly moved, and not a copy of it."""
        is_moved = not self.directory.exists()
        return memory.uid == self.uid and (is_moved or self.directory == memory.directory)


def validate_memory_languages(memory: ReadableMemory, source_lang: str, target_lang: str) -> None:
    if not (
        is_compatible(memory.source_lang, source_lang)
        and is_compatible(memory.target_lang, target_lang)
    ):
        message = tr("{}: the memory is from {} to {}, but the project is from {} to {}")
        raise InvalidInputError(
            message.format(
                memory.directory, memory.source_lang, memory.target_lang, source_lang, target_lang
            )
        )


def build_link_paths(project_path: Path, directory: Path) -> list[str]:
    paths = [str(directory)]
    with suppress(ValueError):  # on Windows, no relative path exists across drives
        paths.insert(0, os.path.relpath(directory, project_path.resolve().parent))
    return paths


def plan_link_settings(
    local_settings: LocalProjectSettings,
    project_path: Path,
    memory: ReadableMemory,
    withdraw: bool | None,
) -> dict[str, Any]:
    """Return the local settings that link the project to `memory`. See `Project.switch_memory`."""
    paths = build_link_paths(project_path, memory.directory)
    old_link = local_settings.get_record(LocalKey.MEMORY, MemoryLink)
    if old_link and old_link.matches_memory(memory):
        return {LocalKey.MEMORY: msgspec.structs.replace(old_link, paths=paths)}
    initial_link = local_settings.get_record(LocalKey.INITIAL_MEMORY, MemoryLink) or old_link
    pending_withdrawals = (
        local_settings.get_record(LocalKey.PENDING_WITHDRAWALS, list[MemoryLink]) or []
    )
    if old_link and (not old_link.is_initial if withdraw is None else withdraw):
        pending_withdrawals.append(msgspec.structs.replace(old_link, paths=old_link.paths[-1:]))
    if initial_link and initial_link.matches_memory(memory):
        link = msgspec.structs.replace(initial_link, paths=paths)
    else:
        link = MemoryLink(memory.uid, paths, not initial_link, False, memory.get_revision())
    return {
        LocalKey.MEMORY: link,
        LocalKey.INITIAL_MEMORY: initial_link,
        LocalKey.PENDING_WITHDRAWALS: [
            pending_link
            for pending_link in pending_withdrawals
            if not pending_link.matches_memory(memory)
        ],
    }


def open_linked_memory(
    local_settings: LocalProjectSettings, project_path: Path
) -> SQLiteMemory | None:
    link = local_settings.get_record(LocalKey.MEMORY, MemoryLink)
    return open_link(link, project_path) if link else None


def open_link(link: MemoryLink, project_path: Path) -> SQLiteMemory:
    """Open the memory of `link`, trying the path relative to `project_path`, then the absolute
    path.

    Raise `StorageError` if the memory found does not have `link.uid`, since it may belong to
    another client.
    """
    for path in link.paths:
        try:
            memory = SQLiteMemory(project_path.parent / path)
        except StorageError as error:
            last_error = error
            continue
        if memory.uid == link.uid:
            return memory
        memory.close()
        last_error = StorageError(
            f"{memory.directory}: is not the memory linked to the project (different id)"
        )
    raise last_error


def get_linked_directory(local_settings: LocalProjectSettings) -> Path | None:
    link = local_settings.get_record(LocalKey.MEMORY, MemoryLink)
    return link.directory if link else None


def list_linked_projects(memory: ReadableMemory) -> list[Path]:
    """Return the last known paths of the projects that write to `memory`."""
    paths = []
    for settings_path in get_data_directory("projects").glob("*.json"):
        with suppress(OSError, ValueError, KeyError):
            values = msgspec.json.decode(settings_path.read_bytes(), type=dict[str, Any])
            if msgspec.convert(values[LocalKey.MEMORY], MemoryLink).matches_memory(memory):
                paths.append(Path(msgspec.convert(values[LocalKey.LOCATION], FileLocation).path))
    return paths
