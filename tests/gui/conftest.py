import pytest
from PySide6.QtCore import QSettings

from tests.engine.lender import loans, written
from tests.gui.driver import WindowDriver


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """The window with settings of its own. A test fails on an unexpected error, or on a thread that is left running."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    user = WindowDriver(qtbot, monkeypatch)
    yield user
    user.close()
    assert not user.faults


@pytest.fixture
def loan_file(tmp_path):
    return written(loans().drop(columns="part"), tmp_path / "loans.csv")
