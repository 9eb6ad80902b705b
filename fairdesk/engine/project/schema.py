"""The storage schema of a project, and the migrations from its earlier formats."""

from collections.abc import Iterator
from typing import Any

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit import results as r
from fairdesk.engine.base import storage as s
from fairdesk.engine.policies.file import INPUT_BASELINE, NOTATIONS, POLICY
from fairdesk.engine.policies.records import BY_GROUP, CELLS, COLUMN_TYPE, COUNTS, ESTIMATE, GROUP_RULE, SHARE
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
from fairdesk.engine.study import Study
from fairdesk.engine.study.profile import Profile

_STEPS = s.list_of(s.record(Step, step=s.MESSAGE, rows=s.WHOLE, aside=s.FLAG))
_COLUMN = s.record(r.ColumnUse, name=s.TEXT, type=COLUMN_TYPE, role=s.TEXT, missing=s.WHOLE, in_blind=s.FLAG)
_PROVENANCE = s.record(
    r.Provenance,
    **s.each(s.TEXT, "file sha256 demographics_sha256 model_sha256"),
    steps=_STEPS,
    parts=s.map_of(s.WHOLE),
    columns=s.list_of(_COLUMN),
    chunked=s.FLAG,
    tests=s.map_of(s.NUMBER),
    **s.each(s.TEXTS, "dropped_controls dropped_price_controls"),
)
_GROUPS = s.record(
    r.Groups,
    name=s.TEXT,
    names=s.TEXTS,
    reference=s.TEXT,
    crossed=s.FLAG,
    edges=s.NUMBERS,
    elders=s.TEXTS,
    estimated=s.MAYBE_TEXT,
)
_DISPARITY = s.record(
    Disparity,
    **s.each(s.TEXT, "group metric"),
    estimate=ESTIMATE,
    **s.each(s.MAYBE_NUMBER, "p_holm threshold"),
    finding=s.MAYBE_TEXT,
    needed=s.optional(s.WHOLE),
)
_AUDIT = s.record(
    r.Audit,
    **s.each(s.TEXT, "policy rows attribute reference"),
    segment=s.MAYBE_TEXT,
    counts=BY_GROUP,
    disparities=s.list_of(_DISPARITY),
    along=s.list_of(s.record(r.Slice, **s.each(s.NUMBER, "low high mean"), counts=COUNTS)),
    withdrawn=s.map_of(SHARE),
    loans=s.map_of(s.read_by(Loans._make, s.list_of(s.MAYBE_NUMBER))),
    price_unit=s.optional(s.one_of("percent bp fraction money")),
    not_judged=s.TEXTS,
    reached=s.map_of(s.map_of(s.NUMBER)),
)
_TUNE = s.record(
    TuneMetrics,
    groups=BY_GROUP,
    **s.each(s.MAYBE_NUMBER, "revenue_per_applicant gap bound"),
    feasible=s.FLAG,
    others=s.list_of(s.MAYBE_NUMBER),
    **s.each(s.NUMBER, "too_tight shift"),
    harm=s.MAYBE_MESSAGE,
)
_CANDIDATE = s.record(
    r.Candidate,
    policy=POLICY,
    rows=s.TEXT,
    total=COUNTS,
    gap=ESTIMATE,
    tune=s.optional(_TUNE),
    cautions=s.MESSAGES,
    gini=s.MAYBE_NUMBER,
    kept=ESTIMATE,
    costing=s.optional(s.record(r.Costing, **s.each(s.NUMBER, "estimated stressed"), bad_rates=s.NUMBERS)),
    out_of_reach=s.NUMBER,
    harm=s.MAYBE_MESSAGE,
)
_OUTLINE = s.list_of(s.NUMBERS)
_PLANE = s.record(
    RocPlane,
    **s.each(s.TEXT, "attribute rows"),
    points=s.map_of(s.NUMBERS),
    curves=s.map_of(_OUTLINE),
    **s.each(s.optional(s.record(Regions, groups=s.map_of(_OUTLINE), shared=_OUTLINE)), "by_flip by_cutoff"),
)
_VERDICT = s.record(
    Verdict,
    limit=s.NUMBER,
    choices=s.map_of(s.MAYBE_TEXT),
    **s.each(s.MAYBE_TEXT, "recommended for_review"),
    reasons=s.MESSAGES,
    why=s.MAYBE_MESSAGE,
    notes=s.map_of(s.MESSAGE),
)
_SWAP = s.record(
    GroupSwaps,
    **s.each(s.TEXT, "attribute group"),
    applicants=s.NUMBER,
    **s.each(s.record(SwapSet, applicants=s.MAYBE_NUMBER, default_rate=ESTIMATE), "newly_approved newly_refused"),
)
_COMPARISON = s.record(
    Comparison, **s.each(s.TEXT, "policy against rows"), revenue=ESTIMATE, priced=s.NUMBER, swaps=s.list_of(_SWAP)
)
_PILOT = s.record(
    Pilot,
    **s.each(s.WHOLE, "loans window"),
    **s.each(s.NUMBER, "share cautious_loss most_loss"),
    months=s.optional(s.WHOLE),
    bad_rates=s.NUMBERS,
)
_PROPOSAL = s.record(Proposal, policy=s.TEXT, kind=s.one_of("limit no_cost"), limit=s.NUMBER, pilot=s.optional(_PILOT))
_REMEDIES = s.record(
    r.Remedies,
    attribute=s.TEXT,
    **s.each(s.TEXTS, "groups frontier blind_frontier"),
    verdicts=s.list_of(_VERDICT),
    comparisons=s.list_of(_COMPARISON),
    also=s.list_of(s.record(r.OtherLimit, **s.each(s.TEXT, "attribute criterion"), groups=s.TEXTS, limit=s.NUMBER)),
    criterion=s.TEXT,
    limits=s.NUMBERS,
    **s.each(s.MAYBE_NUMBER, "confidence threshold"),
    proposals=s.list_of(_PROPOSAL),
    no_cost=s.MAYBE_TEXT,
    withdrawn=s.MAYBE_MESSAGE,
    overturned=s.map_of(s.MESSAGE),
)
_BANDS = s.map_of(s.record(Bands, sizes=s.NUMBERS, edges=s.NUMBERS, categories=s.optional(s.TEXTS)))
_BASELINE = s.record(
    r.MonitoringBaseline,
    groups=s.map_of(GROUP_RULE),
    **s.each(CELLS, "bad refused"),
    **s.each(_BANDS, "inputs scores"),
    decimal=s.MAYBE_TEXT,
    usual=s.optional(INPUT_BASELINE),
    other_values=s.optional(s.map_of(s.TEXTS)),
    notations=NOTATIONS,
    unlisted_shares=s.map_of(s.NUMBER),
    group_scores=s.map_of(s.map_of(s.map_of(s.NUMBERS))),
)
_SCENARIO = s.record(r.LossScenario, loss=s.NUMBER, attribute=s.TEXT, counts=BY_GROUP)
_RESULTS = s.record(
    r.Results,
    study=s.section(Study),
    profile=s.section(Profile),
    provenance=_PROVENANCE,
    attributes=s.map_of(_GROUPS),
    candidates=s.map_of(_CANDIDATE),
    audits=s.list_of(_AUDIT),
    warnings=s.MESSAGES,
    planes=s.list_of(_PLANE),
    at_losses=("loss_scenarios", s.list_of(_SCENARIO)),
    remedies=s.optional(_REMEDIES),
    analyses=s.by_name({name: each.stored for name, each in ANALYSES.items()}),
    skipped=s.map_of(s.MESSAGE),
    complete=s.FLAG,
    yardstick=("monitoring", _BASELINE),
)
_LIMIT = s.record(
    LimitCheck,
    status=s.TEXT,
    beyond_chance=s.FLAG,
    **s.each(s.MAYBE_TEXT, "attribute criterion"),
    limit=s.MAYBE_NUMBER,
    gap=ESTIMATE,
    reasons=s.MESSAGES,
    measures=s.TEXTS,
)
_DRIFT = s.record(
    Drift,
    **s.each(s.MAYBE_TEXT, "column shift"),
    used=s.FLAG,
    psi=s.MAYBE_NUMBER,
    missing=s.optional(s.NUMBERS),
    reason=s.MAYBE_MESSAGE,
)
_PERIOD = s.record(
    Period,
    label=s.MAYBE_TEXT,
    **s.each(s.TEXT, "file sha256 policy"),
    audits=s.list_of(_AUDIT),
    limit=_LIMIT,
    drifts=s.list_of(_DRIFT),
    group_drifts=s.list_of(
        s.record(GroupDrift, **s.each(s.TEXT, "attribute group"), psi=s.MAYBE_NUMBER, shift=s.MAYBE_TEXT)
    ),
    steps=_STEPS,
    notes=s.MESSAGES,
    pilot=s.MAYBE_MESSAGE,
    basis=s.optional(s.record(PeriodDefinition, policy=POLICY, groups=s.map_of(GROUP_RULE))),
)
PROJECT = s.record(
    Project,
    study=s.section(Study),
    results=s.optional(_RESULTS),
    chosen=s.MAYBE_TEXT,
    comments=s.map_of(s.TEXT),
    periods=s.list_of(_PERIOD),
    limit=s.MAYBE_NUMBER,
)


def _analyses_by_name(project: dict[str, Any]) -> None:
    """Format 1 had four fixed analyses under `causes`, and only a warning to say that one was skipped."""
    if results := project["results"]:
        analyses = results["analyses"] = results.pop("causes")
        analyses["proxies"] = {"proxies": analyses["proxies"], "outcome_auc": analyses.pop("outcome_auc")}
        warned = {each["key"]: each for each in results["warnings"]}
        keys = {"drivers": "parts.no_causes", "proxies": "parts.no_causes", "performance": "parts.no_ranking"}
        results["skipped"] = {name: warned[key] for name, key in keys.items() if key in warned}
        results["provenance"]["chunked"] = "parts.no_causes" in warned


def _adjusted_gaps(project: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The stored gaps after controls that have a figure, in the results and in each period."""
    for holder in filter(None, (project["results"], *project["periods"])):
        stored = (each for audit in holder["audits"] for each in audit["disparities"])
        yield from (x for x in stored if x["metric"].startswith("adjusted_") and x["estimate"]["value"] is not None)


def _from_format_1(project: dict[str, Any]) -> None:
    _analyses_by_name(project)
    for each in _adjusted_gaps(project):
        each["estimate"]["reason"] = _WITHIN_BANDS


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
