"""One transaction on a project file, with its repositories."""

import sqlalchemy as sa

from translations_db.project.comments import CommentRepository
from translations_db.project.confirmations import ConfirmationRepository
from translations_db.project.dependent_rows import DependentRowRepository
from translations_db.project.documents import DocumentRepository
from translations_db.project.history import HistoryRepository
from translations_db.project.outbox import OutboxRepository
from translations_db.project.packed_memory import PackedMemoryRepository
from translations_db.project.repository import Repository
from translations_db.project.segments import SegmentRepository
from translations_db.project.settings import SettingsRepository
from translations_db.project.targets import TargetRepository


class UnitOfWork:
    """The repositories of one `ProjectFile.begin_read` or `begin_write` block."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.segments = SegmentRepository(connection)
        self.targets = TargetRepository(connection)
        self.documents = DocumentRepository(connection)
        self.history = HistoryRepository(connection)
        self.comments = CommentRepository(connection)
        self.confirmations = ConfirmationRepository(connection)
        self.dependent_rows = DependentRowRepository(connection)
        self.outbox = OutboxRepository(connection)
        self.packed_memory = PackedMemoryRepository(connection)
        self.settings = SettingsRepository(connection)

    def get_repository[R: Repository](self, repository_type: type[R]) -> R:
        """Return an instance of `repository_type` that is bound to this transaction."""
        return repository_type(self._connection)
