"""Why each applicant was refused: what the rule did, and the inputs that weighed most against them."""

from collections.abc import Iterator

import numpy as np

from fairdesk.engine.data.table import Column, Floats, Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.models.model import Applicants
from fairdesk.engine.policy.policy import Rule
from fairdesk.engine.policy.rules import BreakEven, Cutoff, Flip, GroupCutoffs, Recorded
from fairdesk.engine.policy.scores import Amount, ColumnScore, Payoffs, Score
from fairdesk.engine.policy.tilt import Tilt

MOST_REASONS = 4
PATH_STEPS = 32
NUDGE = 1e-6

Reasons = tuple[Message | str, ...]
"""The weightiest first. Text is a column's name."""


def refusal_reasons(rule: Rule, refused: Applicants) -> list[Reasons]:
    """For applicants who were all refused, by the rule or by its lots."""
    if not len(refused):
        return []
    if isinstance(rule, Recorded):
        return [(say("refusal.recorded", column=rule.column),)] * len(refused)
    if isinstance(rule, Cutoff):
        return [each or (say("refusal.cutoff"),) for each in _against_score(rule.score, refused)]
    if isinstance(rule, BreakEven):
        rule = Tilt(rule.score, Payoffs(rule.gain, rule.loss, Amount(1.0)))
    if isinstance(rule, Tilt):
        scored = ~np.isnan(rule.score.values(refused))
        ranked = _worst_first(margin_parts(rule, refused))
        return [
            (each or (say("refusal.margin"),)) if has_score else (_no_score(rule.score),)
            for each, has_score in zip(ranked, scored.tolist(), strict=True)
        ]
    return _by_group(rule, refused)


def margin_parts(rule: Tilt, applicants: Applicants) -> dict[str, Floats]:
    """Each column's part, in money, in how far an applicant's margin is from that of the average applicant.

    TreeSHAP shares each model's output among its inputs. The margin is not linear in those outputs, so each is
    weighed by the margin's mean slope on the line from the average applicant to this one: an integrated gradient
    (Sundararajan, Taly and Yan 2017). A column that the rule reads itself, such as the loss, moves along that line too.
    """
    rows, models = len(applicants), rule.models
    shaps = [applicants.contributions(model).reshape(rows, -1, len(model.inputs) + 1) for model in models]
    outputs = [
        (model, shap[:, kind]) for model, shap in zip(models, shaps, strict=True) for kind in range(shap.shape[1])
    ]
    read = {name: (usual, values) for name, usual, values in _read_directly(rule, applicants)}
    start = [shap[:, -1] for _, shap in outputs] + [np.full(rows, usual) for usual, _ in read.values()]
    end = [sum(shap.T, np.zeros(rows)) for _, shap in outputs] + [values for _, values in read.values()]

    def margin(point: list[Floats]) -> Floats:
        figures = iter(point)
        by_model = [[next(figures) for _ in range(shap.shape[1])] for shap in shaps]
        table = Table("", rows, {name: Column(name, "number", next(figures)) for name in read})
        return rule.margin([each[0] if len(each) == 1 else np.column_stack(each) for each in by_model], table)

    slopes = np.zeros((len(start), rows))
    for step in range(PATH_STEPS):
        point = [first + (last - first) * (step + 0.5) / PATH_STEPS for first, last in zip(start, end, strict=True)]
        here = margin(point)
        for place, figure in enumerate(point):
            nudge = NUDGE * (1 + np.abs(figure))
            nudged = margin([*point[:place], figure + nudge, *point[place + 1 :]])
            slopes[place] += (nudged - here) / nudge / PATH_STEPS
    parts: dict[str, Floats] = {}
    for (model, shap), slope in zip(outputs, slopes, strict=False):
        for name, share in zip(model.names, shap.T, strict=False):
            parts[name] = parts.get(name, 0.0) + share * slope
    for (name, (usual, values)), slope in zip(read.items(), slopes[len(outputs) :], strict=True):
        parts[name] = parts.get(name, 0.0) + (values - usual) * slope
    return parts


def _read_directly(rule: Tilt, applicants: Applicants) -> Iterator[tuple[str, float, Floats]]:
    """Each column that reaches the margin through no model, with its usual value and the applicants' own."""
    if isinstance(rule.score, ColumnScore):
        usual = float(np.median(rule.calibration.scores)) if rule.calibration else 0.0
        values = rule.score.values(applicants)
        yield rule.score.column, usual, np.where(np.isfinite(values), values, usual)
    for stake in (rule.payoffs.gain, rule.payoffs.loss, rule.payoffs.amount):
        if stake.column:
            yield stake.column, stake.typical, stake.values(applicants.table)


def _against_score(score: Score, applicants: Applicants) -> list[Reasons]:
    if isinstance(score, ColumnScore):
        absent = (_no_score(score),)
        return [absent if empty else (score.column,) for empty in np.isnan(score.values(applicants)).tolist()]
    return _worst_first(dict(zip(score.model.names, applicants.contributions(score.model).T, strict=False)))


def _no_score(score: Score) -> Message:
    return say("refusal.no_score", column=next(iter(score.columns())))


def _worst_first(parts: dict[str, Floats]) -> list[Reasons]:
    names, figures = list(parts), np.column_stack(list(parts.values()))
    ranks = np.argsort(figures, axis=1, kind="stable")[:, :MOST_REASONS]
    against = (figures < 0).sum(axis=1).tolist()
    return [tuple(names[at] for at in line[:count]) for line, count in zip(ranks.tolist(), against, strict=True)]


def _by_group(rule: Flip | GroupCutoffs, refused: Applicants) -> list[Reasons]:
    table, names = refused.table, rule.attribute.names
    codes, drawn = rule.attribute.assign(table), rule.approval(refused) > 0
    own = np.isin(codes, [names.index(group) for group in rule.groups])
    if isinstance(rule, Flip):
        own &= rule.base.approval(refused) > 0
    rows, others = np.flatnonzero(own), np.flatnonzero(~own)
    reasons = dict(zip(others.tolist(), refusal_reasons(rule.base, Applicants(table.take(others))), strict=True))
    inputs: list[Reasons] = [()] * len(rows)
    if isinstance(rule, GroupCutoffs) and len(rows):
        inputs = _against_score(rule.score, Applicants(table.take(rows)))
    for row, more in zip(rows.tolist(), inputs, strict=True):
        kind = "flip" if isinstance(rule, Flip) else "group_cutoffs"
        key = f"refusal.{kind}_by_lot" if drawn[row] else f"refusal.{kind}"
        reasons[row] = (say(key, group=names[codes[row]], attribute=rule.attribute.name), *more)[:MOST_REASONS]
    return [reasons[row] for row in range(len(refused))]
