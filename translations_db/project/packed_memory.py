"""The translation units and terms stored in a package to initialize the recipient's memory."""

import sqlalchemy as sa

from translations_db.database import fetch_rows
from translations_db.project.repository import Repository
from translations_db.schema.effort_tables import packed_pairs, packed_terms


class PackedMemoryRepository(Repository):
    def list_units(self) -> list[tuple[str, str]]:
        return list(fetch_rows(self._connection, sa.select(*packed_pairs.c["source", "target"])))

    def list_terms(self) -> list[tuple[str, str, bool, str]]:
        query = sa.select(*packed_terms.c["source", "target", "forbidden", "note"])
        return list(map(tuple, fetch_rows(self._connection, query)))
