"""The tables of a project.

Ids are unique across copies, so merging a return package is a set union. No column stores a path or
a time of day, so a shared project reveals neither directories nor working hours.
"""

import json
from typing import Any

import sqlalchemy as sa

from translations_db.database import build_enum_type
from translations_db.records.enums import Role, Status
from translations_db.records.project import NO_TAGS, InlineCodeInfo, InlineCodeInfos


class _InlineCodesType(sa.TypeDecorator[InlineCodeInfos]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: InlineCodeInfos | None, _: Any) -> str | None:
        return json.dumps([(number, *value[number]) for number in value]) if value else None

    def process_result_value(self, value: str | None, _: Any) -> InlineCodeInfos:
        return {tag[0]: InlineCodeInfo(*tag[1:]) for tag in json.loads(value)} if value else NO_TAGS


class _NotesType(sa.TypeDecorator[tuple[str, ...]]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: tuple[str, ...] | None, _: Any) -> str | None:
        return json.dumps(value) if value else None

    def process_result_value(self, value: str | None, _: Any) -> tuple[str, ...]:
        return tuple(json.loads(value)) if value else ()


def _create_authorship_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("role", build_enum_type(Role), nullable=False),
    ]


metadata = sa.MetaData()

settings = sa.Table(
    "settings",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),  # JSON
)

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("encoding", sa.Text),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

extractions = sa.Table(  # documents added in format 1 have no row
    "extractions",
    metadata,
    sa.Column("document_id", sa.Text, primary_key=True),
    sa.Column("filter_id", sa.Text, nullable=False),
    sa.Column("filter_version", sa.Integer, nullable=False),
    sa.Column("options", sa.Text, nullable=False),  # JSON
    sa.Column("units", sa.Text, nullable=False),  # JSON: [id, source hash] by `segments.unit`
)

segments = sa.Table(  # `records.project.Segment` documents the columns
    "segments",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("document_id", sa.Text, nullable=False),
    sa.Column("unit", sa.Integer, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("status", build_enum_type(Status), nullable=False),
    sa.Column("locked", sa.Boolean, nullable=False),
    sa.Column("edited", sa.Boolean, nullable=False),
    sa.Column("draft", sa.Text),
    sa.Column("origin", sa.Text),
    sa.Column("score", sa.Integer),
    sa.Column("engine_version", sa.Text),
    sa.Column("first_draft", sa.Text),
    sa.Column("details", sa.JSON(none_as_null=True)),
    sa.Column("withheld", sa.Boolean, nullable=False),
    sa.Column("band", sa.Text),
    sa.Column("words", sa.Integer, nullable=False),
    sa.Column("author", sa.Text),
    sa.Column("role", build_enum_type(Role)),
    sa.Column("follows", sa.Text),
    sa.Column("taught", sa.Text),
    sa.Column("frame", sa.Text, nullable=False),
    sa.Column("tags", _InlineCodesType),
    sa.Column("style", sa.Text, nullable=False),
    sa.Column("context", sa.Text, nullable=False),
    sa.Column("notes", _NotesType),
    sa.Column("max_length", sa.Integer),
    sa.Column("seconds", sa.Float),
    sa.Column("splittable", sa.Boolean, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    # A covering index for the totals and "next unconfirmed" queries.
    sa.Index("segments_by_number", "number", "status", "locked", "words"),
    sa.Index("segments_by_unit", "document_id", "unit"),
    sa.Index("segments_by_source", "source"),
)

history = sa.Table(  # append-only; rows remain after their segment is joined or dropped
    "history",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("segment_id", sa.Text, nullable=False, index=True),
    sa.Column("version", sa.Integer, nullable=False),
    *_create_authorship_columns(),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("status", build_enum_type(Status), nullable=False),
)

comments = sa.Table(
    "comments",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("segment_id", sa.Text, nullable=False, index=True),
    *_create_authorship_columns(),
    sa.Column("text", sa.Text, nullable=False),
)

dismissed_checks = sa.Table(
    "dismissed_checks",
    metadata,
    sa.Column("segment_id", sa.Text, primary_key=True),
    sa.Column("check", sa.Text, primary_key=True),
    sa.Column("fingerprint", sa.Text, primary_key=True),
)

outbox = sa.Table(  # segments whose `taught` value has not been written to the memory
    "outbox",
    metadata,
    sa.Column("serial", sa.Integer, primary_key=True),
    sa.Column("segment_id", sa.Text, nullable=False),
    sqlite_autoincrement=True,
)
