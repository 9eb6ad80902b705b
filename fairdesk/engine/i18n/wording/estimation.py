"""Wording of estimated attributes: reading names and places, the estimators, and what they assume."""

WORDING: dict[str, str] = {
    "estimate.both": 'An attribute with "probabilities" takes no "{key}". Keep one of the two.',
    "estimate.needs_surname": "To estimate race, say which column holds the surname or the full name.",
    "estimate.needs_first_name": "To estimate sex, say which column holds the first name or the full name.",
    "estimate.probability_groups": "Give the probabilities of at least two groups, each under a name of its own. "
    'What they leave of 1 is "unknown".',
    "estimate.groups_need_column": '"groups" and "unknown" sort the values of a declared column. Name that column, '
    "or leave them out.",
    "estimate.private_column": 'The column "{column}" serves to estimate a group, so its values must stay out of the '
    "results. Use another column here, such as the state or the branch.",
    "estimate.other_group": '"{group}" is not an estimated group, or is named twice. The groups are {known:quoted}.',
    "estimate.unlawful": 'Race is not estimated under the profile "{profile}". An estimate of racial or ethnic '
    "origin is a special category of personal data (GDPR, Article 9), and the Census tables are of the United States.",
    "estimate.nothing": 'No row has a listed name, a known place or probabilities from which to estimate "{name}". '
    "Check the columns that are named for it.",
    "estimate.too_few": 'The {rows:row|rows} with no declared "{name}" {rows::counts|count} as unknown. Among so '
    "few, the results would give away an applicant's probabilities.",
    "estimate.strays": 'In {rows:row|rows}, the declared "{name}" is none of its groups, so it is estimated: '
    "{found:listed}. To use such a value, put it in a group.",
    "estimate.note": "The groups of {attributes:quoted} are estimated, not declared. Their gaps are far less "
    "precise, and say nothing of any one applicant.",
    "estimate.short_note": "The groups are estimated.",
    "estimate.in_plot": "The groups of {attributes:quoted} are estimated.",
    "estimate.footer": "Estimated groups",
    "estimate.done": "{known:count} of the {rows:row|rows} of {file} {known::is|are} estimated: {shares:listed}.",
    "estimate.caution": "These are estimates from US Census tables. They serve to measure gaps between groups, and "
    "must not be used to decide on an applicant.",
    "estimate.no_attribute": "No attribute is estimated from names. Add one under Protected attributes.",
    "names.in_full": 'The column "{column}" holds a full name in {rows:row|rows}, from which the surname is taken.',
    "names.companies": "{rows:row|rows} {rows::has|have} the name of a company or a trust, and so no estimated group.",
    "names.blank": 'The column "{column}" is blank in {rows:row|rows}. The estimate uses what else there is.',
    "names.few_listed": 'Only {share:percent} of the names in "{column}" are in the Census table, where about 90% is '
    "usual. Check that it is the right column.",
    "names.nulls": 'The column "{column}" has NULL or NAN in {rows:row|rows}. They are read as names. If they stand '
    "for blanks, list them as missing values.",
    "places.form.block_group": "a block group, which has 12 digits with its state, county and tract",
    "places.form.tract": "a tract, which has 11 digits with its state and county",
    "places.form.zip": "a ZIP code, which has 5 digits or 9",
    "places.rounded": 'In {rows:row|rows}, the column "{column}" has been rounded by a spreadsheet, as in '
    "1.11303E+09, and is not used. Export it again as text.",
    "places.unreadable": 'In {rows:row|rows}, the column "{column}" does not hold {form}. The estimate uses what '
    "else there is.",
    "places.territory": 'In {rows:row|rows}, the column "{column}" is in Puerto Rico or another territory, which the '
    "tables do not cover. The estimate uses the name alone.",
    "places.unlisted": 'In {rows:row|rows}, the column "{column}" holds a code that the table of places lacks. The '
    "estimate uses what else there is.",
    "places.other_census": 'Only {share:percent} of the codes in "{column}" are of the 2020 Census, so they seem to '
    "be those of 2010. Geocode the addresses again, add the ZIP code, or give your own table of 2010 places.",
    "places.own_headings": "{file} must have a column of places, headed one of {levels:quoted}, and the people of "
    "each place under {races:quoted}.",
    "places.own_level": '{file} is a table by "{level}", and the attribute names no such column. Name one, or leave '
    "the table out.",
    "places.own_codes": "{file}: in {rows:row|rows}, the place is not {form}.",
    "places.own_twice": "{file} lists a place more than once. Give each place one row.",
    "places.own_empty": "{file} has no inhabited place in the states or the District of Columbia.",
    "places.own_people": '{file}: the column "{column}" must hold a number of people, 0 or more, in every row.',
    "given.not_numbers": 'The column "{column}" should hold probabilities, and holds text.',
    "given.two_scales": 'The probabilities in "{percent}" are in percent, and those in "{other}" from 0 to 1. Give '
    "them all on one scale.",
    "given.percent": "The probabilities in {columns:quoted} are read as percentages.",
    "given.mostly_over_one": "The probabilities in {columns:quoted} sum to over 1 in {rows:row|rows}. An applicant "
    "can be in only one group: leave out a column that overlaps the others.",
    "given.over_one": "The probabilities in {columns:quoted} sum to over 1 in {rows:row|rows}, whose group is unknown.",
    "given.negative": "A probability in {columns:quoted} is negative in {rows:row|rows}, whose group is unknown.",
    "given.blank": "A probability in {columns:quoted} is missing in {rows:row|rows}, whose group is unknown.",
    "role.personal": "name or address",
    "role.personal.about": "A name, a place or a probability, which may serve to estimate a group. In no model, and "
    "never saved.",
    "inputs.personal": "Kept out of every model and of the saved results, as a name, an address or a probability: "
    "{columns:quoted}.",
    "controls.personal": 'The control "{column}" is a name, an address or a probability, which would explain an '
    "estimated group's gap away, and is left out.",
    "limit.estimated_race": '"{attribute}" is estimated from names and places, with the 2020 US Census. The gaps '
    "assume that, within a group and a place, a name says nothing more of the decision; and that a group's effect is "
    "the same in every place.",
    "limit.estimated_sex": '"{attribute}" is estimated from first names, with the 2020 US Census. The gaps assume '
    "that, among women and among men, a first name says nothing more of the decision.",
    "limit.estimated_probabilities": '"{attribute}" is estimated from the file\'s own probabilities. The gaps assume '
    "that these are right for your applicants, and that, within a group, they say nothing more of the decision. If "
    "decisions go by neighbourhood, a gap can come out twice too large: names and places avoid that.",
    "limit.no_place": '"{attribute}" is estimated with no place, so its gaps are rougher, and are biased where '
    "decisions go by neighbourhood. Add a tract or a ZIP code.",
    "reason.inseparable": 'The estimate cannot tell "{group}" from the other groups.',
    "reason.few_effective": 'There are too few applicants to estimate a figure for "{group}".',
    "reason.out_of_range": 'The estimate for "{group}" falls outside 0 to 100%, so these applicants cannot settle it.',
    "reason.unbounded_ratio": 'The estimated rate of "{group}" may be 0, so the ratio has no upper limit.',
    "reason.no_ks": "KS is not given for an estimated group, where noise would inflate it.",
    "headline.inseparable": "By {attribute}, there is no figure for {groups:quoted}: the estimate cannot tell them "
    "from the other groups among these applicants.",
    "regression.estimated": "A regression needs each applicant's group, and these are estimated. The gap after "
    "controls allows for that.",
    "pairs.likely": "The groups of {attributes:quoted} are estimated. Pairs take only applicants who declared their "
    "group or are over {least}% likely to be in it, and some will be in another.",
    "outliers.estimated": "With estimated groups, a unit is tested only if its applicants tell as much as {fewest} "
    "declared ones a side, which takes several hundred. Each is tested against the others.",
    "repair.estimated": "{method} needs each applicant's group to decide, and an estimated group is only a "
    "probability. It is not run.",
    "repair.too_imprecise": 'The limit does not bind "{group}", whose estimated rate is only as precise as that of '
    "{n:declared applicant|declared applicants} among the tune rows. To bind it, list it in the repair's groups.",
    "tilt.no_gap": "The blind tilt is not run, since the gap that it would start from cannot be measured. {reason}",
    "saved.estimated": 'Its gap by "{attribute}" was measured between estimated groups. It needs no name, address or '
    "probability to decide.",
    "period.without_source": 'The file has no column "{column}", so the groups are estimated without it.',
    "period.unestimated": '"{attribute}" cannot be estimated for {share:percent} of the applicants, against '
    "{usual:percent} in the study.",
    "task.estimating": "Estimating the groups",
    "report.estimation": "How the groups were estimated",
    "estimates.differ": '{stage}: the gap between "{group}" and "{reference}" is {gap} (95% interval {low} to '
    "{high}). An examiner who weights by probability would find {weighted}; with a threshold of 80%, {threshold}; "
    "and by regression on the probabilities, {linear}.",
    "estimates.declared": "The groups of {attribute} are declared, so nothing is estimated.",
    "estimates.method": "Every finding rests on the corrected estimator. The other three can halve or double a gap, "
    "and their narrower intervals leave that bias out.",
    "estimates.table": "{stage}, by four estimators. {unit}",
    "heading.corrected": "Corrected",
    "heading.corrected.about": "It compares applicants of one place whose names differ, and allows for who applies "
    "to you.",
    "heading.weighted": "Weighted",
    "heading.weighted.about": "Each applicant counts in each group by their probability. It shrinks a gap that comes "
    "from the group itself.",
    "heading.threshold_estimator": "Above 80%",
    "heading.threshold_estimator.about": "Only applicants over 80% likely to be in a group count. It inflates a gap "
    "that comes from the neighbourhood.",
    "heading.linear": "Regression on probabilities",
    "heading.linear.about": "The decision is regressed on the probabilities alone. It inflates a gap that comes from "
    "the neighbourhood.",
    "quality.matched": "Of the rows, for {attribute}: {shares:listed}.",
    "quality.declared": "{share:percent} declared their group",
    "quality.probabilities": "{share:percent} have probabilities",
    "quality.surname": "{share:percent} use a listed surname",
    "quality.first_name": "{share:percent} use a listed first name",
    "quality.place": "{share:percent} use a known place",
    "quality.none": "{share:percent} are unknown",
    "quality.judged": "The table tries the estimate on {rows:row|rows} that declared a group, as if they had not.",
    "quality.unjudged": "Its accuracy cannot be shown without {fewest} rows that declared a group.",
    "quality.crossed": "{attribute} crosses an estimated attribute with another. Pick that attribute to see how good "
    "its estimate is.",
    "heading.basis": "The group rests on",
    "heading.declared": "Declared",
    "heading.expected": "Estimated",
    "heading.expected.about": "The sum of the group's probabilities, before any allowance for who applies to you.",
    "heading.estimate_auc": "AUC of the estimate",
    "heading.estimate_auc.about": "How well the probability tells who declared the group: 0.5 is chance, and 1 is "
    "perfect.",
    "heading.precision": "Right above 80%",
    "heading.precision.about": "Of those over 80% likely to be in the group, the share who declared it.",
    "heading.recall": "Found above 80%",
    "heading.recall.about": "Of those who declared the group, the share who are over 80% likely to be in it.",
    "heading.declared_gap": "Approval gap, declared",
    "heading.estimated_gap": "Approval gap, estimated",
    "heading.estimated_gap.about": "What the corrected estimator finds on the same rows, in points. It should be "
    "close to the declared gap.",
    "basis.surname": "the surname",
    "basis.first_name": "the first name",
    "basis.block_group": "the block group",
    "basis.tract": "the tract",
    "basis.zip": "the ZIP code",
    "basis.probabilities": "the file's probabilities",
    "basis.declared": "what was declared",
    "basis.company": "nothing: a company",
    "basis.none": "nothing: unknown",
    "quality.no_gaps": "The gaps are compared only for your own decisions, in a file that is read whole.",
    "estimate.offer": "The file has no column of race, and its race can be estimated. Give the study this attribute:",
    "estimates.intervals": "For estimated groups, intervals and tests rest on the sandwich formula instead, or on "
    "the group's effective size where that gives a wider one.",
    "parts.rounded": "In a file of this size, applicants with like probabilities share their mean. That can move a "
    "gap by about 1% of itself, and widens the intervals slightly. The match rates count all the file's rows.",
    "places.blank": 'The column "{column}" is blank in {rows:row|rows}. The estimate uses what else there is.',
    "names.swapped": 'Most names in "{column}" are commoner as first names than as surnames. If the two columns are '
    "swapped, the estimate is wrong.",
    "uneven.found": 'The column "{column}" is blank or unreadable for {refused:percent} of the applicants who got no '
    "loan, and {others:percent} of the others.",
    "uneven.dropped": '{found} That would bias the gaps, so "{name}" is estimated without it. Fill it in for every '
    "applicant to use it.",
    "uneven.kept": '{found} That biases the gaps by "{name}". Fill it in for every applicant, or leave it out.',
    "uneven.withdrawn": "For withdrawals alone: {note}",
    "given.mixed_rows": "The probabilities in {columns:quoted} are in percent, but about {rows:row|rows} "
    "{rows::has|have} them from 0 to 1. Give them all on one scale.",
    "headline.few_effective": "By {attribute}, there is no figure for {groups:quoted}: there are too few applicants "
    "to estimate one.",
    "headline.out_of_range": "By {attribute}, there is no approval rate for {groups:quoted}: the estimate falls "
    "outside 0 to 100%, as it can where nearly all are approved or refused. A gap may lie there.",
    "quality.basis": "{items:listed}",
    "quality.how_to_read": "The two gaps, in points, should be close. Of those over 80% likely to be in a group, the "
    '"right" ones declared it; of those who declared it, the "found" ones are over 80% likely.',
    "standing.not_run": "not run",
}
