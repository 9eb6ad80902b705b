"""The proposal against today, and the options at any one limit."""

from dataclasses import replace

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.phrases import joined, money_words, policy_notes, policy_title
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.remedies.choice import Grounds, TunedPolicy, Verdict, decide_limit
from fairdesk.engine.report.recommendation import is_unsure, most_profitable, revenue_kept
from fairdesk.engine.report.views import POLICY_HEADINGS, policy_entries, term_entry
from fairdesk.engine.stats.criteria import within

APPLICATIONS = 1000
"""Money is given for so many, unless the study says how many there are in a year."""


def default_verdict(results: Results) -> Verdict | None:
    """That of the limit nearest to the proposal's or, with no proposal, to the threshold."""
    remedies = results.remedies
    wanted = results.proposal.limit if results.proposal else (remedies and remedies.threshold) or 1.0
    return min(results.verdicts, key=lambda each: abs(each.limit - wanted), default=None)


def verdict_at(results: Results, limit: float | None) -> Verdict | None:
    """At a limit that the study lacks, the most profitable of the policies that were found. Nothing is trained."""
    if (
        limit is None
        or not (remedies := results.remedies)
        or not remedies.verdicts
        or not (repair := results.study.repair)
    ):
        return default_verdict(results)
    if own := next((each for each in results.verdicts if each.limit == limit), None):
        return own
    tuned = [TunedPolicy(each.policy, each.tune) for each in results.candidates.values() if each.tune]
    base = next(each for each in tuned if each.policy.name == results.base.name)
    found = decide_limit(limit, repair, tuned, Grounds(base, remedies.criterion, remedies.confidence, lambda *_: 0.0))
    found = found.without(results.candidates[found.recommended].overturned(limit) if found.recommended else None)
    nearest = min(results.verdicts, key=lambda each: abs(each.limit - limit))
    if found.recommended and (reasons := tuple(each for each in nearest.reasons if each.kind == "needs_rows")):
        return replace(found, recommended=None, reasons=reasons, why=None)
    return replace(found, why=found.why and say("why.best_found"))


def proposed(results: Results, chosen: str | None) -> Candidate | None:
    """The chosen policy, or else the proposal."""
    return results.candidates.get(chosen or "") or results.candidates.get(
        results.proposal.policy if results.proposal else ""
    )


def limit_of(results: Results, candidate: Candidate, held_to: float | None = None) -> float | None:
    """The limit that it is held to or proposed at, or else the tightest of the study's that it meets."""
    proposals = results.remedies.proposals if results.remedies else ()
    held_to = (
        next((each.limit for each in proposals if each.policy == candidate.name), None) if held_to is None else held_to
    )
    met = (each.limit for each in results.verdicts if candidate.tune and candidate.tune.meets(each.limit))
    return held_to if held_to is not None else min(met, default=None)


def today_heading(results: Results) -> str:
    """A model that FairDesk trained is not what the lender does today."""
    return "proposal.today" if results.base.name == "existing" else "proposal.no_remedy"


def today_against(results: Results, candidate: Candidate | None) -> View:
    """The gap, the approvals, the bad rate, the Gini and the money. With no candidate, today's alone."""
    base, money = results.base, results.study.money
    pair = [base] if candidate in (None, base) or candidate is None else [base, candidate]
    yearly = money.applications_per_year if money else None

    def earned(each: Candidate) -> float | None:
        return None if each.revenue_per_applicant is None else each.revenue_per_applicant * (yearly or APPLICATIONS)

    attribute = results.remedies.attribute if results.remedies else ""
    lines = [
        _line(say("proposal.gap", attribute=attribute), "points", [each.gap.value for each in pair]),
        _line(say("rate.approval_rate"), "percent", [each.total.rate("approval_rate") for each in pair]),
        _line(say("heading.bad_rate"), "percent", [each.bad_rate for each in pair], say("reason.no_approvals")),
        _line(say("heading.gini"), "ratio", [each.gini for each in pair], say("reason.no_gini")),
    ]
    sums = [earned(each) for each in pair]
    revenue = [figure("money", None) if x is None else Entry(money_words(results, x), x) for x in sums]
    if pair[1:]:
        kept = None if is_unsure(results, pair[1]) else results.revenue_kept(pair[1].name)
        revenue.append(_change("percent", None if kept is None else kept - 1, say("reason.kept_unsure")))
    no_unit = money and money.gain == 1 and not (money.currency or money.amount)
    title = "proposal.revenue_a_year" if yearly else "proposal.revenue_in_loans" if no_unit else "proposal.revenue"
    lines.append((Entry(say(title)), *revenue))
    titles = ("proposal.measure", today_heading(results), "proposal.proposal", "proposal.change")
    return View(titles[: len(lines[0])], lines)


