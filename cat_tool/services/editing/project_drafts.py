"""Engine selection, batch drafting and draft serialization for a project."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from cat_tool.core.errors import ConflictError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.drafting.messages import MAX_TEXT_LENGTH
from cat_tool.drafting.registry import (
    DEFAULT_ENGINE_ID,
    NO_ENGINE_ID,
    get_factory,
    is_engine_origin,
)
from cat_tool.drafting.settings import EngineSelection, PipelineConfig
from cat_tool.drafting.stored_drafts import convert_draft
from cat_tool.services.projects.lifecycle import Project
from cat_tool.services.projects.local_settings import LocalKey
from translations_db.project.filters import SegmentFilter
from translations_db.project.settings import SettingKey
from translations_db.records.enums import Origin
from translations_db.records.project import NO_DRAFT, Segment

_DRAFT_BATCH_SIZE = 500


class DraftingSummary(NamedTuple):
    draft_count: int
    warning_message: str
    withheld_count: int = 0  # included in `draft_count`


def is_mt_disabled(project: Project) -> bool:
    return project.get_setting(SettingKey.MT_DISABLED_BY) is not None


def get_engine_choice(project: Project) -> EngineSelection:
    selection = msgspec.convert(
        project.local_settings.get_value(LocalKey.DRAFT_SOURCE, {}), EngineSelection
    )
    if is_mt_disabled(project):
        return msgspec.structs.replace(selection, engine_id=NO_ENGINE_ID, options={})
    return selection


def has_pretrained_engine(project: Project) -> bool:
    """Return whether the engine selected for `project` produces usable drafts with an empty
    memory.
    """
    return get_factory(get_engine_choice(project).engine_id).is_pretrained


def validate_engine_choice(project: Project, selection: EngineSelection) -> None:
    """Raise `ConflictError` if `selection` enables MT and the sender of the package `project`
    disabled MT.
    """
    disabled_by = project.get_setting(SettingKey.MT_DISABLED_BY)
    if selection.engine_id != NO_ENGINE_ID and disabled_by not in (None, _get_package_id(project)):
        message = tr("{}: the sender of this package turned machine translation off")
        raise ConflictError(message.format(project.path))


def set_engine_choice(project: Project, selection: EngineSelection) -> None:
    """Store `selection` in the local settings of `project`, so that an untrusted project cannot
    reference a local file.

    A selection of `NO_ENGINE_ID` is stored in the project file, so that packages inherit it.
    """
    validate_engine_choice(project, selection)
    if selection.engine_id == NO_ENGINE_ID:
        if not is_mt_disabled(project):
            _disable_mt(project)
        selection = msgspec.structs.replace(selection, engine_id=DEFAULT_ENGINE_ID)
    elif is_mt_disabled(project):
        project.set_setting(SettingKey.MT_DISABLED_BY, None)
    project.local_settings.set_value(LocalKey.DRAFT_SOURCE, msgspec.to_builtins(selection))


def _get_package_id(project: Project) -> str:
    return str(project.get_setting(SettingKey.PACKAGE_ID))


def _disable_mt(project: Project) -> None:
    """Disable MT for `project` and remove its unedited MT drafts, in one transaction."""
    package_id = _get_package_id(project)
    with project.begin_write() as work:
        work.settings.set_value(SettingKey.MT_DISABLED_BY, package_id)
        origins = [Origin.WITHHELD, *filter(is_engine_origin, work.segments.list_origins())]
        numbers = work.segments.find_numbers(SegmentFilter(origins=origins, untouched=True))
        drafts = dict.fromkeys(work.segments.find_ids(numbers), NO_DRAFT)
        work.targets.store_drafts(drafts, keep_first_draft=False)


def get_pipeline_setup(project: Project) -> PipelineConfig:
    if project.memory is None:
        raise NotFoundError(
            project.warning_message or tr("{}: the linked memory is missing").format(project.path)
        )
    references = tuple(reference.directory for reference in project.references)
    return PipelineConfig(
        project.memory.directory, references, get_engine_choice(project), project.target_lang
    )


def draft_project(
    project: Project, progress: ProgressCallback = ignore_progress
) -> DraftingSummary:
    """Draft every untouched segment of `project` in the current process, using all CPU cores."""
    from cat_tool.drafting.batch import draft_segments
    from cat_tool.drafting.pipeline import TranslationPipeline
    from cat_tool.services.editing.pseudo_translation import remove_pseudo_translation

    config = get_pipeline_setup(project)
    project.flush_outbox()
    with TranslationPipeline(config, progress=progress) as pipeline:
        pipeline.engine_manager.get_live_engine()  # fail before modifying the project
        remove_pseudo_translation(project)
        pending = [
            (segment, previous_source)
            for segment, previous_source in iterate_segments_with_context(project)
            if segment.is_untouched
            and not segment.in_control_group
            and len(segment.source) <= MAX_TEXT_LENGTH
        ]
        results = draft_segments(
            pipeline, ((segment.source, previous_source) for segment, previous_source in pending)
        )
        stored_drafts = (
            (segment.id, convert_draft(pipeline.reviewer.review_draft(segment.source, result)))
            for (segment, _), result in zip(pending, results, strict=True)
        )
        origin_counts: Counter[str] = Counter()
        while batch := dict(islice(stored_drafts, _DRAFT_BATCH_SIZE)):
            origin_counts.update(batch[key].origin for key in project.store_drafts(batch))
            progress(tr("Drafting"), origin_counts.total() / len(pending))
        draft_count = origin_counts.total() - origin_counts[NO_DRAFT.origin]
        return DraftingSummary(
            draft_count, pipeline.warning_message, origin_counts[Origin.WITHHELD]
        )


def iterate_segments_with_context(project: Project) -> Iterator[tuple[Segment, str]]:
    """Yield each segment of `project` with the preceding source text in the same document."""
    for document in project.list_documents():
        previous_segment = None
        for segment in project.list_segments(document.first_number, document.last_number):
            yield segment, segment.get_previous_source(previous_segment)
            previous_segment = segment
