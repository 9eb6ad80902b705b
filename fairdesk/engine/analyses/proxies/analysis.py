"""Proxy analysis: how well the blind inputs predict each group, together and one by one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.input_screening import FEWEST_ROWS, SingleInput, enough_rows, group_indicators
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import DotPlot, Exhibit, Focus, Printed
from fairdesk.engine.exhibits.phrases import Headline
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.models.trainer import Trainer, repayment
from fairdesk.engine.policies.models.training import ModelSpec
from fairdesk.engine.portfolio.grouping import EstimatedGrouping, Grouping
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.auc import auc
from fairdesk.engine.study.cells import UNKNOWN

TOGETHER = "(all)"
MOST_CLASSES = 12
MOST_PLOTTED = 12
FAINT_AUC = 0.55
SCHEDULE = ModelSpec(rounds=80, settings={"learning_rate": 0.15, "lambda_l2": 5.0})


@dataclass(frozen=True)
class Proxy:
    """An input as a proxy of one group. `auc` is 0.5 if it says nothing of the group, and 1 if it gives it away."""

    attribute: str
    group: str
    input: str
    auc: float | None
    reason: Message | None = None


@dataclass(frozen=True)
class Proxies:
    """All the proxies of a run. `outcome_auc` is how well each input alone predicts repayment."""

    proxies: tuple[Proxy, ...] = ()
    outcome_auc: dict[str, float | None] = field(default_factory=dict)


def find_proxies(trainer: Trainer, test: Portfolio, inputs: tuple[str, ...]) -> Proxies:
    """Measure how well the inputs tell each group. An intersection has no proxies beyond those of its attributes."""
    parts = (trainer.fit, trainer.tune, test)
    names = [name for name, grouping in test.attributes.items() if not grouping.rule.parts]
    classes = {name: groups for name in names if len(groups := _classes(trainer.fit, name)) > 1}
    if not trainer.can_learn_from(inputs):
        classes = {}
    trainer.progress.begin(say("task.proxies"), len(classes))
    jobs = (trainer.job(inputs, partial(_class_of, name, own), _spec(test, name, own)) for name, own in classes.items())
    models = trainer.train(jobs)
    members = {(name, group): each for name, own in group_indicators(parts).items() for group, each in own.items()}
    testable = {key: each for key, each in members.items() if enough_rows([each[0], each[-1]])}
    areas: dict[tuple[str, str, str], float | None] = {}
    for_outcome = {}
    for column in inputs:
        trainer.progress.check()
        alone = SingleInput(column, parts)
        for_outcome[column] = alone.auc([repayment(part) for part in parts])
        areas |= {(*key, column): alone.auc(each) for key, each in testable.items()}
    applicants = trainer.applicants(test.table)
    for (name, groups), model in zip(classes.items(), models, strict=True):
        margins = applicants.margins(model)
        chances = softmax(margins, axis=1) if margins.ndim > 1 else np.column_stack([-margins, margins])
        for place, group in enumerate(groups):
            if (name, group) in testable:
                known = ~np.isnan(inside := members[name, group][-1])
                areas[name, group, TOGETHER] = auc(chances[known, place], inside[known], test.weight[known])
    proxies = [
        Proxy(name, group, column, *_checked(areas.get((name, group, column)), test.attributes[name], group))
        for name, group in members
        for column in (TOGETHER, *inputs)
    ]
    return Proxies(tuple(proxies) if inputs else (), for_outcome)


def _checked(area: float | None, grouping: Grouping, group: str) -> tuple[float | None, Message | None]:
    estimated = isinstance(grouping, EstimatedGrouping)
    if area is None:
        return None, say("reason.few_effective" if estimated else "reason.too_few_to_learn", group=group)
    return (None, say("reason.out_of_range", group=group)) if estimated and not 0 <= area <= 1 else (area, None)


def _classes(fit: Portfolio, attribute: str) -> list[str]:
    """The largest groups, which get a class each; the others share one."""
    grouping = fit.attributes[attribute]
    sizes = dict(zip(grouping.known, np.bincount(grouping.labels, minlength=len(grouping.names)), strict=False))
    largest = sorted(sizes, key=lambda group: -sizes[group])[:MOST_CLASSES]
    return [group for group in largest if sizes[group] >= FEWEST_ROWS]


def _class_of(attribute: str, groups: list[str], portfolio: Portfolio) -> Floats:
    classes: dict[str, float] = {group: place for place, group in enumerate(groups)}
    return portfolio.attributes[attribute].relabelled(classes | {UNKNOWN: np.nan}, len(groups))


def _spec(portfolio: Portfolio, attribute: str, groups: list[str]) -> ModelSpec:
    classes = min(len(groups) + 1, len(portfolio.attributes[attribute].known))
    return SCHEDULE if classes == 2 else replace(SCHEDULE, objective="multiclass", classes=classes)


class ProxyAnalysis(Analysis[Proxies]):
    name, empty, in_summary, depends_on = "proxies", Proxies(), True, ()
    stored = s.record(Proxies, "outcome_auc", proxies=s.list_of(s.record(Proxy, "attribute group input auc reason")))

    def compute(self, rows: StudyRows) -> Proxies:
        sample = rows.context.for_diagnosis()
        return find_proxies(*sample, rows.context.roles.blind) if sample else Proxies()

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (cells(each, "attribute group input auc") | {"note": each.reason} for each in self.of(results).proxies)
        yield ResultTable("proxies", "attribute group input auc note", lines)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        own = (each for each in self.of(results).proxies if each.attribute == focus.attribute)
        shown = sorted(own, key=lambda each: -(each.auc or 0))
        lines = [(Entry(_named(x.input)), Entry(x.group), figure("ratio", x.auc, x.reason)) for x in shown]
        view, best = View(headings("input group tells_group"), list(lines)), dict[str, tuple[Entry, ...]]()
        # The report has each input once, with the group that it tells best.
        for each, line in zip(shown, lines, strict=True):
            best.setdefault(each.input, line)
        shorter = replace(view, lines=list(best.values()))
        yield Exhibit(
            view,
            list(_sentences([each for each in shown if each.auc is not None])),
            say("proxies.none", attribute=focus.attribute),
            _plot(results, shown, focus, translator),
            terms=input_terms(results) if shown else (),
            printed=Printed(say("report.proxies"), shorter, plot=False, first_lines=True),
        )


def _sentences(measured: list[Proxy]) -> Iterator[Headline]:
    if not (best := next((each for each in measured if each.input == TOGETHER), None)):
        return
    if (best.auc or 0) < FAINT_AUC:
        yield Headline(say("headline.no_proxy", attribute=best.attribute, auc=best.auc))
    elif alone := next((each for each in measured if each.group == best.group and each is not best), None):
        names = {"group": best.group, "attribute": best.attribute, "input": alone.input}
        yield Headline(say("headline.proxy", auc=best.auc, alone=alone.auc, **names))


def _plot(results: Results, shown: list[Proxy], focus: Focus, translator: Translator) -> DotPlot | None:
    areas = {(each.input, each.group): each.auc for each in shown if each.auc is not None}
    inputs = sorted(dict.fromkeys(name for name, _ in areas), key=TOGETHER.__ne__)[: MOST_PLOTTED + 1]
    if not inputs:
        return None
    dots = {
        group: [(areas[name, group], row) for row, name in enumerate(inputs) if (name, group) in areas]
        for group in results.attributes[focus.attribute].known
    }
    return DotPlot(
        translator.tr("How well the blind inputs tell the groups of {attribute}", attribute=focus.attribute),
        translator.tr("AUC: 0.5 is chance, and 1 gives the group away"),
        [translator.format_field(_named(name), "") for name in inputs],
        dots,
        0.5,
        (min(0.48, *(area for own in dots.values() for area, _ in own)), 1.01),
    )


def input_terms(results: Results) -> list[str]:
    return list(headings("share tells_group tells_outcome" if results.study.outcome else "share tells_group"))


def _named(name: str) -> Message:
    return say("as.all_inputs") if name == TOGETHER else say("as.column", column=name)
