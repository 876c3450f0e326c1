"""The `memory` commands."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import click

from cat_tool.cli.memory_use import run_memory_use
from cat_tool.cli.terminal import (
    PATH_TYPE,
    encoding_option,
    json_option,
    print_json,
    print_message,
    show_progress_bar,
)
from cat_tool.filters.entries import ImportOptions
from cat_tool.services.memories import memory_operations
from translations_db.memory.reader import SQLiteMemoryReader
from translations_db.memory.store import SQLiteMemory

memory_argument = click.argument("directory", metavar="MEMORY", type=PATH_TYPE)
path_pair_option = partial(click.option, type=PATH_TYPE, nargs=2, metavar="SOURCE TARGET")


def _parse_columns(
    _: click.Context, __: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"([1-9][0-9]{0,4}), ?([1-9][0-9]{0,4})", text)):
        raise click.BadParameter(
            f"expected source and target column numbers, such as 2,3, got {text!r}"
        )
    return int(match[1]) - 1, int(match[2]) - 1


columns_option = click.option(
    "--columns", metavar="N,M", callback=_parse_columns, help="A table's source and target columns."
)
header_option = click.option(
    "--header/--no-header",
    "has_header",
    default=None,
    help="Whether a table's first row names its columns.",
)


def _print_summary(summary: memory_operations.ImportSummary) -> None:
    for line in (summary, *summary.column_descriptions):
        click.echo(line)


@click.group("memory")
def memory_group() -> None:
    """Manage translation memories. Use one memory per client."""


@memory_group.command("new")
@memory_argument
@click.option("--from", "source_lang", metavar="CODE", required=True, help="The source language.")
@click.option("--to", "target_lang", metavar="CODE", required=True, help="The target language.")
def run_memory_new(directory: Path, source_lang: str, target_lang: str) -> None:
    """Create an empty translation memory in directory MEMORY."""
    memory_operations.create_memory(directory, source_lang, target_lang).close()


@memory_group.command("add")
@memory_argument
@click.argument("files", type=PATH_TYPE, nargs=-1)
@path_pair_option("--parallel", help="Line-aligned text, plain or .gz.")
@path_pair_option("--documents", help="A document or folder, and its translation.")
@click.option(
    "--background", is_flag=True, help="Import a public corpus, which ranks below your own units."
)
@encoding_option
@columns_option
@header_option
def run_memory_add(
    directory: Path,
    files: tuple[Path, ...],
    parallel: tuple[Path, Path] | None,
    documents: tuple[Path, Path] | None,
    background: bool,
    **import_options: Any,
) -> None:
    """Import translation units from TMX, XLIFF, PO, MO, TSV, CSV, XLSX or an OPUS corpus."""
    if sum(map(bool, (files, parallel, documents))) != 1:
        raise click.UsageError("Expected exactly one of FILES, --parallel and --documents.")
    with SQLiteMemory(directory) as memory, show_progress_bar() as progress:
        options = ImportOptions(memory.source_lang, memory.target_lang, **import_options)
        if parallel:
            summary = memory_operations.import_parallel_text(
                memory, *parallel, options, progress, background
            )
        elif documents:
            from cat_tool.services.alignment.sentence_alignment import build_aligned_entries

            entries = build_aligned_entries(*documents, directory, options.encoding, progress)
            summary = memory_operations.add_entries(memory, entries, documents[0].name, background)
        else:
            summary = memory_operations.import_units(memory, files, options, background, progress)
    _print_summary(summary)


@memory_group.command("terms")
@memory_argument
@click.argument("files", type=PATH_TYPE, nargs=-1, required=True)
@encoding_option
@columns_option
@header_option
def run_memory_terms(directory: Path, files: tuple[Path, ...], **import_options: Any) -> None:
    """Import a glossary from TBX, CSV, TSV or XLSX files."""
    from cat_tool.services.exchange.term_changes import record_linked_package_changes

    with SQLiteMemory(directory) as memory, show_progress_bar() as progress:
        options = ImportOptions(memory.source_lang, memory.target_lang, **import_options)
        summary = memory_operations.import_terms(memory, files, options, progress)
        record_linked_package_changes(memory)
    _print_summary(summary)


@memory_group.command("export")
@memory_argument
@click.argument("output_path", metavar="OUT", type=PATH_TYPE)
def run_memory_export(directory: Path, output_path: Path) -> None:
    """Export translation units (.tmx, .tsv), terms (.tbx, .csv) or a Moses phrase table to OUT."""
    from cat_tool.services.exchange.memory_export import export_memory

    with SQLiteMemoryReader(directory) as reader, show_progress_bar() as progress:
        entry_count = export_memory(reader, output_path, progress)
    print_message(f"Wrote {output_path}. Entries: {entry_count:,}.")


@memory_group.command("info")
@memory_argument
@json_option
def run_memory_info(directory: Path, as_json: bool) -> None:
    """Print the languages, unit counts and term count of MEMORY."""
    with SQLiteMemoryReader(directory) as reader:
        counts = reader.get_counts()
        fields = {  # the keys are public JSON fields
            "source_lang": reader.source_lang,
            "target_lang": reader.target_lang,
            "pairs": counts.unit_count,
            "background": counts.background_count,
            "terms": counts.term_count,
        }
    if as_json:
        print_json(fields)
    else:
        click.echo("\n".join(f"{name}: {value}" for name, value in fields.items()))


@memory_group.command("list")
def run_memory_list() -> None:
    """List the memories created or used on this computer."""
    for memory in memory_operations.list_memories():
        click.echo(f"{memory.source_lang}\t{memory.target_lang}\t{memory.directory}")


memory_group.add_command(run_memory_use)
