"""Find and replace. Patterns match the plain text, and replacements preserve the tags."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import regex

from cat_tool.core.errors import InvalidInputError, LimitExceededError
from cat_tool.core.messages import tr
from cat_tool.core.tagged import Piece, Tag, parse_tagged_text, serialize_tagged_text, strip_codes
from cat_tool.services.editing.edit_operation import EditOperation
from cat_tool.services.editing.segment_edits import get_confirmed_status
from cat_tool.services.projects.lifecycle import Project
from translations_db.records.enums import HistoryAction

SEGMENT_TIMEOUT_SECONDS = 1.0

Span = tuple[int, int]


class SearchQuery(NamedTuple):
    pattern: str
    regex: bool = False
    match_case: bool = False
    whole_words: bool = False


class SearchResult(NamedTuple):
    id: str
    number: int
    text: str
    spans: list[Span]  # in the plain text


class Replacement(NamedTuple):
    id: str
    number: int
    before: str
    after: str


def find_text(
    project: Project,
    query: SearchQuery,
    in_source: bool = False,
    numbers: Collection[int] | None = None,
) -> list[SearchResult]:
    with _convert_regex_errors():
        return [
            SearchResult(*row, [match.span() for match in matches])
            for row, matches in _iterate_matches(project, query, numbers, in_source=in_source)
        ]


def preview_replacements(
    project: Project, query: SearchQuery, replacement: str, numbers: Collection[int] | None = None
) -> list[Replacement]:
    """Return the changes that substituting `replacement` for `query` would make to the unlocked
    targets of `project`.

    If `query.regex` is true, `replacement` may contain group references.
    """
    replacements = []
    with _convert_regex_errors():
        rows = _iterate_matches(project, query, numbers, unlocked_only=True)
        for (segment_id, number, before), matches in rows:
            edits = [
                (match.span(), match.expand(replacement) if query.regex else replacement)
                for match in matches
            ]
            if (after := _replace_spans(before, edits)) != before:
                replacements.append(Replacement(segment_id, number, before, after))
    return replacements


def apply_replacements(project: Project, replacements: Sequence[Replacement]) -> list[str]:
    """Apply `replacements`, except to targets that are locked or changed since the preview.

    Confirmed segments remain confirmed. Return the changed segment ids.
    """
    replacements_by_id = {replacement.id: replacement for replacement in replacements}
    with EditOperation(project, tr("Replace"), HistoryAction.REPLACE) as operation:
        unconfirmed, confirmed = [], []
        for segment in operation.read_segments(replacements_by_id):
            if not segment.locked and segment.target == replacements_by_id[segment.id].before:
                edited_segment = segment.apply_edit(
                    replacements_by_id[segment.id].after, *project.user
                )
                if segment.status.is_confirmed and edited_segment.target.strip():
                    confirmed.append(
                        edited_segment._replace(propagated_from_id=segment.propagated_from_id)
                    )
                else:
                    unconfirmed.append(edited_segment)
        operation.work.confirmations.record_confirmations(confirmed, *operation.user, manual=False)
        status = get_confirmed_status(project.user)
        operation.write_segments(unconfirmed)
        operation.write_segments(
            row._replace(status=status, tm_target=None if row.propagated_from_id else row.target)
            for row in confirmed
        )
    return operation.changed_ids


def _iterate_matches(
    project: Project,
    query: SearchQuery,
    numbers: Collection[int] | None,
    in_source: bool = False,
    unlocked_only: bool = False,
) -> Iterator[tuple[tuple[str, int, str], list[regex.Match[str]]]]:
    if not query.pattern:
        return
    pattern = query.pattern if query.regex else regex.escape(query.pattern)
    flags = 0 if query.match_case else regex.IGNORECASE
    compiled = regex.compile(pattern, flags)  # unwrapped first, for exact error positions
    if query.whole_words:
        compiled = regex.compile(rf"(?<!\w)(?:{pattern})(?!\w)", flags)
    with project.begin_read() as work:
        rows = work.segments.list_texts(in_source, numbers, unlocked_only)
    for segment_id, number, text in rows:
        if matches := list(compiled.finditer(strip_codes(text), timeout=SEGMENT_TIMEOUT_SECONDS)):
            yield (segment_id, number, text), matches


@contextmanager
def _convert_regex_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise LimitExceededError(tr("The regular expression timed out; simplify it")) from error
    except regex.error as error:
        raise InvalidInputError(
            tr("The regular expression is not valid: {}").format(error)
        ) from error
    except IndexError as error:
        raise InvalidInputError(tr("The replacement references an undefined group")) from error


def _replace_spans(tagged_text: str, edits: Sequence[tuple[Span, str]]) -> str:
    """Apply `edits` to `tagged_text`. Tags inside a replaced span move after its replacement."""
    text = strip_codes(tagged_text)
    tags: list[tuple[int, Tag]] = []
    position = 0
    for piece in parse_tagged_text(tagged_text):
        if isinstance(piece, Tag):
            tags.append((position, piece))
        else:
            position += len(piece)
    tags.reverse()
    pieces: list[Piece] = []
    position = 0
    for (start, end), replacement in [*edits, ((len(text), len(text)), "")]:
        while tags and tags[-1][0] <= start:
            tag_offset, tag = tags.pop()
            pieces += text[position:tag_offset], tag
            position = max(position, tag_offset)
        pieces += text[position:start], replacement
        position = end
    return serialize_tagged_text(pieces)
