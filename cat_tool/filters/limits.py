"""The maximum segment count of a project, checked before a file is parsed."""

from collections.abc import Mapping

from cat_tool.core.errors import LimitExceededError
from cat_tool.core.messages import tr

MAX_SEGMENT_COUNT = 1_000_000

XML_MARKERS = {
    **dict.fromkeys((b"</w:p>", b"</a:p>", b"</text:p>"), tr("paragraphs")),
    **dict.fromkeys((b"</si>", b"</is>"), tr("text cells")),
    **dict.fromkeys((b"</trans-unit>", b"</segment>"), tr("segments")),
}
TEXT_MARKERS = {b"\n": tr("lines"), b"<": tr("tags"), b". ": tr("sentences")}
PO_MARKERS = {b"\nmsgid ": tr("messages")}


def validate_marker_counts(data: bytes, name: str, markers: Mapping[bytes, str]) -> None:
    """Raise `LimitExceededError` if a key of `markers` occurs more than `MAX_SEGMENT_COUNT`
    times in `data`.
    """
    for marker, plural_noun in markers.items():
        if len(data) > MAX_SEGMENT_COUNT * len(marker) and data.count(marker) > MAX_SEGMENT_COUNT:
            message = tr("{}: exceeds the limit of {:,} {}; split the file")
            raise LimitExceededError(message.format(name, MAX_SEGMENT_COUNT, plural_noun))
