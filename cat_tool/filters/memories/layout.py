"""The roles assigned to a table's columns, and their description for the user."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cat_tool.core.messages import join_messages, tr
from cat_tool.filters.memories.statuses import StatusField

_MAX_QUOTED_LENGTH = 40
_MAX_LISTED_COLUMNS = 12


class ColumnLayout(NamedTuple):
    """The role of each table column, as 0-based indexes."""

    source: int
    target: int
    header_index: int | None = None  # index among the non-blank rows
    notes: tuple[int, ...] = ()
    statuses: tuple[tuple[int, StatusField], ...] = ()
    forbidden_terms: tuple[int, ...] = ()  # columns of translations that must not be used
    language_codes: tuple[int, ...] = ()
    target_lang: str = ""  # the language in the target column's title
    problem: str = ""  # why the user has to choose the columns

    def describe_columns(self, titles: Sequence[str], source_lang: str, target_lang: str) -> str:
        """Format the column roles; `titles` is the header row, or else the first row."""
        groups = {
            tr("source ({})").format(source_lang): [self.source],
            tr("target ({})").format(target_lang): [self.target],
            tr("status"): [index for index, _ in self.statuses],
            tr("forbidden terms"): self.forbidden_terms,
            tr("notes"): self.notes,
        }
        used_indexes = {index for indexes in groups.values() for index in indexes}
        groups[tr("not imported")] = [
            index for index, title in enumerate(titles) if title and index not in used_indexes
        ]
        shown_titles = () if self.header_index is None else titles
        descriptions = (
            tr("{}: column {}").format(role, format_columns(indexes, shown_titles))
            for role, indexes in groups.items()
            if indexes
        )
        return join_messages("; ", descriptions)


def format_columns(indexes: Iterable[int], titles: Sequence[str]) -> str:
    """Format the columns `indexes` as 1-based numbers, as in `--columns`, with their `titles`."""
    names = [f"{index + 1} {quote_cell(get_cell(titles, index))}".strip() for index in indexes]
    return ", ".join(names[:_MAX_LISTED_COLUMNS]) + ", …" * (len(names) > _MAX_LISTED_COLUMNS)


def quote_cell(text: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line and f'"{line[:_MAX_QUOTED_LENGTH]}{"…" * (len(line) > _MAX_QUOTED_LENGTH)}"'


def get_cell(cells: Sequence[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""
