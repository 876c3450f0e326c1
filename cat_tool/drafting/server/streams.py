"""Isolates the protocol's streams from output by plug-ins and native libraries."""

import io
import os
import sys
from typing import IO


def detach_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return private duplicates of standard input and output, valid until the process exits.

    Descriptor 0 is redirected to the null device and descriptor 1 to standard error. On Windows,
    a thread blocked on descriptor 0 would also block the loading of libraries.
    """
    try:
        input_descriptor, output_descriptor = sys.stdin.fileno(), sys.stdout.fileno()
    except io.UnsupportedOperation:  # in-memory streams
        return sys.stdin.buffer, sys.stdout.buffer
    streams = (
        os.fdopen(os.dup(input_descriptor), "rb", closefd=False),
        os.fdopen(os.dup(output_descriptor), "wb", closefd=False),
    )
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_descriptor, input_descriptor)
    os.dup2(sys.stderr.fileno() if sys.stderr else null_descriptor, output_descriptor)
    os.close(null_descriptor)
    return streams
