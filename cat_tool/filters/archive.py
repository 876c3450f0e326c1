"""Read untrusted zip archives within size limits, and rewrite them with replaced members."""

import copy
import io
import lzma
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import IO

from cat_tool.core.errors import InvalidInputError, LimitExceededError, UnsupportedFormatError
from cat_tool.core.messages import tr

MAX_MEMBER_COUNT = 50_000
MAX_UNCOMPRESSED_BYTES = 2 * 1024**3
MAX_MEMBER_BYTES = 256 * 1024**2  # for a member that is parsed in memory
# Archives that decompress to more than the threshold must not exceed the compression ratio.
RATIO_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO = 100 * 1024**2, 200

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED_FLAG = 0x1
_CORRUPTION_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, OSError, OverflowError, ValueError),
)


class Archive:
    """A zip archive, validated on opening. `name` is the file name for error messages."""

    def __init__(self, data: bytes | IO[bytes], name: str) -> None:
        self.name = name
        stream = io.BytesIO(data) if isinstance(data, bytes) else data
        header = stream.read(1024)
        if header.startswith(_COMPOUND_FILE_SIGNATURE):
            message = tr(
                "{}: password-protected, or in the Office 97-2003 format; save a copy in the "
                "current format, without a password"
            )
            raise UnsupportedFormatError(message.format(name))
        if b"PK" not in header:
            raise InvalidInputError(
                tr("{}: not a zip archive, although its extension requires one").format(name)
            )
        with self._report_corruption(tr("the archive")):
            self._zip = zipfile.ZipFile(stream)
        self._members = {member.filename: member for member in self._zip.infolist()}
        self._validate_members()

    @property
    def member_names(self) -> list[str]:
        return [name for name in self._members if not name.endswith("/")]

    def __contains__(self, member: str) -> bool:
        return member in self._members

    def get_member_size(self, member: str) -> int:
        """Return the uncompressed size of `member` in bytes."""
        return self._get_member_info(member).file_size

    def read_member(self, member: str) -> bytes:
        if self.get_member_size(member) > MAX_MEMBER_BYTES:
            message = tr("{}, {}: uncompressed size exceeds the limit of {} MB")
            raise LimitExceededError(message.format(self.name, member, MAX_MEMBER_BYTES // 1024**2))
        return self._decompress_member(member)

    @contextmanager
    def open_member(self, member: str) -> Iterator[IO[bytes]]:
        """Open `member` as a stream; `MAX_MEMBER_BYTES` does not apply."""
        with (
            self._report_corruption(member),
            self._zip.open(self._get_member_info(member)) as stream,
        ):
            yield stream

    def rewrite_members(
        self, replacements: Mapping[str, bytes], removed_members: Collection[str] = ()
    ) -> bytes:
        """Return the archive with `replacements` applied and without `removed_members`.

        Member order and timestamps are preserved; new members are appended.
        """
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, member in self._members.items():
                if name not in removed_members:
                    entry = copy.copy(member)
                    entry.extra = b""
                    content = (
                        replacements[name]
                        if name in replacements
                        else self._decompress_member(name)
                    )
                    archive.writestr(entry, content, compresslevel=3)
            for name, content in replacements.items():
                if name not in self:
                    archive.writestr(name, content)
        return output.getvalue()

    def verify_members(self) -> None:
        """Decompress every member, so that corruption is reported at import instead of export."""
        for member in self._members:
            with self.open_member(member) as stream:
                while stream.read(1024**2):
                    pass

    def _decompress_member(self, member: str) -> bytes:
        with self.open_member(member) as stream:
            return stream.read(self.get_member_size(member) + 1)

    def _get_member_info(self, member: str) -> zipfile.ZipInfo:
        if member not in self:
            raise InvalidInputError(
                tr("{}: the archive member {} is missing").format(self.name, member)
            )
        return self._members[member]

    def _validate_members(self) -> None:
        if len(self._members) > MAX_MEMBER_COUNT:
            message = tr("{}: member count exceeds the limit of {:,}")
            raise LimitExceededError(message.format(self.name, MAX_MEMBER_COUNT))
        uncompressed_bytes = sum(member.file_size for member in self._members.values())
        compressed_bytes = sum(member.compress_size for member in self._members.values())
        if uncompressed_bytes > max(
            RATIO_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO * compressed_bytes
        ):
            message = tr("{}: compression ratio exceeds the limit of {}:1")
            raise LimitExceededError(message.format(self.name, MAX_COMPRESSION_RATIO))
        if uncompressed_bytes > MAX_UNCOMPRESSED_BYTES:
            message = tr("{}: uncompressed size exceeds the limit of {} GB")
            raise LimitExceededError(message.format(self.name, MAX_UNCOMPRESSED_BYTES // 1024**3))
        for name, member in self._members.items():
            path = PureWindowsPath(name)
            if not name or path.anchor or ".." in path.parts:
                message = tr("{}: the member path {!r} points outside the archive")
                raise InvalidInputError(message.format(self.name, name))
            if member.flag_bits & _ENCRYPTED_FLAG:
                message = tr("{}: encrypted; save a copy without a password")
                raise UnsupportedFormatError(message.format(self.name))

    @contextmanager
    def _report_corruption(self, location: str) -> Iterator[None]:
        try:
            yield
        except _CORRUPTION_ERRORS:
            message = tr("{}: {} is truncated or corrupt; request a new copy")
            raise InvalidInputError(message.format(self.name, location)) from None
