"""Detection of inline codes that separate two words, such as a line break or tab."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cat_tool.core.tagged import Piece, Tag, TagKind

if TYPE_CHECKING:
    from translations_db.records.project import InlineCodeInfos

# Letters below U+0E00, Georgian and Hangul: the scripts that put spaces between words.
_LETTER_PATTERN = r"(?=\w)[\x00-\u0dff\u10a0-\u10ff\u1e00-\u1fff\uac00-\ud7af]"
_WORD_BOUNDARY_PATTERN = re.compile(rf"(?:{_LETTER_PATTERN}|[.,:;!?…)])(?:{_LETTER_PATTERN}|[¿¡(])")


def find_word_separators(
    pieces: Sequence[Piece], code_info: InlineCodeInfos | None = None
) -> Iterator[list[int]]:
    """Yield the indices in `pieces` of the codes at each word boundary that has no space.

    `code_info` from the file filter identifies the separating codes. If it is None, as for memories
    and engines, any placeholder between two words counts.
    """
    last_character = ""
    indices: list[int] = []
    for index, piece in enumerate(pieces):
        if isinstance(piece, Tag):
            if _can_separate_words(piece, code_info):
                indices.append(index)
            continue
        if indices and last_character:
            characters = last_character + piece[0]
            has_space = any(map(str.isspace, characters))
            if _WORD_BOUNDARY_PATTERN.match(characters) if code_info is None else not has_space:
                yield indices
        last_character, indices = piece[-1], []


def _can_separate_words(code: Tag, code_info: InlineCodeInfos | None) -> bool:
    if code_info is None:
        return code.kind is TagKind.PLACEHOLDER
    return code.number in code_info and code_info[code.number].separates_words
