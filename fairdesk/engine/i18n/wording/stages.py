"""Wording of denials, withdrawals, denial reasons and prices."""

WORDING: dict[str, str] = {
    "metric.denial_ratio": "Denial ratio",
    "metric.denial_ratio.about": "The group's denial rate over the reference's. Over 1 is against the group.",
    "metric.withdrawal_gap": "Withdrawal gap",
    "metric.withdrawal_gap.about": "The group's share of files that were withdrawn, minus the reference's.",
    "stage.withdrawal": "Withdrawal",
    "stage.denial": "Denial",
    "stage.price": "Price",
    "step.withdrawn": "left out: withdrawn",
    "reason.none_withdrawn": "No file in these rows was withdrawn.",
    "withdrawal.none_found": 'No row of "{column}" has a value that means withdrawn, so withdrawals are not '
    "measurable. It holds {found:listed}.",
    "withdrawal.strays": "By {name}, {rows:withdrawn file|withdrawn files} {rows::is|are} in no group of the decided "
    "files, and {rows::counts|count} as unknown: {found:listed}.",
    "reason.zero_denial_rate": 'Nobody in "{group}" is denied, so there is nothing to divide by.',
    "role.reason": "denial reason",
    "role.reason.about": "Your stated reason for a denial. In no model, and never a control.",
    "study.denial_threshold": 'The threshold of "{metric}" is a ratio of at most 10, such as 1.5.',
    "study.bands_order": 'The bands of "{column}" must rise. Give each cut-off once, the lowest first.',
    "study.bands_on_text": 'Only numbers can be cut into bands, and "{column}" is given another type. Remove its '
    "bands or its type.",
    "unit.percent": "percent",
    "unit.bp": "basis points",
    "unit.fraction": "fractions",
    "unit.money": "money",
    "price.other_unit": 'The prices in "{column}" average {mean:number}, which is unlikely for a rate in {unit}. '
    "Their gaps are in the column's own units, and have no threshold but the study's own. Set the price's unit "
    '("price_unit"), or a threshold.',
    "price.mixed_units": 'The prices in "{column}" seem to mix {unit} with another unit, so their gaps cannot be '
    'relied on, and have no threshold but the study\'s own. Put them all in one unit, and state it ("price_unit").',
    "price.strays": 'In "{column}", {rows:price|prices} such as {example:number} {rows::is|are} far from the rest, '
    "which are taken to be in {unit}, and {rows::is|are} left out. Put them all in one unit, and state it "
    '("price_unit").',
    "period.price_unit": 'The prices in "{column}" do not seem to be in the same unit as the study\'s, so they are '
    "not measured.",
    "note.elders": "The law allows a lender to favour applicants of {age} or older.",
    "as.basis_points": "{value:number:basis point|basis points}",
    "as.in_currency": "{value} {currency}",
    "heading.withdrawn": "Withdrawn",
    "heading.withdrawn.about": "The share of files that were withdrawn, of those decided or withdrawn.",
    "headline.with_remark": "{sentence} {verdict}",
    "headline.after_controls": "By {attribute}, {conclusion}: the gap is {raw} raw, and {value} after controls "
    "({interval}). {verdict}",
    "headline.approval_remains": '"{worse}" is approved less often than like applicants in "{better}"',
    "headline.approval_explained": 'the controls explain why "{worse}" is approved less often than "{better}"',
    "headline.approval_mostly_explained": 'the controls explain most of why "{worse}" is approved less often than '
    '"{better}"',
    "headline.price_remains": '"{worse}" pays more than like borrowers in "{better}"',
    "headline.price_explained": 'the controls explain why "{worse}" pays more than "{better}"',
    "headline.price_mostly_explained": 'the controls explain most of why "{worse}" pays more than "{better}"',
    "headline.also_explained": "By {attribute}, the controls explain all or most of other groups' gaps with "
    '"{reference}". {metric}: {groups:listed}. {verdict}',
    "headline.missing_factor": "A factor missing from the file could explain what remains.",
    "headline.no_credit_score": "The controls include no credit score: that, or another factor missing from the "
    "file, could explain what remains.",
    "headline.raw": "This is a raw gap, with no control.",
    "headline.raw_unadjustable": "That is raw: the gap after controls is not measurable.",
    "headline.raw_then_adjusted": "That is raw: after controls, the gap is {figures:listed}.",
    "headline.against": '{value} against "{group}"',
    "headline.in_favour": '{value} in favour of "{group}"',
    "headline.which_is": "{figure}, which is {finding}",
    "headline.raw_rates": 'Before controls, "{group}" is approved at {rate:percent} against {other:percent}.',
    "headline.raw_ratios": 'Before controls, "{group}" is approved at {rate:percent} against {other:percent}: '
    "{figures:listed}.",
    "headline.an_impact_ratio": "an impact ratio of {value:ratio}",
    "headline.an_denial_ratio": "a denial ratio of {value:ratio}",
    "headline.is_material": "{figure} (material)",
    "headline.raw_segments": "These ratios are raw.",
    "headline.segments_explained": "These ratios are raw, and the controls explain all or most of those gaps.",
    "headline.denial": 'By {attribute}, "{worse}" is denied at {high_rate:percent} against {low_rate:percent} for '
    '"{better}": {ratio}. {verdict}',
    "headline.denial_ratio": "a denial ratio of {value:ratio} ({interval})",
    "headline.denial_ratio_at_least": "a denial ratio of at least {low:ratio} (the low end of its 95% interval)",
    "headline.in_denials": "The same rates give {ratio}, which is {finding}.",
    "headline.impact_ratio_is": "The impact ratio is {value:ratio}.",
    "headline.pays_more": 'By {attribute}, "{worse}" pays {value} more than "{better}" ({interval}). {verdict}',
    "headline.interest_per_thousand": "On the group's loans, it comes to about {money} in twelve months' interest, "
    "per 1,000 applications.",
    "headline.interest_a_year": "On the group's loans, it comes to about {money} a year in interest, at "
    "{applications:count} applications a year.",
    "headline.charges_per_thousand": "On the group's loans, it comes to about {money} per 1,000 applications.",
    "headline.charges_a_year": "On the group's loans, it comes to about {money} a year, at {applications:count} "
    "applications a year.",
    "headline.withdrawal": 'By {attribute}, {high_rate:percent} of the files in "{worse}" are withdrawn, against '
    '{low_rate:percent} in "{better}": a raw gap of {value:points} points ({interval}). {verdict}',
    "report.conventions": "The thresholds are screening conventions, not law.",
    "report.own_withdrawn": "A file whose decision is one of {values:quoted} is withdrawn, and is neither approved "
    "nor refused.",
    "reasons.other": "Rarer reasons",
    "reasons.none_given": "No reason given",
    "reasons.differs": 'The reason "{reason}" is given in {rate:percent} of the denials of "{group}", against '
    '{other:percent} for "{reference}", which is beyond chance.',
    "reasons.alike": "No reason for denial is given more or less often to one group, beyond chance.",
    "reasons.too_few": "The reasons for denial cannot be compared, since the reference or every other group has too "
    "few denials.",
    "reasons.method": "Free text, and reasons that were given fewer than 20 times, are pooled. "
    "A denial can have several reasons. These shares are raw: a group with weaker files is given "
    "other reasons.",
    "reasons.table": "The reasons given for denial",
    "heading.reason": "Reason",
    "heading.denials": "Denials",
    "heading.of_denials": "Share of its denials",
    "heading.reference_share": "The reference's share",
}
