"""The QA issues that users have chosen to ignore."""

import sqlalchemy as sa

from translations_db.project.repository import Repository
from translations_db.schema.project_tables import dismissed_checks

type IgnoredIssueKey = tuple[str, str, str]  # segment id, check id, fingerprint

_KEY_COLUMNS = "segment_id", "check", "fingerprint"


class IgnoredIssueRepository(Repository):
    def add_key(self, key: IgnoredIssueKey) -> None:
        """Insert `key`. Idempotent."""
        row = dict(zip(_KEY_COLUMNS, key, strict=True))
        self._connection.execute(dismissed_checks.insert().prefix_with("OR IGNORE"), row)

    def list_keys(self) -> set[IgnoredIssueKey]:
        query = sa.select(*(dismissed_checks.c[name] for name in _KEY_COLUMNS))
        return {(row[0], row[1], row[2]) for row in self._connection.execute(query)}
