"""The window's actions. An action is enabled while a handler is registered for its command."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from cat_tool.ui.widgets.preferences import Preferences
from cat_tool.ui.workspace.menus import Command, Menu, MenuFactory

CommandHandlers = Mapping[str, Callable[[], object]]


class ActionRegistry(QObject):
    """Builds the menus and maps command names to actions, handlers and shortcuts."""

    command_triggered = Signal(str)
    command_toggled = Signal(str, bool)

    def __init__(self, window: QMainWindow, settings: Preferences) -> None:
        super().__init__(window)
        self.actions: dict[str, QAction] = {}
        self._window = window
        self._settings = settings
        self._default_shortcuts: dict[str, str] = {}
        self._handlers: dict[str, Callable[[], object]] = {}
        for menu in MenuFactory(self).create_menus():
            self._populate_menu(window.menuBar().addMenu(menu.title), menu)

    def register_handlers(self, handlers: CommandHandlers) -> None:
        self._handlers.update(handlers)
        for name in handlers:
            self.actions[name].setEnabled(True)

    def unregister_handlers(self, names: Iterable[str]) -> None:
        for name in names:
            self._handlers.pop(name, None)
            self.actions[name].setEnabled(False)

    def run_command(self, name: str) -> None:
        """Call the handler of the command `name`; do nothing if none is registered."""
        if name in self._handlers:
            self.command_triggered.emit(name)
            self._handlers[name]()

    def get_shortcut_text(self, name: str) -> str:
        """Return the shortcut of the command `name` as text, or its title if it has none."""
        keys = self.actions[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        return keys.replace("Return", "Enter") or self.actions[name].text()

    def assign_shortcuts(self, name: str, shortcuts: Sequence[QKeySequence]) -> None:
        """Assign `shortcuts` exclusively to the command `name`, and save the changed bindings."""
        for action_name, action in self.actions.items():
            remaining = [shortcut for shortcut in action.shortcuts() if shortcut not in shortcuts]
            if action_name == name or len(remaining) < len(action.shortcuts()):
                action.setShortcuts(list(shortcuts) if action_name == name else remaining)
                serialized = QKeySequence.listToString(action.shortcuts())
                self._settings.setValue(f"keys/{action_name}", serialized)

    def reset_shortcuts(self) -> None:
        self._settings.remove("keys")
        for name, keys in self._default_shortcuts.items():
            self.actions[name].setShortcuts(_parse_shortcuts(keys))

    def _populate_menu(self, qt_menu: QMenu, menu: Menu) -> None:
        for entry in menu.entries:
            if entry is None:
                qt_menu.addSeparator()
            elif isinstance(entry, Menu):
                self._populate_menu(qt_menu.addMenu(entry.title), entry)
            else:
                qt_menu.addAction(self._create_action(entry))

    def _create_action(self, command: Command) -> QAction:
        name = command.name
        action = self.actions[name] = QAction(command.title, self)
        action.setObjectName(name)
        self._default_shortcuts[name] = command.shortcuts
        action.setShortcuts(
            _parse_shortcuts(self._settings.get_string(f"keys/{name}", command.shortcuts))
        )
        action.setEnabled(command.checkable)
        if command.checkable:
            action.setCheckable(True)
            action.setChecked(self._settings.is_enabled(name))
            action.toggled.connect(partial(self._handle_toggle, name))
        else:
            action.triggered.connect(lambda: self.run_command(name))
        self._window.addAction(action)
        return action

    def _handle_toggle(self, name: str, checked: bool) -> None:
        self._settings.setValue(name, checked)
        self.command_toggled.emit(name, checked)


def _parse_shortcuts(keys: str) -> list[QKeySequence]:
    return QKeySequence.listFromString(keys) if keys else []
