"""Decode text files. chardet detects the encoding; an uncertain result is an error."""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from cat_tool.core import languages
from cat_tool.core.errors import EncodingError, InvalidInputError
from cat_tool.core.messages import tr

_UNICODE_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_WINDOWS_CODE_PAGES = {"cp874", "cp932", "cp949", "gb18030", *(f"cp125{n}" for n in range(9))}


class DecodedText(NamedTuple):
    text: str
    encoding: str
    bom: bytes = b""

    def can_encode(self, text: str) -> bool:
        try:
            text.encode(self.encoding)
        except UnicodeError:
            return False
        return True

    def encode_text(self, text: str) -> bytes:
        return self.bom + text.encode(self.encoding)

    def to_utf8(self, *, bom: bool = False) -> DecodedText:
        return DecodedText(self.text, "utf-8", codecs.BOM_UTF8 if bom else b"")


def decode_text(
    data: bytes, name: str, langs: Iterable[str | None] = (), encoding: str | None = None
) -> DecodedText:
    """Decode `data` as `encoding`, or else in an encoding detected with `langs` as a hint.

    A BOM or valid UTF-8 overrides `encoding`, because one value may be specified for many files.
    """
    try:
        b"\0\0\0\0".decode(encoding or "utf-8", "replace")
    except LookupError, ValueError:
        message = tr("{}: {!r} is not a known text encoding")
        raise InvalidInputError(message.format(name, encoding)) from None
    boms = {"\ufeff".encode(codec): codec for codec in _UNICODE_ENCODINGS}
    bom = next(filter(data.startswith, boms), b"")
    encoding = boms.get(bom) or _detect_encoding(data, name, langs, encoding)
    try:
        text = data[len(bom) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        message = tr(
            "{}, line {}: not valid {}; unless the file is truncated, "
            "specify its encoding (--encoding)"
        )
        raise EncodingError(message.format(name, line, encoding)) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        message = tr("{}, line {}: has a NUL character; the file is corrupt or binary")
        raise InvalidInputError(message.format(name, line))
    return DecodedText(text, codecs.lookup(encoding).name, bom)


def _detect_encoding(
    data: bytes, name: str, langs: Iterable[str | None], requested_encoding: str | None
) -> str:
    if data.isascii() and b"\0" not in data:
        return requested_encoding or "utf-8"
    import chardet
    from chardet.registry import REGISTRY

    # Every code page can encode English, so it rules out only other languages' DOS code pages.
    codes = {languages.get_primary_language(lang) for lang in langs if lang} - {"en"} or {"en"}
    native = {entry.name for entry in REGISTRY.values() if codes & set(entry.languages)}
    non_dos = {entry.name for entry in REGISTRY.values() if entry.era != chardet.EncodingEra.DOS}
    foreign = non_dos if codes == {"en"} or not native else set()
    results = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=~chardet.EncodingEra.MAINFRAME,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
        include_encodings={*native, *foreign, *_UNICODE_ENCODINGS},
        no_match_encoding=None,
    )
    # One accent, as in "año", scores the same in the far rarer DOS and Mac code pages.
    result = max(results, key=lambda r: r["confidence"] + 1e-5 * (r["encoding"] == "cp1252"))
    encoding = result["encoding"]
    if requested_encoding and encoding != "utf-8":
        return requested_encoding
    if _is_corrupt_utf8(data):
        return "utf-8"  # `decode_text` then reports the line of the invalid byte
    # A few words never reach the threshold; they are accepted in the default code page only.
    is_default = encoding in (native & _WINDOWS_CODE_PAGES or {"cp1252"})
    if not encoding or not (is_default or result["confidence"] >= chardet.MINIMUM_THRESHOLD):
        message = tr(
            "{}: not text, or in an ambiguous encoding; "
            "save it as UTF-8, or specify its encoding (--encoding)"
        )
        raise EncodingError(message.format(name))
    return encoding


def _is_corrupt_utf8(data: bytes) -> bool:
    """Return whether `data` is mostly valid UTF-8, which chardet would misdetect as a code page."""
    text = data.decode("utf-8", "replace")
    non_ascii_count = len(text) - len(text.encode("ascii", "ignore"))
    return b"\0" not in data and 0 < 2 * text.count("\ufffd") <= non_ascii_count
