"""The committee report."""

WORDING = {
    "report.no_results": "There are no results to export. Run the study first.",
    "report.untitled": "Disparities in credit decisions",
    "report.subtitle": "For decision, {date}. Written with FairDesk {version}.",
    "report.outdated": "The settings have changed since this run. This report describes the run, whose study file is "
    "in the annex.",
    "report.page": "Page {page} of {pages}",
    "report.numbered": "{number}. {title}",
    "report.term": "{term}: {about}",
    "report.list": "{items:quoted}",
    "report.by": "By {attribute}",
    # The first page
    "report.comment": "The officer's comment",
    "report.comment_on": "The officer's comment on {policy}",
    "report.policy": "{title} ({name})",
    "report.more_comment": 'The whole comment is under "{section}".',
    "report.no_options": "This run did not get as far as choosing among the options.",
    "report.met_on_tune": "meets the limit on the tune rows only",
    "report.above_here": "{standing}; above the limit here",
    "report.chosen_gone": "The policy that was chosen, {policy}, is not among this run's. No other has been chosen.",
    # Scope and method
    "report.scope": "Scope and method",
    "report.outcome": 'A good applicant is one who repaid: the column "{column}" holds {good:quoted}.',
    "report.own_decision": 'The lender\'s own decision is in the column "{column}". Approvals are {approved:quoted}.',
    "report.own_score": 'The lender\'s own score is in the column "{column}".',
    "report.own_cutoff": "The score's rule is to {rule}.",
    "report.own_price": 'The price of each loan is in the column "{column}".',
    "report.controls": "Gaps are also given among applicants who are alike in {controls:quoted}.",
    "report.trained": "The models are gradient-boosted trees (LightGBM), trained for this study. The blind model is "
    "trained without the protected inputs.",
    "report.weighted": 'Each row counts as the number of applicants in the column "{column}".',
    "report.segmented": 'Gaps are also measured within each value of the column "{column}".',
    "report.groups": "Groups",
    "report.reference": "Reference",
    "report.thresholds": "Thresholds and findings",
    "report.meaning": "Meaning",
    "report.statistics": "Intervals are at 95%: Wilson's for a rate, and Newcombe's method (MOVER) for a difference or "
    "a ratio of rates. The p-values are corrected for the number of groups of each attribute, by Holm's method. "
    "A threshold applies in either direction.",
    "report.sources": 'Sources of the profile "{profile}"',
    "report.split": "The split",
    "report.split.random": "The rows were split at random, in strata, with the seed {seed}.",
    "report.split.column": 'The column "{column}" says which rows are to fit, to tune and to test.',
    "report.split.date": 'The rows were split in the order of "{column}": the latest are the test rows.',
    "report.split.customer": 'The rows were split at random by "{column}", so that no customer is in two parts.',
    "report.parts": "Models learn from {fit:fit row|fit rows}. Every choice is made on {tune:tune row|tune rows}. "
    "Nothing is fitted or chosen with the {test:test row|test rows}.",
    "report.money": "Money",
    "report.gain_and_loss": "An approved loan earns {gain} if it is repaid, and loses {loss} if it is not. A refusal "
    "earns nothing.",
    "report.exactly": "{value:exact}",
    "report.in_column": 'the value in the column "{value}"',
    "report.amount": 'Both are multiplied by the column "{column}".',
    "report.currency": "Amounts are in {currency}.",
    "report.repair": "The search for a remedy",
    "report.criterion": "The gap is the widest among {groups:quoted}, by {attribute}. "
    "The criterion is {criterion}, whose "
    'aim is this: "{about}"',
    "report.limits": "The widest gap allowed: {limits:listed}, each in turn. The remedies start from: {base}.",
    "report.confidence": "Each limit is tightened so as to hold on new applicants with a chance of "
    "{confidence:percent}.",
    "report.training_allowed": "A recommendation decides nothing at random, and does not read the attribute to "
    "decide. It may have used the attribute in training.",
    "report.training_barred": "A recommendation decides nothing at random, and uses the attribute neither in "
    "training nor to decide.",
    # The evidence
    "report.data": "Data and reconciliation",
    "report.data_lead": "From the rows of {file} to the rows used:",
    "report.columns": "The columns, and what was done with each",
    "report.disparities": "Disparities",
    "report.reading_gaps": "A gap is the reference minus the group, so a positive gap is against the group. Figures in "
    'brackets are 95% intervals. "To settle" is about how many applicants the group would need to settle an '
    "inconclusive finding, if the reference grew alike.",
    "report.no_p_value": "A measure that has no p-value is judged by its interval.",
    "report.absent": "Where a figure is absent: {reasons}",
    "report.unexplained": "not explained",
    "report.offsetting": "The inputs pull in opposite directions by more than the whole gap, so their parts are given "
    "in the plot's units, and not as shares.",
    "report.no_gap_to_share": "The gap is within chance, so the parts are given in the plot's units, and not as "
    "shares.",
    "report.too_few_to_share": "There are too few applicants to tell the gap from chance, so no share is given.",
    "report.rates": "Each group's rates",
    "report.gaps": 'Gaps compared with "{reference}"',
    "report.segments": 'Within each value of "{column}", compared with "{reference}"',
    "report.to_settle": "To settle",
    "report.causes": "Causes",
    "report.causes_lead": "These figures say where a gap comes from in the data. They do not say why the groups "
    "differ, or whether an input's use is justified.",
    "report.sampled": "They come from a held-out sample of the applicants, so a whole gap differs by chance from its "
    "figure "
    'under "{section}".',
    "report.drivers": 'What carries the gap between "{group}" and "{reference}" ({policy})',
    "report.proxies": "The inputs that tell most about a group, each with the group that it tells best",
    "report.overrides": "Decisions that go against the cut-off",
    "report.first_lines": 'These are the first {shown} of {lines:count}. The result table "{sheet}" has them all.',
    "report.performance": "Performance by group",
    "report.performance_lead": "How well the score tells those who repay from those who default, within each group "
    "({policy}, {rows}). A group with few repaid or few defaulted loans is in the tables, but is not named as best "
    "or worst.",
    # The alternatives
    "report.alternatives": "The alternatives tried",
    "report.why_this": "Why this one",
    "report.why": "On the tune rows, the limit of {limit:points} points is met by {meeting:count} of the "
    "{tried:policy|policies} tried.",
    "report.meets": "On the tune rows its gap is {gap:points} points, and it meets the limit of {limit:points} points.",
    "report.meets_none": "On the tune rows its gap is {gap:points} points, and it meets none of the study's limits.",
    "report.no_swaps": "Who is newly approved and newly refused was not measured for this policy.",
    "report.workings": "How it decides",
    "report.cautions": "Its use of the attribute, and cautions",
    "report.remaining": "The gaps under this policy, on {rows}",
    "report.rates_after": "Each group's rates under this policy",
    "report.swaps": "Who is newly approved and newly refused, by {attribute} (against: {against})",
    "report.revenue_change": "The change in revenue per applicant is {value:money} (95% interval {low:money} to "
    "{high:money}; against: {against}).",
    "report.each_best": "Each method's best policy for each limit",
    "report.each_best_lead": "Each is the method's most profitable policy within the limit on the tune rows. Its "
    "figures here are on {rows}.",
    "report.baselines": "Baselines",
    "report.method": "{method} ({policies:count})",
    "report.measured_on": "Measured on",
    # Later periods
    "report.periods": "Later periods",
    "report.period": "Period",
    "report.latest": "Latest period, {period}: {verdict}",
    "report.earlier": "{n::Earlier period|Earlier periods} {periods:listed}: {status}.",
    "report.more_periods": "{n:other|others}",
    "report.status": "Status",
    "report.score_psi": "Score's PSI",
    "report.over_time": 'The gaps over time, by {attribute}, compared with "{reference}"',
    "report.by_chance": "{status}, perhaps by chance",
    # The close
    "report.limitations": "Limitations",
    "report.sign.role": "Role",
    "report.sign.name": "Name",
    "report.sign.date": "Date",
    "report.sign.signature": "Signature",
    "report.sign.author": "Prepared by",
    "report.sign.reviewer": "Reviewed by",
    "report.sign.chair": "For the committee",
    "report.annex": "Reproducing this study",
    "report.annex_lead": "Save the study file below in the folder of the data, and run it. Files are named without "
    "their folders.",
    "report.digest": "SHA-256 of {file}",
    "report.versions": "The versions that wrote this report",
    "report.study_file": "The study file",
    "report.last_breach": "In {period}: {verdict}",
    "report.with_blanks": "{column} ({rows:count} empty)",
    "report.names": "{names:listed}",
    "report.column_names": "Columns",
}
