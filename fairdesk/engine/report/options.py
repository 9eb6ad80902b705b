"""The options that a committee chooses among, with their cost."""

from collections.abc import Sequence
from dataclasses import replace

from fairdesk.engine.display.phrases import Headline, joined, policy_title
from fairdesk.engine.display.view import Entry, View, figure, ranged
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import within
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.report.views import choices_view
from fairdesk.engine.results import Results


def choices_with_status(results: Results) -> View:
    """A standing is won on the tune rows. Beside a test figure that is above the limit, it says so."""
    view, lines = choices_view(results), []
    for (limit, *middle, standing), name in zip(view.lines, view.policies, strict=True):
        gap = results.candidates[name].gap.value if name else None
        if gap is not None and limit.figure is not None and not within(gap, limit.figure):
            plain = standing.text == say("standing.meets")
            text = say("report.met_on_tune") if plain else say("report.above_here", standing=standing.text)
            standing = replace(standing, text=text)
        lines.append((limit, *middle, standing))
    return replace(view, lines=lines)


def why_none(results: Results) -> list[Message]:
    """For each limit with no recommendation."""
    return [
        say("headline.none_recommended", limit=each.limit, reasons=joined(each.reasons))
        for each in (results.remedies.verdicts if results.remedies else ())
        if not each.recommended
    ]


def options_lead(results: Results, remedies: Sequence[Headline]) -> Message | None:
    repair = results.study.repair
    if not repair:
        return say("report.audit_only")
    if not results.remedies or not results.remedies.verdicts:
        return joined(each.message for each in remedies) if results.complete and remedies else say("report.no_options")
    return say(
        "report.options_lead",
        attribute=results.remedies.attribute,
        criterion=say(f"criterion.{repair.criterion}"),
        rows=say(f"rows.{results.base.rows}"),
    )


def options_view(results: Results) -> View:
    """No change, then each limit's recommendation. Where there is none, the best policy that meets the limit."""
    names = ("limit", "policy", "standing", "revenue", "kept", "gap")
    view, choices = View(tuple(f"heading.{name}" for name in names), []), choices_with_status(results)
    if not results.remedies or not results.remedies.verdicts:
        return view
    every = iter(choices.lines)

    def line(limit: Entry, name: str, standing: Entry) -> tuple[Entry, ...]:
        candidate = results.candidates[name]
        revenue = figure("money", candidate.total.revenue_per_applicant)
        kept = figure("percent", results.revenue_kept(name))
        return (
            limit,
            Entry(policy_in_words(candidate.policy)),
            standing,
            revenue,
            kept,
            ranged("bare_points", candidate.gap),
        )

    def earned(name: str) -> float:
        tune = results.candidates[name].tune
        return (tune and tune.revenue_per_applicant) or 0.0

    view.lines.append(line(Entry(""), results.base.name, Entry(say("report.no_change"))))
    for verdict in results.remedies.verdicts:
        standings = {name: next(every)[-1] for name in verdict.choices.values()}
        limit, offered = figure("points", verdict.limit), [verdict.recommended, verdict.for_review]
        if not verdict.recommended:
            view.lines.append((limit, Entry(None), Entry(say("report.none_recommended")), *[Entry(None)] * 3))
            offered.append(max(filter(None, standings), key=earned, default=None))
        view.lines.extend(line(limit, name, standings[name]) for name in dict.fromkeys(offered) if name)
    return view


def policy_in_words(policy: Policy) -> Message | str:
    if policy.setting is None:
        return policy_title(policy)
    return say("report.policy", method=say(f"method.{policy.method}"), name=policy.name)
