"""The interface of a file filter. Filters register in the entry-point group `cat_tool.filters`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePath
from typing import Protocol

import msgspec

from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId

HEADER_BYTES = 2048


class Confidence(IntEnum):
    """A filter's confidence that it supports a file. The highest-confidence filter is selected."""

    NONE = 0
    CONTENT = 1
    EXTENSION = 2
    EXTENSION_AND_CONTENT = 3


class NoOptions(msgspec.Struct, frozen=True):
    pass


@dataclass(frozen=True, kw_only=True)
class FilterDescriptor:
    id: str  # stored in projects
    version: int  # incremented when the extracted units change
    extensions: tuple[str, ...]  # in lower case, with the dot
    bilingual: bool = False
    options_type: type[msgspec.Struct] = NoOptions  # every field has a default
    # Byte strings that are counted before extraction, each with the plural noun for the error.
    limits: Mapping[bytes, str] = field(default_factory=dict)
    export_extensions: Mapping[str, str] = field(default_factory=dict)  # where they differ
    can_preview: bool = False  # the system displays such files and never executes them


class FileFilter[Options](Protocol):
    """Extracts text units from a file and merges targets into it.

    Both operations raise `UserError` for invalid `data`.
    """

    descriptor: FilterDescriptor

    def detect_format(self, file_name: str, header: bytes) -> Confidence:
        """Return the confidence that this filter supports the file `file_name`.

        `header` is its first `HEADER_BYTES` bytes. The default implementation compares extensions.
        """
        is_match = PurePath(file_name).suffix.lower() in self.descriptor.extensions
        return Confidence.EXTENSION if is_match else Confidence.NONE

    def extract_units(self, data: bytes, context: FilterContext, options: Options) -> Document:
        """Return a document with the text units of `data` in reading order, each with a unique
        `id`.
        """

    def merge_targets(
        self,
        data: bytes,
        context: FilterContext,
        options: Options,
        targets: Mapping[UnitId, TargetUnit],
    ) -> bytes:
        """Return `data` with each unit's text replaced by its entry in `targets`.

        All other content is preserved.
        """
