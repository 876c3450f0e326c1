"""The built-in filters. Each imports its parser lazily, so listing the filters imports no
parser.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.filters import limits
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.file_filter import Confidence, FileFilter, FilterDescriptor, NoOptions


class _Parser(Protocol):
    def extract_units(self, data: bytes, context: FilterContext) -> Document: ...

    def merge_targets(
        self, data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
    ) -> bytes: ...


class BuiltinFilter(FileFilter[NoOptions]):
    """A filter that delegates to a parser module. `signature` is a regex for the file header."""

    def __init__(
        self,
        descriptor: FilterDescriptor,
        import_parser: Callable[[], _Parser],
        signature: bytes | None,
    ) -> None:
        self.descriptor = descriptor
        self._import_parser = import_parser
        self._signature = signature

    def detect_format(self, file_name: str, header: bytes) -> Confidence:
        if confidence := super().detect_format(file_name, header):
            return confidence
        is_match = self._signature and re.search(self._signature, header.replace(b"\0", b""))
        return Confidence.CONTENT if is_match else Confidence.NONE

    def extract_units(self, data: bytes, context: FilterContext, options: NoOptions) -> Document:
        # Only the plain-text formats have limits on the file's own bytes.
        if self.descriptor.limits and data.startswith(b"PK\3\4"):
            message = tr(
                "{}: expected text, got a zip archive or Office document; correct its extension"
            )
            raise UnsupportedFormatError(message.format(context.file_name))
        return self._import_parser().extract_units(data, context)

    def merge_targets(
        self,
        data: bytes,
        context: FilterContext,
        options: NoOptions,
        targets: Mapping[UnitId, TargetUnit],
    ) -> bytes:
        return self._import_parser().merge_targets(data, context, targets)


def _define_filter(
    filter_id: str,
    extensions: str,
    import_parser: Callable[[], _Parser],
    *,
    version: int = 1,
    signature: bytes | None = None,
    **fields: Any,
) -> BuiltinFilter:
    descriptor = FilterDescriptor(
        id=filter_id,
        version=version,
        extensions=tuple(extensions.split()),
        can_preview=True,
        **fields,
    )
    return BuiltinFilter(descriptor, import_parser, signature)


def _import_docx() -> _Parser:
    from cat_tool.filters.office import docx

    return docx


def _import_pptx() -> _Parser:
    from cat_tool.filters.office import pptx

    return pptx


def _import_xlsx() -> _Parser:
    from cat_tool.filters.office import xlsx

    return xlsx


def _import_odt() -> _Parser:
    from cat_tool.filters.office import odt

    return odt


def _import_html() -> _Parser:
    from cat_tool.filters.textual import html

    return html


def _import_markdown() -> _Parser:
    from cat_tool.filters.textual import markdown

    return markdown


def _import_subtitles() -> _Parser:
    from cat_tool.filters.textual import subtitles

    return subtitles


def _import_text() -> _Parser:
    from cat_tool.filters.textual import txt

    return txt


def _import_xliff() -> _Parser:
    from cat_tool.filters.xliff import files

    return files


def _import_xliff_package() -> _Parser:
    from cat_tool.filters.xliff import packages

    return packages


def _import_po() -> _Parser:
    from cat_tool.filters.gettext import po

    return po


DOCX = _define_filter("docx", ".docx .docm .dotx .dotm", _import_docx)
PPTX = _define_filter("pptx", ".pptx .pptm .ppsx .potx", _import_pptx)
XLSX = _define_filter("xlsx", ".xlsx .xlsm .xltx", _import_xlsx)
ODT = _define_filter("odt", ".odt .ott", _import_odt)
HTML = _define_filter("html", ".html .htm .xhtml", _import_html, limits=limits.TEXT_MARKERS)
MARKDOWN = _define_filter("markdown", ".md .markdown", _import_markdown, limits=limits.TEXT_MARKERS)
SUBTITLES = _define_filter("subtitles", ".srt .vtt", _import_subtitles, limits=limits.TEXT_MARKERS)
TEXT = _define_filter("text", ".txt .text", _import_text, limits=limits.TEXT_MARKERS)
XLIFF = _define_filter(
    "xliff",
    ".xlf .xliff .sdlxliff .mqxliff .mxliff",
    _import_xliff,
    bilingual=True,
    signature=rb"<(\w+:)?xliff[\s>]",
)
XLIFF_PACKAGE = _define_filter(
    "xliff_package",
    ".sdlppx .sdlrpx .mqxlz",
    _import_xliff_package,
    bilingual=True,
    export_extensions={".sdlppx": ".sdlrpx"},
)
PO = _define_filter(
    "po",
    ".po .pot",
    _import_po,
    bilingual=True,
    limits=limits.PO_MARKERS,
    export_extensions={".pot": ".po"},
)
