"""The result tables, at full precision, under the names that docs/result-tables.md promises."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from fairdesk.engine.display.phrases import disparity_note, joined, policy_notes
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import Counts, RateName, Share
from fairdesk.engine.measure.findings import Disparity
from fairdesk.engine.measure.intervals import Estimate, rate_estimate
from fairdesk.engine.policy.rules import Flip, GroupCutoffs
from fairdesk.engine.results import Results

TableValue = str | bool | int | float | None
Line = dict[str, TableValue | Message]
RATES: tuple[RateName, ...] = get_args(RateName)


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: tuple[str, ...]
    lines: list[tuple[TableValue, ...]]


def result_sheets(results: Results, translator: Translator) -> list[Sheet]:
    """Every table, with its heading even where it has no line. Only notes and steps are in the voice's language."""

    def sheet(name: str, heading: str, lines: Iterator[Line]) -> Sheet:
        columns = tuple(heading.split())
        cells = ([line.get(column) for column in columns] for line in lines)
        worded = [
            tuple(translator.render(each) if isinstance(each, Message) else each for each in line) for line in cells
        ]
        return Sheet(name, columns, worded)

    return [sheet(name, heading, lines(results)) for name, heading, lines in _SHEETS]


def _estimate(name: str, estimate: Estimate) -> Line:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _rate(name: str, share: Share | None) -> Line:
    return _estimate(name, rate_estimate(share if share and share.whole else None))


def _rates(counts: Counts) -> Line:
    return {column: figure for rate in RATES for column, figure in _rate(rate, counts.share(rate)).items()}


def _groups(results: Results) -> Iterator[Line]:
    for audit in results.audits:
        for group, counts in audit.counts.items():
            reasons = [counts.why_no(rate, group) for rate in RATES]
            if counts.theil is None and counts.share("accuracy"):
                reasons.append(say("reason.no_benefit"))
            yield {
                **{key: getattr(audit, key) for key in ("policy", "rows", "segment", "attribute")},
                "group": group,
                "n": counts.applicants,
                "approved": None if counts.unseen == "decisions" else counts.approved,
                "good": counts.good if results.study.outcome else None,
                "bad": counts.bad if results.study.outcome else None,
                "revenue": counts.revenue,
                "theil": counts.theil,
                "note": joined(reasons),
                **_rates(counts),
            }


def _disparity(disparity: Disparity) -> Line:
    return {
        **{key: getattr(disparity, key) for key in ("group", "metric", "p_holm", "threshold", "finding")},
        **{key: getattr(disparity.estimate, key) for key in ("value", "low", "high", "p_value")},
        "needed_n": disparity.needed,
        "note": disparity_note(disparity),
    }


def _disparities(results: Results) -> Iterator[Line]:
    for audit in results.audits:
        where = {key: getattr(audit, key) for key in ("policy", "rows", "segment", "attribute", "reference")}
        order = list(audit.counts)
        for disparity in sorted(audit.disparities, key=lambda each: order.index(each.group)):
            yield where | _disparity(disparity)


def _candidates(results: Results) -> Iterator[Line]:
    frontier = set(results.remedies.frontier if results.remedies else ())
    for name, candidate in results.candidates.items():
        policy, everyone, tune = candidate.policy, candidate.total, candidate.tune
        yield {
            "policy": name,
            "rows": candidate.rows,
            **{key: getattr(policy, key) for key in ("method", "setting", "attribute_use", "randomised", "change")},
            **{key: getattr(everyone, key) for key in ("revenue", "revenue_per_applicant", "theil")},
            **_rates(everyone),
            **_estimate("gap", candidate.gap),
            "tune_revenue_per_applicant": tune.revenue_per_applicant if tune else None,
            "tune_gap": tune.gap if tune else None,
            "tune_gap_bound": tune.bound if tune else None,
            "on_frontier": name in frontier,
            "currency": results.study.money.currency if results.study.money else None,
            "note": joined([*policy_notes(candidate), candidate.gap.reason]),
        }


