"""Convert between the inline codes of XLIFF and TMX and numbered tags.

A code is an element that encloses text (`g`, `pc`, `mrk`, `hi`), the start or end marker of a span
(`bpt`, `ept`, ...), or a placeholder (`ph`, `x`, ...). Markers and placeholders contain native
markup, not translatable text.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from lxml import etree

from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import Piece, Tag, TagKind, extract_tags, serialize_tagged_text
from cat_tool.filters.xml import Element, get_local_name, strip_illegal_characters


class ElementHandling(Enum):
    """How `flatten_content` converts a child element."""

    ENCLOSING = auto()
    OPAQUE = auto()
    UNWRAPPED = auto()  # an annotation: its content is extracted, without a tag
    OMITTED = auto()  # e.g. deleted text


class InlineCode(NamedTuple):
    kind: TagKind
    span_key: Hashable  # equal for the opening and closing code of one span
    match_key: Hashable  # equal for a source code and the corresponding target code
    native_markup: str = ""
    element: Element | None = None  # None if `native_markup` is literal text in the file
    is_enclosing: bool = False


ContentItem = str | InlineCode


class TaggedContent(NamedTuple):
    """A source or target as text and tags, with the inline code of each tag."""

    pieces: list[Piece]
    codes: dict[Tag, InlineCode]


_ENCLOSING_ELEMENTS = frozenset({"g", "pc", "mrk", "hi"})
_TAG_KINDS = dict.fromkeys(("bpt", "bx", "sc", "sm"), TagKind.OPEN) | dict.fromkeys(
    ("ept", "ex", "ec", "em"), TagKind.CLOSE
)


def get_default_handling(element: Element) -> ElementHandling:
    return (
        ElementHandling.ENCLOSING
        if get_local_name(element) in _ENCLOSING_ELEMENTS
        else ElementHandling.OPAQUE
    )


def flatten_content(
    parent: Element, classify_element: Callable[[Element], ElementHandling] = get_default_handling
) -> list[ContentItem]:
    """Return the text and inline codes of `parent` in document order."""
    items: list[ContentItem] = [parent.text] if parent.text else []
    for child in parent:
        match classify_element(child) if get_local_name(child) else ElementHandling.OMITTED:
            case ElementHandling.ENCLOSING:
                opening = InlineCode(
                    TagKind.OPEN, child, _get_match_key(child), "", child, is_enclosing=True
                )
                items += (
                    opening,
                    *flatten_content(child, classify_element),
                    opening._replace(kind=TagKind.CLOSE),
                )
            case ElementHandling.UNWRAPPED:
                items += flatten_content(child, classify_element)
            case ElementHandling.OPAQUE:
                items.append(_create_opaque_code(child))
        if child.tail:
            items.append(child.tail)
    return items


def number_codes(
    source: Sequence[ContentItem], target: Sequence[ContentItem]
) -> tuple[TaggedContent, TaggedContent]:
    """Return `source` and `target` with their inline codes converted to numbered tags.

    Codes that occur only in `target` are numbered after those of `source`.
    """
    source_groups, target_groups = _group_codes(source), _group_codes(target)
    matched_numbers = _match_target_codes(
        [[_get_code(source, index) for index in group] for group in source_groups],
        [[_get_code(target, index) for index in group] for group in target_groups],
    )
    unused_numbers = count(len(source_groups) + 1)
    target_numbers = [
        matched_numbers.get(index) or next(unused_numbers) for index in range(len(target_groups))
    ]
    return (
        _create_tagged_content(source, source_groups, range(1, len(source_groups) + 1)),
        _create_tagged_content(target, target_groups, target_numbers),
    )


def replace_content(
    parent: Element, pieces: Iterable[Piece], codes: Mapping[Tag, InlineCode]
) -> None:
    """Set the content of `parent` to `pieces`, whose tags must be well nested and in `codes`."""
    parent.text = None
    del parent[:]
    open_elements = [parent]
    for piece in pieces:
        if isinstance(piece, str):
            append_text(open_elements[-1], piece)
            continue
        code = codes[piece]
        if code.element is None:
            append_text(open_elements[-1], code.native_markup)
        elif not code.is_enclosing:
            copy = deepcopy(code.element)
            copy.tail = None
            open_elements[-1].append(copy)
        elif piece.kind is TagKind.OPEN:
            container = etree.SubElement(
                open_elements[-1], code.element.tag, dict(code.element.attrib)
            )
            open_elements.append(container)
        else:
            open_elements.pop()


def is_well_nested(tagged_text: str) -> bool:
    """Return whether the tags of `tagged_text` are unique, and its pairs complete and well
    nested.
    """
    kinds = {tag.number: tag.kind for tag in extract_tags(tagged_text)}
    paired_kinds = TagKind.OPEN, TagKind.CLOSE
    expected_tags = (
        Tag(tag_number, kind)
        for tag_number, last_kind in kinds.items()
        for kind in ((last_kind,) if last_kind is TagKind.PLACEHOLDER else paired_kinds)
    )
    return not get_tag_error_messages(serialize_tagged_text(expected_tags), tagged_text)


def append_text(parent: Element, text: str) -> None:
    last_child = next(reversed(parent), None)
    if last_child is None:
        parent.text = (parent.text or "") + strip_illegal_characters(text)
    else:
        last_child.tail = (last_child.tail or "") + strip_illegal_characters(text)


def _create_opaque_code(element: Element) -> InlineCode:
    name = get_local_name(element)
    span_key = next(filter(None, map(element.get, ("rid", "startRef", "i", "id"))), "")
    native_markup = "".join(element.itertext())
    return InlineCode(
        _TAG_KINDS.get(name, TagKind.PLACEHOLDER),
        span_key,
        _get_match_key(element),
        native_markup,
        element,
    )


def _get_match_key(element: Element) -> Hashable:
    names = ("x", "id", "mid", "startRef", "hex", "i")
    return get_local_name(element), next(filter(None, map(element.get, names)), "")


def _get_code(items: Sequence[ContentItem], index: int) -> InlineCode:
    code = items[index]
    assert isinstance(code, InlineCode)
    return code


def _group_codes(items: Sequence[ContentItem]) -> list[list[int]]:
    """Return the indices in `items` of each tag's codes: two for a pair, one for a placeholder.

    The codes of a span that is not well nested become separate placeholders.
    """
    groups: list[list[int]] = []
    unclosed: list[tuple[Hashable, list[int]]] = []
    # Per enclosing element, the indices of its spans in `unclosed`; none may end outside it.
    scopes: list[dict[Hashable, int]] = [{}]
    for index, item in enumerate(items):
        if isinstance(item, str):
            continue
        if item.kind is TagKind.CLOSE:
            if item.is_enclosing:
                scopes.pop()
            depth = scopes[-1].pop(item.span_key, len(unclosed))
            if depth < len(unclosed) and unclosed[depth][0] == item.span_key:
                unclosed[depth][1].append(index)
                del unclosed[depth:]
                continue
        groups.append([index])
        if item.kind is TagKind.OPEN:
            scopes[-1][item.span_key] = len(unclosed)
            unclosed.append((item.span_key, groups[-1]))
            if item.is_enclosing:
                scopes.append({})
    return groups


def _match_target_codes(
    source: list[list[InlineCode]], target: list[list[InlineCode]]
) -> dict[int, int]:
    """Map the index of each group in `target` to the tag number of its group in `source`.

    Native markup takes precedence over ids, because some tools number source and target codes
    independently.
    """
    key_functions: list[Callable[[InlineCode], Hashable]] = [
        lambda code: (code.match_key, code.native_markup),
        lambda code: code.native_markup or code.match_key,
        lambda code: code.match_key,
    ]
    matched_numbers: dict[int, int] = {}
    for get_key in key_functions:
        used_numbers = set(matched_numbers.values())
        candidates: dict[Hashable, deque[int]] = defaultdict(deque)
        for tag_number, codes in enumerate(source, 1):
            if tag_number not in used_numbers:
                candidates[len(codes), get_key(codes[0])].append(tag_number)
        for index, codes in enumerate(target):
            if index not in matched_numbers and (
                numbers := candidates.get((len(codes), get_key(codes[0])))
            ):
                matched_numbers[index] = numbers.popleft()
    return matched_numbers


def _create_tagged_content(
    items: Sequence[ContentItem], groups: list[list[int]], numbers: Iterable[int]
) -> TaggedContent:
    tags: dict[int, Tag] = {}
    for group, tag_number in zip(groups, numbers, strict=True):
        kinds = [TagKind.PLACEHOLDER] if len(group) == 1 else [TagKind.OPEN, TagKind.CLOSE]
        tags.update(
            (index, Tag(tag_number, kind)) for index, kind in zip(group, kinds, strict=True)
        )
    return TaggedContent(
        [item if isinstance(item, str) else tags[index] for index, item in enumerate(items)],
        {tag: _get_code(items, index) for index, tag in sorted(tags.items())},
    )
