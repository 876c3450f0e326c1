"""Adequacy and fluency ratings of drafts."""

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from translations_db.project.repository import Repository
from translations_db.records.enums import CONFIRMED_STATUSES
from translations_db.records.project import PROTECTED_ORIGINS
from translations_db.schema.effort_tables import ratings
from translations_db.schema.project_tables import segments


class RatingRepository(Repository):
    def sample_unrated_ids(self, author: str, limit: int) -> list[str]:
        """Return the ids of up to `limit` random drafted segments that `author` has not rated.

        Confirmed segments are selected first.
        """
        column = segments.c
        rated_ids = sa.select(ratings.c.segment_id).where(ratings.c.author == author)
        query = (
            sa.select(column.id)
            .where(
                column.draft != "",
                column.origin.not_in(PROTECTED_ORIGINS),
                column.id.not_in(rated_ids),
            )
            .order_by(column.status.not_in(CONFIRMED_STATUSES), sa.func.random())
        )
        return list(self._connection.scalars(query.limit(limit)))

    def upsert_rating(
        self, segment_id: str, author: str, draft: str, adequacy: int, fluency: int
    ) -> None:
        values = {"draft": draft, "adequacy": adequacy, "fluency": fluency}
        statement = insert(ratings).values(segment_id=segment_id, author=author, **values)
        self._connection.execute(
            statement.on_conflict_do_update(["segment_id", "author"], set_=values)
        )
