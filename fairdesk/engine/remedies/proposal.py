"""The one proposal, the fairest policy that costs nothing, and the pilot that a proposal may need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairdesk.engine.portfolio.unknown_outcomes import CENTRAL, HIGH, LOW
from fairdesk.engine.remedies.choice import NOISIEST, Grounds, TunedPolicy, is_usable, too_few
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.registry import complexity, problem_of
from fairdesk.engine.stats.counts import total
from fairdesk.engine.stats.criteria import within
from fairdesk.engine.stats.swap_sets import revenue_difference

PILOT_BEYOND = 0.05
"""The share of today's revenue by which the cautious end may lie under the central figure, for adoption."""
Z_SURE, Z_POWER = 1.645, 0.842
USUAL_WINDOW, BAD_RATE_RISE = 12, 1.25
ALIKE_GAPS, MOST_OF_THE_WAY = 0.01, 0.6
"""The best of hundreds of models is flattered by the rows that chose it, so a simpler one may fall this far short."""


@dataclass(frozen=True)
class Pilot:
    """So many `loans`, drawn at random among the newly approved, who are that `share` of all the applicants.

    They are enough to tell the central of their `bad_rates` from the high one. Booking them takes `months`, if the
    yearly applications are known, and their outcomes then take `window` more. `cautious_loss` is what they lose at
    the high odds, and `most_loss` if every one defaults.
    """

    loans: int
    share: float
    months: int | None
    window: int
    bad_rates: tuple[float, ...]
    cautious_loss: float
    most_loss: float


@dataclass(frozen=True)
class Proposal:
    """A policy that the brief puts forward, and the limit that it is to be held to."""

    policy: str
    kind: Literal["limit", "no_cost"]
    limit: float
    pilot: Pilot | None = None


def costs_nothing(problem: Problem, policies: Sequence[TunedPolicy], grounds: Grounds) -> TunedPolicy | None:
    """The fairest policy that does no harm and earns what the base does. Of those that are alike, the simplest.

    None too if the rows are so few that its cost is not known.
    """
    base = grounds.base
    usable = (each for each in policies if is_usable(each, problem.repair) and not each.metrics.harm)
    today = base.metrics.gap or 0.0
    fairer = (x for x in usable if within(x.metrics.bound, today) and within(x.metrics.gap, today - ALIKE_GAPS))

    def is_free(each: TunedPolicy) -> bool:
        """A model that was learnt or picked on these rows must win by more than the luck of that."""
        if not each.metrics.feasible or (gain := each.revenue - base.revenue) < 0:
            return False
        if each.policy.dropped_from_own or each.policy.method == "cutoff":
            return True
        on = problem_of(problem, each.policy)
        new, old = (x.policy.rule.approval(on.applicants) for x in (each, base))
        # Among many trees that are as good as a trained base, one is bound to beat it by a standard error.
        rivals = base.policy.name != "existing" and not each.policy.rule.card
        return gain >= (3 if rivals else 1) * revenue_difference(on.tune, new, old)[1]

    free = list(filter(is_free, fairer))
    if not free or too_few(problem.gap.criterion, free[0].metrics):
        return None
    if problem.evidence:
        # Approving nearly everyone closes any gap, and is free only if the estimate for the refused is right.
        most = BAD_RATE_RISE * _bad_rate(base)
        free = [each for each in free if _bad_rate(each) <= most] or [min(free, key=_bad_rate)]
    near = _nearly_fairest(free, today)
    score = min(near, key=lambda each: (complexity(each.policy), -each.revenue)).policy.rule.score
    found = max(_nearly_fairest([x for x in near if x.policy.rule.score == score]), key=lambda each: each.revenue)
    known = grounds.paired_error(found.policy, base.policy) <= NOISIEST * max(abs(base.revenue), found.revenue)
    return found if known else None


def _bad_rate(tuned: TunedPolicy) -> float:
    return total(next(iter(tuned.metrics.counts.values())).values()).bad_rate or 0.0


def _nearly_fairest(policies: Sequence[TunedPolicy], today: float = 0.0) -> list[TunedPolicy]:
    """Those within the margin of the narrowest gap, or that go most of the way to it from `today`'s."""
    fairest = min((each.metrics for each in policies), key=lambda each: each.gap or 0.0)
    gap = fairest.gap or 0.0
    slack = max(ALIKE_GAPS, (fairest.bound or 0.0) - gap, (1 - MOST_OF_THE_WAY) * (today - gap))
    return [each for each in policies if within(each.metrics.gap, gap + slack)]


def propose(
    problem: Problem,
    recommended: dict[float, TunedPolicy],
    free: TunedPolicy | None,
    threshold: float,
    window: int | None,
) -> list[Proposal]:
    """The proposal, and then the policy that costs nothing if that is another. Empty if nothing is proposed.

    `window` is the months that a loan takes to show its outcome, if that is known.
    """
    reaching = {limit: each for limit, each in recommended.items() if within(each.metrics.bound, threshold)}
    found = []
    if reaching and not within(problem.today.gap, threshold) and not (free and within(free.metrics.bound, threshold)):
        limit = max(reaching, key=lambda each: (reaching[each].revenue, -each))
        found.append(Proposal(reaching[limit].policy.name, "limit", limit, pilot_for(problem, reaching[limit], window)))
    if free:
        bound = free.metrics.bound or 0.0
        limit = threshold if within(bound, threshold) else math.ceil(bound * 100) / 100
        found.append(Proposal(free.policy.name, "no_cost", limit, pilot_for(problem, free, window)))
    return found


def pilot_for(problem: Problem, tuned: TunedPolicy, window: int | None) -> Pilot | None:
    """None where the loans with no outcome leave the revenue sure enough to adopt the policy outright."""
    rows, study = problem.tune, problem.trainer.study
    if not (unknown := rows.unknown):
        return None
    new, old = (each.approval(problem.applicants) for each in (tuned.policy.rule, problem.base))
    doubt = rows.weight * (unknown.defaults[HIGH] - unknown.defaults[CENTRAL])
    today = abs((rows.weight * old) @ rows.profit)
    if doubt @ (unknown.stake * (new - old)) <= PILOT_BEYOND * today:
        return None
    newly = rows.weight * np.maximum(new - old, 0) * (doubt > 0)
    rates = _, central, high = tuple(float(unknown.defaults[end] @ newly / newly.sum()) for end in (LOW, CENTRAL, HIGH))
    spread = Z_SURE * math.sqrt(central * (1 - central)) + Z_POWER * math.sqrt(high * (1 - high))
    loans, share = 10 * math.ceil((spread / (high - central)) ** 2 / 10), float(newly.sum() / rows.weight.sum())
    yearly = study.money and study.money.applications_per_year
    months = math.ceil(12 * loans / (share * yearly)) if yearly else None
    central_chance, worst = unknown.defaults[CENTRAL], (unknown.defaults[HIGH], 1)
    losses = ((chance - central_chance) * unknown.stake - rows.profit for chance in worst)
    cautious, most = (max(0.0, loans * float(each @ newly / newly.sum())) for each in losses)
    return Pilot(loans, share, months, window or USUAL_WINDOW, rates, cautious, most)
