import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cat_tool.core.atomic import write_atomically
from cat_tool.core.errors import UserError, format_error
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.projects.output_files import guard_output_file, write_files_with_backups


def write_guarded_file(path, content, producer="report"):
    with guard_output_file(path, producer):
        write_atomically(path, content)


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_unchanged_output_is_replaced(tmp_path):
    write_guarded_file(tmp_path / "a.csv", b"first")
    write_guarded_file(tmp_path / "a.csv", b"second")
    assert read_directory(tmp_path) == {"a.csv": b"second"}


def test_guard_rejects_unknown_edited_and_other_producer_files(tmp_path):
    (tmp_path / "foreign").write_bytes(b"user")
    write_guarded_file(tmp_path / "edited", b"ours")
    (tmp_path / "edited").write_bytes(b"user")
    write_guarded_file(tmp_path / "other", b"user", "memory")
    for name in "foreign", "edited", "other":
        with pytest.raises(UserError, match=f"{name}: exists"):
            write_guarded_file(tmp_path / name, b"new")
    assert set(read_directory(tmp_path).values()) == {b"user"}


def test_guard_rejects_source_of_any_local_project(project_factory, tmp_path):
    project_factory("One.")
    with pytest.raises(UserError, match="source files"):
        write_files_with_backups({tmp_path / "guide.txt": b"new"}, "memory")


def test_export_backs_up_each_edited_output(project_factory, tmp_path):
    project = project_factory("One.")
    confirm_segment(project, project.list_segments()[0].id, "Uno.")
    messages = []
    for edit in None, None, b"Edit 1", b"Edit 2":
        if edit:
            (tmp_path / "out/guide.txt").write_bytes(edit)
        [path] = export_documents(project, tmp_path / "out", on_warning=messages.append)
    backup_paths = [Path(message.partition("kept as ")[2]) for message in messages]
    assert [backup.read_bytes() for backup in backup_paths] == [b"Edit 1", b"Edit 2"]
    assert path.read_bytes() == b"Uno."
    assert len(read_directory(path.parent)) == 3


@pytest.mark.parametrize("locked_name", "abd")
def test_locked_file_rolls_back_all_outputs(tmp_path, monkeypatch, locked_name):
    before = dict.fromkeys("abd", b"old")
    write_files_with_backups({tmp_path / name: data for name, data in before.items()}, "documents")
    replace = os.replace

    def replace_unless_locked(source, destination):
        if Path(destination).name == locked_name:
            raise PermissionError(13, "Access is denied", str(source))
        replace(source, destination)

    monkeypatch.setattr(os, "replace", replace_unless_locked)
    with pytest.raises(PermissionError) as error:
        write_files_with_backups({tmp_path / name: b"new" for name in "abcd"}, "documents")
    assert format_error(error.value).startswith(
        f"{tmp_path / locked_name}: is open in another program"
    )
    assert read_directory(tmp_path) == before


WRITER_SCRIPT = """
import sys
from pathlib import Path
from cat_tool.core.atomic import create_atomically
from cat_tool.core.cleanup_process import create_temporary_directory
from cat_tool.services.projects.output_files import guard_output_file

path = Path(sys.argv[1])
with (
    create_temporary_directory() as directory,
    guard_output_file(path, "x"),
    create_atomically(path) as temporary_path,
):
    (directory / "copy").write_text("secret")
    temporary_path.write_text("half")
    print(flush=True)
    input()
"""


def test_killed_writer_leaves_no_temporary_files(tmp_path, home_directory):
    def list_temporary_files():
        return [*tmp_path.iterdir(), *(home_directory / "data").glob("*.part")]

    command = [sys.executable, "-c", WRITER_SCRIPT, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert len(list_temporary_files()) == 2
        writer.kill()
    deadline = time.monotonic() + 20
    while list_temporary_files() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert list_temporary_files() == []
