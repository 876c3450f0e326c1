from cat_tool.ui.widgets.line_table import LineTable


def test_table_creates_cells_only_for_visible_rows(qtbot):
    created_items = []
    qtbot.addWidget(
        table := LineTable([("#", None)], lambda item: [str(created_items.append(item))])
    )
    table.show()
    table.show_items(range(100_000))
    assert 0 < len(created_items) < 50
    with qtbot.waitSignal(table.end_reached):
        table.scrollToBottom()
    assert 99_999 in created_items
    assert len(created_items) < 100


def test_cell_factory_exception_is_reported_and_row_is_blank(qtbot):
    qtbot.addWidget(table := LineTable([("#", None)], lambda item: [str(1 / item)]))
    table.show()
    with qtbot.captureExceptions() as exceptions:
        table.show_items([0, 2])
    assert [exception_type for exception_type, *_ in exceptions] == [ZeroDivisionError]
    assert [table.model().index(row, 0).data() for row in (0, 1)] == ["", "0.5"]
