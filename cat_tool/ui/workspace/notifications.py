"""Publishes status, hint, result and error messages as signals for the window and grid."""

from PySide6.QtCore import QObject, Signal

from cat_tool.ui.widgets.banner import RecoveryAction
from cat_tool.ui.widgets.localization import localize_message


class NotificationService(QObject):
    status_posted = Signal(str)
    hint_posted = Signal(str)
    result_posted = Signal(str, object)
    error_posted = Signal(str, object)

    def show_status(self, message: str) -> None:
        """Show `message` briefly in the status bar."""
        self.status_posted.emit(localize_message(message))

    def show_hint(self, message: str) -> None:
        """Show `message` under the active row until that row is edited or deactivated."""
        self.hint_posted.emit(message)

    def show_result(self, message: str, action: RecoveryAction | None = None) -> None:
        """Show `message` in a banner until it is dismissed."""
        self.result_posted.emit(localize_message(message), action)

    def show_error(self, message: str, action: RecoveryAction | None = None) -> None:
        self.error_posted.emit(localize_message(message), action)
