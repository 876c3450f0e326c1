"""Benchmark memory files and bilingual files at a typical size and at ten times that size.

python -m benchmarks.bilingual_files
"""

from datetime import UTC, datetime
from functools import partial
from itertools import islice

from benchmarks.harness import MANUALS_ES, create_temporary_home, report_result, run_cli
from cat_tool.filters.document import Provenance, TextUnit
from cat_tool.filters.entries import ImportOptions, UnitEntry
from cat_tool.filters.gettext.syntax import serialize_field
from cat_tool.filters.imports import read_parallel_files
from cat_tool.filters.memories import tables, tmx
from cat_tool.filters.xliff.project import serialize_project

LANGUAGE_OPTIONS = "--from", "en", "--to", "es"


def read_entries(unit_count):
    entries = read_parallel_files(*MANUALS_ES.get_paths("train"), ImportOptions("en", "es"))
    return islice((entry for entry in entries if isinstance(entry, UnitEntry)), unit_count)


def generate_annotated_entries(unit_count):
    """Yield `unit_count` entries with an author, dates and a property. One in ten has tags."""
    timestamp, extras = datetime(2020, 1, 1, tzinfo=UTC), {"notes": [["x-client", "manuals"]]}
    for number, (source, target, *_) in enumerate(read_entries(unit_count)):
        if number % 10 == 0:
            source, target = f"<1>{source}</1>", f"<1>{target}</1>"
        yield UnitEntry(source, target, "translator-a", timestamp, timestamp, extras)


def benchmark_memory_files(directory, unit_count, target):
    write_tmx = partial(tmx.write_units, source_lang="en", target_lang="es")
    for suffix, write, expected in ((".tmx", write_tmx, target), (".tsv", tables.write_units, "")):
        path, memory = (
            directory / f"{unit_count}{suffix}",
            directory / f"memory{unit_count}{suffix}",
        )
        with path.open("wb") as stream:
            write(stream, generate_annotated_entries(unit_count))
        MANUALS_ES.create_memory(memory, populate=False)
        usage = run_cli("memory", "add", memory, path)
        report_result(f"import {unit_count:,} pairs from {suffix}", expected, usage)


def benchmark_bilingual_files(directory, unit_count):
    sources = [entry.source for entry in read_entries(unit_count)]
    lines = (
        line for text in sources for line in (*serialize_field("msgid", text), 'msgstr ""', "")
    )
    contents = {
        ".xlf": serialize_project(
            [("a", [(TextUnit(source), Provenance()) for source in sources])], "en", "es"
        ),
        ".po": "\n".join(lines).encode(),
    }
    for suffix, data in contents.items():
        path, project = (
            directory / f"{unit_count}{suffix}",
            directory / f"{unit_count}{suffix}.catproj",
        )
        path.write_bytes(data)
        label = f"{unit_count:,} units of {suffix}"
        report_result(f"open {label}", "linear", run_cli("new", project, *LANGUAGE_OPTIONS, path))
        run_cli("draft", project, "--pseudo")
        report_result(
            f"export {label}",
            "linear",
            run_cli("export", project, directory / "out", "--unfinished"),
        )


def main():
    with create_temporary_home() as directory:
        for unit_count, target in ((25_900, ""), (259_000, "15 s, 300 MB")):
            benchmark_memory_files(directory, unit_count, target)
        for unit_count in (5_000, 50_000):
            benchmark_bilingual_files(directory, unit_count)


if __name__ == "__main__":
    main()
