"""Tokenize HTML into tags, character references and text, with their offsets."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from cat_tool.filters.inline_items import InlineItem, ItemRole
from cat_tool.filters.textual.spans import Span

# As in the standard tokenizer, a quote is significant only at the start of a value.
_MARKUP = re.compile(
    r"""<(?P<closing>/)?(?P<name>[A-Za-z][^\s/>]*+)
          (?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+(?P<end>>)?
      | <!--(?:-?>|.*?(?:--!?>|\Z))
      | (?P<code><\?(?:php|=).*?(?:\?>|\Z)|<%.*?(?:%>|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z))
      | <!DOCTYPE[^>\[]*+(?:\[[^\]]*+\]?[^>]*+)?>?
      | <[!?][^>]*+>?""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""", re.A)
_TEXT = re.compile(r"(\s+)|(&#?\w{1,32};?)|[^\s&<>\xa0]+(?: [^\s&<>\xa0]+)*|.", re.ASCII)
_RAW_TEXT_ELEMENTS = {"script", "style", "textarea", "title", "xmp"}


class Attribute(NamedTuple):
    value: str
    span: Span
    quote: str


class Token(NamedTuple):
    kind: str  # text, start, end, empty (self-closing), code, comment, or unfinished
    span: Span
    name: str = ""

    def parse_attributes(self, text: str) -> dict[str, Attribute]:
        attributes: dict[str, Attribute] = {}
        for match in _ATTRIBUTE.finditer(text, self.span.start + 1 + len(self.name), self.span.end):
            if (group := match.lastindex or 1) > 1:
                quote = {2: '"', 3: "'"}.get(group, "")
                attribute = Attribute(match[group], Span(*match.span(group)), quote)
                attributes.setdefault(match[1].lower(), attribute)
        return attributes


def tokenize_html(text: str, span: Span) -> Iterator[Token]:
    position = span.start
    while match := _MARKUP.search(text, position, span.end):
        if match.start() > position:
            yield Token("text", Span(position, match.start()))
        token = _create_token(match)
        yield token
        position = match.end()
        if token.kind == "start" and token.name in _RAW_TEXT_ELEMENTS:
            end_tag = re.compile(rf"</{token.name}[\s/>]", re.IGNORECASE)
            end_match = end_tag.search(text, position, span.end)
            position = end_match.start() if end_match else span.end
            yield Token("text", Span(match.end(), position))
    if position < span.end:
        yield Token("text", Span(position, span.end))


def _create_token(match: re.Match[str]) -> Token:
    span, name = Span(*match.span()), (match["name"] or "").lower()
    if not name:
        return Token("code" if match["code"] else "comment", span)
    if not match["end"]:
        return Token("unfinished", span, name)
    if match["closing"]:
        return Token("end", span, name)
    return Token("empty" if match[0].endswith("/>") else "start", span, name)


def iterate_text_items(text: str, span: Span) -> Iterator[InlineItem[Span]]:
    """Yield the items in `span` of `text`, with character references resolved and whitespace
    collapsed.
    """
    for match in _TEXT.finditer(text, *span):
        decoded_text = " " if match[1] else html.unescape(match[2]) if match[2] else match[0]
        yield InlineItem(
            ItemRole.TEXT if decoded_text else ItemRole.HIDDEN, Span(*match.span()), decoded_text
        )
