"""The periods as tables, and one period in sentences."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits.phrases import NO_SCORE, estimated_note, in_terms_of, joined, policy_title
from fairdesk.engine.exhibits.sheet import ResultTable, Sheet, cells, estimate_cells, mark_estimated
from fairdesk.engine.monitoring.limit import as_judged, period_findings
from fairdesk.engine.monitoring.measure import periods_of
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.project.project import Period, Project
from fairdesk.engine.report.sections.periods import PeriodSummary
from fairdesk.engine.report.sheets import disparity_lines, group_lines
from fairdesk.engine.stats.counts import RateName
from fairdesk.engine.stats.criteria import within

MOST_DRIFTS_NAMED = 5


def period_title(period: Period) -> Message | str:
    return say("period.study") if period.label is None else period.label


def period_summaries(project: Project) -> list[PeriodSummary]:
    """The study's own period and then the later ones, if there are any."""

    def shown(period: Period) -> Period:
        """A verdict of no material finding allowed for the number of gaps. Any other period is as it was measured."""
        if not project.results or period.breached or period.limit.limit is not None:
            return period
        return replace(period, audits=as_judged(project.results, period.audits))

    return [
        PeriodSummary(x, period_title(x), _verdict(x), period_headlines(project, x), _policy_title(project, x))
        for x in map(shown, periods_of(project) if project.periods else ())
    ]


def _policy_title(project: Project, period: Period) -> Message | str:
    candidate = project.results.candidates.get(period.policy) if project.results else None
    return policy_title(candidate.policy) if candidate else period.policy


def period_sheets(project: Project, translator: Translator) -> list[Sheet]:
    """The tables of monitoring, for the study's period and each later one."""
    periods, sheets, translator = periods_of(project), [], in_terms_of(project.results, translator).speaking()
    for name, heading, lines in _SHEETS:
        whole = (x | {"period": period_title(each), "policy": each.policy} for each in periods for x in lines(each))
        table = ResultTable(name, f"period policy {heading}", whole)
        sheets.append(mark_estimated(table, project.results).sheet(translator))
    return sheets


def period_headlines(project: Project, period: Period) -> list[Message]:
    """What was measured, the verdict on the limit, the gaps and the drift. The period's `notes` are apart."""
    results, label, policy = project.results, period_title(period), _policy_title(project, period)
    scope = say("period.scope", label=label, policy=policy, file=period.file, applicants=period.total.applicants)
    headlines = [scope, _verdict(period), *filter(None, [estimated_note(results) if results else None])]
    if results and all(audit.attribute in results.attributes for audit in period.audits):
        found = period_findings(results, period.audits)
        headlines += [each.message for each in found if each.message not in period.limit.reasons]
    if others := tuple(each.label for each in periods_of(project)[bool(results) :] if each.policy != period.policy):
        headlines.append(say("period.other_policy", labels=others))
    return [*headlines, *_drift_headlines(period)]


def _verdict(period: Period) -> Message:
    check, gap, reasons = period.limit, period.limit.gap, joined(period.limit.reasons)
    status = check.status + ("" if check.beyond_chance or not check.has_verdict else "_unsure")
    limit = cells(check, "limit attribute") | {"criterion": say(f"criterion.{check.criterion}")}
    if check.limit is None:
        verdict = say(f"period.findings_{status}")
    elif check.status == "breached" and (gap.value is None or within(gap.value, check.limit)):
        held = say("period.limit_other_breached", **limit)
        return joined([reasons, None if reasons and gap.value is None else held, period.pilot]) or held
    else:
        verdict = say(f"period.limit_{status}", gap=say("period.gap", **cells(gap, "value low high")), **limit)
    return joined([verdict, reasons, period.pilot]) or verdict


def _drift_headlines(period: Period) -> Iterator[Message]:
    measured = [each for each in period.drifts if each.psi is not None]
    for score in (each for each in measured if each.column is None):
        yield say("drift.score", psi=score.psi, shift=say(f"shift.{score.shift}"))
    for each in [x for x in period.group_drifts if x.shift in ("moderate", "large")][:MOST_DRIFTS_NAMED]:
        yield say("drift.group", shift=say(f"shift.{each.shift}"), **cells(each, "attribute group psi"))
    inputs = sorted((each for each in measured if each.column is not None), key=lambda each: -(each.psi or 0))
    if moved := [each for each in inputs if each.shift in ("moderate", "large")]:
        top = moved[:MOST_DRIFTS_NAMED]
        named = tuple(say("drift.input", column=x.column, psi=x.psi, shift=say(f"shift.{x.shift}")) for x in top)
        more = (say("values.more", count=len(moved) - len(named)),) if len(moved) > len(named) else ()
        yield say("drift.inputs", inputs=named + more)
    elif inputs:
        yield say("drift.none")


def _periods(period: Period) -> Iterator[Line]:
    check, everyone = period.limit, period.total
    yield {
        "file": period.file,
        "rows": period.audits[0].rows,
        "n": everyone.applicants,
        "approval_rate": everyone.rate("approval_rate"),
        "revenue_per_applicant": everyone.revenue_per_applicant,
        **cells(check, "attribute criterion limit status"),
        **estimate_cells("gap", check.gap),
        "beyond_chance": check.beyond_chance if check.has_verdict else None,
        "score_psi": next((each.psi for each in period.drifts if each.column is None), None),
        "sha256": period.sha256,
        "note": joined([*check.reasons, period.pilot, *period.notes]),
    }


def _groups(period: Period) -> Iterator[Line]:
    for line, group, counts in group_lines(period.audits):
        note = joined(counts.why_no(rate, group) for rate in _RATES)
        yield line | {"note": note} | ({} if counts.good + counts.bad else {"good": None, "bad": None})


def _disparities(period: Period) -> Iterator[Line]:
    return disparity_lines(period.audits, NO_SCORE if NO_SCORE in period.notes else None)


def _stability(period: Period) -> Iterator[Line]:
    for each in period.drifts:
        before, after = each.missing or (None, None)
        line = cells(each, "used psi shift") | {"input": "(score)" if each.column is None else each.column}
        yield line | {"missing_in_study": before, "missing": after, "note": each.reason}


_GROUP_DRIFT = "attribute group psi shift"
_RATES: tuple[RateName, ...] = ("good_rate", "approval_rate", "tpr", "fpr")
_PERIODS = "file rows n approval_rate revenue_per_applicant attribute criterion limit gap gap_low gap_high status"
_DISPARITIES = "segment attribute group reference metric value low high p_value p_holm threshold finding note"
_SHEETS: tuple[tuple[str, str, Callable[[Period], Iterator[Line]]], ...] = (
    ("periods", f"{_PERIODS} beyond_chance score_psi sha256 note", _periods),
    ("period_groups", f"segment attribute group n approved good bad {' '.join(_RATES)} revenue note", _groups),
    ("period_disparities", _DISPARITIES, _disparities),
    ("stability", "input used psi shift missing_in_study missing note", _stability),
    ("group_stability", _GROUP_DRIFT, lambda period: (cells(each, _GROUP_DRIFT) for each in period.group_drifts)),
)
