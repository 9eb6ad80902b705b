"""The analyses by name, in the order that they are run and shown."""

from typing import Any

from fairdesk.engine.analyses import (
    after_controls,
    denial_reasons,
    drivers,
    estimate_quality,
    estimates,
    focal_points,
    matched_pairs,
    outliers,
    overrides,
    performance,
    proxies,
    regressions,
    validation,
)
from fairdesk.engine.analyses.analysis import Analysis

_EXAMINATION = (focal_points, after_controls, regressions, denial_reasons, matched_pairs, outliers)
_IN_ORDER = (estimates, estimate_quality, *_EXAMINATION, drivers, proxies, performance, overrides, validation)
ANALYSES: dict[str, Analysis[Any]] = {each.ANALYSIS.name: each.ANALYSIS for each in _IN_ORDER}
