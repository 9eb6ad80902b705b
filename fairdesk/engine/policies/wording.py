"""The English wording of the messages of `policies`, by key."""

WORDING = {
    "reach.floor": "To stay near the loans that you have booked, today's score (from {columns:quoted}) must also pass: "
    "{rule}.",
    "reach.bound": "You have booked next to no loan where {conditions:listed}, so those are refused.",
    "reach.condition": '"{column}" is {bins:listed}',
    "rule.corrects": "It corrects your score, so it still reads {columns:quoted}, in order to give back those points.",
    "task.tuning": "Searching for the models' settings",
    "task.connecting": "Connecting to the cluster",
    "task.baselines": "Training the baseline models",
    "task.deciding": "Deciding",
    "task.explaining_refusals": "Finding the reasons for each refusal",
    "change.tuned": "The best of {trials:count} sets of LightGBM's settings on the validation rows: {settings:listed}.",
    "change.tuned_usual": "The usual settings were the best of {trials:count} sets on the validation rows.",
    "change.not_tuned": "The settings were not searched, because an in-sample study has no rows to judge them on.",
    "deploy.by_group": "It decides by the protected attribute, so it is only a benchmark. Choose a scorecard, or "
    "one cut-off on a model.",
    "deploy.tilt": "It combines several models with each loan's money. Choose a scorecard, or one cut-off on a model.",
    "deploy.per_loan": "Its cut-off differs with each loan's gain and loss. Choose a scorecard, or one cut-off on"
    " a model.",
    "privacy.held": "This was made by an earlier FairDesk, and holds values of {columns:quoted} that could identify "
    "applicants. So may the reports, policies and files for IT that come from it. To be rid of them, run the "
    "study again, save the project and its policies anew, deploy again, and delete the earlier copies.",
    "cluster.not_installed": "This copy of FairDesk cannot use a cluster. "
    'Install it from its source folder with: pip install ".[cluster]"',
    "cluster.address": '"{address}" is not the address of a cluster. Write it as tcp://HOST:PORT.',
    "cluster.silent": "No cluster answers at {address}. "
    "Check the address and that its scheduler is running, or run without a cluster.",
    "cluster.no_workers": "The cluster at {address} has no workers. Start some, or run without a cluster.",
    "cluster.versions": "The cluster at {address} must have {package} {version}, as this machine has, or its results "
    "could differ. Install that version on its scheduler and every worker, or run without a cluster.",
    "cluster.lost": "The cluster at {address} stopped before the work was done. "
    "Check its scheduler and its workers' memory, or run without a cluster.",
    "use.estimates_groups": "It estimates group membership from the inputs.",
    "use.randomised": "It decides partly at random: the figures are expected values.",
    "flips.refuse": 'Refuse {share:percent} of the approvals in "{group}".',
    "flips.approve": 'Approve {share:percent} of the refusals in "{group}".',
    "flips.none": 'Leave "{group}" as it is.',
    "lots.cutoff": '"{group}": {rule:listed}.',
    "lots.drawn": "{rule} for {share:percent}, by lot",
    "rule.at_or_above": "approve at a score of {cutoff:exact} or above",
    "rule.below": "approve at a score below {cutoff:exact}",
    "rule.everyone": "approve everyone",
    "rule.no_one": "refuse everyone",
    "rule.one_cutoff": "For every applicant: {rule}.",
    "rule.chance": "Approves where the chance of repayment is above {cutoff:percent}.",
    "rule.break_even": "Approves where the loan's expected profit is positive.",
    "rule.margin": "Approves where the model's margin is above 0.",
    "rule.card": "Add the base points and each input's points. For every applicant: {rule}.",
    "inputs.none": "No column is left for a model to learn from, once the protected ones are set aside. "
    "Add inputs, or audit your own decision instead.",
    "read.no_notation": "How the study read {columns:quoted} was not saved, so the rows of this file settled it. Run "
    "the study again and save its policy, so that each row is read alike in any file.",
    "read.words_among_numbers": 'The column "{column}" is read as numbers, and has {count:cell|cells} with no number, '
    'such as {examples:quoted}. Recode them, list them as missing, or set the column\'s type to "text".',
    "archive.not_policy": "{file} is not a saved policy. If it is a project, open it and save one of its policies.",
    "archive.not_project": "{file} is not a project. If it is a saved policy, apply it to a data file instead.",
    "archive.newer": "{file} was saved by a newer FairDesk ({version}). Update FairDesk to open it.",
    "archive.changed": '{file} was edited or damaged after it was saved: its part "{part}" no longer matches its '
    "checksum. Use an untouched copy.",
    "archive.damaged_policy": "{file} is damaged, or is not a FairDesk policy. Copy it again, or save the policy "
    "again from its project.",
    "archive.damaged_project": "{file} is damaged, or is not a FairDesk project. Open another copy of it.",
    "recipe.absent": "{file} lacks {count:column|columns} that the policy reads: {columns:listed}. "
    "Export the file again with the columns of the study, under the same names.",
    "recipe.column": '"{column}"',
    "recipe.age": '"{column}" (or the dates "{born}" and "{then}" that it comes from)',
    "recipe.settled": "{problem} Such settings come from the study, so it is simplest to correct this file: write "
    "numbers like 1234.5 and dates like 2024-01-31.",
    "apply.no_id": 'There is no id column "{column}", so only their order ties the decisions to the applicants.',
    "apply.unseen": 'The column "{column}" has rare or unseen categories in {rows:row|rows}, which are treated as '
    "missing: {found:listed}.",
    "apply.not_numbers": 'The column "{column}" has no number in {rows:filled cell|filled cells}, taken as missing: '
    "{found:listed}.",
    "apply.unknown_group": 'The group by "{attribute}" is missing or unknown in {rows:row|rows}, where the base '
    "decision stands.",
    "apply.no_decision": 'The column "{column}" has no decision in {rows:row|rows}, which is taken as a refusal.',
    "apply.other_decisions": 'The column "{column}" has decisions that the study never had: {found:listed}. Any that '
    "it does not list as an approval is taken as a refusal.",
    "apply.no_score": 'The column "{column}" has no score in {rows:row|rows}, and no score passes a cut-off.',
    "apply.typical_sum": 'The column "{column}" has no sum in {rows:row|rows}, where the median of the study, '
    "{typical}, is used.",
    "apply.other_units": 'The median of "{column}" is {median} here, and was {typical} in the study. '
    "Check its units before you use these decisions.",
    "apply.unusual_median": 'The median of "{column}" is {median} here, and its usual values in the study were from '
    "{low} to {high}. Check its units, such as thousands or a month for a year, before you use these decisions.",
    "apply.least_favourable": 'The column "{column}" has no usable value in {rows:row|rows}, and the study had too few '
    "blanks there for the model to learn from. The least favourable usual value is scored instead.",
    "apply.blank_in_reach": 'The column "{column}" has no usable value in {rows:row|rows}, and next to no booked loan '
    "had a blank there. The policy reads it to stay near those loans, and takes the blank as it is.",
    "apply.imputed": 'The column "{column}" has no usable value in {rows:row|rows}, and the study had few or no blanks '
    "there. The value is imputed, as the study asks, which may favour the applicant.",
    "apply.incomplete": "There is no data to decide on in {rows:row|rows}. An incomplete application is not approved.",
    "apply.review": "Review {rows:row|rows}, in which the policy lacked data or had to guess.",
    "apply.unguarded_blanks": 'The column "{column}" has no usable value in {rows:row|rows}. The model may never have '
    "learnt such a blank, which can then favour the applicant.",
    "apply.unguarded_empty": "There is no data to decide on in {rows:row|rows}, decided all the same.",
    "apply.unguarded_median": 'The median of "{column}" is {median} here, and the model learnt from values from {low} '
    "to {high}. Check its units.",
    "apply.unguarded_score": 'The scores in "{column}" hardly tell these applicants apart. Check their units.',
    "apply.save_again": "This policy comes from an earlier FairDesk, and decides as it did then, with no guard against "
    "blanks or other units. It should be saved again from a new run of its study: saving it from the old project is "
    "not enough.",
    "apply.tilted": "The adjustment between groups turns {refused:approval|approvals} into refusals, and "
    "{approved:refusal|refusals} into approvals.",
    "apply.all_empty": 'The column "{column}" is empty in every row. Check the export.',
    "apply.out_of_scope": 'The study left out applicants like those in {rows:row|rows}, by the column "{column}". '
    "They are decided all the same, and the study's figures do not hold for them.",
    "apply.by_lot": "A lot settled {rows:decision|decisions}.",
    "apply.shared_lots": "Of those, {rows:count} share their lot with another row, which has the same id or, with no "
    "id, the same cells. Give each applicant an id of their own, and name that column in the study.",
    "apply.unseen_in_card": 'The column "{column}" has rare or unseen categories in {rows:row|rows}, which get the'
    ' points of the bin "other": {found:listed}.',
    "apply.fewest_points": 'The column "{column}" has no usable value in {rows:row|rows}, and the scorecard never'
    " learnt such a blank. It gets the input's least favourable points.",
    "refusal.incomplete": "incomplete application",
    "refusal.no_value": 'No usable value in the column "{column}"',
    "refusal.recorded": 'Not approved in the column "{column}"',
    "refusal.no_score": 'No score in the column "{column}"',
    "refusal.cutoff": "The score is below the cut-off, though no input counts against it",
    "refusal.margin": "The loan is not expected to pay, though no input counts against it",
    "refusal.flip": 'Every approval in the group "{group}" ({attribute}) is overturned',
    "refusal.flip_by_lot": 'Approval overturned by lot in the group "{group}" ({attribute})',
    "refusal.group_cutoffs": 'The score fails the cut-off set for the group "{group}" ({attribute})',
    "refusal.group_cutoffs_by_lot": 'The score fails a cut-off drawn by lot for the group "{group}" ({attribute})',
    "bin.missing": "missing",
    "bin.other": "other",
    "bin.range": "any number",
    "bin.range_to": "up to {high:exact}",
    "bin.range_from": "over {low:exact}",
    "bin.range_from_to": "over {low:exact} to {high:exact}",
    "bin.range_under": "under {high:exact}",
    "bin.range_at": "{low:exact} or more",
    "bin.range_at_to": "{low:exact} to {high:exact}",
    "bin.range_at_under": "{low:exact} to under {high:exact}",
    "bin.range_from_under": "over {low:exact} to under {high:exact}",
    "own.pickle": "This is a Python pickle, which can run any code when it is opened, so FairDesk never opens one. Ask "
    "for the model as LightGBM text or XGBoost JSON (from save_model), or as a points table.",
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
    "own.ask_column": '{lacks} Which column is its "{name}"?',
    "own.twin_categories": 'The model tells apart two spellings of "{value}" in "{column}", which FairDesk reads '
    "as one category. Put its scores in a column instead.",
    "own.needs_numbers": 'The column "{column}" holds values such as "{example}", which are not what the model '
    "reads there. Recode it as it was for the model.",
    "own.question": "{question} If the loan file has your own scores, name that column, which settles it. Or answer "
    'it yourself. The answers to "{key}" are: {options:quoted}.',
    "own.no_such_answer": 'The answer "{answer}" to "{key}" does not fit. It can be {options:quoted}.',
    "own.settled": "{question} From your files, FairDesk takes the answer to be: {answer}.",
    "own.ask_trees": "The model has {trees:tree|trees}, and did best with the first {best:count}. Which does "
    "your system use?",
    "own.ask_missing": "Which number does your system give the model for a blank? The model's file does not say.",
    "own.ask_categories": "Which columns were categories when the model was trained? Its file does not name them.",
    "own.ask_units": "These inputs lie outside the model's own splits: {inputs:listed}. Are they in the units that it "
    "was made for? If not, correct the loan file.",
    "own.outside_splits": '"{column}" (its median is {median}, and the splits are from {low} to {high})',
    "own.ask_direction": "Does the model give the chance of repayment, so that a higher score is better, or that of "
    "default? No decision or outcome in the loan file settles it. Say which scores are better.",
    "own.other_direction": "Your decisions go the other way: you approved those whom this setting calls worse. Say "
    "again which scores are better.",
    "own.found_higher": "Your decisions or outcomes show that a higher score of your model is better.",
    "own.found_lower": "Your decisions or outcomes show that a lower score of your model is better.",
    "own.other_scores": "The model does not give your own scores in {rows:count} of {of:row|rows}. For example: "
    "{lines:listed}. {advice}",
    "own.score_row": "row {row:count} (yours {yours:exact}, the model's {ours:exact})",
    "own.percent_row": "row {row:count} (yours {yours:exact}%, the model's {ours:exact}%)",
    "own.check_version": "Check that it is the version that scored these applicants, that its inputs are as it read "
    "them, and that the column holds its own output.",
    "own.check_units": "Check the units of {inputs:listed}.",
    "own.few_slips": "Your model gives your own scores in all but {rows:row|rows}, where the model's score is used.",
    "own.other_decisions": "The model does not give your decisions in {rows:count} of {of:row|rows}. For example: "
    "{lines:listed}. Check the model's version, its cut-off and its inputs. If it is right, name the column of your "
    "own scores, which proves it.",
    "own.approved_row": "row {row:count} (approved, at a score of {ours:exact})",
    "own.refused_row": "row {row:count} (refused, at a score of {ours:exact})",
    "own.cutoff_range": "A tree model's score is a probability from 0 to 1, so the cut-off cannot be {cutoff:exact}.",
    "own.answer.best": "the trees up to the best",
    "own.answer.all": "all the trees",
    "own.answer.none": "no number",
    "own.answer.blank": "the blanks",
    "own.answer.lower": "the lower bin",
    "own.answer.upper": "the upper bin",
    "own.answer.nearest": "the nearest bin",
    "own.answer.right": "the units are right",
    "own.answer.printed": "take the edges as printed",
    "points.ask_card": "The file holds several scorecards. Which one do you use?",
    "points.ask_base": "No line of the table has base points, though the card may have some. How many are added?",
    "points.ask_special": 'Which values of "{column}" does the bin "{bin}" take? The table does not say.',
    "points.ask_edge": 'Two bins of "{column}" share the edge {edge:exact}. Which takes a value on an edge?',
    "points.ask_between": 'The bins of "{column}" leave a gap from {low:exact} to {high:exact}, and some rows lie '
    "in it. Which bin takes those?",
    "points.rounded_edges": "The edges of {columns:quoted} are printed to two decimals, and {rows:row|rows} "
    "{rows::is|are} within that rounding of one. If the true edges have more, export them with more (show_digits).",
    "points.no_columns": "This is not a LightGBM or XGBoost model, and as a points table it lacks the columns "
    "{columns:quoted}. Head its columns input, bin and points.",
    "points.two_columns": "The table has several columns for one thing: {columns:quoted}. Keep one, with the inputs "
    "one below another.",
    "points.unreadable": 'The bin "{bin}" of "{column}" is not a range that FairDesk can read; a spreadsheet may have '
    "made a date of it. Write it like [660, 700), 660 - 699 or >= 700.",
    "points.none_found": 'The bins of "{column}" list values such as {listed:quoted}, and no row has any of them: '
    'it has {found:listed}. List what each bin takes in a column "values".',
    "points.empty": "The points table has no input.",
    "points.no_points": 'The bin "{bin}" of "{column}" lacks its input or its points.',
    "points.not_numbers": 'The column "{column}" of the points table holds "{example}", which is not a number.',
    "points.twice": 'The bins of "{column}" overlap: "{value}" is there twice.',
    "points.overlap": 'The bins "{first}" and "{second}" of "{column}" overlap. Correct one of their edges.',
    "points.gap": 'The bins of "{column}" leave a gap from {low:exact} to {high:exact}. Add a bin, or correct an edge.',
    "points.empty_range": 'The bin "{bin}" of "{column}" takes nothing: its low, {low:exact}, is not below its '
    "high, {high:exact}.",
    "points.word_in_numbers": '"{column}" has ranges of numbers, so it cannot also list the word "{value}". '
    'Recode the word to a number, or leave it to the bin "missing".',
    "points.uncovered": 'The bins of "{column}" leave a gap: none takes {found:listed}. Add a bin, or one named '
    '"other".',
}
WARNINGS = {
    "privacy.held": ("private_values", "limitation"),
    "apply.other_units": ("other_units", "warning"),
    "use.randomised": ("randomised", "warning"),
    "use.training.about": ("attribute_use", "warning"),
    "use.decision.about": ("attribute_use", "warning"),
}
