"""The options that a committee chooses among, with their cost."""

from collections.abc import Sequence

from fairdesk.engine.display.phrases import Headline, joined, policy_in_words, policy_notes
from fairdesk.engine.display.view import Entry, View, figure, headings
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import within
from fairdesk.engine.repair.choice import Verdict
from fairdesk.engine.report.recommendation import most_profitable
from fairdesk.engine.report.views import POLICY_HEADINGS, policy_entries, term_entry
from fairdesk.engine.results import Candidate, Results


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
    if candidate.name == verdict.recommended:
        key = "recommended_for_review" if key == "for_review" else "recommended"
    text = say(f"standing.{key}")
    if candidate.gap.value is not None and not within(candidate.gap.value, verdict.limit):
        text = say("report.met_on_tune") if key == "meets" else say("report.above_here", standing=text)
    why = verdict.why if candidate.name == verdict.recommended else None
    return Entry(text, note=joined([why, *policy_notes(candidate), verdict.notes.get(candidate.policy.method)]))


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
    view = View(headings("limit policy standing kept gap bad_rate gini"), [])
    if not results.remedies or not results.remedies.verdicts:
        return view

    def add(limit: Entry, candidate: Candidate, status: Entry) -> None:
        _, _, _, *figures = policy_entries(results, candidate)
        view.lines.append((limit, Entry(policy_in_words(candidate.policy)), status, *figures))

    add(Entry(""), results.base, Entry(say("report.no_change")))
    for verdict in results.remedies.verdicts:
        limit, offered = figure("points", verdict.limit), [verdict.recommended, verdict.for_review]
        if not verdict.recommended:
            view.lines.append((limit, Entry(None), Entry(say("report.none_recommended")), *[Entry(None)] * 4))
            offered.append(most_profitable(results.candidates[name] for name in verdict.choices.values() if name))
        for candidate in (results.candidates[name] for name in dict.fromkeys(offered) if name):
            add(limit, candidate, _status(candidate, verdict))
    return view
