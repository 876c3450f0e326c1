"""The dialog that lists and reassigns keyboard shortcuts."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QHeaderView,
    QKeySequenceEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from cat_tool.ui.widgets.components import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
    set_accessible_name,
)
from cat_tool.ui.widgets.dialogs import Dialog
from cat_tool.ui.workspace.actions import ActionRegistry

_Modifier = Qt.KeyboardModifier


class ShortcutsDialog(Dialog):
    def __init__(self, commands: ActionRegistry, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Keyboard shortcuts"))
        self.resize(620, 620)
        self._commands = commands
        search_field = create_line_edit(self.tr("Search"))
        self.table = set_accessible_name(QTreeWidget(), self.tr("Commands"))
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels([self.tr("Command"), self.tr("Keys")])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.ensurePolished()
        self.items = {name: QTreeWidgetItem(self.table) for name in commands.actions}
        self.shortcut_field = set_accessible_name(
            QKeySequenceEdit(maximumSequenceLength=1), self.tr("New keys")
        )
        self.message = create_label(kind="muted")
        remove_button = create_button(
            self.tr("No keys"), lambda: self.assign_shortcut(QKeySequence())
        )
        self.body.addWidget(search_field)
        self.body.addWidget(self.table)
        self.body.addLayout(
            create_row_layout(
                create_label(self.tr("New keys"), word_wrap=False),
                self.shortcut_field,
                remove_button,
            )
        )
        self.body.addWidget(self.message)
        reset_button = create_button(self.tr("Reset all"), self._reset_shortcuts)
        button_box = self.add_buttons(self.tr("Close"), cancellable=False)
        button_box.addButton(reset_button, QDialogButtonBox.ButtonRole.ResetRole)
        search_field.textChanged.connect(self._filter_commands)
        self.shortcut_field.editingFinished.connect(self._handle_shortcut_entered)
        self.table.itemActivated.connect(lambda: self.shortcut_field.setFocus())
        self._show_shortcuts()
        self.table.setCurrentItem(self.items["confirm"])

    def assign_shortcut(self, shortcut: QKeySequence) -> None:
        """Assign `shortcut` to the selected command, unless it is reserved for text input."""
        name = next(name for name, item in self.items.items() if item is self.table.currentItem())
        if error_message := self._get_validation_error(shortcut):
            self.message.setText(error_message)
            return
        actions = self._commands.actions
        conflicting_titles = [
            action.text()
            for action_name, action in actions.items()
            if action_name != name and shortcut in action.shortcuts()
        ]
        self.message.setText(
            self.tr("Taken from “{}”.").format(conflicting_titles[0]) if conflicting_titles else ""
        )
        self._commands.assign_shortcuts(name, [] if shortcut.isEmpty() else [shortcut])
        self._show_shortcuts()

    def _handle_shortcut_entered(self) -> None:
        if not (shortcut := self.shortcut_field.keySequence()).isEmpty():
            self.shortcut_field.clear()
            self.assign_shortcut(shortcut)
            self.table.setFocus()

    def _get_validation_error(self, shortcut: QKeySequence) -> str:
        if shortcut.isEmpty():
            return ""
        key, modifiers = shortcut[0].key(), shortcut[0].keyboardModifiers()  # type: ignore[index]
        has_control, has_alt = (
            _Modifier.ControlModifier in modifiers,
            _Modifier.AltModifier in modifiers,
        )
        if key >= Qt.Key.Key_Escape:  # not a printable key
            return ""
        if has_control and has_alt:
            return self.tr("Ctrl+Alt is AltGr on many keyboards, where it types characters.")
        if key == Qt.Key.Key_Space and modifiers == _Modifier.ControlModifier:
            return self.tr("Ctrl+Space switches input methods.")
        is_unmodified = not (has_control or has_alt or _Modifier.MetaModifier in modifiers)
        return self.tr("That key is needed for typing.") if is_unmodified else ""

    def _reset_shortcuts(self) -> None:
        self._commands.reset_shortcuts()
        self._show_shortcuts()

    def _filter_commands(self, query: str) -> None:
        for item in self.items.values():
            item.setHidden(query.casefold() not in f"{item.text(0)} {item.text(1)}".casefold())

    def _show_shortcuts(self) -> None:
        for name, item in self.items.items():
            action = self._commands.actions[name]
            native = QKeySequence.SequenceFormat.NativeText
            item.setText(0, action.text())
            item.setText(
                1, "  or  ".join(shortcut.toString(native) for shortcut in action.shortcuts())
            )
