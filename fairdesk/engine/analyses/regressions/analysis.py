"""The examiner's regressions: every coefficient, and how the gap shrinks control by control."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.findings import in_order, stage_finding
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed, WaterfallPlot
from fairdesk.engine.exhibits.gap_units import GapUnit, stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.stats.regression.results import Coefficient, GapSplit, Label, Regression
from fairdesk.engine.stats.stages import Stage, have_controls

MOST_PLOTTED = 8
LARGEST_SHOWN_RATIO = 10_000

_COLUMNS = "target segment attribute term coefficient std_error p_value odds_ratio n low high marginal_effect"


def _remarks(each: Coefficient) -> Message | None:
    return joined([each.note, each.odds_ratio.reason or each.estimate.reason])


def _term_lines(regression: Regression, caveat: Message | None) -> Iterator[Line]:
    common = cells(regression, "target segment attribute n method") | {"r_squared": regression.fit}
    for each in regression.coefficients:
        line = common | cells(each.label, "kind control level") | cells(each.estimate, "p_value low high")
        line |= {"term": each.label.name, "coefficient": each.estimate.value, "std_error": each.error}
        of_whole = (regression.note, caveat) if each.label.kind in ("intercept", "group") else ()
        note = joined([_remarks(each), *of_whole])
        yield line | {"odds_ratio": each.odds_ratio.value, "marginal_effect": each.effect.value, "note": note}


def _split_lines(regression: Regression) -> Iterator[Line]:
    for split in regression.splits:
        line = cells(regression, "target segment attribute") | {"group": split.group}
        yield line | {"step": "raw", "value": split.raw}
        for name, part in split.parts.items():
            yield line | {"step": "control", "control": name, "value": part}
        yield line | {"step": "left", "value": split.left}


def _odds_ratio_entry(each: Coefficient) -> Entry:
    """An odds ratio's cell, unless it is extreme. A control in fractions has one of millions, which misleads."""
    if (ratio := each.odds_ratio.value) is None or 1 / LARGEST_SHOWN_RATIO < ratio < LARGEST_SHOWN_RATIO:
        return figure("number", ratio)
    return Entry(None, note=say("regression.ratio_too_large"))


class RegressionAnalysis(Analysis[tuple[Regression, ...]]):
    name, page, section, empty = "regressions", "examination", "examination", ()
    by_segment, depends_on = True, EXAMINATION_SETTINGS
    s.record(Label, "kind control level")
    s.record(Coefficient, "label error note estimate odds_ratio effect")
    s.record(GapSplit, "group raw parts left")
    stored = list_of_records(Regression, "target attribute n fit coefficients splits note segment method")

    def compute(self, rows: StudyRows) -> tuple[Regression, ...]:
        if not (examination := rows.examination):
            return ()
        segments = rows.context.everyone.segment
        places = product(examination.regressed, (None, *(segments.names if segments else ())))
        return tuple(each for place in places for each in examination.regressions(*place).values())

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (line for each in self.of(results) for line in _term_lines(each, lacking_score(results, each.target)))
        yield ResultTable("regressions", f"{_COLUMNS} kind control level method r_squared note", lines)
        lines = (line for each in self.of(results) for line in _split_lines(each))
        yield ResultTable("gap_parts", "target segment attribute group step control value", lines)

    def applies(self, results: Results) -> bool:
        return bool(self.of(results)) or (self.name in results.skipped and have_controls(results.stages))

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        own = (each for each in self.of(results) if (each.attribute, each.segment) == (focus.attribute, focus.segment))
        return (_exhibit(results, regression, focus, translator) for regression in own)


