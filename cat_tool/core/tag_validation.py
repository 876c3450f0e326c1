"""Validation of a target's tags against its source, and display text for tagged text."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from cat_tool.core.messages import tr
from cat_tool.core.tagged import Piece, Tag, TagKind, parse_tagged_text
from cat_tool.core.word_boundaries import find_word_separators
from translations_db.records.project import InlineCodeInfo as InlineCodeInfo

CodeInfoMap = Mapping[int, InlineCodeInfo]

TAG_ERROR_TEMPLATES = {  # the keys are stored with ignored QA issues
    "tag-missing": tr("tag {} is missing"),
    "tag-repeated": tr("tag {} is repeated"),
    "tag-extra": tr("tag {} is not in the source"),
    "tag-order": tr("tag {} comes before {}"),
    "tag-overlap": tr("tag {} comes before {}, so the two pairs overlap"),
    "tag-pair-empty": tr("tags {}{} enclose text in the source, but none in the target"),
}


class TagError(NamedTuple):
    code: str
    tags: tuple[Tag, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(map(str, self.tags))


def get_display_text(tagged_text: str, code_info: CodeInfoMap) -> str:
    """Return `tagged_text` as plain text, with a space for each word-separating code."""
    pieces = parse_tagged_text(tagged_text)
    separators = {indices[0] for indices in find_word_separators(pieces, code_info)}
    return "".join(
        piece if isinstance(piece, str) else " "
        for index, piece in enumerate(pieces)
        if isinstance(piece, str) or index in separators
    )


def get_tag_error_messages(source: str, target: str) -> list[str]:
    """Return the message of each tag error in `target` relative to `source`. Any tag error
    prevents export.
    """
    errors = find_tag_errors(source, target)
    return [TAG_ERROR_TEMPLATES[error.code].format(*error.parameters) for error in errors]


def find_tag_errors(source: str, target: str) -> list[TagError]:
    """Return the errors in the tags of `target`, compared with those of `source`.

    Tags may be reordered, provided that pairs remain well nested and do not become empty.
    """
    if source == target or ("<" not in source and "<" not in target):
        return []
    source_pieces, target_pieces = parse_tagged_text(source), parse_tagged_text(target)
    source_tags = [piece for piece in source_pieces if isinstance(piece, Tag)]
    target_tags = [piece for piece in target_pieces if isinstance(piece, Tag)]
    if source_tags != target_tags:
        expected, actual = Counter(source_tags), Counter(target_tags)
        errors = [TagError("tag-missing", (tag,)) for tag in expected - actual]
        errors += (
            TagError("tag-repeated" if tag in expected else "tag-extra", (tag,))
            for tag in actual - expected
        )
        if errors := errors or _find_nesting_errors(target_tags):
            return errors
    source_contents = _get_pair_contents(source_pieces)
    return [
        TagError("tag-pair-empty", (Tag(number, TagKind.OPEN), Tag(number, TagKind.CLOSE)))
        for number, content in _get_pair_contents(target_pieces).items()
        if (source_content := source_contents.get(number))
        and source_content.has_text
        and not (content.has_text or (content.has_placeholder and source_content.has_placeholder))
    ]


class _PairContent(NamedTuple):
    has_text: bool
    has_placeholder: bool


def _get_pair_contents(pieces: list[Piece]) -> dict[int, _PairContent]:
    """Map the number of each tag pair in `pieces` to its `_PairContent`. Whitespace does not
    count as text.
    """
    contents, counts_at_open = {}, {}
    text_count = placeholder_count = 0
    for piece in pieces:
        if isinstance(piece, str):
            text_count += not piece.isspace()
        elif piece.kind is TagKind.PLACEHOLDER:
            placeholder_count += 1
        elif piece.kind is TagKind.OPEN:
            counts_at_open[piece.number] = text_count, placeholder_count
        elif counts := counts_at_open.get(piece.number):
            contents[piece.number] = _PairContent(
                text_count > counts[0], placeholder_count > counts[1]
            )
    return contents


def _find_nesting_errors(tags: list[Tag]) -> list[TagError]:
    open_numbers: list[int] = []
    for tag in tags:
        if tag.kind is TagKind.OPEN:
            open_numbers.append(tag.number)
        elif tag.kind is TagKind.CLOSE:
            if open_numbers[-1:] == [tag.number]:
                open_numbers.pop()
            elif tag.number in open_numbers:
                return [TagError("tag-overlap", (tag, Tag(open_numbers[-1], TagKind.CLOSE)))]
            else:
                return [TagError("tag-order", (tag, Tag(tag.number, TagKind.OPEN)))]
    return []
