"""Saved policies, projects and decisions."""

WORDING = {
    "archive.not_policy": "{file} is not a saved policy. If it is a project, open it and save one of its policies.",
    "archive.not_project": "{file} is not a project. If it is a saved policy, apply it to a data file instead.",
    "archive.newer": "{file} was saved by a newer FairDesk ({version}). Update FairDesk to open it.",
    "archive.changed": '{file} was edited or damaged after it was saved: its part "{part}" no longer matches its '
    "checksum. Use an untouched copy.",
    "archive.damaged_policy": "{file} is damaged, or is not a FairDesk policy. Copy it again, or save the policy "
    "again from its project.",
    "archive.damaged_project": "{file} is damaged, or is not a FairDesk project. Open another copy of it.",
    "saved.recorded": "This is a decision recorded in your file, not a rule, so it cannot decide new applicants.",
    "saved.no_such_policy": 'The results have no policy "{policy}". Choose one from the table of candidates.',
    "saved.draws_lots": "It draws lots, so two applicants who are alike may get different decisions.",
    "recipe.absent": "{file} lacks {count:column|columns} that the policy reads: {columns:listed}. "
    "Export the file again with the columns of the study, under the same names.",
    "recipe.column": '"{column}"',
    "recipe.age": '"{column}" (or the dates "{born}" and "{then}" that it comes from)',
    "recipe.settled": "{problem} Such settings come from the study, so it is simplest to correct this file: write "
    "numbers like 1234.5 and dates like 2024-01-31.",
    "task.deciding": "Deciding",
    "task.explaining_refusals": "Finding the reasons for each refusal",
    "apply.done": "{policy} approves {approved:count} of the {rows:row|rows} in {file} ({share:percent}).",
    "apply.no_id": 'There is no id column "{column}", so only their order ties the decisions to the applicants.',
    "apply.passed_over": "No decision is given for {rows:row|rows} ({step}).",
    "apply.out_of_line": "With no id, and with rows that have no decision, the lines of the decisions may not match "
    "those of the file. Add an id column before you set them side by side.",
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
    "apply.imputed": 'The column "{column}" has no usable value in {rows:row|rows}, and the study had few or no blanks '
    "there. The value is imputed, as the study asks, which may favour the applicant.",
    "apply.incomplete": "There is no data to decide on in {rows:row|rows}. An incomplete application is not approved.",
    "apply.guarded_in_study": "Of the rows that the policies are compared on, {share:percent} have no data, or a "
    "blank that the models never learnt. They are decided as a saved policy would decide them, with no favour. Any "
    "remedy was tuned without that guard, and may miss its limit.",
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
    "apply.in_study": "In the study: {note}",
    "apply.all_empty": 'The column "{column}" is empty in every row. Check the export.',
    "apply.out_of_scope": 'The study left out applicants like those in {rows:row|rows}, by the column "{column}". '
    "They are decided all the same, and the study's figures do not hold for them.",
    "apply.by_lot": "A lot settled {rows:decision|decisions}.",
    "apply.shared_lots": "Of those, {rows:count} share their lot with another row, which has the same id or, with no "
    "id, the same cells. Give each applicant an id of their own, and name that column in the study.",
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
}
