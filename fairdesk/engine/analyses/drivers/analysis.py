"""The drivers of a gap: which inputs carry it."""

from collections.abc import Iterator
from dataclasses import replace

from fairdesk.engine.analyses.analysis import Analysis, whose
from fairdesk.engine.analyses.drivers.decomposition import ROWS_PER_GROUP, Drivers, GapDecomposition, find_drivers
from fairdesk.engine.analyses.proxies.analysis import ProxyAnalysis, input_terms
from fairdesk.engine.audit.input_screening import FEWEST_ROWS
from fairdesk.engine.audit.leaks import of_approved_alone
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed, WaterfallPlot
from fairdesk.engine.exhibits.phrases import Headline, joined, policy_title
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.stats.intervals import Estimate

# A surrogate model that explains less of the lender's policy than this says nothing of its causes.
LEAST_FIT = 0.1
MOST_PLOTTED, FEW = 8, 4
NEAR_CHANCE = 0.52
_GAPS = list_of_records(GapDecomposition, "attribute group gap lean parts margin")


class DriverAnalysis(Analysis[tuple[Drivers, ...]]):
    name, empty, in_summary = "drivers", (), True
    stored = s.list_of(s.record(Drivers, "policy unit fit", gaps=_GAPS))

    def compute(self, rows: StudyRows) -> tuple[Drivers, ...]:
        if not (sample := rows.context.for_diagnosis()):
            return ()
        rows.context.progress.begin(say("task.drivers"))
        trainer, test = sample
        later = of_approved_alone(rows.study, trainer.fit.table, rows.context.roles.blind)
        inputs = tuple(name for name in rows.context.roles.blind if name not in later)
        names = dict.fromkeys(name for name in ("existing", rows.study.base) if name in rows.baselines)
        found = (find_drivers(trainer, name, rows.baselines[name].rule, inputs, test) for name in names)
        return tuple(filter(None, found))

    def _shown(self, results: Results, focus: Focus) -> tuple[Drivers, GapDecomposition] | None:
        """The group's gap under that policy, or else under the base.

        By default the gap that touches the most people, since the widest is often that of a handful.
        """
        fitting = [each for each in self.of(results) if each.fit is None or each.fit >= LEAST_FIT]
        traced = sorted(fitting, key=lambda each: (each.policy != focus.policy, each.policy != results.study.base))
        gaps = [gap for gap in traced[0].gaps if gap.attribute == focus.attribute and gap.parts] if traced else []
        if not (gaps := [x for x in gaps if x.group not in results.audit(traced[0].policy, x.attribute).not_judged]):
            return None
        sizes = results.audit(traced[0].policy, focus.attribute).counts
        return traced[0], max(gaps, key=lambda x: (x.group == focus.group, abs(x.gap) * sizes[x.group].applicants))

    def tables(self, results: Results) -> Iterator[ResultTable]:
        heading = (
            f"policy attribute group reference rank input contribution {with_limits('score_gap')} share unit "
            "imitation_r2 attribute_auc outcome_auc"
        )
        yield ResultTable("drivers", heading, self._lines(results))

    def _lines(self, results: Results) -> Iterator[Line]:
        alone = ProxyAnalysis.of(results)
        areas = {(each.attribute, each.group, each.input): each.auc for each in alone.proxies}
        for drivers, gap in ((each, gap) for each in self.of(results) for gap in each.gaps):
            low, high = (None if gap.margin is None else gap.gap + gap.lean + side * gap.margin for side in (-1, 1))
            for rank, (name, part) in enumerate(gap.parts.items(), 1):
                yield {
                    **cells(drivers, "policy unit"),
                    **cells(gap, "attribute group"),
                    **estimate_cells("score_gap", Estimate(gap.gap, low, high)),
                    "reference": results.attributes[gap.attribute].reference,
                    "rank": rank,
                    "input": name,
                    "contribution": part,
                    "share": part / gap.gap if gap.beyond_chance else None,
                    "imitation_r2": drivers.fit,
                    "attribute_auc": areas.get((gap.attribute, gap.group, name)),
                    "outcome_auc": alone.outcome_auc.get(name),
                }

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        sentences = [
            Headline(say("headline.not_imitated", attribute=focus.attribute, fit=max(each.fit, 0.0)))
            for each in self.of(results)
            if each.policy == focus.policy and each.fit is not None and each.fit < LEAST_FIT
        ]
        sampled = say("report.sampled", section=say("report.disparities")) if self.of(results) else None
        introduction = None if self.name in results.skipped else joined([say("report.causes_lead"), sampled])
        none, terms = say("drivers.none", attribute=focus.attribute), input_terms(results) if sampled else ()
        exhibit = Exhibit(View((), []), sentences, none, introduction=introduction, terms=terms)
        if not (shown := self._shown(results, focus)):
            yield exhibit
            return
        (drivers, gap), view, no_shares = shown, _view(results, *shown), _why_no_shares(shown[1])
        message = _driver(results, drivers, gap)
        printed = view.without("heading.share" if no_shares else "heading.part")
        yield replace(
            exhibit,
            view=view,
            sentences=[Headline(joined([whose(results, drivers.policy, focus), message]) or message), *sentences],
            plot=_plot(results, drivers, gap, focus, translator) if gap.beyond_chance or not focus.brief else None,
            remark=no_shares,
            groups=[each.group for each in drivers.gaps if each.attribute == focus.attribute and each.parts],
            group=gap.group,
            printed=Printed(say("report.drivers", **_names(results, *shown)), printed, no_shares, first_lines=True),
        )


