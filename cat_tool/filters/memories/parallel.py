"""Read line-aligned parallel text files."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import IO

from cat_tool.core.errors import InvalidInputError, UserError
from cat_tool.core.messages import tr
from cat_tool.core.tagged import escape_text
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from cat_tool.filters.memories.streams import read_file_lines, read_lines


def read_aligned_units(
    streams: tuple[IO[bytes], IO[bytes]], names: tuple[str, str], options: ImportOptions
) -> Iterator[UnitEntry | SkippedEntry]:
    """Yield one unit for each line pair of `streams`.

    The `streams` may have different numbers of trailing blank lines.
    """
    sources = read_lines(streams[0], names[0], options.source_lang, options.encoding)
    targets = read_lines(streams[1], names[1], options.target_lang, options.encoding)
    line_counts = [0, 0]
    has_extra_text = False
    for line_number, (source, target) in enumerate(zip_longest(sources, targets), 1):
        if source is None or target is None:
            line_counts[source is None] = line_number
            has_extra_text = has_extra_text or bool((source or target or "").strip())
            continue
        line_counts = [line_number, line_number]
        source, target = source.strip(), target.strip()
        if source and target:
            yield UnitEntry(escape_text(source), escape_text(target))
        elif source or target:
            yield SkippedEntry(tr("one side is empty"), tr("line {}").format(line_number))
    if has_extra_text:
        raise _create_line_count_error(names, line_counts)


def read_aligned_lines(
    paths: Sequence[Path], lang: str | None, encoding: str | None
) -> list[list[str]]:
    """Return the lines of each of `paths`, including blank ones, truncated to the shortest file.

    Raise an error if the truncation would remove text.
    """
    file_lines = [list(read_file_lines(path, lang, encoding)) for path in paths]
    shortest_path, line_count = min(
        zip(paths, map(len, file_lines), strict=True), key=lambda file: file[1]
    )
    for path, lines in zip(paths, file_lines, strict=True):
        if any(map(str.strip, lines[line_count:])):
            raise _create_line_count_error(
                [shortest_path.name, path.name], [line_count, len(lines)]
            )
    return [lines[:line_count] for lines in file_lines]


def _create_line_count_error(names: Sequence[str], line_counts: Sequence[int]) -> UserError:
    message = tr("{} has {:,} lines but {} has {:,}; line-aligned files must have the same number")
    return InvalidInputError(message.format(names[0], line_counts[0], names[1], line_counts[1]))
