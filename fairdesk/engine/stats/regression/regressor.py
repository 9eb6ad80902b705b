"""The examiner's regressions: a logit of denial and a linear model of price, on the groups and the controls."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from fairdesk.engine.base import Check, Message, say
from fairdesk.engine.portfolio.grouping import EstimatedGrouping, Grouping
from fairdesk.engine.portfolio.privacy import RARE
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.intervals import Estimate, student_estimate
from fairdesk.engine.stats.regression.fits import Fit, cross_products, independent_terms, least_squares
from fairdesk.engine.stats.regression.logit import fit_logit, logit_coefficients, mcfadden, separating
from fairdesk.engine.stats.regression.results import Coefficient, GapSplit, Label, Regression
from fairdesk.engine.stats.regression.terms import Design, Term, control_terms, group_terms
from fairdesk.engine.stats.stages import Sample
from fairdesk.engine.study import Study

FEWEST_IN_GROUP = 10
"""A smaller group keeps its term, so that it is not taken for the reference, and gets no figure."""
EXACT = 1e-16
"""A linear model that leaves less than this share of the variance leaves only rounding."""
MOST_NAMED = 5


def regressions_of(sample: Sample, study: Study, check: Check) -> dict[str, Regression]:
    """Each attribute's regression. They are fitted together, since they share the controls' terms, then let go."""
    regressor = _Regressor(sample, study, check)
    return {name: regressor.regression(grouping) for name, grouping in sample.portfolio.attributes.items()}


class _Regressor:
    def __init__(self, sample: Sample, study: Study, check: Check) -> None:
        self.sample, self.check, self.size = sample, check, float(sample.weight.sum())
        table = sample.portfolio.table
        banded = ((table.find(name), each.bands) for name, each in study.column.items() if each.bands)
        self._bands = {column.name: bands for column, bands in banded if column is not None}
        self._controls_fits: dict[tuple[Label, ...], Fit | None] = {}

    @cached_property
    def _controls(self) -> list[Term]:
        columns, weight = {each.name: each for each in self.sample.controls}, self.sample.weight
        terms = (control_terms(column, weight, self._bands.get(name, ())) for name, column in columns.items())
        return [Term(Label("intercept"), np.ones(len(weight), bool)), *(term for each in terms for term in each)]

    def regression(self, grouping: Grouping) -> Regression:
        self.check()
        sample, groups = self.sample, group_terms(grouping)
        sizes = dict(zip(grouping.names, grouping.membership.sums(sample.weight).tolist(), strict=True))
        empty = Regression(sample.stage.name, sample.segment, grouping.name, self.size, ())
        estimated = say("regression.estimated") if isinstance(grouping, EstimatedGrouping) else None
        if reason := estimated or self._why_none(grouping.reference, sizes):
            return replace(empty, coefficients=tuple(_absent(term, reason) for term in groups), note=reason)
        # The groups come last: where the controls give one away, it is the group's figure that cannot be had.
        everything = Design([*self._controls, *groups], sample.values, sample.weight)
        squares, with_values = cross_products(everything)
        kept, made_of = independent_terms(squares)
        design, squares, with_values = everything.only(kept), squares[np.ix_(kept, kept)], with_values[kept]
        reasons = _left_out(everything, made_of)
        reasons |= {term.label: why for term in groups if (why := _too_few(term.label.level or "", sizes))}
        linear = least_squares(design, squares, with_values)
        found = self._logit(design, empty) if sample.stage.is_binary else self._linear(design, linear, empty)
        fitted = {each.label: each for each in found.coefficients if each.label not in reasons}
        coefficients = tuple(
            replace(fitted[term.label], note=term.note)
            if term.label in fitted
            else _absent(term, reasons.get(term.label, found.note))
            for term in (*groups, *self._controls[1:], self._controls[0])
            if term.label.kind != "rare"
        )
        rare = dict.fromkeys(term.label.control for term in self._controls if term.label.kind == "rare")
        unlisted = Estimate(reason=say("regression.rare", fewest=RARE))
        listed = (*coefficients[:-1], *(Coefficient(Label("rare", name), unlisted) for name in rare), coefficients[-1])
        splits = _splits(design, squares, with_values, linear)
        splits = (each for each in splits if Label("group", level=each.group) not in reasons)
        return replace(found, coefficients=listed, splits=tuple(splits))

    def _why_none(self, reference: str, sizes: dict[str, float]) -> Message | None:
        values = self.sample.values
        if reason := _too_few(reference, sizes):
            return reason
        if values.min() == values.max() and self.sample.stage.is_test:
            return say("regression.one_value")
        if values.min() == values.max():
            alike = "all_denied" if values[0] else "none_denied"
            return say(f"regression.{alike if self.sample.stage.is_binary else 'one_price'}")
        if (terms := len(self._controls) + sum(size > 0 for size in sizes.values()) - 1) >= self.size:
            return say("regression.too_many_terms", terms=terms, n=self.size)
        return None

    def _logit(self, design: Design, empty: Regression) -> Regression:
        controls = design.only([place for place, term in enumerate(design.terms) if term.label.kind != "group"])
        if (labels := tuple(term.label for term in controls.terms)) not in self._controls_fits:
            self._controls_fits[labels] = fit_logit(controls, self.check)
        alone = self._controls_fits[labels]
        # Where the controls tell every decision, a group's coefficient would come from the penalty alone.
        if alone and not alone.complete:
            fit = fit_logit(design, self.check, alone)
        else:
            design, fit = controls, alone
        if alone is None or fit is None:
            return replace(empty, note=say("regression.no_convergence"))
        found = replace(empty, coefficients=tuple(logit_coefficients(design, fit)), fit=mcfadden(design, fit))
        if fit.pull is None:
            return replace(found, method="logit")
        named = tuple(design.terms[place].label.title for place in separating(design, fit)[:MOST_NAMED])
        key = "complete_separation" if alone.complete else "separation_by" if named else "separation"
        return replace(found, method="firth", note=say(f"regression.{key}", terms=named))

    def _linear(self, design: Design, fit: Fit, empty: Regression) -> Regression:
        mean = np.average(design.values, weights=design.weight)
        total, freedom = float(design.weight @ (design.values - mean) ** 2), self.size - len(design.terms)
        own_units, coefficients = design.to_own_units(), []
        note = say("regression.exact") if fit.loss < EXACT * total else None
        negligible = bool(note) & (fit.coefficients**2 < EXACT * total / self.size)
        values = own_units @ np.where(negligible, 0, fit.coefficients)
        errors = np.sqrt(np.diag(own_units @ fit.covariance @ own_units.T))
        for term, value, error in zip(design.terms, values.tolist(), errors.tolist(), strict=True):
            estimate = Estimate(value, reason=note) if note else student_estimate(value, error, freedom)
            effect = Estimate() if term.label.kind == "intercept" else estimate
            coefficients.append(Coefficient(term.label, estimate, None if note else error, effect=effect))
        return replace(empty, coefficients=tuple(coefficients), method="linear", fit=1 - fit.loss / total, note=note)


def _too_few(group: str, sizes: dict[str, float]) -> Message | None:
    if sizes[group] >= FEWEST_IN_GROUP:
        return None
    return say("reason.too_few", group=group, n=sizes[group]) if sizes[group] else say("reason.absent", group=group)


def _absent(term: Term, reason: Message | None) -> Coefficient:
    absent = Estimate(reason=reason)
    return Coefficient(term.label, absent, None, absent, absent, term.note if term.label.kind == "pooled" else None)


def _left_out(design: Design, made_of: dict[int, list[int]]) -> dict[Label, Message]:
    """Why each collinear term has no figure. A group in another's collinearity would be against the wrong group."""
    reasons = {}
    for place, others in made_of.items():
        label, parts = design.terms[place].label, [design.terms[other].label for other in others if other]
        controls = tuple(dict.fromkeys(part.control for part in parts if part.control is not None))[:MOST_NAMED]
        if not controls:
            reasons[label] = say("regression.constant", term=label.title)
        elif label.kind != "group":
            reasons[label] = say("regression.collinear", term=label.title, controls=controls)
        else:
            for group in (each for each in (label, *parts) if each.kind == "group"):
                reasons[group] = say("regression.group_collinear", group=group.level, controls=controls)
    return reasons


def _splits(design: Design, squares: Floats, with_values: Floats, linear: Fit) -> Iterator[GapSplit]:
    """Gelbach's split: a term's part is its coefficient times the gap between the groups in that term."""
    labels = [term.label for term in design.terms]
    base = [place for place, label in enumerate(labels) if label.control is None]
    gaps = np.linalg.solve(squares[np.ix_(base, base)], np.column_stack([squares[base], with_values[base]]))
    for place, (*in_terms, raw) in zip(base[1:], gaps[1:].tolist(), strict=True):
        parts: dict[str, float] = {}
        for label, gap, coefficient in zip(labels, in_terms, linear.coefficients.tolist(), strict=True):
            if label.control is not None:
                parts[label.control] = parts.get(label.control, 0.0) + gap * coefficient
        largest_first = dict(sorted(parts.items(), key=lambda part: -abs(part[1])))
        yield GapSplit(labels[place].level or "", raw, largest_first, float(linear.coefficients[place]))
