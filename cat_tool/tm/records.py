"""The results of memory searches. Each `name` is a public JSON key of the line protocol.

Texts are tagged. Spans count the characters of the plain text, without the tags.
"""

from collections.abc import Sequence

from msgspec import Struct, field

from cat_engine.drafts import Span

BRIEF_HIT_COUNT = 8  # from each memory, in a brief concordance


class Match(Struct, frozen=True):
    """A unit whose source is equal or similar to the queried source."""

    id: int = field(name="id")
    source: str = field(name="source")
    target: str = field(name="target")
    score: int = field(name="score")
    adapted_target: str = field(name="adapted")  # `target` with the request's numbers and tags
    memory_name: str = field(default="", name="memory")  # set for a reference memory only
    origin: str = field(default="", name="origin")
    author: str = field(default="", name="author")
    change_date: str = field(default="", name="changed")  # ISO 8601
    # The unit's target language code, if its region differs.
    other_region: str = field(default="", name="other_region")
    # The number of differing exact matches for this source.
    translation_count: int = field(default=1, name="translation_count")
    # Whether `adapted_target` still has the numbers of the match.
    has_outdated_numbers: bool = field(default=False, name="has_outdated_numbers")


class ConcordanceHit(Struct, frozen=True):
    """A translation unit that contains the query, with the matching source and target spans."""

    id: int = field(name="id")
    source: str = field(name="source")
    target: str = field(name="target")
    source_spans: Sequence[Span] = field(name="source_spans")
    target_spans: Sequence[Span] = field(name="target_spans")
    memory_name: str = field(default="", name="memory")
    origin: str = field(default="", name="origin")
