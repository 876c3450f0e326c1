"""Set the language and direction of translated Word paragraphs and runs."""

import regex

from cat_tool.core import languages
from cat_tool.core.languages import LanguagePair
from cat_tool.filters.office.elements import (
    ensure_first_child,
    ensure_ordered_child,
    find_child,
    qualify_name,
)
from cat_tool.filters.xml import Element

# The elements that follow each property in the schema order.
_AFTER_LANG = {"eastAsianLayout", "specVanish", "oMath", "rPrChange"}
_AFTER_RTL = {"cs", "em", "lang", *_AFTER_LANG}
_AFTER_BIDI = {"adjustRightInd", "snapToGrid", "spacing", "ind", "contextualSpacing", "jc"}
_AFTER_BIDI |= {"mirrorIndents", "suppressOverlap", "textDirection", "textAlignment", "divId"}
_AFTER_BIDI |= {"textboxTightWrap", "outlineLvl", "cnfStyle", "rPr", "sectPr", "pPrChange"}

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


def set_paragraph_direction(paragraph: Element, langs: LanguagePair) -> None:
    if langs.right_to_left_override is not None:
        _set_toggle(
            ensure_ordered_child(ensure_first_child(paragraph, "pPr"), "bidi", _AFTER_BIDI),
            langs.right_to_left_override,
        )


def set_run_language(run: Element, text: str, langs: LanguagePair) -> None:
    if langs.target is None:
        return
    properties = ensure_first_child(run, "rPr")
    element = ensure_ordered_child(properties, "lang", _AFTER_LANG)
    element.set(qualify_name(element, "val"), langs.target)
    if languages.is_east_asian(langs.target):
        element.set(qualify_name(element, "eastAsia"), langs.target)
    elif languages.is_complex_script(langs.target):
        element.set(qualify_name(element, "bidi"), langs.target)
    if langs.right_to_left_override is not None:
        # The standard forbids `w:rtl` on strongly left-to-right text.
        is_neutral = langs.right_to_left_override and not _LEFT_TO_RIGHT.search(text)
        _set_direction(properties, is_neutral or bool(_RIGHT_TO_LEFT.search(text)))
    if languages.is_complex_script(langs.target) and not text.isascii():
        _copy_complex_script_properties(properties)


def _set_direction(properties: Element, right_to_left: bool) -> None:
    if right_to_left:
        _set_toggle(ensure_ordered_child(properties, "rtl", _AFTER_RTL), True)
    elif (element := find_child(properties, "rtl")) is not None:
        properties.remove(element)


def _copy_complex_script_properties(properties: Element) -> None:
    """Add Word's separate complex-script variants of bold, italic and size to `properties`."""
    for name in ("b", "i", "sz"):
        element = find_child(properties, name)
        if element is not None and find_child(properties, f"{name}Cs") is None:
            element.addnext(element.makeelement(qualify_name(element, f"{name}Cs"), element.attrib))


def _set_toggle(element: Element, is_enabled: bool) -> None:
    element.attrib.clear()
    if not is_enabled:
        element.set(qualify_name(element, "val"), "0")
