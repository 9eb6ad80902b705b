"""The result tables, at full precision, under the names that docs/result-tables.md promises."""

import math
from collections.abc import Iterable, Iterator
from typing import get_args

import pandas as pd

from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.audit.results import Audit, Candidate, Results
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits import phrases
from fairdesk.engine.exhibits.sheet import (
    ResultTable,
    Sheet,
    cells,
    estimate_cells,
    limits,
    mark_estimated,
    with_limits,
)
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.report.advice import other_attributes
from fairdesk.engine.report.scorecards import scorecards_table
from fairdesk.engine.stats.counts import Counts, RateName, total
from fairdesk.engine.stats.intervals import Estimate, rate_estimate
from fairdesk.engine.stats.stages import DENIAL, PRICE, WITHDRAWAL

_CONTROLLED = {metric for stage in (WITHDRAWAL, DENIAL, PRICE) for metric in (stage.adjusted, stage.regression)}
RATES: tuple[RateName, ...] = get_args(RateName)
_COUNTED: dict[RateName, tuple[str, ...]] = {"approval_rate": ("approved",), "good_rate": ("good", "bad")}


def result_sheets(results: Results, translator: Translator) -> list[Sheet]:
    """Every table, even if empty. Only notes and steps are translated."""
    translator = phrases.in_terms_of(results, translator).speaking()
    provenance, policies = results.provenance, [each.policy for each in results.candidates.values()]
    lines: dict[str, Iterable[Line]] = {
        "findings": _findings(results),
        "groups": _groups(results),
        "disparities": disparity_lines(results.audits, phrases.lacking_score(results)),
        "candidates": _candidates(results),
        "choices": _choices(results),
        "proposal": _proposals(results),
        "reconciliation": (cells(step, "step rows") for step in provenance.steps),
        "along": _along(results),
        "comparisons": _comparisons(results),
        "group_rules": ({"policy": each.name} | line for each in policies for line in each.rule.by_group()),
        "columns": ({"column": each.name} | cells(each, "type role missing in_blind") for each in provenance.columns),
        "warnings": ({"warning": each.key, "text": each} for each in results.warnings),
    }
    tables = {name: ResultTable(name, columns, lines[name]) for name, columns in _COLUMNS.items()}
    tables |= {table.name: table for each in ANALYSES.values() for table in each.tables(results)}
    tables["scorecards"] = scorecards_table(results)
    names = dict.fromkeys([*_ORDER.split(), *tables])
    return [mark_estimated(tables[name], results).sheet(translator) for name in names]


def _findings(results: Results) -> Iterator[Line]:
    for place, each in enumerate(findings_of(results), 1):
        raw = each.raw and (each.raw.raw or each.raw)
        # A denial ratio over a reference with no denial has only a low end.
        figures = {name: None if x == math.inf else x for name, x in cells(each.estimate, "value low high").items()}
        yield {
            **cells(each, "kind segment attribute group reference measure unit threshold"),
            **figures,
            **estimate_cells("raw", raw.estimate if raw else Estimate()),
            **dict(zip(("by", "by_value"), each.place or (), strict=False)),
            "rank": place,
            "finding": each.judgement,
            "note": say("note.elders", age=results.profile.elder_age) if each.allowed else None,
        }


def _rates(counts: Counts, everyone: Counts | None = None) -> Line:
    rates = {rate: rate_estimate(counts.share(rate), everyone.rate(rate) if everyone else None) for rate in RATES}
    return {column: figure for rate, each in rates.items() for column, figure in estimate_cells(rate, each).items()}


def group_lines(audits: Iterable[Audit]) -> Iterator[tuple[Line, str, Counts]]:
    """The cells common to the `groups` and `period_groups` tables."""
    for audit in audits:
        for group, counts in audit.counts.items():
            line = cells(audit, "policy rows segment attribute") | cells(counts, "good bad revenue theil")
            approved = None if counts.unseen == "decisions" else counts.approved
            everyone = total(audit.counts.values()) if counts.products else None
            line.update(group=group, n=counts.applicants, approved=approved, **_rates(counts, everyone))
            # An estimated group's counts are no better than the rates that they give.
            for rate, names in _COUNTED.items() if counts.products else ():
                share = counts.unchecked(rate)
                if share and share.why_not(group):
                    line.update(dict.fromkeys(names))
            yield line, group, counts


