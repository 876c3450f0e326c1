"""Render a translated Markdown block so that it parses to the same text and tags."""

import re

from markdown_it.common.utils import isPunctChar

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import ItemRole
from cat_tool.filters.textual.spans import TargetPart, has_text_changes

EMPHASES = {
    "em": InlineCodeInfo("italic", "i"),
    "strong": InlineCodeInfo("bold", "b"),
    "s": InlineCodeInfo("struck out"),
}
_ELEMENTS = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}
_SPECIAL_CHARACTER = re.compile(
    r"[\\`*\[\]|]|(?<![^\W_])_|_(?![^\W_])|<(?![\s\d=])|&(?=#?\w+;)|~(?=~)|(?<=~)~"
)
_BLOCK_START = re.compile(r"\A(\d{1,9}(?=[.)](?:\s|$))|(?=#+(?:\s|$)|[-+](?:\s|$)|>|--|=+$))")
_HEADING_END = re.compile(r"(?<=\s)(?=#+$)")


def render_block(element_name: str, parts: list[TargetPart], *, at_line_start: bool) -> str:
    """Render `parts`. If `at_line_start`, escape text that would open another block."""
    if not has_text_changes(parts):
        return "".join(part.text for part in parts)
    texts: list[str] = []
    for part in parts:
        starts_line = not texts or "\n" in texts[-1]
        if part.is_new:
            texts.append(_escape_text(part.text, starts_line and at_line_start))
        elif part.item.role is ItemRole.CLOSE and part.text in ("]", "][]"):
            texts.append(part.item.code_info.label)
        else:
            if part.text == "[" and texts and texts[-1].endswith("!"):
                texts[-1] = texts[-1][:-1] + r"\!"
            texts.append(part.text)
    _repair_emphases(parts, texts)
    text = "".join(texts)
    return _HEADING_END.sub(r"\\", text) if element_name.startswith("h") else text


def _escape_text(text: str, starts_line: bool) -> str:
    text = _SPECIAL_CHARACTER.sub(r"\\\g<0>", text).replace("\n", "<br>")
    return _BLOCK_START.sub(r"\1\\", text.lstrip(" \t")) if starts_line else text


def _repair_emphases(parts: list[TargetPart], texts: list[str]) -> None:
    """Replace emphasis delimiters in `texts` with HTML tags where CommonMark would not parse them.

    `texts` has the rendered text of each of `parts` and is modified in place.
    Example: `**「語」**は`.
    """
    delimiter_indices = {i for i, part in enumerate(parts) if part.item.pair_key in _ELEMENTS}
    open_indices: list[int] = []
    for index in sorted(delimiter_indices):
        if parts[index].item.role is ItemRole.OPEN:
            open_indices.append(index)
        elif open_indices:
            start = open_indices.pop()
            before, first = _get_adjacent_characters(texts, delimiter_indices, start)
            last, after = _get_adjacent_characters(texts, delimiter_indices, index)
            delimiter = texts[index]
            is_adjacent = (
                index + 1 in delimiter_indices and parts[index + 1].item.role is ItemRole.OPEN
            )
            if is_adjacent or not (
                _is_flanking(delimiter, first, before) and _is_flanking(delimiter, last, after)
            ):
                texts[start], texts[index] = (
                    f"<{_ELEMENTS[delimiter]}>",
                    f"</{_ELEMENTS[delimiter]}>",
                )


def _get_adjacent_characters(
    texts: list[str], delimiter_indices: set[int], index: int
) -> tuple[str, str]:
    """Return the characters before and after the delimiter run at `index` in `texts`."""
    before = (texts[i][-1] for i in range(index, -1, -1) if i not in delimiter_indices and texts[i])
    after = (
        texts[i][0] for i in range(index, len(texts)) if i not in delimiter_indices and texts[i]
    )
    return next(before, " "), next(after, " ")


def _is_flanking(delimiter: str, inner: str, outer: str) -> bool:
    is_boundary = outer.isspace() or isPunctChar(outer)
    return not inner.isspace() and (is_boundary or not (isPunctChar(inner) or "_" in delimiter))
