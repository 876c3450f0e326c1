"""Benchmark project and memory storage at a typical size and at ten times that size.

python -m benchmarks.storage [projects]

The window runs these operations on a worker thread; `benchmarks.ui_latency` measures its latency.
"""

import sys
from functools import partial
from statistics import median, quantiles

from benchmarks.harness import (
    MANUALS_ES,
    create_temporary_home,
    measure_milliseconds,
    report_result,
    run_cli,
)
from cat_tool.services.editing import find_replace, segment_edits
from cat_tool.services.editing.split_join import split_segment
from cat_tool.services.editing.undo_redo import undo_operation
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.projects.lifecycle import create_project, open_project
from translations_db.project.filters import SegmentFilter
from translations_db.records.project import SegmentDraft


def report_duration(label, target, operation):
    report_result(
        label, target, "{:,.0f} ms ({:,.0f} CPU)".format(*measure_milliseconds(operation))
    )


def benchmark_memories(directory):
    report_result("cat-tool --help", "0.15 s", min(run_cli("--help") for _ in range(5)))
    first, second = (MANUALS_ES.create_memory(directory / name, populate=False) for name in "ab")
    sides, tmx = MANUALS_ES.get_paths("train"), directory / "all.tmx"
    for label, target, arguments in (
        ("import 259k line-aligned pairs", "", ("add", first, "--parallel", *sides)),
        ("export them as TMX", "", ("export", first, tmx)),
        ("import that TMX", "15 s, 300 MB", ("add", second, tmx)),
        ("import it again", "", ("add", second, tmx)),
    ):
        report_result(label, target, run_cli("memory", *arguments))


def benchmark_project(directory, size):
    print(f"\n{size:,} segments, 5% repetitions")
    lines = [source for source, _ in MANUALS_ES.read_pairs("train")[:size]]
    lines[::20] = ["The same words."] * (size // 20)
    document, path = directory / f"{size}.txt", directory / f"{size}.catproj"
    document.write_text("\n\n".join(lines), encoding="utf-8")
    report_duration(
        "new", "", lambda: create_project(path, [document], "en", "es", by_paragraph=True)
    )
    report_duration("open, with the first page and totals", "1 s", partial(load_first_page, path))
    with open_project(path) as project:
        rows = project.list_segments()
        drafts = {row.id: SegmentDraft(row.source, "phrase") for row in rows}
        report_duration("store all drafts", "", lambda: project.store_drafts(drafts))
        report_duration(
            "filter by text",
            "300 ms",
            lambda: project.find_segment_numbers(SegmentFilter(text="archive")),
        )
        report_duration(
            "filter unedited segments",
            "300 ms",
            lambda: project.find_segment_numbers(SegmentFilter(untouched=True)),
        )
        report_duration("jump", "100 ms", lambda: project.list_segments(size // 2, size // 2 + 40))
        report_duration("totals", "", project.get_totals)
        benchmark_edits(project, rows)
        report_duration(
            "export",
            "",
            lambda: export_documents(project, directory / "out", allow_unfinished=True),
        )


def load_first_page(path):
    with open_project(path, exclusive=True) as project:
        first = project.find_next_unconfirmed_number()
        return (
            project.list_segments(first, first + 40),
            project.get_totals(),
            project.list_documents(),
        )


def benchmark_edits(project, rows):
    report_duration(
        "confirm the repeated row",
        "",
        lambda: segment_edits.confirm_segment(project, rows[0].id, "Igual."),
    )
    report_duration("undo the confirmation", "", lambda: undo_operation(project))
    unique_rows = [row for row in rows[:400] if row.source != rows[0].source]
    for name, operation in (
        ("save target", segment_edits.save_target),
        ("confirm", segment_edits.confirm_segment),
    ):
        times = [
            measure_milliseconds(partial(operation, project, row.id, f"{name} {row.source}"))
            for row in unique_rows
        ]
        wall, cpu = (quantiles(samples, n=20)[-1] for samples in zip(*times, strict=True))
        median_ms = median(wall for wall, _ in times)
        result = f"{wall:.1f} ms ({cpu:.1f} CPU); median {median_ms:.1f} ms"
        report_result(f"{name}, 95th percentile", "50 ms", result)
    report_duration("split the first row", "", lambda: split_segment(project, rows[0].id, 4))
    search, replacements = find_replace.SearchQuery(r"\bfile\b", regex=True), []
    report_duration(
        "preview",
        "",
        lambda: replacements.extend(find_replace.preview_replacements(project, search, "fichero")),
    )
    report_duration(
        f"replace in {len(replacements):,} rows",
        "",
        lambda: find_replace.apply_replacements(project, replacements),
    )


if __name__ == "__main__":
    with create_temporary_home() as temporary_directory:
        if "projects" not in sys.argv:
            benchmark_memories(temporary_directory)
        for segment_count in 10_000, 100_000:
            benchmark_project(temporary_directory, segment_count)
