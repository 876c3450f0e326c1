"""The tables of a translation memory.

Every change to `pairs` has a revision number, which is stored in the changed rows. Derived data is
updated by querying the rows after the last revision that it processed.
"""

import sqlalchemy as sa

from translations_db.database import build_enum_type
from translations_db.records.enums import UnitKind

metadata = sa.MetaData()

header = sa.Table(  # one row
    "header",
    metadata,
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("source_lang", sa.Text, nullable=False),
    sa.Column("target_lang", sa.Text, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("terms_revision", sa.Integer, nullable=False),
    sa.Column("restoration", sa.Text),  # the epoch: regenerated on each restore from a backup
)

pairs = sa.Table(
    "pairs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("kind", build_enum_type(UnitKind), nullable=False),
    sa.Column("key", sa.Text),
    sa.Column("context", sa.Integer),
    sa.Column("draft", sa.Text),  # the post-edited draft, if the phrase engine cannot reproduce it
    sa.Column("author", sa.Text),
    sa.Column("origin", sa.Text),
    sa.Column("created", sa.Integer),
    sa.Column("changed", sa.Integer),
    sa.Column("extras", sa.JSON(none_as_null=True)),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("source_sum", sa.Integer, nullable=False),
    sa.Column("target_sum", sa.Integer, nullable=False),
    sa.Index("pairs_by_text", "source_sum", "target_sum"),
    sa.Index("pairs_by_revision", "revision", "kind"),
    sa.Index("pairs_by_key", "key", unique=True, sqlite_where=sa.text('"key" IS NOT NULL')),
    sqlite_autoincrement=True,  # model files refer to units by id, so ids are never reused
)

removals = sa.Table(
    "removals",
    metadata,
    sa.Column("pair_id", sa.Integer, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False, index=True),
)

# Confirmations that the user edited or deleted in the memory; a project must not replay them.
suppressed_units = sa.Table(
    "suppressed_units",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("source_sum", sa.Integer, nullable=False),
    sa.Column("target_sum", sa.Integer, nullable=False),
)

terms = sa.Table(
    "terms",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("forbidden", sa.Boolean, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Index("terms_by_text", "source", "target", unique=True),
)
