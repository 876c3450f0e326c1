"""Export and preview of a project's translated documents."""

import os
import re
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from cat_tool.core.atomic import write_atomically, write_files_atomically
from cat_tool.core.errors import UnsupportedFormatError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tagged import strip_codes
from cat_tool.core.user_profile import get_data_directory
from cat_tool.filters.document import Provenance, TextUnit
from cat_tool.filters.registry import get_export_name
from cat_tool.services.exchange.export_targets import (
    NotesBySegment,
    UnconfirmedSegmentError,
    build_targets,
    get_provenance,
    validate_tags,
)
from cat_tool.services.projects.document_extraction import ExtractedDocument, extract_document
from cat_tool.services.projects.document_import import deduplicate_names
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.output_files import (
    guard_output_file,
    validate_no_source_overwrite,
    write_files_with_backups,
)
from translations_db.records.project import DocumentInfo

_MAX_LISTED_BACKUPS = 5
_WINDOWS_INVALID_NAME_REGEX = (
    r'(?i)[\x00-\x1f\\:*?"<>|]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))'
)
_INVALID_NAME_PATTERN = re.compile(_WINDOWS_INVALID_NAME_REGEX if os.name == "nt" else "\0")


def export_documents(
    project: Project,
    output_directory: Path,
    allow_unfinished: bool = False,
    progress: ProgressCallback = ignore_progress,
    on_warning: Callable[[str], object] = lambda message: None,
) -> list[Path]:
    """Write all documents of `project` to `output_directory` atomically, and return their paths.

    If `allow_unfinished`, an unconfirmed segment is exported as its draft, or as its source if
    it has no draft. `on_warning` receives a message for each user file that is backed up and for
    unsegmented source text.
    """
    documents = project.list_documents()
    if not allow_unfinished and (number := project.find_next_unconfirmed_number()):
        raise UnconfirmedSegmentError(
            next(candidate.name for candidate in documents if candidate.last_number >= number),
            number,
        )
    paths = [output_directory / name for name in list_export_names(documents)]
    validate_no_source_overwrite(paths, [project])
    notes = _collect_notes(project)
    contents: dict[Path, bytes] = {}
    warnings: list[str] = []
    for path, document in zip(paths, documents, strict=True):
        progress(tr("Writing {}").format(document.name), len(contents) / len(documents))
        extracted = extract_document(project, document.id, for_merge=True)
        targets = build_targets(extracted, notes, project.target_lang, allow_unfinished)
        contents[path] = extracted.merge_targets(targets)
        if new_unit_count := _count_new_units(extracted):
            message = tr(
                "{}: untranslated paragraphs that only the newer filter extracts: {:,}; "
                "replace the document with its source file to add them"
            )
            warnings.append(message.format(document.name, new_unit_count))
    warnings += _describe_backups(
        write_files_with_backups(contents, get_producer(project), [project])
    )
    for warning in warnings:
        on_warning(warning)
    return paths


def list_export_names(documents: Sequence[DocumentInfo]) -> list[str]:
    """Return the relative output path of each of `documents`."""
    return deduplicate_names(
        _sanitize_relative_path(get_export_name(document.name)) for document in documents
    )


def get_producer(project: Project) -> str:
    """Return the `guard_output_file` producer name for the documents of `project`."""
    return f"documents of {project.uid}"


def export_xliff(project: Project, output_path: Path) -> None:
    """Write all segments of `project` in their current state to one XLIFF file at `output_path`."""
    from cat_tool.filters.xliff.project import serialize_project

    notes = _collect_notes(project)

    def iterate_units(document: DocumentInfo) -> Iterator[tuple[TextUnit, Provenance]]:
        for segment in project.list_segments(document.first_number, document.last_number):
            validate_tags(document.name, segment)
            unit = TextUnit(
                segment.source,
                segment.target,
                segment.status,
                segment.locked,
                segment.tags,
                context=segment.context,
                notes=(*segment.notes, *notes.get(segment.id, ())),
                max_length=segment.max_length,
            )
            yield unit, get_provenance(segment)

    files = [
        (document.name, list(iterate_units(document))) for document in project.list_documents()
    ]
    with guard_output_file(output_path, f"XLIFF of {project.uid}", [project]):
        write_files_atomically(
            {output_path: serialize_project(files, project.source_lang, project.target_lang)}
        )


def preview_document(project: Project, document_id: str) -> Path:
    """Export `document_id` in its current state to a temporary file, and return its path."""
    document = next(
        candidate for candidate in project.list_documents() if candidate.id == document_id
    )
    name = Path(_sanitize_relative_path(get_export_name(document.name))).name
    extracted = extract_document(project, document_id, for_merge=True)
    descriptor = extracted.configured_filter.descriptor
    if not descriptor.can_preview or Path(name).suffix.lower() not in descriptor.extensions:
        # The system might execute the file instead of displaying it.
        raise UnsupportedFormatError(
            tr("{}: this file type cannot be previewed; export it instead").format(document.name)
        )
    targets = build_targets(
        extracted, _collect_notes(project), project.target_lang, allow_unfinished=True
    )
    content = extracted.merge_targets(targets)
    preview_directory = get_data_directory("previews")
    for old_preview in preview_directory.iterdir():
        if old_preview.stat().st_mtime < time.time() - 24 * 3600:
            shutil.rmtree(old_preview, ignore_errors=True)
    # Use a new directory, since another program may have the previous preview open.
    path = Path(tempfile.mkdtemp(dir=preview_directory), name)
    write_atomically(path, content)
    return path


def _sanitize_relative_path(name: str) -> str:
    """Convert the untrusted `name` to a relative path that cannot leave the output directory."""
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    return "/".join(_INVALID_NAME_PATTERN.sub("_", part) for part in parts) or "document"


def _collect_notes(project: Project) -> NotesBySegment:
    notes = defaultdict(list)
    for comment in project.list_comments():
        notes[comment.segment_id].append(comment.text)
    return notes


def _describe_backups(backup_paths: Mapping[Path, Path]) -> list[str]:
    """Return one message per entry of `backup_paths`. Entries beyond `_MAX_LISTED_BACKUPS` are
    summarized in one message.
    """
    template = tr("{} was not an unchanged export of this project, and is kept as {}")
    messages: list[str] = [
        template.format(path.name, backup_path) for path, backup_path in backup_paths.items()
    ]
    if (unlisted_count := len(messages) - _MAX_LISTED_BACKUPS) > 0:
        summary = tr("More backups, named likewise beside their files: {:,}")
        messages[_MAX_LISTED_BACKUPS:] = [summary.format(unlisted_count)]
    return messages


def _count_new_units(extracted: ExtractedDocument) -> int:
    """Count the text units in `extracted` that a newer filter added, which have no segments."""
    matched_ids = {unit.id for unit in extracted.units.values()}
    text_unit_count = sum(
        unit.id in matched_ids or any(map(str.isalnum, strip_codes(unit.source)))
        for unit in extracted.document.units
    )
    return max(text_unit_count - len(extracted.segment_groups), 0)