def _exhibit(results: Results, regression: Regression, focus: Focus, translator: Translator) -> Exhibit:
    """A regression's exhibit. The split is that of the group in focus, or else of the stage's first finding."""
    stage, audit = results.stages[regression.target], results.audit("existing", focus.attribute, focus.segment)
    key = "regression.linear" if regression.method == "linear" else "regression.logit"
    key = "regression.of_test" if stage.is_test else key
    fit = say(key, n=regression.n, fit=regression.fit, column=stage.column)
    remark = joined([fit, regression.note, lacking_score(results, stage.name)]) if regression.method else None
    reasons = (each.estimate.reason for each in regression.coefficients if each.group is not None)
    printed = Printed(say("regression.table", stage=stage_title(stage.name)), note=remark, first_lines=True)
    exhibit = Exhibit(
        _view(regression, stage),
        otherwise=joined([say("regression.no_figure"), *reasons]),
        remark=remark,
        stage=stage.name,
        terms=headings("coefficient odds_ratio marginal_effect"),
        introduction=say("regression.printed"),
        printed=printed,
    )
    splits = {each.group: each for each in regression.splits}
    if not (ranked := in_order(filter(None, (stage_finding(results, audit, stage, group) for group in splits)))):
        return exhibit
    lead = next((each for each in ranked if each.group == focus.group), ranked[0])
    # The report explains only a gap that is there.
    split, has_gap = splits[lead.group], (lead.raw or lead).is_significant
    shown = printed if has_gap or lead.is_significant else Printed(view=View((), []))
    return replace(
        exhibit,
        sentences=[Headline(_shrinking(results, regression, split))],
        plot=_plot(results, regression, split, translator),
        groups=list(splits),
        group=split.group,
        printed=replace(shown, plot=has_gap, sentences=has_gap),
    )


def _view(regression: Regression, stage: Stage) -> View:
    names = headings("term coefficient std_error term_p_value odds_ratio marginal_effect note")
    lines: list[tuple[Entry, ...]] = [
        (
            Entry(each.label.title),
            figure("number", each.estimate.value),
            figure("number", each.error),
            figure("chance", each.estimate.p_value),
            _odds_ratio_entry(each),
            figure("number", each.effect.value and 100 * each.effect.value),
            Entry(_remarks(each) or "", note=_remarks(each)),
        )
        for each in (regression.coefficients if regression.method else ())
    ]
    of_groups = {at for at, each in enumerate(regression.coefficients) if each.group is not None}
    view = View(names, lines, bold_rows=of_groups)
    return view if stage.is_binary else view.without(*headings("odds_ratio marginal_effect"))


def _plot(results: Results, regression: Regression, split: GapSplit, translator: Translator) -> WaterfallPlot:
    tr, render = translator.tr, translator.render
    unit, parts = GapUnit.of(results.stages[regression.target]), list(split.parts.items())
    if len(parts) > MOST_PLOTTED + 1:
        others = tr("{count:other control|other controls}", count=len(parts) - MOST_PLOTTED)
        parts[MOST_PLOTTED:] = [(others, sum(part for _, part in parts[MOST_PLOTTED:]))]
    steps = [(tr("Raw gap"), split.raw), *((name, -part) for name, part in parts), (tr("Left"), split.left)]
    title = tr(
        '{stage}: what the controls explain of the gap between "{group}" and "{reference}"',
        stage=stage_title(regression.target, regression.segment),
        group=split.group,
        reference=results.attributes[regression.attribute].reference,
    )
    bars = [(translator.label(name), unit.scale * size, render(unit.bare(size))) for name, size in steps]
    return WaterfallPlot(title, render(unit.axis), bars, split.group, render(say("regression.split")))


def _shrinking(results: Results, regression: Regression, split: GapSplit) -> Message:
    unit = GapUnit.of(results.stages[regression.target])
    title, groups = stage_title(regression.target, regression.segment), results.attributes[regression.attribute]
    gaps = {"raw": unit.words(split.raw), "left": unit.words(split.left)}
    whole = say("regression.shrinks", stage=title, group=split.group, reference=groups.reference, **gaps)
    parts = (say("regression.largest_part", control=name, part=unit.words(part)) for name, part in split.parts.items())
    return joined([whole, next(parts, None)]) or whole
