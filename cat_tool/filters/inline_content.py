"""Convert a paragraph's items to minimally tagged text, and a target back to items.

A parser lists a paragraph's content as `InlineItem`s. Each tag represents a list of items, and
each text chunk represents the runs that store its text. The parser receives the same items in
target order, with their new text.
"""

from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import NamedTuple

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.core.tagged import Piece, Tag, TagKind, parse_tagged_text, serialize_tagged_text
from cat_tool.filters.inline_items import InlineItem, ItemRole, TargetItem
from cat_tool.filters.tag_tree import Node, build_tag_tree


class _TextChunk[P](NamedTuple):
    items: list[InlineItem[P]]
    pair_number: int  # the innermost enclosing tag pair, or 0


class InlineContent[P]:
    """The tagged `source` of a paragraph, and the mapping from its tags to items."""

    def __init__(self, items: list[InlineItem[P]]) -> None:
        self.tags: dict[int, InlineCodeInfo] = {}
        self._items_by_tag: dict[Tag, list[InlineItem[P]]] = {}
        self._chunks_by_previous_tag: dict[Tag | None, _TextChunk[P]] = {}
        self._first_chunks_by_pair: dict[int, _TextChunk[P]] = {}
        root = build_tag_tree(items)
        self.style = root.code_info.style
        self._leading_items = root.items
        self._pieces: list[Piece] = []
        self._number_nodes(root.children, 0)
        self.source = serialize_tagged_text(self._pieces)

    def map_target(self, target: str) -> list[TargetItem[P]]:
        """Return the items in the order of `target`, each with its new text."""
        target_items: list[TargetItem[P]] = [(item, "") for item in self._leading_items]
        unused_chunks = dict(self._chunks_by_previous_tag)
        open_pairs = [0]
        previous_tag: Tag | None = None
        for piece in parse_tagged_text(target):
            if isinstance(piece, Tag):
                target_items += [(item, item.text) for item in self._items_by_tag.get(piece, ())]
                if piece.kind is TagKind.OPEN:
                    open_pairs.append(piece.number)
                elif piece.kind is TagKind.CLOSE:
                    open_pairs.pop()
                previous_tag = piece
            elif (
                previous_tag in unused_chunks
                and unused_chunks[previous_tag].pair_number == open_pairs[-1]
            ):
                target_items += _distribute_text(piece, unused_chunks.pop(previous_tag).items)
            else:
                target_items.append((self._select_template_item(open_pairs), piece))
        for chunk in unused_chunks.values():
            target_items += [(item, "") for item in chunk.items if item.role is ItemRole.HIDDEN]
        return target_items

    def _number_nodes(self, nodes: list[Node[P]], pair_number: int) -> None:
        for node in nodes:
            if node.role is ItemRole.TEXT:
                previous_tag = self._pieces[-1] if self._pieces else None
                assert not isinstance(previous_tag, str)
                self._chunks_by_previous_tag[previous_tag] = chunk = _TextChunk(
                    node.items, pair_number
                )
                self._first_chunks_by_pair.setdefault(pair_number, chunk)
                self._pieces.append("".join([item.text for item in node.items]))
                continue
            number = len(self.tags) + 1
            self.tags[number] = node.code_info
            if node.role is ItemRole.PLACEHOLDER:
                self._add_tag(Tag(number, TagKind.PLACEHOLDER), node.items)
            else:
                self._add_tag(Tag(number, TagKind.OPEN), node.items)
                self._number_nodes(node.children, number)
                self._add_tag(Tag(number, TagKind.CLOSE), node.closing_items)

    def _add_tag(self, tag: Tag, items: list[InlineItem[P]]) -> None:
        self._items_by_tag[tag] = items
        self._pieces.append(tag)

    def _select_template_item(self, open_pairs: list[int]) -> InlineItem[P]:
        """Return the item whose formatting applies to new text inside `open_pairs`."""
        chunks = self._first_chunks_by_pair
        pair_number = next(
            (pair_number for pair_number in reversed(open_pairs) if pair_number in chunks),
            next(iter(chunks)),
        )
        return _find_longest_item(chunks[pair_number].items)


def _find_longest_item[P](items: list[InlineItem[P]]) -> InlineItem[P]:
    return max(items, key=lambda item: (len(item.text.strip()), len(item.text)))


def _distribute_text[P](text: str, items: list[InlineItem[P]]) -> list[TargetItem[P]]:
    """Return the runs `items`, each with its part of `text`; omit runs that become empty.

    A case-only change preserves the run boundaries. Otherwise the longest run receives the text.
    """
    if len(items) == 1:
        return [(items[0], text)]
    if "".join([item.text for item in items]).upper() == text.upper():
        ends = [0, *accumulate(len(character.upper()) for character in text)]
        boundaries = [
            bisect_left(ends, end) for end in accumulate(len(i.text.upper()) for i in items)
        ]
        parts = [text[start:end] for start, end in pairwise([0, *boundaries])]
        return [(i, part) for i, part in zip(items, parts, strict=True) if part or not i.text]
    template_item = _find_longest_item(items)
    first, *_, last = [item for item in items if item.text] * 2
    texts: dict[InlineItem[P], str] = {}
    if first is not template_item and first.text.isspace() and text.startswith(first.text):
        texts[first], text = first.text, text.removeprefix(first.text)
    if last is not template_item and last.text.isspace() and text.endswith(last.text):
        texts[last], text = last.text, text.removesuffix(last.text)
    texts[template_item] = text
    return [(item, texts.get(item, "")) for item in items if texts.get(item) or not item.text]
