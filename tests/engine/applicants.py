"""Small made-up portfolios, built without a file."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.portfolio.portfolio import prepare_portfolio
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.stats.counts import Counts
from fairdesk.engine.study import parse_study
from fairdesk.engine.study.profile import load_profile


def column_of(values, name="x"):
    """Numbers, text, or numbers with words among them. None is an empty cell."""
    if isinstance(values, Column):
        return values
    cells = pd.Series(list(values), dtype=object)
    words = cells.map(lambda cell: isinstance(cell, str)).astype(bool)
    numbers = cells.mask(words).astype(float).to_numpy()
    text = pd.Categorical(cells.where(words)) if words.any() else None
    if text is not None and np.isnan(numbers).all():
        return Column(name, "text", text=text)
    return Column(name, "number", numbers, text)


def table_of(columns):
    typed = {name: column_of(values, name) for name, values in columns.items()}
    return Table("loans.csv", len(next(iter(typed.values()))), typed)


def study_of(data=None, **settings):
    """Unless told otherwise, an untrained audit of the column `approved` by the column `group`."""
    audit = {"attribute": [{"column": "group"}], "existing": {"decision": "approved", "approved": [1]}}
    return parse_study({"data": {"file": "loans.csv", **(data or {})}} | audit | settings)


def intake_of(columns, **settings):
    study = study_of(**settings)
    return prepare_portfolio(study, table_of(columns), load_profile(study.profile))


def approving(approved, applicants):
    """A group with no known outcome."""
    return Counts(unknown_approved=approved, unknown_refused=applicants - approved)


def confusion(good_approved, good, bad_approved, bad, loss=1):
    earned = good_approved - loss * bad_approved
    return Counts(good_approved, bad_approved, 0, good - good_approved, bad - bad_approved, 0, earned, good + bad)


@contextmanager
def refused(key, setting):
    """Expect the error of that key at that setting, and that it can be put into words."""
    with pytest.raises(FairDeskError) as caught:
        yield caught
    assert (caught.value.message.key, caught.value.setting) == (key, setting)
    assert str(caught.value)
