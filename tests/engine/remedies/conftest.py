import pytest

from fairdesk.engine.remedies.registry import METHODS


@pytest.fixture
def on_tune_rows(monkeypatch):
    """Each method but the cards chooses on the tune rows, as on a very large file, so it can be recounted by hand."""
    for name, method in METHODS.items():
        if not name.startswith("scorecard"):
            monkeypatch.setitem(METHODS, name, method._replace(most_rows_in_folds=0))
