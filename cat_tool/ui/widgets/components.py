"""Pages, cards, labels, buttons and layouts that the style sheet selects by class or `kind`."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)


class Page(QWidget):
    """A container with the canvas background color."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)


class Card(QFrame):
    def __init__(self, title: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._title = create_label(kind="caption")
        self.header = QHBoxLayout()
        self.header.addWidget(self._title, 1)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(12, 10, 12, 10)
        self.body.setSpacing(6)
        self.body.addLayout(self.header)
        self.set_title(title)

    def set_title(self, text: str) -> None:
        self._title.setText(text)
        self._title.setVisible(bool(text))
        self.setAccessibleName(text)


def create_label(text: str = "", kind: str = "", *, word_wrap: bool = True) -> QLabel:
    """Create a plain-text label; `text` is never interpreted as HTML."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(word_wrap)
    label.setProperty("kind", kind)
    return label


def create_button(
    text: str, on_click: Callable[[], object] | None = None, kind: str = ""
) -> QPushButton:
    button = QPushButton(text)
    button.setProperty("kind", kind)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click must not take focus from the editor
    if kind == "link":
        button.setCursor(Qt.CursorShape.PointingHandCursor)
    if on_click:
        button.clicked.connect(lambda: on_click())
    return button


def set_accessible_name[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Set the screen reader `name` of `widget` and return `widget`."""
    widget.setAccessibleName(name)
    return widget


def create_line_edit(name: str, placeholder: str = "") -> QLineEdit:
    return set_accessible_name(QLineEdit(placeholderText=placeholder or name), name)


def create_list_widget(name: str) -> QListWidget:
    list_widget = set_accessible_name(QListWidget(), name)
    list_widget.ensurePolished()  # otherwise rows added before show() lack padding and overlap
    return list_widget


def set_style_kind(widget: QWidget, kind: str) -> None:
    """Set the `kind` property of `widget` and reapply the style sheet."""
    if widget.property("kind") != kind:
        widget.setProperty("kind", kind)
        widget.style().polish(widget)


def create_row_layout(*widgets: QWidget | None, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    """Lay out `widgets` horizontally; each `None` adds a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(margin * 3 // 2, margin, margin * 3 // 2, margin)
    layout.setSpacing(spacing)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


def elide_text(text: str, widget: QWidget, width: int) -> str:
    """Elide the middle of `text` to `width` pixels, since file names often differ at the end."""
    return widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)


def format_tooltip(text: str) -> str:
    """Escape `text` for a tooltip, which Qt may otherwise interpret as HTML."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def create_centered_layout(page: QWidget, max_width: int) -> QVBoxLayout:
    """Add a centered, scrollable column of at most `max_width` pixels to `page`."""
    column = QWidget(maximumWidth=max_width)
    layout = QVBoxLayout(column)
    layout.setSpacing(14)
    background = Page()
    grid = QGridLayout(background)
    grid.addWidget(column, 1, 1)
    for index, (column_stretch, row_stretch) in enumerate([(1, 2), (100, 0), (1, 3)]):
        grid.setColumnStretch(index, column_stretch)
        grid.setRowStretch(index, row_stretch)
    scroll_area = QScrollArea(widgetResizable=True)
    scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroll_area.setWidget(background)
    page.setLayout(create_row_layout(scroll_area))
    return layout
