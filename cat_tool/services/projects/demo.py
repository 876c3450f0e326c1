"""The sample project, which demonstrates adaptive drafting."""

import csv
import shutil
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import cat_resources
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory
from cat_tool.filters.entries import TermEntry, UnitEntry
from cat_tool.services.memories.memory_operations import (
    add_entries,
    add_term_entries,
    create_memory,
)
from cat_tool.services.projects.lifecycle import (
    PROJECT_SUFFIX,
    Project,
    create_project,
    open_project,
)
from cat_tool.services.projects.local_settings import LocalKey

SAMPLE_DIRECTORY = Path(cat_resources.__file__).parent / "sample"
DEMO_HINT = tr(
    "Try this: in segment 3, change “alimentación” to “arrastre” and press Ctrl+Enter. "
    "The drafts below will follow. The sample and its memory are model-written."
)
_LANGUAGES = "en", "es"


def create_demo(directory: Path | None = None) -> Path:
    """Create a new sample project and memory in `directory`, leaving earlier samples unchanged."""
    directory = directory or get_data_directory("samples")
    names = ("Sample" if number == 1 else f"Sample {number}" for number in count(1))
    path = next(
        path
        for name in names
        if not (path := directory / f"{name}{PROJECT_SUFFIX}").exists()
        and not (directory / name).exists()
    )
    memory_directory = path.with_suffix("")
    with ExitStack() as cleanup_on_error:
        directory.mkdir(parents=True, exist_ok=True)
        with create_memory(memory_directory, *_LANGUAGES) as memory:
            cleanup_on_error.callback(shutil.rmtree, memory_directory)
            units = (
                UnitEntry(source, target) for source, target in _read_sample_table("memory.tsv")
            )
            add_entries(memory, units, "earlier manuals (model-written)")
            add_term_entries(
                memory,
                (
                    TermEntry(source, target, bool(forbidden), note)
                    for source, target, forbidden, note in _read_sample_table("glossary.tsv")
                ),
            )
        create_project(
            path, [SAMPLE_DIRECTORY / "scanner-guide.html"], *_LANGUAGES, memory_directory
        )
        cleanup_on_error.pop_all()
    with open_project(path) as project:
        project.local_settings.set_value(LocalKey.SAMPLE, True)
    return path


def get_demo_hint(project: Project) -> str | None:
    """Return `DEMO_HINT` if `project` is a sample with no confirmed segment, else None."""
    return (
        DEMO_HINT
        if project.local_settings.get_value(LocalKey.SAMPLE)
        and not project.get_totals().confirmed_count
        else None
    )


def _read_sample_table(file_name: str) -> list[list[str]]:
    with (SAMPLE_DIRECTORY / file_name).open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
