"""Building the portfolio: applicants, groups and model inputs."""

WORDING = {
    "values.one": "{value}: {rows:row|rows}",
    "values.more": "{count:other value|other values}",
    "values.range": "{count:value|values}, from {low:exact} to {high:exact}",
    "values.none": "only empty cells",
    "values.absent": 'No row of the column "{column}" holds {given:quoted}. It has {found:listed}. Choose among those.',
    "column.empty": 'The column "{column}" is empty. Choose another.',
    "column.negative": 'The column "{column}" must hold sums of 0 or more, but has others in {rows:row|rows}, '
    "such as {example:exact}. Correct them, or mark them as missing.",
    "column.not_numbers": 'The column "{column}" must hold numbers, but has {found:listed}. '
    "Choose another column, or set its type to number.",
    "weight.missing": 'The weight column "{column}" is empty in {rows:row|rows}. Give every row a weight.',
    "money.missing": "The gain, loss or amount is missing in {rows:row|rows}. "
    "They count in every rate, but in no revenue.",
    "outcome.one_class": 'The outcome column "{column}" shows no default ({found:listed}). '
    "It must hold both repaid and defaulted loans: check the column, the value that means repaid, and any filter.",
    "outcome.which_others": 'The outcome column "{column}" has several values ({found:listed}), and '
    "{given:quoted} means "
    'repaid. Say which of the others mean defaulted ("bad"); the rest will count as unknown.',
    "outcome.unknown": "The outcome is unknown in {rows:row|rows}. They count in approval rates, but in no error rate.",
    "existing.which_others": 'The decision column "{column}" has several values ({found:listed}), and {given:quoted} '
    'means approved. Say which of the others mean "refused"; the rest will be left out, and counted.',
    "keep.nothing": 'The filter on "{column}" keeps no row. The column has {found:listed}. Change the filter.',
    "rows.none_left": "No row is left after this step: {step}. Check that setting.",
    "segment.too_many": 'The column "{column}" has too many values to be a segment. Choose one with at most 100.',
    "controls.banded": "Controls with many different numbers were cut into {bands} bands of like size. "
    "Applicants may still differ within a band.",
    "groups.empty": 'Nobody is in the group "{group}" of "{name}". The column "{column}" has {found:listed}. '
    "Change or remove the group.",
    "groups.id": 'The column "{column}" is an identifier, with a different value in nearly every row. '
    "Choose a column such as age or sex as the attribute.",
    "groups.near_twin": 'In the column "{column}", "{value}" ({rows:row|rows}) is spelt almost like "{usual}" '
    "({usual_rows:row|rows}), and is counted apart. If they are the same, merge them: list both in one of the "
    "attribute's groups or, in the window, give them the same group under Names.",
    "groups.not_known": 'Some values of the column "{column}" mean "not known" ({found:listed}), and count as '
    "unknown. To keep one as a group, list it in the groups of an attribute.",
    "groups.rule_on_text": 'The rule "{rule}" is for numbers, and the column "{column}" does not hold numbers. '
    'List its values instead, as in ["{rule}"].',
    "groups.single": 'The attribute "{name}" has fewer than two groups, so there is nothing to compare. '
    "Check its column, its groups and any filter.",
    "groups.strays": 'Some values of "{name}" are in no group ({found:listed}). The group "unknown" takes their '
    "{rows:row|rows}.",
    "groups.too_many": 'The column "{column}" has {count:count} different values, and an attribute can '
    "have {most} groups. "
    "Cut it into bands, or list the values of each group.",
    "groups.too_many_crossed": 'The attribute "{name}" would have {count:count} groups, and {most:count} is the most. '
    "Cross fewer attributes, or give them fewer groups.",
    "groups.all_unknown": '"{group}" is not a group of "{name}", which is empty or not known in every row. '
    "Check the export, or choose another column.",
    "groups.unknown": '"{group}" is not a group of "{name}". Its groups are {known:quoted}.',
    "inputs.named_protected": 'Kept out of the blind model, as protected by name under the profile "{profile}": '
    "{columns:quoted}. Allow any that is not about the person.",
    "inputs.attribute_allowed": "Allowed into the blind model though protected: {columns:quoted}. "
    "Every policy built on it uses the attribute to decide.",
    "inputs.giveaway": '"{column}" alone gives away who is in the group "{group}" of "{attribute}", '
    "so it is kept out of the blind model.",
    "inputs.leak": '"{column}" alone all but gives away the outcome (AUC {auc:ratio}). '
    "If it is recorded after the decision, exclude it: every model that reads it looks better than it is.",
    "inputs.id_like": "Kept out of every model, as a row number or identifier: {columns:quoted}.",
    "inputs.date": "Kept out of every model, as a date: {columns:quoted}.",
    "inputs.none": "No column is left for a model to learn from, once the protected ones are set aside. "
    "Add inputs, or audit your own decision instead.",
    "split.not_dates": 'The column "{column}" must hold dates to split by, but has {found:listed}. '
    "Set its type to date.",
    "split.too_few": "The {part} rows hold {good:count} repaid and {bad:count} defaulted loans, which is too few. "
    "Use a larger file, another split, or no split.",
    "split.values": 'The split column "{column}" must hold fit, tune or test, but has something else in '
    "{rows:row|rows} "
    "({found:listed}). Correct those rows.",
    "step.filtered": 'left out by the filter on "{column}"',
    "step.no_date": "left out: no date to split by",
    "step.no_score": "left out: no score",
    "step.no_weight": "left out: a weight of 0",
    "rows.blank": 'Left out of every figure, with no usable value in the column "{column}": {rows:row|rows}.',
    "step.undecided": "left out: neither approved nor refused",
    "step.used": "rows used",
    "limit.no_outcome": "The study has no outcome, so EOD, the other error rates and revenue are not measurable. "
    "A gap in approvals does not say whether the groups differ in risk.",
    "limit.approved_alone": "The file has outcomes and no refused applicant, so it may hold approved loans alone. "
    "If so, every figure describes people who were already accepted, and not all who applied.",
    "limit.refused_unseen": "No refused applicant has an outcome, so nobody knows which of them would have repaid. "
    "The TPR, FPR and EOD of your own decisions are not measurable.",
    "limit.learnt_on_approved": "The models and remedies are trained and judged on the loans that were made. "
    "Their error rates and revenue say nothing of the refused applicants whom they would approve.",
    "limit.some_refused_unseen": "Only {seen:count} of {refused:count} refused rows have an outcome. "
    "Error rates rest on "
    "the rows that have one, and so overstate how often good applicants are approved.",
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
    "task.preparing": "Sorting applicants into groups",
    "task.baselines": "Training the baseline models",
    "task.measuring": "Measuring the gaps",
    "task.proxies": "Looking for proxies",
    "task.drivers": "Tracing the gaps to their inputs",
    "task.exporting": "Writing the results",
}
