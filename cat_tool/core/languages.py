"""BCP 47 language codes: normalization, display names and script properties."""

from functools import cache
from typing import NamedTuple

import langcodes
from babel import Locale, localedata

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr

_RIGHT_TO_LEFT_SCRIPTS = {
    "Adlm",
    "Arab",
    "Aran",
    "Hebr",
    "Mand",
    "Nkoo",
    "Rohg",
    "Samr",
    "Syrc",
    "Thaa",
}
_UNSPACED_SCRIPTS = {"Hani", "Hans", "Hant", "Jpan", "Khmr", "Laoo", "Mymr", "Thai", "Tibt"}
_EAST_ASIAN_SCRIPTS = {"Hang", "Hani", "Hans", "Hant", "Jpan", "Kore"}
_COMPLEX_SCRIPTS = {"Beng", "Deva", "Gujr", "Guru", "Knda", "Mlym", "Orya", "Sinh", "Taml", "Telu"}
_COMPLEX_SCRIPTS |= _RIGHT_TO_LEFT_SCRIPTS | (_UNSPACED_SCRIPTS - _EAST_ASIAN_SCRIPTS)
# gettext locale names give the script as a modifier, as in "sr@latin".
_SCRIPT_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}
_ADDITIONAL_CODES = (
    *("de-AT", "de-CH", "de-DE", "en-AU", "en-CA", "en-GB", "en-US", "es-419", "es-AR", "es-ES"),
    *("es-MX", "fr-BE", "fr-CA", "fr-CH", "fr-FR", "nl-BE", "pt-BR", "pt-PT", "sr-Cyrl"),
    *("sr-Latn", "zh-Hans", "zh-Hant", "zh-Hant-HK", "ceb", "ckb", "fil", "haw", "kok", "yue"),
)


@cache
def parse_language_code(code: str) -> str | None:
    """Return the canonical BCP 47 form of `code`, or None if it is not a valid language code."""
    tag, _, modifier = code.strip().partition("@")
    try:
        language = langcodes.Language.get(tag)
    except ValueError:
        return None
    if not language.language or language.language.startswith("x-") or not language.is_valid():
        return None
    if modifier.lower() in _SCRIPT_MODIFIERS:
        language = language.update_dict({"script": _SCRIPT_MODIFIERS[modifier.lower()]})
    return language.to_tag()


def normalize_language_code(code: str) -> str:
    """Return the canonical BCP 47 form of `code`; raise `InvalidInputError` if it is invalid."""
    if canonical_code := parse_language_code(code):
        return canonical_code
    example = find_language_code(code) or "en, pt-BR or zh-Hans"
    message = tr("unknown language code {!r}; use a BCP 47 code such as {}")
    raise InvalidInputError(message.format(code, example))


@cache
def get_primary_language(code: str) -> str:
    """Return the primary language subtag of `code`, without script or region."""
    language = _get_language(code).prefer_macrolanguage().language or "und"
    return "nb" if language == "no" else language


@cache
def get_script(code: str) -> str:
    """Return the ISO 15924 script of `code`: its explicit script subtag, or else the CLDR likely
    subtag.
    """
    return _get_language(code).maximize().script or "Latn"


@cache
def is_compatible(first_code: str, second_code: str) -> bool:
    """Return whether `first_code` and `second_code` are valid and have the same language and
    script, ignoring regions.
    """
    if not parse_language_code(first_code) or not parse_language_code(second_code):
        return False
    return get_primary_language(first_code) == get_primary_language(second_code) and get_script(
        first_code
    ) == get_script(second_code)


@cache
def has_region_mismatch(first_code: str, second_code: str) -> bool:
    """Return whether `first_code` and `second_code` have different explicit regions.

    True for pt-BR and pt-PT; false for pt-BR and pt.
    """
    regions = _get_language(first_code).territory, _get_language(second_code).territory
    return all(regions) and regions[0] != regions[1]


def is_right_to_left(code: str) -> bool:
    return get_script(code) in _RIGHT_TO_LEFT_SCRIPTS


def is_unspaced(code: str) -> bool:
    """Return whether the script of `code` has no spaces between words."""
    return get_script(code) in _UNSPACED_SCRIPTS


def is_east_asian(code: str) -> bool:
    return get_script(code) in _EAST_ASIAN_SCRIPTS


def is_complex_script(code: str) -> bool:
    """Return whether office formats apply their complex-script font properties to `code`."""
    return get_script(code) in _COMPLEX_SCRIPTS


def get_region(code: str) -> str | None:
    """Return the explicit or likely country code of `code`; None for a numeric region."""
    territory = _get_language(code).maximize().territory
    return territory if territory and territory.isalpha() else None


class LanguagePair(NamedTuple):
    source: str | None
    target: str | None

    @property
    def changes_direction(self) -> bool:
        """Whether `target` is set and its text direction differs from that of `source`."""
        source, target = (is_right_to_left(code or "und") for code in self)
        return self.target is not None and source != target

    @property
    def right_to_left_override(self) -> bool | None:
        """Whether `target` is right-to-left; None if no direction markup is needed."""
        is_target_rtl = is_right_to_left(self.target or "und")
        return is_target_rtl if is_target_rtl or self.changes_direction else None


@cache
def get_language_name(code: str) -> str:
    """Return the English name of `code`, such as "Spanish (Mexico)", or `code` if unknown."""
    language, english_locale = _get_language(code), Locale("en")
    name = english_locale.languages.get(language.language or "")
    if name is None or not parse_language_code(code):
        return code
    qualifiers = [
        english_locale.scripts.get(language.script),
        english_locale.territories.get(language.territory),
    ]
    return f"{name} ({', '.join(filter(None, qualifiers))})" if any(qualifiers) else str(name)


def list_language_codes() -> list[str]:
    """Return the language codes for a selection list, sorted by name. Unlisted valid codes are
    also supported.
    """
    two_letter_codes = (code for code in localedata.locale_identifiers() if len(code) == 2)
    return sorted(
        {*filter(None, map(parse_language_code, two_letter_codes)), *_ADDITIONAL_CODES},
        key=get_language_name,
    )


def find_language_code(name: str) -> str | None:
    """Return the code for the English language name `name` (case-insensitive), or None."""
    return _build_name_index().get(name.strip().casefold())


@cache
def _build_name_index() -> dict[str, str]:
    return {get_language_name(code).casefold(): code for code in list_language_codes()}


def _get_language(code: str) -> langcodes.Language:
    return langcodes.Language.get(parse_language_code(code) or "und")
