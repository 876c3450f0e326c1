"""Match the language codes in a file to the requested source and target languages."""

from collections.abc import Iterable
from functools import lru_cache

from cat_tool.core import languages
from cat_tool.core.errors import InvalidInputError, UserError
from cat_tool.core.messages import tr
from cat_tool.filters.entries import ImportOptions
from translations_db.records.memory import TARGET_LANGUAGE_KEY


def find_closest_language(requested_lang: str | None, codes: Iterable[str]) -> str | None:
    """Return the code in `codes` that best matches `requested_lang`, or None if none is
    compatible.

    An exact match is preferred, then the shortest code, then the first code.
    """
    if requested_lang is None:
        return None
    return min(
        (code for code in codes if languages.is_compatible(code, requested_lang)),
        key=lambda code: (
            languages.parse_language_code(code) != languages.parse_language_code(requested_lang),
            len(code),
        ),
        default=None,
    )


@lru_cache(maxsize=1024)
def select_language_pair(
    codes: tuple[str, ...], source_lang: str, target_lang: str
) -> tuple[str, str] | None:
    """Return the `codes` closest to `source_lang` and `target_lang`, or None if either is missing.

    An exact match for `target_lang` is never selected as the source. This distinguishes two
    variants of one language, such as en-US and en-GB.
    """
    exact_target_codes = [
        code for code in codes if languages.parse_language_code(code) == target_lang
    ]
    source_code = find_closest_language(
        source_lang, [code for code in codes if code not in exact_target_codes]
    )
    if source_code is None:
        return None
    remaining_codes = [
        code
        for code in codes
        if languages.parse_language_code(code) != languages.parse_language_code(source_code)
    ]
    target_code = find_closest_language(target_lang, remaining_codes)
    return None if target_code is None else (source_code, target_code)


def get_region_extras(target_code: str | None, options: ImportOptions) -> dict[str, str] | None:
    """Return unit `extras` with `target_code` if its region conflicts with `options`, else None.

    Matches from a unit with these extras get a score penalty.
    """
    code = _get_other_region(target_code or "", options.target_lang)
    return {TARGET_LANGUAGE_KEY: code} if code else None


@lru_cache(maxsize=1024)
def _get_other_region(code: str, target_lang: str) -> str | None:
    return (
        languages.parse_language_code(code)
        if languages.has_region_mismatch(code, target_lang)
        else None
    )


def format_missing_language_reason(options: ImportOptions) -> str:
    return tr("not in both {} and {}").format(options.source_lang, options.target_lang)


def create_language_error(
    file_name: str, codes: Iterable[str | None], options: ImportOptions
) -> UserError:
    file_langs = sorted({languages.parse_language_code(code) or code for code in codes if code})
    message = tr(
        "{}: no entries from {} to {}, the memory's languages; the file's languages are: {}"
    )
    listed_langs = ", ".join(file_langs[:12]) or tr("none")
    return InvalidInputError(
        message.format(file_name, options.source_lang, options.target_lang, listed_langs)
    )
