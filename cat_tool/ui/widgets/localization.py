"""Translates messages from the non-Qt layers into the interface language."""

from PySide6.QtCore import QCoreApplication

from cat_tool.core.errors import format_error
from cat_tool.core.messages import Message


def localize_message(text: str) -> str:
    """Translate `text` and its arguments if it is a `Message`; otherwise return it unchanged."""
    if not isinstance(text, Message):
        return text
    values = (localize_message(value) if isinstance(value, str) else value for value in text.values)
    return QCoreApplication.translate("", text.template).format(*values)


def localize_error(error: Exception) -> str:
    match error.args:
        case [Message() as message]:
            return localize_message(message)
    return format_error(error)
