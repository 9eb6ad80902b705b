"""A policy as SQL, PMML, a workbook and test cases."""

WORDING: dict[str, str] = {
    "deploy.refused": 'The policy "{policy}" cannot be written as SQL or PMML. {reason} It can still decide a '
    'file, with "fairdesk apply" or from the window.',
    "deploy.by_group": "It decides by the protected attribute, so it is only a benchmark. Choose a scorecard, or "
    "one cut-off on a model.",
    "deploy.tilt": "It combines several models with each loan's money. Choose a scorecard, or one cut-off on a model.",
    "deploy.per_loan": "Its cut-off differs with each loan's gain and loss. Choose a scorecard, or one cut-off on"
    " a model.",
    "deploy.own_column": 'It is only a cut-off on your own score "{column}", which your loan system has already. '
    "{rule}",
    "deploy.hmda": "It reads an HMDA file's codes as FairDesk decodes them. Run the study on your loan system's "
    "own columns.",
    "deploy.age": 'It works out "{column}" from the date "{born}". Put the age in a column of the file, and run '
    "the study again.",
    "deploy.head": "{policy}, from the study of {file}. Written by FairDesk {version}.",
    "deploy.done": "Wrote {files:listed} in {folder}.",
    "deploy.stale": "The {file} in that folder is from an earlier policy. This one is no scorecard, and has none.",
    "deploy.numbers": "Numbers must be stored plainly, in the study's units, with no thousands separator, "
    "currency or percent sign.",
    "deploy.id": 'The SQL reads a table named applicants, and copies its column "{column}". Add that column to '
    "the test cases to run them.",
    "deploy.renamed": 'An input is named "{name}", so outside the SQL the result of that name is "{other}".',
    "deploy.scope": "The study kept only some rows, by {columns:quoted}. These files decide every row that they "
    "are given.",
    "deploy.unguarded": "This policy was saved without the guards against blanks, which may then favour an "
    "applicant. Run the study and save it again.",
    "deploy.formulas": "Some names or categories start like a spreadsheet's formula. In {file}, such a name has "
    "an apostrophe before it, and such a category has no case.",
    "deploy.workbook": 'Type or paste applicants in the sheet "applicants", and fill its formulas down. They read'
    ' the points, the edges and the cut-off from "scorecard", and each category\'s bin from '
    '"spellings".',
}
