"""The typeface of the window, the plots and the PDF. It is loaded before the start page, so it imports little."""

from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

from fairdesk.engine.base.bundled import RESOURCES

FAMILY = "Inter"


def use_typeface() -> None:
    """Make it the application's font, at the system's size. A letter that it lacks comes from the system's fonts."""
    if (font := QApplication.font()).family() != FAMILY:
        for weight in ("Regular", "Bold"):
            QFontDatabase.addApplicationFontFromData((RESOURCES / "fonts" / f"{FAMILY}-{weight}.otf").read_bytes())
        font.setFamilies([FAMILY])
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        QApplication.setFont(font)
