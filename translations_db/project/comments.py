"""User comments on segments."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from translations_db.database import fetch_rows
from translations_db.project.repository import ROWID, Repository
from translations_db.records.enums import Role
from translations_db.records.project import Comment, generate_id
from translations_db.schema.project_tables import comments

_column: Any = comments.c
_COMMENT_COLUMNS: tuple[Any, ...] = Comment(
    id=_column.id,
    segment_id=_column.segment_id,
    day=_column.day,
    author=_column.author,
    role=_column.role,
    text=_column.text,
)


class CommentRepository(Repository):
    def list_comments(self, segment_id: str | None = None) -> list[Comment]:
        """Return the comments on `segment_id` (None: all segments), oldest first."""
        query = sa.select(*_COMMENT_COLUMNS).order_by(comments.c.day, ROWID)
        if segment_id is not None:
            query = query.where(comments.c.segment_id == segment_id)
        return list(map(Comment._make, fetch_rows(self._connection, query)))

    def add_comment(self, segment_id: str, author: str, role: Role, text: str) -> None:
        comment = Comment(generate_id(), segment_id, date.today(), author, role, text.strip())
        values = dict(zip(_COMMENT_COLUMNS, comment, strict=True))
        self._connection.execute(comments.insert().values(values))

    def delete_comment(self, comment_id: str) -> list[str]:
        """Delete `comment_id`. Return `[segment id]`, or `[]` if the comment does not exist."""
        deletion = comments.delete().where(comments.c.id == comment_id)
        return list(self._connection.scalars(deletion.returning(comments.c.segment_id)))
