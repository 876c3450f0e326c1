"""Text normalization for indexes and searches."""

import re
import zlib

INLINE_CODE_PATTERN = r"<(?:/[1-9][0-9]{0,5}|[1-9][0-9]{0,5}/?)>"
# Stored checksums also omit malformed codes such as <0> and </1/>; do not change this pattern.
_MALFORMED_CODE_PATTERN = r"</?0[0-9]{0,5}/?>|</[0-9]{1,6}/>"
_CODE_LIKE_REGEX = re.compile(rf"(?<!\\)\\*(?:{INLINE_CODE_PATTERN}|{_MALFORMED_CODE_PATTERN})")


def normalize_text(text: str) -> str:
    """Remove inline codes from `text`, so that its plain and tagged forms compare equal."""
    return _CODE_LIKE_REGEX.sub("", text) if "<" in text else text


def fold_text(text: str) -> str:
    return normalize_text(text).lower()


def replace_invalid_bytes(name: str) -> str:
    """Replace the undecodable bytes that a POSIX file `name` may contain with U+FFFD."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def compute_checksum(text: str) -> int:
    return zlib.crc32(normalize_text(text).encode(errors="replace"))
