"""The proposal against today, and the options at any one limit."""

from collections.abc import Iterator
from dataclasses import replace

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.exhibits.phrases import joined, money_words, policy_notes, policy_title
from fairdesk.engine.exhibits.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.remedies.choice import SMALLEST_SAMPLE, Grounds, TunedPolicy, Verdict, decide_limit
from fairdesk.engine.report.advice import has_range, is_unsure, most_profitable, objection, why_unpriced, withdrawal
from fairdesk.engine.report.views import POLICY_HEADINGS, policy_entries, term_entry
from fairdesk.engine.stats.criteria import extremes, widest_gap, within
from fairdesk.engine.stats.intervals import Estimate, rate_estimate

APPLICATIONS = 1000
"""Money is given for so many, unless the study says how many there are in a year."""


def policy_at(results: Results, limit: float | None) -> str | None:
    """The policy to show: the proposal, unless the limit has been moved from its own."""
    if limit is None or (results.proposal and results.proposal.limit == limit):
        return results.proposal.policy if results.proposal else None
    return verdict.recommended if (verdict := verdict_at(results, limit)) else None


def verdict_at(results: Results, limit: float | None = None) -> Verdict | None:
    """By default that of the proposal's limit or, with no proposal, of the limit nearest to the threshold.

    At a limit that the study lacks, the most profitable of the policies that were found. Nothing is trained.
    """
    if not (remedies := results.remedies) or not remedies.verdicts or not (repair := results.study.repair):
        return None
    if limit is None and results.proposal:
        limit = results.proposal.limit
    wanted = (remedies.threshold or 1.0) if limit is None else limit
    nearest = min(results.verdicts, key=lambda each: abs(each.limit - wanted))
    if limit is None or nearest.limit == limit:
        return nearest
    tuned = [TunedPolicy(each.policy, each.tune) for each in results.candidates.values() if each.tune]
    base = next(each for each in tuned if each.policy.name == results.base.name)
    found = decide_limit(limit, repair, tuned, Grounds(base, remedies.criterion, remedies.confidence, lambda *_: 0.0))
    if best := results.candidates.get(found.recommended or ""):
        found = found.without(withdrawal(results, best) or best.overturned(limit))
    if found.recommended and (reasons := tuple(each for each in nearest.reasons if each.kind == "needs_rows")):
        return replace(found, recommended=None, reasons=reasons, why=None)
    return replace(found, why=found.why and say("why.best_found"))


def proposed(results: Results, chosen: str | None) -> Candidate | None:
    """The chosen policy, or else the proposal."""
    return results.candidates.get(chosen or "") or results.candidates.get(policy_at(results, None) or "")


def limit_of(results: Results, candidate: Candidate, held_to: float | None = None) -> float | None:
    """The limit that it is held to or proposed at, or else the tightest that it meets, with the threshold."""
    proposals = results.remedies.proposals if results.remedies else ()
    if held_to is None:
        held_to = next((each.limit for each in proposals if each.policy == candidate.name), None)
    met = (each.limit for each in results.verdicts if candidate.tune and candidate.tune.meets(each.limit))
    # With its margin it may meet only a looser limit, which would let a material gap pass.
    threshold = results.remedies.threshold if results.remedies else None
    own = [threshold] if threshold and candidate.tune and within(candidate.tune.gap, threshold) else []
    return held_to if held_to is not None else min((*met, *own), default=None)


def today_heading(results: Results) -> str:
    """A model that FairDesk trained is not what the lender does today."""
    return "proposal.today" if results.base.name == "existing" else "proposal.no_remedy"


