"""Invalidation and size of the grid's row pixmap cache."""

from cat_tool.ui.widgets.theme import ColorScheme, apply_theme

SOURCES = [f"Line {number} of the guide." for number in range(40)]


def is_pixmap_cache_valid(driver):
    driver.wait_until_idle()
    grid = driver.page.grid
    driver.editor.setCursorWidth(0)
    cached_image = grid.viewport().grab().toImage()
    grid._pixmaps.clear()
    return cached_image == grid.viewport().grab().toImage()


def test_pixmap_cache_is_invalidated_by_edits_and_view_changes(open_editor, qapp):
    driver = open_editor(*SOURCES)
    for action in (
        lambda: driver.confirm_targets("Línea 7 de la guía"),
        lambda: driver.type_text("palabra " * 40),
        lambda: driver.press_keys("Ctrl+Shift+A"),
        lambda: driver.press_keys("Ctrl+L"),
        lambda: driver.page.go_to_number(25),
        lambda: driver.window.resize(1100, 700),
        lambda: driver.press_keys("Ctrl++"),
        lambda: apply_theme(qapp, ColorScheme.DARK),
        lambda: apply_theme(qapp, ColorScheme.LIGHT),
    ):
        action()
        assert is_pixmap_cache_valid(driver)


def test_grid_caches_only_visible_rows(open_editor):
    driver = open_editor("word " * 3000, *SOURCES)
    grid = driver.page.grid
    for number in 1, 20, 41:
        driver.page.go_to_number(number)
        assert is_pixmap_cache_valid(driver)
        cached_height = sum(pixmap.height() for _, pixmap in grid._pixmaps.values())
        assert 0 < cached_height <= 1.3 * grid.viewport().height()
        assert set(grid._layouts) <= set(grid.visible_rows)
