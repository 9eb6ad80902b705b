"""The English wording of the messages of `overrides`, by key."""

WORDING = {
    "tab.overrides": "Overrides",
    "overrides.in_small_groups": "Your decision departs from your cut-off only in small or unknown groups.",
    "overrides.none": "Your decision never departs from your cut-off.",
    "overrides.refused_above": "Of {group:people} who pass your cut-off, {rate:percent} are refused all the same, "
    "against {other:percent} of {reference:people}.",
    "overrides.approved_below": "Of {group:people} who fail your cut-off, {rate:percent} are approved all the same, "
    "against {other:percent} of {reference:people}.",
    "headline.overrides": "By {attribute}, {ways:listed}.",
    "headline.passes_refused": 'a pass is most often refused in "{group}" ({rate:percent})',
    "headline.fails_approved": 'a fail is most often approved in "{group}" ({rate:percent})',
    "heading.failed": "Failed the cut-off",
    "heading.failed_approved": "Approved all the same",
    "heading.passed": "Passed the cut-off",
    "heading.passed_refused": "Refused all the same",
    "report.overrides": "Decisions that go against the cut-off",
}
