"""The options that a committee chooses among, with their cost."""

from fairdesk.engine.display.phrases import joined, policy_notes
from fairdesk.engine.display.view import Entry, View, figure
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.criteria import within
from fairdesk.engine.repair.choice import Verdict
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
    if candidate.name == verdict.recommended and verdict.why != say("why.best_found"):
        key = "recommended_for_review" if key == "for_review" else "recommended"
    text = say(f"standing.{key}")
    if candidate.gap.value is not None and not within(candidate.gap.value, verdict.limit):
        text = say("report.met_on_tune") if key == "meets" else say("report.above_here", standing=text)
    why = verdict.why if candidate.name == verdict.recommended else None
    return Entry(text, note=joined([why, *policy_notes(candidate), verdict.notes.get(candidate.policy.method)]))
