"""Penalties and the order of matches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cat_tool.core.tagged import strip_codes
from cat_tool.tm.scores import CONTEXT_SCORE, EXACT_SCORE, MAX_INEXACT_SCORE, OTHER_REGION_PENALTY
from translations_db.memory.protocols import TranslationMemoryReader
from translations_db.records.enums import UnitKind
from translations_db.records.memory import TARGET_LANGUAGE_KEY, TranslationUnit


@dataclass(slots=True)
class Candidate:
    """A translation unit that matches a source."""

    unit: TranslationUnit
    target: str  # the unit's target, with the numbers of the source if possible
    score: int
    memory_index: int  # 0 is the project's memory; the others are references
    other_region: str = ""
    translation_count: int = 1
    has_outdated_numbers: bool = False


def apply_region_penalty(
    candidate: Candidate, memory: TranslationMemoryReader, target_lang: str
) -> None:
    """Lower `candidate.score` and set `candidate.other_region` on a target region mismatch.

    The unit's target language, by default that of `memory`, is compared with `target_lang`.
    """
    language = str((candidate.unit.extras or {}).get(TARGET_LANGUAGE_KEY) or memory.target_lang)
    if language == target_lang:
        return
    from cat_tool.core.languages import has_region_mismatch  # Babel is slow to import

    if has_region_mismatch(language, target_lang):
        candidate.other_region = language
        candidate.score = min(candidate.score, EXACT_SCORE) - OTHER_REGION_PENALTY


def apply_multiple_translations_penalty(candidates: Sequence[Candidate]) -> None:
    """Set the scores of exact `candidates` to `MAX_INEXACT_SCORE` if their targets differ.

    The best candidate is exempt if it is a context match or a project confirmation, and no
    conflicting candidate is. `candidates` have the same plain source, and are in the order of
    `rank_candidates`.
    """
    exact = [candidate for candidate in candidates if candidate.score >= EXACT_SCORE]
    # Without exact matches, compare those that differ only in their codes.
    exact = exact or [candidate for candidate in candidates if not candidate.other_region]
    translation_count = len({strip_codes(candidate.unit.target) for candidate in exact})
    if translation_count < 2:
        return
    best = exact[0]
    conflicting = [
        candidate
        for candidate in exact
        if strip_codes(candidate.unit.target) != strip_codes(best.unit.target)
    ]
    if best.score == CONTEXT_SCORE:
        is_certain = all(candidate.score < CONTEXT_SCORE for candidate in conflicting)
    else:
        is_certain = _is_project_confirmation(best) and not any(
            map(_is_project_confirmation, conflicting)
        )
    for candidate in exact:
        candidate.translation_count = translation_count
        if not (is_certain and candidate is best):
            candidate.score = MAX_INEXACT_SCORE


def rank_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return `candidates` by descending score.

    The sort is stable, so ties remain ordered by memory and change date.
    """
    return sorted(candidates, key=lambda candidate: -candidate.score)


def get_change_time(unit: TranslationUnit) -> int:
    """Return the Unix time at which `unit` was last changed or created, or 0 if it is undated."""
    return unit.changed or unit.created or 0


def _is_project_confirmation(candidate: Candidate) -> bool:
    return candidate.memory_index == 0 and candidate.unit.kind is UnitKind.CONFIRMED
