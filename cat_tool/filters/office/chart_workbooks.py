"""Synchronize a chart's embedded workbook with its labels, which Office reloads from it."""

from collections.abc import Iterator

from cat_tool.core.errors import UserError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.tagged import extract_tags, serialize_tagged_text, strip_codes
from cat_tool.filters.document import FilterContext, TargetUnit
from cat_tool.filters.office import xlsx
from cat_tool.filters.office.package import OfficePackage
from cat_tool.filters.xml import Element


class ChartWorkbooks:
    """Copies translated chart labels into the charts' embedded workbooks.

    The constructor records the labels' source texts, so call it before translating `package`.
    """

    def __init__(self, package: OfficePackage) -> None:
        self._package = package
        self._labels: dict[str, dict[Element, str]] = {}  # by workbook part
        for part in package.list_text_parts([package.get_main_part()]):
            workbook = package.find_related_part(part, "package") if "charts/" in part else ""
            if workbook.lower().endswith((".xlsx", ".xlsm")):
                labels = {label: label.text or "" for label in package.get_root(part).iter("{*}v")}
                self._labels.setdefault(workbook, {}).update(labels)

    def translate_workbooks(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and new content of each workbook whose chart's labels changed."""
        for part, labels in self._labels.items():
            targets = {old: label.text or "" for label, old in labels.items() if label.text != old}
            if targets:
                with log_and_suppress(UserError):  # an unreadable workbook stays unchanged
                    yield (
                        part,
                        _translate_cells(self._package.archive.read_member(part), part, targets),
                    )


def _translate_cells(data: bytes, name: str, targets: dict[str, str]) -> bytes:
    context = FilterContext(name)
    target_units = {
        unit.id: TargetUnit(serialize_tagged_text([target, *extract_tags(unit.source)]))
        for unit in xlsx.extract_units(data, context).units
        if (target := targets.get(strip_codes(unit.source)))
    }
    return xlsx.merge_targets(data, context, target_units)
