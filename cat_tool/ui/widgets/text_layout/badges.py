"""Renders badges as inline images, each of which is one character in a document."""

from PySide6.QtCore import QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QFontMetricsF,
    QGuiApplication,
    QPainter,
    QPixmap,
    QPixmapCache,
    QTextCharFormat,
    QTextDocument,
    QTextImageFormat,
)

from cat_tool.core.tagged import Tag, TagKind
from cat_tool.ui.widgets.markup import Badge, BadgeStyle
from cat_tool.ui.widgets.theme import get_colors

_TAG_LABELS = {TagKind.OPEN: "{}›", TagKind.CLOSE: "‹{}", TagKind.PLACEHOLDER: "{}"}
_MIRRORED_LABELS = _TAG_LABELS | {TagKind.OPEN: "‹{}", TagKind.CLOSE: "{}›"}
_MARGIN_PIXELS = 1


def create_tag_badge(tag: Tag, direction: Qt.LayoutDirection) -> Badge:
    """Return the badge for `tag`, whose arrow points at the enclosed text in `direction`."""
    labels = _MIRRORED_LABELS if direction is Qt.LayoutDirection.RightToLeft else _TAG_LABELS
    return Badge(labels[tag.kind].format(tag.number), BadgeStyle.TAG)


def create_badge_format(document: QTextDocument, badge: Badge) -> QTextImageFormat:
    """Add the image of `badge` to `document` and return the character format that displays it."""
    font = document.defaultFont()
    pixmap = render_badge(badge, font)
    name = f"chip:{pixmap.cacheKey()}"
    document.addResource(QTextDocument.ResourceType.ImageResource.value, QUrl(name), pixmap)
    image_format = QTextImageFormat()
    image_format.setName(name)
    image_format.setWidth(pixmap.deviceIndependentSize().width())
    image_format.setHeight(pixmap.deviceIndependentSize().height())
    image_format.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBaseline)
    return image_format


def render_badge(badge: Badge, line_font: QFont) -> QPixmap:
    """Return a cached pixmap of `badge`, sized to the line height of `line_font`."""
    foreground, background = (getattr(get_colors(), name) for name in badge.style.value)
    scale = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
    cache_key = f"{line_font.key()} {scale} {foreground.name()} {background.name()} {badge.text}"
    pixmap = QPixmap()
    if QPixmapCache.find(cache_key, pixmap):
        return pixmap

    font = QFont(line_font)
    font.setPixelSize(max(11, round(QFontInfo(line_font).pixelSize() * 0.75)))
    font.setWeight(QFont.Weight.DemiBold)
    font.setItalic(False)
    padding = font.pixelSize() * (0.7 if badge.style is BadgeStyle.TAG else 1.0)
    width = QFontMetricsF(font).horizontalAdvance(badge.text) + padding + 2 * _MARGIN_PIXELS
    size = QSizeF(round(width), int(QFontMetricsF(line_font).height()))
    pixmap = QPixmap((size * scale).toSize())
    pixmap.setDevicePixelRatio(scale)
    pixmap.fill(Qt.GlobalColor.transparent)
    rect = QRectF(_MARGIN_PIXELS, 0, size.width() - 2 * _MARGIN_PIXELS, size.height())
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(background)
        painter.drawRoundedRect(rect, 4, 4)
        painter.setPen(foreground)
        painter.setFont(font)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, badge.text)
    QPixmapCache.insert(cache_key, pixmap)
    return pixmap
