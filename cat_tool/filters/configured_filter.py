"""A filter bound to its options, with the validation that applies to every filter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from cat_tool.core.errors import InvalidInputError, UserError
from cat_tool.core.messages import tr
from cat_tool.filters import limits
from cat_tool.filters.builtin import BuiltinFilter
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.file_filter import FileFilter, FilterDescriptor
from cat_tool.filters.registry import detect_filter, get_filter


@dataclass(frozen=True)
class ConfiguredFilter:
    file_filter: FileFilter[Any]
    options_json: str

    @classmethod
    def from_file(cls, file_name: str, data: bytes) -> Self:
        """Return the filter detected from `file_name` and `data`, with its default options."""
        file_filter = detect_filter(file_name, data)
        with _report_plugin_errors(file_filter, file_name):
            return cls(
                file_filter, msgspec.json.encode(file_filter.descriptor.options_type()).decode()
            )

    @classmethod
    def from_stored_options(cls, file_name: str, filter_id: str, options_json: str) -> Self:
        return cls(get_filter(filter_id, file_name), options_json)

    @property
    def descriptor(self) -> FilterDescriptor:
        return self.file_filter.descriptor

    def extract_units(self, data: bytes, context: FilterContext) -> Document:
        limits.validate_marker_counts(data, context.file_name, self.descriptor.limits)
        with _report_plugin_errors(self.file_filter, context.file_name):
            document = self.file_filter.extract_units(data, context, self._parse_options(context))
            unit_ids = {unit.id for unit in document.units if isinstance(unit.id, str) and unit.id}
            if len(unit_ids) < len(document.units):
                raise ValueError("every unit needs a unique, non-empty id of type str")
        return document

    def merge_targets(
        self, data: bytes, context: FilterContext, targets: Mapping[UnitId, TargetUnit]
    ) -> bytes:
        with _report_plugin_errors(self.file_filter, context.file_name):
            options = self._parse_options(context)
            return bytes(self.file_filter.merge_targets(data, context, options, targets))

    def _parse_options(self, context: FilterContext) -> msgspec.Struct:
        try:
            return msgspec.json.decode(self.options_json, type=self.descriptor.options_type)
        except msgspec.DecodeError as error:
            message = tr("{}: the stored options of the filter {!r} are invalid: {}")
            raise InvalidInputError(
                message.format(context.file_name, self.descriptor.id, str(error))
            ) from error


@contextmanager
def _report_plugin_errors(file_filter: FileFilter[Any], file_name: str) -> Iterator[None]:
    """Convert an exception from `file_filter` to `UserError`, unless it is a built-in filter."""
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or isinstance(file_filter, BuiltinFilter):
            raise
        message = tr("{}: the filter plug-in {!r} failed with {}: {}")
        raise UserError(
            message.format(file_name, file_filter.descriptor.id, type(error).__name__, str(error))
        ) from error
