"""Logging of handled exceptions. The module `log_file` defines the log's format and path."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_logger = logging.getLogger("cat_tool")
_logger.addHandler(logging.NullHandler())  # the default handler would print messages to stderr


@contextmanager
def log_and_suppress(*error_types: type[Exception]) -> Iterator[None]:
    """Suppress `error_types` like `contextlib.suppress`, and log the type and stack."""
    try:
        yield
    except error_types:
        _logger.warning("Suppressed exception", exc_info=True, stacklevel=3)
