"""Exceptions whose messages are shown to the user."""

from cat_tool.core.messages import Message


class UserError(Exception):
    """An operation failed and changed nothing. The message names the file, location and cause."""


class InvalidInputError(UserError):
    """An argument, setting, request or file content is malformed or ambiguous."""


class EncodingError(InvalidInputError):
    """A file could not be decoded. The operation can be retried with an explicit encoding."""


class UnsupportedFormatError(UserError):
    """A file type, format version or format feature is not supported."""


class LimitExceededError(UserError):
    """An input exceeds a limit on size, count or nesting depth."""


class NotFoundError(UserError):
    """A requested file, segment, translation unit or other resource does not exist."""


class ConflictError(UserError):
    """The operation conflicts with the current state: an existing file, a lock, a newer version."""


class EngineUnavailableError(UserError):
    """An MT engine or its model is not installed, failed to start or stopped responding."""


def format_error(error: Exception) -> str:
    """Return a one-line message for `error`, a `UserError` or an `OSError`."""
    if isinstance(error, OSError) and error.strerror:
        reason = error.strerror[:1].lower() + error.strerror[1:]
        return f"{error.filename}: {reason}" if error.filename else reason
    line = " ".join(str(error).splitlines())
    match error.args:
        case [Message() as message] if message == line:
            return message
    return line
