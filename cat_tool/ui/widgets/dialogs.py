"""Dialog base classes, and file dialogs that start in the last used directory."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QLayout,
    QVBoxLayout,
    QWidget,
)

from cat_tool.ui.widgets.components import create_button, create_label
from cat_tool.ui.widgets.preferences import Preferences


class Dialog(QDialog):
    """A dialog that is deleted when it closes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(20, 18, 20, 16)
        self.body.setSpacing(12)

    def add_buttons(self, accept_text: str, cancellable: bool = True) -> QDialogButtonBox:
        button_box = QDialogButtonBox()
        self.accept_button = create_button(accept_text, kind="primary")
        button_box.addButton(self.accept_button, QDialogButtonBox.ButtonRole.AcceptRole)
        if cancellable:
            cancel_button = create_button(QCoreApplication.translate("Dialog", "Cancel"))
            button_box.addButton(cancel_button, QDialogButtonBox.ButtonRole.RejectRole)
        button_box.accepted.connect(self.accept)
        button_box.rejected.connect(self.reject)
        self.body.addWidget(button_box)
        self.accept_button.setDefault(True)
        return button_box


class PromptDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.body.addWidget(create_label(title, "heading"))
        self.body.addWidget(create_label(text))


def create_form_layout(*fields: tuple[str, QWidget | QLayout]) -> QGridLayout:
    """Lay out `fields`, which are (title, widget or layout) pairs, one per row."""
    layout = QGridLayout()
    layout.setHorizontalSpacing(16)
    layout.setVerticalSpacing(10)
    layout.setColumnStretch(1, 1)
    for row_index, (title, field) in enumerate(fields):
        layout.addWidget(create_label(title, word_wrap=False), row_index, 0)
        if isinstance(field, QLayout):
            layout.addLayout(field, row_index, 1)
        else:
            field.setAccessibleName(field.accessibleName() or title)
            layout.addWidget(field, row_index, 1)
    return layout


def ask_confirmation(parent: QWidget, title: str, text: str, accept_text: str) -> bool:
    dialog = PromptDialog(parent, title, text)
    dialog.add_buttons(accept_text)
    return bool(dialog.exec())


def format_name_filter(name: str, suffixes: Iterable[str]) -> str:
    """Return a file dialog filter for `suffixes`, followed by one for all files."""
    patterns = " ".join(f"*{suffix}" for suffix in sorted(suffixes))
    return f"{name} ({patterns});;{QCoreApplication.translate('Dialog', 'All files')} (*)"


def choose_files(parent: QWidget, title: str, name_filter: str = "") -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_get_last_directory()), name_filter)
    return [path for name in names if (path := _record_selected_path(name))]


def choose_file(
    parent: QWidget, title: str, name_filter: str = "", start_directory: Path | None = None
) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(
        parent, title, str(start_directory or _get_last_directory()), name_filter
    )
    return _record_selected_path(name)


def choose_directory(parent: QWidget, title: str) -> Path | None:
    return _record_selected_path(
        QFileDialog.getExistingDirectory(parent, title, str(_get_last_directory()))
    )


def choose_output_file(parent: QWidget, title: str, default_name: str) -> Path | None:
    """Show a save dialog; append the suffix of `default_name` if the user enters none."""
    default_path = _get_last_directory() / default_name
    name_filter = f"*{default_path.suffix}"
    path = _record_selected_path(
        QFileDialog.getSaveFileName(parent, title, str(default_path), name_filter)[0]
    )
    return path and (path if path.suffix else path.with_suffix(default_path.suffix))


def open_path_externally(path: Path) -> None:
    """Open `path` with the desktop's default application."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def _get_last_directory() -> Path:
    return Path(Preferences().get_string("folder") or Path.home())


def _record_selected_path(name: str) -> Path | None:
    if not name:
        return None
    Preferences().setValue("folder", str(Path(name).parent))
    return Path(name)
