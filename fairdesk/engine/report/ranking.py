"""The order of findings: by the evidence, then by the people affected."""

from collections.abc import Iterable
from dataclasses import replace

from fairdesk.engine.display.phrases import Headline
from fairdesk.engine.measure.findings import Disparity, Finding
from fairdesk.engine.measure.intervals import ALPHA
from fairdesk.engine.measure.metrics import RATES, is_ratio
from fairdesk.engine.measure.sizes import FEWEST_AFFECTED, SMALL_GROUP
from fairdesk.engine.results import Audit
from fairdesk.engine.study.schema import Metric

SEVERITY: tuple[Finding | None, ...] = ("material", "inconclusive", None, "below_threshold", "not_measurable")
OUTWEIGHS = 10


def standing(headline: Headline) -> tuple[bool, bool, int]:
    """Sorts the most severe first, with those that rest on small groups after all that were measured on others."""
    return headline.finding == "not_measurable", headline.minor, SEVERITY.index(headline.finding)


def applicants_behind(audit: Audit, group: str, metric: Metric) -> float:
    """The applicants behind a group's figure."""
    counts = audit.counts[group]
    return counts.applicants if metric not in RATES else sum(x.whole for x in map(counts.share, RATES[metric]) if x)


def people_affected(audit: Audit, disparity: Disparity) -> float:
    """How many of the group would be decided otherwise at the reference's rates. A gap in means counts approvals."""
    metric = disparity.metric if disparity.metric in RATES else "approval_gap"
    own, other = audit.counts[disparity.group], audit.counts[audit.reference]
    shares = ((own.share(rate), other.share(rate)) for rate in RATES[metric])
    return sum(abs(theirs.rate - mine.rate) * mine.whole for mine, theirs in shares if mine and theirs)


def is_minor(audit: Audit, disparity: Disparity) -> bool:
    """Whether the group or its reference is small, unless the finding is material and affects many all the same."""
    own, other = (applicants_behind(audit, group, disparity.metric) for group in (disparity.group, audit.reference))
    affected = people_affected(audit, disparity) * min(own, other) / (own or 1)
    return min(own, other) < SMALL_GROUP and not (disparity.finding == "material" and affected >= FEWEST_AFFECTED)


def in_rank_order(audit: Audit, disparities: Iterable[Disparity]) -> list[Disparity]:
    """Among findings of equal standing, a gap against its group comes before one in its favour."""

    def rank(each: Disparity) -> tuple[bool, int, bool, float]:
        value = each.estimate.value or 0.0
        favoured = value > 1 if is_ratio(each.metric) else value < 0
        return is_minor(audit, each), SEVERITY.index(each.finding), favoured, -people_affected(audit, each)

    return sorted(disparities, key=rank)


def weighed(audit: Audit, disparity: Disparity, headline: Headline) -> Headline:
    minor = is_minor(audit, disparity) or disparity.group not in audit.known
    return replace(headline, affected=people_affected(audit, disparity), minor=minor)


def outweighing(audit: Audit, doubtful: Disparity, others: Iterable[Disparity]) -> Disparity | None:
    """A gap that is beyond chance and affects far more people than an inconclusive one, if there is any."""
    sure = (each for each in others if each.p_holm is not None and each.p_holm < ALPHA and not is_minor(audit, each))
    most = max(sure, key=lambda each: people_affected(audit, each), default=None)
    return most if most and people_affected(audit, most) > OUTWEIGHS * people_affected(audit, doubtful) else None
