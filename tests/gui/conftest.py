import pytest
from PySide6.QtCore import QSettings

from tests.engine.lender import loans, written
from tests.gui.officer import Officer


@pytest.fixture
def officer(qtbot, tmp_path, monkeypatch):
    """The window with settings of its own. A test fails on an unexpected error, or on a thread that is left running."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    officer = Officer(qtbot, monkeypatch)
    yield officer
    officer.leave()
    assert not officer.faults


@pytest.fixture
def loan_file(tmp_path):
    return written(loans().drop(columns="part"), tmp_path / "loans.csv")
