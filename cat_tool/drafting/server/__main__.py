"""The process that `DraftClient` starts."""

import os
import sys
from contextlib import suppress
from itertools import chain

from cat_tool.core.crashes import install_crash_log, log_fatal_errors
from cat_tool.core.errors import format_error
from cat_tool.drafting.protocol import FailureResponse, encode_message
from cat_tool.drafting.server.loop import serve_requests
from cat_tool.drafting.server.reader import RequestReader
from cat_tool.drafting.server.streams import detach_standard_streams
from cat_tool.drafting.settings import PipelineConfig


def main() -> None:
    """Serve the requests on standard input.

    If the memory cannot be opened, respond with the error and try again at the next request.
    """
    install_crash_log()
    log_fatal_errors()
    config = PipelineConfig.from_json(sys.argv[1])
    input_stream, output = detach_standard_streams()
    reader = RequestReader(input_stream)
    with suppress(OSError):  # the client has exited
        for first_request in reader:
            try:
                serve_requests(config, chain([first_request], reader), output, blocking=False)
            except OSError as error:
                output.write(
                    encode_message(FailureResponse(format_error(error)), with_templates=True)
                )
                output.flush()
    os._exit(0)  # a thread may still be compiling


if __name__ == "__main__":
    main()
