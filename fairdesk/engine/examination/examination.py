"""The gap after controls, by double machine learning (Chernozhukov et al. 2018, the partially linear model)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Codes, Floats
from fairdesk.engine.examination.cross_fitting import CrossFit, Lines, cross_fit, splits_for
from fairdesk.engine.examination.features import Feature, encode, features_of
from fairdesk.engine.examination.folds import Identities
from fairdesk.engine.examination.membership_fit import MembershipFit, SideFit, fit_membership
from fairdesk.engine.examination.regression import regressions_of
from fairdesk.engine.examination.regression_results import Regression
from fairdesk.engine.examination.sample import Sample, Target
from fairdesk.engine.examination.sums import Sides, Sums, why_unmeasurable
from fairdesk.engine.i18n import Message
from fairdesk.engine.measure.counts import shares_by
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.study import Study

MOST_CHANCES_KEPT = 20_000_000
Place = tuple[Target, str | None]
Fitted = tuple[CrossFit, Floats]


@dataclass(frozen=True, eq=False)
class _Stage:
    """A sample's controls as the fits read them. `memberships` are by attribute and group, and hold for any policy."""

    features: list[Feature]
    lines: Lines
    customers: Codes | None
    splits: int
    memberships: dict[tuple[str, str], MembershipFit] = field(default_factory=dict)
    chances: dict[tuple[str, str], Floats] = field(default_factory=dict)
    sides: dict[str, SideFit] = field(default_factory=dict)


