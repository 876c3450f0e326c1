"""Run commands on corrupted project and memory databases, and report unhandled exceptions."""

import contextlib
import random
import shutil
import sqlite3
import tempfile
import traceback
from pathlib import Path

from click.testing import CliRunner

from cat_tool.cli.main import root_group

FIXTURE_DIRECTORY = max((Path(__file__).parents[1] / "tests/translations_db/released").iterdir())
COMMANDS = {
    "job.catproj": [
        "segments job.catproj --json",
        "export job.catproj out --unfinished",
        "export job.catproj out --xliff",
        "review export job.catproj review.docx",
        "report job.catproj --out report.html",
        "check job.catproj",
        "package job.catproj sent.catproj --no-matches",
        "merge job.catproj package.catproj",
        "confirm job.catproj 1 Abra",
        "backups job.catproj --now",
    ],
    "package.catproj": ["merge job.catproj package.catproj", "segments package.catproj"],
    "memory/memory.sqlite": [
        "memory info memory",
        "memory export memory out.tmx",
        "memory export memory out.tbx",
        "memory use memory job.catproj",
        "check job.catproj",
        "confirm job.catproj 1 Abra",
        "backups memory --now",
    ],
}


def flip_random_bit(data, random_generator):
    """Return `data` with one bit of a random nonzero byte inverted."""
    index = random_generator.choice([index for index, byte in enumerate(data) if byte] or [0])
    return (
        data[:index] + bytes([data[index] ^ 1 << random_generator.randrange(8)]) + data[index + 1 :]
    )


def corrupt_random_value(path, random_generator):
    """Corrupt one value in the database at `path`, leaving SQLite's file structure valid."""
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        columns = connection.execute(
            "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c"
            " WHERE m.type = 'table'"
        ).fetchall()
        non_null_cells = [
            (table, column, row, value)
            for table, column in columns
            for row, value in connection.execute(f"SELECT rowid, [{column}] FROM {table}")
            if value is not None
        ]
        table, column, row, value = random_generator.choice(non_null_cells)
        if isinstance(value, int | float):
            value = random_generator.choice(
                [int(value) ^ 1 << random_generator.randrange(40), -1, "x"]
            )
        elif isinstance(value, str):
            data = value.encode() or b" "
            value = random_generator.choice(
                [data, 7, *[flip_random_bit(data, random_generator).decode("latin-1")] * 4]
            )
        else:
            value = flip_random_bit(value, random_generator)
        statement = f"UPDATE OR IGNORE {table} SET [{column}] = ? WHERE rowid = ?"
        with contextlib.suppress(sqlite3.IntegrityError):  # a rowid must stay an integer
            connection.execute(statement, (value, row))
    return f"{table}.{column} = {value!r:.80}"


def run_on_corrupt_database(seed):
    """Return one item per command: `(location, case)` if it crashed, otherwise None.

    `seed` determines the corruption.
    """
    random_generator = random.Random(seed)
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        shutil.copytree(FIXTURE_DIRECTORY, directory, dirs_exist_ok=True)
        runner = CliRunner(env={"CAT_TOOL_HOME": str(Path(directory, "home"))})
        [name] = random_generator.choices(list(COMMANDS), [4, 2, 1])
        if seed % 4:
            corruption = corrupt_random_value(name, random_generator)
        else:
            corruption = "flipped bits"
            for _ in range(5):
                Path(name).write_bytes(flip_random_bit(Path(name).read_bytes(), random_generator))
        results = {line: runner.invoke(root_group, line.split()) for line in COMMANDS[name]}
    return [
        _describe_crash(result.exception, f"{line}; {corruption}; seed {seed}")
        for line, result in results.items()
    ]


def _describe_crash(error, case):
    if error is None or isinstance(error, SystemExit):
        return None
    frame = [
        candidate
        for candidate in traceback.extract_tb(error.__traceback__)
        if "-packages" not in candidate.filename
    ][-1]
    return f"{Path(frame.filename).name}:{frame.lineno} {type(error).__name__}", case
