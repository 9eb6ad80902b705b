"""Each group's raw gap, its gap after controls and the regression's figure, side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.regressions.analysis import RegressionAnalysis
from fairdesk.engine.audit.findings import in_order, stage_finding
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, ForestPlot, Printed
from fairdesk.engine.exhibits.gap_units import GapUnit, stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score, missing_factor
from fairdesk.engine.exhibits.sheet import ResultTable, estimate_cells, with_limits
from fairdesk.engine.exhibits.view import Entry, View, finding_entry, headings, with_interval
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.stats.intervals import ALPHA, Estimate
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.stats.stages import Stage

Agreement = Literal["agree", "borderline", "disagree"]


@dataclass(frozen=True)
class GroupGaps:
    """One group's raw, adjusted and regression gaps.

    The `finding` is that of the gap after controls. For denials, `regression` is the average marginal effect.
    """

    group: str
    raw: Estimate
    adjusted: Estimate
    finding: Judgement | None
    regression: Estimate
    odds_ratio: Estimate

    @property
    def agreement(self) -> Agreement | None:
        """Whether the two methods agree: `borderline` if the figures are close, and only one is significant."""
        ours, theirs = self.adjusted, self.regression
        if ours.low is None or ours.high is None or theirs.value is None or theirs.low is None or theirs.high is None:
            return None
        if theirs.low > ours.high or theirs.high < ours.low:
            return "disagree"
        if _significant(ours) == _significant(theirs):
            return "agree"
        return "borderline" if ours.low <= theirs.value <= ours.high else "disagree"


def _significant(estimate: Estimate) -> bool:
    return estimate.p_value is not None and estimate.p_value < ALPHA


def _compared(results: Results, stage: Stage, attribute: str, segment: str | None) -> Iterator[GroupGaps]:
    audit = results.audit("existing", attribute, segment)
    regressions = (x for x in RegressionAnalysis.of(results) if (x.target, x.attribute) == (stage.name, attribute))
    regression = next((each for each in regressions if each.segment == segment), None)
    for raw in (each for each in audit.disparities if each.metric == stage.raw):
        adjusted, term = audit.disparity(raw.group, stage.adjusted), regression and regression.of_group(raw.group)
        after_controls, finding = (adjusted.estimate, adjusted.finding) if adjusted else (Estimate(), None)
        effect = replace(term.effect, p_value=term.estimate.p_value) if term else Estimate()
        odds_ratio = term.odds_ratio if term and stage.is_binary else Estimate()
        yield GroupGaps(raw.group, raw.estimate, after_controls, finding, effect, odds_ratio)


def _differences(compared: list[GroupGaps], stage: Stage) -> Iterator[Message]:
    keys = {"disagree": f"after_controls.disagree_{stage.kind}", "borderline": "after_controls.close"}
    for agreement, key in keys.items():
        if groups := tuple(each.group for each in compared if each.agreement == agreement):
            yield say(key, groups=groups)
    if any(each.agreement in ("disagree", "borderline") for each in compared):
        yield say("after_controls.rests_on")
    if alone := tuple(each.group for each in compared if each.adjusted.value is None and _significant(each.regression)):
        yield say("after_controls.regression_alone", groups=alone)


def _sentence(gaps: GroupGaps, stage: Stage, title: Message, reference: str) -> Message:
    unit, adjusted = GapUnit.of(stage), gaps.adjusted
    raw = say("after_controls.raw", stage=title, group=gaps.group, reference=reference, raw=unit.words(gaps.raw.value))
    more = [None if stage.controls else say("after_controls.no_controls")]
    if adjusted.value is None:
        more.append(adjusted.reason and say("after_controls.not_measurable", reason=adjusted.reason))
    else:
        ends = {"low": unit.bare(adjusted.low), "high": unit.bare(adjusted.high)}
        key = "after_controls.bare" if adjusted.low is None else "after_controls.adjusted"
        more += [say(key, gap=unit.words(adjusted.value), **ends), adjusted.reason]
        if gaps.regression.value is not None:
            key = "after_controls.regression_differs" if gaps.agreement == "disagree" else "after_controls.regression"
            more.append(say(key, gap=unit.words(gaps.regression.value)))
    return joined([raw, *more]) or raw


def _lines(results: Results, target: str, segment: str | None, attribute: str) -> Iterator[Line]:
    stage = results.stages[target]
    for gaps in _compared(results, stage, attribute, segment):
        line: Line = {"target": target, "segment": segment, "attribute": attribute, "group": gaps.group}
        figures = {"raw": gaps.raw, "adjusted": gaps.adjusted, "regression": gaps.regression}
        for name, estimate in figures.items():
            line |= estimate_cells(name, estimate)
        notes = [*(each.reason for each in figures.values()), *_differences([gaps], stage)]
        yield line | {"methods": gaps.agreement, "note": joined([*notes, lacking_score(results, target)])}


class AfterControlsAnalysis(Analysis[dict[str, tuple[str, ...]]]):
    """The raw and adjusted gaps. It keeps only each stage's controls; the audits and regressions have the figures."""

    name, page, section = "after_controls", "examination", "examination"
    on_pooled_rows, by_segment, depends_on = True, True, EXAMINATION_SETTINGS
    empty: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    hidden_if_empty = True
    stored = s.map_of(s.TEXTS)

    def compute(self, rows: StudyRows) -> dict[str, tuple[str, ...]]:
        stages = rows.adjusted.stages if rows.adjusted else {}
        return {name: stage.controls for name, stage in stages.items() if stage.regression}

    def tables(self, results: Results) -> Iterator[ResultTable]:
        places = product(self.of(results), (None, *results.segments), results.attributes)
        heading = f"target segment attribute group {with_limits('raw', 'adjusted', 'regression')} methods note"
        yield ResultTable(self.name, heading, (line for place in places for line in _lines(results, *place)))

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        reference = results.attributes[focus.attribute].reference
        for stage in (results.stages[name] for name in self.of(results)):
            compared, unit = list(_compared(results, stage, focus.attribute, focus.segment)), GapUnit.of(stage)
            measured = [gaps for gaps in compared if gaps.raw.value is not None]
            title, sentences = stage_title(stage.name, focus.segment), []
            audit = results.audit("existing", focus.attribute, focus.segment)
            for lead in in_order(filter(None, (stage_finding(results, audit, stage, x.group) for x in measured)))[:1]:
                gaps = next(each for each in measured if each.group == lead.group)
                sentences.append(Headline(_sentence(gaps, stage, title, reference), gaps.finding))
            method, differences = [say("after_controls.in_units", unit=unit.axis), None], None
            if stage.controls:
                method += [say("after_controls.controls", controls=stage.controls), missing_factor(results, stage.name)]
                differences = joined(_differences(compared, stage))
            notable = any(_significant(gap) for gaps in compared for gap in (gaps.raw, gaps.adjusted, gaps.regression))
            caption = say("after_controls.table", stage=stage_title(stage.name), unit=unit.title)
            printed = Printed(caption, note=differences, plot=notable, sentences=notable, method=joined(method))
            heading = say("after_controls.plot", stage=title, reference=reference, attribute=focus.attribute)
            yield Exhibit(
                _view(compared, stage),
                sentences,
                joined([say("after_controls.no_gap"), *(gaps.raw.reason for gaps in compared)]),
                _plot(measured, unit, heading, translator),
                joined([*method, differences]),
                stage.name,
                terms=headings("gap_after_controls by_regression") if stage.controls else (),
                printed=printed if stage.controls or stage.is_test else None,
            )


