"""Each group's raw gap, its gap after controls and the regression's figure, side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from fairdesk.engine.analyses import regressions
from fairdesk.engine.analyses.analysis import Analysis, figure_kind
from fairdesk.engine.analyses.gap_units import GapUnit, stage_title
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, lacking_score, missing_factor
from fairdesk.engine.display.plot import ForestPlot
from fairdesk.engine.display.sheet import ResultTable, estimate_cells, with_limits
from fairdesk.engine.display.view import Entry, View, finding_entry, headings, with_interval
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.regression import REGRESSED
from fairdesk.engine.examination.sample import ADJUSTED, RAW, Target
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.findings import Finding
from fairdesk.engine.measure.intervals import ALPHA, Estimate
from fairdesk.engine.policy.rule import Line
from fairdesk.engine.results import Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.study.cells import UNKNOWN

Agreement = Literal["agree", "borderline", "disagree"]


@dataclass(frozen=True)
class GroupGaps:
    """The `finding` is that of the gap after controls. For denials, `regression` is the average marginal effect."""

    group: str
    raw: Estimate
    adjusted: Estimate
    finding: Finding | None
    regression: Estimate
    odds_ratio: Estimate

    @property
    def agreement(self) -> Agreement | None:
        """`borderline` where the figures are close, and only one of them is significant."""
        ours, theirs = self.adjusted, self.regression
        if ours.low is None or ours.high is None or theirs.value is None or theirs.low is None or theirs.high is None:
            return None
        if theirs.low > ours.high or theirs.high < ours.low:
            return "disagree"
        if _significant(ours) == _significant(theirs):
            return "agree"
        return "borderline" if ours.low <= theirs.value <= ours.high else "disagree"

    @property
    def rank(self) -> tuple[bool, bool, bool, bool, float]:
        """The highest is the one to speak of."""
        lead = self.raw if self.adjusted.value is None else self.adjusted
        measured = self.adjusted.value is not None
        sureness = (lead.value or 0) if lead.low is None else lead.low
        return self.finding == "material", measured, lead.value is not None, self.group != UNKNOWN, sureness


def _significant(estimate: Estimate) -> bool:
    return estimate.p_value is not None and estimate.p_value < ALPHA


def _compared(results: Results, target: Target, attribute: str, segment: str | None) -> Iterator[GroupGaps]:
    audit = results.audit("existing", attribute, segment)
    regression = regressions.ANALYSIS.find(results, target, attribute, segment)
    for raw in (each for each in audit.disparities if each.metric == RAW[target]):
        gaps = GroupGaps(raw.group, raw.estimate, Estimate(), None, Estimate(), Estimate())
        if adjusted := audit.disparity(raw.group, ADJUSTED[target]):
            gaps = replace(gaps, adjusted=adjusted.estimate, finding=adjusted.finding)
        if term := regression and regression.of_group(raw.group):
            gaps = replace(gaps, regression=replace(term.effect, p_value=term.estimate.p_value))
            gaps = replace(gaps, odds_ratio=term.odds_ratio if target == "denial" else Estimate())
        yield gaps


def _differences(compared: list[GroupGaps], target: Target) -> Iterator[Message]:
    for agreement, key in (("disagree", f"after_controls.disagree_{target}"), ("borderline", "after_controls.close")):
        if groups := tuple(each.group for each in compared if each.agreement == agreement):
            yield say(key, groups=groups)
    if any(each.agreement in ("disagree", "borderline") for each in compared):
        yield say("after_controls.rests_on")
    if alone := tuple(each.group for each in compared if each.adjusted.value is None and _significant(each.regression)):
        yield say("after_controls.regression_alone", groups=alone)


def _sentence(gaps: GroupGaps, unit: GapUnit, stage: Message, reference: str) -> Message | None:
    raw = say("after_controls.raw", stage=stage, group=gaps.group, reference=reference, raw=unit.words(gaps.raw.value))
    if (adjusted := gaps.adjusted).value is None:
        return joined([raw, adjusted.reason and say("after_controls.not_measurable", reason=adjusted.reason)])
    ends = {"low": unit.bare(adjusted.low), "high": unit.bare(adjusted.high)}
    key = "after_controls.bare" if adjusted.low is None else "after_controls.adjusted"
    sentences = [raw, say(key, gap=unit.words(adjusted.value), **ends), adjusted.reason]
    if gaps.regression.value is not None:
        key = "after_controls.regression_differs" if gaps.agreement == "disagree" else "after_controls.regression"
        sentences.append(say(key, gap=unit.words(gaps.regression.value)))
    return joined(sentences)


class AfterControlsAnalysis(Analysis[dict[Target, tuple[str, ...]]]):
    """It keeps only each stage's controls: the figures are those of the audits and of the regressions."""

    name, page, section = "after_controls", "examination", "examination"
    on_pooled_rows, in_summary, by_segment = True, False, True
    empty: dict[Target, tuple[str, ...]] = {}  # noqa: RUF012
    stored = s.map_of(s.TEXTS)

    def compute(self, rows: StudyRows) -> dict[Target, tuple[str, ...]]:
        stages = rows.adjusted.controls if rows.adjusted else {}
        return {target: controls for target, controls in stages.items() if target in REGRESSED}

    def tables(self, results: Results) -> Iterator[ResultTable]:
        def lines() -> Iterator[Line]:
            for target in self.targets(results):
                for segment in (None, *results.segments):
                    for attribute in results.attributes:
                        for gaps in _compared(results, target, attribute, segment):
                            line: Line = {"target": target, "segment": segment, "attribute": attribute}
                            figures = {"raw": gaps.raw, "adjusted": gaps.adjusted, "regression": gaps.regression}
                            for name, estimate in figures.items():
                                line |= estimate_cells(name, estimate)
                            reasons = (each.reason for each in figures.values())
                            note = joined([*reasons, *_differences([gaps], target), lacking_score(results)])
                            yield line | {"group": gaps.group, "methods": gaps.agreement, "note": note}

        heading = f"target segment attribute group {with_limits('raw', 'adjusted', 'regression')} methods note"
        yield ResultTable(self.name, heading, lines())

    def title(self, translator: Translator) -> str:
        return translator.tr("After controls")

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results))

    def targets(self, results: Results) -> tuple[Target, ...]:
        return tuple(target for target in REGRESSED if target in self.of(results))

    def _shown(self, results: Results, focus: Focus) -> tuple[Target, list[GroupGaps]]:
        if not (target := self.target(results, focus)):
            return "denial", []
        return target, list(_compared(results, target, focus.attribute, focus.segment))

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        reference = results.attributes[focus.attribute].reference
        for each in [focus] if focus.target else self.each_target(results, focus):
            target, compared = self._shown(results, each)
            if measured := [gaps for gaps in compared if gaps.raw.value is not None]:
                lead, unit = max(measured, key=lambda gaps: gaps.rank), GapUnit.of(results, target)
                sentence = _sentence(lead, unit, stage_title(target, focus.segment), reference)
                raw_only = None if self.of(results)[target] else say("after_controls.no_controls")
                if message := joined([sentence, raw_only]):
                    yield Headline(message, lead.finding)

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        reasons = joined(gaps.raw.reason for gaps in self._shown(results, focus)[1])
        return translator.format_field(joined([say("after_controls.no_gap"), reasons]), "")

    def view(self, results: Results, focus: Focus) -> View:
        target, compared = self._shown(results, focus)
        names = headings("group raw_gap gap_after_controls finding by_regression odds_ratio methods")
        if not compared:
            return View(names, [])
        unit = GapUnit.of(results, target)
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
        view = View(names, lines)
        if not self.of(results)[target]:
            return view.without(*names[2:])
        return view.without("heading.odds_ratio") if target == "price" else view

    def remark(self, results: Results, focus: Focus) -> Message | None:
        target, compared = self._shown(results, focus)
        if not compared:
            return None
        unit = say("after_controls.in_units", unit=GapUnit.of(results, target).axis)
        if not (controls := self.of(results)[target]):
            return unit
        named = say("after_controls.controls", controls=controls)
        return joined([unit, named, *_differences(compared, target), missing_factor(results)])

    def plot(self, results: Results, focus: Focus, translator: Translator) -> ForestPlot | None:
        target, compared = self._shown(results, focus)
        if not (compared := [gaps for gaps in compared if gaps.raw.value is not None]):
            return None
        unit, render = GapUnit.of(results, target), translator.render
        title = translator.tr(
            '{stage}: the gap from "{reference}", by {attribute}',
            stage=stage_title(target, focus.segment),
            reference=results.attributes[focus.attribute].reference,
            attribute=focus.attribute,
        )
        names = [render(say(key)) for key in headings("raw_gap gap_after_controls by_regression")]
        figures = zip(*((gaps.raw, gaps.adjusted, gaps.regression) for gaps in compared), strict=True)
        series = {name: [unit.scaled(each) for each in own] for name, own in zip(names, figures, strict=True)}
        return ForestPlot(title, render(unit.axis), [gaps.group for gaps in compared], series)

    def terms(self, results: Results) -> list[str]:
        return list(headings("gap_after_controls by_regression")) if any(self.of(results).values()) else []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        """Nothing for a stage with no control, whose raw gaps the report has given already."""
        blocks: list[Block] = []
        for each in self.each_target(results, focus):
            target, compared = self._shown(results, each)
            if not compared or not self.of(results)[target]:
                continue
            if any(_significant(gap) for gaps in compared for gap in (gaps.raw, gaps.adjusted, gaps.regression)):
                blocks += writer.figure(figure_kind(self.name, each), focus.attribute)
            blocks += writer.table(self.view(results, each), say("after_controls.table", stage=say(f"stage.{target}")))
            blocks.append(writer.text(self.remark(results, each), "small"))
        return blocks


ANALYSIS = AfterControlsAnalysis()
