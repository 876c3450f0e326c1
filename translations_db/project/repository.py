"""The base class of the objects that run SQL on a project file."""

import sqlalchemy as sa

ROWID = sa.literal_column("rowid", sa.Integer)


class Repository:
    """Runs queries within one transaction. Public methods accept and return records, never SQL."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
