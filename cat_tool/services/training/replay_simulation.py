"""Simulated post-editing of a finished translation, with a static and an adaptive engine."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from unicodedata import normalize

from msgspec import Struct, field, to_builtins

from cat_tool.core.cleanup_process import create_temporary_directory
from cat_tool.core.errors import NotFoundError
from cat_tool.core.logs import log_and_suppress
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.core.tagged import strip_codes
from cat_tool.drafting.model_builder import rebuild_model
from cat_tool.drafting.settings import PipelineConfig
from cat_tool.drafting.subprocess_runner import run_in_subprocess
from cat_tool.services.training.model_training import extract_text_pairs, get_import_options
from translations_db import database
from translations_db.connections import MEMORY_KIND
from translations_db.memory.store import SQLiteMemory
from translations_db.project.store import ProjectFile
from translations_db.records.memory import MEMORY_FILE_NAME, UnitUpdate

ParallelText = Sequence[tuple[str, str]]  # (source, reference translation) in document order

_CURVE_POINT_COUNT = 200


class RunScores(Struct, frozen=True):
    hter: float = field(name="hter")  # a fraction; the scores are from 0 to 100
    bleu: float = field(name="bleu")
    chrf: float = field(name="chrf")
    ter: float = field(name="ter")
    edit_count: int = field(name="edits")
    unchanged_count: int = field(name="unchanged")  # drafts that needed no edit


class CurvePoint(Struct, frozen=True):
    """Cumulative HTER of both engines up to `segment_number`."""

    segment_number: int = field(name="segment")
    static: float = field(name="frozen")
    adaptive: float = field(name="learning")


class ReplayResult(Struct, frozen=True):
    segment_count: int = field(name="segments")
    excluded_count: int = field(name="left_out")  # memory units with a source of the text
    static: RunScores = field(name="frozen")
    adaptive: RunScores = field(name="learning")
    curve: list[CurvePoint] = field(name="curve")
    warning_message: str = field(name="notice")

    def serialize_fields(self) -> dict[str, object]:
        fields: dict[str, object] = to_builtins(self, enc_hook=str)
        return fields


def read_confirmed_text(project: ProjectFile) -> ParallelText:
    confirmed = (segment for segment in project.list_segments() if segment.status.is_confirmed)
    return [(segment.source, segment.target) for segment in confirmed if segment.target]


def read_parallel_text(
    paths: Sequence[Path], memory_directory: Path, encoding: str | None = None
) -> ParallelText:
    """Read sentence pairs from `paths`.

    `paths` holds one bilingual file, or a document and its translation, which are then aligned.
    """
    if len(paths) == 2:
        from cat_tool.services.alignment.sentence_alignment import build_aligned_entries

        return extract_text_pairs(
            build_aligned_entries(paths[0], paths[1], memory_directory, encoding)
        )
    from cat_tool.filters.imports import read_units

    return extract_text_pairs(read_units(paths[0], get_import_options(memory_directory, encoding)))


def run_replay(
    setup: PipelineConfig, text: ParallelText, progress: ProgressCallback = ignore_progress
) -> ReplayResult:
    """Simulate post-editing `text` in a subprocess, on a copy of the memory."""
    if not text:
        raise NotFoundError(tr("There are no confirmed or translated segments to replay"))
    with create_temporary_directory() as temporary_directory:
        return run_in_subprocess(
            partial(_simulate_post_editing, setup, text, temporary_directory), progress
        )


def _simulate_post_editing(
    setup: PipelineConfig, text: ParallelText, temporary_directory: Path, progress: ProgressCallback
) -> ReplayResult:
    from cat_tool.drafting.batch import draft_segments
    from cat_tool.drafting.pipeline import TranslationPipeline

    progress(tr("Copying the memory"), 0)
    copy_directory = temporary_directory / "memory"
    excluded_count = _copy_filtered_memory(setup.memory_directory, copy_directory, text, progress)
    static_drafts: list[str] = []
    adaptive_drafts: list[str] = []
    with (
        TranslationPipeline(
            setup._replace(memory_directory=copy_directory, reference_directories=()),
            progress=progress,
        ) as pipeline,
        SQLiteMemory(copy_directory) as memory,
    ):
        results = draft_segments(pipeline, ((source, None) for source, _ in text), fast_mode=False)
        for result, (source, _) in zip(results, text, strict=True):
            static_drafts.append(strip_codes(pipeline.reviewer.choose_text(source, result)))
            progress(tr("Drafting without learning"), len(static_drafts) / len(text))
        for index, (source, target) in enumerate(text):
            adaptive_drafts.append(strip_codes(pipeline.draft_segment(source).text))
            update = UnitUpdate(f"{temporary_directory.name}-{index}", source, target)
            memory.upsert_units([pipeline.add_recent_draft(update)])
            progress(tr("Drafting and learning"), len(adaptive_drafts) / len(text))
        warning_message, language = pipeline.warning_message, memory.target_lang
    references = [strip_codes(target) for _, target in text]
    (static_scores, static_curve), (adaptive_scores, adaptive_curve) = (
        _score_drafts(drafts, references, language, progress)
        for drafts in (static_drafts, adaptive_drafts)
    )
    segment_numbers = sorted(
        {
            -(-len(text) * point_number // _CURVE_POINT_COUNT)
            for point_number in range(1, _CURVE_POINT_COUNT + 1)
        }
    )
    curve = [
        CurvePoint(
            segment_number, static_curve[segment_number - 1], adaptive_curve[segment_number - 1]
        )
        for segment_number in segment_numbers
    ]
    return ReplayResult(
        len(text), excluded_count, static_scores, adaptive_scores, curve, warning_message
    )


def _copy_filtered_memory(
    directory: Path, copy_directory: Path, text: ParallelText, progress: ProgressCallback
) -> int:
    """Copy the memory in `directory` to `copy_directory`, excluding the sources in `text`.

    Return the number of excluded units. If there are any, the model is rebuilt, since its language
    model would otherwise contain their text.
    """
    copy_directory.mkdir()
    # Copy the derived files first: they may be older than the database, but never newer.
    for derived_name in "engine", "matches":
        with log_and_suppress(OSError), suppress(FileNotFoundError):
            shutil.copytree(directory / derived_name, copy_directory / derived_name)
    database.copy_database(
        directory / MEMORY_FILE_NAME, MEMORY_KIND, copy_directory / MEMORY_FILE_NAME
    )
    excluded_count = 0
    with SQLiteMemory(copy_directory) as memory:
        while unit_ids := {
            unit.id for source, _ in text for unit in memory.find_exact_matches(strip_codes(source))
        }:
            memory.delete_units(list(unit_ids))
            excluded_count += len(unit_ids)
    if excluded_count:
        rebuild_model(copy_directory, progress=progress)
    return excluded_count


def _score_drafts(
    drafts: Sequence[str], references: Sequence[str], language: str, progress: ProgressCallback
) -> tuple[RunScores, list[float]]:
    """Return the corpus scores of `drafts`, and the cumulative HTER at each segment."""
    from cat_engine.scoring.corpus import score_corpus
    from cat_engine.scoring.hter import count_edits

    # Differences in Unicode normalization do not count as edits.
    drafts, references = (
        [normalize("NFC", text) for text in side] for side in (drafts, references)
    )
    edit_count = token_count = unchanged_count = 0
    cumulative_hter = []
    for draft, reference in zip(drafts, references, strict=True):
        counts = count_edits(draft, reference)
        edit_count, token_count = edit_count + counts.edits, token_count + counts.tokens
        unchanged_count += not counts.edits
        cumulative_hter.append(edit_count / max(token_count, 1))
        progress(tr("Counting edits"), len(cumulative_hter) / len(drafts))
    scores = score_corpus(drafts, [references], language)
    return RunScores(
        cumulative_hter[-1], scores.bleu, scores.chrf, scores.ter, edit_count, unchanged_count
    ), cumulative_hter
