"""Takes the manual's pictures of the real window: `python -m tools.pictures`."""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

from fairdesk.gui.main_window import MainWindow
from fairdesk.gui.pages.topics import ExaminationPage
from fairdesk.gui.pages.what_if import WhatIfPage
from fairdesk.gui.widgets.plot_view import PlotView

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"
PICTURES = {
    ("mortgages", ""): {"data": "questions", "findings": "findings", "redlining": "redlining"},
    ("car-loans", ""): {"restitution": "examination"},
    ("credit-cards", ""): {"options": "options", "tradeoff": "tradeoff", "what-if": "what_if"},
    ("adult", "odds"): {"roc": "roc"},
}
"""By sample and classic study, each picture's page."""
PLOTS_ALONE = ("tradeoff", "roc")
"""The README sets these side by side, where a whole window would be too small to read."""


def settle(window: MainWindow) -> None:
    quiet_from = time.monotonic() + 0.5
    while time.monotonic() < quiet_from or (window.runs and window.runs.worker.busy):
        QApplication.processEvents()
        time.sleep(0.01)


def pose(window: MainWindow, name: str) -> QWidget:
    """Turn to a page, set it up for its picture, and give the widget to take."""
    assert window.view
    window.view.show_page(name)
    settle(window)
    page = window.view.pages[name]
    if isinstance(page, ExaminationPage):
        page.open_topic("restitution")
    elif isinstance(page, WhatIfPage):
        page.start.setCurrentIndex(scorecard := page.start.count() - 1)
        page.start.activated.emit(scorecard)
    elif name == "tradeoff" and page.state.results:
        page.state.select(policy=page.state.results.default_policy)
    settle(window)
    return next(plot for plot in page.findChildren(PlotView) if plot.isVisible()) if name in PLOTS_ALONE else window


def main() -> None:
    application = QApplication(["fairdesk"])
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        window = MainWindow()
        window.resize(1366, 768)
        window.show()
        for sample, pages in PICTURES.items():
            window.projects.open_sample(*sample)
            settle(window)
            for name, page in pages.items():
                pose(window, page).grab().save(str(FOLDER / f"{name}.png"), quality=0)
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
