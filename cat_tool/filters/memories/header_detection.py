"""Detection of a header row whose titles name neither a language nor a column role."""

import re
from collections.abc import Sequence

from cat_tool.core.language_identification import score_direction
from cat_tool.filters.memories.statuses import normalize_label

_GENERIC_TITLE = re.compile(
    r"(col|column|columna|colonne|spalte|field|lang|language|idioma|sprache|l) ?([0-9]|[a-d])"
)
_MAX_TITLE_WORDS = 4
_MAX_UNTRANSLATED_SCORE = -10
_MIN_TRANSLATED_SCORE = 5
_SENTENCE_ENDINGS = tuple(".!?。")


def may_be_header(rows: Sequence[tuple[str, str]], source_lang: str, target_lang: str) -> bool:
    """Return whether the first (source, target) tuple of `rows` may be a header, by comparison
    with the remaining rows.
    """
    (source, target), *body = rows
    if not body or source == target or not (source and target):
        return False
    if all(_GENERIC_TITLE.fullmatch(normalize_label(cell[:30])) for cell in (source, target)):
        return True
    if len(target.split()) > _MAX_TITLE_WORDS or target.endswith(_SENTENCE_ENDINGS):
        return False
    # Both titles of a header are usually in one language.
    source_score = score_direction([source], [], source_lang, target_lang)
    target_score = score_direction([], [target], source_lang, target_lang)
    if min(source_score, target_score) < _MAX_UNTRANSLATED_SCORE:
        return True
    unlike_count = sum(
        (source[0].isupper() and row[0][:1].islower()) or row[0].endswith(_SENTENCE_ENDINGS)
        for row in body
    )
    is_translation = source_score > 0 and target_score >= _MIN_TRANSLATED_SCORE
    return 2 * unlike_count > len(body) and not (is_translation or target[0].islower())
