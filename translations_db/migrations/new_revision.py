"""Generates the Alembic revision from the latest format of a file kind to its current tables.

    python -m translations_db.migrations.new_revision project "Add a deadline"

Then review the script, format it with ruff, and increment `FileKind.version` for that kind.
"""

import re
import sys
from typing import Any, Literal

import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext

from translations_db.migrations.upgrades import get_revisions_directory, run_revisions
from translations_db.schema import effort_tables, key_log_tables, memory_tables

METADATA_BY_KIND = {
    "project": effort_tables.visits.metadata,
    "memory": memory_tables.metadata,
    "key log": key_log_tables.metadata,
}

_SCRIPT_TEMPLATE = '''"""{message}"""

import sqlalchemy as sa
from alembic import op

revision = "{revision}"
down_revision = {previous!r}


def upgrade() -> None:
{operations}
'''


def write_revision(kind_name: str, message: str) -> None:
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as connection:
        version = run_revisions(connection, kind_name)
        context = MigrationContext.configure(connection)
        operations = produce_migrations(context, METADATA_BY_KIND[kind_name]).upgrade_ops
    assert operations is not None
    code = render_python_code(
        operations, render_as_batch=version > 0, render_item=_render_stored_type
    )
    script = _SCRIPT_TEMPLATE.format(
        message=message,
        revision=version + 1,
        previous=str(version) if version else None,
        operations=re.sub(r" *# ###.*\n?", "", code),
    )
    name = "_".join(re.findall(r"\w+", message.lower()))
    (get_revisions_directory(kind_name) / f"{version + 1:04}_{name}.py").write_text(
        script, encoding="utf-8"
    )


def _render_stored_type(item_kind: str, item: Any, _: object) -> str | Literal[False]:
    """Render `item` as its `impl` if it is a `TypeDecorator`; otherwise return False.

    Revisions then do not import application types.
    """
    if item_kind == "type" and isinstance(item, sa.TypeDecorator):
        return f"sa.{item.impl!r}"
    return False


if __name__ == "__main__":
    write_revision(*sys.argv[1:])
