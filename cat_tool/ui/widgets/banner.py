"""A non-modal message banner with an optional action button."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame

from cat_tool.ui.widgets.components import create_button, create_label, create_row_layout


class RecoveryAction(NamedTuple):
    """A button's `title` and `callback`, displayed beside a message."""

    title: str
    callback: Callable[[], object]


class Banner(QFrame):
    def __init__(self, kind: str = "") -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self._action: RecoveryAction | None = None
        self.message = create_label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.action_button = create_button("", self._run_action)
        layout = create_row_layout(margin=7, spacing=10)
        if kind == "error":
            layout.addWidget(create_label("⚠", "error"))
        layout.addWidget(self.message, 1)
        layout.addWidget(self.action_button)
        layout.addWidget(create_button(self.tr("Dismiss"), self.hide, "link"))
        self.setLayout(layout)
        self.hide()

    def show_message(self, text: str, action: RecoveryAction | None = None) -> None:
        self.message.setText(text)
        self.set_action(action)
        self.setAccessibleName(text)
        self.show()
        QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))

    def set_action(self, action: RecoveryAction | None) -> None:
        self._action = action
        self.action_button.setText(action.title if action else "")
        self.action_button.setVisible(action is not None)

    def _run_action(self) -> None:
        self.hide()
        if self._action:
            self._action.callback()
