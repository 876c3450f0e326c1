"""Read OPUS parallel corpora, and filter out crawling and alignment noise."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

import regex

from cat_tool.core import languages
from cat_tool.core.messages import tr
from cat_tool.filters.archive import Archive
from cat_tool.filters.entries import ImportOptions, SkippedEntry, UnitEntry
from cat_tool.filters.language_pair import create_language_error, select_language_pair
from translations_db.records.memory import TARGET_LANGUAGE_KEY

MAX_SENTENCE_BYTES = 1000  # UTF-8 bytes are comparable across scripts
MAX_LENGTH_RATIO = 3
_LENGTH_SMOOTHING_BYTES = 15  # added to both lengths, so short phrases may differ more

_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_NUMBER = re.compile(r"\d{3,}")
_CORRUPT_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd]|Ã[\x80-\xbf]|â€")
_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hiragana Katakana", "Kore": "Hangul Han"}


def select_members(archive: Archive, options: ImportOptions) -> tuple[str, str]:
    """Return the source and target members of `archive`, such as `Corpus.en-es.en` and `.es`."""
    names_by_code = {
        PurePosixPath(name).suffix[1:]: name for name in reversed(archive.member_names)
    }
    codes = tuple(
        code
        for code in names_by_code
        if languages.parse_language_code(code) and code not in ("ids", "xml")
    )
    language_pair = select_language_pair(codes, options.source_lang, options.target_lang)
    if language_pair is None:
        raise create_language_error(archive.name, codes, options)
    return names_by_code[language_pair[0]], names_by_code[language_pair[1]]


def filter_noise(
    entries: Iterable[UnitEntry | SkippedEntry], options: ImportOptions
) -> Iterator[UnitEntry | SkippedEntry]:
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, SkippedEntry):
            yield entry
        elif reason := _get_noise_reason(entry.source, entry.target, options):
            yield SkippedEntry(reason, tr("pair {}").format(number))
        else:
            code = (entry.extras or {}).get(TARGET_LANGUAGE_KEY)
            extras = {TARGET_LANGUAGE_KEY: code} if code else None
            yield UnitEntry(entry.source, entry.target, extras=extras)


def _get_noise_reason(source: str, target: str, options: ImportOptions) -> str | None:
    min_length, max_length = sorted((len(source.encode()), len(target.encode())))
    if max_length > MAX_SENTENCE_BYTES:
        return tr("too long for a sentence")
    if max_length + _LENGTH_SMOOTHING_BYTES > MAX_LENGTH_RATIO * (
        min_length + _LENGTH_SMOOTHING_BYTES
    ):
        return tr("one side is far longer than the other")
    if source.casefold() == target.casefold():
        return tr("not translated")
    if _CORRUPT_CHARACTERS.search(source) or _CORRUPT_CHARACTERS.search(target):
        return tr("corrupt characters")
    for text, lang in ((source, options.source_lang), (target, options.target_lang)):
        if 3 * sum(map(len, _LETTERS.findall(text))) < len(text):
            return tr("mostly not words")
        if not _build_script_matcher(lang)(text):
            return tr("not in the language's script")
    source_digits, target_digits = (
        _extract_number_suffixes(source),
        _extract_number_suffixes(target),
    )
    if source_digits and target_digits and not source_digits & target_digits:
        return tr("the numbers differ")
    return None


def _extract_number_suffixes(text: str) -> set[int]:
    """Return the last three digits of each sequence of three or more digits in `text`.

    Thousands separators never split the last three digits of a number.
    """
    return {int(number[-3:]) for number in _NUMBER.findall(text)}


@cache
def _build_script_matcher(lang: str) -> Callable[[str], object]:
    script = languages.get_script(lang)
    classes = "".join(rf"\p{{Script={name}}}" for name in _SCRIPTS.get(script, script).split())
    try:
        return regex.compile(f"[{classes}]").search
    except regex.error:  # a script variant with no Unicode property
        return _LETTERS.search