def today_against(
    results: Results, candidate: Candidate | None, is_proposal: bool = True, ranged: bool = False
) -> View:
    """The gap, the approvals, the bad rate, the Gini and the money. With no candidate, today's alone.

    `ranged` gives the candidate's bad rate its range.
    """
    base, money = results.base, results.study.money
    pair = [base] if candidate in (None, base) or candidate is None else [base, candidate]
    yearly = money.applications_per_year if money else None
    unpriced = next((each for each in pair if not each.is_priced), base)
    no_bad_rate = why_unpriced(unpriced, "reason.no_approvals")
    lines = [
        *_fairness(results, pair),
        _line(say("rate.approval_rate"), "percent", [each.total.rate("approval_rate") for each in pair]),
        _line(say("heading.bad_rate"), "percent", [each.bad_rate for each in pair], no_bad_rate, good=-1),
        _line(say("heading.gini"), "ratio", [each.gini for each in pair], say("reason.no_gini"), good=1),
    ]
    if ranged and pair[1:] and pair[1].bad_rate is not None:
        label = Entry(say("proposal.bad_rate_estimated" if has_range(pair[1]) else "proposal.bad_rate"))
        lines[-2] = (label, lines[-2][1], with_interval("percent", pair[1].bad_rate_estimate), lines[-2][3])
    sums = [x and x * (yearly or APPLICATIONS) for x in (each.revenue_per_applicant for each in pair)]
    absent = figure("money", None, why_unpriced(unpriced, "reason.no_revenue"))
    revenue = [absent if x is None else Entry(money_words(results, x), x) for x in sums]
    if pair[1:]:
        kept = None if is_unsure(results, pair[1]) else results.revenue_kept(pair[1].name)
        why = why_unpriced(unpriced, "reason.kept_unsure")
        either_way = has_range(pair[1]) and (pair[1].kept.low or 0) < 1 < (pair[1].kept.high or 0)
        revenue.append(_change("percent", None if kept is None else kept - 1, why, int(not either_way)))
    no_unit = money and money.gain == 1 and not (money.currency or money.amount)
    title = "proposal.revenue_a_year" if yearly else "proposal.revenue_in_loans" if no_unit else "proposal.revenue"
    lines.append((Entry(say(title)), *revenue))
    policy = "proposal.proposal" if is_proposal else "proposal.selected"
    titles = (f"proposal.on.{base.rows}", today_heading(results), policy, "proposal.change")
    return View(titles[: len(lines[0])], lines)


def _fairness(results: Results, pair: list[Candidate]) -> Iterator[tuple[Entry, ...]]:
    """The gap, the impact ratio, and the approvals of the group that fares worst today."""
    if not (remedies := results.remedies):
        return
    title, is_ratio = say("proposal.gap", attribute=remedies.attribute), remedies.criterion == RATIO
    if not is_ratio:
        yield _line(title, "points", [each.gap.value for each in pair], good=-1)
    ratios = [results.impact_ratio(each.name) for each in pair]
    yield _line(title if is_ratio else say("metric.impact_ratio"), "ratio", ratios, good=1)
    if (today := results.base.tune) and today.gap is not None:
        worst = extremes(remedies.criterion, today.groups)[0]
        counts = (results.audit(each.name, remedies.attribute, rows=each.rows).counts[worst] for each in pair)
        rates = [each.rate("approval_rate") for each in counts]
        yield _line(say("proposal.worst", group=worst), "percent", rates, good=1)


def _line(
    title: Message, kind: str, values: list[float | None], reason: Message | None = None, good: int = 0
) -> tuple[Entry, ...]:
    """`good` is the sign of a change for the better, or 0 if neither is."""
    line = (Entry(title), *(figure(kind, each, reason) for each in values))
    if len(values) == 1:
        return line
    before, after = values
    # Between the figures as they are shown, so that the line adds up.
    change = None if before is None or after is None else round(after, 3) - round(before, 3)
    return (*line, _change("ratio" if kind == "ratio" else "points", change, reason, good))


def _change(kind: str, change: float | None, reason: Message | None, good: int = 0) -> Entry:
    if change is None:
        return Entry(None, note=reason)
    sign = "" if not round(change, 3) else "+" if change > 0 else "−"
    better = good * change > 0 if sign and good else None
    return Entry(say("proposal.signed", sign=sign, size=say(f"as.{kind}", value=abs(change))), change, better=better)


