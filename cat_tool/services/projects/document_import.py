"""Segmentation of source files and their storage as project documents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import PurePosixPath

from cat_tool.core.errors import LimitExceededError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback
from cat_tool.filters.limits import MAX_SEGMENT_COUNT
from cat_tool.filters.registry import get_export_name
from cat_tool.services.projects.document_extraction import save_extraction
from cat_tool.services.projects.local_settings import LocalKey, LocalProjectSettings
from cat_tool.services.projects.segment_conversion import segment_units
from cat_tool.services.projects.source_files import SourceFile
from translations_db.project.settings import SettingKey
from translations_db.project.store import ProjectFile
from translations_db.records.project import OriginalDocument, Segment, generate_id


def store_documents(
    project: ProjectFile,
    local_settings: LocalProjectSettings,
    sources: Sequence[SourceFile],
    progress: ProgressCallback,
) -> list[str]:
    """Segment `sources` and append them to `project` in one transaction. Return their names."""
    segments_by_document: dict[str, list[Segment]] = {}
    segment_count = project.count_segments()
    for source in sources:
        progress(
            tr("Segmenting {}").format(source.name),
            (1 + len(segments_by_document) / len(sources)) / 2,
        )
        document_id = generate_id()
        segments_by_document[document_id] = segment_document(
            project, document_id, source, MAX_SEGMENT_COUNT - segment_count
        )
        segment_count += len(segments_by_document[document_id])
    record_source_paths(local_settings, zip(segments_by_document, sources, strict=True))
    with project.begin_write() as work:
        existing_documents = work.documents.list_documents()
        names = deduplicate_names(
            [
                *(document.name for document in existing_documents),
                *(source.name for source in sources),
            ]
        )[len(existing_documents) :]
        for document_id, name, source in zip(segments_by_document, names, sources, strict=True):
            original = OriginalDocument(document_id, name, source.data, source.document.encoding)
            work.documents.append_original(original)
            save_extraction(work, document_id, source)
        last_number = existing_documents[-1].last_number if existing_documents else 0
        new_segments = [
            segment for document in segments_by_document.values() for segment in document
        ]
        work.segments.replace_range(last_number + 1, last_number, new_segments)
    return names


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Return `names`, adding a number to each name whose export name duplicates an earlier
    export name, ignoring case.
    """
    used_names: set[str] = set()
    numbers: dict[str, int] = defaultdict(lambda: 1)
    unique_names = []
    for name in names:
        path, candidate = PurePosixPath(name), name
        while get_export_name(candidate).casefold() in used_names:
            numbers[name] += 1
            candidate = str(path.with_stem(f"{path.stem} ({numbers[name]})"))
        used_names.add(get_export_name(candidate).casefold())
        unique_names.append(candidate)
    return unique_names


def segment_document(
    project: ProjectFile, document_id: str, source: SourceFile, max_count: int
) -> list[Segment]:
    units, by_paragraph = source.document.units, project.get_setting(SettingKey.BY_PARAGRAPH, False)
    segment_iterator = segment_units(
        document_id, units, source.is_bilingual, project.source_lang, by_paragraph
    )
    if (
        len(units) > max_count
        or len(segments := list(islice(segment_iterator, max_count + 1))) > max_count
    ):
        message = tr("{}: exceeds the limit of {:,} segments per project")
        raise LimitExceededError(message.format(source.path, MAX_SEGMENT_COUNT))
    return segments


def record_source_paths(
    local_settings: LocalProjectSettings, sources: Iterable[tuple[str, SourceFile]]
) -> None:
    """Add the path of each `(document id, file)` in `sources` to `local_settings`.

    Exports never overwrite a recorded path.
    """
    paths = local_settings.get_value(LocalKey.SOURCES, {})
    for document_id, source in sources:
        paths.setdefault(document_id, []).append(str(source.path))
    local_settings.set_value(LocalKey.SOURCES, paths)
