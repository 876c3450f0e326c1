"""Format upgrades with Alembic. Each file kind has its own directory of revisions.

A file's format version (`PRAGMA user_version`) is the number of the last revision applied to it.
"""

from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from translations_db.connections import FileKind
from translations_db.database import Database

MIGRATIONS_DIRECTORY = Path(__file__).parent


def upgrade_file(path: Path, kind: FileKind) -> None:
    """Apply the pending revisions of `kind` to `path` in one transaction.

    On failure, the format of `path` is unchanged.
    """
    with closing(Database(path, kind)) as database, database.begin_write() as connection:
        run_revisions(connection, kind.name)


def build_schema(kind: FileKind, version: int) -> dict[str, set[str]]:
    """Return the column names, by table, of format `version` of `kind`."""
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as connection:
        run_revisions(connection, kind.name, version)
        columns = sa.inspect(connection).get_multi_columns()
    return {table: {column["name"] for column in columns[None, table]} for _, table in columns}


def get_revisions_directory(kind_name: str) -> Path:
    return MIGRATIONS_DIRECTORY / kind_name.replace(" ", "_")


def run_revisions(
    connection: sa.Connection, kind_name: str, last_version: int | None = None
) -> int:
    """Apply pending revisions up to `last_version` (default: all); return the new version."""
    version: int = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
    scripts = ScriptDirectory(
        MIGRATIONS_DIRECTORY, version_locations=[get_revisions_directory(kind_name)]
    )
    with Operations.context(MigrationContext.configure(connection)):
        for script in reversed(list(scripts.walk_revisions())):
            if version < int(script.revision) <= (last_version or int(script.revision)):
                script.module.upgrade()
                version = int(script.revision)
    connection.exec_driver_sql(f"PRAGMA user_version={version}")
    return version
