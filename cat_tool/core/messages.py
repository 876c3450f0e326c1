"""Translatable English messages for the layers below the GUI.

Qt's `lupdate` extracts each `tr("…")` call, although this `tr` does not depend on Qt.
"""

from collections.abc import Iterable
from typing import Any


class Message(str):
    """An English string that retains its `template` and `values` for later translation."""

    __slots__ = "template", "values"
    template: str
    values: tuple[object, ...]

    def format(self, *values: object) -> Message:  # type: ignore[override]
        message = Message(self.template.format(*values))
        message.template, message.values = self.template, values
        return message


def tr(template: str) -> Message:
    message = Message(template)
    message.template, message.values = template, ()
    return message


def join_messages(separator: str, parts: Iterable[str]) -> Message:
    """Join `parts` with `separator` into a `Message` whose parts stay translatable."""
    values = tuple(parts)
    return tr(separator.join(["{}"] * len(values))).format(*values)


def to_json(value: object) -> object:
    """Serialize `value` for another process; a `Message` becomes `[template, *values]`."""
    if isinstance(value, Message):
        return [value.template, *map(to_json, value.values)]
    return value if isinstance(value, int | float) else str(value)


def from_json(value: Any) -> Any:
    return tr(value[0]).format(*map(from_json, value[1:])) if isinstance(value, list) else value
