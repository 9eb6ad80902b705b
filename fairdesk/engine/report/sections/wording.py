"""The English wording of the messages of `sections`, by key."""

WORDING = {
    "report.tried": '{tried:policy was|policies were} tried: {methods:listed}. The result table "candidates" has '
    "each, with what was changed.",
    "report.list": "{items:quoted}",
    "report.by": "By {attribute}",
    # The first page
    "report.outcome": 'A good applicant is one who repaid: the column "{column}" holds {good:quoted}.',
    "report.own_decision": 'The lender\'s own decision is in the column "{column}". Approvals are {approved:quoted}.',
    "report.own_score": 'The lender\'s own score is in the column "{column}".',
    "report.own_cutoff": "The score's rule is to {rule}.",
    "report.own_price": 'The price of each loan is in the column "{column}".',
    "report.controls": "Gaps are also given after allowing for {controls:quoted}.",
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
    "report.split.column": 'The column "{column}" says which rows are for training, validation and testing.',
    "report.split.date": 'The rows were split in the order of "{column}": the latest are the test rows.',
    "report.split.customer": 'The rows were split at random by "{column}", so that no customer is in two parts.',
    "report.parts": "Models learn from {fit:training row|training rows}. Policies are chosen on those and on the "
    "{tune:validation row|validation rows}, with scores from models that did not learn from the row; the sweeps, and "
    "trees on a large file, use the latter alone. Nothing is fitted or chosen with the {test:test row|test rows}, "
    "which can only withdraw a recommendation.",
    "report.money": "Money",
    "report.gain_and_loss": "An approved loan earns {gain} if it is repaid, and loses {loss} if it is not. A refusal "
    "earns nothing.",
    "report.in_column": 'the value in the column "{value}"',
    "report.amount": 'Both are multiplied by the column "{column}".',
    "report.currency": "Amounts are in {currency}.",
    "report.repair": "The search for a remedy",
    "report.criterion": "The [gap is the widest||ratio is the lowest] among {groups:quoted}, by {attribute}. The "
    'criterion is {criterion}, whose aim is this: "{about}"',
    "report.limits": "[The widest gap allowed||The limits]: {limits:listed}, each in turn. The remedies start from: "
    "{base}.",
    "report.confidence": "Each limit is tightened so as to hold on new applicants with a chance of "
    "{confidence:percent}.",
    "report.training_allowed": "A recommendation decides nothing at random, and does not read the attribute to "
    "decide. It may have used the attribute in training.",
    "report.training_barred": "A recommendation decides nothing at random, and uses the attribute neither in "
    "training nor to decide.",
    # The evidence
    "report.data_lead": "From the rows of {file} to the rows used:",
    "report.columns": "The columns, and what was done with each",
    "report.reading_gaps": "A gap is the reference minus the group, so a positive gap is against the group. Figures in "
    'brackets are 95% intervals. "To settle" is about how many applicants the group would need to settle an '
    "inconclusive finding, if the reference grew alike.",
    "report.no_p_value": "A measure that has no p-value is judged by its interval.",
    "report.rates": "Each group's rates",
    "report.gaps": 'Gaps compared with "{reference}"',
    "report.segments": 'Within each value of "{column}", compared with "{reference}"',
    "report.minor_lines": 'The result table "disparities" has {n:more line|more lines}, with no material finding, on '
    "groups that are unknown, not judged, or of under {fewest} applicants.",
    "report.to_settle": "To settle",
    "report.why_this": "Why this one",
    "report.why": "On the rows that choose, the limit of {limit:limit} is met by {meeting:count} of the "
    "{tried:policy|policies} tried.",
    "report.meets": "On the rows that choose its [gap||impact ratio] is {gap:gap}, and it meets the limit of "
    "{limit:limit}.",
    "report.meets_none": "On the rows that choose its [gap||impact ratio] is {gap:gap}, and it meets none of the "
    "study's limits.",
    "report.no_swaps": "Who is newly approved and newly refused was not measured for this policy.",
    "report.workings": "How it decides",
    "report.cautions": "Its use of the attribute, and cautions",
    "report.remaining": "The gaps under this policy, on {rows}",
    "report.rates_after": "Each group's rates under this policy",
    "report.swaps": "Who is newly approved and newly refused, by {attribute} (against: {against})",
    "report.revenue_change": "The change in revenue per applicant is {value:money} ({range} {low:money} to "
    "{high:money}; against: {against}).",
    "report.each_best": "Each method's best policy for each limit",
    "report.each_best_lead": "Each is the method's most profitable policy within the limit on the rows that "
    "choose. Its figures here are on {rows}.",
    "report.baselines": "Baselines",
    "report.method": "{method} ({policies:count})",
    "report.measured_on": "Measured on",
    # Later periods
    "report.period": "Period",
    "report.latest": "Latest period, {period}: {verdict}",
    "report.earlier": "{n::Earlier period|Earlier periods} {periods:listed}: {status}.",
    "report.more_periods": "{n:other|others}",
    "report.status": "Status",
    "report.score_psi": "Score's PSI",
    "report.over_time": 'The gaps over time, by {attribute}, compared with "{reference}"',
    "report.by_chance": "{status}, perhaps by chance",
    # The close
    "report.annex_lead": "Save the study file below in the folder of the data, and run it. Files are named without "
    "their folders.",
    "report.digest": "SHA-256 of {file}",
    "report.versions": "The versions that wrote this report",
    "report.study_file": "The study file",
    "report.last_breach": "In {period}: {verdict}",
    "report.with_blanks": "{column} ({rows:count} empty)",
    "report.names": "{names:listed}",
    "report.column_names": "Columns",
    "report.scorecard": "The scorecard",
    "report.search_log": "Notes on the search",
    "report.limit_note": "{method}, at {limit:limit}. {note}",
    "report.own_model": "The lender's own score comes from its model, in the file {file}.",
    "report.own_withdrawn": "A file whose decision is one of {values:quoted} is withdrawn, and is neither approved "
    "nor refused.",
    "estimates.intervals": "For estimated groups, intervals and tests rest on the sandwich formula instead, or on "
    "the group's effective size where that gives a wider one.",
    "heading.used": "Read by the policy",
    "drift.the_score": "the score",
    "drift.score_in": 'The score, in "{group}" ({attribute})',
    "period.marked_incomplete": "{label} (incomplete)",
    "status.holds": "holds",
    "status.unsure": "no breach shown, but inconclusive",
    "status.breached": "breached",
    "status.incomplete": "incomplete",
    "status.not_measurable": "not measurable",
    "shift.stable": "stable",
    "shift.moderate": "a moderate shift",
    "shift.large": "a large shift",
    "shift.inconclusive": "too few applicants to tell a shift from chance",
    "card.moves_note": "A figure in brackets is the move from your own table, or else from the same method's card "
    'with no limit. The result table "scorecards" adds each bin\'s share and bad rate.',
    "ai_act.lead": "Regulation (EU) 2024/1689 counts the scoring of natural persons' credit as high-risk (annex "
    "III, 5(b)). This table points to evidence. It is no assessment of conformity.",
    "ai_act.part": "Part of the Act",
    "ai_act.evidence": "Evidence in this report",
    "ai_act.lacking": "The lender must still supply",
    "ai_act.sections": "{sections:quoted}",
    "ai_act.none": "None in this study",
    "ai_act.risk": "Article 9: risk management",
    "ai_act.risk.lacking": "A process for the system's whole life, the other risks, and its judgement of those "
    "that remain",
    "ai_act.examine": "Article 10(2)(f): examination for biases",
    "ai_act.examine.lacking": "The data's origin and representativeness, and the legal basis for any special "
    "category of data",
    "ai_act.mitigate": "Article 10(2)(g): measures against biases",
    "ai_act.mitigate.lacking": "The decision to adopt a measure, and proof that it is in use",
    "ai_act.instructions": "Article 13: transparency",
    "ai_act.instructions.lacking": "The instructions for use: purpose, human oversight, maintenance and logs",
    "ai_act.accuracy": "Article 15: accuracy and robustness",
    "ai_act.accuracy.lacking": "Tests of robustness, the handling of feedback loops, and cybersecurity",
    "ai_act.monitoring": "Article 72: post-market monitoring",
    "ai_act.monitoring.lacking": "The monitoring plan, and what is done after a breach",
    "ai_act.documentation": "Annex IV: technical documentation",
    "ai_act.documentation.lacking": "The description of the system, its changes, the standards applied and the "
    "declaration of conformity",
    "validation.absent": "This policy was not validated. Only a remedy that is its method's best for one of the "
    "study's limits is, if it does not read the attribute and the study has test rows.",
    "report.officers_choice": "The officer's choice: {policy}",
}
