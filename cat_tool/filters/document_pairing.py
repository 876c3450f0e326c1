"""Pair source documents with their translations by file name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from cat_tool.core import languages
from cat_tool.core.errors import InvalidInputError, NotFoundError
from cat_tool.core.messages import tr
from cat_tool.filters.registry import find_documents

_WORD = re.compile(r"[^\W_]+")


class DocumentPairing(NamedTuple):
    pairs: list[tuple[Path, Path]]
    unpaired: list[Path]


def pair_documents(source: Path, target: Path, langs: tuple[str, str]) -> DocumentPairing:
    """Pair two files, or the documents of two directories `source` and `target`.

    Relative paths must be equal except for extensions and language markers.
    """
    if source.is_dir() != target.is_dir():
        directory, file_path = (source, target) if source.is_dir() else (target, source)
        message = tr("{} is a directory but {} is not; expected two files or two directories")
        raise InvalidInputError(message.format(directory, file_path))
    if source.resolve() == target.resolve():
        message = tr("{}: specified as both source and target")
        raise InvalidInputError(message.format(source))
    if not source.is_dir():
        return DocumentPairing([(source, target)], [])
    sources, targets = _list_documents(source, target), _list_documents(target, source)
    pairs: list[tuple[Path, Path]] = []
    for key in (str, lambda name: _strip_language_markers(name, langs)):
        by_key = _build_unique_key_index(targets, key)
        for name, path in _build_unique_key_index(sources, key).items():
            if name in by_key:
                pairs.append((sources.pop(path), targets.pop(by_key[name])))
    if not pairs:
        message = tr("{} and {}: no documents with matching file names")
        raise NotFoundError(message.format(source, target))
    return DocumentPairing(sorted(pairs), [*sources.values(), *targets.values()])


def _list_documents(directory: Path, excluded_directory: Path) -> dict[Path, Path]:
    """Map the relative path of each document in `directory` to its full path.

    Omit the documents in `excluded_directory` if it is nested in `directory`.
    """
    is_nested = excluded_directory.resolve().is_relative_to(directory.resolve())
    return {
        path.relative_to(directory): path
        for path in find_documents(directory)
        if not (is_nested and path.resolve().is_relative_to(excluded_directory.resolve()))
    }


def _build_unique_key_index(names: Iterable[Path], key: Callable[[Path], str]) -> dict[str, Path]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return {group_key: group[0] for group_key, group in groups.items() if len(group) == 1}


def _strip_language_markers(name: Path, langs: tuple[str, str]) -> str:
    """Return a pairing key: the casefolded words of `name`, without its extension and markers.

    A marker is the name or code of one of `langs`, with an optional region, such as `en-US`.
    """
    language_codes = {languages.get_primary_language(lang) for lang in langs}
    words: list[str] = []
    code = None
    for word in _WORD.findall(name.with_suffix("").as_posix().casefold()):
        is_region = code and word.isalpha() and languages.parse_language_code(f"{code}-{word}")
        word_language = languages.find_language_code(word) or (
            languages.parse_language_code(word) if len(word) < 4 else None
        )
        code = word_language if word_language in language_codes else None
        if not code and not is_region:
            words.append(word)
    return " ".join(words)
