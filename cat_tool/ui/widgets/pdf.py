"""Renders HTML to PDF with Qt, which shapes all scripts and embeds the fonts."""

import sys

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QSizeF
from PySide6.QtGui import QGuiApplication, QPageLayout, QPageSize, QPdfWriter, QTextDocument


def render_pdf(html: str) -> bytes:
    """Render `html` as an A4 PDF. Works on any thread and without a display."""
    if QGuiApplication.instance() is None:
        # Windows and macOS always have a display, and only their native plug-ins find fonts.
        platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        QGuiApplication(["cat-tool", *platform])
    QEventLoop()  # creates the event dispatcher that layout timers need on a Python thread
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(output)
    writer.setResolution(96)  # the CSS pixel size
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(13, 15, 13, 15), QPageLayout.Unit.Millimeter)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    document.print_(writer)
    return bytes(output.data().data())
