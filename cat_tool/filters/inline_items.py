"""The format-independent representation of a paragraph's content."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from cat_tool.core.tag_validation import InlineCodeInfo

LINE_BREAK = InlineCodeInfo("line break", separates_words=True)
TAB = InlineCodeInfo("tab", separates_words=True)
GENERIC_CODE = InlineCodeInfo("tag")


class ItemRole(Enum):
    TEXT = auto()
    OPEN = auto()
    CLOSE = auto()
    PLACEHOLDER = auto()
    HIDDEN = auto()  # preserved without a tag, since its exact position is irrelevant


class RunFormat(NamedTuple):
    """Character formatting, for file formats that store it per run."""

    visible_properties: Hashable = None
    whitespace_properties: Hashable = None  # those visible on a space, e.g. underline
    style: str = ""
    label: str = ""  # formatting that `style` cannot express: "link", "superscript"


_DEFAULT_FORMAT = RunFormat()


@dataclass(slots=True, eq=False)
class InlineItem[P]:
    """A text run or inline code. `location` is the parser's reference to it in the file."""

    role: ItemRole
    location: P
    text: str = ""
    run_format: RunFormat = _DEFAULT_FORMAT
    code_info: InlineCodeInfo = GENERIC_CODE
    pair_key: Hashable = None  # equal for an opening item and its closing item
    priority: int = 0  # of two overlapping pairs, the lower becomes two placeholders


type TargetItem[P] = tuple[InlineItem[P], str]


def has_words[P](items: list[InlineItem[P]]) -> bool:
    return any(any(map(str.isalnum, item.text)) for item in items)
