"""Extract the translatable text of HTML block elements and attributes."""

import html
import re
from functools import partial

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import LINE_BREAK, InlineItem, ItemRole, has_words
from cat_tool.filters.textual import spans
from cat_tool.filters.textual.html_tokens import Attribute, Token, iterate_text_items, tokenize_html
from cat_tool.filters.textual.spans import Span, TargetPart, TextBlock

_BLOCK_ELEMENTS = frozenset(
    """address article aside base blockquote body button caption center col colgroup datalist dd
    desc details dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2
    h3 h4 h5 h6 head header hgroup hr html iframe legend li link listing main marquee menu meta nav
    noframes noscript ol optgroup option p pre search section select summary table tbody td
    template text textarea tfoot th thead title tr ul xmp""".split()  # noqa: SIM905
)
_VOID_ELEMENTS = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "param",
}
_VOID_ELEMENTS |= {"frame", "source", "track", "wbr"}
_NON_TEXT_ELEMENTS = {"math", "script", "style", "xml"}
_PREFORMATTED = {"listing", "pre", "textarea", "xmp"}
_STYLES = {"b": "b", "strong": "b", "cite": "i", "em": "i", "i": "i", "u": "u"}
_TRANSLATABLE_ATTRIBUTES = ("abbr", "alt", "aria-label", "label", "placeholder", "summary", "title")
_CAPTIONED_INPUTS = {"button", "reset", "search", "submit", "text"}
_TRANSLATABLE_METADATA = re.compile(
    r"(.*[:.])?(description|keywords|title|image:alt)", re.IGNORECASE
)
_UNKNOWN_ENTITY = re.compile(r"&\w+;")


def extract_blocks(text: str, span: Span) -> list[TextBlock]:
    collector = _BlockCollector(text)
    for token in merge_untranslatable_tokens(text, list(tokenize_html(text, span))):
        collector.add_token(token)
    collector.end_block()
    return sorted(collector.blocks, key=lambda block: block.items[0].location.start)


def merge_untranslatable_tokens(text: str, tokens: list[Token]) -> list[Token]:
    """Return `tokens` with each script, formula and `translate="no"` element of `text` merged
    into one code token.
    """
    end_indices = _match_end_tokens(tokens)
    merged_tokens: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token.kind == "start" and _is_untranslatable(text, token):
            index = end_indices.get(index, index)
            token = Token("code", Span(token.span.start, tokens[index].span.end), token.name)
        merged_tokens.append(token)
        index += 1
    return merged_tokens


def _match_end_tokens(tokens: list[Token]) -> dict[int, int]:
    """Map the index of each start token in `tokens` to the index of its element's last token, if
    one exists.
    """
    end_indices: dict[int, int] = {}
    open_indices: dict[str, list[int]] = {}
    for index, token in enumerate(tokens):
        if token.kind == "start":
            open_indices.setdefault(token.name, []).append(index)
            if token.name in ("script", "style") and index + 1 < len(tokens):
                end_indices[index] = index + 1
        elif token.kind == "end" and open_indices.get(token.name):
            end_indices[open_indices[token.name].pop()] = index
    return end_indices


def _is_untranslatable(text: str, token: Token) -> bool:
    if token.name in _NON_TEXT_ELEMENTS:
        return True
    # On `html` and `body`, the attribute only disables browser machine translation.
    if token.name in ("html", "body") or "translate" not in text[slice(*token.span)].lower():
        return False
    values = {
        name: attribute.value.lower() for name, attribute in token.parse_attributes(text).items()
    }
    return values.get("translate") == "no" or "notranslate" in values.get("class", "").split()


def create_tag_item(text: str, token: Token) -> InlineItem[Span]:
    if token.kind == "comment" or token.name in ("script", "style", "wbr"):
        return InlineItem(ItemRole.HIDDEN, token.span)
    if token.name == "br":
        return InlineItem(ItemRole.PLACEHOLDER, token.span, code_info=LINE_BREAK)
    label = " ".join(text[token.span.start : min(token.span.end, token.span.start + 80)].split())
    code_info = InlineCodeInfo(
        label, _STYLES.get(token.name, ""), represents_word=token.kind == "code"
    )
    role = {"start": ItemRole.OPEN, "end": ItemRole.CLOSE}.get(token.kind, ItemRole.PLACEHOLDER)
    role = ItemRole.PLACEHOLDER if token.name in _VOID_ELEMENTS else role
    return InlineItem(role, token.span, code_info=code_info, pair_key=token.name)


