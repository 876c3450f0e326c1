"""Matching of a project's stored text units with those that the current filter extracts."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from cat_tool.core.segmentation import merge_adjacent_pairs
from cat_tool.core.tagged import parse_tagged_text, serialize_tagged_text
from cat_tool.filters.document import TextUnit
from cat_tool.services.projects.segment_conversion import get_structure
from translations_db.records.project import Segment

_ADJACENT_PAIR_OR_ESCAPE = re.compile(r"</(\d+)><\1>|\\")


class UnitKey(NamedTuple):
    source_hash: str
    context: str
    unit_id: str | None


def hash_source(source: str) -> str:
    """Hash the tagged text `source`.

    Projects store the result, so changing the algorithm invalidates their stored unit ids.
    """
    may_change = "</" in source and _ADJACENT_PAIR_OR_ESCAPE.search(source)  # parsing is slow
    normalized = (
        serialize_tagged_text(merge_adjacent_pairs(parse_tagged_text(source)))
        if may_change
        else source
    )
    return hashlib.blake2b(normalized.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def match_units(
    segment_groups: Mapping[int, Sequence[Segment]],
    stored_ids: Sequence[tuple[str, str]],
    units: Sequence[TextUnit],
) -> dict[int, TextUnit]:
    """Map each index in `segment_groups` to the element of `units` with the same source.

    Ambiguous matches are omitted. `stored_ids` holds the unit id and source hash by index, and
    is empty for format 1 documents.
    """
    stored_keys = {}
    for index, segments in segment_groups.items():
        source_hash = hash_source(_restore_source(segments))
        unit_id, stored_hash = stored_ids[index] if 0 <= index < len(stored_ids) else (None, None)
        unit_id = unit_id if stored_hash == source_hash else None
        stored_keys[index] = UnitKey(source_hash, segments[0].context, unit_id)
    current_keys = {
        index: UnitKey(hash_source(unit.source), unit.context, unit.id)
        for index, unit in enumerate(units)
    }
    matches: dict[int, int] = {}
    key_functions: list[Callable[[UnitKey], Hashable]] = [
        lambda key: (key.source_hash, key.unit_id),
        lambda key: (key.source_hash, key.context),
        lambda key: key.source_hash,
    ]
    for get_key in key_functions:
        if len(matches) < len(stored_keys):
            matches |= _pair_equal_groups(
                {index: get_key(key) for index, key in stored_keys.items()},
                {index: get_key(key) for index, key in current_keys.items()},
                matches,
            )
    if len(matches) < len(stored_keys):  # a repeated source whose count changed
        matches |= _pair_equal_groups(
            _build_anchored_keys(stored_keys, matches),
            _build_anchored_keys(current_keys, {index: index for index in matches.values()}),
            matches,
        )
    return {stored: units[current] for stored, current in matches.items()}


def _pair_equal_groups(
    stored_keys: Mapping[int, Hashable],
    current_keys: Mapping[int, Hashable],
    matches: Mapping[int, int],
) -> dict[int, int]:
    """Map indexes of `stored_keys` to indexes of `current_keys` with the same key, in order.

    Indexes in `matches` are excluded. A key is skipped unless it occurs equally often in both.
    """
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    matched_indexes = set(matches.values())
    for index, key in stored_keys.items():
        if index not in matches:
            groups[key][0].append(index)
    for index, key in current_keys.items():
        if index not in matched_indexes:
            groups[key][1].append(index)
    return {
        stored_index: current_index
        for stored, current in groups.values()
        if len(stored) == len(current)
        for stored_index, current_index in zip(stored, current, strict=True)
    }


def _build_anchored_keys(
    keys: Mapping[int, UnitKey], current_indexes: Mapping[int, int]
) -> dict[int, Hashable]:
    anchored_keys: dict[int, Hashable] = {}
    anchor = -1
    for index, key in keys.items():
        anchor = current_indexes.get(index, anchor)
        anchored_keys[index] = key.source_hash, anchor
    return anchored_keys


def _restore_source(segments: Sequence[Segment]) -> str:
    if len(segments) == 1 and not segments[0].skeleton:
        return segments[0].source
    return serialize_tagged_text(
        piece for segment in segments for piece in get_structure(segment).get_pieces()
    )
