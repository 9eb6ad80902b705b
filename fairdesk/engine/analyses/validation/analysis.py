"""A proposed model's ranking, calibration and stability on the test rows, overall and by group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Translator, say
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed
from fairdesk.engine.exhibits.phrases import Headline, policy_title
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.exhibits.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.portfolio.banding import band_codes, band_tops
from fairdesk.engine.portfolio.loan_fields import BAD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.auc import auc_estimate
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import Estimate, rate_estimate
from fairdesk.engine.stats.sizes import SMALL_GROUP
from fairdesk.engine.stats.stability import BANDS, stability_index


@dataclass(frozen=True)
class Validation:
    """A model's figures in one group, or on everyone if it has no `attribute`.

    `expected` is the bad rate that its scores stood for on the tune rows, and `psi` compares its scores there and here.
    """

    policy: str
    attribute: str | None
    group: str | None
    loans: float
    gini: Estimate
    expected: float | None
    bad_rate: Estimate
    psi: float | None


def validate(policy: str, tune: Portfolio, test: Portfolio, before: Floats, after: Floats) -> Iterator[Validation]:
    """A model's figures, overall and by declared group. `before` and `after` rank tune and test rows, best highest."""
    tops = band_tops(before, tune.weight, BANDS)
    if np.isnan(after).all() or not len(tops):
        return
    old, new = (np.minimum(band_codes(each, tops), len(tops) - 1) for each in (before, after))
    seen, known = ((rows.outcome != NO_OUTCOME) & ~np.isnan(x) for rows, x in ((tune, before), (test, after)))
    loans, defaults = (np.bincount(old, tune.weight * seen * x, len(tops)) for x in (True, tune.outcome == BAD))
    stood_for = np.where(loans > 0, defaults / np.maximum(loans, 1e-12), defaults.sum() / (loans.sum() or 1.0))
    steps, bad = np.unique(-np.nan_to_num(after), return_inverse=True)[1], test.outcome == BAD

    def of(attribute: str | None, group: str | None, then: Floats, now: Floats) -> Validation:
        weight = now * known
        if (size := float(weight.sum())) < SMALL_GROUP or not weight @ bad or not weight @ ~bad:
            absent = Estimate(reason=say("validation.too_few", fewest=SMALL_GROUP))
            return Validation(policy, attribute, group, size, absent, None, absent, None)
        goods, bads = (np.bincount(steps, weight * side).astype(float) for side in (~bad, bad))
        area = auc_estimate(goods, bads)
        value, low, high = (None if x is None else 2 * x - 1 for x in (area.value, area.low, area.high))
        gini = Estimate(value, low, high)
        earlier = np.bincount(old, then * ~np.isnan(before), len(tops)).astype(float)
        later = np.bincount(new, now * ~np.isnan(after), len(tops)).astype(float)
        psi = stability_index(earlier, later) if then.sum() >= SMALL_GROUP else None
        observed = rate_estimate(Share(float(weight @ bad), size))
        return Validation(policy, attribute, group, size, gini, float(weight @ stood_for[new] / size), observed, psi)

    yield of(None, None, tune.weight, test.weight)
    for name, grouping in test.attributes.items():
        for group in grouping.names if not (grouping.rule.estimation or grouping.rule.parts) else ():
            if (now := test.weight * grouping.weights(group)).any():
                yield of(name, group, tune.weight * tune.attributes[name].weights(group), now)


class ValidationAnalysis(Analysis[tuple[Validation, ...]]):
    name, section, empty, by_attribute = "validation", "validation", (), False
    hidden_if_empty = True
    stored = list_of_records(Validation, "policy attribute group loans gini bad_rate expected psi")

    def compute(self, rows: StudyRows) -> tuple[Validation, ...]:
        """The figures of the remedies that are some limit's choice, and could be proposed."""
        problem, auditor, found = rows.problem, rows.reported, list[Validation]()
        if not problem or rows.study.split.in_sample:
            return ()
        for policy in (each for each in rows.chosen if each.attribute_use != "decision"):
            rows.context.progress.check()
            before, after = map(policy.rule.ranking, (problem.on_tune_rows.applicants, auditor.applicants))
            if before is not None and after is not None:
                found += validate(policy.name, problem.trainer.tune, auditor.portfolio, before, after)
        return tuple(found)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        heading = f"policy attribute group n {with_limits('gini')} expected_bad_rate {with_limits('bad_rate')} psi note"
        lines = (
            cells(each, "policy attribute group psi")
            | estimate_cells("gini", each.gini)
            | estimate_cells("bad_rate", each.bad_rate)
            | {"n": each.loans, "expected_bad_rate": each.expected, "note": each.gini.reason}
            for each in self.of(results)
        )
        yield ResultTable("validation", heading, lines)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        own = [each for each in self.of(results) if each.policy == focus.policy]
        policy = policy_title(results.candidates[focus.policy].policy)
        sentences = []
        if own and (overall := own[0]).gini.value is not None:
            figures = cells(overall, "expected psi") | {"gini": overall.gini.value, "bad": overall.bad_rate.value}
            sentences.append(Headline(say("validation.overall", policy=policy, **figures)))
        lines = [
            (
                Entry(say("validation.everyone") if each.attribute is None else each.attribute),
                Entry(each.group or ""),
                figure("count", each.loans),
                with_interval("ratio", each.gini),
                figure("percent", each.expected, each.gini.reason),
                with_interval("percent", each.bad_rate),
                figure("ratio", each.psi, each.gini.reason),
            )
            for each in own
        ]
        titles = (*headings("attribute group"), "validation.loans", "heading.gini", "validation.expected")
        view = View((*titles, "validation.observed", "heading.psi"), list(lines))
        method = say("validation.method_estimated" if results.estimated else "validation.method")
        printed = Printed(note=method) if own else None
        yield Exhibit(view, sentences, say("validation.none"), remark=method, printed=printed)
