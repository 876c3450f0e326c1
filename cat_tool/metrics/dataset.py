"""The segments and effort data of one or more projects, as NumPy arrays."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cat_tool.metrics.bands import NO_DRAFT, Band, Provenance, classify_draft
from cat_tool.metrics.settings import EffortSettings
from translations_db.effort.columns import (
    NULL_NUMBER,
    ColumnTable,
    EffortColumns,
    concatenate_columns,
)
from translations_db.effort.measurements import (
    EDIT_COUNT_COLUMNS,
    INTERVAL_TOTAL_COLUMNS,
    KEY_COUNT_COLUMNS,
)
from translations_db.records.enums import Origin

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Sums = dict[str, Floats]

_RATE_SCALE = 1_000_000  # fixed-point value of a 100% rate; the columns hold integers


class CategoricalColumn(NamedTuple):
    """A column whose values are stored as `codes`, which index the distinct `names`."""

    codes: Indices
    names: list[Any]

    def select_rows(self, rows: Indices | Mask) -> CategoricalColumn:
        return CategoricalColumn(self.codes[rows], self.names)

    def match_names(self, *names: object) -> Mask:
        """Return a mask of the rows whose value is in `names`."""
        return np.array([name in names for name in self.names], dtype=bool)[self.codes]

    def to_list(self) -> list[Any]:
        return list(map(self.names.__getitem__, self.codes.tolist()))


class SegmentTable(NamedTuple):
    ids: list[str]
    project: Indices
    number: Indices
    document: CategoricalColumn
    word_count: Indices
    confirmed: Mask
    locked: Mask
    in_control_group: Mask
    analyzed: Mask
    band: CategoricalColumn
    retired: Mask  # dropped by a new version of the document; only its metrics remain


class WorkTable(NamedTuple):
    """One row per (person, role, segment) that has an edit interval or a confirmation."""

    segment: Indices
    person: CategoricalColumn
    reviewing: Mask
    origin: CategoricalColumn
    has_machine_draft: Mask
    band: CategoricalColumn
    confirmation_order: Indices  # the rank of its last confirmation
    corrections: list[str | None]
    sums: Sums  # additive over rows; `METRICS` derives the reported values from them


class RatingTable(NamedTuple):
    segment: Indices
    adequacy: Indices
    fluency: Indices


class EffortDataset(NamedTuple):
    segments: SegmentTable
    work: WorkTable
    ratings: RatingTable


class ProjectEffort(NamedTuple):
    name: str
    settings: EffortSettings
    columns: EffortColumns


def build_dataset(projects: Sequence[ProjectEffort]) -> EffortDataset:
    """Combine `projects` into one dataset. Modifies their columns in place."""
    parts = list(map(_index_columns, projects))
    sizes = [len(part[0].texts["id"]) for part in parts]
    for index, (rows, *dependent_tables) in enumerate(parts):
        dependent_tables[1].numbers["position"] += index << 40  # orders confirmations by project
        rows.numbers["project"] = np.full(sizes[index], index)
        for table in dependent_tables:
            segment = table.numbers["segment"]
            segment[segment != NULL_NUMBER] += sum(sizes[:index])
    rows, intervals, confirmations, ratings = map(concatenate_columns, zip(*parts, strict=True))
    segments = _build_segment_table(rows, [project.name for project in projects])
    rated = ratings.numbers["segment"] != NULL_NUMBER
    return EffortDataset(
        segments,
        _build_work_table(rows, segments, intervals, confirmations),
        RatingTable(*(ratings.numbers[name][rated] for name in ("segment", "adequacy", "fluency"))),
    )


def omit_timings(work: WorkTable, rows: Mask) -> WorkTable:
    """Return a copy of `work` with the times and keystrokes of `rows` set to zero."""
    names = {*INTERVAL_TOTAL_COLUMNS, "visits", "first_edits", "keystrokes"}
    names.update(name for name in work.sums if name.startswith("timed"))
    return work._replace(sums=work.sums | {name: work.sums[name] * ~rows for name in names})


def encode_categories(values: Sequence[Hashable]) -> CategoricalColumn:
    codes_by_name = {name: code for code, name in enumerate(dict.fromkeys(values))}
    return CategoricalColumn(
        np.fromiter(map(codes_by_name.__getitem__, values), np.int64, len(values)),
        list(codes_by_name),
    )


def _index_columns(project: ProjectEffort) -> list[ColumnTable]:
    """Return the tables of `project`, modified in place.

    The segment table gains a `rate` column. In the other tables, row indices replace segment ids.
    """
    rows, *dependent_tables = project.columns
    rates = {band: round(rate * _RATE_SCALE / 100) for band, rate in project.settings.rates.items()}
    rows.numbers["rate"] = np.fromiter(
        map(rates.get, rows.texts["band"], repeat(NULL_NUMBER)), np.int64
    )
    indices_by_id = dict(zip(rows.texts["id"], range(len(rows.texts["id"])), strict=True))
    for table in dependent_tables:  # rows of deleted segments get `NULL_NUMBER`
        ids = table.texts.pop("segment_id")
        table.numbers["segment"] = np.fromiter(
            map(indices_by_id.get, ids, repeat(NULL_NUMBER)), np.int64
        )
    return [rows, *dependent_tables]


def _rename_categories(column: CategoricalColumn, names: Iterable[Hashable]) -> CategoricalColumn:
    merged = encode_categories(list(names))
    return CategoricalColumn(merged.codes[column.codes], merged.names)


def _combine_categories(column: CategoricalColumn, numbers: Indices) -> CategoricalColumn:
    """Return a column of (name, number) tuples from `column` and small `numbers` (>= -1)."""
    span = int(numbers.max(initial=0)) + 2
    keys, codes = np.unique(column.codes * span + numbers + 1, return_inverse=True)
    return CategoricalColumn(
        codes, [(column.names[key // span], key % span - 1) for key in keys.tolist()]
    )


def _classify_drafts(origins: CategoricalColumn, scores: Indices) -> CategoricalColumn:
    drafts = _combine_categories(origins, scores.clip(NULL_NUMBER, 101))
    provenances = (
        classify_draft(origin, None if score < 0 else score) for origin, score in drafts.names
    )
    return _rename_categories(drafts, provenances)


def _resolve_bands(
    stored_bands: CategoricalColumn, drafts: CategoricalColumn, default_band: Band
) -> CategoricalColumn:
    """Return each row's band from `stored_bands`, or else the band that its entry in `drafts`
    implies.

    A row with neither a stored band nor a draft has `default_band`.
    """

    def resolve_band(stored: str | None, draft: Provenance) -> str:
        if stored == Band.MACHINE and draft.origin == Origin.WITHHELD:  # analyzed before drafting
            return draft.band.value
        return stored or (default_band if draft.origin == NO_DRAFT else draft.band).value

    combined = _combine_categories(stored_bands, drafts.codes)
    return _rename_categories(
        combined, (resolve_band(stored, drafts.names[code]) for stored, code in combined.names)
    )


def _build_segment_table(rows: ColumnTable, project_names: Sequence[str]) -> SegmentTable:
    numbers = rows.numbers
    documents = encode_categories(rows.texts["document"])
    if len(project_names) > 1:
        combined = _combine_categories(documents, numbers["project"])
        documents = _rename_categories(
            combined, (f"{project_names[index]}: {name}" for name, index in combined.names)
        )
    drafts = _classify_drafts(encode_categories(rows.texts["origin"]), numbers["score"])
    stored_bands = encode_categories(rows.texts["band"])
    return SegmentTable(
        rows.texts["id"],
        numbers["project"],
        numbers["number"],
        documents,
        numbers["words"],
        numbers["confirmed"] > 0,
        numbers["locked"] > 0,
        numbers["withheld"] > 0,
        ~stored_bands.match_names(None),
        _resolve_bands(stored_bands, drafts, Band.UNKNOWN),
        numbers["retired"] > 0,
    )


def _build_work_table(
    rows: ColumnTable, segments: SegmentTable, intervals: ColumnTable, confirmations: ColumnTable
) -> WorkTable:
    people = encode_categories(intervals.texts["author"] + confirmations.texts["author"])
    combined = {
        name: np.concatenate([intervals.numbers[name], confirmations.numbers[name]])
        for name in ("segment", "reviewing")
    }
    keys = (combined["segment"] * len(people.names) + people.codes) * 2 + combined["reviewing"]
    _, first_indices, row_indices = np.unique(keys, return_index=True, return_inverse=True)
    orphan_count = int(
        (combined["segment"][first_indices] == NULL_NUMBER).sum()
    )  # orphans sort first
    first_indices, row_indices = first_indices[orphan_count:], row_indices - orphan_count
    segment = combined["segment"][first_indices]
    interval_rows, confirmation_rows = np.split(row_indices, [len(intervals.texts["author"])])

    # A confirmation that was undone, or edited since, no longer counts.
    is_current = (segments.confirmed | (rows.numbers["rejected"] > 0))[segment]
    sort_order = np.argsort(confirmations.numbers["position"], kind="stable")
    valid_indices = np.flatnonzero(confirmation_rows[sort_order] >= 0)
    order = np.full(len(first_indices), NULL_NUMBER)
    np.maximum.at(order, confirmation_rows[sort_order][valid_indices], valid_indices)
    last_indices = np.append(sort_order, NULL_NUMBER)[np.where(is_current, order, NULL_NUMBER)]

    def select_last_values(values: Indices) -> Indices:
        return np.take(np.append(values, NULL_NUMBER), last_indices)

    sums = _compute_interval_sums(intervals, interval_rows, len(first_indices))
    manual = (
        _sum_values_by_row(confirmations.numbers["manual"], confirmation_rows, len(first_indices))
        > 0
    )
    counts = {name: select_last_values(confirmations.numbers[name]) for name in EDIT_COUNT_COLUMNS}
    sums |= _compute_confirmation_sums(counts, last_indices >= 0, segments.word_count[segment])
    rates = rows.numbers["rate"][segment]
    sums["priced"] = sums["confirmed"] * (rates != NULL_NUMBER)
    sums["weighted_words"] = sums["words"] * rates.clip(0) / _RATE_SCALE
    sums |= _compute_timed_sums(sums, manual & (last_indices >= 0) & (sums["visits"] > 0))

    origins = encode_categories([*confirmations.texts["origin"], None]).select_rows(last_indices)
    drafts = _classify_drafts(origins, select_last_values(confirmations.numbers["score"]))
    reviewing = combined["reviewing"][first_indices] > 0
    is_machine = drafts.match_names(*(draft for draft in drafts.names if draft.is_machine))
    corrections = [*confirmations.texts["corrections"], None]
    return WorkTable(
        segment,
        people.select_rows(first_indices),
        reviewing,
        _rename_categories(drafts, (draft.origin for draft in drafts.names)),
        is_machine & ~reviewing & (sums["drafted"] > 0),
        _resolve_bands(
            encode_categories(rows.texts["band"]).select_rows(segment), drafts, Band.NEW
        ),
        order,
        list(map(corrections.__getitem__, last_indices.tolist())),
        sums,
    )


def _sum_values_by_row(values: NDArray[Any], rows: Indices, row_count: int) -> Floats:
    return np.bincount(rows.clip(NULL_NUMBER) + 1, values, row_count + 1)[1:].astype(np.float64)


def _compute_interval_sums(intervals: ColumnTable, rows: Indices, row_count: int) -> Sums:
    counts = {name: intervals.numbers[name].clip(0) for name in INTERVAL_TOTAL_COLUMNS}
    counts["visits"] = np.ones_like(rows)
    counts["first_edits"] = (intervals.numbers["thinking_ms"] != NULL_NUMBER).astype(np.int64)
    sums = {name: _sum_values_by_row(values, rows, row_count) for name, values in counts.items()}
    return sums | {"keystrokes": np.sum([sums[name] for name in KEY_COUNT_COLUMNS], axis=0)}


def _compute_confirmation_sums(
    counts: dict[str, Indices], confirmed: Mask, word_counts: Indices
) -> Sums:
    sums = {
        **{name: values.clip(0) for name, values in counts.items()},
        "confirmed": confirmed,
        "words": word_counts * confirmed,
        "drafted": counts["edits"] != NULL_NUMBER,
        "untouched": counts["edit_distance"] == 0,
    }
    return {name: np.asarray(values, dtype=np.float64) for name, values in sums.items()}


def _compute_timed_sums(sums: Sums, timed: Mask) -> Sums:
    """Return `timed_*` copies of columns in `sums`, set to zero where `timed` is false.

    The numerator and denominator of a ratio then cover the same rows.
    """
    names = "words", "characters", "active_ms", "keystrokes", "mouse_actions", "pauses", "pause_ms"
    return {"timed": timed.astype(np.float64)} | {
        f"timed_{name}": sums[name] * timed for name in names
    }
