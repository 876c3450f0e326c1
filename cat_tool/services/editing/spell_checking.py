"""Installing and querying Hunspell dictionaries."""

from functools import partial
from pathlib import Path

from cat_tool.core.atomic import write_files_atomically
from cat_tool.core.errors import InvalidInputError, NotFoundError
from cat_tool.core.hunspell_dictionaries import (
    find_dictionary,
    get_user_dictionary_path,
    open_hunspell,
)
from cat_tool.core.languages import get_language_name
from cat_tool.core.messages import tr
from cat_tool.core.progress import ProgressCallback, ignore_progress
from cat_tool.drafting.subprocess_runner import run_in_subprocess
from cat_tool.qa.spelling import SpellChecker

DICTIONARY_SUFFIXES = (".dic", ".aff", ".oxt", ".xpi", ".zip")
_MAX_SUGGESTION_COUNT = 7


def open_speller(language: str) -> SpellChecker | None:
    dictionary = find_dictionary(language)
    return SpellChecker(dictionary, language) if dictionary else None


def format_missing_dictionary(language: str) -> str:
    return tr("Spelling is not checked: there is no Hunspell dictionary for {}.").format(
        get_language_name(language)
    )


def add_dictionary(path: Path, language: str) -> None:
    """Install the .dic and .aff files at `path`, or from the extension archive at `path`."""
    if path.suffix.lower() in (".dic", ".aff"):
        files = path.with_suffix(".dic"), path.with_suffix(".aff")
        if missing_files := [file for file in files if not file.is_file()]:
            raise NotFoundError(
                tr("{}: a Hunspell dictionary also needs {} in the same directory").format(
                    path, missing_files[0].name
                )
            )
        words, affixes = (file.read_bytes() for file in files)
    else:
        words, affixes = _extract_dictionary(path, language)
    if not words.removeprefix(b"\xef\xbb\xbf").lstrip()[:1].isdigit():
        raise InvalidInputError(
            tr("{}: contains no Hunspell dictionary: expected a word count in line 1").format(path)
        )
    installed_path = get_user_dictionary_path(language)
    write_files_atomically({installed_path: words, installed_path.with_suffix(".aff"): affixes})


def suggest_spellings(speller: SpellChecker, word: str) -> list[str]:
    """Return the corrections that `speller` suggests for `word`. The lookup runs in a
    subprocess, because Hunspell can hold the GIL for a second.
    """
    return run_in_subprocess(
        partial(_query_hunspell, speller.dictionary_path, word), ignore_progress
    )


def _query_hunspell(dictionary: Path, word: str, progress: ProgressCallback) -> list[str]:
    try:
        return list(open_hunspell(dictionary).suggest(word))[:_MAX_SUGGESTION_COUNT]
    except UnicodeEncodeError:
        return []


def _extract_dictionary(path: Path, language: str) -> tuple[bytes, bytes]:
    from cat_tool.filters.archive import Archive

    archive = Archive(path.read_bytes(), path.name)
    stems = [name[:-4] for name in archive.member_names if name.endswith(".aff")]
    complete_stems = [stem for stem in stems if f"{stem}.dic" in archive]
    if not complete_stems:
        raise InvalidInputError(
            tr("{}: contains no Hunspell dictionary (.dic and .aff files)").format(path)
        )
    stem = min(complete_stems, key=lambda stem: language not in stem.replace("_", "-"))
    return archive.read_member(f"{stem}.dic"), archive.read_member(f"{stem}.aff")
