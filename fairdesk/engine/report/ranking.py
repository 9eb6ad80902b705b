"""The order of findings: by the evidence, then by the people affected."""

from collections.abc import Iterable
from dataclasses import replace

from fairdesk.engine.display.phrases import Headline
from fairdesk.engine.examination.prices import in_basis_points
from fairdesk.engine.measure.findings import SEVERITY, Disparity
from fairdesk.engine.measure.intervals import ALPHA
from fairdesk.engine.measure.metrics import RATES, is_against, is_ratio
from fairdesk.engine.measure.sizes import FEWEST_AFFECTED, SMALL_GROUP
from fairdesk.engine.results import Audit, Groups
from fairdesk.engine.study.schema import Metric

OUTWEIGHS = 10


def standing(headline: Headline) -> tuple[bool, bool, bool, float]:
    """Sorts the most severe first. Those that rest on small groups follow the others, and last what the law allows."""
    return headline.finding == "not_measurable", headline.allowed, headline.minor, severity(headline)


def severity(headline: Headline) -> float:
    """A gap that is material after controls comes before a raw one, and one that they explain comes next."""
    if headline.explained:
        return 0.5
    return -0.5 if headline.adjusted and headline.finding == "material" else SEVERITY.index(headline.finding)


def is_significant(disparity: Disparity) -> bool:
    return disparity.p_holm is not None and disparity.p_holm < ALPHA


def is_allowed(groups: Groups, disparity: Disparity) -> bool:
    """Whether a gap that is not within its threshold is in favour of the elderly, as the law allows."""
    if (value := disparity.estimate.value) is None or disparity.finding == "below_threshold":
        return False
    return groups.favours_elders(disparity.group, is_against(disparity.metric, value))


def applicants_behind(audit: Audit, group: str, metric: Metric) -> float:
    """The applicants behind a group's figure."""
    counts = audit.counts[group]
    if metric.endswith(("withdrawal_gap", "price_gap")):
        return audit.behind(group, "price" if metric.endswith("price_gap") else "withdrawal")
    return counts.applicants if metric not in RATES else sum(x.whole for x in map(counts.share, RATES[metric]) if x)


def people_affected(audit: Audit, disparity: Disparity) -> float:
    """How many of the group would fare otherwise at the reference's rates. A gap in scores counts approvals.

    A gap in price counts the borrowers, each in full from one percentage point, or in any other unit from 1.
    """
    metric, gap = disparity.metric, abs(disparity.estimate.value or 0.0)
    if metric.endswith("price_gap"):
        points = in_basis_points(gap, audit.price_unit)
        return min(1.0, gap if points is None else points / 100) * applicants_behind(audit, disparity.group, metric)
    if metric in ("withdrawal_gap", "adjusted_withdrawal_gap", "adjusted_approval_gap"):
        return gap * applicants_behind(audit, disparity.group, metric)
    own, other = audit.counts[disparity.group], audit.counts[audit.reference]
    shares = ((own.share(rate), other.share(rate)) for rate in RATES[metric if metric in RATES else "approval_gap"])
    return sum(abs(theirs.rate - mine.rate) * mine.whole for mine, theirs in shares if mine and theirs)


def is_minor(audit: Audit, disparity: Disparity) -> bool:
    """Whether the group or its reference is small, unless the finding is material and affects many all the same."""
    own, other = (applicants_behind(audit, group, disparity.metric) for group in (disparity.group, audit.reference))
    affected = people_affected(audit, disparity) * min(own, other) / (own or 1)
    return min(own, other) < SMALL_GROUP and not (disparity.finding == "material" and affected >= FEWEST_AFFECTED)


def in_rank_order(audit: Audit, disparities: Iterable[Disparity], groups: Groups | None = None) -> list[Disparity]:
    """Among findings of equal standing, a gap against its group comes before one in its favour.

    Given the attribute's `groups`, the gaps that the law allows come last.
    """

    def rank(each: Disparity) -> tuple[bool, bool, int, bool, float]:
        value = each.estimate.value or 0.0
        favoured = value != is_ratio(each.metric) and not is_against(each.metric, value)
        allowed = groups is not None and is_allowed(groups, each)
        return allowed, is_minor(audit, each), SEVERITY.index(each.finding), favoured, -people_affected(audit, each)

    return sorted(disparities, key=rank)


def weighed(audit: Audit, disparity: Disparity, headline: Headline) -> Headline:
    minor = is_minor(audit, disparity) or disparity.group not in audit.known
    return replace(headline, affected=people_affected(audit, disparity), minor=minor)


def outweighing(audit: Audit, doubtful: Disparity, others: Iterable[Disparity]) -> Disparity | None:
    """A gap that is beyond chance and affects far more people than an inconclusive one, if there is any."""
    sure = (each for each in others if is_significant(each) and not is_minor(audit, each))
    most = max(sure, key=lambda each: people_affected(audit, each), default=None)
    return most if most and people_affected(audit, most) > OUTWEIGHS * people_affected(audit, doubtful) else None
