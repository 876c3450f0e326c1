"""Labels, icons and badges for segment status and origin, distinguishable without color."""

from PySide6.QtCore import QCoreApplication, QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from cat_tool.ui.widgets.markup import Badge, BadgeStyle, create_match_badge
from cat_tool.ui.widgets.theme import get_colors
from translations_db.records.enums import Origin, Status
from translations_db.records.project import Segment

Polyline = list[tuple[float, float]]

# Icons are polylines in a 14-pixel square, because symbol coverage varies between fonts.
_CHECK_ICON: list[Polyline] = [[(2, 7.5), (5.5, 11), (12, 3.5)]]
_DOUBLE_CHECK_ICON: list[Polyline] = [
    [(0, 7.5), (3, 11), (9, 3.5)],
    [(7.5, 10), (8.3, 11), (14.3, 3.5)],
]
_CROSS_ICON: list[Polyline] = [[(3, 3), (11, 11)], [(11, 3), (3, 11)]]
_PENCIL_ICON: list[Polyline] = [[(2, 12), (2.7, 9), (10, 1.7), (12.3, 4), (5, 11.3), (2, 12)]]
_COMMENT_ICON: list[Polyline] = [
    [(2, 3), (12, 3), (12, 10), (7, 10), (4, 13), (4, 10), (2, 10), (2, 3)]
]
_STATUS_ICONS = {
    Status.TRANSLATED: (_CHECK_ICON, "success"),
    Status.APPROVED: (_DOUBLE_CHECK_ICON, "success"),
    Status.FINAL: (_DOUBLE_CHECK_ICON, "accent"),
    Status.REJECTED: (_CROSS_ICON, "error"),
}


def get_status_label(status: Status) -> str:
    return {
        Status.NEW: QCoreApplication.translate("Status", "New"),
        Status.DRAFT: QCoreApplication.translate("Status", "Draft"),
        Status.TRANSLATED: QCoreApplication.translate("Status", "Confirmed"),
        Status.REJECTED: QCoreApplication.translate("Status", "Rejected"),
        Status.APPROVED: QCoreApplication.translate("Status", "Approved"),
        Status.FINAL: QCoreApplication.translate("Status", "Final"),
    }[status]


def create_origin_badge(segment: Segment, has_updated_draft: bool = False) -> Badge | None:
    if segment.locked:
        return Badge(QCoreApplication.translate("Status", "locked"))
    if segment.score is not None:
        return create_match_badge(segment.score)
    badges: dict[str | None, Badge | None] = {
        None: None,
        Origin.WITHHELD: None,
        Origin.IMPORTED: Badge(QCoreApplication.translate("Status", "file")),
        Origin.PSEUDO: Badge(QCoreApplication.translate("Status", "pseudo"), BadgeStyle.WARNING),
        Origin.PROPAGATED: Badge(QCoreApplication.translate("Status", "repeat"), BadgeStyle.ACCENT),
    }
    mt_label = QCoreApplication.translate("Status", "MT")
    return badges.get(segment.origin, Badge(f"{mt_label} ↻" if has_updated_draft else mt_label))


def describe_segment(segment: Segment) -> str:
    """Return the status, origin and comment count of `segment` as text."""
    parts = [get_status_label(segment.status)]
    if segment.edited and segment.status is Status.DRAFT:
        parts.append(QCoreApplication.translate("Status", "edited"))
    if segment.locked:
        parts.append(QCoreApplication.translate("Status", "locked"))
    if segment.score is not None:
        parts.append(QCoreApplication.translate("Status", "{}% match").format(segment.score))
    elif segment.origin == Origin.WITHHELD:
        parts.append(QCoreApplication.translate("Status", "draft withheld"))
    elif segment.origin:
        parts.append(QCoreApplication.translate("Status", "origin: {}").format(segment.origin))
    if segment.comment_count:
        parts.append(
            QCoreApplication.translate("Status", "comments: {}").format(segment.comment_count)
        )
    return ", ".join(parts)


def paint_status_icon(painter: QPainter, origin: QPointF, segment: Segment) -> None:
    if segment.status in _STATUS_ICONS:
        polylines, color_name = _STATUS_ICONS[segment.status]
        _paint_icon(painter, origin, polylines, color_name, 1.9)
    elif segment.edited:
        _paint_icon(painter, origin, _PENCIL_ICON, "muted", 1.3)
    else:
        painter.setPen(QPen(get_colors().faint, 1.3))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(origin + QPointF(7, 7), 4.5, 4.5)


def paint_comment_icon(painter: QPainter, origin: QPointF) -> None:
    _paint_icon(painter, origin, _COMMENT_ICON, "accent", 1.3)


def _paint_icon(
    painter: QPainter, origin: QPointF, polylines: list[Polyline], color_name: str, width: float
) -> None:
    pen = QPen(getattr(get_colors(), color_name), width)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.setPen(pen)
    for polyline in polylines:
        painter.drawPolyline([origin + QPointF(*point) for point in polyline])
