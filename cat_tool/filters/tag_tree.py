"""Build a tree of a paragraph's items with the fewest tags that preserve visible formatting."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cat_tool.core.tag_validation import InlineCodeInfo
from cat_tool.filters.inline_items import GENERIC_CODE, InlineItem, ItemRole, RunFormat

MAX_NESTING_DEPTH = 60  # deeper pairs become placeholders
_MAX_GAP_NODE_COUNT = 20  # nodes that one formatting pair may span without its format
_STYLE_NAMES = {"b": "bold", "i": "italic", "u": "underlined"}


@dataclass(slots=True, eq=False)
class Node[P]:
    """A text chunk, a placeholder, or a tag pair with its children."""

    role: ItemRole
    items: list[InlineItem[P]]
    code_info: InlineCodeInfo = GENERIC_CODE
    children: list[Node[P]] = field(default_factory=list)
    closing_items: list[InlineItem[P]] = field(default_factory=list)


def build_tag_tree[P](items: list[InlineItem[P]]) -> Node[P]:
    """Return the root node, which has the paragraph's style and the leading hidden `items`."""
    root = _nest_items(items)
    _add_format_pairs(root)
    return root


def _find_paired_items[P](items: list[InlineItem[P]]) -> set[InlineItem[P]]:
    """Return the opening and closing `items` that are well nested."""
    paired: set[InlineItem[P]] = set()
    open_items: list[InlineItem[P]] = []
    for item in items:
        if item.role is ItemRole.OPEN:
            open_items.append(item)
        elif item.role is ItemRole.CLOSE:
            depths = range(len(open_items) - 1, max(len(open_items) - MAX_NESTING_DEPTH, 0) - 1, -1)
            depth = next(
                (depth for depth in depths if open_items[depth].pair_key == item.pair_key), None
            )
            if depth is None:
                continue
            if all(inner.priority <= open_items[depth].priority for inner in open_items[depth:]):
                if depth < MAX_NESTING_DEPTH:
                    paired.update((open_items[depth], item))
                del open_items[depth + 1 :]
            del open_items[depth]
    return paired


def _nest_items[P](items: list[InlineItem[P]]) -> Node[P]:
    paired = _find_paired_items(items)
    path: list[Node[P]] = [Node(ItemRole.OPEN, [])]
    current_items = path[0].items  # hidden items are appended to the preceding node
    for item in items:
        if item.role is ItemRole.HIDDEN:
            current_items.append(item)
        elif item.role is ItemRole.TEXT:
            path[-1].children.append(Node(ItemRole.TEXT, current_items := [item]))
        elif item not in paired:
            current_items = _add_placeholder(path[-1], [item], item.code_info)
        elif item.role is ItemRole.OPEN:
            path.append(Node(ItemRole.OPEN, current_items := [item], item.code_info))
        else:
            pair = path.pop()
            pair.closing_items.append(item)
            current_items = _add_pair(path[-1], pair)
    return path[0]


def _add_placeholder[P](
    parent: Node[P], items: list[InlineItem[P]], code_info: InlineCodeInfo
) -> list[InlineItem[P]]:
    """Append `items` to `parent` as a placeholder, merged with a preceding placeholder if
    possible.

    A placeholder that separates words is never merged with a placeholder that represents a word.
    Return the item list of the resulting node.
    """
    previous = parent.children[-1] if parent.children else None
    if previous and previous.role is ItemRole.PLACEHOLDER:
        separates_words = previous.code_info.separates_words or code_info.separates_words
        is_word = previous.code_info.represents_word or code_info.represents_word
        if not (separates_words and is_word):
            label = (code_info if _is_zero_width(previous.code_info) else previous.code_info).label
            previous.code_info = InlineCodeInfo(
                label, separates_words=separates_words, represents_word=is_word
            )
            previous.items += items
            return previous.items
    parent.children.append(Node(ItemRole.PLACEHOLDER, items, code_info._replace(style="")))
    return items


def _add_pair[P](parent: Node[P], pair: Node[P]) -> list[InlineItem[P]]:
    """Append `pair` to `parent`, and return the list to which later hidden items are appended.

    Zero-width placeholders at its inner boundaries, and a nested pair that is its only child, are
    merged into `pair`. A pair without text becomes a placeholder.
    """
    children = pair.children
    if all(child.role is ItemRole.PLACEHOLDER for child in children):
        code_info = pair.code_info._replace(
            separates_words=any(child.code_info.separates_words for child in children),
            represents_word=any(child.code_info.represents_word for child in children),
        )
        contents = [item for child in children for item in child.items]
        return _add_placeholder(parent, pair.items + contents + pair.closing_items, code_info)
    if children[0].role is ItemRole.PLACEHOLDER and _is_zero_width(children[0].code_info):
        pair.items += children.pop(0).items
    if children[-1].role is ItemRole.PLACEHOLDER and _is_zero_width(children[-1].code_info):
        pair.closing_items[:0] = children.pop().items
    if len(children) == 1 and (only_child := children[0]).role is ItemRole.OPEN:
        pair.items += only_child.items
        pair.closing_items[:0] = only_child.closing_items
        pair.children = only_child.children
        pair.code_info = _merge_style(pair.code_info, only_child.code_info.style)
    parent.children.append(pair)
    return pair.closing_items


