"""The dialog for the user's name and role, the color scheme and the font size."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from cat_tool.core.user_profile import User, get_current_user
from cat_tool.ui.widgets.dialogs import Dialog, create_form_layout
from cat_tool.ui.widgets.preferences import FONT_SIZES, Preferences
from cat_tool.ui.widgets.theme import ColorScheme
from translations_db.records.enums import Role


class SettingsDialog(Dialog):
    def __init__(self, settings: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Settings"))
        self._user = get_current_user()
        self.name = QLineEdit(self._user.name)
        self.role = _create_combo_box(
            {
                Role.TRANSLATOR: self.tr("Translator"),
                Role.REVIEWER: self.tr("Reviewer"),
                Role.MANAGER: self.tr("Manager"),
            },
            self._user.role,
        )
        self.scheme = _create_combo_box(
            {
                ColorScheme.SYSTEM: self.tr("As the system"),
                ColorScheme.LIGHT: self.tr("Light"),
                ColorScheme.DARK: self.tr("Dark"),
            },
            settings.scheme,
        )
        self.font_size = QSpinBox(minimum=FONT_SIZES[0], maximum=FONT_SIZES[-1])
        self.font_size.setValue(settings.font_size)
        fields = create_form_layout(
            (self.tr("Your name"), self.name),
            (self.tr("Your role"), self.role),
            (self.tr("Colours"), self.scheme),
            (self.tr("Text size"), self.font_size),
        )
        self.body.addLayout(fields)
        self.add_buttons(self.tr("Apply"))

    def get_user(self) -> User:
        return User(self.name.text().strip() or self._user.name, Role(self.role.currentData()))


def _create_combo_box(titles: dict[str, str], selected_value: str) -> QComboBox:
    combo_box = QComboBox()
    for value, title in titles.items():
        combo_box.addItem(title, str(value))
    combo_box.setCurrentIndex(combo_box.findData(str(selected_value)))
    return combo_box
