"""The English wording of the messages of `monitoring`, by key."""

WORDING = {
    "period.without_source": 'The file has no column "{column}", so the groups are estimated without it.',
    "period.unestimated": '"{attribute}" cannot be estimated for {share:percent} of the applicants, against '
    "{usual:percent} in the study.",
    "period.study": "Study",
    "period.scope": "{label}: {policy}, measured on {applicants:applicant|applicants} in {file}.",
    "period.no_results": "This project has no results to hold a new file against. Run its study, and save it.",
    "period.no_demographics": "The study has no second file of demographics, so {file} cannot be joined. Leave it out.",
    "period.no_decisions": 'The column "{column}" has no approval or refusal that the study knows, only '
    "{found:listed}. Export it with the study's values.",
    "period.gap": "{value:gap} (95% interval [{low:points} to {high:points}||{high:bare_gap} to {low:bare_gap}], "
    "allowing for every pair of groups)",
    "period.limit_holds": 'The limit of {limit:limit} holds: the [gap||impact ratio] by "{attribute}"[ '
    "({criterion})||] is {gap}.",
    "period.limit_holds_unsure": "The limit of {limit:limit} holds, though these applicants are too few to rule out "
    'a breach: the [gap||impact ratio] by "{attribute}"[ ({criterion})||] is {gap}.',
    "period.limit_breached": "The limit of {limit:limit} is breached, by more than chance explains: the "
    '[gap||impact ratio] by "{attribute}"[ ({criterion})||] is {gap}.',
    "period.limit_breached_unsure": "The limit of {limit:limit} is breached, by no more than chance could explain: "
    'the [gap||impact ratio] by "{attribute}"[ ({criterion})||] is {gap}.',
    "period.limit_not_measurable": 'The limit of {limit:limit} on the [gap||impact ratio] by "{attribute}"[ '
    "({criterion})||] cannot be checked.",
    "period.limit_incomplete": "This period is incomplete, so nothing shows that the limit of {limit:limit} on the "
    '[gap||impact ratio] by "{attribute}"[ ({criterion})||] holds.',
    "period.findings_incomplete": "This period is incomplete, so nothing shows that the thresholds hold.",
    "period.unknown_share": "{share:percent} of the applicants have a value in {columns:quoted} that the study does "
    "not know.",
    "period.blank_share": '{share:percent} of the applicants have nothing in "{column}", where the study left out '
    "{usual:percent}.",
    "period.measure_again": "The gaps cannot take account of those values, and may be far from the truth. Export the "
    "file with the study's values, and measure it again under the same label.",
    "period.unknown_in_group": 'By "{attribute}", {share:percent} of "{group}" have a value in {columns:quoted} that '
    "the study does not know.",
    "period.group_shrank": 'By "{attribute}", "{group}" has {found:applicant|applicants} where the study leads one to '
    'expect {expected:count}, and "{column}" names none of the study\'s groups in {rows:row|rows}.',
    "period.undecided": 'The column "{column}" has no decision in {rows:row|rows}, left out of the figures.',
    "period.findings_holds": "No finding is material.",
    "period.findings_holds_unsure": "No finding is material, though some are inconclusive.",
    "period.findings_breached": "A threshold is breached, by a gap that is unlikely to be chance.",
    "period.findings_not_measurable": "The thresholds cannot all be checked.",
    "period.material": 'By "{attribute}", "{group}" has a material finding: {metric}, {value}.',
    "period.inconclusive": 'By "{attribute}", "{group}" is inconclusive: {metric}, {value} ({low} to {high}).',
    "period.suspect": "Yet its whole interval is beyond the threshold.",
    "period.named": "A gap that was a breach in the previous period is judged alone, with no allowance for the others.",
    "period.blank": 'The column "{column}" is blank in every row, so the gaps that need it are not measured.',
    "period.patchy": 'The column "{column}" is blank for {share:percent} {side}, against {usual:percent} in the study, '
    "so not every gap that needs it is measured. Fill it in, and measure again.",
    "period.of_approved": "of the approved",
    "period.of_denied": "of the denied",
    "period.leak": 'The control "{column}" gives away the decision, as it did not in the study, so approvals have no '
    "gap after controls. Export it alike for approved and denied files, and measure again.",
    "period.lost_segment": 'No applicant is in "{segment}". If you no longer offer it, run the study again without it.',
    "period.unmeasured_stage": "{stage}: the study judged the gaps by {attributes:quoted}, and this period's values "
    "are too few, or too much alike, to measure them.",
    "period.unmeasured": "No gap with a threshold can be measured by {attributes:quoted}.",
    "period.unmeasured_after_controls": "No gap after controls can be measured by {attributes:quoted}.",
    "period.other_policy": "Another policy was measured in {labels:quoted}, so those figures are not comparable.",
    "period.earlier": "This period was measured before the study's policy or groups were changed, and is not "
    "comparable. Measure it again.",
    "period.same_as_study": "This is the study's own file, with the rows that its models learnt from.",
    "period.same_as_earlier": 'This is the same file as in "{label}".',
    "period.without_outcome": 'There is no outcome column "{column}", so only approvals and scores are compared.',
    "period.without_dates": 'There are no dates in "{column}", so loans under {months:month|months} old keep their '
    "outcomes, unlike the study's, and defaults may read too low. Add that column to the file.",
    "period.without_attribute": 'There is no column "{column}", so no gap by it can be measured.',
    "period.without_demographics": 'There is no column "{column}", so no gap by it can be measured. '
    "If it is in a second file, give this period's demographics too.",
    "period.without_filter": 'There is no column "{column}", by which the study chose its rows, so every row is used.',
    "period.without_weight": 'There is no weight column "{column}", so each row counts as one applicant.',
    "period.without_money": 'There is no column "{column}", so revenue is not measured.',
    "period.without_price": 'There is no column "{column}", so prices are not compared.',
    "period.without_test": 'There is no column "{column}", so the test of it is not made.',
    "period.without_units": 'There is no column "{column}", so no officer, branch or dealer is screened.',
    "period.without_segment": 'There is no column "{column}", so no gap is given within segments.',
    "period.without_control": 'There is no column "{column}", so no gap is given after controls.',
    "period.no_revenue": "Revenue is not measured. {problem}",
    "period.no_outcomes": "No outcome is known yet, so only approvals and scores are compared. "
    "Measure this period again, under the same label, once loans have been repaid.",
    "period.other_outcomes": 'The column "{column}" has values that the study takes for neither repaid nor defaulted, '
    "and that count as unknown: {found:listed}.",
    "period.new_values": 'By "{attribute}", no group of the study takes {rows:row|rows}, counted as unknown: '
    "{found:listed}.",
    "period.absent_groups": 'By "{attribute}", nobody in this file is in {groups:quoted}.',
    "period.refused_unseen": "Few or none of the applicants whom the policy refuses have an outcome, as happens once "
    "it is in use. Nobody knows which of them were good, so only approvals and scores are compared.",
    "period.refused_partly_unseen": "The applicants whom the policy refuses have an outcome less often than those whom "
    "it approves, so the shares of good and of bad applicants approved are overstated, and their gaps may be "
    "too small.",
    "period.other_limit": "Another of the study's limits is breached: it asks for {wanted}, and the figure is "
    "{figure}.",
    "period.limit_other_breached": "The limit of {limit:limit} by {attribute} holds.",
    "period.price_unit": 'The prices in "{column}" do not seem to be in the same unit as the study\'s, so they are '
    "not measured.",
    "drift.score": "The score's stability index (PSI) is {psi:ratio}: {shift}.",
    "drift.inputs": "These inputs have moved since the study: {inputs:listed}.",
    "drift.input": '"{column}" (PSI {psi:ratio}, {shift})',
    "drift.none": "No input shows a shift since the study.",
    "drift.absent": "The column is absent or empty in this file.",
    "drift.no_bands": "The results hold no distribution of this score. Run the study again, to its end.",
    "drift.group": 'Within "{group}" ({attribute}) the score has a PSI of {psi:ratio}: {shift}.',
    "pilot.measured": "The pilot: of {loans:loan|loans} with an outcome that today's rule would refuse, "
    "{rate:percent} defaulted, against a range of {low:percent} to {high:percent}. {verdict} Loans under "
    "{window:month|months} old make the rate look better than it is.",
    "pilot.within": "That is within the range.",
    "pilot.below": "That is below the range.",
    "pilot.above": "That is above the range, by more than chance explains: stop the pilot, and run the study again.",
    "pilot.perhaps_above": "That is above the range, though perhaps by chance.",
    "pilot.too_few": "They are too few yet: it needs {wanted:count}.",
    "pilot.no_loans": "The pilot: no loan that today's rule would refuse has an outcome yet. It needs {wanted:count}.",
    "pilot.no_rule": "The pilot's loans cannot be told from the others: the study has your decisions, but no score "
    "and cut-off to say whom today's rule would refuse.",
    "pilot.no_columns": "The pilot's loans cannot be told from the others: today's rule reads {columns:quoted}, "
    "which this file lacks.",
}

_LACKED = (f"without_{each}" for each in ("price", "control", "test", "units", "source"))
WARNINGS = {f"period.{each}": ("unchecked", "warning") for each in (*_LACKED, "price_unit", "blank")}
WARNINGS |= {f"period.{each}": ("export_fault", "warning") for each in ("patchy", "leak", "lost_segment")}
