"""The light and dark themes. The active one is derived from the application's palette."""

import tomllib
from enum import StrEnum
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import cat_resources

_RESOURCE_DIRECTORY = Path(cat_resources.__file__).parent
_FONT_FAMILY = "Inter"
_FONT_PIXELS = 13


class ColorScheme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


class ThemeColors(NamedTuple):
    """Field names are the keys of `colors.toml` and the variables of `window.qss`."""

    surface: QColor
    canvas: QColor
    separator: QColor
    border: QColor
    text: QColor
    muted: QColor
    faint: QColor
    accent: QColor
    accent_soft: QColor
    on_accent: QColor
    active_row: QColor
    highlight: QColor
    success: QColor
    success_soft: QColor
    warning: QColor
    warning_soft: QColor
    term: QColor
    error: QColor
    error_soft: QColor
    tag: QColor
    tag_soft: QColor
    neutral_soft: QColor


def get_colors() -> ThemeColors:
    is_dark = QApplication.palette().color(QPalette.ColorRole.Base).lightnessF() < 0.5
    return _load_colors(ColorScheme.DARK if is_dark else ColorScheme.LIGHT)


def load_application_icon() -> QIcon:
    return QIcon(str(_RESOURCE_DIRECTORY / "icons" / "cat-tool.svg"))


def apply_theme(application: QApplication, scheme: ColorScheme) -> None:
    if scheme is ColorScheme.SYSTEM:
        is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        scheme = ColorScheme.DARK if is_dark else ColorScheme.LIGHT
    colors = _load_colors(scheme)
    style_sheet = Template(
        (_RESOURCE_DIRECTORY / "themes" / "window.qss").read_text(encoding="utf-8")
    ).substitute(
        {name: color.name() for name, color in colors._asdict().items()},
        icons=(_RESOURCE_DIRECTORY / "icons").as_posix(),
    )
    if style_sheet == application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(_create_font())
    application.setPalette(_create_palette(colors))
    application.setStyleSheet(style_sheet)


@cache
def _load_colors(scheme: ColorScheme) -> ThemeColors:
    schemes = tomllib.loads(
        (_RESOURCE_DIRECTORY / "themes" / "colors.toml").read_text(encoding="utf-8")
    )
    return ThemeColors(**{name: QColor(value) for name, value in schemes[scheme].items()})


def _create_font() -> QFont:
    font = QFont(_FONT_FAMILY) if QFontDatabase.hasFamily(_FONT_FAMILY) else QApplication.font()
    font.setPixelSize(_FONT_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def _create_palette(colors: ThemeColors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colors.surface, colors.surface)
    for color, roles in (
        (colors.surface, [role.Base, role.ToolTipBase]),
        (colors.canvas, [role.AlternateBase]),
        (colors.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (colors.faint, [role.PlaceholderText]),
        (colors.accent, [role.Highlight, role.Link, role.LinkVisited, role.Accent]),
        (colors.on_accent, [role.HighlightedText]),
    ):
        for color_role in roles:
            palette.setColor(color_role, color)
    for color_role in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, color_role, colors.faint)
    return palette
