"""Project identity: a moved file keeps its identity and local settings, a copy gets new ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cat_tool.core.logs import log_and_suppress
from cat_tool.services.projects.backup_series import resolve_series_directory
from cat_tool.services.projects.file_locations import FileLocation, find_original
from cat_tool.services.projects.local_settings import LocalKey, LocalProjectSettings, hash_identity
from cat_tool.services.projects.memory_link import MemoryLink
from translations_db.connections import PROJECT_KIND
from translations_db.errors import ReadOnlyError
from translations_db.project.identity import ProjectIdentity
from translations_db.project.settings import SettingKey
from translations_db.project.store import ProjectFile
from translations_db.records.project import generate_id

_LINK_KEYS = LocalKey.MEMORY, LocalKey.REFERENCES
_UNINHERITED_KEYS = (
    LocalKey.EARLIER_LINKS,
    LocalKey.INITIAL_MEMORY,
    LocalKey.PENDING_WITHDRAWALS,
    LocalKey.EXPORT_DIRECTORY,
)


class ResolvedIdentity(NamedTuple):
    identity: ProjectIdentity
    original_path: Path | None = None  # set if the file was just detected as a copy


def resolve_identity(project: ProjectFile) -> ResolvedIdentity:
    """Record the location of `project`, and assign it a new identity if it is a copy."""
    identity = project.get_identity()
    local_settings = LocalProjectSettings(identity.to_string())
    location = local_settings.get_record(LocalKey.LOCATION, FileLocation)
    original_path = location and find_original(
        location, project.path, PROJECT_KIND, identity.to_string()
    )
    if original_path:
        return ResolvedIdentity(_detach_copy(project, identity, local_settings), original_path)
    if location != FileLocation.from_path(project.path):
        with log_and_suppress(OSError):  # the data directory may be full or read-only
            record_location(local_settings, project.path)
    return ResolvedIdentity(identity)


def record_location(local_settings: LocalProjectSettings, path: Path) -> None:
    """Make the file at `path` the owner of `local_settings` and of the project's backups."""
    local_settings.set_value(LocalKey.LOCATION, FileLocation.from_path(path))
    resolve_series_directory(path, PROJECT_KIND)


@contextmanager
def change_links(project: ProjectFile, local_settings: LocalProjectSettings) -> Iterator[None]:
    """Record the current memory links in `local_settings`; assign a new link revision on exit.

    Change the links in the `with` body. Earlier copies of `project` then use the recorded links.
    """
    values = local_settings.read_values()
    links = {key: values.get(key) for key in _LINK_KEYS}
    earlier_links = {**values.get(LocalKey.EARLIER_LINKS, {}), get_link_revision(project): links}
    local_settings.set_value(LocalKey.EARLIER_LINKS, earlier_links)
    yield
    with log_and_suppress(ReadOnlyError):
        project.set_setting(SettingKey.LINK_REVISION, generate_id())


def get_link_revision(project: ProjectFile) -> str:
    return str(project.get_setting(SettingKey.LINK_REVISION, ""))


def _detach_copy(
    project: ProjectFile, shared_identity: ProjectIdentity, local_settings: LocalProjectSettings
) -> ProjectIdentity:
    inherited_settings = _get_inherited_settings(local_settings, get_link_revision(project))
    inherited_settings[LocalKey.LOCATION] = FileLocation.from_path(project.path)
    identity = shared_identity._replace(copy_id=generate_id())
    try:
        with project.begin_write() as work:
            current_identity = project.get_identity()
            if current_identity != shared_identity:  # another process detached it first
                return current_identity
            work.settings.set_copy_id(identity.copy_id)
            LocalProjectSettings(identity.to_string()).update_values(inherited_settings)
    except ReadOnlyError:
        identity = shared_identity._replace(copy_id=hash_identity(project.path))
        read_only_settings = LocalProjectSettings(identity.to_string())
        read_only_settings.update_values(inherited_settings | read_only_settings.read_values())
    resolve_series_directory(project.path, PROJECT_KIND)
    return identity


def _get_inherited_settings(
    local_settings: LocalProjectSettings, link_revision: str
) -> dict[str, Any]:
    values = local_settings.read_values()
    values |= values.get(LocalKey.EARLIER_LINKS, {}).get(link_revision, {})
    if values.get(LocalKey.MEMORY):
        link = msgspec.convert(values[LocalKey.MEMORY], MemoryLink)
        values[LocalKey.MEMORY] = MemoryLink(link.uid, link.paths, is_private=link.is_private)
    return {
        key: value
        for key, value in values.items()
        if key not in _UNINHERITED_KEYS and value is not None
    }
