"""The immutable snapshot of an editor session."""

from dataclasses import dataclass
from enum import Enum, auto

from translations_db.records.project import Segment, SegmentDraft


class EditorMode(Enum):
    TRANSLATE = auto()
    REVIEW = auto()


class SaveStatus(Enum):
    SAVED = auto()
    SAVING = auto()
    FAILED = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class EditorState:
    segment: Segment | None = None  # the active segment as displayed; the file may be newer
    row_index: int | None = None  # of `segment` among the listed rows
    cursor_number: int = 1  # the number of `segment`, or of the segment to resume at
    target: str = ""  # the text being edited; ahead of `segment.target` until the next autosave
    base_draft: SegmentDraft | None = None  # what effort is measured against, if it must be stored
    previous_source: str | None = None  # match context; "" at the start of a document
    mode: EditorMode = EditorMode.TRANSLATE
    save_status: SaveStatus = SaveStatus.SAVED
    is_suspended: bool = False  # a command that may remove `segment` is running
    is_composing: bool = False  # an input method holds uncommitted text

    @property
    def is_editable(self) -> bool:
        return self.segment is not None and not self.segment.locked and not self.is_suspended

    @property
    def is_reviewing(self) -> bool:
        return self.mode is EditorMode.REVIEW
