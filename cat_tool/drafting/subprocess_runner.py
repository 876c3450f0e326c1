"""Runs a long job in a subprocess that can be killed at any time."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, cast

from cat_tool.core.crashes import log_fatal_errors, write_crash_log
from cat_tool.core.errors import EngineUnavailableError, UserError, format_error
from cat_tool.core.log_file import configure_logging
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback


def run_in_subprocess[Result](job: Callable[..., Result], progress: ProgressCallback) -> Result:
    """Run `job(progress=...)` in a subprocess and return its result.

    The subprocess is killed if `progress` raises an exception.
    """
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run_job, args=(job, sender), daemon=True)
    process.start()
    sender.close()
    last_progress = ("Starting", 0.0)
    try:
        while True:
            match receiver.recv() if receiver.poll(0.1) else None:
                case "progress", stage, fraction:
                    last_progress = stage, fraction
                case "error", message:
                    raise UserError(message)
                case "done", result:
                    return cast(Result, result)
            progress(*last_progress)
    except EOFError, BrokenPipeError:
        template = tr(
            "{}: the worker process terminated, possibly out of memory; nothing was changed"
        )
        raise EngineUnavailableError(template.format(last_progress[0])) from None
    finally:
        process.kill()
        process.join()
        receiver.close()


def _run_job(job: Callable[..., Any], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl+C
    if sys.platform != "win32":
        os.nice(5)  # lower priority than the editor and the engine server
    sys.stdout = sys.stderr  # a plug-in may print, and the parent's output may be JSON
    configure_logging()
    log_fatal_errors()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        result = job(progress=lambda stage, fraction: sender.send(("progress", stage, fraction)))
    except (UserError, OSError) as error:
        sender.send(("error", format_error(error)))
    except Exception as error:  # multiprocessing would print it, and it may quote the user's text
        message = tr("unexpected {}; see {}").format(type(error).__name__, write_crash_log(error))
        sender.send(("error", message))
    else:
        sender.send(("done", result))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
