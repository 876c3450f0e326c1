"""Stream large plain or gzipped files as bytes or lines."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from cat_tool.core.errors import EncodingError, InvalidInputError, LimitExceededError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.filters.archive import MAX_MEMBER_BYTES
from cat_tool.filters.decoding import decode_text

MAX_LINE_CHARACTERS = 1_000_000

_GZIP_MAGIC = b"\x1f\x8b"
_SAMPLE_BYTES = 8 * 1024**2


class InputFile(NamedTuple):
    name: str
    stream: IO[bytes]  # decompressed
    raw_stream: IO[bytes]
    size_bytes: int

    def get_fraction_read(self) -> float:
        return self.raw_stream.tell() / self.size_bytes

    def read_bytes(self) -> bytes:
        """Return the decompressed content, which must not exceed `MAX_MEMBER_BYTES`."""
        data = self.stream.read(MAX_MEMBER_BYTES + 1)
        if len(data) > MAX_MEMBER_BYTES:
            message = tr(
                "{}: exceeds the size limit of {} MB for this format; "
                "TMX and line-aligned text may be larger"
            )
            raise LimitExceededError(message.format(self.name, MAX_MEMBER_BYTES // 1024**2))
        return data


def get_format_suffix(path: Path) -> str:
    """Return the lowercase suffix of `path` before any `.gz`: `.tmx` for `memory.TMX.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_input_file(path: Path) -> Iterator[InputFile]:
    """Open `path` for reading, decompressing it if it has the gzip signature."""
    try:
        raw_stream = path.open("rb")
    except OSError as error:
        error_type = NotFoundError if isinstance(error, FileNotFoundError) else InvalidInputError
        raise error_type(tr("{}: {}").format(path, error.strerror)) from None
    with raw_stream:
        header = raw_stream.peek(len(_GZIP_MAGIC))
        if not header:
            raise InvalidInputError(tr("{}: the file is empty").format(path.name))
        stream = (
            cast(IO[bytes], gzip.GzipFile(fileobj=raw_stream))
            if header.startswith(_GZIP_MAGIC)
            else raw_stream
        )
        try:
            yield InputFile(path.name, stream, raw_stream, max(path.stat().st_size, 1))
        except EOFError, gzip.BadGzipFile, zlib.error:
            message = tr("{}: the gzip file is truncated or corrupt")
            raise InvalidInputError(message.format(path.name)) from None


def read_file_lines(path: Path, lang: str | None, encoding: str | None) -> Iterator[str]:
    with open_input_file(path) as file:
        yield from read_lines(file.stream, file.name, lang, encoding)


def read_lines(
    stream: IO[bytes], file_name: str, lang: str | None, encoding: str | None
) -> Iterator[str]:
    """Yield the lines of `stream` without line endings.

    CR is the line separator only if the first `_SAMPLE_BYTES` bytes contain no LF.
    """
    sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        end = sample.rfind(b"\n") + 1 or len(sample)
        sample = sample[: end + end % 2 * (b"\0" in sample)]  # keep UTF-16 code units whole
    decoded = decode_text(sample, file_name, [lang], encoding)
    stream.seek(len(decoded.bom))
    text_stream = io.TextIOWrapper(
        stream, decoded.encoding, newline="\n" if "\n" in decoded.text else "\r"
    )
    del sample, decoded
    line_number = 0
    try:
        for line_number, line in enumerate(
            iter(partial(text_stream.readline, MAX_LINE_CHARACTERS), ""), 1
        ):
            if len(line) == MAX_LINE_CHARACTERS:
                message = tr("{}, line {}: reaches the limit of {:,} characters")
                raise LimitExceededError(message.format(file_name, line_number, len(line)))
            yield line.rstrip("\r\n")
    except UnicodeDecodeError:
        message = tr("{}, after line {}: not valid {}; specify the file's encoding")
        raise EncodingError(message.format(file_name, line_number, text_stream.encoding)) from None
    finally:
        if not stream.closed:
            text_stream.detach()