def _groups(results: Results) -> Iterator[Line]:
    for line, group, counts in group_lines(results.audits):
        reasons = [counts.why_no(rate, group) for rate in RATES]
        if counts.theil is None and counts.share("accuracy"):
            reasons.append(say("reason.no_benefit") if counts.is_credible else say("reason.out_of_range", group=group))
        yield line | {"note": phrases.joined(reasons)} | ({} if results.study.outcome else {"good": None, "bad": None})


def disparity_lines(audits: Iterable[Audit], caveat: Message | None = None) -> Iterator[Line]:
    """The `caveat` is for the figures after controls."""
    for audit in audits:
        where, order = cells(audit, "policy rows segment attribute reference"), list(audit.counts)
        for each in sorted(audit.disparities, key=lambda each: order.index(each.group)):
            line = cells(each, "group metric p_holm threshold finding") | cells(each.estimate, "value low high p_value")
            controlled = each.metric in _CONTROLLED and each.estimate.value is not None
            estimated = say("estimate.short_note") if audit.counts[each.group].products else None
            note = phrases.joined([phrases.disparity_note(each), caveat if controlled else None, estimated])
            yield where | line | {"needed_n": each.needed, "note": note}


def _candidates(results: Results) -> Iterator[Line]:
    frontier = set(results.remedies.frontier if results.remedies else ())
    for name, candidate in results.candidates.items():
        policy, everyone, tune = candidate.policy, candidate.total, candidate.tune
        yield {
            "policy": name,
            **cells(policy, "setting change"),
            **cells(everyone, "revenue revenue_per_applicant theil"),
            **_rates(everyone),
            "tune_revenue_adjustment": tune.shift if tune else None,
            "tune_revenue_per_applicant": tune.revenue_per_applicant if tune else None,
            "tune_gap": tune.gap if tune else None,
            "tune_gap_bound": tune.bound if tune else None,
            "on_frontier": name in frontier,
            "currency": results.study.money.currency if results.study.money else None,
            "note": phrases.joined([*phrases.policy_notes(candidate), candidate.gap.reason]),
            **_policy_cells(results, candidate),
        }


def _policy_cells(results: Results, candidate: Candidate) -> Line:
    """Those that the `candidates`, `choices` and `proposal` tables have in common."""
    costing, everyone = candidate.costing, candidate.total
    return {
        **cells(candidate, "rows gini"),
        **cells(candidate.policy, "method attribute_use"),
        **estimate_cells("gap", candidate.gap),
        "randomised": candidate.policy.rule.randomised,
        "title": phrases.policy_title(candidate.policy),
        **estimate_cells("bad_rate", candidate.bad_rate_estimate),
        "impact_ratio": results.impact_ratio(candidate.name),
        "unknown_share": everyone.share_of_approved(everyone.unknown_approved),
        "out_of_reach_share": candidate.out_of_reach,
        "revenue_per_applicant_estimated": costing.estimated if costing else None,
        "revenue_per_applicant_stressed": costing.stressed if costing else None,
    }


def _choices(results: Results) -> Iterator[Line]:
    for verdict in results.verdicts:
        for method, name in verdict.choices.items():
            candidate, recommended = results.candidates.get(name or ""), bool(name and name == verdict.recommended)
            notes = phrases.policy_notes(candidate) if candidate else []
            why = verdict.why if recommended else None if candidate else results.why_not_run(method)
            yield {
                "limit": verdict.limit,
                "method": method,
                "policy": name,
                "recommended": recommended,
                "for_review": name is not None and name == verdict.for_review,
                "note": phrases.joined([why, *verdict.reasons, *notes, verdict.notes.get(method)]),
                **(_figures(results, candidate) if candidate else {}),
            }


def _figures(results: Results, candidate: Candidate) -> Line:
    return {
        **_policy_cells(results, candidate),
        "revenue_per_applicant": candidate.revenue_per_applicant,
        **estimate_cells("revenue_kept", results.revenue_kept_estimate(candidate.name)),
        "revenue_kept_without_limit": results.kept_without_limit(candidate.policy.method),
        "other_attributes": other_attributes(results, candidate),
    }


