"""Reads FreeDict dictionaries in the dictd format, as packaged by Debian."""

import gzip
import os
import re
import string
import zlib
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from cat_tool.core.errors import InvalidInputError, LimitExceededError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.drafting.engine_api import EngineSettings

_MAX_UNCOMPRESSED_BYTES = 512 << 20
_BASE64_DIGITS = {
    digit: value
    for value, digit in enumerate(string.ascii_uppercase + string.ascii_lowercase + "0123456789+/")
}
_PRONUNCIATION = re.compile(r" /.*")
_PHONEME = re.compile(r"[^\Wːˑˈˌ]")
_MAX_EXTRA_PHONEME_COUNT = 2
_ANNOTATION = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
_SENSE_NUMBER = re.compile(r"\d+\. ")
_FILENAME_LANGUAGES = re.compile(r"([a-z]{3})-([a-z]{3})\.")


def find_system_dictionary(source_lang: str, target_lang: str, *, required: bool) -> Path | None:
    """Return the index file of the installed dictionary from `source_lang` to `target_lang`. If
    none exists, raise `NotFoundError` if `required`, else return None.
    """
    data_directories = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    directories = (Path(directory, "dictd") for directory in data_directories.split(os.pathsep))
    index_paths = (
        path for directory in directories for path in sorted(directory.glob("freedict-*.index"))
    )
    index_path = next(
        (path for path in index_paths if matches_languages(path, source_lang, target_lang)), None
    )
    if required and not index_path:
        template = tr(
            "No dictionary from {} to {} is installed: select a dictionary from freedict.org "
            "or a glossary file (--dictionary FILE)"
        )
        raise NotFoundError(template.format(source_lang, target_lang))
    return index_path


def get_dictionary_name(settings: EngineSettings, *, required: bool) -> str:
    """Return the stem of `settings.dictionary_path`, or else of the system dictionary. If
    neither exists, raise `NotFoundError` if `required`, else return "".
    """
    path = settings.dictionary_path or find_system_dictionary(
        *settings.language_pair, required=required
    )
    return Path(path).stem if path else ""


def matches_languages(path: Path, source_lang: str, target_lang: str) -> bool:
    """Return False if the file name of `path` specifies a language pair other than `source_lang`
    and `target_lang`.
    """
    from cat_tool.core.languages import get_primary_language  # slow, and rarely needed

    match = _FILENAME_LANGUAGES.search(path.name)
    return not match or [*map(get_primary_language, match.groups())] == [
        *map(get_primary_language, (source_lang, target_lang))
    ]


def is_freedict(path: Path) -> bool:
    return path.name.endswith((".index", ".dict", ".dict.dz"))


def read_entries(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each `(headword, translation)`. `path` is the index file or the data file."""
    stem = re.sub(r"\.(index|dict|dict\.dz)$", "", path.name)
    compressed_path = path.with_name(f"{stem}.dict.dz")
    try:
        with (
            gzip.open(compressed_path)
            if compressed_path.exists()
            else compressed_path.with_suffix("").open("rb") as stream
        ):
            data = stream.read(_MAX_UNCOMPRESSED_BYTES + 1)
        if len(data) > _MAX_UNCOMPRESSED_BYTES:
            template = tr("{}: uncompressed size exceeds the limit of {} MB")
            raise LimitExceededError(template.format(path, _MAX_UNCOMPRESSED_BYTES >> 20))
        lines = path.with_name(f"{stem}.index").read_text("utf-8-sig").splitlines()
        rows = (line.split("\t") for line in lines if line.strip())
        for key, key_rows in groupby(rows, key=itemgetter(0)):
            if not key.replace("-", "").startswith("00database"):
                spans = (
                    (_decode_base64_number(offset), _decode_base64_number(length))
                    for _, offset, length, *_ in key_rows
                )
                articles = [data[start : start + length].decode() for start, length in spans]
                for article in _select_headword_articles(articles):
                    yield from _parse_translations(article)
    except (ValueError, KeyError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        template = tr("{}: corrupt, or not in dictd format; reinstall the dictionary")
        raise InvalidInputError(template.format(path)) from error


def _decode_base64_number(digits: str) -> int:
    return sum(_BASE64_DIGITS[digit] << 6 * index for index, digit in enumerate(reversed(digits)))


def _select_headword_articles(articles: list[str]) -> list[str]:
    """Return `articles` without the phrase articles, sorted by descending translation count.

    Some dictionaries index a phrase ("a moment") under one word ("a"). A phrase article is
    detected by the higher phoneme count of its pronunciation.
    """
    headings = [article.strip().partition("\n")[0].partition(" /") for article in articles]
    phoneme_counts = [
        len(_PHONEME.findall(pronunciation.partition("/")[0])) for _, _, pronunciation in headings
    ]
    min_count = min(filter(None, phoneme_counts), default=0)
    selected_articles = [
        article
        for article, (word, _, _), count in zip(articles, headings, phoneme_counts, strict=True)
        if word.isupper()
        or not word.isascii()
        or count <= min(min_count, len(word)) + _MAX_EXTRA_PHONEME_COUNT
    ]
    return sorted(selected_articles, key=lambda article: -len(list(_parse_translations(article))))


def _parse_translations(article: str) -> Iterator[tuple[str, str]]:
    """Yield the translations in the numbered lines of `article`, else in its second line.

    The other lines are examples and definitions.
    """
    heading, *lines = article.strip().splitlines() or [""]
    headword = _strip_annotations(_PRONUNCIATION.sub("", heading))
    lines = [line.strip() for line in lines if line.strip()]
    for sense in [line for line in lines if _SENSE_NUMBER.match(line)] or lines[:1]:
        for word in re.split("[,;]", _ANNOTATION.sub("", _SENSE_NUMBER.sub("", sense))):
            if headword and (target := _strip_annotations(word)) and ":" not in target:
                yield headword, target


def _strip_annotations(text: str) -> str:
    """Remove bracketed annotations and object abbreviations, such as "sth.", from `text`."""
    words = _ANNOTATION.sub("", text).split()
    return " ".join([word for word in words if not word.endswith(".")] or words)
