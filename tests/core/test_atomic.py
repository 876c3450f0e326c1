import os

import pytest

from cat_tool.core.atomic import (
    create_atomically,
    open_atomically,
    write_atomically,
    write_files_atomically,
)
from translations_db.errors import StorageError


def test_failed_write_preserves_original_and_removes_temporary_file(tmp_path):
    def write_partial_content():
        with open_atomically(tmp_path / "a") as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    write_atomically(tmp_path / "a", b"old")
    with pytest.raises(KeyboardInterrupt):
        write_partial_content()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_write_atomically_works_without_o_tmpfile(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_write_files_atomically_rolls_back_on_error(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    contents = {tmp_path / "file": b"new", tmp_path / "x/y/a": b"", tmp_path / "file/b": b""}
    with pytest.raises(FileExistsError):
        write_files_atomically(contents)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_os_error_reports_destination_path(tmp_path):
    with pytest.raises(FileNotFoundError) as error:
        write_atomically(tmp_path / "missing" / "a", b"")
    assert error.value.filename == str(tmp_path / "missing" / "a")


def test_storage_error_reports_destination_path(tmp_path):
    with (
        pytest.raises(StorageError, match=r"a\.catproj: full"),
        create_atomically(tmp_path / "a.catproj") as temporary_path,
    ):
        raise StorageError(f"{temporary_path}: full")


def test_create_atomically_removes_only_expired_temporary_files(tmp_path):
    for name in ".cat-tool-old.part", ".cat-tool-new.part", "users.part":
        (tmp_path / name).touch()
        os.utime(tmp_path / name, None if "new" in name else (0, 0))
    with create_atomically(tmp_path / "folder") as temporary_path:
        temporary_path.mkdir()
    assert {path.name for path in tmp_path.iterdir()} == {
        ".cat-tool-new.part",
        "users.part",
        "folder",
    }
