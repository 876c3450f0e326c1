"""The original documents of a project."""

from typing import Any

import sqlalchemy as sa

from translations_db.database import fetch_rows
from translations_db.project.repository import Repository
from translations_db.records.project import DocumentInfo, OriginalDocument
from translations_db.schema.project_tables import documents, segments

_column: Any = documents.c
_ORIGINAL_COLUMNS: tuple[Any, ...] = OriginalDocument(
    id=_column.id, name=_column.name, data=_column.data, encoding=_column.encoding
)


class DocumentRepository(Repository):
    def list_documents(self) -> list[DocumentInfo]:
        count_query = sa.select(sa.func.count()).where(segments.c.document_id == documents.c.id)
        query = sa.select(documents.c.id, documents.c.name, count_query.scalar_subquery())
        rows = self._connection.execute(query.order_by(documents.c.position))
        document_infos, last_number = [], 0
        for document_id, name, segment_count in rows:
            document_infos.append(
                DocumentInfo(document_id, name, last_number + 1, last_number + segment_count)
            )
            last_number += segment_count
        return document_infos

    def get_document(self, document_id: str) -> DocumentInfo:
        return {document.id: document for document in self.list_documents()}[document_id]

    def find_original(self, document_id: str) -> OriginalDocument | None:
        query = sa.select(*_ORIGINAL_COLUMNS).where(documents.c.id == document_id)
        return next(map(OriginalDocument._make, fetch_rows(self._connection, query)), None)

    def append_original(self, original: OriginalDocument) -> None:
        position = (self._connection.scalar(sa.select(sa.func.max(documents.c.position))) or 0) + 1
        values = dict(zip(_ORIGINAL_COLUMNS, original, strict=True))
        self._connection.execute(documents.insert().values(values).values(position=position))

    def update_original(self, original: OriginalDocument) -> None:
        values = dict(zip(_ORIGINAL_COLUMNS, original, strict=True))
        update = documents.update().where(documents.c.id == original.id)
        self._connection.execute(update.values(values))

    def delete_original(self, document_id: str) -> None:
        self._connection.execute(documents.delete().where(documents.c.id == document_id))
