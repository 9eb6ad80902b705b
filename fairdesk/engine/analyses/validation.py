"""A proposed model's ranking, calibration and stability on the test rows, overall and by group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.banding import band_codes, band_tops
from fairdesk.engine.data.loan_fields import BAD, NO_OUTCOME
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, policy_title
from fairdesk.engine.display.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.display.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import Share
from fairdesk.engine.measure.intervals import Estimate, rate_estimate
from fairdesk.engine.measure.ranking import auc_estimate
from fairdesk.engine.measure.sizes import SMALL_GROUP
from fairdesk.engine.measure.stability import BANDS, stability_index
from fairdesk.engine.results import Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import ESTIMATE


@dataclass(frozen=True)
class Validation:
    """Of one group, or of everyone if it has no `attribute`.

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
    """`before` and `after` rank the tune and the test rows, the best highest. Estimated groups are left out."""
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
        area = auc_estimate(
            np.bincount(steps, weight * ~bad).astype(float), np.bincount(steps, weight * bad).astype(float)
        )
        value, low, high = (None if x is None else 2 * x - 1 for x in (area.value, area.low, area.high))
        gini = Estimate(value, low, high)
        sizes = [
            np.bincount(x, own * ~np.isnan(y), len(tops)) for x, y, own in ((old, before, then), (new, after, now))
        ]
        psi = stability_index(sizes[0].astype(float), sizes[1].astype(float)) if then.sum() >= SMALL_GROUP else None
        observed = rate_estimate(Share(float(weight @ bad), size))
        return Validation(policy, attribute, group, size, gini, float(weight @ stood_for[new] / size), observed, psi)

    yield of(None, None, tune.weight, test.weight)
    for name, grouping in test.attributes.items():
        for group in grouping.names if not (grouping.rule.estimation or grouping.rule.parts) else ():
            if (now := test.weight * grouping.weights(group)).any():
                yield of(name, group, tune.weight * tune.attributes[name].weights(group), now)


class ValidationAnalysis(Analysis[tuple[Validation, ...]]):
    name, section, empty, in_summary, by_attribute = "validation", "validation", (), False, False
    stored = s.list_of(
        s.record(
            Validation,
            policy=s.TEXT,
            **s.each(s.MAYBE_TEXT, "attribute group"),
            loans=s.NUMBER,
            **s.each(ESTIMATE, "gini bad_rate"),
            **s.each(s.MAYBE_NUMBER, "expected psi"),
        )
    )

    def compute(self, rows: StudyRows) -> tuple[Validation, ...]:
        """Of the remedies that are some limit's choice, and could be proposed."""
        problem, auditor, found = rows.problem, rows.reported, list[Validation]()
        if not problem or rows.study.split.in_sample:
            return ()
        for policy in (each for each in rows.chosen if each.attribute_use != "decision"):
            rows.context.progress.check()
            before, after = (policy.rule.ranking(each) for each in (problem.applicants, auditor.applicants))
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

    def title(self, translator: Translator) -> str:
        return translator.render(say("report.validation"))

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results))

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        own = next((each for each in self.of(results) if each.policy == focus.policy), None)
        if own and own.gini.value is not None:
            policy, figures = policy_title(results.candidates[own.policy].policy), cells(own, "expected psi")
            yield Headline(
                say("validation.overall", policy=policy, gini=own.gini.value, bad=own.bad_rate.value, **figures)
            )

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        return translator.render(say("validation.none"))

    def view(self, results: Results, focus: Focus) -> View:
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
            for each in self.of(results)
            if each.policy == focus.policy
        ]
        titles = (*headings("attribute group"), "validation.loans", "heading.gini", "validation.expected")
        return View((*titles, "validation.observed", "heading.psi"), list(lines))

    def remark(self, results: Results, focus: Focus) -> Message | None:
        return say("validation.method_estimated" if results.estimated else "validation.method")

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        table = writer.table(self.view(results, focus))
        return [*table, writer.text(self.remark(results, focus), "small")] if table else []


ANALYSIS = ValidationAnalysis()
