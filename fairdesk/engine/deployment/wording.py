"""The English wording of the messages of `deployment`, by key."""

WORDING = {
    "deploy.refused": 'The policy "{policy}" cannot be written as SQL or PMML. {reason} It can still decide a '
    'file, with "fairdesk apply" or from the window.',
    "deploy.own_column": 'It is only a cut-off on your own score "{column}", which your loan system has already. '
    "{rule}",
    "deploy.hmda": "It reads an HMDA file's codes as FairDesk decodes them. Run the study on your loan system's "
    "own columns.",
    "deploy.difference": 'It reads "{column}", which the study works out from two columns. Add that column to the file, '
    "and run the study again.",
    "deploy.age": 'It works out "{column}" from the date "{born}". Put the age in a column of the file, and run '
    "the study again.",
    "deploy.corrected": 'The column "{column}" counts at its own value, and the points are added to it. An applicant '
    "who has no score there is refused.",
    "deploy.no_workbook": "There is no workbook, because the floor on today's score needs your tree model.",
    "estimate.done": "{known:count} of the {rows:row|rows} of {file} {known::is|are} estimated: {shares:listed}.",
    "estimate.caution": "These are estimates from US Census tables. They serve to measure gaps between groups, and "
    "must not be used to decide on an applicant.",
    "estimate.no_attribute": "No attribute is estimated from names. Add one under Protected attributes.",
    "saved.estimated": 'Its gap by "{attribute}" was measured between estimated groups. It needs no name, address or '
    "probability to decide.",
    "saved.recorded": "This is a decision recorded in your file, not a rule, so it cannot decide new applicants.",
    "saved.no_such_policy": 'The results have no policy "{policy}". Choose one from the table of candidates.',
    "saved.draws_lots": "It draws lots, so two applicants who are alike may get different decisions.",
    "apply.done": "{policy} approves {approved:count} of the {rows:row|rows} in {file} ({share:percent}).",
    "apply.passed_over": "No decision is given for {rows:row|rows} ({step}).",
    "apply.out_of_line": "With no id, and with rows that have no decision, the lines of the decisions may not match "
    "those of the file. Add an id column before you set them side by side.",
    "apply.in_study": "In the study: {note}",
}
