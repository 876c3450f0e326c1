"""Create projects with effort data from published post-editing studies or simulations."""

import csv
import gzip
from datetime import date
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from cat_tool.metrics import time_saving
from testing.shared_data import SHARED_DIRECTORY
from translations_db.effort.measurements import (
    EDIT_COLUMNS,
    INTERVAL_TOTAL_COLUMNS,
    EditMetrics,
    IntervalTotals,
)
from translations_db.project.rows import write_segments
from translations_db.project.store import ProjectFile, create_project_file
from translations_db.records.enums import Status
from translations_db.records.project import Segment, generate_id
from translations_db.schema.effort_tables import confirmations, visits
from translations_db.schema.project_tables import documents

POST_EDIT_DIRECTORY = SHARED_DIRECTORY / "data" / "postedit"


class LoggedSegment(NamedTuple):
    """A segment with effort data. It is confirmed unless `text` is None."""

    word_count: int = 10
    totals: IntervalTotals | None = None
    origin: str | None = "phrase"  # None assigns it to the control group
    author: str = "translator-a"
    source: str = "Open the lid."
    draft: str | None = "Abra la tapa."
    text: str | None = "Abra la tapa."
    first_draft: str | None = None
    score: int | None = None
    edits: EditMetrics | None = None  # None if not yet computed
    day: date = date(2026, 3, 2)


def read_post_edits(name):
    with gzip.open(
        POST_EDIT_DIRECTORY / f"{name}.tsv.gz", "rt", encoding="utf-8", newline=""
    ) as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def load_novel_study():
    """Yield the segments of a study in which six translators translated a novel.

    Each was translated without a draft, or post-edited from the output of one of two engines.
    """
    for row in read_post_edits("pet-novel-en-ca"):
        totals = IntervalTotals(round(1000 * float(row["edit_time"])))
        origin = None if row["tasktype"] == "ht" else row["tasktype"]
        yield LoggedSegment(int(row["len_sl_wrd"]), totals, origin, row["subject"])


def simulate_coverage(drafted_count, baseline_count, trial_count, true_saving=0.25):
    """Return the fraction of `trial_count` trials whose confidence interval contains
    `true_saving`.

    Each trial samples `drafted_count` and `baseline_count` log-normally distributed times.
    """
    random_generator = np.random.default_rng(7)

    def sample_timings(size, seconds_per_word):
        words = random_generator.integers(3, 35, size).astype(float)
        return time_saving.Timings(
            words * seconds_per_word * random_generator.lognormal(0, 0.7, size), words
        )

    covered_count = 0
    for trial in range(trial_count):
        comparison = time_saving.Comparison(
            sample_timings(drafted_count, 1 - true_saving), sample_timings(baseline_count, 1)
        )
        estimate = time_saving.estimate_saving([time_saving.resample_comparison(comparison, trial)])
        covered_count += estimate.lower_bound <= true_saving <= estimate.upper_bound
    return covered_count / trial_count


def create_logged_project(path, rows, languages=("en", "es")):
    create_project_file(path, *languages)
    document = generate_id()
    segments, rows_by_table = [], {visits: [], confirmations: []}
    for number, row in enumerate(rows, 1):
        draft = row.draft if row.origin else None
        draft_fields = {
            "origin": row.origin,
            "score": row.score,
            "first_draft": row.first_draft or draft,
        }
        segment = Segment(
            generate_id(), number, document, number, row.source, word_count=row.word_count
        )
        segment = segment._replace(draft=draft, in_control_group=not row.origin, **draft_fields)
        author_fields = {"segment_id": segment.id, "author": row.author, "role": "translator"}
        author_fields["day"] = row.day.isoformat()
        if row.totals:
            rows_by_table[visits].append(
                {
                    "id": generate_id(),
                    **author_fields,
                    **dict(zip(INTERVAL_TOTAL_COLUMNS, row.totals, strict=True)),
                }
            )
        if row.text is not None:
            segment = segment._replace(target=row.text, status=Status.TRANSLATED, edited=True)
            edits = dict(zip_longest(EDIT_COLUMNS, row.edits or ()))
            texts = {"base": draft, "text": row.text, "manual": True}
            rows_by_table[confirmations].append(
                {"id": generate_id(), **author_fields, **draft_fields, **texts, **edits}
            )
        segments.append(segment)
    with ProjectFile(path) as project, project.database.begin_write() as connection:
        connection.execute(documents.insert().values((document, 1, "manual.txt", None, b"text")))
        write_segments(connection, segments)
        for table, records in rows_by_table.items():
            if records:
                connection.execute(table.insert(), records)
    return path
