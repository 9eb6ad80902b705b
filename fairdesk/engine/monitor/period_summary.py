"""The periods as tables, and one period in sentences."""

from collections.abc import Iterator

from fairdesk.engine.display.phrases import disparity_note, joined, policy_title
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import RateName
from fairdesk.engine.monitor.limit import findings_of
from fairdesk.engine.monitor.measure import periods_of
from fairdesk.engine.project import Drift, Period, Project
from fairdesk.engine.report.sections.periods import PeriodSummary
from fairdesk.engine.report.sheets import Line, Sheet

MOST_DRIFTS_NAMED = 5


def period_title(period: Period) -> Message | str:
    return say("period.study") if period.label is None else period.label


def period_summaries(project: Project) -> list[PeriodSummary]:
    """The study's own period and then the later ones, if there are any."""
    return [
        PeriodSummary(period, period_title(period), limit_headline(period), period_headlines(project, period))
        for period in (periods_of(project) if project.periods else ())
    ]


def period_sheets(project: Project, translator: Translator) -> list[Sheet]:
    """`periods`, `period_groups`, `period_disparities` and `stability`, for the study's period and each later one."""
    periods, sheets = periods_of(project), []
    for name, heading, lines in _SHEETS:
        columns = ("period", "policy", *heading.split())
        whole = (
            {"period": period_title(period), "policy": period.policy} | line
            for period in periods
            for line in lines(period)
        )
        cells = ([line.get(column) for column in columns] for line in whole)
        worded = [
            tuple(translator.render(each) if isinstance(each, Message) else each for each in line) for line in cells
        ]
        sheets.append(Sheet(name, columns, worded))
    return sheets


def period_headlines(project: Project, period: Period) -> list[Message]:
    """What was measured, the verdict on the limit, the gaps and the drift. The period's `notes` are apart."""
    results = project.results
    candidate = results.candidates.get(period.policy) if results else None
    scope = say(
        "period.scope",
        label=period_title(period),
        policy=policy_title(candidate.policy) if candidate else period.policy,
        file=period.file,
        applicants=period.total.applicants,
    )
    headlines = [scope, limit_headline(period)]
    if results and all(audit.attribute in results.attributes for audit in period.audits):
        found = findings_of(results, period.audits)
        headlines += [each.message for each in found if each.message not in period.limit.reasons]
    if others := tuple(each.label for each in periods_of(project)[bool(results) :] if each.policy != period.policy):
        headlines.append(say("period.other_policy", labels=others))
    return [*headlines, *_drift_headlines(period)]


def limit_headline(period: Period) -> Message:
    held, reasons = period.limit, joined(period.limit.reasons)
    sure = "" if held.beyond_chance or held.status == "not_measurable" else "_unsure"
    if held.limit is None:
        verdict = say(f"period.findings_{held.status}{sure}")
    else:
        verdict = say(
            f"period.limit_{held.status}{sure}",
            limit=held.limit,
            attribute=held.attribute,
            criterion=say(f"criterion.{held.criterion}"),
            gap=say("period.gap", value=held.gap.value, low=held.gap.low, high=held.gap.high),
        )
    return joined([verdict, reasons]) or verdict


def _drift_headlines(period: Period) -> Iterator[Message]:
    measured = [each for each in period.drifts if each.psi is not None]
    for score in (each for each in measured if each.column is None):
        yield say("drift.score", psi=score.psi, shift=say(f"shift.{score.shift}"))
    inputs = sorted((each for each in measured if each.column is not None), key=lambda each: -(each.psi or 0))
    if moved := [each for each in inputs if each.shift in ("moderate", "large")]:
        named = tuple(map(_moved, moved[:MOST_DRIFTS_NAMED]))
        more = (say("values.more", count=len(moved) - len(named)),) if len(moved) > len(named) else ()
        yield say("drift.inputs", inputs=named + more)
    elif inputs:
        yield say("drift.none")


def _moved(drift: Drift) -> Message:
    return say("drift.input", column=drift.column, psi=drift.psi, shift=say(f"shift.{drift.shift}"))


def _periods(period: Period) -> Iterator[Line]:
    held, everyone = period.limit, period.total
    yield {
        "file": period.file,
        "rows": period.audits[0].rows,
        "n": everyone.applicants,
        "approval_rate": everyone.rate("approval_rate"),
        "revenue_per_applicant": everyone.revenue_per_applicant,
        **{key: getattr(held, key) for key in ("attribute", "criterion", "limit", "status")},
        "gap": held.gap.value,
        "gap_low": held.gap.low,
        "gap_high": held.gap.high,
        "beyond_chance": None if held.status == "not_measurable" else held.beyond_chance,
        "score_psi": next((each.psi for each in period.drifts if each.column is None), None),
        "sha256": period.sha256,
        "note": joined([*held.reasons, *period.notes]),
    }


def _groups(period: Period) -> Iterator[Line]:
    for audit in period.audits:
        for group, counts in audit.counts.items():
            known = counts.good + counts.bad > 0
            yield {
                "segment": audit.segment,
                "attribute": audit.attribute,
                "group": group,
                "n": counts.applicants,
                "approved": None if counts.unseen == "decisions" else counts.approved,
                "good": counts.good if known else None,
                "bad": counts.bad if known else None,
                **{rate: counts.rate(rate) for rate in _RATES},
                "revenue": counts.revenue,
                "note": joined(counts.why_no(rate, group) for rate in _RATES),
            }


def _disparities(period: Period) -> Iterator[Line]:
    for audit in period.audits:
        order = list(audit.counts)
        for each in sorted(audit.disparities, key=lambda each: order.index(each.group)):
            yield {
                **{key: getattr(audit, key) for key in ("segment", "attribute", "reference")},
                **{key: getattr(each, key) for key in ("group", "metric", "p_holm", "threshold", "finding")},
                **{key: getattr(each.estimate, key) for key in ("value", "low", "high", "p_value")},
                "note": disparity_note(each),
            }


def _stability(period: Period) -> Iterator[Line]:
    for each in period.drifts:
        before, after = each.missing or (None, None)
        yield {
            "input": "(score)" if each.column is None else each.column,
            **{key: getattr(each, key) for key in ("used", "psi", "shift")},
            "missing_in_study": before,
            "missing": after,
            "note": each.reason,
        }


_RATES: tuple[RateName, ...] = ("good_rate", "approval_rate", "tpr", "fpr")
_SHEETS = (
    (
        "periods",
        "file rows n approval_rate revenue_per_applicant attribute criterion limit gap gap_low gap_high status "
        "beyond_chance score_psi sha256 note",
        _periods,
    ),
    ("period_groups", f"segment attribute group n approved good bad {' '.join(_RATES)} revenue note", _groups),
    (
        "period_disparities",
        "segment attribute group reference metric value low high p_value p_holm threshold finding note",
        _disparities,
    ),
    ("stability", "input used psi shift missing_in_study missing note", _stability),
)
