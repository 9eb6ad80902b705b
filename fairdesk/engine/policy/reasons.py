"""Adverse action reasons."""

import numpy as np

from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import Message

MOST_REASONS = 4

Reasons = tuple[Message | str, ...]
"""Most important first. Text is a column's name."""


def principal_reasons(parts: dict[str, Floats]) -> list[Reasons]:
    """From each column's contributions, the columns that count most against each applicant."""
    names, figures = list(parts), np.column_stack(list(parts.values()))
    ranks = np.argsort(figures, axis=1, kind="stable")[:, :MOST_REASONS]
    against = (figures < 0).sum(axis=1).tolist()
    return [tuple(names[at] for at in line[:count]) for line, count in zip(ranks.tolist(), against, strict=True)]
