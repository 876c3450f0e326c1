"""Handle control characters that XML forbids but translation tools write."""

import codecs
import re
from collections.abc import Iterable, Iterator

# Word's line break, page break and non-breaking hyphen are replaced; the others are removed.
_REPLACEMENTS = {code: "" for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"}
_REPLACEMENTS |= {0x0B: "&#10;", 0x0C: " ", 0x1E: "&#x2011;"}
_CHARACTER_REFERENCE = re.compile(r"&#(?:x([0-9A-Fa-f]{1,8})|([0-9]{1,8}));")
_MAX_REFERENCE_LENGTH = 12

_TRADOS_NAMESPACE = b"http://sdl.com/FileTypes/SdlXliff"
_TRADOS_CONTROL = re.compile(rb"&#x(1[0-9A-F]|[1-8BCEF]);")
_PLACEHOLDER_TEMPLATE = rb'<forbidden-character equiv-text="#x\1"/>'
_SERIALIZED_PLACEHOLDER = re.compile(rb'<forbidden-character [^>]*?equiv-text="#x(\w+)"/>')


def sanitize_chunks(chunks: Iterable[bytes], codec: str) -> Iterator[bytes]:
    """Yield `chunks`, encoded in `codec`, with control characters replaced or removed.

    The conversion is lossy, so use it only for files that are never written back.
    """
    decoder = codecs.getincrementaldecoder(codec)("surrogatepass")
    pending_text = ""
    for chunk in chunks:
        text = pending_text + decoder.decode(chunk)
        end = text.find("&", -_MAX_REFERENCE_LENGTH)  # a reference may continue in the next chunk
        text, pending_text = (text, "") if end < 0 else (text[:end], text[end:])
        yield _replace_controls(text).encode(codec, "surrogatepass")
    yield _replace_controls(pending_text).encode(codec, "surrogatepass")


def encode_control_characters(data: bytes) -> bytes:
    """Replace the control character references in SDLXLIFF `data` with placeholder elements.

    Trados requires the references in the exported file; `decode_control_elements` restores them.
    """
    return (
        _TRADOS_CONTROL.sub(_PLACEHOLDER_TEMPLATE, data)
        if _TRADOS_NAMESPACE in data[:2048]
        else data
    )


def decode_control_elements(data: bytes) -> bytes:
    return _SERIALIZED_PLACEHOLDER.sub(rb"&#x\1;", data)


def _replace_controls(text: str) -> str:
    for code, replacement in _REPLACEMENTS.items():
        if code and chr(code) in text:  # a literal NUL indicates corruption
            text = text.replace(chr(code), replacement)
    return _CHARACTER_REFERENCE.sub(_get_replacement, text)


def _get_replacement(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return _REPLACEMENTS.get(code, reference[0])
