"""Takes the manual's pictures of the real window: `python -m tools.pictures`."""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from fairdesk.gui.main_window import MainWindow

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"
PICTURES = {
    ("mortgages", ""): {"findings": "findings"},
    ("credit-cards", ""): {"data": "questions", "options": "options", "tradeoff": "tradeoff"},
    ("adult", "odds"): {"roc": "roc"},
}
"""By sample and classic study, each picture's page."""


def settle(window: MainWindow) -> None:
    quiet_from = time.monotonic() + 0.5
    while time.monotonic() < quiet_from or (window.runs and window.runs.worker.busy):
        QApplication.processEvents()
        time.sleep(0.01)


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
                assert window.view
                window.view.show_page(page)
                if page == "tradeoff" and (state := window.app.study) and state.results:
                    state.select(policy=state.results.default_policy)
                settle(window)
                window.grab().save(str(FOLDER / f"{name}.png"))
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
