import pytest
from PySide6.QtCore import Qt

from cat_tool.services.alignment.alignment_review import load_review_rows, save_review_rows
from cat_tool.services.alignment.sentence_alignment import AlignmentRow, AlignmentStatus
from cat_tool.services.projects.lifecycle import create_project, open_project
from cat_tool.ui.alignment.page import AlignPage
from cat_tool.ui.workspace.workspace import Workspace


@pytest.fixture
def workspace(qapp, tmp_path):
    (tmp_path / "a.txt").write_text("Wait 30 seconds. Then print a test page on the new printer.")
    path = create_project(tmp_path / "job.catproj", [tmp_path / "a.txt"], "en", "es")
    with open_project(path) as project:
        workspace = Workspace(project)
        yield workspace
        workspace.close()


def show_align_page(qtbot, workspace):
    page = AlignPage(workspace)
    qtbot.addWidget(page)
    page.show()
    qtbot.waitUntil(lambda: workspace.tasks.is_idle)
    page.activateWindow()
    qtbot.waitUntil(page.isActiveWindow)
    return page


def import_units(qtbot, workspace, page):
    with qtbot.waitSignal(workspace.memory_changed):
        page.import_button.click()
    workspace.tasks.flush_writes()
    return [(unit.source, unit.target) for unit in workspace.memory.stream_texts()]


def test_aligned_documents_are_imported_into_memory(qtbot, workspace, tmp_path):
    (tmp_path / "b.txt").write_text(
        "Espere 30 segundos. Luego imprima una hoja en la impresora nueva."
    )
    page = show_align_page(qtbot, workspace)
    page.start_alignment(tmp_path / "a.txt", tmp_path / "b.txt")
    qtbot.waitUntil(page.import_button.isEnabled)
    assert import_units(qtbot, workspace, page)[0] == ("Wait 30 seconds.", "Espere 30 segundos.")
    assert load_review_rows(workspace.memory) == []


def test_uncertain_rows_sort_first_and_accept_keyboard_corrections(qtbot, workspace):
    rows = [
        AlignmentRow("a", ("Title",), ("Título",), AlignmentStatus.CERTAIN),
        AlignmentRow(
            "a", ("One.",), ("Uno.", "Dos."), AlignmentStatus.DOUBTFUL, is_prioritized=True
        ),
        AlignmentRow("a", ("Two.",), (), AlignmentStatus.DOUBTFUL, is_prioritized=True),
        AlignmentRow("a", ("Page",), ("Índice",), AlignmentStatus.LIKELY, is_prioritized=True),
        AlignmentRow("a", ("Three.",), ("Tres",), AlignmentStatus.DOUBTFUL, is_prioritized=True),
        AlignmentRow("a", (), ("más.",), AlignmentStatus.DOUBTFUL, is_prioritized=True),
    ]
    save_review_rows(workspace.memory, rows)
    page = show_align_page(qtbot, workspace)
    assert page.table.model().index(0, 1).data() == "One."
    qtbot.keyClick(page.table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    for key in "Return", "Delete", "M", "S", "U":
        qtbot.keyClick(page.table, getattr(Qt.Key, f"Key_{key}"))
    qtbot.waitUntil(lambda: len(load_review_rows(workspace.memory)) == 5)
    assert import_units(qtbot, workspace, page) == [
        ("Title", "Título"),
        ("One.", "Uno."),
        ("Two.", "Dos."),
        ("Three.", "Tres más."),
    ]
