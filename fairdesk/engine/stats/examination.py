"""The gap after controls, by double machine learning (Chernozhukov et al. 2018, the partially linear model)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from fairdesk.engine.base import Check
from fairdesk.engine.portfolio.membership import Estimated
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.counts import shares_by
from fairdesk.engine.stats.cross_fitting import Lines, splits_for
from fairdesk.engine.stats.features import encode, features_of
from fairdesk.engine.stats.folds import identities
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.regression.regressor import regressions_of
from fairdesk.engine.stats.regression.results import Regression
from fairdesk.engine.stats.stage_models import Pair, StageModels, why_unmeasurable
from fairdesk.engine.stats.stages import DENIAL, Sample, Stages
from fairdesk.engine.study import Study

MOST_CHANCES_KEPT = 20_000_000
Place = tuple[str, str | None]
"""A stage's name, and a segment or None for all."""


@dataclass(frozen=True, eq=False)
class _Encoded:
    """A sample's controls as the fits read them, with the models and the groups' `chances`, which suit any policy."""

    models: StageModels
    lines: Lines
    customers: Codes | None
    chances: dict[tuple[str, str], Floats] = field(default_factory=dict)


class Examination:
    """One policy's stages on one set of rows. Each fit is made when it is first asked for, and only once."""

    def __init__(self, study: Study, samples: Iterable[Sample], check: Check) -> None:
        self.study, self.check = study, check
        self._samples: dict[Place, Sample] = {(each.stage.name, None): each for each in samples}
        self.stages: Stages = {each.stage.name: each.stage for each in self._samples.values()}
        self._encoded: dict[Place, _Encoded] = {}
        self._expected: dict[Place, Floats] = {}
        self._gaps: dict[tuple[str, str, str, str | None], Estimate] = {}
        self._regressions: dict[Place, dict[str, Regression]] = {}

    def of_policy(self, approval: Floats) -> "Examination":
        """Another policy's denials of the same applicants. The models of membership are shared."""
        other = Examination(self.study, [replace(self.sample(DENIAL.name), values=1.0 - approval)], self.check)
        other._encoded = self._encoded
        return other

    @property
    def regressed(self) -> Stages:
        """The stages that have controls and a regression on them."""
        return {name: stage for name, stage in self.stages.items() if stage.regression and stage.controls}

    def regressions(self, stage: str, segment: str | None = None) -> dict[str, Regression]:
        """By attribute."""
        if (stage, segment) not in self._regressions:
            self._regressions[stage, segment] = regressions_of(self.sample(stage, segment), self.study, self.check)
        return self._regressions[stage, segment]

    def sample(self, stage: str, segment: str | None = None) -> Sample:
        """A segment's sample may be empty."""
        if (stage, segment) not in self._samples:
            assert segment is not None
            self._samples[stage, segment] = self._samples[stage, None].in_segment(segment)
        return self._samples[stage, segment]

    def expected(self, stage: str, segment: str | None = None) -> Floats:
        """For each row of the sample, what the controls predict out of fold. With no control, the sample's mean."""
        return np.asarray(self._expected_by_split((stage, segment)).mean(axis=0))

    def gap(self, stage: str, attribute: str, group: str, segment: str | None = None) -> Estimate:
        """How much worse the group fares at that stage than like applicants of the reference."""
        if (key := (stage, attribute, group, segment)) not in self._gaps:
            self._gaps[key] = self._measured((stage, segment), attribute, group)
        return self._gaps[key]

    def gap_in(self, values: Floats, stage: str, attribute: str, group: str) -> Estimate:
        """The gap if the stage had those values. They are predicted from what it expects of its own."""
        return self._measured((stage, None), attribute, group, values)

    def _measured(self, place: Place, attribute: str, group: str, values: Floats | None = None) -> Estimate:
        """The cheap conditions come first, and spare most cells of a small lender their fits."""
        sample = self.sample(*place)
        grouping, weight = sample.portfolio.attributes[attribute], sample.weight
        names = group, grouping.reference
        everyone = dict(zip(grouping.names, shares_by(grouping.membership, weight, weight), strict=True))
        if reason := why_unmeasurable(names, everyone):
            return Estimate(reason=reason)
        member = np.array([grouping.weights(name) for name in names])
        rows = np.flatnonzero(member.any(axis=0))
        pair, encoded = Pair(attribute, *names, rows, member[:, rows]), self._encode(place)
        expected = self._expected_by_split(place)
        if values is not None:
            terms = [np.column_stack([np.ones(len(each)), each]) for each in expected]
            fits = [x @ np.linalg.lstsq(x.T @ (x * weight[:, None]), (weight * values) @ x)[0] for x in terms]
            expected = np.array(fits)
        values = sample.values if values is None else values
        observed = pair, weight, values, expected
        if reason := encoded.models.sides(*observed).why_not():
            return Estimate(reason=reason)
        sums = encoded.models.sums(*observed, chances := self._chances(encoded, pair), encoded.customers)
        whole = (sample.whole or sample).portfolio
        if isinstance(groups := whole.attributes[attribute].membership, Estimated) and encoded.customers is None:
            places = np.flatnonzero(~np.isnan((sample.whole or sample).values))[rows]
            pair = pair._replace(rows=places, member=np.array([whole.attributes[attribute].weights(x) for x in names]))
            sums = sums.of_residuals(groups, pair, whole.weight, (values - expected)[:, rows], chances)
        return sums.estimate()

    def _encode(self, place: Place) -> _Encoded:
        if place not in self._encoded:
            sample = self.sample(*place)
            models = StageModels(sample.stage, features_of(sample.controls, sample.weight), splits_for(sample.weight))
            self.check()
            keys, customers = identities(self.study, sample)
            self.check()
            lines = Lines(encode(models.features, sample.controls, len(sample)), keys, sample.weight)
            self._encoded[place] = _Encoded(models, lines, customers)
        return self._encoded[place]

    def _expected_by_split(self, place: Place) -> Floats:
        if place not in self._expected:
            encoded = self._encode(place)
            self._expected[place] = encoded.models.fit_outcome(encoded.lines, self.sample(*place).values, self.check)
        return self._expected[place]

    def _chances(self, encoded: _Encoded, pair: Pair) -> Floats:
        if (key := (pair.attribute, pair.group)) in encoded.chances:
            return encoded.chances[key]
        if key in encoded.models.memberships:
            return encoded.models.chances(pair, encoded.lines, self.check)
        if sum(each.size for held in self._encoded.values() for each in held.chances.values()) > MOST_CHANCES_KEPT:
            for held in self._encoded.values():
                held.chances.clear()
        return encoded.chances.setdefault(key, encoded.models.fit_membership(pair, encoded.lines, self.check))
