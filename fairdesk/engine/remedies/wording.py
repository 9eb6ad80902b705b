"""The English wording of the messages of `remedies`, by key."""

WORDING = {
    "method.drop_input": "Today's score without an input",
    "method.drop_input.about": "Keeps your own card or score, takes out one input or two, and sets the cut-off again. "
    "The attribute only picks the input.",
    "method.drop_input.setting": "Trial number",
    "title.drop_input": "Today's score without {dropped:quoted}, cut-off {cutoff}",
    "title.levelled": "Today's score with {points:exact} points for all in place of {dropped:quoted}, cut-off {cutoff}",
    "title.corrected": "Today's score plus points that offset {dropped:quoted}, cut-off {cutoff}",
    "method.needs_own_score": "{method} was not run: it needs your own scorecard, or a column of your scores.",
    "method.poor_imitation": "{method} was not run: the inputs account for only {fit:percent} of your score's "
    "variance.",
    "method.nothing_to_drop": "{method} was not run: no input that may be dropped widens the gap.",
    "method.reads_excluded": "{method} was not run: your own model reads a column that the study excludes.",
    "change.own_without": "Your own card without {inputs:quoted}",
    "change.own_corrected": "Your own score, corrected for the part of {inputs:quoted} in a card that imitates it "
    "and accounts for {fit:percent} of its variance",
    "change.card_lighter": "With less weight on {lighter:quoted}",
    "change.card_dropped_lighter": "Without {dropped:quoted}, and with less weight on {lighter:quoted}",
    "risk.estimated": "Refused applicants have no outcome, so their risk is estimated from the booked loans, at "
    "{low:number} to {high:number} times the estimated odds of default. Of them, {share:percent} are too unlike any "
    "booked loan for an estimate, and no recommendation relies on approving those.",
    "risk.judgement": "The file does not explain your decisions, so your underwriters are taken to know more than it "
    "holds, and the refused to be riskier than they look.",
    "risk.no_ranking": "Your score does not clearly rank the booked loans by risk, so it says nothing of applicants "
    "who score worse than those.",
    "risk.few_defaults": "The booked loans hold {defaults:default|defaults}. The risk of a refused applicant cannot "
    "be estimated from fewer than {fewest}. No recommendation relies on approving them.",
    "harm.unmeasured": "its gap cannot be measured",
    "harm.fewer": 'it approves "{group}" less often, at {after:percent} for {before:percent}',
    "harm.may_be_fewer": 'it may approve "{group}" less often than now',
    "harm.ratio": "it lowers the impact ratio from {before:ratio} to {after:ratio}",
    "harm.wider": "it widens the gap",
    "harm.no_narrower": "it narrows the gap by no more than chance would",
    "harm.other": 'it opens a material gap by "{attribute}" ({gap})',
    "harm.out_of_reach": "{share:percent} of its approvals are unlike any loan that you have booked",
    "harm.costs": "it earns less than today's policy, though it was to cost nothing",
    "harm.limit": "it breaks its limit",
    "verdict.harmful": "The best remedy that meets it is not recommended, because {harm}.",
    "verdict.withdrawn": "A recommendation was withdrawn, because on the applicants held out {harm}. No other is put "
    "in its place.",
    "verdict.too_tight": "With {confidence:percent} confidence these rows cannot vouch for [a limit of "
    "||]{limit:limit}[ or less||], so it was sought with no margin, and nothing is recommended at it.",
    "verdict.other_too_tight": "With {confidence:percent} confidence these rows cannot vouch for one of the other "
    "limits, so all were sought with no margin, and nothing is recommended at them.",
    "method.blind_tilt": "Blind tilt",
    "method.blind_tilt.about": "Approves where the expected profit, plus an adjustment that closes the gap, is "
    "positive. The adjustment estimates group membership from the inputs, so the attribute is used in training and is "
    "not needed to decide.",
    "method.blind_tilt.setting": "Limit",
    "method.blind_search": "Search for an alternative model",
    "method.blind_search.about": "Retrains without the inputs that drive the gap and with other settings, and moves "
    "the common cut-off. The attribute only guides and ranks the trials: no model learns from it or reads it.",
    "method.blind_search.setting": "Trial number",
    "method.existing": "Your own policy",
    "method.existing.about": "The decision, or the score and cut-off, that is in the file.",
    "method.full": "Full model",
    "method.full.about": "A model trained on every input, the protected ones included.",
    "method.blind": "Blind model",
    "method.blind.about": "A model trained without the protected inputs.",
    "method.what_if": "What if",
    "method.what_if.about": "What your own score alone would decide at this cut-off. It is in no export.",
    "method.cutoff": "One cut-off",
    "method.cutoff.about": "Keeps the score, and moves the one cut-off that applies to everyone.",
    "method.cutoff.setting": "Cut-off",
    "method.cost_sweep": "Cost sweep",
    "method.cost_sweep.about": "Trains a model for each cost of approving a bad loan (Hureaux's first sweep).",
    "method.cost_sweep.setting": "Cost of approving a bad loan",
    "method.fairness_sweep": "Fairness sweep",
    "method.fairness_sweep.about": "Trains models for which refusing a good applicant is dearer in the worse-off group "
    "(Hureaux's second sweep).",
    "method.fairness_sweep.setting": "Weight on the worse-off group",
    "method.flip": "Overturn at random",
    "method.flip.about": "Overturns a share of the decisions in each group, at random. It needs the attribute to "
    "decide.",
    "method.flip.setting": "Limit",
    "method.group_cutoffs": "Cut-off per group",
    "method.group_cutoffs.about": "Gives each group its own cut-off: the most that the score can earn within a limit. "
    "It needs the attribute to decide.",
    "method.group_cutoffs.setting": "Limit",
    "method.needs_inputs": "{method} was not run: the file has no input to train a model on.",
    "method.needs_score": "{method} was not run: it needs a score, and your own policy gives only a decision.",
    "method.needs_refused_outcomes": "{method} was not run: it needs the outcomes of refused applicants.",
    "method.nothing_to_weigh": "The fairness sweep was not run: at a cost of {cost} its gap cannot be measured.",
    "method.scorecard": "Scorecard",
    "method.scorecard.about": "One page of points, learnt so that the limits hold. The attribute is used in "
    "training, and is not needed to decide.",
    "method.scorecard.setting": "Limit",
    "method.scorecard_search": "Search for a scorecard",
    "method.scorecard_search.about": "Fits ordinary scorecards on fewer inputs and coarser bins, and moves the common "
    "cut-off. The attribute only ranks them: no card learns from it or reads it.",
    "method.scorecard_search.setting": "Trial number",
    "task.memberships": "Estimating the groups from the inputs",
    "task.tilting": "Finding the tilt for each limit",
    "task.searching": "Trying alternative models",
    "change.tilted": 'Break-even on {score}, adjusted by each applicant\'s estimated group of "{attribute}".',
    "change.shifted": "Break-even on {score}, adjusted by the same sum for every applicant.",
    "change.untilted": "Break-even on {score}, with no adjustment.",
    "change.score.base": "the base model's score",
    "change.score.averaged": "the mean of the base model and a second model of the same inputs",
    "change.score.calibrated": 'the probability of repayment that "{column}" stands for',
    "change.score.learnt": "a model of the existing decision and the inputs",
    "change.trial": "{model}; {cutoff}.",
    "change.same_inputs": "All the inputs, usual settings",
    "change.dropped": "Without {inputs:quoted}",
    "change.resettled": "All the inputs, {settings}",
    "change.dropped_resettled": "Without {inputs:quoted}, {settings}",
    "change.settings.stumps": "with no interaction between inputs",
    "change.settings.small": "with smaller trees",
    "change.settings.sampled": "with a random half of the inputs for each tree",
    "change.settings.random": "with splits drawn at random",
    "change.cutoff_kept": "the study's own cut-off",
    "change.cutoff_moved": "common cut-off moved to {cutoff:exact}",
    "change.weighted": 'At a cost of {cost}, weighted towards "{worse}" and away from "{better}".',
    "change.score.own_model": "the probability of repayment that your own model's score stands for",
    "change.dearer_defaults": "Break-even on {score}, with a default made dearer to hold the bad rate down.",
    "change.card_dropped": "Without {dropped:quoted}",
    "change.card_coarser": "With fewer bins for {coarser:quoted}",
    "change.card_dropped_coarser": "Without {dropped:quoted}, and with fewer bins for {coarser:quoted}",
    "verdict.met_already": "{policy} is within this limit as it stands, on the applicants kept for choosing.",
    "verdict.only_unpriced": "The policies that meet it approve applicants whom you refused, and nobody knows what "
    "those loans would earn or lose.",
    "verdict.no_policies": "None of the chosen methods could be run.",
    "verdict.no_gap": "The gap cannot be measured on the rows that choose. {reason}",
    "verdict.unmet": "No remedy that was tried meets this limit.",
    "verdict.earns_nothing": "The remedies that meet this limit earn nothing.",
    "verdict.usable_earn_nothing": "The remedies that meet this limit and may be used earn nothing.",
    "verdict.only_training": "The best that meets it used the attribute in training, which this study does not allow.",
    "verdict.only_decision": "Only remedies that need the attribute to decide meet it with a profit.",
    "verdict.smallest_reached": "The [smallest||tightest] limit that is met with a profit is {limit:limit}.",
    "verdict.smallest_vouched": "The [smallest||tightest] limit that these rows can vouch for, with "
    "{confidence:percent} confidence, is {limit:limit}.",
    "verdict.thin": 'The rate of "{group}" rests on {rows:applicant|applicants} of those kept for choosing, and a '
    "recommendation needs {least}. Use more rows, or wider groups.",
    "verdict.ruinous": "No remedy was found among the permitted methods: on the applicants used for choosing, the "
    "best keeps only about {kept:percent} of the revenue.",
    "verdict.too_small": "The file is too small to rank remedies: the best earns {revenue:money} per applicant, "
    "give or take {margin:money}.",
    "verdict.no_better": "No remedy is clearly better than no change.",
    "verdict.conflict": "These limits conflict, since no remedy that was tried meets them together: {limits:listed}.",
    "verdict.out_of_reach": "No remedy that was tried has {limits:listed}, even without the other limits.",
    "verdict.nearest": "The nearest that was reached is this: {nearest}.",
    "verdict.nearest_with": "With {held:listed}, the nearest that was reached is this: {nearest}.",
    "blind.one_outcome": "{method} was not run: the training rows do not hold both good and bad loans to learn from. "
    "Give the training rows a larger share of the split.",
    "tilt.refuses_everyone": "Blind tilt was not run: at this gain and loss no applicant in the groups is expected to "
    "earn anything, so there are no approval rates to compare.",
    "tilt.unmet": "Blind tilt found no rule within [a limit of ||]{limit:limit} on the rows that choose. The closest "
    "meets [a limit of ||]{closest:limit}. It draws no lots, so it cannot close every gap exactly.",
    "tilt.cannot_vouch": "The rows that choose cannot vouch for [a limit of ||]{limit:limit} under blind tilt at the "
    "confidence asked for. The [smallest||tightest] that they vouch for, with a rule that it found, is "
    "{closest:limit}. More rows would reduce it.",
    "tilt.no_gap": "The blind tilt is not run, since the gap that it would start from cannot be measured. {reason}",
    "title.without": "Model without {dropped:quoted}, cut-off {cutoff}",
    "title.break_even": "at break-even",
    "title.cutoff": "Same score, cut-off {cutoff}",
    "title.what_if": "Your score alone, cut-off {cutoff}",
    "title.flip": "Some decisions overturned at random, for [a gap of ||]{setting:limit}",
    "title.group_cutoffs": "A cut-off for each group, for [a gap of ||]{setting:limit}",
    "title.blind_tilt": "Model adjusted by estimated group, for [a gap of ||]{setting:limit}",
    "title.scorecard": "Scorecard of {inputs:input|inputs}, for [a gap of ||]{setting:limit}",
    "title.scorecard_search": "Ordinary scorecard of {inputs:input|inputs}, cut-off {cutoff}",
    "title.blind_search": "Another model of {inputs:input|inputs}, cut-off {cutoff}",
    "title.cost_sweep": "Model that weighs a bad loan {setting:number:time|times}",
    "title.fairness_sweep": "Model that weighs the worse-off group {setting:number} times",
    "repair.estimated": "{method} needs each applicant's group to decide, and an estimated group is only a "
    "probability. It is not run.",
    "repair.unknown_group": '"{method}" was not tried: it decides by group, and "unknown" is not one. Take "unknown" '
    "out of the repair's groups.",
    "constraint.gap": 'a gap by "{attribute}" within {limit:points} points',
    "constraint.approvals": "at least {rate:percent} approved",
    "constraint.bad_rate": "a bad rate of at most {rate:percent}",
    "search.gain": "The search tried {tried:model|models}. As many again could be expected to gain about "
    "{gain:percent} of the revenue on the rows that choose.",
    "search.unknown_gain": "The search tried {tried:model|models}. Too few of them met the limit with a profit to "
    "say what more searching could gain.",
    "why.alone": "No other permitted method met the limit.",
    "why.earns_most": "Of the policies that may be recommended, it earned the most when the choice was made.",
    "why.simplest": "It is the simplest remedy that earned as much as the best ({method}) when the choice was "
    "made, to within a standard error.",
    "constraint.ratio": 'an impact ratio by "{attribute}" of at least {ratio:ratio}',
}
WARNINGS = {
    "risk": (None, "limitation"),
    "change.own_without": ("own_without", "note"),
    "change.own_corrected": ("own_without", "note"),
    "verdict.too_small": ("needs_rows", "warning"),
    "verdict.no_better": ("needs_rows", "warning"),
    "change.dropped": ("dropped_inputs", "note"),
}
