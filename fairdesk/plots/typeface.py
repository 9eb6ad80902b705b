"""The typeface of the window, the plots and the PDF. It is loaded before the start page, so it imports little."""

from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

from fairdesk.engine.base.bundled import RESOURCES

FAMILY = "Inter"


def use_typeface() -> None:
    if (font := QApplication.font()).family() != FAMILY:
        for file in (RESOURCES / "fonts").glob("*.otf"):
            QFontDatabase.addApplicationFontFromData(file.read_bytes())
        QApplication.setFont(QFont(FAMILY, font.pointSize()))
