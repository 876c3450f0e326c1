"""Classify a column's or a sheet's title: its role and the language that it names."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata

from cat_tool.core import languages
from cat_tool.filters.entries import ImportOptions
from cat_tool.filters.memories.statuses import APPROVED_PATTERN, FORBIDDEN_PATTERN, normalize_label


class ColumnRole(Enum):
    SOURCE = auto()
    TARGET = auto()
    REVISION = auto()  # "Corrected": may hold a newer target
    UNCONFIRMED = auto()  # machine output or an outdated translation
    NOTE = auto()
    STATUS = auto()
    APPROVED = auto()
    APPROVAL_STATUS = auto()  # like APPROVED, but it never holds text
    FORBIDDEN = auto()
    LANGUAGE = auto()  # each row's language code
    METADATA = auto()
    UNKNOWN = auto()


class ColumnTitle(NamedTuple):
    role: ColumnRole
    lang: str = ""


_MAX_TITLE_LENGTH = 50
_MAX_TITLE_WORDS = 4
_TITLE_LOCALES = ("en", "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "zh")
# In order of precedence. The patterns match words in the output of `normalize_label`.
_ROLE_PATTERNS = {
    ColumnRole.NOTE: r"not(e|a|iz)\w{0,2}|comm?ent\w*|kommentar\w*|defini[ctz]\w+|descri[pcz]\w+"
    r"|def|remarks?|remarques?|observa\w+|(an|be)merkung\w*|hinweis|beschreibung|opmerking\w*"
    r"|uwagi|комментари[йи]|примечани[ея]|определение|備考|定義|备注|定义|비고",
    ColumnRole.METADATA: r"ids?|key|file|date|examples?|info|context\w*|kontext|domain\w*|dominio"
    r"|subject|category|pos|part of speech|word class|gender|type|author|by|reviewer|translator"
    r"|length|count|score|abbreviation|acronym|plural|categori[ae]|genero|ejemplo|exemple|fecha"
    r"|case|sensitive|exact|translatable|translate|dnt|locked"
    r"|beispiel|wortart|fachgebiet|genus|datum|часть речи|品詞|词性",
    ColumnRole.LANGUAGE: r"lang|language|locale|idioma|langue|sprache",
    ColumnRole.FORBIDDEN: FORBIDDEN_PATTERN + r"|not approved",
    ColumnRole.APPROVED: APPROVED_PATTERN + r"|approval|aprobacion|approbation|freigabe",
    ColumnRole.STATUS: r"status|state|estado|estatus|statut|etat|stato|stan|stav|durum|tila"
    r"|normative authorization|статус|ステータス|状態|状态|상태",
    ColumnRole.UNCONFIRMED: r"n?mt|machine|raw|auto(matic[ao]?|atique)?|deep ?l|google|ai|llm"
    r"|fuzzy|draft|suggest\w+|pre ?translat\w+|old|previous|former|outdated|legacy|back"
    r"|anterior|antigu?[ao]|borrador|ancien(ne)?|precedente|alte?|bisherige?|maschinelle?"
    r"|vecchi[ao]|oude?|машинный|старый|機械翻訳|旧訳|机器翻译|机翻",
    ColumnRole.TARGET: r"target|tgt|trg|translations?|translated|equivalente?|destino|meta"
    r"|traduccion|traducao|traduzione|cible|traduction|ziel\w*|ubersetzung|vertaling|doel\w*"
    r"|tłumaczenie|preklad|oversattning|kaannos|ceviri|перевод|переклад|msgstr|訳文|訳語|译文|번역",
    ColumnRole.SOURCE: r"source|src|originale?|origen|origem|fuente|quelle|quelltext|ausgangs\w+"
    r"|bron\w*|oryginał|оригинал|исходный|msgid|原文|原語|원문"
    r"|^(term|terme|termino|termo|termine|begriff|benennung|text|термин|用語|术语)$",
    ColumnRole.REVISION: r"final|revised|revision|correct(ed|ion)|edited|post ?edit\w*|proofread"
    r"|updated|new|corregid[ao]|revisad[ao]|corrigee?|korrektur|korrigiert",
}
_ROLE_REGEXES = {role: re.compile(rf"\b({pattern})\b") for role, pattern in _ROLE_PATTERNS.items()}
_GENERIC_WORDS = re.compile(r"\b(text|terms?|segments?|sentences?|strings?|phrases?|words?|\d)\b")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-419)?")


def classify_title(cell: str, options: ImportOptions) -> ColumnTitle:
    label = normalize_label(cell) if len(cell) <= _MAX_TITLE_LENGTH else ""
    if label != "id" and (lang := _parse_language(label, options)):
        return ColumnTitle(ColumnRole.UNKNOWN, lang)
    words = label.split()
    if len(words) > _MAX_TITLE_WORDS or (len(words) > 1 and cell.endswith((".", "!"))):
        return ColumnTitle(ColumnRole.UNKNOWN)
    roles = [role for role, regex in _ROLE_REGEXES.items() if regex.search(label)]
    remainder = _GENERIC_WORDS.sub("", label)
    for role in roles:
        remainder = _ROLE_REGEXES[role].sub("", remainder)
    lang = _parse_language(" ".join(remainder.split()), options)
    if roles[:1] == [ColumnRole.APPROVED] and (lang or ColumnRole.TARGET in roles):
        roles = [ColumnRole.STATUS if ColumnRole.STATUS in roles else ColumnRole.TARGET]
    if roles[:1] == [ColumnRole.APPROVED] and ColumnRole.STATUS in roles:
        return ColumnTitle(ColumnRole.APPROVAL_STATUS)
    if ColumnRole.STATUS in roles and ColumnRole.SOURCE in roles:
        return ColumnTitle(ColumnRole.METADATA)
    return ColumnTitle(roles[0] if roles else ColumnRole.UNKNOWN, lang)


def find_named_languages(title: str, options: ImportOptions) -> list[str]:
    """Return the languages anywhere in `title`, such as "EN-FR" or "Spanish synonym"."""
    label = normalize_label(title)
    words = label.split()
    # "en fr" is a language pair here, although it is also a valid tag: English in France.
    is_pair = len(words) == 2 and is_memory_language(words[0], options, source_only=True)
    if not is_pair and (lang := _parse_language(label, options)):
        return [lang]
    return [lang for word in words if word != "to" and (lang := _parse_language(word, options))]


def has_foreign_language_name(cell: str, options: ImportOptions) -> bool:
    return not all(
        is_memory_language(code, options) for code in find_named_languages(cell, options)
    )


def is_memory_language(code: str, options: ImportOptions, *, source_only: bool = False) -> bool:
    return languages.is_compatible(code, options.source_lang) or (
        not source_only and languages.is_compatible(code, options.target_lang)
    )


def _parse_language(label: str, options: ImportOptions) -> str:
    """Return the language code for `label`, a normalized language tag or name; "" if unknown."""
    tag = label.replace(" ", "-")
    code = languages.parse_language_code(tag) if _LANGUAGE_TAG.fullmatch(tag) else None
    # Most three-letter words are the code of some language.
    if code and (tag[2:3] in ("", "-") or is_memory_language(code, options)):
        return code
    codes = _get_codes_by_name(options.source_lang, options.target_lang)
    if label in codes or " " not in label:
        return codes.get(label, "")
    name, _, qualifier = label.partition(" ")
    if name not in codes:
        return ""
    region = _get_regions_by_name(codes[name]).get(qualifier)
    return (region and languages.parse_language_code(f"{codes[name]}-{region}")) or ""


@cache
def _get_codes_by_name(source_lang: str, target_lang: str) -> dict[str, str]:
    codes = {
        normalize_label(languages.get_language_name(code)): code
        for code in languages.list_language_codes()
    }
    for locale in (
        languages.get_primary_language(source_lang),
        languages.get_primary_language(target_lang),
        *_TITLE_LOCALES,
    ):
        for code, name in Locale(locale).languages.items() if localedata.exists(locale) else ():
            if len(code.partition("_")[0]) == 2 and len(name.encode()) > 4:
                codes.setdefault(normalize_label(name), languages.parse_language_code(code) or "")
    return codes


@cache
def _get_regions_by_name(lang: str) -> dict[str, str]:
    regions = {"uk": "GB", "latam": "419"}
    for locale in filter(localedata.exists, ("en", languages.get_primary_language(lang))):
        for code, name in Locale(locale).territories.items():
            regions |= {normalize_label(name): code, code.lower(): code}
    return regions
