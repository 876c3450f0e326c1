"""QA checks of spacing, final punctuation and doubled words."""

from collections.abc import Iterator

import regex

from cat_tool.core.languages import get_primary_language, get_script, is_unspaced
from cat_tool.qa.issues import CheckInput, QAIssue, create_issue

_SPACING_PATTERNS = {
    "space-doubled": regex.compile(r"\S  +\S"),
    "space-before-punctuation": regex.compile(r"\w +[,.](?!\S)"),
    "space-missing-after-comma": regex.compile(r"\p{Ll}{2},\p{Ll}{2}"),
}
_BOUNDARY_SPACE_CODES = {
    0: ("space-leading-extra", "space-leading-missing"),
    -1: ("space-trailing-extra", "space-trailing-missing"),
}
_MARK_VARIANTS = {".": ".。．｡।॥۔։።។။", "?": "?？؟፧", "!": "!！", ":": ":：", "…": "…"}
_CANONICAL_MARKS = {
    variant: mark for mark, variants in _MARK_VARIANTS.items() for variant in variants
}
_CONTINUATION_MARKS = (":", "…")
_MAX_HEADING_WORDS = 10  # a longer source is a sentence that lacks its period
_CLOSING_CHARACTERS = regex.compile(r"""(?r)[\s\p{Pe}\p{Pf}\p{Pi}\p{Cf}"'\ufffc]*""")
_SCRIPTS_WITHOUT_PERIODS = ("Thai", "Laoo", "Tibt")
_WORD = r"\p{L}[\p{L}\p{M}]*+"
_DOUBLED_WORD = regex.compile(
    rf"(?<![\w'’%-])({_WORD}(?: {_WORD})??) +\1(?![\w'’-])", regex.IGNORECASE
)
_GRAMMATICAL_REPETITIONS = {
    "de": {"sie", "die", "der", "das", "den"},
    "en": {"had", "that"},
    "fr": {"nous", "vous"},
    "nl": {"dat", "die", "je", "zijn", "het"},
    "pt": {"se"},
}


def check_spacing(check_input: CheckInput) -> Iterator[QAIssue]:
    """Yield the spacing issues of `check_input.target` that do not also occur in
    `check_input.source`.
    """
    source, target = check_input.source, check_input.target
    uses_spaces = not is_unspaced(check_input.target_lang)
    for code, pattern in _SPACING_PATTERNS.items():
        if pattern.search(target) and not pattern.search(source):
            yield create_issue(code)
    for index, (extra_code, missing_code) in _BOUNDARY_SPACE_CODES.items():
        if target[index].isspace() and not source[index].isspace():
            yield create_issue(extra_code)
        elif source[index].isspace() and not target[index].isspace() and uses_spaces:
            yield create_issue(missing_code)


def check_final_punctuation(check_input: CheckInput) -> Iterator[QAIssue]:
    if {get_script(check_input.source_lang), get_script(check_input.target_lang)} & set(
        _SCRIPTS_WITHOUT_PERIODS
    ):
        return
    source_mark = _get_final_mark(check_input.source, check_input.source_lang)
    target_mark = _get_final_mark(check_input.target, check_input.target_lang)
    if source_mark == target_mark or _is_allowed_difference(source_mark, target_mark, check_input):
        return
    if source_mark and target_mark:
        yield create_issue("punctuation-mismatch", source_mark, target_mark)
    elif source_mark:
        yield create_issue("punctuation-missing", source_mark)
    elif target_mark:
        yield create_issue("punctuation-extra", target_mark)


def check_doubled_words(check_input: CheckInput) -> Iterator[QAIssue]:
    doubled_words = [word.casefold() for word in _DOUBLED_WORD.findall(check_input.target)]
    if doubled_words and not _DOUBLED_WORD.search(check_input.source):
        for word in dict.fromkeys(doubled_words):
            if word not in _GRAMMATICAL_REPETITIONS.get(
                get_primary_language(check_input.target_lang), ()
            ):
                yield create_issue("word-doubled", word)


def _is_allowed_difference(
    source_mark: str | None, target_mark: str | None, check_input: CheckInput
) -> bool:
    """Return whether `source_mark` and `target_mark` may differ.

    East Asian text replaces a colon by a comma or nothing, and often punctuates fragments.
    """
    is_unspaced_script = is_unspaced(check_input.target_lang)
    if not target_mark:
        return is_unspaced_script and source_mark in _CONTINUATION_MARKS
    if not source_mark:
        completes_sentence = (
            target_mark == "." and len(check_input.source.split()) > _MAX_HEADING_WORDS
        )
        return is_unspaced_script or completes_sentence or target_mark in _CONTINUATION_MARKS
    return "?" not in (source_mark, target_mark) or check_input.target.endswith("か。")


def _get_final_mark(text: str, language: str) -> str | None:
    closing_match = _CLOSING_CHARACTERS.match(text)
    text = text[: closing_match.start()] if closing_match else text
    if text.endswith("..."):
        return "…"
    if text.endswith("か。"):  # formal Japanese questions have no question mark
        return "?"
    if text.endswith((";", "\u037e")) and get_primary_language(language) == "el":
        return "?"
    return _CANONICAL_MARKS.get(text[-1:])