def short_notes(candidate: Candidate) -> list[Message]:
    """Its cautions, without the bins of a scorecard that go against the risk: the annex names those."""

    def short(note: Message) -> Message:
        inputs = note.values.get("inputs")
        if note.kind != "against_risk" or not isinstance(inputs, tuple):
            return note
        columns = tuple(str(each.values["column"]) for each in inputs if isinstance(each, Message))
        return say("caution.against_risk_in", columns=columns)

    return list(map(short, policy_notes(candidate)))


def above_limit(candidate: Candidate, limit: float | None) -> Message | None:
    """A policy is chosen on some applicants and measured on others, where its gap may be wider."""
    gap = candidate.gap
    if limit is None or gap.value is None or within(gap.value, limit):
        return None
    if not (candidate.tune and candidate.tune.meets(limit)):
        return say("proposal.misses", limit=limit)
    return say("proposal.above", limit=limit, span=(gap.low, gap.high))


def options_at(results: Results, verdict: Verdict, but: str | None = None) -> View:
    """Each method's best within the limit, after the proposal and the policy that costs nothing, with its standing."""
    view = View((*headings("policy"), "proposal.kept", *headings("gap bad_rate"), "proposal.standing"), [])
    first = _put_forward(results)
    found = [results.candidates[x] for x in dict.fromkeys([*first, *verdict.choices.values()]) if x and x != but]
    best = results.candidates.get(verdict.recommended or "")

    def rank(each: Candidate) -> tuple[bool, bool, bool, bool, float]:
        earned = each.tune.revenue if each.tune else 0.0
        ahead = first.get(each.name) != "proposed", each.name not in first, each is not best
        return *ahead, each.policy.attribute_use == "decision", -earned

    shown = [results.candidates[but].policy.rule] if but else []
    for each in sorted(found, key=rank):
        if each.policy.rule in shown and each is not best and each.name not in results.what_ifs:
            continue
        shown.append(each.policy.rule)
        kept = None if is_unsure(results, each) else results.revenue_kept(each.name)
        view.bold_rows.update([len(view.lines)] * (first.get(each.name) == "proposed"))
        view.policies.append(each.name)
        line = (
            Entry(policy_title(each.policy), note=say("proposal.known_as", name=each.name)),
            figure("percent", kept, say("reason.kept_unsure")),
            figure("bare_gap", each.gap.value, each.gap.reason),
            figure("percent", each.bad_rate, why_unpriced(each, "reason.no_approvals")),
            Entry(_harmful(results, each) or say(f"proposal.standing.{_standing(results, each, best, verdict)}")),
        )
        view.lines.append(line)
    return view


def _put_forward(results: Results) -> dict[str | None, str]:
    """The standings that hold at any limit, by policy."""
    free = results.remedies.no_cost if results.remedies else None
    first = {free: "no_cost", policy_at(results, None): "proposed"}
    return first | dict.fromkeys(results.what_ifs, "what_if")


def _harmful(results: Results, candidate: Candidate) -> Message | None:
    against = objection(results, candidate)
    key = "standing.withdrawn" if withdrawal(results, candidate) else "standing.harmful"
    return say(key, **against.values) if against and candidate.policy.attribute_use != "decision" else None


def _standing(results: Results, candidate: Candidate, best: Candidate | None, verdict: Verdict) -> str:
    use, repair = candidate.policy.attribute_use, results.study.repair
    if own := _put_forward(results).get(candidate.name):
        return own + "_for_review" * (use == "training")
    if candidate is best:
        return ("recommended" if verdict in results.verdicts else "best") + "_for_review" * (use == "training")
    if use == "decision" or (use == "training" and not (repair and repair.allow_training)):
        return use
    if any(each.kind == "ruinous" for each in candidate.cautions):
        return "ruinous"
    if not best:
        return "meets"
    reason = "earns_less" if most_profitable([best, candidate]) == best.name else "less_simple"
    return reason + "_for_review" * (use == "training")