def _line(title: Message, kind: str, values: list[float | None], reason: Message | None = None) -> tuple[Entry, ...]:
    line = (Entry(title), *(figure(kind, each, reason) for each in values))
    if len(values) == 1:
        return line
    before, after = values
    # Between the figures as they are shown, so that the line adds up.
    change = None if before is None or after is None else round(after, 3) - round(before, 3)
    return (*line, _change("ratio" if kind == "ratio" else "points", change, reason))


def _change(kind: str, change: float | None, reason: Message | None) -> Entry:
    if change is None:
        return Entry(None, note=reason)
    sign = "" if not round(change, 3) else "+" if change > 0 else "−"
    return Entry(say("proposal.signed", sign=sign, size=say(f"as.{kind}", value=abs(change))), change)


def what_it_does(results: Results, candidate: Candidate) -> Message:
    """The gap before and after, and the share of the revenue that is kept, with its interval."""
    base, kept = results.base, revenue_kept(results, candidate)
    attribute = results.remedies.attribute if results.remedies else ""
    if base.gap.value is None or candidate.gap.value is None:
        return say("proposal.keeps", kept=kept)
    return say("proposal.does", attribute=attribute, before=base.gap.value, after=candidate.gap.value, kept=kept)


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
    return say("proposal.above", limit=limit, low=gap.low, high=gap.high)


def why_no_proposal(results: Results, verdict: Verdict) -> Message:
    """With what the best policy for legal review would do, if there is one."""
    none = say("headline.none_recommended", limit=verdict.limit, reasons=joined(verdict.reasons))
    if not (review := results.candidates.get(verdict.for_review or "")):
        return none
    offer = say("proposal.for_review", policy=policy_title(review.policy), kept=revenue_kept(results, review))
    return say("then", first=none, second=offer)


def options_at(results: Results, verdict: Verdict, but: str | None = None) -> View:
    """Each method's best within the limit, the recommended first, with why it is or is not."""
    view = View((*headings("policy"), "proposal.kept", *headings("gap bad_rate"), "proposal.standing"), [])
    found = [results.candidates[name] for name in verdict.choices.values() if name and name != but]
    best = results.candidates.get(verdict.recommended or "")

    def rank(each: Candidate) -> tuple[bool, bool, float]:
        earned = (each.tune and each.tune.revenue_per_applicant) or 0.0
        return each is not best, each.policy.attribute_use == "decision", -earned

    for each in sorted(found, key=rank):
        kept = None if is_unsure(results, each) else results.revenue_kept(each.name)
        view.bold_rows.update([len(view.lines)] * (each is best))
        view.policies.append(each.name)
        line = (
            Entry(policy_title(each.policy), note=say("proposal.known_as", name=each.name)),
            figure("percent", kept, say("reason.kept_unsure")),
            figure("bare_points", each.gap.value, each.gap.reason),
            figure("percent", each.bad_rate, say("reason.no_approvals")),
            Entry(say(f"proposal.standing.{_standing(results, each, best, verdict)}")),
        )
        view.lines.append(line)
    return view


def _standing(results: Results, candidate: Candidate, best: Candidate | None, verdict: Verdict) -> str:
    use, repair = candidate.policy.attribute_use, results.study.repair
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
            limit = figure("points", verdict.limit)
            if name is None:
                reason = results.why_not_run(method)
                status = Entry(say("standing.not_run" if reason else "standing.unmet"), note=reason)
                view.lines.append(
                    (limit, term_entry(f"method.{method}"), *[Entry(None)] * (len(POLICY_HEADINGS) - 1), status)
                )
            else:
                if name == verdict.recommended:
                    view.bold_rows.add(len(view.lines))
                candidate = results.candidates[name]
                view.lines.append((limit, *policy_entries(results, candidate), _status(candidate, verdict)))
            view.policies.append(name)
    return view.without("heading.limit") if only else view


def _status(candidate: Candidate, verdict: Verdict) -> Entry:
    """The status is decided on the tune rows, so it says if the reported gap is above the limit."""
    key = {"decision": "benchmark", "training": "for_review"}.get(candidate.policy.attribute_use, "meets")
    if candidate.name == verdict.recommended and verdict.why != say("why.best_found"):
        key = "recommended_for_review" if key == "for_review" else "recommended"
    text = say(f"standing.{key}")
    if candidate.gap.value is not None and not within(candidate.gap.value, verdict.limit):
        text = say("report.met_on_tune") if key == "meets" else say("report.above_here", standing=text)
    why = verdict.why if candidate.name == verdict.recommended else None
    return Entry(text, note=joined([why, *policy_notes(candidate), verdict.notes.get(candidate.policy.method)]))
