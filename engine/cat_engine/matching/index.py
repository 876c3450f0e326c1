"""The fuzzy match and concordance index of a translation memory.

The index stores one hash code per word (see `MatchAnalyzer.encode_text`). A search selects the
units that can reach the minimum score, then scores their text, which the caller's `lookup` returns.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from cat_engine.drafts import Pair, Span
from cat_engine.matching import tables
from cat_engine.matching.similarity import (
    EXACT_SCORE,
    MAX_EDITED_SCORE,
    SAME_WORDS_SCORE,
    WORD_PATTERN,
    MatchAnalyzer,
    find_word_spans,
    fold_case,
    mask_numbers,
)

UnitLookup = Callable[[Sequence[int]], Iterable[Pair]]
Side = Literal["source", "target"]

# Bounds the search time if thousands of units have the same code ("Page 1", "Page 2", ...).
MAX_CANDIDATE_COUNT = 1000
_BATCH_SIZES = (16, 64, 200)


class Match(NamedTuple):
    unit: Pair
    score: int


class Occurrence(NamedTuple):
    unit: Pair
    spans: Sequence[Span]


class _PendingUnits(NamedTuple):
    """The encoded units added since the index was built, by id."""

    source: dict[int, str]
    target: dict[int, str]
    masked_source: dict[int, str]
    digest: dict[int, int]


def build_match_index(
    units: Iterable[Pair], directory: Path, source_lang: str, target_lang: str, *, revision: int = 0
) -> None:
    """Write an index of `units` into `directory`, which must not exist."""
    index_tables = tables.build_tables(
        units, MatchAnalyzer(source_lang), MatchAnalyzer(target_lang)
    )
    tables.save_tables(index_tables, directory, revision)


class MatchIndex:
    """The index in `directory` (empty if None) plus in-memory updates. Not thread-safe."""

    def __init__(
        self, source_lang: str, target_lang: str, lookup: UnitLookup, directory: Path | None = None
    ) -> None:
        self._analyzers = {
            "source": MatchAnalyzer(source_lang),
            "target": MatchAnalyzer(target_lang),
        }
        self._lookup = lookup
        self._tables, self.revision = (
            tables.load_tables(directory)
            if directory
            else (tables.build_tables((), *self._analyzers.values()), 0)
        )
        self._pending_units = _PendingUnits({}, {}, {}, {})
        self._stale_ids: set[int] = set()  # ids whose table rows are obsolete

    @property
    def pending_count(self) -> int:
        """The number of units changed since the index was built."""
        return len(self._stale_ids)

    def add_unit(self, unit: Pair) -> None:
        self._stale_ids.add(unit.id)
        self._pending_units.source[unit.id] = self._analyzers["source"].encode_text(unit.source)
        self._pending_units.target[unit.id] = self._analyzers["target"].encode_text(unit.target)
        self._pending_units.masked_source[unit.id] = mask_numbers(
            self._pending_units.source[unit.id]
        )
        self._pending_units.digest[unit.id] = tables.hash_text(unit.source)

    def remove_unit(self, unit_id: int) -> None:
        self._stale_ids.add(unit_id)
        for column in self._pending_units:
            column.pop(unit_id, None)

    def find_matches(self, source: str, limit: int = 5, min_score: int = 60) -> list[Match]:
        """Return up to `limit` matches of `source` that reach `min_score`, plus all exact
        matches.

        Matches are sorted by descending score, then newest first.
        """
        analyzer = self._analyzers["source"]
        upper_bounds = self._compute_upper_bounds(source, max(1, min_score))
        matches: list[Match] = []
        for unit in self._fetch_units(
            sorted(upper_bounds, key=lambda unit_id: (-upper_bounds[unit_id], -unit_id))
        ):
            upper_bound = upper_bounds[unit.id]
            if upper_bound < EXACT_SCORE and len(matches) >= limit:
                last = matches[limit - 1]
                if (last.score, last.unit.id) > (upper_bound, unit.id):
                    break
            if (score := analyzer.score_similarity(source, unit.source)) >= min_score:
                matches.append(Match(unit, score))
                matches.sort(key=lambda match: (-match.score, -match.unit.id))
        return matches[:limit] + [match for match in matches[limit:] if match.score == EXACT_SCORE]

    def search_concordance(self, query: str, side: Side, limit: int = 50) -> list[Occurrence]:
        """Return up to `limit` units whose `side` contains `query`.

        Verbatim occurrences precede inflected occurrences; each group is sorted newest first.
        """
        analyzer = self._analyzers[side]
        code = analyzer.encode_text(query)
        if not code:
            return []
        words = WORD_PATTERN.findall(query)
        stems = [analyzer.stem_word(word) for word in words]
        verbatim: list[Occurrence] = []
        inflected: list[Occurrence] = []
        for unit in self._fetch_units(self._find_ids_containing(code, side)):
            text = getattr(unit, side)
            if spans := _find_query_spans(text, code, stems, analyzer):
                is_verbatim = any(
                    fold_case(text[start:end]) == fold_case(query.strip()) for start, end in spans
                )
                (verbatim if is_verbatim else inflected).append(Occurrence(unit, spans))
            if len(verbatim) >= limit or len(inflected) >= 4 * limit:
                break
        return (verbatim + inflected)[:limit]

    def _compute_upper_bounds(self, source: str, min_score: int) -> dict[int, int]:
        """Return, by unit id, an upper bound on the score against `source`.

        Only the units that may reach `min_score` are included.
        """
        code = mask_numbers(self._analyzers["source"].encode_text(source))
        digest = tables.hash_text(source)
        rows = self._find_candidate_rows(code, min_score)
        ids = self._tables.ids[rows].tolist()
        identical = set(self._tables.ids[rows[self._tables.digests[rows] == digest]].tolist())
        indexed = dict(zip(ids, self._tables.get_masked_sources(rows), strict=True))
        for stale_id in self._stale_ids.intersection(indexed):
            del indexed[stale_id]
        upper_bounds = {}
        for candidates in indexed, self._pending_units.masked_source:
            for _, similarity, unit_id in process.extract(
                code,
                candidates,
                scorer=Levenshtein.normalized_similarity,
                score_cutoff=(min_score - 0.5) / 100,
                limit=None,
            ):
                if similarity < 1:
                    upper_bounds[unit_id] = min(MAX_EDITED_SCORE, int(100 * similarity + 1e-6))
                elif unit_id in identical or self._pending_units.digest.get(unit_id) == digest:
                    upper_bounds[unit_id] = EXACT_SCORE
                elif code:
                    upper_bounds[unit_id] = SAME_WORDS_SCORE
        return upper_bounds

    def _find_candidate_rows(self, code: str, min_score: int) -> NDArray[np.intp]:
        """Return the rows whose word overlap with the encoded text `code` can reach `min_score`.

        A score of m requires that the row and `code` share m% of the words of whichever is
        longer.
        """
        min_overlap = -(-len(code) * min_score // 100)
        first = self._tables.find_first_row(min_overlap)
        end = self._tables.find_first_row(len(code) * 100 // min_score + 1)
        overlaps = np.zeros(end, np.min_scalar_type(len(code)))
        for word, count in Counter(code).items():
            rows = self._tables.get_postings(word)
            start, stop = rows.searchsorted(np.array([first, end], rows.dtype))
            overlaps[rows[start:stop].astype(np.intp)] += count
        candidates = first + np.flatnonzero(overlaps[first:] >= min_overlap)
        starts = self._tables.source_starts
        lengths = (starts[candidates + 1] - starts[candidates]).astype(np.int64)
        return candidates[100 * overlaps[candidates].astype(np.int64) >= min_score * lengths]

    def _find_ids_containing(self, code: str, side: Side) -> Iterator[int]:
        """Yield the ids of the units whose `side` contains the encoded text `code`, newest first.

        The linear scan costs about 1 ms per two million words.
        """
        words = getattr(self._tables, f"{side}_words")
        starts = getattr(self._tables, f"{side}_starts")
        offsets = np.flatnonzero(words[: max(0, len(words) - len(code) + 1)] == ord(code[0]))
        for offset, word in enumerate(code[1:], 1):
            offsets = offsets[words[offsets + offset] == ord(word)]
        rows = starts.searchsorted(offsets.astype(starts.dtype), "right") - 1
        within_one_row = offsets + len(code) <= starts[rows + 1]
        indexed_ids = np.sort(self._tables.ids[rows[within_one_row]])[::-1]
        pending_codes = getattr(self._pending_units, side)
        yield from (
            unit_id for unit_id in reversed(pending_codes) if code in pending_codes[unit_id]
        )
        yield from (
            unit_id
            for unit_id in map(int, indexed_ids[np.diff(indexed_ids, prepend=-1) != 0])
            if unit_id not in self._stale_ids
        )

    def _fetch_units(self, ids: Iterable[int]) -> Iterator[Pair]:
        """Yield the units with `ids`, in that order.

        They are fetched in batches of increasing size, because most searches stop early.
        """
        remaining = islice(ids, MAX_CANDIDATE_COUNT)
        sizes = iter(_BATCH_SIZES)
        while batch := list(islice(remaining, next(sizes, _BATCH_SIZES[-1]))):
            units = {unit.id: unit for unit in self._lookup(batch)}
            yield from (units[unit_id] for unit_id in batch if unit_id in units)


def _find_query_spans(
    text: str, code: str, stems: list[str], analyzer: MatchAnalyzer
) -> list[Span]:
    spans, text_code = find_word_spans(text), analyzer.encode_text(text)
    query_spans = []
    first = text_code.find(code)
    while first >= 0:
        run = spans[first : first + len(code)]
        if [analyzer.stem_word(text[start:end]) for start, end in run] == stems:
            query_spans.append((run[0][0], run[-1][1]))
        first = text_code.find(code, first + 1)
    return query_spans
