import shutil
import socket

import pytest

from cat_tool.core.errors import UserError
from cat_tool.services.editing.segment_edits import confirm_segment
from cat_tool.services.exchange.document_export import export_documents
from cat_tool.services.memories.memory_operations import create_memory, list_memories
from cat_tool.services.projects.lifecycle import create_project, open_project
from translations_db.memory.reader import SQLiteMemoryReader


@pytest.fixture
def job_directory(tmp_path):
    """Return a directory that contains a project and its memory."""
    directory = tmp_path / "job año"
    create_memory(directory / "client", "en", "es").close()
    (directory / "a.txt").write_text("One.\n\nTwo.\n")
    create_project(directory / "a.catproj", [directory / "a.txt"], memory=directory / "client")
    return directory


def confirm_first_segment(path, text="Uno."):
    with open_project(path) as project:
        confirm_segment(project, project.get_segment_by_number(1).id, text)
        return project.warning_message


def list_memory_targets(directory):
    with SQLiteMemoryReader(directory) as memory:
        return [unit.target for unit in memory.stream_texts()]


def test_same_name_projects_get_separate_memories(tmp_path, job_directory):
    for client in "x", "y":
        (tmp_path / client).mkdir()
        create_project(tmp_path / client / "manual.catproj", [job_directory / "a.txt"], "en", "es")
    confirm_first_segment(tmp_path / "x" / "manual.catproj")
    targets_by_memory = {
        memory.name: list_memory_targets(memory.directory) for memory in list_memories()
    }
    assert targets_by_memory == {"client": [], "manual": ["Uno."], "manual 2": []}


@pytest.mark.parametrize(
    ("content", "languages", "expected_message"),
    [
        (b"", ("en", "es"), "empty"),
        (b" \n\n", ("en", "es"), "no text"),
        (b"Hello", ("en", "qq"), "language code"),
        (b"Hello", ("en", None), "--to"),
    ],
)
def test_failed_create_project_leaves_no_files(tmp_path, content, languages, expected_message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UserError, match=expected_message):
        create_project(tmp_path / "a.catproj", [tmp_path / "a.txt"], *languages)
    assert ([path.name for path in tmp_path.iterdir()], list_memories()) == (["a.txt"], [])


def test_image_only_document_round_trips(project_factory, tmp_path):
    project = project_factory('<p><img src="scan.png"></p>', "scan.html")
    assert "no text to translate" in project.warning_message
    assert b"scan.png" in export_documents(project, tmp_path / "out")[0].read_bytes()


def test_invalid_column_value_is_reported_as_corruption(project_factory):
    project = project_factory("One.")
    with project.database.begin_write() as connection:
        connection.exec_driver_sql("UPDATE segments SET status = 'n?w'")
    with pytest.raises(OSError, match=r"job-1\.catproj: the file is corrupt"):
        project.list_segments()


def test_create_project_rejects_memory_language_mismatch(job_directory):
    with pytest.raises(UserError, match="from en to es, but the project is from en to de"):
        create_project(
            job_directory / "b.catproj",
            [job_directory / "a.txt"],
            "en",
            "de",
            job_directory / "client",
        )


def test_create_project_rejects_existing_path(job_directory):
    with pytest.raises(UserError, match="already exists"):
        create_project(job_directory / "a.catproj", [job_directory / "a.txt"], "en", "es")


def test_exclusive_lock_blocks_only_exclusive_opens(job_directory):
    with open_project(job_directory / "a.catproj", exclusive=True) as window:
        with pytest.raises(UserError, match="already open"):
            open_project(job_directory / "a.catproj", exclusive=True)
        initial_version = window.get_data_version()
        confirm_first_segment(job_directory / "a.catproj")
        assert window.get_data_version() != initial_version
    open_project(job_directory / "a.catproj", exclusive=True).close()


def test_locked_memory_does_not_block_confirmation(job_directory):
    with open_project(job_directory / "a.catproj") as project:
        with project.memory.database.begin_write():
            confirm_segment(project, project.get_segment_by_number(1).id, "Uno.")
        assert (project.has_outbox_entries(), list_memory_targets(job_directory / "client")) == (
            True,
            [],
        )
    open_project(job_directory / "a.catproj").close()
    assert list_memory_targets(job_directory / "client") == ["Uno."]


def test_relinked_memory_receives_queued_confirmations(job_directory):
    (job_directory / "client").rename(job_directory / "away")
    assert "no such memory" in confirm_first_segment(job_directory / "a.catproj")
    with open_project(job_directory / "a.catproj") as project:
        project.switch_memory(job_directory / "away")
    assert list_memory_targets(job_directory / "away") == ["Uno."]


def test_different_memory_at_linked_path_is_not_written(job_directory):
    shutil.rmtree(job_directory / "client")
    create_memory(job_directory / "client", "en", "es").close()
    assert "is not the memory" in confirm_first_segment(job_directory / "a.catproj")
    assert list_memory_targets(job_directory / "client") == []


def test_memory_link_resolves_after_copy_or_move(job_directory, tmp_path):
    copy = shutil.copytree(job_directory, tmp_path / "copy")
    assert "is a copy of" in confirm_first_segment(copy / "a.catproj", "copied together")
    assert (
        confirm_first_segment(
            (job_directory / "a.catproj").rename(tmp_path / "a.catproj"), "moved alone"
        )
        is None
    )
    assert list_memory_targets(copy / "client") == ["copied together"]
    assert list_memory_targets(job_directory / "client") == ["moved alone"]


def test_received_project_has_no_paths_and_gets_new_memory(job_directory, tmp_path, monkeypatch):
    assert tmp_path.name.encode() not in (job_directory / "a.catproj").read_bytes()
    monkeypatch.setenv("CAT_TOOL_HOME", str(tmp_path / "other user"))
    assert "new memory" in confirm_first_segment(job_directory / "a.catproj")
    assert list_memory_targets(job_directory / "client") == []
    assert [list_memory_targets(memory.directory) for memory in list_memories()] == [["Uno."]]


def test_references_persist_and_are_read_only(job_directory):
    create_memory(job_directory / "reference", "en-GB", "es-MX").close()
    with open_project(job_directory / "a.catproj") as project:
        project.set_references([job_directory / "reference"])
    confirm_first_segment(job_directory / "a.catproj")
    with open_project(job_directory / "a.catproj") as project:
        assert [
            (reference.name, reference.get_counts().unit_count) for reference in project.references
        ] == [("reference", 0)]


def test_create_confirm_and_export_open_no_socket(project_factory, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "__init__", lambda *_: pytest.fail("opened a socket"))
    project = project_factory("One.")
    confirm_segment(project, project.get_segment_by_number(1).id, "Uno.")
    assert export_documents(project, tmp_path / "out")[0].read_text() == "Uno."
