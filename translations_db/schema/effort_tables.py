"""The effort and package tables of a project. They store dates, not times of day.

Rows that are exchanged between copies of a project have random ids, so merging is a set union.
"""

from sqlalchemy import Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text

from translations_db.schema.project_tables import metadata

visits = Table(
    "visits",
    metadata,
    Column("id", Text, primary_key=True),
    Column("segment_id", Text, nullable=False, index=True),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("day", Text, nullable=False),
    Column("active_ms", Integer, nullable=False),
    Column("idle_ms", Integer, nullable=False),
    Column("away_ms", Integer, nullable=False),
    Column("thinking_ms", Integer),  # only in the interval of a user's first edit of the segment
    Column("text_keys", Integer, nullable=False),
    Column("erase_keys", Integer, nullable=False),
    Column("navigation_keys", Integer, nullable=False),
    Column("clipboard_keys", Integer, nullable=False),
    Column("undo_keys", Integer, nullable=False),
    Column("offer_keys", Integer, nullable=False),
    Column("mouse_actions", Integer, nullable=False),
    Column("pauses", Integer, nullable=False),
    Column("pause_ms", Integer, nullable=False),
    Column("long_pauses", Integer, nullable=False),
    Column("long_pause_ms", Integer, nullable=False),
)

confirmations = Table(
    "confirmations",
    metadata,
    Column("position", Integer, primary_key=True),  # insertion order in this copy
    Column("id", Text, nullable=False, unique=True),
    Column("segment_id", Text, nullable=False, index=True),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("day", Text, nullable=False),
    Column("manual", Boolean, nullable=False),  # not propagated, replaced or confirmed in bulk
    Column("origin", Text),
    Column("score", Integer),
    # Computed asynchronously, since TER is slow. Without a base, only `characters` is set.
    Column("characters", Integer),
    Column("edits", Integer),
    Column("tokens", Integer),
    Column("published_edits", Integer),
    Column("published_tokens", Integer),
    Column("edit_distance", Integer),
    Column("word_edit_distance", Integer),
    Column("frozen_edits", Integer),  # TER edits from `first_draft`
    Column("corrections", Text),  # one "old text<TAB>new text" line per replacement
    Column("base", Text),  # the draft or match shown; for a reviewer, the translator's text
    Column("first_draft", Text),
    Column("text", Text, nullable=False),  # empty once it has been erased
    Column("base_digest", Text),  # hash of a `base` that a package omitted
)
Index(
    "unmeasured_confirmations",
    confirmations.c.position,
    sqlite_where=confirmations.c.characters.is_(None),
)

ratings = Table(
    "ratings",
    metadata,
    Column("segment_id", Text, primary_key=True),
    Column("author", Text, primary_key=True),
    Column("draft", Text, nullable=False),
    Column("adequacy", Integer, nullable=False),
    Column("fluency", Integer, nullable=False),
)

# Segments that a new version of a document dropped. Their effort counts; their text is erased.
retired_segments = Table(
    "retired_segments",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, nullable=False),
    Column("words", Integer, nullable=False),
    Column("confirmed", Boolean, nullable=False),  # by a user, in this project
    Column("withheld", Boolean, nullable=False),
    Column("band", Text),
    Column("origin", Text),
    Column("score", Integer),
)

# Filled only in packages built with key logs, and in the projects that merged them.
key_logs = Table(
    "key_logs",
    metadata,
    Column("visit_id", Text, primary_key=True),
    Column("started", Float, nullable=False),  # Unix seconds
    Column("events", LargeBinary, nullable=False),
)

# Incoming versions of segments that both sides changed. The local version stays in `segments`.
conflicts = Table(
    "conflicts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("segment_id", Text, nullable=False),
    Column("author", Text),
    Column("returned", Text, nullable=False),  # JSON: the local ids and the incoming segments
)

# The units and terms that a package carries to initialize the recipient's memory.
packed_pairs = Table(
    "packed_pairs",
    metadata,
    Column("source", Text, nullable=False),
    Column("target", Text, nullable=False),
)

packed_terms = Table(
    "packed_terms",
    metadata,
    Column("source", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("forbidden", Boolean, nullable=False),
    Column("note", Text, nullable=False),
)

# Glossary entries that were added, changed or deleted in a package.
term_changes = Table(
    "term_changes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("state", Text, nullable=False),  # a `TermChangeState`
    Column("change", Text, nullable=False),  # JSON; empty once the state is "merged"
)