def _view(compared: list[GroupGaps], stage: Stage) -> View:
    names = headings("group raw_gap gap_after_controls finding by_regression odds_ratio methods")
    unit = GapUnit.of(stage)
    lines: list[tuple[Entry, ...]] = [
        (
            Entry(gaps.group),
            unit.entry(gaps.raw),
            unit.entry(gaps.adjusted),
            finding_entry(gaps.finding),
            unit.entry(gaps.regression),
            with_interval("ratio", gaps.odds_ratio),
            Entry(say(f"agreement.{gaps.agreement}") if gaps.agreement else ""),
        )
        for gaps in compared
    ]
    return View(names, lines).without(*(names[2:] if not stage.controls else () if stage.is_binary else names[5:6]))


def _plot(measured: list[GroupGaps], unit: GapUnit, title: Message, translator: Translator) -> ForestPlot | None:
    if not measured:
        return None
    render = translator.render
    names = [render(say(key)) for key in headings("raw_gap gap_after_controls by_regression")]
    figures = zip(*((gaps.raw, gaps.adjusted, gaps.regression) for gaps in measured), strict=True)
    series = {name: [unit.scaled(each) for each in own] for name, own in zip(names, figures, strict=True)}
    return ForestPlot(render(title), render(unit.axis), [gaps.group for gaps in measured], series)
