"""The registry of installed file filters, and format detection."""

import logging
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path, PurePath
from typing import Any

from cat_tool.core.errors import InvalidInputError, UnsupportedFormatError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.filters.builtin import BuiltinFilter
from cat_tool.filters.file_filter import HEADER_BYTES, Confidence, FileFilter, FilterDescriptor

ENTRY_POINT_GROUP = "cat_tool.filters"

_HINTS_BY_EXTENSION = {
    suffix: hint
    for suffixes, hint in {
        ".doc .dot .rtf .pages .wpd": tr("open it in a word processor and save it as .docx"),
        ".xls .xlsb .ods .numbers": tr("open it in a spreadsheet program and save it as .xlsx"),
        ".ppt .pps .odp .key": tr("open it in a presentation program and save it as .pptx"),
        ".pdf": tr("request the original document, or open it in Word and save it as .docx"),
        ".csv .tsv": tr("save it as .xlsx to translate it, or import it into a memory"),
        ".tmx .tbx .mo": tr("it contains translation units or terms; import it into a memory"),
        ".zip .7z .rar .gz": tr("extract it and add the directory"),
        ".catproj": tr("it is a project; open it instead"),
    }.items()
    for suffix in suffixes.split()
}
_FOREIGN_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf"}


class FilterRegistry:
    """The filters loaded from entry points.

    A built-in filter takes precedence over a plug-in with the same id or detection confidence.
    """

    def __init__(self) -> None:
        self.filters: dict[str, FileFilter[Any]] = {}
        self.broken_plugins: list[str] = []
        loaded_filters = []
        for entry_point in entry_points(group=ENTRY_POINT_GROUP):
            try:
                loaded_filters.append(_load_filter(entry_point))
            except (Exception, SystemExit) as error:
                logging.getLogger(__name__).warning("A filter failed to load", exc_info=True)
                self.broken_plugins.append(f"{entry_point.name} ({type(error).__name__}: {error})")
        loaded_filters.sort(key=lambda loaded: not isinstance(loaded, BuiltinFilter))
        for file_filter in loaded_filters:
            self.filters.setdefault(file_filter.descriptor.id, file_filter)


@cache
def get_registry() -> FilterRegistry:
    return FilterRegistry()


def list_extensions() -> tuple[str, ...]:
    descriptors = (file_filter.descriptor for file_filter in get_registry().filters.values())
    return tuple(
        dict.fromkeys(suffix for descriptor in descriptors for suffix in descriptor.extensions)
    )


def get_filter(filter_id: str, file_name: str) -> FileFilter[Any]:
    if (file_filter := get_registry().filters.get(filter_id)) is None:
        message = tr("{}: needs the file filter {!r}; install its plug-in")
        raise _create_unsupported_error(message.format(file_name, filter_id))
    return file_filter


def detect_filter(file_name: str, data: bytes) -> FileFilter[Any]:
    if not data:
        raise InvalidInputError(tr("{}: the file is empty").format(file_name))
    for signature, actual_suffix in _FOREIGN_SIGNATURES.items():
        if data.startswith(signature):
            if file_filter := _find_best_filter(f"{file_name}{actual_suffix}", data):
                return file_filter
            message = tr("{}: {} files are not supported; {}")
            kind, hint = actual_suffix[1:].upper(), _HINTS_BY_EXTENSION[actual_suffix]
            raise _create_unsupported_error(message.format(file_name, kind, hint))
    if file_filter := _find_best_filter(file_name, data):
        return file_filter
    suffix = PurePath(file_name).suffix.lower()
    hint = _HINTS_BY_EXTENSION.get(
        suffix, tr("supported extensions: {}").format(" ".join(list_extensions()))
    )
    kind = tr("{} files").format(suffix) if suffix else tr("files with no extension")
    message = tr("{}: {} are not supported as documents; {}")
    raise _create_unsupported_error(message.format(file_name, kind, hint))


def get_export_name(name: str) -> str:
    """Return `name` with the extension that its filter exports, such as `.po` for `.pot`."""
    suffix = PurePath(name).suffix
    for file_filter in get_registry().filters.values():
        if new_suffix := file_filter.descriptor.export_extensions.get(suffix.lower()):
            return name.removesuffix(suffix) + new_suffix
    return name


def find_documents(directory: Path) -> list[Path]:
    """List supported files under `directory` recursively, without hidden and Office lock files."""
    extensions = set(list_extensions())
    return sorted(
        path
        for path in directory.rglob("*")
        if path.suffix.lower() in extensions
        and not any(
            part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(directory).parts
        )
        and path.is_file()
    )


def _load_filter(entry_point: EntryPoint) -> FileFilter[Any]:
    file_filter: FileFilter[Any] = entry_point.load()
    descriptor = file_filter.descriptor
    if isinstance(file_filter, type) or not isinstance(descriptor, FilterDescriptor):
        raise TypeError("expected a FileFilter instance with a FilterDescriptor")
    if not all(suffix[:1] == "." and suffix == suffix.lower() for suffix in descriptor.extensions):
        raise ValueError("extensions: expected a tuple of lower-case suffixes such as '.txt'")
    return file_filter


def _find_best_filter(file_name: str, data: bytes) -> FileFilter[Any] | None:
    best_filter, best_confidence = None, Confidence.NONE
    for file_filter in get_registry().filters.values():
        with log_and_suppress(Exception):  # a plug-in must not block other filters' files
            confidence = file_filter.detect_format(file_name, data[:HEADER_BYTES])
            if confidence > best_confidence:
                best_filter, best_confidence = file_filter, confidence
    return best_filter


def _create_unsupported_error(message: str) -> UnsupportedFormatError:
    if broken_plugins := get_registry().broken_plugins:
        message = tr("{}; plug-ins that failed to load: {}").format(
            message, ", ".join(broken_plugins)
        )
    return UnsupportedFormatError(message)