def _choices(results: Results) -> Iterator[Line]:
    for verdict in results.remedies.verdicts if results.remedies else ():
        for method, name in verdict.choices.items():
            line: Line = {
                "limit": verdict.limit,
                "method": method,
                "policy": name,
                "recommended": name is not None and name == verdict.recommended,
                "for_review": name is not None and name == verdict.for_review,
                "note": joined(verdict.reasons),
            }
            if name:
                candidate = results.candidates[name]
                line |= _estimate("gap", candidate.gap) | {
                    "rows": candidate.rows,
                    "revenue_per_applicant": candidate.total.revenue_per_applicant,
                    "revenue_kept": results.revenue_kept(name),
                    "attribute_use": candidate.policy.attribute_use,
                    "randomised": candidate.policy.randomised,
                    "note": joined([*verdict.reasons, *policy_notes(candidate)]),
                }
            yield line


def _proxies(results: Results) -> Iterator[Line]:
    for proxy in results.causes.proxies:
        yield {key: getattr(proxy, key) for key in ("attribute", "group", "input", "auc")} | {"note": proxy.reason}


def _reconciliation(results: Results) -> Iterator[Line]:
    for step in results.provenance.steps:
        yield {"step": step.step, "rows": step.rows}


def _drivers(results: Results) -> Iterator[Line]:
    causes = results.causes
    proxies = {(each.attribute, each.group, each.input): each.auc for each in causes.proxies}
    for drivers in causes.drivers:
        for gap in drivers.gaps:
            low, high = gap.interval or (None, None)
            for rank, (name, part) in enumerate(gap.parts.items(), 1):
                yield {
                    "policy": drivers.policy,
                    "attribute": gap.attribute,
                    "group": gap.group,
                    "reference": results.attributes[gap.attribute].reference,
                    "rank": rank,
                    "input": name,
                    "contribution": part,
                    "score_gap": gap.gap,
                    "score_gap_low": low,
                    "score_gap_high": high,
                    "share": part / gap.gap if gap.beyond_chance else None,
                    "unit": drivers.unit,
                    "imitation_r2": drivers.fit,
                    "attribute_auc": proxies.get((gap.attribute, gap.group, name)),
                    "outcome_auc": causes.outcome_auc.get(name),
                }


def _performance(results: Results) -> Iterator[Line]:
    for each in results.causes.performance:
        keys = ("policy", "rows", "attribute", "group", "good", "bad", "mean_score", "gini", "ks")
        yield {key: getattr(each, key) for key in keys} | _estimate("auc", each.auc) | {"note": each.auc.reason}


def _calibration(results: Results) -> Iterator[Line]:
    for each in results.causes.performance:
        for band in each.calibration:
            where = {key: getattr(each, key) for key in ("policy", "rows", "attribute", "group")}
            figures: Line = {"band": band.band, "n": band.applicants, "mean_score": band.mean_score}
            yield where | figures | _estimate("good_rate", band.good_rate)


def _overrides(results: Results) -> Iterator[Line]:
    for each in results.causes.overrides:
        yield {
            "attribute": each.attribute,
            "group": each.group,
            "failed": each.approved_below.whole,
            "failed_approved": each.approved_below.part,
            "passed": each.refused_above.whole,
            "passed_refused": each.refused_above.part,
            **_rate("failed_approved_rate", each.approved_below),
            **_rate("passed_refused_rate", each.refused_above),
        }


def _along(results: Results) -> Iterator[Line]:
    shown = {"existing", "full", "blind", *results.chosen}
    for audit in results.audits:
        for each in audit.along if audit.policy in shown else ():
            where = {key: getattr(audit, key) for key in ("policy", "rows", "attribute")}
            yield where | {"from": each.low, "to": each.high, "n": each.counts.applicants} | _rates(each.counts)


