"""A bilingual dictionary, indexed once by the stems of its headwords."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cat_engine.matching.similarity import MatchAnalyzer
from cat_tool.core.atomic import create_atomically
from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr
from cat_tool.core.user_profile import get_data_directory
from cat_tool.drafting.dictionary import freedict
from cat_tool.tm.glossary import Glossary, TermHit
from translations_db.dictionary import DictionaryReader, write_dictionary
from translations_db.errors import StorageError

_MAX_HEADWORD_WORD_COUNT = 5


class _Entry(NamedTuple):
    source: str
    target: str
    forbidden: bool = False
    note: str = ""


class Dictionary:
    def __init__(self, index_path: Path, source_lang: str, target_lang: str) -> None:
        self._index_path = index_path
        self._languages = source_lang, target_lang
        self._analyzer = MatchAnalyzer(source_lang)
        try:
            self._reader = DictionaryReader(index_path)
        except StorageError as error:
            raise self._create_corruption_error() from error

    def find_entries(self, text: str) -> list[TermHit]:
        """Return the longest headword at each position of `text`, in any inflected form."""
        stems = self._analyzer.encode_text(text)
        ngrams = {
            stems[start : start + 1 + extra_count]
            for start in range(len(stems))
            for extra_count in range(_MAX_HEADWORD_WORD_COUNT)
        }
        try:
            rows = self._reader.find_entries(ngrams)
        except StorageError as error:
            raise self._create_corruption_error() from error
        # Rank a translation by the number of senses that have it.
        entries = [_Entry(*row) for row, _ in Counter(rows).most_common()]
        return Glossary(entries, *self._languages).find_terms(text)

    def close(self) -> None:
        self._reader.close()

    def _create_corruption_error(self) -> InvalidInputError:
        template = tr(
            "{}: dictionary index is missing or corrupt; delete it and select the dictionary again"
        )
        return InvalidInputError(template.format(self._index_path))


def open_dictionary(
    index_path: str, source_lang: str, target_lang: str, *, required: bool
) -> Dictionary | None:
    """Open `index_path`, a result of `index_entries`; "" opens the system dictionary."""
    if index_path:
        return Dictionary(Path(index_path), source_lang, target_lang)
    if path := freedict.find_system_dictionary(source_lang, target_lang, required=required):
        system_index_path = index_entries(path, freedict.read_entries(path), source_lang)
        return Dictionary(system_index_path, source_lang, target_lang)
    return None


def index_entries(source_path: Path, entries: Iterable[tuple[str, str]], source_lang: str) -> Path:
    """Return the path of the index of `source_path`, building it from `entries` if needed.

    `entries` is not iterated if an index of the current version of that file exists.
    """
    file_stat = source_path.stat()
    fingerprint = (
        f"{source_path.resolve()} {file_stat.st_size} {file_stat.st_mtime_ns} {source_lang}"
    )
    digest = hashlib.sha256(os.fsencode(fingerprint)).hexdigest()[:16]
    index_path = (
        get_data_directory("dictionaries", digest) / f"{source_path.name.partition('.')[0]}.sqlite"
    )
    if index_path.exists():
        return index_path
    encode_stems = MatchAnalyzer(source_lang).encode_text
    rows = ((encode_stems(source), source, target) for source, target in entries)
    with create_atomically(index_path) as path:
        valid_rows = (row for row in rows if 0 < len(row[0]) <= _MAX_HEADWORD_WORD_COUNT)
        if write_dictionary(path, valid_rows) < 1:
            template = tr("{}: no dictionary entries for this language pair")
            raise InvalidInputError(template.format(source_path))
    return index_path
