"""Resolve the effective, visible formatting of a Word run from its styles and properties."""

from collections.abc import Hashable
from typing import NamedTuple

import regex

from cat_tool.filters.inline_items import RunFormat
from cat_tool.filters.office.elements import (
    compute_fingerprint,
    find_child,
    get_attribute,
    get_prefixed_name,
)
from cat_tool.filters.xml import Element, get_local_name

Properties = dict[str, Hashable]

_INVISIBLE_PROPERTIES = {
    "cntxtAlts",
    "cs",
    "kern",
    "lang",
    "ligatures",
    "noProof",
    "oMath",
    "rPrChange",
    "rtl",
}
_INVISIBLE_PROPERTIES |= {"", "rStyle", "snapToGrid", "specVanish", "webHidden"}
_COMPLEX_ONLY = {"bCs", "iCs", "szCs", "font cs"}
_TOGGLES = {"b", "bCs", "caps", "emboss", "i", "iCs", "imprint", "outline", "shadow", "smallCaps"}
_TOGGLES |= {"dstrike", "strike", "vanish"}
_WHITESPACE_PROPERTIES = ("bdr", "dstrike", "highlight", "shd", "strike", "u", "vanish")
_DEFAULT_VALUES = {"0", "000000", "auto", "baseline", "false", "none", "off"}
_LABELS = {"vanish": "hidden", "vertAlign": "raised or lowered", "highlight": "highlighted"}
# PDF converters adjust each word's spacing and width within these ranges.
_NEGLIGIBLE_RANGES = {"spacing": range(-19, 20), "w": range(90, 111)}
_EAST_ASIAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}]")
_COMPLEX = regex.compile(r"[\u0590-\u0fff\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MAX_STYLE_DEPTH = 30


class RunContext(NamedTuple):
    """The paragraph state that determines which run properties are visible."""

    paragraph_style: str
    is_in_table: bool  # table styles are not resolved, so "off" differs from "unset" in a table
    has_east_asian: bool
    has_complex_script: bool


def detect_scripts(text: str) -> tuple[bool, bool]:
    """Return two flags: `text` has East Asian characters; `text` has complex-script characters."""
    if text.isascii():
        return False, False
    return bool(_EAST_ASIAN.search(text)), bool(_COMPLEX.search(text))


class FormatResolver:
    def __init__(self, styles: Element | None) -> None:
        definitions = [] if styles is None else list(styles.iterchildren("{*}style"))
        self._styles = {get_attribute(style, "styleId"): style for style in definitions}
        defaults = (
            style for style in definitions if get_attribute(style, "default") in ("1", "true", "on")
        )
        self._default_style = next(
            (
                get_attribute(style, "styleId")
                for style in defaults
                if get_attribute(style, "type") == "paragraph"
            ),
            "",
        )
        self._defaults = _parse_properties(
            find_child(find_child(find_child(styles, "docDefaults"), "rPrDefault"), "rPr")
        )
        self._format_cache: dict[object, RunFormat] = {}

    def resolve_format(self, properties: Element | None, context: RunContext) -> RunFormat:
        content = () if properties is None else properties.iterdescendants()
        key = context, *[(element.tag, *element.items()) for element in content]
        if key not in self._format_cache:
            self._format_cache[key] = _create_run_format(
                self._resolve_properties(properties, context), context
            )
        return self._format_cache[key]

    def _resolve_properties(self, properties: Element | None, context: RunContext) -> Properties:
        paragraph_properties = self._resolve_style(context.paragraph_style or self._default_style)
        run_properties = self._resolve_style(get_attribute(find_child(properties, "rStyle")))
        # A toggle property that both styles set cancels out (ECMA-376, 17.7.3).
        cancelled = {
            name: ""
            for name in _TOGGLES
            if paragraph_properties.get(name) and run_properties.get(name)
        }
        return {
            **self._defaults,
            **paragraph_properties,
            **run_properties,
            **cancelled,
            **_parse_properties(properties),
        }

    def _resolve_style(self, style_id: str) -> Properties:
        properties: Properties = {}
        for _ in range(_MAX_STYLE_DEPTH):
            if (style := self._styles.get(style_id)) is None:
                break
            properties = _parse_properties(find_child(style, "rPr")) | properties
            style_id = get_attribute(find_child(style, "basedOn"))
        return properties


def _parse_properties(parent: Element | None) -> Properties:
    """Return the visible properties of `parent`, with "" for default values."""
    properties: Properties = {}
    for element in () if parent is None else parent:
        name = get_local_name(element)
        if name == "rFonts":
            for script in ("ascii", "hAnsi", "eastAsia", "cs"):
                theme = get_attribute(element, f"{script}Theme") or get_attribute(
                    element, f"{script}theme"
                )
                if font := theme or get_attribute(element, script):
                    properties[f"font {script}"] = font
        elif name not in _INVISIBLE_PROPERTIES:
            properties[name] = _parse_property_value(name, element)
    return properties


def _parse_property_value(name: str, element: Element) -> Hashable:
    if not get_prefixed_name(element).startswith("w:"):
        return compute_fingerprint(element)
    value = get_attribute(element).lower()
    if name == "shd" and value in ("clear", "nil"):
        fill = get_attribute(element, "fill").lower()
        return "" if fill in ("auto", "ffffff") else fill
    is_number = value.removeprefix("-").isdecimal() and len(value) < 5
    if value in _DEFAULT_VALUES or (is_number and int(value) in _NEGLIGIBLE_RANGES.get(name, ())):
        return ""
    if name in _TOGGLES:
        return "on"
    return value if name in ("color", "sz", "szCs") else compute_fingerprint(element)


def _create_run_format(properties: Properties, context: RunContext) -> RunFormat:
    visible = {
        name: value
        for name, value in properties.items()
        if value or (context.is_in_table and name in ("b", "i"))
        if context.has_complex_script or name not in _COMPLEX_ONLY
        if context.has_east_asian or name != "font eastAsia"
    }
    return RunFormat(
        frozenset(visible.items()),
        tuple(map(properties.get, filter(properties.get, _WHITESPACE_PROPERTIES))),
        "".join(letter for letter in "biu" if visible.get(letter)),
        next((label for name, label in _LABELS.items() if name in visible), ""),
    )
