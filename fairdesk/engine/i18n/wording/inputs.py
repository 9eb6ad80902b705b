"""Wording about the columns and rows that are kept out of a model, or look wrong."""

_WAY_BACK = (
    'If a column is known when the applicant applies, give it the role "input", or list it under "allow" in the '
    "study file."
)

WORDING: dict[str, str] = {
    "inputs.after_outcome": "Kept out of the models, the causes and the controls, as giving away the outcome: "
    "{columns:quoted}. Values that only defaulted loans have, or only repaid ones, were probably recorded later. "
    + _WAY_BACK,
    "inputs.after_decision": "Kept out of the models, the causes and the controls, as giving away the decision: "
    "{columns:quoted}. Values that only approved applicants have, or only refused ones, were probably recorded later. "
    + _WAY_BACK,
    "inputs.leak_allowed": "Allowed in, though giving away the decision or the outcome: {columns:quoted}. "
    "What is recorded after the decision makes a model look better than it is, and can hide a gap.",
    "role.after_outcome": "gives away the outcome",
    "role.after_outcome.about": 'It seems to be recorded after the loan is made. Give it the role "input" to use it.',
    "role.after_decision": "gives away the decision",
    "role.after_decision.about": 'It seems to be recorded after the decision. Give it the role "input" to use it.',
    "inputs.identifying": "Kept out of every model and of the saved results, since their values could identify an "
    'applicant: {columns:quoted}. If one is an ordinary category, give it the role "input", or list it under "allow" '
    "in the study file.",
    "inputs.pooled": "The models read the values that are on fewer than {fewest:count} rows as one, and that takes in "
    "a tenth or more of the rows of {columns:quoted}. Recode them into larger categories to keep more detail.",
    "role.identifying": "could identify an applicant",
    "role.identifying.about": "Names, contact details, free text, or other values that few rows share. In no model, "
    "and never saved.",
    "values.withheld": "a rare value: {rows:row|rows}",
    "reason.too_few_to_show": 'Under {fewest:count} applicants of "{group}" are behind this figure, so it is withheld.',
    "regression.term.rare": "{control}: rare values",
    "regression.rare": "These values are adjusted for, and not listed: each is on fewer than {fewest:count} rows, or "
    "could identify an applicant.",
    "privacy.held": "This was made by an earlier FairDesk, and holds values of {columns:quoted} that could identify "
    "applicants. So do the policies and the files for a loan system that come from it. To be rid of them, run the "
    "study again, save the project and its policies anew, deploy again, and delete the earlier copies.",
    "rows.repeated": "Repeated rows: {repeats:count} of {rows:count} are copies of another row, identifiers and "
    "export dates aside. Each counts as one more applicant, which makes the intervals too narrow. If they were "
    "exported more than once, remove the copies and run again.",
    "rows.repeats_parted": 'The split column "{column}" puts the copies of {rows:row|rows} in different parts, which '
    "flatters every model. Give all the copies of a row the same part.",
    "column.out_of_range": 'The column "{column}" has a number that is too large or too small to be real in '
    "{rows:row|rows}, such as {example}. Correct it, or mark it as missing.",
}
