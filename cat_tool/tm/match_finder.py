"""Exact, fuzzy and concordance search in the project's memory and its reference memories."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from cat_engine.drafts import AlignmentPoint, Span
from cat_tool.core.separator_spaces import (
    insert_separator_spaces,
    remove_separator_spaces,
    to_spaced_plain_text,
)
from cat_tool.core.tag_projection import repair_tags
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import strip_codes
from cat_tool.tm.indexed_memory import IndexedMemory
from cat_tool.tm.ranking import (
    Candidate,
    apply_multiple_translations_penalty,
    apply_region_penalty,
    get_change_time,
    rank_candidates,
)
from cat_tool.tm.records import BRIEF_HIT_COUNT, ConcordanceHit, Match
from cat_tool.tm.scores import (
    CONTEXT_SCORE,
    EXACT_SCORE,
    MAX_FUZZY_SCORE,
    MAX_INEXACT_SCORE,
    MIN_MATCH_SCORE,
)
from translations_db.records.enums import UnitKind
from translations_db.records.memory import TranslationUnit, compute_context_hash

AlignFunction = Callable[[str, str], Sequence[AlignmentPoint]]

_MAX_MATCH_COUNT = 9  # one for each of Ctrl+1 to Ctrl+9
_MAX_HIT_COUNT = 50
_NUMBER = re.compile(r"\d+(?:[.,\s]\d+)*")
_DIGIT = re.compile(r"\d")


class MatchFinder:
    """Searches `memories`. The first is the project's memory, which ranks first on equal scores."""

    def __init__(
        self, memories: Sequence[IndexedMemory], align: AlignFunction, target_lang: str = ""
    ) -> None:
        """`target_lang` is the project's target language, used for the region penalty.

        If it is "", the target language of the first memory is used.
        """
        self._memories = memories
        self._align = align
        memory = memories[0].memory
        self._languages = memory.source_lang, target_lang or memory.target_lang

    def find_matches(self, source: str, previous_source: str | None) -> list[Match]:
        """Return up to `_MAX_MATCH_COUNT` distinct matches for the tagged `source`, best first."""
        candidates = [
            *self._find_exact_candidates(source, previous_source),
            *self._find_fuzzy_candidates(source, MIN_MATCH_SCORE),
        ]
        unique_candidates: dict[tuple[str, str], Candidate] = {}
        for candidate in rank_candidates(candidates):
            unique_candidates.setdefault((candidate.unit.source, candidate.unit.target), candidate)
        best_candidates = list(unique_candidates.values())[:_MAX_MATCH_COUNT]
        return [self._build_match(source, candidate) for candidate in best_candidates]

    def find_draft_match(self, source: str, previous_source: str | None) -> Match | None:
        """Return the best match that differs from `source` only in tags and numbers, if any."""
        candidates = self._find_exact_candidates(source, previous_source)
        text = strip_codes(source)
        if _DIGIT.search(text) and all(candidate.other_region for candidate in candidates):
            candidates += (
                candidate
                for candidate in self._find_fuzzy_candidates(source, MAX_INEXACT_SCORE)
                if _NUMBER.split(strip_codes(candidate.unit.source)) == _NUMBER.split(text)
                and not candidate.has_outdated_numbers
            )
        return self._build_match(source, rank_candidates(candidates)[0]) if candidates else None

    def find_fuzzy_match(self, source: str, min_score: int) -> Match | None:
        """Return the best inexact match for `source`, or None if there is none.

        The match must score at least `min_score` after penalties.
        """
        candidates = rank_candidates(list(self._find_fuzzy_candidates(source, min_score)))
        if candidates and candidates[0].score >= min_score:
            return self._build_match(source, candidates[0])
        return None

    def search_concordance(self, query: str, in_target: bool, brief: bool) -> list[ConcordanceHit]:
        # Aligning the hits dominates the run time.
        limit = BRIEF_HIT_COUNT if brief else _MAX_HIT_COUNT
        hits: list[ConcordanceHit] = []
        for indexed_memory in self._memories:
            occurrences = indexed_memory.get_index().search_concordance(
                query, "target" if in_target else "source", limit
            )
            spans = {occurrence.unit.id: occurrence.spans for occurrence in occurrences}
            hits += (
                self._build_hit(indexed_memory, unit, spans[unit.id], in_target)
                for unit in indexed_memory.memory.get_units(list(spans))
            )
        return hits

    def _find_exact_candidates(self, source: str, previous_source: str | None) -> list[Candidate]:
        """Return the units whose plain source equals that of `source`, best first."""
        text = strip_codes(source)
        context = (
            None if previous_source is None else compute_context_hash(strip_codes(previous_source))
        )
        candidates = []
        for memory_index, indexed_memory in enumerate(self._memories):
            for unit in indexed_memory.memory.find_exact_matches(text):
                if unit.kind is UnitKind.BACKGROUND or strip_codes(unit.source) != text:
                    continue
                score = _get_exact_score(source, unit, context)
                candidates.append(self._build_candidate(source, unit, score, memory_index))
        candidates = rank_candidates(candidates)
        apply_multiple_translations_penalty(candidates)
        return candidates

    def _find_fuzzy_candidates(self, source: str, min_score: int) -> Iterator[Candidate]:
        for memory_index, indexed_memory in enumerate(self._memories):
            matches = indexed_memory.get_index().find_matches(
                strip_codes(source), _MAX_MATCH_COUNT, min_score
            )
            scores = {unit.id: score for unit, score in matches if score < EXACT_SCORE}
            units = indexed_memory.memory.get_units(list(scores))
            for unit in sorted(units, key=get_change_time, reverse=True):
                yield self._build_candidate(source, unit, scores[unit.id], memory_index)

    def _build_candidate(
        self, source: str, unit: TranslationUnit, score: int, memory_index: int
    ) -> Candidate:
        candidate = Candidate(unit, unit.target, score, memory_index)
        text, match_text = strip_codes(source), strip_codes(unit.source)
        if text != match_text and _DIGIT.search(match_text):
            # Babel is slow to import.
            from cat_tool.tm.number_substitution import substitute_numbers

            target = substitute_numbers(source, unit.source, unit.target, *self._languages)
            if target is None:
                candidate.has_outdated_numbers = True
                candidate.score = min(score, MAX_FUZZY_SCORE)
            else:
                candidate.target = target
        apply_region_penalty(candidate, self._memories[memory_index].memory, self._languages[1])
        return candidate

    def _build_match(self, source: str, candidate: Candidate) -> Match:
        unit, timestamp = candidate.unit, get_change_time(candidate.unit)
        return Match(
            unit.id,
            unit.source,
            unit.target,
            candidate.score,
            self._adapt_codes(source, unit.source, candidate.target),
            self._memories[candidate.memory_index].reference_name,
            unit.origin or "",
            unit.author or "",
            datetime.fromtimestamp(timestamp, UTC).date().isoformat() if timestamp > 0 else "",
            candidate.other_region,
            candidate.translation_count,
            candidate.has_outdated_numbers,
        )

    def _adapt_codes(self, source: str, match_source: str, target: str) -> str:
        if match_source != source:
            from cat_tool.tm.inline_codes import renumber_codes

            # A code that is about to be removed may be all that separates two words.
            renumbered = renumber_codes(source, match_source, target)
            if not get_tag_error_messages(source, renumbered) and _has_same_words(
                renumbered, target
            ):
                return renumbered
            target = renumber_codes(source, match_source, insert_separator_spaces(target).text)
        elif get_tag_error_messages(source, target):
            target = insert_separator_spaces(target).text
        else:
            return target
        spaced_source = insert_separator_spaces(source)
        alignment = (
            self._align(strip_codes(spaced_source.text), strip_codes(target))
            if "<" in source
            else ()
        )
        return remove_separator_spaces(
            repair_tags(spaced_source.text, target, alignment), spaced_source
        ).text

    def _build_hit(
        self,
        indexed_memory: IndexedMemory,
        unit: TranslationUnit,
        spans: Sequence[Span],
        in_target: bool,
    ) -> ConcordanceHit:
        alignment = self._align(strip_codes(unit.source), strip_codes(unit.target))
        sides: tuple[Sequence[Span], Sequence[Span]]
        if in_target:
            sides = project_spans(spans, [AlignmentPoint(b, a) for a, b in alignment]), spans
        else:
            sides = spans, project_spans(spans, alignment)
        origin = unit.origin or ""
        return ConcordanceHit(
            unit.id,
            unit.source,
            unit.target,
            sides[0],
            sides[1],
            indexed_memory.reference_name,
            origin,
        )


def project_spans(spans: Sequence[Span], alignment: Sequence[AlignmentPoint]) -> list[Span]:
    """Return the target spans that `alignment` maps `spans` to, merging adjacent ones."""
    target_spans = {
        target_span
        for (start, end), target_span in alignment
        if any(a < end and start < b for a, b in spans)
    }
    merged_spans: list[Span] = []
    for start, end in sorted(target_spans):
        if merged_spans and start <= merged_spans[-1][1] + 1:
            merged_spans[-1] = merged_spans[-1][0], end
        else:
            merged_spans.append((start, end))
    return merged_spans


def _has_same_words(first: str, second: str) -> bool:
    return to_spaced_plain_text(first) == to_spaced_plain_text(second)


def _get_exact_score(source: str, unit: TranslationUnit, context: int | None) -> int:
    if unit.source != source:
        from cat_tool.tm.inline_codes import has_same_code_layout

        if not has_same_code_layout(source, unit.source):
            return MAX_INEXACT_SCORE
    return CONTEXT_SCORE if context is not None and unit.context == context else EXACT_SCORE
