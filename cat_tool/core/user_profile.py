"""The user's data and settings directories, name and role."""

import getpass
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cat_tool.core.atomic import write_atomically
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from translations_db.records.enums import Role

APPLICATION_NAME = "cat-tool"


class User(NamedTuple):
    name: str
    role: Role = Role.TRANSLATOR


def get_data_directory(*subdirectories: str) -> Path:
    """Return `subdirectories` joined to the user's data directory, creating it if missing."""
    return _ensure_directory(
        platformdirs.user_data_path(APPLICATION_NAME, appauthor=False), "data", *subdirectories
    )


def get_settings_directory() -> Path:
    return _ensure_directory(
        platformdirs.user_config_path(APPLICATION_NAME, appauthor=False), "settings"
    )


def get_memories_directory() -> Path:
    return get_data_directory("memories")


def get_current_user() -> User:
    """Return the user from `CAT_TOOL_USER` and `CAT_TOOL_ROLE`, `user.json` or the login name."""
    settings = read_settings_file(get_settings_directory() / "user.json", dict[str, str])
    name = os.environ.get("CAT_TOOL_USER") or settings.get("name") or _get_login_name()
    role = os.environ.get("CAT_TOOL_ROLE") or settings.get("role") or Role.TRANSLATOR
    if role not in list(Role):
        template = tr("CAT_TOOL_ROLE: invalid role {}; expected one of {}")
        raise InvalidInputError(template.format(role, ", ".join(Role)))
    return User(name, Role(role))


def save_user(user: User) -> None:
    settings = {"name": user.name, "role": user.role.value}
    write_atomically(get_settings_directory() / "user.json", json.dumps(settings).encode())


def read_settings_file[Content](path: Path, content_type: Callable[..., Content]) -> Content:
    """Return the JSON at `path` as `content_type`, or `content_type()` if the file is missing."""
    try:
        return content_type(json.loads(path.read_bytes())) if path.exists() else content_type()
    except (TypeError, ValueError) as error:
        template = tr("{}: corrupt settings file; delete it and enter the settings again")
        raise InvalidInputError(template.format(path)) from error


def _get_login_name() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        return "translator"


def _ensure_directory(default_directory: Path, category: str, *subdirectories: str) -> Path:
    home_override = os.environ.get("CAT_TOOL_HOME")
    directory = (
        Path(home_override, category).absolute() if home_override else default_directory
    ).joinpath(*subdirectories)
    directory.mkdir(parents=True, exist_ok=True)
    return directory