def _why_no_shares(gap: GapDecomposition) -> Message | None:
    """Why the parts are not given as shares, or None. Those of a gap near nil run to thousands of per cent."""
    if not gap.beyond_chance:
        return say("report.too_few_to_share" if gap.margin is None else "report.no_gap_to_share")
    largest = max(map(abs, [*gap.parts.values(), gap.unexplained]))
    return say("report.offsetting") if largest > 2 * abs(gap.gap) else None


def _view(results: Results, drivers: Drivers, gap: GapDecomposition) -> View:
    """The inputs by absolute size: one that narrows the gap may weigh as much as one that widens it."""
    view = View(headings("input part share tells_group tells_outcome"), [])
    alone, no_shares = ProxyAnalysis.of(results), _why_no_shares(gap)
    own = {each.input: each for each in alone.proxies if (each.attribute, each.group) == (gap.attribute, gap.group)}
    parts: dict[str | None, float] = dict(gap.parts.items())
    parts |= {} if drivers.fit is None else {None: gap.unexplained}
    for name, part in sorted(parts.items(), key=lambda pair: -abs(pair[1])):
        title = Entry(say("report.unexplained")) if name is None else Entry.of_column(name)
        size = figure("points" if drivers.unit == "approval" else "number", part)
        share = figure("percent", None if no_shares else part / gap.gap, no_shares)
        tells_group = figure("ratio", own[name].auc, own[name].reason) if name in own else Entry(None)
        view.lines.append((title, size, share, tells_group, figure("ratio", alone.outcome_auc.get(name or ""))))
    return view


def _plot(
    results: Results, drivers: Drivers, gap: GapDecomposition, focus: Focus, translator: Translator
) -> WaterfallPlot:
    """The parts as shares of the gap, unless it is within chance or they cancel out."""
    tr = translator.tr
    largest = sorted(gap.parts, key=lambda name: -abs(gap.parts[name]))[: FEW if focus.brief else MOST_PLOTTED]
    bars = [(translator.label(name), part) for name, part in gap.parts.items() if name in largest]
    if rest := [part for name, part in gap.parts.items() if name not in largest]:
        bars.append((tr("{count:other input|other inputs}", count=len(rest)), sum(rest)))
    bars += [] if drivers.fit is None else [(tr("not explained"), gap.unexplained)]
    bars.append((tr("The whole gap"), gap.gap))
    units = {
        "log_odds": tr("Part of the gap in mean score (log-odds)"),
        "score": tr("Part of the gap in mean score (score points)"),
        "approval": tr("Part of the approval gap (points)"),
    }
    if _why_no_shares(gap):
        scale, axis = 100 if drivers.unit == "approval" else 1, units[drivers.unit]
        steps = [(name, scale * part, translator.number(float(f"{scale * part:.2g}"))) for name, part in bars]
    else:
        in_approvals = drivers.unit == "approval"
        axis = tr("Share of the gap in approvals (%)" if in_approvals else "Share of the gap in mean score (%)")
        steps = [(name, 100 * x / gap.gap, tr("{value:number}%", value=round(100 * x / gap.gap))) for name, x in bars]
    title = tr('What carries the gap between "{group}" and "{reference}": {policy}', **_names(results, drivers, gap))
    sample = tr("On up to {most:count} held-out applicants of each group.", most=ROWS_PER_GROUP)
    return WaterfallPlot(title, axis, steps, gap.group, "" if focus.brief else sample, from_a_total=False)


def _names(results: Results, drivers: Drivers, gap: GapDecomposition) -> dict[str, Message | str]:
    policy = policy_title(results.candidates[drivers.policy].policy)
    return {"group": gap.group, "reference": results.attributes[gap.attribute].reference, "policy": policy}


def _driver(results: Results, drivers: Drivers, gap: GapDecomposition) -> Message:
    audit = results.audit(drivers.policy, gap.attribute)
    names = {"group": gap.group, "reference": audit.reference, "attribute": gap.attribute}
    if gap.margin is None:
        return say("headline.too_few_for_driver", fewest=FEWEST_ROWS, **names)
    if not gap.beyond_chance:
        return say("headline.no_driver" if drivers.unit == "approval" else "headline.no_score_gap", **names)
    own, other = (audit.counts[each].rate("approval_rate") or 0.0 for each in (gap.group, audit.reference))
    if gap.gap * (other - own) < 0:
        return say("headline.score_against", **names)
    driver = say("headline.driver", input=(name := next(iter(gap.parts))), **names)
    area = ProxyAnalysis.of(results).outcome_auc.get(name)
    useless = say("headline.tells_no_risk", auc=area) if area is not None and area < NEAR_CHANCE else None
    share = gap.unexplained / gap.gap
    unexplained = say("headline.unexplained", share=min(share, 1.0)) if share > 0.5 else None
    key = "headline.imitation" if drivers.unit == "approval" else "headline.imitation_of_score"
    imitation = None if drivers.fit is None else say(key, fit=max(drivers.fit, 0.0))
    return joined([driver, useless, unexplained, imitation]) or driver
