"""The data model of styled text. The text itself is never parsed as markup."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple


class TextStyle(Enum):
    PLAIN = auto()
    MUTED = auto()
    FAINT = auto()
    SMALL = auto()
    STRONG = auto()
    HIGHLIGHTED = auto()
    ADDED = auto()
    REMOVED = auto()
    CHANGED = auto()
    TERM = auto()
    LOW_CONFIDENCE = auto()
    MISSPELLED = auto()
    ERROR = auto()
    WARNING = auto()
    LINK = auto()


class BadgeStyle(Enum):
    """Each value names the foreground and background fields of `ThemeColors`."""

    NEUTRAL = "muted", "neutral_soft"
    SUCCESS = "success", "success_soft"
    WARNING = "warning", "warning_soft"
    ERROR = "error", "error_soft"
    ACCENT = "accent", "accent_soft"
    TAG = "tag", "tag_soft"


class StyledSpan(NamedTuple):
    """A styled range whose `start` and `end` are offsets into the text without its tags."""

    start: int
    end: int
    style: TextStyle


class Run(NamedTuple):
    """Text in one `style`, with optional `spans` in other styles and a click callback."""

    text: str
    style: TextStyle = TextStyle.PLAIN
    spans: Sequence[StyledSpan] = ()
    tagged: bool = False
    on_click: Callable[[], object] | None = None


class Badge(NamedTuple):
    text: str
    style: BadgeStyle = BadgeStyle.NEUTRAL


class Line(NamedTuple):
    parts: Sequence[Run | Badge]
    language: str = ""
    top_margin: int = 0
    has_separator: bool = False


def create_match_badge(score: int) -> Badge:
    return Badge(f"{score}%", BadgeStyle.SUCCESS if score >= 100 else BadgeStyle.WARNING)