def extract_attribute_blocks(text: str, token: Token) -> list[TextBlock]:
    if token.kind not in ("start", "empty") or not (attributes := token.parse_attributes(text)):
        return []
    values = {name: attribute.value.lower() for name, attribute in attributes.items()}
    names = [*_TRANSLATABLE_ATTRIBUTES]
    if token.name == "input" and values.get("type", "text") in _CAPTIONED_INPUTS:
        names.append("value")
    metadata_name = values.get("name") or values.get("property") or ""
    if token.name == "meta" and _TRANSLATABLE_METADATA.fullmatch(metadata_name):
        names.append("content")
    return [
        TextBlock(items, partial(_render_attribute, attribute), f"{token.name} {name}")
        for name, attribute in attributes.items()
        if name in names
        and not re.search(r"<[?%]", attribute.value)
        and has_words(items := list(iterate_text_items(text, attribute.span)))
    ]


class _BlockCollector:
    """Accumulates tokens into a text block until a block element starts or ends."""

    def __init__(self, text: str) -> None:
        self.blocks: list[TextBlock] = []
        self._text = text
        self._items: list[InlineItem[Span]] = []
        self._element_name = ""
        self._preformatted_depth = 0
        self._is_after_space = True

    def add_token(self, token: Token) -> None:
        self.blocks += extract_attribute_blocks(self._text, token)
        if token.name in _BLOCK_ELEMENTS:
            self.end_block()
            self._element_name = token.name if token.kind == "start" else ""
            if token.name in _PREFORMATTED:
                depth_change = {"start": 1, "end": -1}.get(token.kind, 0)
                self._preformatted_depth = max(self._preformatted_depth + depth_change, 0)
        elif token.kind == "text":
            for item in iterate_text_items(self._text, token.span):
                self._add_text(item)
        else:
            item = create_tag_item(self._text, token)
            self._items.append(item)
            if item.role is ItemRole.PLACEHOLDER:
                self._is_after_space = item.code_info.separates_words

    def end_block(self) -> None:
        if has_words(self._items):
            while self._items[-1].text == " " or self._items[-1].role is ItemRole.HIDDEN:
                self._items.pop()
            line_break = (
                spans.detect_line_ending(self._text) if self._preformatted_depth else "<br/>"
            )
            render = partial(_render_block, line_break)
            self.blocks.append(spans.create_element_block(self._items, render, self._element_name))
        self._items, self._is_after_space = [], True

    def _add_text(self, item: InlineItem[Span]) -> None:
        raw_text = self._text[slice(*item.location)]
        is_space = item.text == " "
        if is_space and self._preformatted_depth and raw_text != " ":
            item = InlineItem(
                ItemRole.PLACEHOLDER,
                item.location,
                code_info=LINE_BREAK._replace(label="white space"),
            )
        elif is_space and self._is_after_space:
            item = InlineItem(ItemRole.HIDDEN, item.location)
        elif item.text == raw_text and _UNKNOWN_ENTITY.fullmatch(raw_text):
            item = InlineItem(
                ItemRole.PLACEHOLDER,
                item.location,
                code_info=InlineCodeInfo(raw_text, represents_word=True),
            )
        self._items.append(item)
        self._is_after_space = is_space


def _escape_part(part: TargetPart) -> str:
    if not part.is_new:
        return part.text
    escaped = html.escape(part.text, quote=False).replace("\xa0", "&#160;")
    was_reference = part.item.location.end - part.item.location.start > len(part.item.text)
    return escaped.encode("ascii", "xmlcharrefreplace").decode() if was_reference else escaped


def _render_block(line_break: str, parts: list[TargetPart]) -> str:
    return "".join(
        _escape_part(part).replace("\n", line_break) if part.is_new else part.text for part in parts
    )


def _render_attribute(attribute: Attribute, parts: list[TargetPart]) -> str:
    value = "".join(map(_escape_part, parts))
    if not attribute.quote and re.fullmatch(r"[\w.-]+", value):
        return value
    quote = attribute.quote or '"'
    value = value.replace(quote, html.escape(quote))
    return value if attribute.quote else quote + value + quote
