"""What a run found, in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairdesk.engine.analyses.drivers import Drivers, GapDecomposition
from fairdesk.engine.analyses.proxies import TOGETHER
from fairdesk.engine.audit.input_screening import FEWEST_ROWS
from fairdesk.engine.display.phrases import joined, policy_notes, policy_title
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import extremes, widest_gap, within
from fairdesk.engine.measure.findings import Finding
from fairdesk.engine.repair.choice import Verdict
from fairdesk.engine.repair.registry import UNORDERED
from fairdesk.engine.report.gaps import Headline, gap_headlines
from fairdesk.engine.results import LEAST_FIT, Results

FAINT_AUC = 0.55
_GRAVITY: tuple[Finding | None, ...] = ("material", "inconclusive", None, "below_threshold", "not_measurable")


@dataclass(frozen=True)
class Summary:
    """Each topic's sentences, in the order that they are read."""

    scope: list[Headline]
    gaps: list[Headline]
    remedies: list[Headline]
    causes: list[Headline]

    @property
    def lead(self) -> Headline | None:
        """The gravest finding."""
        return min(self.gaps, key=lambda each: _GRAVITY.index(each.finding), default=None)


def summarise(results: Results) -> Summary:
    audited = results.audited
    # The attribute under repair is the one that the officer came for.
    attributes = sorted(results.attributes, key=lambda name: not results.remedies or name != results.remedies.attribute)
    gaps: list[Headline] = []
    for name in attributes:
        gaps += [each for each in gap_headlines(results, audited.name, name) if each not in gaps]
    gaps.sort(key=lambda each: each.finding == "not_measurable")
    causes = [
        Headline(message)
        for name in attributes
        for message in cause_headlines(results, audited.name, name, _under_repair(results, name))
    ]
    return Summary(list(map(Headline, _scope(results))), gaps, list(_remedies(results)), causes)


def _under_repair(results: Results, attribute: str) -> str | None:
    """The group whose gap the remedies are to close, so that the causes are told of the same gap."""
    remedies, repair = results.remedies, results.study.repair
    if not remedies or not repair or remedies.attribute != attribute or results.base.gap.value is None:
        return None
    audit = results.audit(results.base.name, attribute, rows=results.base.rows)
    worse, better, _ = extremes(repair.criterion, {group: audit.counts[group] for group in remedies.groups})
    return better if worse == audit.reference else worse


def scope_headline(results: Results, policy: str) -> Message:
    audit = results.audit(policy, next(iter(results.attributes)))
    return say(
        "headline.scope",
        policy=policy_title(results.candidates[policy].policy),
        rows=say(f"rows.{audit.rows}"),
        file=results.provenance.file,
        applicants=sum(counts.applicants for counts in audit.counts.values()),
    )


def _scope(results: Results) -> Iterator[Message]:
    yield scope_headline(results, results.audited.name)
    if results.study.data.keep:
        yield say("headline.filtered", columns=tuple(results.study.data.keep))
    if results.study.data.weight:
        yield say("headline.weighted", column=results.study.data.weight)
    own = [each for each in results.causes.performance if each.policy == "existing" and each.auc.high is not None]
    if own and ((largest := max(own, key=lambda each: each.good + each.bad)).auc.high or 0) < 0.5:
        yield say("headline.backwards", auc=largest.auc.value)
    if not results.complete:
        yield say("headline.unfinished")
    if results.study.split.in_sample and (results.study.trains or results.study.repair):
        yield say("limit.in_sample")
    if not results.study.money and (results.study.trains or results.study.repair):
        yield say("headline.no_money")
    for loss in dict.fromkeys(each.loss for each in results.loss_scenarios):
        gaps = tuple(
            say("headline.gap_by", gap=gap, attribute=each.attribute)
            for each in results.loss_scenarios
            if each.loss == loss
            for large in [{group: counts for group, counts in each.counts.items() if counts.good}]
            if len(large) > 1 and (gap := widest_gap("equal_opportunity", large)) is not None
        )
        if gaps:
            yield say("headline.at_loss", loss=loss, gaps=gaps)


def _remedies(results: Results) -> Iterator[Headline]:
    if results.study.repair and not results.remedies:
        yield from (Headline(each) for each in results.warnings if each.key == "repair.impossible")
    if not results.remedies or not results.study.repair:
        return
    base = results.base
    if base.gap.value is not None:
        start = say(
            "headline.start",
            attribute=results.remedies.attribute,
            gap=base.gap.value,
            criterion=say(f"criterion.{results.study.repair.criterion}"),
            policy=policy_title(base.policy),
            rows=say(f"rows.{base.rows}"),
        )
        tuned = None if not base.tune or results.study.split.in_sample else base.tune.gap
        yield Headline(joined([start, None if tuned is None else say("headline.start_tune", gap=tuned)]) or start)
    for verdict in results.remedies.verdicts:
        yield Headline(verdict_headline(results, verdict))


