"""The selection that a page, plot or sentence is about."""

from dataclasses import dataclass

from fairdesk.engine.examination.sample import Target
from fairdesk.engine.study.schema import Metric


@dataclass(frozen=True)
class Focus:
    policy: str
    attribute: str
    segment: str | None = None
    group: str | None = None
    metric: Metric | None = None
    method: str | None = None
    analysis: str = ""
    zoomed: bool = True
    on_tune: bool = False
    target: Target | None = None
    limit: float | None = None
    brief: bool = False
    """A plot then has a plain title, and keeps to its few largest parts."""
