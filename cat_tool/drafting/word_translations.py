"""An MT engine's translations of single words, used for word alignment of its drafts.

Only the words of confirmed units are persisted, because other processes need them to learn those
units. All other words are cached in this process only. A missing, corrupt or unwritable file is
not an error.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cat_tool.core.atomic import write_atomically
from cat_tool.core.cancellation import CancellationToken
from cat_tool.core.logs import log_and_suppress

# A larger memory covers the common words, so it needs no word translations or dictionary.
SMALL_MEMORY_UNIT_COUNT = 10_000

_MIN_WORD_LENGTH = 3
_MAX_BATCH_SIZE = 120
_HEADER = b"# words of confirmed units\n"  # absent from 0.1.0's files, which have other words too

type TranslateWords = Callable[[Sequence[str], CancellationToken], Sequence[str]]


class WordTranslationStore(Mapping[str, str]):
    """Thread-safe. Maps a lower-case source word to its translations by all engines."""

    def __init__(self, memory_directory: Path) -> None:
        self._path = memory_directory / "engine" / "glosses.tsv"
        self._lock = threading.RLock()
        self._cache: dict[str, dict[str, str]] = {}  # word: {engine id: translation}
        self._requested_words: set[str] = set()
        self._translator: tuple[str, TranslateWords] | None = None
        self._stored_keys: set[tuple[str, str]] = set()  # (word, engine id)
        self._file_id = self._file_offset = 0
        self._is_legacy_file = False

    def __getitem__(self, word: str) -> str:
        with self._lock:
            return " ".join(self._refresh_cache()[word].values())

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._refresh_cache()))

    def __len__(self) -> int:
        return len(self._refresh_cache())

    @property
    def is_legacy_file(self) -> bool:
        self._refresh_cache()
        return self._is_legacy_file

    def set_translator(self, engine_id: str, translate_words: TranslateWords) -> None:
        self._translator = engine_id, translate_words
        self._requested_words.clear()

    def collect_translations(self, source: str, cancellation: CancellationToken) -> None:
        """Request and cache translations of the words in `source` that are not yet cached.

        A translation that equals its source word is discarded.
        """
        if self._translator is None:
            return
        (engine_id, translate_words), cache = self._translator, self._refresh_cache()
        words = [
            word
            for word in _extract_words(source)
            if engine_id not in cache.get(word, ()) and word not in self._requested_words
        ][:_MAX_BATCH_SIZE]
        translations = translate_words(words, cancellation) if words else ()
        with self._lock:
            self._requested_words.update(words)
            for word, translation in zip(words, translations, strict=False):
                if (normalized := " ".join(translation.lower().split())) not in ("", word):
                    cache.setdefault(word, {})[engine_id] = normalized

    def store_translations(self, confirmed_sources: Iterable[str]) -> None:
        """Append the cached translations of the words in `confirmed_sources` to the file."""
        with self._lock, log_and_suppress(OSError):
            if not (cache := self._refresh_cache()):
                return
            words = dict.fromkeys(
                word for source in confirmed_sources for word in _extract_words(source)
            )
            keys = [(word, engine_id) for word in words for engine_id in cache.get(word, ())]
            if keys := [key for key in keys if key not in self._stored_keys]:
                with self._path.open("ab") as stream:
                    stream.write((b"" if stream.tell() else _HEADER) + self._serialize_lines(keys))

    def prune_file(self, confirmed_sources: Iterable[str]) -> None:
        """Delete from the file every word that is in none of `confirmed_sources`."""
        with self._lock, log_and_suppress(OSError):
            cache = self._refresh_cache()
            if not self._stored_keys:
                return
            words = {word for source in confirmed_sources for word in _extract_words(source)}
            keys = [
                (word, engine_id)
                for word, translations_by_engine in cache.items()
                for engine_id in translations_by_engine
                if word in words and (word, engine_id) in self._stored_keys
            ]
            if self._is_legacy_file or len(keys) < len(self._stored_keys):
                write_atomically(self._path, _HEADER + self._serialize_lines(keys))

    def _serialize_lines(self, keys: Iterable[tuple[str, str]]) -> bytes:
        lines = (f"{engine}\t{word}\t{self._cache[word][engine]}\n" for word, engine in keys)
        return "".join(lines).encode(errors="replace")

    def _refresh_cache(self) -> dict[str, dict[str, str]]:
        with self._lock, suppress(OSError):
            file_stat = self._path.stat()
            if file_stat.st_ino != self._file_id or file_stat.st_size < self._file_offset:
                self._file_id, self._file_offset, self._stored_keys = file_stat.st_ino, 0, set()
            if file_stat.st_size > self._file_offset:
                self._read_new_lines()
        return self._cache

    def _read_new_lines(self) -> None:
        with self._path.open("rb") as stream:
            stream.seek(self._file_offset)
            lines, newline, _ = stream.read().rpartition(b"\n")
        if not self._file_offset:
            self._is_legacy_file = not (lines + newline).startswith(_HEADER)
        self._file_offset += len(lines + newline)
        for line in lines.decode(errors="replace").split("\n"):
            match line.split("\t"):
                case [engine_id, word, translation]:
                    self._cache.setdefault(word, {})[engine_id] = translation
                    self._stored_keys.add((word, engine_id))


def _extract_words(source: str) -> list[str]:
    from cat_engine.text.tokens import TokenKind, tokenize_text
    from cat_engine.text.vocabulary import normalize_source_token

    words = dict.fromkeys(
        normalize_source_token(token)
        for token in tokenize_text(source)
        if token.kind == TokenKind.WORD
    )
    return [word for word in words if len(word) >= _MIN_WORD_LENGTH]
