"""Finds and opens the Hunspell dictionary of a language."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex

from cat_tool.core.languages import get_region, is_compatible, parse_language_code
from cat_tool.core.user_profile import get_data_directory

_SYSTEM_DIRECTORIES = (
    "/usr/share/hunspell",
    "/usr/share/myspell",
    "/usr/local/share/hunspell",
    "/Library/Spelling",
    "~/Library/Spelling",
    "~/.local/share/hunspell",
)
_LIBREOFFICE_DIRECTORIES = (
    "/Applications/LibreOffice.app/Contents/Resources/extensions",
    "$ProgramFiles/LibreOffice/share/extensions",
)


def get_user_dictionary_path(language: str) -> Path:
    """Return the path of the user's .dic file for `language`; the .aff file has the same stem."""
    return get_data_directory("spelling") / f"{language}.dic"


def find_dictionary(language: str) -> Path | None:
    """Return a .dic file for `language`, or None. Prefer a user-installed file, then a file for
    the region of `language`.
    """
    candidates = [
        (get_region(code) != get_region(language), path)
        for directory in _iter_dictionary_directories()
        for path in sorted(directory.glob("*.dic"))
        if (code := _parse_dictionary_language(path)) and is_compatible(code, language)
        if path.with_suffix(".aff").is_file()
    ]
    user_candidates = [
        candidate
        for candidate in candidates
        if candidate[1].parent == get_data_directory("spelling")
    ]
    return (
        min(user_candidates or candidates, key=lambda candidate: candidate[0])[1]
        if candidates
        else None
    )


def open_hunspell(dictionary_path: Path) -> Any:
    from hunspell import Hunspell

    return Hunspell(dictionary_path.stem, str(dictionary_path.parent), "UTF-8")


def _iter_dictionary_directories() -> Iterator[Path]:
    yield get_data_directory("spelling")
    configured_directories = filter(None, os.environ.get("DICPATH", "").split(os.pathsep))
    yield from (
        Path(directory).expanduser()
        for directory in (*configured_directories, *_SYSTEM_DIRECTORIES)
    )
    for extension_directory in _LIBREOFFICE_DIRECTORIES:
        yield from Path(os.path.expandvars(extension_directory)).glob("dict-*")


def _parse_dictionary_language(dictionary_path: Path) -> str | None:
    """Return the language code in the stem of `dictionary_path`, such as de_DE_frami or
    en_GB-large.
    """
    parts = regex.split("[-_]", dictionary_path.stem)
    return parse_language_code("-".join(parts[:2])) or parse_language_code(parts[0])