def choices_with_status(results: Results, only: Verdict | None = None) -> View:
    """Each method's best policy for each limit, or for one."""
    view = View(("heading.limit", *POLICY_HEADINGS, "heading.standing"), [])
    for verdict in [only] if only else results.verdicts:
        for method, name in verdict.choices.items():
            limit = figure("limit", verdict.limit)
            if name is None:
                reason = results.why_not_run(method)
                status = Entry(say("standing.not_run" if reason else "standing.unmet"), note=reason)
                blanks = [Entry(None)] * (len(POLICY_HEADINGS) - 1)
                view.lines.append((limit, term_entry(f"method.{method}"), *blanks, status))
            else:
                if name == verdict.recommended:
                    view.bold_rows.add(len(view.lines))
                candidate = results.candidates[name]
                view.lines.append((limit, *policy_entries(results, candidate), _status(results, candidate, verdict)))
            view.policies.append(name)
    return view.without("heading.limit") if only else view


def _status(results: Results, candidate: Candidate, verdict: Verdict) -> Entry:
    """The status is decided on the rows that choose, so it says if the reported gap is above the limit."""
    key = {"decision": "benchmark", "training": "for_review"}.get(candidate.policy.attribute_use, "meets")
    if candidate.name == verdict.recommended and verdict.why != say("why.best_found"):
        key = "recommended_for_review" if key == "for_review" else "recommended"
    text = say(f"standing.{key}")
    if key.startswith("recommended") and results.proposal and results.proposal.policy != candidate.name:
        text = say(f"standing.passed_over.{results.proposal.kind}", standing=say(f"proposal.standing.{key}"))
    if candidate.gap.value is not None and not within(candidate.gap.value, verdict.limit):
        text = say("report.met_on_tune") if key == "meets" else say("report.above_here", standing=text)
    text = _harmful(results, candidate) or text
    why = verdict.why if candidate.name == verdict.recommended else None
    return Entry(text, note=joined([why, *policy_notes(candidate), verdict.notes.get(candidate.policy.method)]))


def what_if_against(results: Results, found: Candidate) -> View:
    """Today against a what-if that is being tried, with the ranges, and the other attributes' impact ratios."""
    view, gap, approvals = today_against(results, found, False), found.gap, found.total.share("approval_rate")

    def span(own: Estimate, less: float = 0.0) -> Message | None:
        ends = [say("as.percent", value=x - less) for x in (own.low, own.high) if x is not None]
        return say("as.span", low=ends[0], high=ends[1]) if ends[1:] else None

    def ratio(each: Candidate, attribute: str) -> float | None:
        groups = results.audit(each.name, attribute, rows=each.rows).known.items()
        widest = widest_gap("relative_approval_gap", {name: x for name, x in groups if x.applicants >= SMALLEST_SAMPLE})
        return None if widest is None else 1 - widest

    spans = {"rate.approval_rate": span(rate_estimate(approvals)), "heading.bad_rate": span(found.bad_rate_estimate)}
    spans["proposal.gap"] = None if gap.low is None else say("as.gaps", span=(gap.low, gap.high))
    by_key = {x[0].text.key: x for x in view.lines[:-1] if isinstance(x[0].text, Message)}
    lines = [(*x, Entry(spans.get(key) or "")) for key, x in by_key.items() if key != "heading.gini"]
    lines.append((*view.lines[-1], Entry(span(found.kept, 1) or "")))
    for name in (each for each in results.attributes if results.remedies and each != results.remedies.attribute):
        title = say("proposal.ratio_by", attribute=name)
        lines.append((*_line(title, "ratio", [ratio(results.base, name), ratio(found, name)]), Entry("")))
    return View((*view.headings[:2], "method.what_if", view.headings[3], "proposal.range"), lines)
