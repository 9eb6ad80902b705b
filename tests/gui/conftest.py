import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QMenu

from tests.engine.lender import loans, written
from tests.gui.driver import WindowDriver


def top_level_widgets():
    """Menus are left out: each pyqtgraph plot has one with no parent, which only the garbage collector frees."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return {each for each in QApplication.topLevelWidgets() if not isinstance(each, QMenu)}


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """A window with its own settings. A test fails on an unexpected error, a leaked widget or a running thread."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    before = top_level_widgets()
    user = WindowDriver(qtbot, monkeypatch)
    yield user
    user.close()
    assert not user.faults
    assert top_level_widgets() <= before


@pytest.fixture
def loan_file(tmp_path):
    return written(loans().drop(columns="part"), tmp_path / "loans.csv")
