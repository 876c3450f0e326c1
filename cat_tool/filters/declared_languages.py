"""Compare the languages that a bilingual document declares with the project's languages."""

from dataclasses import replace

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.languages import get_language_name, has_region_mismatch, is_compatible
from cat_tool.core.messages import tr
from cat_tool.core.tagged import strip_codes
from cat_tool.filters.document import Document, FilterContext
from translations_db.records.enums import Status

_SAMPLE_UNIT_COUNT = 200


def is_same_locale(declared: str | None, expected: str) -> bool:
    """Return whether `declared` is compatible with `expected` and names no different region.

    `pt` matches `pt-PT`; `pt-BR` does not.
    """
    if declared is None:
        return False
    return is_compatible(declared, expected) and not has_region_mismatch(declared, expected)


def is_other_locale(declared: str | None, expected: str | None) -> bool:
    """Return whether `declared` and `expected` are both set and differ in language or region."""
    return bool(declared and expected and not is_same_locale(declared, expected))


def validate_languages(document: Document, context: FilterContext) -> None:
    sides = [(tr("source"), document.source_lang, context.source_lang)]
    if not _is_template(document, context):
        sides.append((tr("target"), document.target_lang, context.target_lang))
    for side, declared, expected in sides:
        if declared and expected and not is_compatible(declared, expected):
            message = tr("{}: its {} language is {}, but the project's is {}")
            raise InvalidInputError(message.format(context.file_name, side, declared, expected))
    if context.target_lang and not document.target_lang:
        _validate_target_text(document, context.file_name, context.target_lang)


def _validate_target_text(document: Document, file_name: str, target_lang: str) -> None:
    """Raise `InvalidInputError` if the targets of `document` are clearly not in `target_lang`."""
    from cat_tool.core.language_identification import detect_foreign_language

    units = [
        unit for unit in document.units if unit.target not in ("", unit.source) and not unit.locked
    ][:_SAMPLE_UNIT_COUNT]
    sources = [strip_codes(unit.source) for unit in units]
    targets = [strip_codes(unit.target) for unit in units]
    if units and (actual := detect_foreign_language(targets, target_lang, sources)):
        message = tr(
            "{}: its targets seem to be {}, but the project's are {}; "
            "if that is mistaken, declare the target language in the file"
        )
        names = map(get_language_name, (actual, target_lang))
        raise InvalidInputError(message.format(file_name, *names))


def demote_foreign_targets(document: Document, target_lang: str | None) -> Document:
    """Return `document`, with its unlocked units unconfirmed if its locale is not `target_lang`."""
    if not is_other_locale(document.target_lang, target_lang):
        return document
    units = [
        replace(unit, status=_get_unconfirmed_status(unit.source, unit.target))
        if unit.status.is_confirmed and not unit.locked
        else unit
        for unit in document.units
    ]
    return replace(document, units=units)


def _get_unconfirmed_status(source: str, target: str) -> Status:
    return Status.NEW if target == source else Status.DRAFT


def _is_template(document: Document, context: FilterContext) -> bool:
    """Return whether `document` is untranslated and declares the source language as its target."""
    source_lang = document.source_lang or context.source_lang
    if not document.target_lang or not source_lang:
        return False
    return is_compatible(document.target_lang, source_lang) and all(
        unit.target in ("", unit.source) for unit in document.units
    )
