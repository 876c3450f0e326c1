"""Filter for XLIFF archives: Trados project and return packages, and memoQ MQXLZ."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.filters import xml
from cat_tool.filters.archive import Archive
from cat_tool.filters.document import Document, FilterContext, TargetUnit, UnitId
from cat_tool.filters.language_pair import find_closest_language
from cat_tool.filters.xliff import files


class PackageContents(NamedTuple):
    members: list[str]  # the XLIFF files to translate
    project_member: str | None = None  # the Trados .sdlproj file


def extract_units(data: bytes, context: FilterContext) -> Document:
    archive = Archive(data, context.file_name)
    archive.verify_members()
    documents, units = [], []
    for member in _list_contents(archive, context).members:
        document = files.extract_units(
            archive.read_member(member), _derive_member_settings(context, member)
        )
        documents.append(document)
        units += [replace(unit, id=f"{member}#{unit.id}") for unit in document.units]
    return Document(units, documents[0].source_lang, documents[0].target_lang, context.encoding)


def merge_targets(
    data: bytes, context: FilterContext, translations: Mapping[UnitId, TargetUnit]
) -> bytes:
    archive = Archive(data, context.file_name)
    contents = _list_contents(archive, context)
    changed_members: dict[str, bytes] = {}
    translations_by_member: dict[str, dict[UnitId, TargetUnit]] = defaultdict(dict)
    for unit_id, translation in translations.items():
        member, _, member_unit_id = unit_id.rpartition("#")
        translations_by_member[member][member_unit_id] = translation
    for member in contents.members:
        member_settings = _derive_member_settings(context, member)
        changed_members[member] = files.merge_targets(
            archive.read_member(member), member_settings, translations_by_member[member]
        )
    if contents.project_member:
        changed_members[contents.project_member] = _mark_as_return_package(
            archive, contents.project_member
        )
    return archive.rewrite_members(changed_members)


def _list_contents(archive: Archive, context: FilterContext) -> PackageContents:
    project_member = next(iter(_find_members(archive, ".sdlproj")), None)
    if project_member is None:
        members = _find_members(archive, ".mqxliff")
    else:
        directory = _find_target_directory(archive, project_member, context).lower()
        members = [
            member
            for member in _find_members(archive, ".sdlxliff")
            if member.lower().replace("\\", "/").startswith(f"{directory}/")
        ]
    if not members:
        raise InvalidInputError(
            tr("{}: the package contains no SDLXLIFF or MQXLIFF file to translate").format(
                archive.name
            )
        )
    return PackageContents(members, project_member)


def _find_target_directory(archive: Archive, project_member: str, context: FilterContext) -> str:
    """Return the directory in `archive` for `context.target_lang`, or for the first target
    language if `context.target_lang` is None.
    """
    root = xml.parse_xml(
        archive.read_member(project_member), f"{archive.name}, {project_member}"
    ).getroot()
    package_langs = [
        direction.get("TargetLanguageCode", "") for direction in root.iter("{*}LanguageDirection")
    ]
    directory = (
        find_closest_language(context.target_lang, package_langs) if context.target_lang else None
    )
    if directory is None and (context.target_lang or not package_langs):
        message = tr("{}: has no files for {}; its target languages are: {}")
        requested_lang = context.target_lang or tr("any language")
        raise InvalidInputError(
            message.format(archive.name, requested_lang, ", ".join(package_langs) or tr("none"))
        )
    return directory or package_langs[0]


def _mark_as_return_package(archive: Archive, project_member: str) -> bytes:
    original = archive.read_member(project_member)
    tree = xml.parse_xml(original, archive.name)
    tree.getroot().set("PackageType", "ReturnPackage")
    return xml.serialize_xml(tree, original)


def _find_members(archive: Archive, suffix: str) -> list[str]:
    return [name for name in archive.member_names if PurePosixPath(name).suffix.lower() == suffix]


def _derive_member_settings(context: FilterContext, member: str) -> FilterContext:
    return context._replace(file_name=f"{context.file_name}, {member}")
