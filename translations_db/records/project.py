"""Records of the project API. Texts are tagged."""

import secrets
from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import Any, NamedTuple

from translations_db.records.enums import Origin, Role, Status


class InlineCodeInfo(NamedTuple):
    """Display and layout properties of an inline code. Stored by field position."""

    label: str  # for a tooltip: "link", "footnote", "<br>"
    style: str = ""  # formatting of the enclosed text: any of the letters b, i, u
    separates_words: bool = False  # a placeholder such as a line break or a tab
    represents_word: bool = False  # a placeholder such as a field or inline code sample


InlineCodeInfos = Mapping[int, InlineCodeInfo]
NO_TAGS: InlineCodeInfos = MappingProxyType({})
# An engine draft never replaces text with one of these origins.
PROTECTED_ORIGINS = (Origin.IMPORTED, Origin.PSEUDO, Origin.PROPAGATED)


class Segment(NamedTuple):
    """A row of `segments`, with its comment count."""

    id: str  # the same in every copy of the project
    number: int
    document_id: str
    unit_index: int  # the index of its text unit (paragraph, cell or cue) in the document
    source: str
    target: str = ""  # equal to the draft until it is edited
    status: Status = Status.NEW
    locked: bool = False
    edited: bool = False  # typed or confirmed in this project, which freezes the draft
    draft: str | None = None
    origin: str | None = None
    score: int | None = None  # the match score, if the draft is a match
    engine_version: str | None = None
    first_draft: str | None = None
    details: Any = None  # JSON from the draft's origin, such as word alignments
    in_control_group: bool = False  # shown without a draft, as an effort baseline
    band: str | None = None
    word_count: int = 0
    author: str | None = None
    role: Role | None = None
    propagated_from_id: str | None = None  # the repetition that its target was copied from
    tm_target: str | None = None  # the target that the memory should hold for it
    skeleton: str = ""  # the whitespace and codes around it in its text unit
    tags: InlineCodeInfos = NO_TAGS
    style: str = ""
    context: str = ""
    notes: tuple[str, ...] = ()  # extracted from the document
    max_length: int | None = None
    duration_seconds: float | None = None
    splittable: bool = True
    version: int = 0  # the version of its latest history entry
    comment_count: int = 0

    @property
    def is_untouched(self) -> bool:
        """Return whether a new draft may replace `target`."""
        is_protected = (
            self.edited or self.locked or self.in_control_group or self.origin in PROTECTED_ORIGINS
        )
        return not is_protected and self.status in (Status.NEW, Status.DRAFT)

    def needs_confirmation(self, reviewing: bool = False) -> bool:
        """Return whether the segment is unlocked and unconfirmed.

        If `reviewing`, return whether it is unlocked and has the status `TRANSLATED` instead.
        """
        is_pending = self.status is Status.TRANSLATED if reviewing else not self.status.is_confirmed
        return is_pending and not self.locked

    def get_previous_source(self, previous: Segment | None) -> str:
        """Return the match context: the source of `previous`, or "" across a document boundary."""
        return previous.source if previous and previous.document_id == self.document_id else ""

    def get_shown_draft(self) -> SegmentDraft:
        """Return the target of an untouched segment, with its provenance."""
        return SegmentDraft(
            self.target, self.origin or "", self.score, self.engine_version, self.details
        )

    def apply_edit(
        self, text: str, author: str, role: Role, base_draft: SegmentDraft | None = None
    ) -> Segment:
        """Return a copy of the segment with the target `text`, edited by `author` in `role`.

        If `base_draft` is given, it becomes the draft of the copy.
        """
        segment = self
        if text != self.target:
            segment = self._replace(
                target=text,
                status=Status.DRAFT,
                edited=True,
                propagated_from_id=None,
                author=author,
                role=role,
            )
        if base_draft is None:
            return segment
        return segment._replace(
            edited=True,
            draft=base_draft.text or None,
            origin=base_draft.origin or None,
            score=base_draft.score,
            engine_version=base_draft.engine_version,
            details=base_draft.details,
        )


class SegmentDraft(NamedTuple):
    """A draft text with the provenance that is stored in its segment."""

    text: str
    origin: str
    score: int | None = None
    engine_version: str | None = None
    details: Any = None


NO_DRAFT = SegmentDraft("", "")  # storing it removes a segment's draft


class DocumentInfo(NamedTuple):
    id: str
    name: str
    first_number: int
    last_number: int  # less than `first_number` if the document has no segments


class OriginalDocument(NamedTuple):
    """The unmodified bytes of an imported document."""

    id: str
    name: str  # a relative POSIX path if it was imported from a directory
    data: bytes
    encoding: str | None


class ProjectTotals(NamedTuple):
    segment_count: int
    confirmed_count: int
    word_count: int
    remaining_word_count: int


class HistoryEntry(NamedTuple):
    id: str
    segment_id: str
    version: int
    day: date
    author: str
    role: Role
    action: str
    target: str
    status: Status


class Comment(NamedTuple):
    id: str
    segment_id: str
    day: date
    author: str
    role: Role
    text: str


def generate_id() -> str:
    """Return a random 64-bit hexadecimal id, unique across copies of a project."""
    return secrets.token_hex(8)
