"""User preferences and window state, stored in `window.ini`."""

from pathlib import Path

from PySide6.QtCore import QSettings

from cat_tool.core.user_profile import get_settings_directory
from cat_tool.ui.widgets.theme import ColorScheme

FONT_SIZES = range(10, 37)
_MAX_RECENT_PROJECTS = 12


class Preferences(QSettings):
    def __init__(self) -> None:
        super().__init__(str(get_settings_directory() / "window.ini"), QSettings.Format.IniFormat)

    def get_string(self, key: str, default: str = "") -> str:
        return str(self.value(key, default, str))

    def is_enabled(self, key: str) -> bool:
        return bool(self.value(key, True, bool))

    @property
    def scheme(self) -> ColorScheme:
        stored_value = self.get_string("scheme")
        return (
            ColorScheme(stored_value) if stored_value in list(ColorScheme) else ColorScheme.SYSTEM
        )

    @property
    def font_size(self) -> int:
        size = self.get_string("font_size")
        return int(size) if size.isdecimal() and int(size) in FONT_SIZES else 15

    @property
    def recent_projects(self) -> list[Path]:
        return [Path(line) for line in self.get_string("recent").split("\n") if line]

    def add_recent_project(self, project_path: Path) -> None:
        recent = dict.fromkeys([project_path.resolve(), *self.recent_projects])
        self.setValue("recent", "\n".join(map(str, list(recent)[:_MAX_RECENT_PROJECTS])))
        self.sync()
