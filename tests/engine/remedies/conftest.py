import pytest

from fairdesk.engine.remedies.registry import METHODS


@pytest.fixture
def on_tune_rows(monkeypatch):
    """Every method chooses as on a very large file: on rows that no model has seen, which can be recounted by hand."""
    for name, method in METHODS.items():
        monkeypatch.setitem(METHODS, name, method._replace(most_rows_in_folds=0))
