"""The records that file filters extract and merge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from cat_tool.core.tag_validation import InlineCodeInfo as InlineCodeInfo
from translations_db.records.enums import Status

type UnitId = str


class DraftKind(Enum):
    NONE = auto()  # typed from scratch
    IMPORTED = auto()  # the file's own target
    MACHINE_TRANSLATION = auto()
    MEMORY_MATCH = auto()
    PROPAGATED = auto()


class Provenance(NamedTuple):
    """The origin of a target's draft, and whether a user edited it."""

    draft_kind: DraftKind = DraftKind.NONE
    is_edited: bool = True
    match_score: int | None = None
    engine_id: str = ""

    @property
    def unedited_kind(self) -> DraftKind:
        """`draft_kind`, or `NONE` if `is_edited`."""
        return DraftKind.NONE if self.is_edited else self.draft_kind


@dataclass(frozen=True, slots=True)
class TextUnit:
    """A paragraph, cell, cue or bilingual segment."""

    source: str  # tagged text, like `target`
    target: str = ""
    status: Status = Status.NEW
    locked: bool = False
    tags: Mapping[int, InlineCodeInfo] = field(default_factory=dict)
    style: str = ""  # formatting of the whole unit, not represented by a tag
    context: str = ""  # a key or location, shown to the translator
    notes: tuple[str, ...] = ()
    max_length: int | None = None
    duration_seconds: float | None = None  # subtitles only
    splittable: bool = True  # False if the file defines the segmentation
    id: UnitId = ""  # a key or position in the file; independent of the other units
    format_flags: tuple[str, ...] = ()  # gettext's, such as "c-format"
    plural_source: str = ""  # of a plural form: the text that defines its format arguments
    may_omit_arguments: bool = False  # a plural form for only a few counts


@dataclass(frozen=True, slots=True)
class Document:
    units: list[TextUnit]
    source_lang: str | None = None  # as the file declares them
    target_lang: str | None = None
    encoding: str | None = None  # detected on extraction; pass it in `FilterContext` when merging


class FilterContext(NamedTuple):
    file_name: str  # for error messages
    source_lang: str | None = None
    target_lang: str | None = None
    encoding: str | None = None
    parse_cache: dict[object, Any] | None = None  # set if a merge follows the extraction


class TargetUnit(NamedTuple):
    """The translation of a text unit. `target` contains all source tags, well nested.

    A tag pair that spans two segments of the unit may occur once in each.
    """

    target: str
    status: Status = Status.TRANSLATED
    locked: bool = False
    notes: Sequence[str] = ()  # notes added in the project
    provenance: Provenance = Provenance()
