"""Word alignment of two files of tokenized lines."""

from pathlib import Path

from cat_engine.alignment.tokenized import align_words
from cat_tool.filters.memories.parallel import read_aligned_lines


def align_tokenized_files(
    source: Path, target: Path, encoding: str | None
) -> list[list[tuple[int, int]]]:
    """Return the (source index, target index) alignment points of each line pair in the files
    `source` and `target`.
    """
    sides = read_aligned_lines([source, target], None, encoding)
    sources, targets = ([line.split() for line in side] for side in sides)
    return align_words(sources, targets)
