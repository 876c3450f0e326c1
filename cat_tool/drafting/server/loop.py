"""The server loop: one JSON response line for each request, in order."""

import logging
import sys
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from typing import IO

from msgspec import Struct

from cat_tool.core.errors import UserError, format_error
from cat_tool.core.futures import BusyError
from cat_tool.core.messages import tr
from cat_tool.drafting.pipeline import TranslationPipeline
from cat_tool.drafting.protocol import FailureResponse, StateRequest, encode_message
from cat_tool.drafting.server.handler import RequestHandler
from cat_tool.drafting.server.maintenance import MaintenanceThread
from cat_tool.drafting.server.reader import QueuedRequest
from cat_tool.drafting.settings import PipelineConfig

_logger = logging.getLogger(__name__)


def serve_requests(
    config: PipelineConfig,
    requests: Iterable[QueuedRequest],
    output: IO[bytes],
    *,
    blocking: bool = True,
) -> None:
    """Write the response to each of `requests` to `output`.

    `DraftClient` requires `blocking=False`. docs/protocol.md describes both values of
    `blocking`.
    """

    def write_line(line: bytes) -> None:
        output.write(line)
        output.flush()

    def send_keep_alive() -> None:
        if not blocking:
            with suppress(OSError):  # writing the response reports it
                write_line(b"\n")

    with (
        TranslationPipeline(config, blocking=blocking, keep_alive=send_keep_alive) as pipeline,
        closing(RequestHandler(pipeline)) as handler,
        closing(MaintenanceThread(pipeline.engine_manager)) as maintenance,
    ):
        printed_warning = ""
        for queued_request in requests:
            with maintenance.lock:
                response = _execute_request(handler, queued_request)
                if not isinstance(queued_request.request, StateRequest):  # polling is not activity
                    maintenance.reset_idle_timer()
            if blocking and pipeline.warning_message != printed_warning:
                print(printed_warning := pipeline.warning_message, file=sys.stderr, flush=True)
            write_line(encode_message(response, with_templates=not blocking))


def _execute_request(handler: RequestHandler, queued_request: QueuedRequest) -> Struct:
    if isinstance(queued_request.request, UserError):
        return FailureResponse(format_error(queued_request.request))
    try:
        queued_request.cancellation.raise_if_cancelled()
        return handler.handle_request(queued_request.request, queued_request.cancellation)
    except BusyError:
        return FailureResponse(is_busy=True)
    except CancelledError:
        return FailureResponse("the request was cancelled")
    except (UserError, OSError) as error:
        return FailureResponse(format_error(error))
    except Exception as error:  # a bug in one request must not end the process
        _logger.exception("A request failed")
        return FailureResponse(tr("internal engine error: {}").format(repr(error)))
