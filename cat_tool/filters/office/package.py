"""The parts of an office archive, parsed once and serialized only if modified."""

import posixpath
import re
from collections.abc import Iterable
from typing import Self
from urllib.parse import unquote

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.filters import xml
from cat_tool.filters.archive import Archive
from cat_tool.filters.xml import Element, get_local_name

_EXTENSIONS_BY_ROOT = {"document": ".docx", "presentation": ".pptx", "workbook": ".xlsx"}
_NON_TEXT_PART = re.compile(
    r"(^|/)(_rels|theme|media|embeddings|activeX|pivotCache|pivotTables|externalLinks|revisions)/"
    r"|/(\w*styles?\w*|\w*settings|fontTable|calcChain|\w+Props|colors\d*|layout\d*)\.xml$",
    re.IGNORECASE,
)


class OfficePackage:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.archive = Archive(data, name)
        self._data = data
        self._parsed: dict[str, tuple[Element, bytes]] = {}
        self._element_paths: dict[Element, str] = {}
        self._parts_by_root: dict[Element, str] = {}
        self._members_by_normalized_name = {
            unquote(member).lower(): member for member in self.archive.member_names
        }

    @classmethod
    def open_verified_package(cls, data: bytes, name: str) -> Self:
        """Open the package in `data` and verify the checksums of all its members."""
        package = cls(data, name)
        package.archive.verify_members()
        return package

    def get_root(self, part: str) -> Element:
        if part not in self._parsed:
            data = self.archive.read_member(part)
            self._parsed[part] = xml.parse_xml(data, f"{self.name}, {part}").getroot(), data
            self._parts_by_root[self._parsed[part][0]] = part
        return self._parsed[part][0]

    def get_element_path(self, element: Element) -> str:
        """Return a path such as `word/document.xml#p[3]`: the third `p` element of that part."""
        if element not in self._element_paths:
            root, name = element.getroottree().getroot(), get_local_name(element)
            part = self._parts_by_root[root]
            for number, candidate in enumerate(root.iter(f"{{*}}{name}"), 1):
                self._element_paths[candidate] = f"{part}#{name}[{number}]"
        return self._element_paths[element]

    def serialize_archive(
        self, changed_elements: Iterable[Element], binary_parts: Iterable[tuple[str, bytes]] = ()
    ) -> bytes:
        """Return the archive with `binary_parts` and the parts of `changed_elements` replaced."""
        roots = {element.getroottree().getroot() for element in changed_elements}
        parts = {
            part: xml.serialize_xml(root.getroottree(), data)
            for part, (root, data) in self._parsed.items()
            if root in roots
        } | dict(binary_parts)
        return self.archive.rewrite_members(parts) if parts else self._data

    def detect_extension(self) -> str | None:
        """Return the extension that matches the content, or None if it is unknown."""
        if "content.xml" in self.archive:
            body = self.get_root("content.xml").find("{*}body/*")
            extensions = {"text": ".odt", "spreadsheet": ".ods", "presentation": ".odp"}
            return None if body is None else extensions.get(get_local_name(body))
        main_part = self.get_main_part()
        return (
            _EXTENSIONS_BY_ROOT.get(get_local_name(self.get_root(main_part))) if main_part else None
        )

    def validate_type(self, expected_extension: str) -> None:
        actual_extension = self.detect_extension()
        if actual_extension is None:
            message = tr("{}: the zip archive has no main part of a {} document")
            raise InvalidInputError(message.format(self.name, expected_extension))
        if actual_extension != expected_extension:
            message = tr("{}: the content is {}, not {}; correct the extension")
            raise InvalidInputError(message.format(self.name, actual_extension, expected_extension))

    def get_main_part(self) -> str:
        return self.find_related_part("", "officeDocument")

    def find_related_part(self, part: str, kind: str) -> str:
        """Return the target of the first relationship of `part` with type `kind`, or ""."""
        return next(
            (
                name
                for actual_kind, name in self.read_relationships(part).values()
                if actual_kind == kind
            ),
            "",
        )

    def read_relationships(self, part: str) -> dict[str, tuple[str, str]]:
        """Map the relationship ids of `part` to `(kind, target)`, omitting missing targets."""
        directory, name = posixpath.split(part)
        relationships_part = self._members_by_normalized_name.get(
            unquote(posixpath.join(directory, "_rels", f"{name}.rels")).lower()
        )
        relationships = {}
        for relationship in (
            self.get_root(relationships_part).iterchildren("{*}Relationship")
            if relationships_part
            else ()
        ):
            path = posixpath.join("/", directory, relationship.get("Target", "").replace("\\", "/"))
            target = self._members_by_normalized_name.get(
                unquote(posixpath.normpath(path)).lstrip("/").lower()
            )
            if target and relationship.get("TargetMode") != "External":
                relationships[relationship.get("Id", "")] = (
                    relationship.get("Type", "").rpartition("/")[2],
                    target,
                )
        return relationships

    def list_entries(self, element_name: str) -> list[tuple[Element, str]]:
        """Return `(element, part)` for each slide or sheet entry named `element_name`."""
        main_part = self.get_main_part()
        targets = self.read_relationships(main_part)
        entries = []
        for element in self.get_root(main_part).iterfind(f"*/{{*}}{element_name}"):
            relationship_id = next(
                (value for key, value in element.items() if key.endswith("}id")), ""
            )
            if relationship_id in targets:
                entries.append((element, targets[relationship_id][1]))
            elif relationship_id:
                message = tr("{}, {}: the target part of relationship {} is missing")
                raise InvalidInputError(message.format(self.name, main_part, relationship_id))
        return entries

    def list_text_parts(self, leading_parts: Iterable[str]) -> list[str]:
        """List the parts that may contain text, `leading_parts` and their dependents first."""
        main_part = self.get_main_part()
        directory = main_part[: main_part.rfind("/") + 1]
        ordered_parts = [
            name for part in leading_parts for name in (part, *self._list_dependent_parts(part))
        ]
        remaining_parts = (
            name for name in self.archive.member_names if directory and name.startswith(directory)
        )
        return [
            part
            for part in dict.fromkeys(
                [*ordered_parts, *sorted(remaining_parts, key=_get_natural_sort_key)]
            )
            if part == main_part or (part.endswith(".xml") and not _NON_TEXT_PART.search(part))
            if self.archive.get_member_size(part)
        ]

    def _list_dependent_parts(self, part: str) -> list[str]:
        """List the notes, comments, charts and drawings of `part`, but no slides or layouts."""
        kinds = re.compile(r"(?i).*(notes|notesSlide|comments?|header|footer|chart|drawing|Data)")
        targets = {
            target
            for kind, target in self.read_relationships(part).values()
            if kinds.fullmatch(kind)
        }
        return sorted(targets, key=_get_natural_sort_key)


def _get_natural_sort_key(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(8), name)