def _comparisons(results: Results) -> Iterator[Line]:
    for comparison in results.remedies.comparisons if results.remedies else ():
        for swap in comparison.swaps:
            yield {
                **{key: getattr(comparison, key) for key in ("policy", "against", "rows")},
                "attribute": swap.attribute,
                "group": swap.group,
                "n": swap.applicants,
                "newly_approved": swap.newly_approved.applicants,
                "newly_refused": swap.newly_refused.applicants,
                **_estimate("newly_approved_default_rate", swap.newly_approved.default_rate),
                **_estimate("newly_refused_default_rate", swap.newly_refused.default_rate),
                **_estimate("revenue_change", comparison.revenue),
            }


def _group_rules(results: Results) -> Iterator[Line]:
    for name, candidate in results.candidates.items():
        rule = candidate.policy.rule
        if isinstance(rule, Flip):
            for group, flips in rule.groups.items():
                yield {"policy": name, "group": group, "approvals_kept": flips.keep, "refusals_approved": flips.lift}
        elif isinstance(rule, GroupCutoffs):
            for group, lots in rule.groups.items():
                for lot in lots:
                    finite = abs(lot.cutoff) < float("inf")
                    everyone = (lot.cutoff < 0) == rule.score.higher_is_better
                    note = None if finite else say("rule.everyone" if everyone else "rule.no_one")
                    cutoff = lot.cutoff if finite else None
                    yield {"policy": name, "group": group, "cutoff": cutoff, "share": lot.share, "note": note}


def _columns(results: Results) -> Iterator[Line]:
    for each in results.provenance.columns:
        yield {"column": each.name} | {key: getattr(each, key) for key in ("type", "role", "missing", "in_blind")}


def _warnings(results: Results) -> Iterator[Line]:
    for warning in results.warnings:
        yield {"warning": warning.key, "text": warning}


def _limits(*names: str) -> str:
    return " ".join(f"{name}_low {name}_high" for name in names)


def _with_limits(*names: str) -> str:
    return " ".join(f"{name} {_limits(name)}" for name in names)


_SHEETS = (
    (
        "groups",
        "policy rows segment attribute group n approved good bad good_rate approval_rate tpr fpr accuracy revenue "
        f"theil {_limits('good_rate', 'approval_rate', 'tpr', 'fpr', 'accuracy')} note",
        _groups,
    ),
    (
        "disparities",
        "policy rows segment attribute group reference metric value low high p_value p_holm threshold finding "
        "needed_n note",
        _disparities,
    ),
    (
        "candidates",
        "policy rows method setting attribute_use randomised revenue revenue_per_applicant accuracy approval_rate "
        "theil gap gap_low gap_high tune_revenue_per_applicant tune_gap on_frontier tune_gap_bound "
        f"{_limits('accuracy', 'approval_rate')} currency change note",
        _candidates,
    ),
    (
        "choices",
        "limit method policy recommended revenue_per_applicant revenue_kept gap gap_low gap_high rows attribute_use "
        "randomised for_review note",
        _choices,
    ),
    ("proxies", "attribute group input auc note", _proxies),
    ("reconciliation", "step rows", _reconciliation),
    (
        "drivers",
        "policy attribute group reference rank input contribution score_gap score_gap_low score_gap_high share unit "
        "imitation_r2 attribute_auc outcome_auc",
        _drivers,
    ),
    (
        "performance",
        f"policy rows attribute group good bad mean_score {_with_limits('auc')} gini ks note",
        _performance,
    ),
    ("calibration", f"policy rows attribute group band n mean_score {_with_limits('good_rate')}", _calibration),
    (
        "overrides",
        f"attribute group failed failed_approved {_with_limits('failed_approved_rate')} "
        f"passed passed_refused {_with_limits('passed_refused_rate')}",
        _overrides,
    ),
    ("along", f"policy rows attribute from to n {_with_limits('approval_rate', 'tpr')}", _along),
    (
        "comparisons",
        f"policy against rows attribute group n newly_approved {_with_limits('newly_approved_default_rate')} "
        f"newly_refused {_with_limits('newly_refused_default_rate', 'revenue_change')}",
        _comparisons,
    ),
    ("group_rules", "policy group approvals_kept refusals_approved cutoff share note", _group_rules),
    ("columns", "column type role missing in_blind", _columns),
    ("warnings", "warning text", _warnings),
)
