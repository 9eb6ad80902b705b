"""Scorecards, the lender's own model, limits together, and the recommendation."""

WORDING = {
    "constraint.gap": 'a gap by "{attribute}" within {limit:points} points',
    "constraint.approvals": "at least {rate:percent} approved",
    "constraint.bad_rate": "a bad rate of at most {rate:percent}",
    "own.score_and_model": '"existing.model" stands in place of "existing.score". Give one of them.',
    "repair.keep_no_input": '"{column}" cannot be kept in the remedies, since the policy that they start from '
    "does not have it as an input. Its role is: {role}.",
    "change.score.own_model": "the probability of repayment that your own model's score stands for",
    "change.dearer_defaults": "Break-even on {score}, with a default made dearer to hold the bad rate down.",
    "method.scorecard": "Scorecard",
    "method.scorecard.about": "One page of points, learnt so that the limits hold. The attribute is used in "
    "training, and is not needed to decide.",
    "method.scorecard.setting": "Limit",
    "method.scorecard_search": "Search for a scorecard",
    "method.scorecard_search.about": "Fits ordinary scorecards on fewer inputs and coarser bins, and moves the "
    "common cut-off. The attribute only ranks them: no card learns from it or "
    "reads it.",
    "method.scorecard_search.setting": "Trial number",
    "title.cutoff": "Same score, cut-off {cutoff}",
    "title.what_if": "Your score alone, cut-off {cutoff}",
    "title.flip": "Some decisions overturned at random, for a gap of {setting:points} points",
    "title.group_cutoffs": "A cut-off for each group, for a gap of {setting:points} points",
    "title.blind_tilt": "Model adjusted by estimated group, for a gap of {setting:points} points",
    "title.scorecard": "Scorecard of {inputs:input|inputs}, for a gap of {setting:points} points",
    "title.scorecard_search": "Ordinary scorecard of {inputs:input|inputs}, cut-off {cutoff}",
    "title.blind_search": "Another model of {inputs:input|inputs}, cut-off {cutoff}",
    "title.cost_sweep": "Model that weighs a bad loan {setting:number:time|times}",
    "title.fairness_sweep": "Model that weighs the worse-off group {setting:number} times",
    "task.scorecards": "Learning a scorecard for each limit",
    "task.searching_scorecards": "Trying scorecards on fewer inputs and bins",
    "change.card_as_it_is": "Your own points table, with no point moved.",
    "change.card_ordinary": "The ordinary scorecard, which needed no change for this limit.",
    "change.card_moved": "Your own points table, with {points:number:point|points} moved in {bins:bin|bins}.",
    "change.card_learnt": "The ordinary scorecard, with its points moved to meet the limit.",
    "change.card": "All the inputs and bins",
    "change.card_dropped": "Without {dropped:quoted}",
    "change.card_coarser": "With fewer bins for {coarser:quoted}",
    "change.card_dropped_coarser": "Without {dropped:quoted}, and with fewer bins for {coarser:quoted}",
    "change.cutoff_at": "cut-off {cutoff:exact}",
    "rule.card": "Add the base points and each input's points. For every applicant: {rule}.",
    "card.base": "Base points",
    "card.free_keeps": "A card that need not be monotone would keep {free:percent} of the revenue on the tune "
    "rows, against {monotone:percent}.",
    "card.free_meets": "No monotone card was found within the limit. One that need not be monotone would keep "
    "{free:percent} of the revenue on the tune rows.",
    "card.reversal": '"{column}" ({riskier} scores better than {safer})',
    "bin.missing": "missing",
    "bin.other": "other",
    "bin.range": "any number",
    "bin.range_to": "up to {high:exact}",
    "bin.range_from": "over {low:exact}",
    "bin.range_from_to": "over {low:exact} to {high:exact}",
    "as.rise": "+{value:exact}",
    "heading.bin": "Bin",
    "heading.points": "Points",
    "heading.points_before": "Before",
    "heading.points_before.about": "The points in your own table, or else in the same method's card with no limit.",
    "heading.moved": "Moved",
    "heading.bin_share": "Share of applicants",
    "heading.bin_bad_rate": "Their bad rate",
    "heading.bin_bad_rate.about": "Among the bin's loans in the fit rows.",
    "heading.bad_rate": "Bad rate",
    "heading.bad_rate.about": "The share of the approved loans that defaulted, among those with a known outcome.",
    "reason.no_approvals": "No approved loan has a known outcome.",
    "reason.no_gini": "A Gini needs a score, and both good and bad loans.",
    "reason.empty_bin": "No loan with an outcome is in this bin.",
    "reason.kept_unsure": "The rows are too few to say what share of the revenue is kept.",
    "report.scorecard": "The scorecard",
    "report.search_log": "Notes on the search",
    "report.limit_note": "{method}, at {limit:points} points. {note}",
    "report.proposed": "The proposal is the recommendation for a limit of {limit:points} points: {policy}.",
    "report.own_model": "The lender's own score comes from its model, in the file {file}.",
    "search.gain": "The search tried {tried:model|models}. As many again could be expected to gain about "
    "{gain:percent} of the revenue on the tune rows.",
    "search.unknown_gain": "The search tried {tried:model|models}. Too few of them met the limit with a profit to "
    "say what more searching could gain.",
    "why.alone": "No other permitted method met the limit.",
    "why.earns_most": "Of the policies that may be recommended, it earned the most when the choice was made.",
    "why.simplest": "It is the simplest remedy that earned as much as the best ({method}) when the choice was "
    "made, to within a standard error.",
    "verdict.ruinous": "No remedy was found among the permitted methods: on the applicants used for choosing, the "
    "best keeps only about {kept:percent} of the revenue.",
    "verdict.too_small": "The file is too small to rank remedies: the best earns {revenue:money} per applicant, "
    "give or take {margin:money}.",
    "verdict.no_better": "No remedy is clearly better than no change.",
    "verdict.conflict": "These limits conflict, since no remedy that was tried meets them together: {limits:listed}.",
    "verdict.out_of_reach": "No remedy that was tried has {limits:listed}, even without the other limits.",
    "verdict.nearest": "The nearest that was reached is this: {nearest}.",
    "verdict.nearest_with": "With {held:listed}, the nearest that was reached is this: {nearest}.",
    "kept.share": "keeps {value:percent} of the revenue",
    "kept.ranged": "keeps {value:percent} of the revenue (95% interval {low:percent} to {high:percent})",
    "kept.all": "keeps all the revenue",
    "kept.all_ranged": "keeps all the revenue, to within chance (a change of {low:percent} to {high:percent})",
    "kept.more": "earns between {low:percent} and {high:percent} more revenue",
    "kept.absent": "earns {revenue:money} per applicant",
    "kept.unsure": "earns {revenue:money} per applicant (the rows are too few to say what share of the revenue "
    "that keeps)",
    "headline.figures": "On {rows} it {kept}, with {gap}.",
    "headline.credit": "Approvals go from {before:percent} to {after:percent}, and the bad rate from "
    "{bad:percent} to {now:percent}.",
    "headline.other_attributes": "The other gaps: {changes:listed}.",
    "effect.gap": "by {attribute} from {before:points} to {after:points} points ({gap})",
    "effect.unmeasured": "by {attribute} not measurable",
    "caution.costed": "Of its approvals, {share:percent} have no known outcome. With those at the model's "
    "estimate it earns {estimated:money} per applicant, and at twice the odds of default "
    "{stressed:money}. It is judged on the worse. Its bad rate leaves them out.",
    "caution.bad_rate": "It raises the bad rate from {before:percent} to {after:percent}.",
    "caution.against_risk_in": "In {columns:quoted}, a riskier bin gets more points than a safer one.",
    "caution.against_risk": "Its points go against the risk in {inputs:listed}.",
    "apply.unseen_in_card": 'The column "{column}" has rare or unseen categories in {rows:row|rows}, which get the'
    ' points of the bin "other": {found:listed}.',
    "apply.fewest_points": 'The column "{column}" has no usable value in {rows:row|rows}, and the scorecard never'
    " learnt such a blank. It gets the input's least favourable points.",
    "own.pickle": "This is a Python pickle, which can run any code when it is opened, so FairDesk never opens "
    "one. Ask for the model as LightGBM text or XGBoost JSON (from save_model), or as a points "
    "table.",
    "own.binary": "This is one of XGBoost's binary formats. Ask for the model to be saved under a name that ends "
    "in .json.",
    "own.other_json": "This JSON is not a model saved by XGBoost's save_model. A LightGBM model must be its text file.",
    "own.damaged": "The model is damaged or cut short. Ask for it to be saved again.",
    "own.multiclass": "This is a multiclass model, of {classes:class|classes}. FairDesk needs one that gives a "
    "single probability, of default or of repayment.",
    "own.objective": 'The model\'s objective is "{objective}", so its output is not a probability. FairDesk reads '
    "{known:quoted}. Put its scores in a column instead.",
    "own.unsupported": 'FairDesk reads only plain boosted trees, and this model is "{kind}". Put its scores in a '
    "column instead.",
    "own.unnamed": 'The model was trained without column names: its inputs are called "{example}" and so on. Ask '
    "for it to be saved with the names of the file's columns.",
    "own.unnamed_categories": "The model has categories, and its file does not say reliably which code is which. "
    "Put its scores in a column instead.",
    "own.absent_inputs": "The model reads {count:column|columns} that {data} lacks: {columns:quoted}.",
    "own.twin_categories": 'The model tells apart two spellings of "{value}" in "{column}", which FairDesk reads '
    "as one category. Put its scores in a column instead.",
    "own.needs_numbers": 'The column "{column}" holds values such as "{example}", which are not what the model '
    "reads there. Recode it as it was for the model.",
    "own.reads_result": '{file}: the model reads "{column}", which is the study\'s outcome or decision.',
    "own.cutoff_range": "A tree model's score is a probability from 0 to 1, so the cut-off cannot be {cutoff:exact}.",
    "own.reads_protected": "Your own model reads {columns:quoted}, which the study counts as protected. A remedy "
    "that keeps such an input is only a benchmark.",
    "own.reads_leaks": "Your own model reads {columns:quoted}, which seems to be known only after the decision or"
    " the outcome.",
    "points.no_columns": "This is not a LightGBM or XGBoost model, and as a points table it lacks the columns "
    "{columns:quoted}. A points table has the columns input, bin, low, high, values and "
    "points.",
    "points.several": "The table holds several scorecards: {policies:quoted}. Keep the lines of one.",
    "points.empty": "The points table has no input.",
    "points.no_points": 'The bin "{bin}" of "{column}" lacks its input or its points.',
    "points.not_numbers": 'The column "{column}" of the points table holds "{example}", which is not a number.',
    "points.twice": 'The bins of "{column}" overlap: "{value}" is there twice.',
    "points.overlap": 'The bins "{first}" and "{second}" of "{column}" overlap. A bin takes what is over its low,'
    " up to and including its high.",
    "points.gap": 'The bins of "{column}" leave a gap from {low:exact} to {high:exact}. A bin takes what is over '
    "its low, so each low must be the high of the bin before.",
    "points.empty_range": 'The bin "{bin}" of "{column}" takes nothing: its low, {low:exact}, is not below its '
    "high, {high:exact}.",
    "points.word_in_numbers": '"{column}" has ranges of numbers, so it cannot also list the word "{value}". '
    'Recode the word to a number, or leave it to the bin "missing".',
    "points.uncovered": 'The bins of "{column}" leave a gap: none takes {found:listed}. Add a bin, or one named '
    '"other".',
    "points.no_missing_bin": 'Your points table has no bin "missing" for "{column}", which is blank in '
    "{rows:row|rows}. Those get its least favourable points.",
    "caution.loses_money": "It loses money: a looser limit may be the better choice.",
    "caution.other_limit": "On {rows} it is beyond another limit, which asks for {wanted}: the figure is {figure}.",
    "points.never_seen": 'Your points table lists {found:quoted} for "{column}", which no row has. If that is a '
    "misspelling, those rows are getting another bin's points.",
    "repair.direction_of_text": '"{column}" holds categories, which have no order, so its points cannot go up or '
    'down with it. Leave it out, or give it as "free".',
    "bin.labelled": "{label} ({range})",
    "card.points_moved": "{points:exact} ({moved})",
    "card.bin_points": "{bin}: {points}",
    "card.next": "{first}  ·  {second}",
    "card.bins_and_points": "Each bin, and its points",
    "card.moves_note": "A figure in brackets is the move from your own table, or else from the same method's card "
    'with no limit. The result table "scorecards" adds each bin\'s share and bad rate.',
}
