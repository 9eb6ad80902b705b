"""The English wording of the messages of `audit`, by key."""

WORDING = {
    "method.scenario": "Your what-if",
    "method.scenario.about": "You set its cut-off and the weights of its inputs by hand.",
    "caution.reads_excluded": "It still reads {columns:quoted}, which the study excludes.",
    "what_if.name": "What-if {number}",
    "what_if.change": "{start} {moves:listed}, at a cut-off of {cutoff:exact}.",
    "what_if.cutoff": "{start}, at a cut-off of {cutoff:exact}.",
    "what_if.on_today": "Today's score",
    "what_if.on_card": "The scorecard of {policy}",
    "what_if.without": 'with {points:exact:point|points} for all in place of "{input}"',
    "what_if.offset": 'plus points that offset "{input}"',
    "what_if.weight": 'with what "{input}" loses against its best points counted at {weight:percent}',
    "what_if.lost": 'The what-if "{name}" could not be made. {why}',
    "what_if.needs_repair": "A what-if needs an attribute to look for remedies by, with a gap that can be measured.",
    "what_if.needs_score": "Today's decisions have no score to cut. Select a scorecard among the options.",
    "what_if.card_gone": "This run did not find the scorecard that it started from.",
    "what_if.no_such_input": "The score has no points for {inputs:quoted}.",
    "what_if.nearest": "No cut-off approves {asked:percent}: the nearest approves {rate:percent}.",
    "what_if.optimism": (
        "This card was built on these applicants, which flatters it: its revenue is shown after deducting "
        "{share:percent} of today's."
    ),
    "what_if.held_out": "These figures are of the test rows, so they differ from those under What if.",
    "what_if.no_input": "Leave at least one input on.",
    "controls.constant": 'The control "{column}" has the same value, or none, in every row, and is left out.',
    "controls.id": 'The control "{column}" is an identifier, which no two applicants share, and is left out. If '
    'it is a real factor, give it the role of an input ("allow").',
    "controls.protected": 'The control "{column}" is a protected attribute, which would explain its own gap away, and '
    'is left out. If you may lawfully go by it, list it in "allow".',
    "controls.taken_for_score": 'The control "{column}" is taken for a credit score, by its values.',
    "test.words": 'The test "{test}" is not made: "{column}" holds no numbers. Say which of its values mean yes.',
    "test.constant": 'The test "{test}" is not made: it comes out the same for everyone. Check "{column}", and the '
    "values that mean yes.",
    "test.blank": 'The test "{test}" is not made: "{column}" is blank for all the applicants that it is among.',
    "test.own_control": 'The test "{test}" does without the control {columns:quoted}, which would explain it away.',
    "controls.later": 'The control "{column}" is only known with the decision or after it, and is left out.',
    "controls.mostly_missing": 'The control "{column}" is missing in {share:percent} of the rows, so it can '
    "explain little.",
    "controls.names_protected": 'The control "{column}" is a protected characteristic. It is used, but it may be no '
    "legitimate factor, and it can hide a gap.",
    "controls.proxy": 'The control "{column}" is a close proxy of {attribute}: alone it tells who is in "{group}", '
    "with an AUC of {auc:ratio}. It is used, but it can hide a gap.",
    "controls.of_price_alone": "The price controls keep {columns:quoted}: a loan's terms follow the decision, but may "
    "rightly set its price.",
    "controls.personal": 'The control "{column}" is a name, an address or a probability, which would explain an '
    "estimated group's gap away, and is left out.",
    "controls.not_yet": "The gap after controls has not been measured yet.",
    "controls.not_chosen": "The gap after controls is measured only for the baselines and the policies that are chosen "
    "for a limit.",
    "controls.banded": "Controls with many different numbers were cut into {bands} bands of like size. "
    "Applicants may still differ within a band.",
    "limit.estimated_race": '"{attribute}" is estimated from names and places, with the 2020 US Census. The gaps '
    "assume that, within a group and a place, a name says nothing more of the decision; and that a group's effect is "
    "the same in every place.",
    "limit.estimated_sex": '"{attribute}" is estimated from first names, with the 2020 US Census. The gaps assume '
    "that, among women and among men, a first name says nothing more of the decision.",
    "limit.estimated_probabilities": '"{attribute}" is estimated from the file\'s own probabilities. The gaps assume '
    "that, within a group and a place, these say nothing more of the decision.",
    "limit.no_place": '"{attribute}" is estimated with no place, so its gaps are rougher, and are biased where '
    "decisions go by neighbourhood. Add a tract or a ZIP code.",
    "limit.no_outcome": "The study has no outcome, so EOD, the other error rates and revenue are not measurable. "
    "A gap in approvals does not say whether the groups differ in risk.",
    "limit.approved_alone": "The file has outcomes and no refused applicant, so it may hold approved loans alone. "
    "If so, every figure describes people who were already accepted, and not all who applied.",
    "limit.refused_unseen": "No refused applicant has an outcome, so nobody knows which of them would have repaid. "
    "The TPR, FPR and EOD of your own decisions are not measurable.",
    "limit.learnt_on_approved": "The models and remedies are trained and judged on the loans that were made. "
    "Their error rates and revenue say nothing of the refused applicants whom they would approve.",
    "limit.some_refused_unseen": "Only {seen:count} of {refused:count} refused rows have an outcome. Error rates rest "
    "on the rows that have one, and so overstate how often good applicants are approved.",
    "limit.in_sample": "This study has no split: policies were chosen and judged on the same rows, "
    "which flatters their revenue and their gaps.",
    "limit.absent_from_test": 'No test row is in {groups:quoted} of "{attribute}", so nothing trained is '
    "measured there.",
    "limit.refused_priced": "Price gaps are over approved loans. The price in {rows:refused row|refused "
    "rows} is not used.",
    "limit.approved_unpriced": "Price gaps leave out {rows:approved row|approved rows} with no price.",
    "limit.cutoff_outside": "The cut-off of {cutoff:exact} is outside the scores, which run from {low:exact} to "
    "{high:exact}.",
    "limit.unscored": "The score is missing in {rows:row|rows}. They count in the decisions; any cut-off refuses them.",
    "repair.too_imprecise": 'The limit does not bind "{group}", whose estimated rate is only as precise as that of '
    "{n:declared applicant|declared applicants} among the rows that choose. To bind it, list it in the repair's "
    "groups.",
    "repair.too_small": 'The limit does not bind "{group}", which has {n:applicant|applicants} among the rows that '
    "choose. To bind it, list it in the repair's groups.",
    "repair.impossible": "No remedy was tried, because the gap cannot be measured on the rows that choose. {reason}",
    "repair.needs_refused_outcomes": "The refused applicants have no outcome, so nobody knows which of them were good. "
    "A criterion on approval rates does not need that.",
    "repair.unbound": 'The limit does not bind "{group}", whose rate cannot be measured on the rows that choose. '
    "{reason}",
    "repair.keep_no_input": '"{column}" cannot be kept in the remedies, since the policy that they start from '
    "does not have it as an input. Its role is: {role}.",
    "repair.direction_of_text": '"{column}" holds categories, which have no order, so its points cannot go up or '
    'down with it. Leave it out, or give it as "free".',
    "reason.no_score": 'Nobody in "{group}" has a score.',
    "reason.no_price": 'No approved loan in "{group}" has a price.',
    "reason.base_earns_nothing": "The policy that the remedies start from earns nothing on the same rows.",
    "inputs.leak_allowed": "Allowed in, though giving away the decision or the outcome: {columns:quoted}. "
    "What is recorded after the decision makes a model look better than it is, and can hide a gap.",
    "inputs.pooled": "The models read the values that are on fewer than {fewest:count} rows as one, and that takes in "
    "a tenth or more of the rows of {columns:quoted}. Recode them into larger categories to keep more detail.",
    "inputs.giveaway": '"{column}" alone gives away who is in the group "{group}" of "{attribute}", '
    "so it is kept out of the blind model.",
    "inputs.leak": '"{column}" alone all but gives away the outcome (AUC {auc:ratio}). '
    "If it is recorded after the decision, exclude it: every model that reads it looks better than it is.",
    "parts.cutoff_outside": "The cut-off {cutoff:exact} lies outside the range of the scores. Check its scale.",
    "caution.unpriced": "Of its approvals, {share:percent} are applicants whom you refused and whose outcome nobody "
    "knows. Its revenue and error rates leave them out, and may be far from the truth.",
    "caution.out_of_reach": "Of its approvals, {share:percent} are unlike any loan that you have booked. Nobody knows "
    "what they would earn or lose.",
    "caution.estimated": "Of its approvals, {share:percent} have no known outcome, and count at their estimated risk.",
    "caution.withdrawn": "On the applicants held out, {harm}.",
    "caution.levels_down": 'It closes the gap mainly by refusing more of "{group}", whose approvals fall from '
    "{before:percent} to {after:percent}.",
    "caution.ruinous": "It gives up {lost:percent} of the revenue: a looser limit may be the better choice.",
    "caution.elders": "Those newly refused include applicants of {age} and over, whose age Regulation B does not let "
    "count against them.",
    "caution.widens": 'It [widens the gap||lowers the impact ratio] by "{attribute}" from {before:bare_gap} to '
    "{after:gap}[ ({gap})||].",
    "caution.costed": "Of its approvals, {share:percent} have no known outcome. An earlier release put its revenue "
    "at {estimated:money} per applicant, and at {stressed:money} with twice the odds of default. Run the study "
    "again before relying on that, or on its bad rate.",
    "caution.bad_rate": "It raises the bad rate from {before:percent} to {after:percent}.",
    "caution.against_risk": "Its points go against the risk in {inputs:listed}.",
    "caution.loses_money": "It loses money: a looser limit may be the better choice.",
    "caution.other_limit": "On {rows} it is beyond another limit, which asks for {wanted}: the figure is {figure}.",
    "task.preparing": "Sorting applicants into groups",
    "task.measuring": "Measuring the gaps",
    "apply.guarded_in_study": "Of the rows that the policies are compared on, {share:percent} have no data, or a "
    "blank that the models never learnt. They are decided as a saved policy would decide them, with no favour. Any "
    "remedy was tuned without that guard, and may miss its limit.",
    "card.reversal": '"{column}" ({riskier} scores better than {safer})',
    "own.reads_result": '{file}: the model reads "{column}", which is the study\'s outcome or decision.',
    "own.reads_protected": "Your own model reads {columns:quoted}, which the study counts as protected. A remedy "
    "that keeps such an input is only a benchmark.",
    "own.reads_leaks": "Your own model reads {columns:quoted}, which seems to be known only after the decision or"
    " the outcome.",
    "own.agreement": "Your model alone gives {share:percent} of your decisions: all but {rows:count}. Today's figures "
    "are of the decisions. A remedy has no overrides, so some of its change comes from ending them.",
    "own.not_overrides": "This seems not to be the model that decided, or not the only rule: its gap between groups is "
    "at least {shift:points} points from that of your decisions, and the inputs foretell where they differ. {rows}",
    "points.no_missing_bin": 'Your points table has no bin "missing" for "{column}", which is blank in '
    "{rows:row|rows}. Those get its least favourable points.",
    "points.never_seen": 'Your points table lists {found:quoted} for "{column}", which no row has. If that is a '
    "misspelling, those rows are getting another bin's points.",
    "rows.all": "all rows",
    "rows.test": "the test rows",
}
WARNINGS = {
    "what_if.lost": ("what_if", "warning"),
    "limit": (None, "limitation"),
    "own.agreement": ("agreement", "limitation"),
    "controls.taken_for_score": ("taken_for_score", "note"),
    **dict.fromkeys(("test.words", "test.constant", "test.blank"), ("test_not_made", "limitation")),
    "caution": (None, "caution"),
    "caution.bad_rate": ("bad_rate", "caution"),
    "caution.widens": ("other_gap", "caution"),
    "caution.against_risk": ("against_risk", "caution"),
    "caution.ruinous": ("ruinous", "caution"),
    "caution.loses_money": ("ruinous", "caution"),
    "repair.impossible": ("no_repair", "warning"),
}