def _proposals(results: Results) -> Iterator[Line]:
    for each in results.remedies.proposals if results.remedies else ():
        candidate, pilot = results.candidates[each.policy], each.pilot
        yield {
            **cells(each, "policy kind limit"),
            **_figures(results, candidate),
            "action": "pilot" if pilot else "adopt",
            "recommended": each is results.proposal,
            "for_review": candidate.policy.attribute_use == "training",
            "note": phrases.joined([candidate.policy.change, *phrases.policy_notes(candidate)]),
            **({f"pilot_{key}": x for key, x in cells(pilot, "loans months most_loss").items()} if pilot else {}),
        }


def _along(results: Results) -> Iterator[Line]:
    shown = {"existing", "full", "blind", *results.chosen}
    for audit in results.audits:
        for each in audit.along if audit.policy in shown else ():
            where = cells(audit, "policy rows attribute")
            yield where | {"from": each.low, "to": each.high, "n": each.counts.applicants} | _rates(each.counts)


def _comparisons(results: Results) -> Iterator[Line]:
    for comparison in results.remedies.comparisons if results.remedies else ():
        for swap in comparison.swaps:
            yield {
                **cells(comparison, "policy against rows"),
                **cells(swap, "attribute group"),
                "n": swap.applicants,
                "newly_approved": swap.newly_approved.applicants,
                "newly_refused": swap.newly_refused.applicants,
                **estimate_cells("newly_approved_default_rate", swap.newly_approved.default_rate),
                **estimate_cells("newly_refused_default_rate", swap.newly_refused.default_rate),
                **estimate_cells("revenue_change", comparison.revenue),
            }


_CREDIT = "title bad_rate gini revenue_per_applicant_estimated revenue_per_applicant_stressed"
_REACH = f"{limits('bad_rate')} impact_ratio unknown_share out_of_reach_share"
_CHOICE = (
    "recommended revenue_per_applicant revenue_kept gap gap_low gap_high rows attribute_use randomised for_review "
    f"note {_CREDIT} {limits('revenue_kept')} other_attributes {_REACH} revenue_kept_without_limit"
)
_COLUMNS = {
    "findings": "rank kind segment attribute group reference measure unit value low high finding threshold "
    f"{with_limits('raw')} by by_value note",
    "groups": "policy rows segment attribute group n approved good bad good_rate approval_rate tpr fpr accuracy "
    f"revenue theil {limits('good_rate', 'approval_rate', 'tpr', 'fpr', 'accuracy')} note",
    "disparities": "policy rows segment attribute group reference metric value low high p_value p_holm threshold "
    "finding needed_n note",
    "candidates": "policy rows method setting attribute_use randomised revenue revenue_per_applicant accuracy "
    "approval_rate theil gap gap_low gap_high tune_revenue_per_applicant tune_gap on_frontier tune_gap_bound "
    f"{limits('accuracy', 'approval_rate')} currency change note {_CREDIT} {_REACH} tune_revenue_adjustment",
    "choices": f"limit method policy {_CHOICE}",
    "proposal": f"policy kind action limit method {_CHOICE} pilot_loans pilot_months pilot_most_loss",
    "reconciliation": "step rows",
    "along": f"policy rows attribute from to n {with_limits('approval_rate', 'tpr')}",
    "comparisons": "policy against rows attribute group n "
    f"newly_approved {with_limits('newly_approved_default_rate')} "
    f"newly_refused {with_limits('newly_refused_default_rate', 'revenue_change')}",
    "group_rules": "policy group approvals_kept refusals_approved cutoff share note",
    "columns": "column type role missing in_blind",
    "warnings": "warning text",
}
# The workbook's released sheets keep their places, and any others follow.
_ORDER = (
    "groups disparities candidates choices proxies reconciliation drivers performance calibration overrides along "
    "comparisons group_rules columns warnings"
)


def result_tables(results: Results) -> dict[str, pd.DataFrame]:
    """The tables that `fairdesk run` writes as CSV, by name: `groups`, `disparities`, `candidates` and the rest."""
    sheets = result_sheets(results, Translator(results.study.language))
    return {sheet.name: pd.DataFrame(sheet.lines, columns=list(sheet.columns)) for sheet in sheets}