def _is_zero_width(code_info: InlineCodeInfo) -> bool:
    return not code_info.separates_words and not code_info.represents_word


def _merge_style(code_info: InlineCodeInfo, style: str) -> InlineCodeInfo:
    return code_info._replace(style="".join(sorted({*code_info.style, *style})))


def _add_format_pairs[P](parent: Node[P]) -> None:
    """Wrap the children of `parent` that differ from its base format in tag pairs, in place.

    The base format is the text format with the fewest features. Its style is added to `parent`.
    """
    formats = _resolve_formats(parent.children)
    weights: dict[RunFormat, int] = {}
    for node, run_format in zip(parent.children, formats, strict=True):
        if node.role is ItemRole.OPEN:
            _add_format_pairs(node)
        elif run_format is not None:
            weights[run_format] = weights.get(run_format, 0) + len(node.items[0].text.strip())
    base_format = max(
        weights,
        key=lambda candidate: (
            weights[candidate] > 0,
            -_count_format_features(candidate),
            weights[candidate],
        ),
        default=RunFormat(),
    )
    parent.children = _wrap_nodes(parent.children, formats, base_format, allow_nesting=True)
    if base_format.style:
        parent.code_info = _merge_style(parent.code_info, base_format.style)


def _wrap_nodes[P](
    nodes: list[Node[P]],
    formats: list[RunFormat | None],
    base_format: RunFormat,
    *,
    allow_nesting: bool,
) -> list[Node[P]]:
    result_nodes: list[Node[P]] = []
    start = 0
    while start < len(nodes):
        node, run_format, end = nodes[start], formats[start], start + 1
        if run_format is not None and run_format != base_format:
            end = _find_format_end(nodes, formats, start, base_format, allow_nesting=allow_nesting)
            label = (
                run_format.label
                or " ".join(map(_STYLE_NAMES.__getitem__, run_format.style))
                or "format"
            )
            children = _wrap_nodes(
                nodes[start:end], formats[start:end], run_format, allow_nesting=False
            )
            result_nodes.append(
                Node(ItemRole.OPEN, [], InlineCodeInfo(label, run_format.style), children)
            )
        elif run_format is not None and result_nodes and result_nodes[-1].role is ItemRole.TEXT:
            result_nodes[-1].items += node.items
        else:
            result_nodes.append(node)
        start = end
    return result_nodes


def _find_format_end[P](
    nodes: list[Node[P]],
    formats: list[RunFormat | None],
    start: int,
    base_format: RunFormat,
    *,
    allow_nesting: bool,
) -> int:
    """Return the exclusive end index of the range of `nodes` with the format `formats[start]`.

    The range may include placeholders and, if `allow_nesting`, nodes whose style is a superset.
    """
    run_format = formats[start] or base_format
    end = index = start + 1
    while index < min(len(nodes), end + _MAX_GAP_NODE_COUNT) and formats[index] != base_format:
        style = (formats[index] or nodes[index].code_info).style
        if formats[index] == run_format:
            end = index + 1
        elif nodes[index].role is not ItemRole.PLACEHOLDER and not (
            allow_nesting and {*style} >= {*run_format.style}
        ):
            break
        index += 1
    return end


def _count_format_features(run_format: RunFormat) -> int:
    return len(run_format.style) + bool(run_format.label)


def _resolve_formats[P](nodes: list[Node[P]]) -> list[RunFormat | None]:
    """Return the format of each of `nodes`, or None for a node that is not text.

    Whitespace inherits the format of adjacent text if both formats render it identically.
    """
    formats = [node.items[0].run_format if node.role is ItemRole.TEXT else None for node in nodes]
    blank_flags = [node.role is ItemRole.TEXT and node.items[0].text.isspace() for node in nodes]
    if not any(blank_flags):
        return formats
    text_formats = [
        None if is_blank else run_format
        for run_format, is_blank in zip(formats, blank_flags, strict=True)
    ]
    before = list(_forward_fill_formats(text_formats))
    after = list(_forward_fill_formats(text_formats[::-1]))[::-1]
    for index, original_format in enumerate(formats):
        if original_format and blank_flags[index]:
            candidates = [
                neighbor
                for neighbor in (before[index], after[index])
                if neighbor
                and neighbor.whitespace_properties == original_format.whitespace_properties
            ]
            formats[index] = min(
                candidates,
                key=lambda run_format: (
                    _count_format_features(run_format),
                    run_format != original_format,
                ),
                default=original_format,
            )
    return formats


def _forward_fill_formats(formats: list[RunFormat | None]) -> Iterator[RunFormat | None]:
    last_format = None
    for run_format in formats:
        last_format = run_format or last_format
        yield last_format
