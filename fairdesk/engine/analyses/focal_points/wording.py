"""The English wording of the messages of `focal_points`, by key."""

WORDING = {
    "tab.focal_points": "Focal points",
    "focal.first": "Of {cells:comparison|comparisons}, {n:count} {n::stands|stand} out. Look first at this one.",
    "focal.none": "Of {cells:comparison|comparisons}, none is material beyond chance. This one ranks first.",
    "focal.only_allowed": "Of {cells:comparison|comparisons}, none stands out but for gaps that the law allows. This "
    "one ranks first.",
    "focal.none_after_controls": "Among the focal points, none of {cells:gap|gaps} after controls is material once "
    "their number is allowed for. That leaves aside unknown groups, and gaps that the law allows.",
    "focal.none_measurable": "No comparison has enough applicants to be measured after controls.",
    "focal.adjusted": "{stage}: the gap between {group:people} and {reference:people} is {gap} after controls (95% "
    "interval {low} to {high}), and {raw} raw.",
    "focal.raw": "{stage}: the raw gap between {group:people} and {reference:people} is {gap} (95% interval {low} to "
    "{high}), with no control.",
    "focal.in_favour": "It is in the group's favour.",
    "focal.more_denial": "That is about {n:more denial|more denials} in this file.",
    "focal.more_withdrawal": "That is about {n:more withdrawal|more withdrawals} in this file.",
    "focal.interest": "That is about {money} in twelve months' interest, on {n:loan|loans} in this file.",
    "focal.charges": "That is about {money}, on {n:loan|loans} in this file.",
    "focal.all_segments": "All together",
    "focal.group": "{group} ({attribute})",
    "focal.stage.points": "{stage}, points",
    "focal.stage.bp": "{stage}, basis points",
    "focal.stage.money": "{stage}, money",
    "focal.stage.own": "{stage}",
    "focal.method": "A positive gap is against the group. A finding here allows for every comparison in the grid, at "
    "a false discovery rate of 2.5%, so it is stricter than a single one.",
    "focal.grid": "A positive gap is against the group. What is left blank is not measurable.",
    "focal.table": "The first focal points",
    "affected.denial": "{n:denial|denials}",
    "affected.withdrawal": "{n:withdrawal|withdrawals}",
    "affected.test": "{n:applicant|applicants}",
    "focal.more_test": "That is about {n:applicant|applicants} in this file.",
    "affected.price": "{n:loan|loans}",
    "affected.interest": "{money} of interest a year",
    "affected.charges": "{money} in charges",
    "heading.affected": "Affected",
    "heading.affected.about": "The extra denials or withdrawals in the group. For a price, the money on its loans, or "
    "else their number.",
    "report.conventions": "The thresholds are screening conventions, not law.",
}
