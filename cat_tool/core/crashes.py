"""Crash logs, which contain stack traces but no user text."""

import faulthandler
import os
import sys
import threading
import time
from pathlib import Path
from types import TracebackType

from cat_tool.core.log_file import configure_logging, format_redacted_traceback
from cat_tool.core.logs import log_and_suppress

MAX_CRASH_LOG_COUNT = 20


def install_crash_log() -> None:
    """Log uncaught exceptions to crash files, and handled exceptions to the application log."""
    configure_logging()
    sys.excepthook = _report_uncaught_exception
    threading.excepthook = lambda hook_args: _report_uncaught_exception(
        hook_args.exc_type, hook_args.exc_value, None
    )


def log_fatal_errors() -> None:
    """Enable `faulthandler`, to log the stack of a native crash in Qt or a numba kernel.

    The log contains only file names, line numbers and function names.
    """
    from cat_tool.core.user_profile import get_data_directory

    with log_and_suppress(OSError):
        path = get_data_directory("crashes") / "fatal.txt"
        faulthandler.enable(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600))


def write_crash_log(error: BaseException) -> Path:
    """Write the redacted traceback of `error` to a new log file, and return its path."""
    from importlib.metadata import version

    from cat_tool.core.user_profile import get_data_directory

    directory = get_data_directory("crashes")
    for old_path in sorted(directory.glob("*.log"))[: 1 - MAX_CRASH_LOG_COUNT]:
        old_path.unlink(missing_ok=True)
    header = f"cat-tool {version('cat-tool')}, Python {sys.version.split()[0]}, {sys.platform}"
    path = directory / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    path.write_text("\n".join([header, *format_redacted_traceback(error), ""]), encoding="utf-8")
    return path


def _report_uncaught_exception(
    error_type: type[BaseException], error: BaseException | None, _: TracebackType | None
) -> None:
    if error is None or not issubclass(error_type, Exception):
        return
    try:
        log_location = f"see {write_crash_log(error)}"
    except OSError:
        log_location = "the crash log could not be written"
    if sys.stderr:  # None on Windows if the GUI was started from a launcher
        print(f"cat-tool: unexpected {error_type.__name__}; {log_location}", file=sys.stderr)
