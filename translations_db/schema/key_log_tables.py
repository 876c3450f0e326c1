"""The table of the local key log."""

import sqlalchemy as sa

metadata = sa.MetaData()

logs = sa.Table(
    "logs",
    metadata,
    sa.Column("visit_id", sa.Text, primary_key=True),
    sa.Column("started", sa.Float, nullable=False),
    sa.Column("events", sa.LargeBinary, nullable=False),
    sa.Column("project_uid", sa.Text, nullable=False, index=True),
)