def verdict_headline(results: Results, verdict: Verdict) -> Message:
    """The recommendation, or why there is none, with the best policies that cannot be recommended outright."""

    def offer(key: str, policy: str | None) -> Message | None:
        figures = policy and _figures(results, policy, verdict.limit)
        return say(key, limit=verdict.limit, policy=policy, figures=figures) if policy else None

    first = offer("headline.recommended", verdict.recommended) or say(
        "headline.none_recommended", limit=verdict.limit, reasons=joined(verdict.reasons)
    )
    review = offer("headline.for_review", verdict.for_review if verdict.for_review != verdict.recommended else None)
    benchmarks = [results.candidates[name] for name in verdict.choices.values() if name]
    benchmarks = [each for each in benchmarks if each.policy.attribute_use == "decision"]
    best = max(benchmarks, key=lambda each: (each.tune and each.tune.revenue_per_applicant) or 0.0, default=None)
    benchmark = offer("headline.benchmark", best.name if best and not verdict.recommended else None)
    return joined([first, review, benchmark]) or first


def _figures(results: Results, policy: str, limit: float) -> Message | None:
    candidate, kept = results.candidates[policy], results.revenue_kept(policy)
    estimate, rows = candidate.gap, say(f"rows.{candidate.rows}")
    gap = say("headline.gap", value=estimate.value, low=estimate.low, high=estimate.high)
    gap = say("headline.gap_absent") if estimate.value is None else gap
    revenue = candidate.total.revenue_per_applicant
    figures = say(
        "headline.earns" if kept is None else "headline.keeps", rows=rows, kept=kept, revenue=revenue, gap=gap
    )
    over = estimate.value is not None and not within(estimate.value, limit)
    # The sentence before these says what the policy's use of the attribute means, unless it is recommended.
    recommended = results.remedies and any(each.recommended == policy for each in results.remedies.verdicts)
    notes = [each for each in policy_notes(candidate) if recommended or not each.key.endswith(".about")]
    if recommended and candidate.policy.method in UNORDERED and candidate.policy.change:
        notes.insert(0, candidate.policy.change)
    return joined([figures, say("headline.overshoot") if over else None, *notes])


def _driver(drivers: Drivers, gap: GapDecomposition, reference: str) -> Message:
    names = {"group": gap.group, "reference": reference, "attribute": gap.attribute}
    if gap.margin is None:
        return say("headline.too_few_for_driver", fewest=FEWEST_ROWS, **names)
    if not gap.beyond_chance:
        return say("headline.no_driver", **names)
    driver = say("headline.driver", input=next(iter(gap.parts)), **names)
    share = gap.unexplained / gap.gap
    unexplained = say("headline.unexplained", share=min(share, 1.0)) if share > 0.5 else None
    imitation = None if drivers.fit is None else say("headline.imitation", fit=max(drivers.fit, 0.0))
    return joined([driver, unexplained, imitation]) or driver


def cause_headlines(results: Results, policy: str, attribute: str, group: str | None = None) -> Iterator[Message]:
    causes = results.causes
    audit = results.audit(policy, attribute)
    if found := results.gap_parts(policy, attribute, group):
        yield _driver(*found, audit.reference)
    for each in causes.drivers:
        if each.policy == policy and each.fit is not None and each.fit < LEAST_FIT:
            yield say("headline.not_imitated", attribute=attribute, fit=max(each.fit, 0.0))
    proxies = [each for each in causes.proxies if each.attribute == attribute and each.auc is not None]
    if best := max((each for each in proxies if each.input == TOGETHER), key=lambda each: each.auc or 0, default=None):
        alone = [each for each in proxies if each.group == best.group and each is not best]
        if (best.auc or 0) < FAINT_AUC:
            yield say("headline.no_proxy", attribute=attribute, auc=best.auc)
        elif most := max(alone, key=lambda each: each.auc or 0, default=None):
            values = {"group": best.group, "attribute": attribute, "input": most.input}
            yield say("headline.proxy", auc=best.auc, alone=most.auc, **values)
    areas = {
        each.group: each.auc.value
        for each in causes.performance
        if (each.policy, each.attribute) == (results.scored(policy), attribute) and each.group in audit.known
        if each.auc.value is not None and min(each.good, each.bad) >= 30
    }
    if len(areas) > 1:
        worse, *_, better = sorted(areas, key=areas.__getitem__)
        figures = {"low": areas[worse], "high": areas[better]}
        yield say("headline.performance", attribute=attribute, worse=worse, better=better, **figures)
    overrides = [each for each in causes.overrides if each.attribute == attribute and each.group in audit.known]
    refused = {each.group: each.refused_above.rate for each in overrides if each.refused_above.part}
    approved = {each.group: each.approved_below.rate for each in overrides if each.approved_below.part}
    ways = tuple(
        say(key, group=max(rates, key=rates.__getitem__), rate=max(rates.values()))
        for key, rates in (("headline.passes_refused", refused), ("headline.fails_approved", approved))
        if rates
    )
    if ways:
        yield say("headline.overrides", attribute=attribute, ways=ways)
