"""The storage schema of a project, and the migrations from its earlier formats."""

from collections.abc import Iterator
from typing import Any

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit import results as r
from fairdesk.engine.base import storage as s
from fairdesk.engine.policies.file import POLICY
from fairdesk.engine.project.private_values import flag_project
from fairdesk.engine.project.project import Drift, GroupDrift, LimitCheck, Period, PeriodDefinition, Project
from fairdesk.engine.reading.table import Step
from fairdesk.engine.remedies.choice import Verdict
from fairdesk.engine.remedies.problem import TuneMetrics
from fairdesk.engine.remedies.proposal import Pilot, Proposal
from fairdesk.engine.remedies.roc_regions import Regions, RocPlane
from fairdesk.engine.stats.judgements import Disparity
from fairdesk.engine.stats.prices import Loans
from fairdesk.engine.stats.stability import Bands
from fairdesk.engine.stats.swap_sets import Comparison, GroupSwaps, SwapSet

s.record(Step, "step rows aside")
s.record(r.ColumnUse, "name type role missing in_blind")
_SCREENED = "dropped_controls dropped_price_controls"
s.record(r.Provenance, f"file sha256 demographics_sha256 model_sha256 steps parts columns chunked tests {_SCREENED}")
s.record(r.Groups, "name names reference crossed edges elders estimated")

s.record(Disparity, "group metric estimate p_holm threshold finding needed named")
s.record(r.Slice, "low high mean counts")
s.stored_as(Loans, s.read_by(Loans._make, s.list_of(s.MAYBE_NUMBER)))
s.record(
    r.Audit,
    "policy rows attribute reference segment counts disparities along withdrawn loans not_judged reached",
    price_unit=s.optional(s.one_of("percent bp fraction money")),
)
s.record(Regions, "groups shared")
s.record(RocPlane, "attribute rows points curves by_flip by_cutoff")

s.record(TuneMetrics, "groups revenue_per_applicant gap bound feasible others too_tight shift harm")
s.record(r.Costing, "estimated stressed bad_rates")
s.record(r.Candidate, "rows total gap tune cautions gini kept costing out_of_reach harm", policy=POLICY)
s.record(Verdict, "limit choices recommended for_review reasons why notes")
s.record(SwapSet, "applicants default_rate")
s.record(GroupSwaps, "attribute group applicants newly_approved newly_refused")
s.record(Comparison, "policy against rows revenue priced swaps")
s.record(Pilot, "loans window share cautious_loss most_loss months bad_rates")
s.record(Proposal, "policy limit pilot", kind=s.one_of("limit no_cost"))
s.record(r.OtherLimit, "attribute criterion groups limit")
_ADVICE = "confidence threshold proposals no_cost withdrawn overturned"
s.record(r.Remedies, f"attribute groups frontier blind_frontier verdicts comparisons also criterion limits {_ADVICE}")

s.record(Bands, "sizes edges categories")
_BASELINE = s.record(
    r.MonitoringBaseline,
    "groups bad refused inputs scores decimal usual other_values notations unlisted_shares group_scores blank_shares",
)
_SCENARIOS = s.list_of(s.record(r.LossScenario, "loss attribute counts"))
s.record(
    r.Results,
    "study profile provenance attributes candidates audits warnings planes remedies skipped complete",
    analyses=s.by_name({name: each.stored for name, each in ANALYSES.items()}),
    at_losses=("loss_scenarios", _SCENARIOS),
    yardstick=("monitoring", _BASELINE),
)

s.record(LimitCheck, "status beyond_chance attribute criterion limit gap reasons measures")
s.record(Drift, "column shift used psi missing reason")
s.record(GroupDrift, "attribute group psi shift")
s.record(PeriodDefinition, "groups", policy=POLICY)
s.record(Period, "label file sha256 policy audits limit drifts group_drifts steps notes pilot basis")
PROJECT = s.record(Project, "study results chosen comments periods limit")


def _from_format_1(project: dict[str, Any]) -> None:
    """Format 1 had four fixed analyses under `causes`, and only a warning to say that one was skipped."""
    if results := project["results"]:
        analyses = results["analyses"] = results.pop("causes")
        analyses["proxies"] = {"proxies": analyses["proxies"], "outcome_auc": analyses.pop("outcome_auc")}
        warned = {each["key"]: each for each in results["warnings"]}
        keys = {"drivers": "parts.no_causes", "proxies": "parts.no_causes", "performance": "parts.no_ranking"}
        results["skipped"] = {name: warned[key] for name, key in keys.items() if key in warned}
        results["provenance"]["chunked"] = "parts.no_causes" in warned
    for each in _adjusted_gaps(project):
        each["estimate"]["reason"] = _WITHIN_BANDS


def _adjusted_gaps(project: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The stored gaps after controls that have a figure, in the results and in each period."""
    for holder in filter(None, (project["results"], *project["periods"])):
        stored = (each for audit in holder["audits"] for each in audit["disparities"])
        yield from (x for x in stored if x["metric"].startswith("adjusted_") and x["estimate"]["value"] is not None)


def _from_format_2(project: dict[str, Any]) -> None:
    """A gap that format 1 measured within bands could accuse an innocent lender, so its figures become a note."""
    for each in _adjusted_gaps(project):
        if each["estimate"]["reason"] == _WITHIN_BANDS:
            figures = {key: each["estimate"][key] for key in ("value", "low", "high")}
            each["estimate"] = {"reason": {"key": "controls.was_within_bands", "values": figures}}
            each.update(p_holm=None, needed=None, finding=each["finding"] and "not_measurable")
    _with_proposal(project["results"])
    flag_project(project)


def _with_proposal(results: dict[str, Any] | None) -> None:
    """Format 2 proposed the recommendation at the tightest limit, with no test of harm. It stays, with a warning."""
    if results and (remedies := results["remedies"]):
        repair = results["study"]["repair"]
        remedies |= {key: repair[key] for key in ("criterion", "confidence") if key in repair}
        remedies["limits"] = sorted(set(repair["limits"]), reverse=True)
        if recommended := [each for each in remedies["verdicts"] if each["recommended"]]:
            last = recommended[-1]
            remedies["proposals"] = [{"policy": last["recommended"], "kind": "limit", "limit": last["limit"]}]
            results["warnings"].append({"key": "project.earlier_advice", "values": {}})


_WITHIN_BANDS = {"key": "controls.within_bands", "values": {}}
MIGRATIONS = (_from_format_1, _from_format_2)
