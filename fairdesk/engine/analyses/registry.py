"""The analyses by name, in the order that they are run and shown."""

from typing import Any

from fairdesk.engine.analyses import drivers, overrides, performance, proxies
from fairdesk.engine.analyses.analysis import Analysis

_IN_ORDER = (drivers.ANALYSIS, proxies.ANALYSIS, performance.ANALYSIS, overrides.ANALYSIS)
ANALYSES: dict[str, Analysis[Any]] = {each.name: each for each in _IN_ORDER}