class Examination:
    """One policy's stages on one set of rows. Each fit is made when it is first asked for, and only once."""

    def __init__(self, study: Study, samples: Mapping[Target, Sample], check: Callable[[], None]) -> None:
        self.study, self.check = study, check
        self.targets = tuple(samples)
        self._samples: dict[Place, Sample] = {(key, None): each for key, each in samples.items()}
        self._stages: dict[Place, _Stage] = {}
        self._outcomes: dict[Place, Fitted] = {}
        self._gaps: dict[tuple[Target, str, str, str | None], Estimate] = {}
        self._regressions: dict[Place, dict[str, Regression]] = {}

    def of_policy(self, approval: Floats) -> "Examination":
        """Another policy's denials of the same applicants. The models of membership are shared."""
        other = Examination(self.study, {"denial": replace(self.sample("denial"), values=1.0 - approval)}, self.check)
        other._stages = self._stages
        return other

    @property
    def controls(self) -> dict[Target, tuple[str, ...]]:
        return {target: self.sample(target).control_names for target in self.targets}

    def regressions(self, target: Target, segment: str | None = None) -> dict[str, Regression]:
        """By attribute."""
        if (target, segment) not in self._regressions:
            self._regressions[target, segment] = regressions_of(self.sample(target, segment), self.study, self.check)
        return self._regressions[target, segment]

    def sample(self, target: Target, segment: str | None = None) -> Sample:
        """`target` is one of `targets`. A segment's sample may be empty."""
        if (target, segment) not in self._samples:
            assert segment is not None
            self._samples[target, segment] = self._samples[target, None].in_segment(segment)
        return self._samples[target, segment]

    def expected(self, target: Target, segment: str | None = None) -> Floats:
        """For each row of the sample, what the controls predict out of fold. With no control, the sample's mean."""
        return np.asarray(self._outcome(target, segment)[1].mean(axis=0))

    def gap(self, target: Target, attribute: str, group: str, segment: str | None = None) -> Estimate:
        """How much more often the group is denied or withdraws, or how much more it pays, than a like reference."""
        if (key := (target, attribute, group, segment)) not in self._gaps:
            # The cheap conditions come first, and spare most cells of a small lender their fits.
            reason = self._why_unmeasurable(*key) or self._sides(*key).why_not()
            self._gaps[key] = Estimate(reason=reason) if reason else self._sums(*key).estimate()
        return self._gaps[key]

    def _sums(self, target: Target, attribute: str, group: str, segment: str | None = None) -> Sums:
        key, stage = (target, attribute, group, segment), self._stage(target, segment)
        rows, member = self._pair(*key)
        u = self.sample(target, segment).values[rows] - self._outcome(target, segment)[1][:, rows]
        customers = None if stage.customers is None else stage.customers[rows]
        return Sums.of(self._sides(*key), u, member, self._chances(*key), stage.lines.weight[rows], customers)

    def _pair(self, target: Target, attribute: str, group: str, segment: str | None) -> tuple[Codes, Floats]:
        """The rows of the group or of the reference, and a line with their weights in each."""
        sample = self.sample(target, segment)
        grouping = sample.portfolio.attributes[attribute]
        names = (group, grouping.reference)
        member = np.array([grouping.weights(x) if x in grouping.names else np.zeros(len(sample)) for x in names])
        rows = np.flatnonzero(member.any(axis=0))
        return rows, member[:, rows]

    def _why_unmeasurable(self, target: Target, attribute: str, group: str, segment: str | None) -> Message | None:
        sample = self.sample(target, segment)
        grouping = sample.portfolio.attributes[attribute]
        everyone = dict(zip(grouping.names, shares_by(grouping.membership, sample.weight, sample.weight), strict=True))
        return why_unmeasurable((group, grouping.reference), everyone)

    def _sides(self, target: Target, attribute: str, group: str, segment: str | None) -> Sides:
        sample, (rows, member) = self.sample(target, segment), self._pair(target, attribute, group, segment)
        names, expected = (group, sample.portfolio.attributes[attribute].reference), self.expected(target, segment)
        return Sides.of(target, names, member, sample.weight[rows], sample.values[rows], expected[rows])

    def _stage(self, target: Target, segment: str | None) -> _Stage:
        if (target, segment) not in self._stages:
            sample = self.sample(target, segment)
            features = features_of(sample.controls, sample.weight)
            splits = splits_for(sample.weight)
            self.check()
            identities = Identities.of(self.study, sample)
            self.check()
            lines = Lines(encode(features, sample.controls, len(sample)), identities.keys, sample.weight)
            self._stages[target, segment] = _Stage(features, lines, identities.customers, splits)
        return self._stages[target, segment]

    def _outcome(self, target: Target, segment: str | None) -> Fitted:
        """Step 1, on every group's rows."""
        if (target, segment) not in self._outcomes:
            sample, stage = self.sample(target, segment), self._stage(target, segment)
            found = cross_fit(stage.features, stage.lines, sample.values, sample.is_binary, stage.splits, self.check)
            self._outcomes[target, segment] = found
        return self._outcomes[target, segment]

    def _membership(self, target: Target, attribute: str, group: str, segment: str | None) -> MembershipFit:
        """Step 2, on the group and the reference alone."""
        stage, key = self._stage(target, segment), (attribute, group)
        if key not in stage.memberships:
            rows, member = self._pair(target, attribute, group, segment)
            lines = stage.lines.take(rows)
            fit, chances = fit_membership(stage.features, lines, member, stage.splits, self.check, stage.sides)
            if sum(each.size for held in self._stages.values() for each in held.chances.values()) > MOST_CHANCES_KEPT:
                for held in self._stages.values():
                    held.chances.clear()
            stage.memberships[key], stage.chances[key] = fit, chances
        return stage.memberships[key]

    def _chances(self, target: Target, attribute: str, group: str, segment: str | None) -> Floats:
        fit, stage = self._membership(target, attribute, group, segment), self._stage(target, segment)
        if (attribute, group) in stage.chances:
            return stage.chances[attribute, group]
        return fit.predict(stage.lines.take(self._pair(target, attribute, group, segment)[0]), self.check)


def samples_of(
    portfolio: Portfolio, approval: Floats | None, price: Floats | None, controls: Mapping[Target, tuple[str, ...]]
) -> dict[Target, Sample]:
    """The stages that the file shows. `approval` is None where it holds no decision, and so only loans."""
    samples: dict[Target, Sample] = {}
    if approval is not None:
        samples["denial"] = Sample("denial", None, portfolio, 1 - approval, controls["denial"])
    if price is not None:
        paid = price if approval is None else np.where(approval > 0, price, np.nan)
        samples["price"] = Sample("price", None, portfolio, paid, controls["price"]).filled()
    return samples
