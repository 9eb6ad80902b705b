"""The English wording of the messages of `regressions`, by key."""

WORDING = {
    "tab.regressions": "Regressions",
    "regression.no_figure": "The regression gives no figure for any group here.",
    "regression.logit": "Logistic regression of denial on {n:applicant|applicants}. McFadden's R² is {fit:ratio}.",
    "regression.linear": 'Linear regression of "{column}", in its own units, on {n:loan|loans}. R² is {fit:ratio}.',
    "regression.of_test": 'Regression of "{column}" on {n:applicant|applicants}, logistic for a yes or a no. A '
    "positive coefficient is towards the worse outcome. R² is {fit:ratio}.",
    "regression.table": "{stage}: the regression's coefficients",
    "regression.printed": 'Coefficients that are not shown below are in the result table "regressions".',
    "regression.shrinks": '{stage}: in a linear model, the controls take the gap between "{group}" and "{reference}" '
    "from {raw} to {left}.",
    "regression.largest_part": 'The largest part is that of "{control}": {part}.',
    "regression.split": "Gelbach's split of a linear model, in which the order of the controls does not matter. What "
    "is left is not the finding, which rests on the gap after controls.",
    "heading.term": "Term",
    "heading.coefficient": "Coefficient",
    "heading.coefficient.about": "The change in the log-odds of denial, or in the price, for one unit of the term.",
    "heading.std_error": "Standard error",
    "heading.term_p_value": "p-value",
    "heading.term_p_value.about": "How often chance alone gives so large a coefficient. It is not corrected for "
    "several tests.",
    "heading.marginal_effect": "Marginal effect, points",
    "heading.marginal_effect.about": "How much one unit of the term changes the chance of denial, on average.",
}
