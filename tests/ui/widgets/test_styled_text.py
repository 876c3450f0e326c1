import pytest
from PySide6.QtGui import QTextDocument

from cat_tool.ui.widgets.components import create_label, format_tooltip
from cat_tool.ui.widgets.markup import Line, Run, StyledSpan, TextStyle
from cat_tool.ui.widgets.styled_text import StyledTextView
from cat_tool.ui.widgets.theme import ColorScheme, apply_theme, get_colors
from testing.window_driver import send_keys

MARKUP = '<b>bold</b> &amp; <img src="x.png"> <a href="y">z</a>'


@pytest.fixture
def text_view(qtbot):
    widget = StyledTextView()
    qtbot.addWidget(widget)
    widget.resize(300, 20)
    widget.show()
    return widget


def test_html_is_displayed_literally(text_view):
    text_view.show_lines([Line([Run(MARKUP, spans=[StyledSpan(0, 3, TextStyle.HIGHLIGHTED)])])])
    tooltip_document = QTextDocument()
    tooltip_document.setHtml(format_tooltip(MARKUP))
    assert text_view.toPlainText() == tooltip_document.toPlainText() == MARKUP
    assert create_label(MARKUP).sizeHint().width() > create_label("bold & z").sizeHint().width()


def test_view_fits_text_height_and_activates_links_by_keyboard(text_view):
    clicks = []
    line_height = text_view.height()
    text_view.show_lines([Line([Run("words " * 40), Run("go", on_click=lambda: clicks.append(1))])])
    send_keys(text_view, "Tab", "Return")
    assert text_view.height() > 3 * line_height
    assert clicks == [1]


def compute_luminance(color):
    linear = [
        channel / 12.92 if channel < 0.04045 else ((channel + 0.055) / 1.055) ** 2.4
        for channel in color.getRgbF()
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", [ColorScheme.DARK, ColorScheme.LIGHT])
def test_theme_colors_meet_wcag_contrast_ratio(qapp, scheme):
    apply_theme(qapp, scheme)
    theme_colors = get_colors()._asdict()
    assert (compute_luminance(theme_colors["surface"]) < 0.5) == (scheme is ColorScheme.DARK)
    pairs = [
        (foreground, f"{foreground}_soft")
        for foreground in ("accent", "success", "warning", "error", "tag")
    ]
    pairs += [("muted", "active_row"), ("muted", "neutral_soft"), ("text", "highlight")]
    for pair in [*pairs, ("on_accent", "accent")]:
        darker, lighter = sorted(compute_luminance(theme_colors[name]) + 0.05 for name in pair)
        assert lighter / darker >= 4.5, pair
