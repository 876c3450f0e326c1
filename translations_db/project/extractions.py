"""Extraction records: the filter of each document, and the ids and source hashes of its units."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from translations_db.project.repository import Repository
from translations_db.schema.project_tables import documents, extractions


class Extraction(NamedTuple):
    filter_id: str
    filter_version: int
    options_json: str
    units: Sequence[tuple[str, str]]


class ExtractionRepository(Repository):
    def find_extraction(self, document_id: str) -> Extraction | None:
        columns = extractions.c["filter_id", "filter_version", "options", "units"]
        query = sa.select(*columns).where(extractions.c.document_id == document_id)
        if (row := self._connection.execute(query).first()) is None:
            return None
        try:
            units = msgspec.json.decode(row.units, type=list[tuple[str, str]])
        except msgspec.DecodeError, TypeError:
            units = []  # units are then matched by source, as in format 1
        return Extraction(row.filter_id, row.filter_version, row.options, units)

    def save_extraction(self, document_id: str, extraction: Extraction) -> None:
        insert = extractions.insert().prefix_with("OR REPLACE")
        self._connection.execute(
            insert.values(
                document_id=document_id,
                filter_id=extraction.filter_id,
                filter_version=extraction.filter_version,
                options=extraction.options_json,
                units=msgspec.json.encode(extraction.units).decode(),
            )
        )

    def delete_orphans(self) -> None:
        """Delete the rows of documents that were removed, or whose data a package omits."""
        complete_ids = sa.select(documents.c.id).where(sa.func.length(documents.c.data) > 0)
        is_orphaned = extractions.c.document_id.not_in(complete_ids)
        self._connection.execute(extractions.delete().where(is_orphaned))
