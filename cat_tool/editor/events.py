"""The events of the editor, and their synchronous delivery to listeners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cat_tool.editor.state import SaveStatus
from translations_db.records.project import Segment


class EditorEvent:
    pass


type Listener = Callable[[EditorEvent], object]


class EventBus:
    def __init__(self) -> None:
        self._listeners: list[Listener] = []

    def add_listener(self, listener: Listener) -> None:
        """Register `listener`. Listeners are called in registration order."""
        self._listeners.append(listener)

    def emit(self, event: EditorEvent) -> None:
        for listener in self._listeners:
            listener(event)


# Emitted by EditorSession


@dataclass(frozen=True)
class SegmentActivated(EditorEvent):
    segment: Segment | None  # None if no row is listed


@dataclass(frozen=True)
class SegmentDeactivated(EditorEvent):
    segment: Segment
    was_confirmed: bool


@dataclass(frozen=True)
class TargetLoaded(EditorEvent):
    """A view must display `segment.target` and clear its undo history."""

    segment: Segment
    is_activation: bool


@dataclass(frozen=True)
class TargetEdited(EditorEvent):
    target: str


@dataclass(frozen=True)
class DraftShown(EditorEvent):
    """A draft replaced the target of the active segment before any edit."""

    segment: Segment


@dataclass(frozen=True)
class SuggestionApplied(EditorEvent):
    """A view must display `target` as one undoable edit."""

    target: str


@dataclass(frozen=True)
class CursorAdvanced(EditorEvent):
    row_index: int
    reached_end: bool  # no other listed row awaits confirmation, so the row did not change


@dataclass(frozen=True)
class SuspensionChanged(EditorEvent):
    is_suspended: bool


@dataclass(frozen=True)
class SaveStatusChanged(EditorEvent):
    save_status: SaveStatus


class CompositionCommitRequested(EditorEvent):
    """A view must pass the input method's uncommitted text to `edit_target` before it returns."""


class EmptyTargetRejected(EditorEvent):
    """A confirmation was rejected because the target is blank."""


# Emitted by SegmentStore


@dataclass(frozen=True)
class SegmentsChanged(EditorEvent):
    """The project file changed. Empty `segment_ids` means that any segment may have changed."""

    segment_ids: Sequence[str]


@dataclass(frozen=True)
class SegmentConfirmed(EditorEvent):
    """The confirmation of `segment` is committed."""

    segment: Segment


class RowsChanged(EditorEvent):
    """Cached rows or pending edits changed."""


class CacheCleared(EditorEvent):
    """The row cache was cleared, so all rows will be reloaded. Segment numbers are unchanged."""


class SegmentsRenumbered(EditorEvent):
    """Segments were added or removed, so `set_listed_numbers` must be called again."""


class ListingAboutToChange(EditorEvent):
    pass


class ListingChanged(EditorEvent):
    pass


@dataclass(frozen=True)
class ReadFailed(EditorEvent):
    """Reading segments from the project failed. May be emitted while a view is painting."""

    error: Exception


@dataclass(frozen=True)
class SaveFailed(EditorEvent):
    message: str


class SaveRecovered(EditorEvent):
    """All edits are committed after a `SaveFailed`."""


# Emitted by several components


@dataclass(frozen=True)
class ErrorOccurred(EditorEvent):
    message: str


@dataclass(frozen=True)
class DraftsAdapted(EditorEvent):
    """The confirmation of segment `segment_number` has changed `draft_count` drafts so far."""

    segment_number: int
    draft_count: int
