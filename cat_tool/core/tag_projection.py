"""Projects the source's tags onto a plain translation through the word alignment."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cat_engine.drafts import AlignmentPoint, Span
from cat_tool.core.span_estimation import SpanEstimator, expand_spans
from cat_tool.core.tag_validation import get_tag_error_messages
from cat_tool.core.tagged import (
    Piece,
    Tag,
    TagKind,
    escape_text,
    extract_tags,
    parse_tagged_text,
    serialize_tagged_text,
)

_PositionedTag = tuple[int, Tag]  # the offset is in the plain target


@dataclass
class _TagNode:
    """A placeholder, or a tag pair with its children. The span is in the plain source."""

    opening_tag: Tag
    start: int
    end: int
    closing_tag: Tag | None = None
    children: list[_TagNode] = field(default_factory=list)
    min_word_count: int = 0  # in the target, so that no nested pair with text becomes empty


def project_tags(source: str, target: str, alignment: Sequence[AlignmentPoint]) -> str:
    """Return the plain `target` as tagged text with the tags and nesting of `source`."""
    if not extract_tags(source):
        return escape_text(target)
    return _insert_tags(target, _compute_tag_positions(source, target, alignment))


def repair_tags(source: str, target: str, alignment: Sequence[AlignmentPoint]) -> str:
    """Return the tagged `target` with the tags of `source`.

    Placeholders and non-empty pairs of `target` retain their positions where possible; the other
    tags are projected through `alignment`.
    """
    text, pending_nodes = _parse_tag_tree(target)
    fixed_spans: dict[Tag, Span] = {}
    while pending_nodes:
        node = pending_nodes.pop()
        pending_nodes += node.children
        if node.min_word_count or node.opening_tag.kind is TagKind.PLACEHOLDER:
            fixed_spans[node.opening_tag] = node.start, node.end
    return _insert_tags(text, _compute_tag_positions(source, text, alignment, fixed_spans))


def project_remaining_tags(
    source: str, prefix: str, target: str, alignment: Sequence[AlignmentPoint]
) -> str:
    """Return the tagged `prefix`, followed by the remainder of the plain `target`.

    The tags of `source` that `prefix` lacks are projected onto the remainder through `alignment`.
    """
    prefix_pieces = parse_tagged_text(prefix)
    prefix_length = sum(len(piece) for piece in prefix_pieces if isinstance(piece, str))
    tag_counts = Counter(piece for piece in prefix_pieces if isinstance(piece, Tag))
    missing_tags = []
    for offset, tag in (
        _compute_tag_positions(source, target, alignment) if extract_tags(source) else ()
    ):
        tag_counts[tag] -= 1
        if tag_counts[tag] < 0:
            missing_tags.append((max(offset - prefix_length, 0), tag))
    completion = prefix + _insert_tags(target[prefix_length:], missing_tags)
    # If the user typed the tags in an incompatible order, add none.
    return (
        prefix + escape_text(target[prefix_length:])
        if get_tag_error_messages(source, completion)
        else completion
    )


def _insert_tags(text: str, positioned_tags: Sequence[_PositionedTag]) -> str:
    pieces: list[Piece] = []
    previous_offset = 0
    for offset, tag in positioned_tags:
        pieces += text[previous_offset:offset], tag
        previous_offset = offset
    return serialize_tagged_text([*pieces, text[previous_offset:]])


def _compute_tag_positions(
    source: str,
    target: str,
    alignment: Sequence[AlignmentPoint],
    fixed_spans: Mapping[Tag, Span] | None = None,
) -> list[_PositionedTag]:
    text, nodes = _parse_tag_tree(source)
    projector = _SpanProjector(text, target, alignment, fixed_spans or {})
    positioned_tags: list[_PositionedTag] = []
    # An explicit stack, because tags may nest deeper than the recursion limit.
    stack = [projector.assign_spans(nodes, (0, len(text)), (0, len(target)))]
    closing_tags: list[_PositionedTag] = []
    while stack:
        if (next_child := next(stack[-1], None)) is None:
            stack.pop()
            positioned_tags += closing_tags[-1:]
            del closing_tags[-1:]
            continue
        node, span = next_child
        positioned_tags.append((span[0], node.opening_tag))
        if node.closing_tag:
            closing_tags.append((span[1], node.closing_tag))
            stack.append(projector.assign_spans(node.children, (node.start, node.end), span))
    return positioned_tags


def _parse_tag_tree(source: str) -> tuple[str, list[_TagNode]]:
    """Return the plain text and tag tree of `source`. An unpaired tag is a placeholder."""
    runs: list[str] = []
    offset = text_end = 0  # `text_end` is the end of the last run that is not blank
    nodes: list[_TagNode] = []
    open_indexes: list[int] = []  # into `nodes`
    for piece in parse_tagged_text(source):
        if isinstance(piece, str):
            runs.append(piece)
            offset += len(piece)
            text_end = text_end if piece.isspace() else offset
        elif open_indexes and piece == Tag(
            nodes[open_indexes[-1]].opening_tag.number, TagKind.CLOSE
        ):
            index = open_indexes.pop()
            pair = nodes[index]
            pair.end, pair.closing_tag, pair.children = offset, piece, nodes[index + 1 :]
            del nodes[index + 1 :]
            child_word_count = sum(node.min_word_count for node in pair.children)
            pair.min_word_count = child_word_count or int(text_end > pair.start)
        else:
            if piece.kind is TagKind.OPEN:
                open_indexes.append(len(nodes))
            nodes.append(_TagNode(piece, offset, offset))
    return "".join(runs), nodes


class _SpanProjector:
    """Maps spans of the plain source to spans of the plain target."""

    def __init__(
        self,
        source: str,
        target: str,
        alignment: Sequence[AlignmentPoint],
        fixed_spans: Mapping[Tag, Span],
    ) -> None:
        self._source, self._target, self._alignment = source, target, alignment
        self._fixed_spans = fixed_spans
        self._estimator = SpanEstimator(source, target, alignment)

    def assign_spans(
        self, nodes: list[_TagNode], parent_span: Span, bounds: Span
    ) -> Iterator[tuple[_TagNode, Span]]:
        """Pair each of `nodes` with a disjoint target span within `bounds`, in ascending offset
        order.
        """
        preferred_spans = [self._find_preferred_span(node, parent_span, bounds) for node in nodes]
        order = list(range(len(nodes)))
        if all(node.closing_tag or node.opening_tag.kind is TagKind.PLACEHOLDER for node in nodes):
            order.sort(
                key=lambda i: (preferred_spans[i][0], preferred_spans[i][1] > preferred_spans[i][0])
            )
        min_offset, spans = bounds[0], []
        for i in order:
            start, end = (min(max(offset, min_offset), bounds[1]) for offset in preferred_spans[i])
            if start > preferred_spans[i][0]:
                start = end - len(self._target[start:end].lstrip())
            spans.append((start, end))
            min_offset = end
        min_word_counts = [nodes[i].min_word_count for i in order]
        widened = expand_spans(self._target, bounds, spans, min_word_counts)
        return zip((nodes[i] for i in order), widened, strict=True)

    def _find_preferred_span(self, node: _TagNode, parent_span: Span, bounds: Span) -> Span:
        span = self._fixed_spans.get(node.opening_tag)
        if span and bounds[0] <= span[0] and span[1] <= bounds[1]:
            return span
        is_first = not self._source[parent_span[0] : node.start].strip()
        is_last = not self._source[node.end : parent_span[1]].strip()
        if not self._source[node.start : node.end].strip():
            if is_first or is_last:
                offset = bounds[0] if is_first else bounds[1]
            else:
                offset = self._project_offset(node.start)
            return offset, offset + self._get_whitespace_length(node, offset)
        if is_first and is_last:
            return bounds
        source_span = node.start, node.end
        span = self._estimator.find_verbatim_span(source_span, bounds)
        if span := span or self._find_aligned_span(node, bounds):
            return span
        start = bounds[0] if is_first else self._project_offset(node.start)
        end = bounds[1] if is_last else self._project_offset(node.end)
        default_span = start, max(start, end)
        return self._estimator.estimate_span(source_span, bounds, default_span)

    def _get_whitespace_length(self, node: _TagNode, offset: int) -> int:
        """Return 1 if the whitespace-only `node` has nonzero length and the target has
        whitespace at `offset`; otherwise return 0.
        """
        return int(node.end > node.start and self._target[offset : offset + 1].isspace())

    def _find_aligned_span(self, node: _TagNode, bounds: Span) -> Span | None:
        """Return the target span within `bounds` with the most words aligned to `node` and the
        fewest words aligned only outside `node`.
        """
        is_aligned_by_word: dict[Span, bool] = {}
        for source, target in self._alignment:
            if bounds[0] <= target[0] and target[1] <= bounds[1]:
                overlaps = source[0] < node.end and source[1] > node.start
                is_aligned_by_word[target] = is_aligned_by_word.get(target, False) or overlaps
        best_span, best_gain, start, gain = None, 0, 0, 0
        for word in sorted(is_aligned_by_word):
            if gain <= 0:
                start, gain = word[0], 0
            gain += 2 if is_aligned_by_word[word] else -1
            if gain > best_gain:
                best_span, best_gain = (start, word[1]), gain
        return best_span

    def _project_offset(self, offset: int) -> int:
        """Map the source `offset` to a target word boundary: after the whitespace if `offset`
        follows whitespace, otherwise before it.
        """
        if not self._alignment:
            estimate = offset * len(self._target) // len(self._source)
            left = right = self._target.rfind(" ", 0, estimate + 1) + 1 or estimate
            left -= self._target[left - 1 : left] == " "
        else:
            left, right = self._find_min_crossing_gap(offset)
        return right if self._source[offset - 1 : offset].isspace() else left

    def _find_min_crossing_gap(self, offset: int) -> Span:
        """Return the span between two target words that corresponds to the source `offset`.

        This is the word boundary that the fewest alignment points cross.
        """
        votes: Counter[Span] = Counter()  # positive for words that belong before the tag
        for source, target in self._alignment:
            votes[target] += 1 if source[0] < offset else -1
        words = [(0, 0), *sorted(votes), (len(self._target), len(self._target))]
        best_gap, best_gain, gain = (0, 0), -1, 0
        for left_word, right_word in pairwise(words):
            gain += votes[left_word]
            if gain > best_gain:
                # Unaligned words, mostly articles and prepositions, attach to the next word.
                gap_text = self._target[left_word[1] : right_word[0]]
                space_count = len(gap_text) - len(gap_text.lstrip())
                best_gap, best_gain = (left_word[1], left_word[1] + space_count), gain
        return best_gap
