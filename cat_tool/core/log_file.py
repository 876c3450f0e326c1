"""The rotating application log, which contains no user text and no user paths."""

import logging
from contextlib import closing, suppress
from pathlib import Path
from typing import override

MAX_LOG_BYTES = 500_000
LOG_BACKUP_COUNT = 2
_MAX_TRACEBACK_LINES = 2000


class _RedactingFormatter(logging.Formatter):
    """A formatter that outputs the message template and replaces each non-numeric argument with
    its type name.
    """

    @override
    def format(self, record: logging.LogRecord) -> str:
        arguments = record.args if isinstance(record.args, tuple) else ()
        message = record.msg if type(record.msg) is str else _redact_value(record.msg)
        if arguments:
            message = f"{message} [{', '.join(map(_redact_value, arguments))}]"
        location = f"{_shorten_source_path(record.pathname)}:{record.lineno}"
        lines = [f"{self.formatTime(record)} {record.process} {record.levelname} {location}"]
        lines[0] += f" {message}"
        if record.exc_info and (error := record.exc_info[1]):
            lines += format_redacted_traceback(error)
        return "\n".join(lines)


class _SharedFileHandler(logging.Handler):
    """A log handler that reopens the file for each record.

    Windows cannot rotate a file that is open in another process.
    """

    @override
    def emit(self, record: logging.LogRecord) -> None:
        from logging.handlers import RotatingFileHandler

        from cat_tool.core.user_profile import get_data_directory

        with suppress(OSError):  # a full disk must not fail the operation that is being logged
            path = get_data_directory("logs") / "cat-tool.log"
            handler = RotatingFileHandler(path, "a", MAX_LOG_BYTES, LOG_BACKUP_COUNT, "utf-8")
            handler.handleError = lambda record: None  # type: ignore[method-assign]
            handler.setFormatter(_RedactingFormatter())
            with closing(handler):
                handler.emit(record)


_file_handler = _SharedFileHandler()


def configure_logging() -> None:
    """Send records of level INFO and above to `logs/cat-tool.log` in the data directory."""
    for name in "cat_tool", "translations_db":
        logger = logging.getLogger(name)
        logger.setLevel(logging.INFO)
        logger.addHandler(_file_handler)


def format_redacted_traceback(error: BaseException) -> list[str]:
    """Return the exception types, error codes and stack frames of `error` and its causes.

    Exception messages are omitted, because they can contain user text or paths.
    """
    import traceback

    lines: list[str] = []
    cause: BaseException | None = error
    while cause and len(lines) < _MAX_TRACEBACK_LINES:  # the chain of causes can be cyclic
        lines.append(f"{type(cause).__module__}.{type(cause).__qualname__}")
        if isinstance(cause, OSError) and isinstance(cause.errno, int):
            lines[-1] += f" (errno {cause.errno})"
        lines += [
            f"  {_shorten_source_path(frame.filename)}:{frame.lineno} in {frame.name}"
            for frame in traceback.extract_tb(cause.__traceback__)
        ]
        cause = cause.__cause__ or cause.__context__
    return lines


def _redact_value(value: object) -> str:
    return repr(value) if isinstance(value, int | float) else f"<{type(value).__name__}>"


def _shorten_source_path(path: str) -> str:
    return "/".join(Path(path).parts[-2:])
