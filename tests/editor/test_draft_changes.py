from itertools import pairwise

import pytest

from cat_tool.editor.draft_changes import DraftChangeTracker
from cat_tool.editor.events import EventBus
from translations_db.records.project import Segment


@pytest.mark.parametrize(
    ("drafts", "expected_counts"),
    [
        (["la lima", "el fichero", "el archivo"], [0, 1]),
        (["la lima", "el fichero", "la lima"], [0, 1, 0]),
        (["", "la lima", "el fichero"], [0]),
    ],
)
def test_tracker_compares_each_draft_with_initial_draft(drafts, expected_counts):
    event_bus, counts = EventBus(), []
    event_bus.add_listener(lambda event: counts.append(event.draft_count))
    tracker = DraftChangeTracker(event_bus)
    tracker.start_tracking(Segment("confirmed", 1, "document", 0, "the file"))
    for old_draft, new_draft in pairwise(drafts):
        tracker.record_draft("other", old_draft, new_draft)
        tracker.record_commit(["other"])
    assert counts == expected_counts
