"""Parse the inline content of one Markdown block into items."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.token import Token

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import LINE_BREAK, InlineItem, ItemRole
from cat_tool.filters.textual import html_blocks, html_tokens, spans
from cat_tool.filters.textual.markdown_parser import References
from cat_tool.filters.textual.markdown_rendering import EMPHASES, render_block
from cat_tool.filters.textual.spans import Span, TextBlock

_TITLE = re.compile(r"""(?<=\s)(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')\s*\)?\s*\Z""")
# A literal delimiter is a separate item, so that it is exported without an added escape.
_DELIMITER_OR_TEXT = re.compile(r"[^\\`*_\[\]<&~|]+|.")
_LINE_START_SYNTAX = re.compile(r"\[\^[^\s\]]+\]:|:::|\{[%:]|\||\$\$")
_LINK = InlineCodeInfo("link", "u")
_IMAGE = InlineCodeInfo("image")


def extract_title_blocks(text: str, link: Span) -> list[TextBlock]:
    """Return the block of the quoted title, if any, that ends the link or link definition at the
    span `link` of `text`.
    """
    match = _TITLE.search(text, *link)
    if match is None or "\n" in match[0].strip():
        return []
    group = match.lastindex or 0
    item = InlineItem(
        ItemRole.TEXT, Span(*match.span(group)), re.sub(r"\\(\W)", r"\1", match[group])
    )
    special_characters = rf"[{match[0][0]}\\]"
    render = spans.create_escaping_renderer(
        lambda title: re.sub(special_characters, r"\\\g<0>", title).replace("\n", " ")
    )
    return [TextBlock([item], render, "link title")]


class InlineParser:
    def __init__(self, text: str, markdown: MarkdownIt, references: References) -> None:
        self._text = text
        self._markdown = markdown
        self._references = references
        self._offsets: Sequence[int] = ()
        self._nested_blocks: list[TextBlock] = []
        self._html_tags: list[html_tokens.Token] = []

    def extract_blocks(
        self, content: str, offsets: Sequence[int], opening_token: Token
    ) -> list[TextBlock]:
        """Return the text block of `content`, followed by those of its titles and attributes."""
        self._offsets, self._nested_blocks, self._html_tags = offsets, [], []
        tokens = self._markdown.inline.parse(content, self._markdown, self._references, [])
        items = list(self._merge_untranslatable_items(list(self._iterate_items(tokens, 0))))
        element_name = opening_token.tag
        is_setext_heading = opening_token.markup in ("=", "-")
        at_line_start = element_name == "p" or is_setext_heading
        render = partial(render_block, element_name, at_line_start=at_line_start)
        return [spans.create_element_block(items, render, element_name), *self._nested_blocks]

    def _merge_untranslatable_items(
        self, items: list[InlineItem[Span]]
    ) -> Iterator[InlineItem[Span]]:
        """Yield `items` with each HTML formula and `translate="no"` element merged into one
        item.
        """
        merged = html_blocks.merge_untranslatable_tokens(self._text, self._html_tags)
        codes = {tag.span.start: tag for tag in merged if tag.kind == "code"}
        position = 0
        for item in items:
            if item.location.start >= position:
                code = codes.get(item.location.start)
                merged_item = html_blocks.create_tag_item(self._text, code) if code else item
                position = merged_item.location.end
                yield merged_item

    def _map_span(self, start: int, end: int) -> Span:
        return Span(self._offsets[start], self._offsets[end])

    def _iterate_items(self, tokens: list[Token], base_offset: int) -> Iterator[InlineItem[Span]]:
        position = label_start = base_offset
        previous_type = ""
        for token in _merge_autolinks(tokens):
            length = len(token.content if token.type == "text" else token.markup)
            end = base_offset + token.meta["end"] if "end" in token.meta else position + length
            if token.type == "text":
                for match in _DELIMITER_OR_TEXT.finditer(token.content):
                    span = self._map_span(position + match.start(), position + match.end())
                    yield InlineItem(ItemRole.TEXT, span, match[0])
            elif token.type == "link_open":
                label_start = end = position + 1
                yield InlineItem(
                    ItemRole.OPEN, self._map_span(position, end), code_info=_LINK, pair_key="link"
                )
            elif token.type == "link_close":
                yield self._create_link_end("link", label_start, position, end)
            elif token.type == "image":
                label = position + len("![")
                yield InlineItem(
                    ItemRole.OPEN,
                    self._map_span(position, label),
                    code_info=_IMAGE,
                    pair_key="image",
                )
                yield from self._iterate_items(token.children or [], label)
                yield self._create_link_end("image", label, label + len(token.content), end)
            else:
                yield self._create_item(token, self._map_span(position, end), previous_type)
            position, previous_type = end, token.type

    def _create_link_end(
        self, kind: str, label_start: int, start: int, end: int
    ) -> InlineItem[Span]:
        """Return the closing item of a link, which spans the offsets `start` to `end`.

        For a shortcut reference link, the item's label is the explicit form `][reference]`.
        """
        span = self._map_span(start, end)
        self._nested_blocks += extract_title_blocks(self._text, span)
        if self._text[slice(*span)] not in ("]", "][]"):
            return InlineItem(ItemRole.CLOSE, span, pair_key=kind)
        label = " ".join(self._text[slice(*self._map_span(label_start, start))].split())
        return InlineItem(
            ItemRole.CLOSE, span, code_info=InlineCodeInfo(f"][{label}]"), pair_key=kind
        )

    def _create_item(self, token: Token, span: Span, previous_type: str) -> InlineItem[Span]:
        if token.type == "text_special":
            return InlineItem(ItemRole.TEXT, span, token.content)
        if token.type == "softbreak":
            if previous_type != "extension" and not _LINE_START_SYNTAX.match(self._text, span.end):
                return InlineItem(ItemRole.TEXT, span, " ")
            return InlineItem(ItemRole.PLACEHOLDER, span, code_info=LINE_BREAK)
        if token.type == "hardbreak":
            return InlineItem(ItemRole.PLACEHOLDER, span, code_info=LINE_BREAK)
        if token.tag in EMPHASES:
            role = ItemRole.OPEN if token.nesting > 0 else ItemRole.CLOSE
            return InlineItem(role, span, code_info=EMPHASES[token.tag], pair_key=token.markup)
        if token.type == "html_inline":
            tag = next(html_tokens.tokenize_html(self._text, span))._replace(span=span)
            self._html_tags.append(tag)
            self._nested_blocks += html_blocks.extract_attribute_blocks(self._text, tag)
            return html_blocks.create_tag_item(self._text, tag)
        raw_text = self._text[slice(*span)]
        is_word = token.type != "extension" or raw_text.startswith("$")
        return InlineItem(
            ItemRole.PLACEHOLDER,
            span,
            code_info=InlineCodeInfo(raw_text[:80], represents_word=is_word),
        )


def _merge_autolinks(tokens: list[Token]) -> list[Token]:
    """Return `tokens` with each autolink merged into one untranslatable token."""
    merged_tokens: list[Token] = []
    for token in tokens:
        if token.type == "link_close" and token.markup == "autolink":
            merged_tokens[-2:] = [Token("autolink", "", 0, meta=token.meta)]
        else:
            merged_tokens.append(token)
    return merged_tokens
