"""Record confirmations that were deleted or edited in the memory"""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "suppressed_units",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("source_sum", sa.Integer(), nullable=False),
        sa.Column("target_sum", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
