"""Handlers of the Settings, Shortcuts, text size and About commands."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from cat_tool.core.user_profile import save_user
from cat_tool.ui.app.settings_dialog import SettingsDialog
from cat_tool.ui.app.shortcuts_dialog import ShortcutsDialog
from cat_tool.ui.widgets.dialogs import PromptDialog
from cat_tool.ui.widgets.preferences import FONT_SIZES, Preferences
from cat_tool.ui.widgets.tasks import TaskExecutor
from cat_tool.ui.widgets.theme import ColorScheme, apply_theme
from cat_tool.ui.workspace.actions import ActionRegistry


def apply_scheme(scheme: ColorScheme) -> None:
    if isinstance(application := QApplication.instance(), QApplication):
        apply_theme(application, scheme)


class SettingsActions(QObject):
    style_changed = Signal()
    user_changed = Signal()

    def __init__(
        self, window: QWidget, settings: Preferences, commands: ActionRegistry, tasks: TaskExecutor
    ) -> None:
        super().__init__(window)
        self._window = window
        self._settings = settings
        self._tasks = tasks
        commands.register_handlers(
            {
                "settings": self._edit_settings,
                "shortcuts": lambda: ShortcutsDialog(commands, window).open(),
                "larger": partial(self._adjust_font_size, 1),
                "smaller": partial(self._adjust_font_size, -1),
                "about": self._show_about_dialog,
            }
        )
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_scheme)

    def _apply_scheme(self) -> None:
        apply_scheme(self._settings.scheme)
        self.style_changed.emit()

    def _adjust_font_size(self, delta: int) -> None:
        if (size := self._settings.font_size + delta) in FONT_SIZES:
            self._settings.setValue("font_size", size)
            self.style_changed.emit()

    def _edit_settings(self) -> None:
        dialog = SettingsDialog(self._settings, self._window)
        dialog.accepted.connect(partial(self._save_settings, dialog))
        dialog.open()

    def _save_settings(self, dialog: SettingsDialog) -> None:
        self._settings.setValue("scheme", dialog.scheme.currentData())
        self._settings.setValue("font_size", dialog.font_size.value())
        self._apply_scheme()
        save = partial(save_user, dialog.get_user())
        self._tasks.submit_write(save, lambda _: self.user_changed.emit())

    def _show_about_dialog(self) -> None:
        from importlib.metadata import version

        text = self.tr(
            "An offline editor for computer-aided translation, with an engine that learns from "
            "each correction.\n\nIt uses Qt through PySide6, under the LGPL."
        )
        dialog = PromptDialog(self._window, f"cat-tool {version('cat-tool')}", text)
        dialog.add_buttons(self.tr("Close"), cancellable=False)
        dialog.open()
