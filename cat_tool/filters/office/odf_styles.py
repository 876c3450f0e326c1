"""OpenDocument styles: character formatting, language and writing direction."""

import re
from collections.abc import Iterator

from cat_tool.core import languages
from cat_tool.core.languages import LanguagePair
from cat_tool.filters.inline_items import RunFormat
from cat_tool.filters.office.elements import (
    ensure_ordered_child,
    find_child,
    get_attribute,
    get_prefixed_name,
)
from cat_tool.filters.office.paragraphs import ElementPath
from cat_tool.filters.xml import Element

_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_INVISIBLE_PROPERTIES = re.compile(
    r"rsid|language|country|script|kerning|opacity|hyphen|-asian|-complex|generic|pitch"
)
_DEFAULT_VALUES = {"normal", "none", "transparent", "#000000", "0% 100%", "false"}
_WHITESPACE_PROPERTIES = ("text-underline-style", "text-line-through-style", "background-color")
_STYLE_PROPERTIES = {"b": "font-weight", "i": "font-style", "u": "text-underline-style"}
_MIRRORED_ALIGNMENTS = {"start": "right", "left": "right", "end": "left", "right": "left"}
_MAX_STYLE_DEPTH = 30


class TextStyles:
    """The styles available to one part: the styles in `root` and the shared styles in
    `common_root`.
    """

    def __init__(self, root: Element, common_root: Element) -> None:
        self.root = root
        self._styles = {
            (get_attribute(style, "family"), get_attribute(style, "name")): style
            for style in (*common_root.iterfind("{*}styles/{*}style"), *root.iterfind("*/{*}style"))
        }
        self._format_cache: dict[tuple[str, ...], RunFormat] = {}

    def resolve_format(self, paragraph: Element, path: ElementPath) -> RunFormat:
        spans = (element for element in path if get_prefixed_name(element) == "text:span")
        names = tuple(get_attribute(element, "style-name") for element in (paragraph, *spans))
        if names not in self._format_cache:
            settings = self._resolve_properties("paragraph", names[0])
            for name in names[1:]:
                settings |= self._resolve_properties("text", name)
            self._format_cache[names] = _create_run_format(settings)
        return self._format_cache[names]

    def _resolve_properties(self, family: str, name: str) -> dict[str, str]:
        settings: dict[str, str] = {}
        for _ in range(_MAX_STYLE_DEPTH):
            if (style := self._styles.get((family, name))) is None:
                break
            if (properties := find_child(style, "text-properties")) is not None:
                settings = {k.rpartition("}")[2]: v for k, v in properties.items()} | settings
            name = get_attribute(style, "parent-style-name")
        return settings


def _create_run_format(settings: dict[str, str]) -> RunFormat:
    visible = {
        name: setting
        for name, setting in settings.items()
        if not _INVISIBLE_PROPERTIES.search(name) and setting not in _DEFAULT_VALUES
    }
    return RunFormat(
        frozenset(visible.items()),
        tuple(map(visible.get, _WHITESPACE_PROPERTIES)),
        "".join(letter for letter, name in _STYLE_PROPERTIES.items() if name in visible),
    )


def set_style_languages(root: Element, langs: LanguagePair) -> Iterator[Element]:
    """Set the target language and direction of `langs` in the styles under `root`.

    Only the default paragraph style and styles that override it change. Yield the modified styles.
    """
    for style in root.iter(f"{_STYLE}default-style", f"{_STYLE}style"):
        is_paragraph_style = get_attribute(style, "family") == "paragraph"
        is_default = is_paragraph_style and get_prefixed_name(style) == "style:default-style"
        if is_default:
            ensure_ordered_child(style, "text-properties", ())
        text_properties = find_child(style, "text-properties")
        if (
            langs.target
            and text_properties is not None
            and _set_language(text_properties, langs.target, is_default)
        ):
            yield style
        if is_paragraph_style and langs.right_to_left_override is not None:
            _set_direction(style, langs)
            yield style


def _set_direction(style: Element, langs: LanguagePair) -> None:
    """Set the writing mode and alignment of `style` for the target direction of `langs`.

    The alignment is explicit, because LibreOffice treats "start" as left.
    """
    is_root_style = not get_attribute(style, "parent-style-name")
    if is_root_style:
        ensure_ordered_child(style, "paragraph-properties", ("text-properties", "map"))
    if (properties := find_child(style, "paragraph-properties")) is None:
        return
    if is_root_style or get_attribute(properties, "writing-mode").startswith(("lr", "rl", "page")):
        properties.set(
            f"{_STYLE}writing-mode", "rl-tb" if langs.right_to_left_override else "lr-tb"
        )
    default_alignment = "start" if is_root_style and langs.right_to_left_override else ""
    if langs.changes_direction and (
        side := _MIRRORED_ALIGNMENTS.get(properties.get(f"{_FO}text-align", default_alignment))
    ):
        properties.set(f"{_FO}text-align", side)


def _set_language(properties: Element, lang: str, force: bool) -> bool:
    """Set `lang` in the attributes of `properties` for its script: Latin, East Asian or complex.

    Return False, changing nothing, if `properties` declares no language and `force` is false.
    """
    suffix = (
        "-asian"
        if languages.is_east_asian(lang)
        else "-complex"
        if languages.is_complex_script(lang)
        else ""
    )
    namespace = _STYLE if suffix else _FO
    if not force and properties.get(f"{namespace}language{suffix}", "zxx") in ("zxx", "none"):
        return False
    properties.set(f"{namespace}language{suffix}", lang.partition("-")[0])
    properties.set(f"{namespace}country{suffix}", languages.get_region(lang) or "none")
    for stale_attribute in (f"{namespace}script{suffix}", f"{_STYLE}rfc-language-tag{suffix}"):
        properties.attrib.pop(stale_attribute, "")
    return True
