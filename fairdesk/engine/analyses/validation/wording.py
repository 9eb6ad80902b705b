"""The English wording of the messages of `validation`, by key."""

WORDING = {
    "tab.validation": "Validation of the proposal",
    "report.validation": "Validation of the proposal",
    "validation.overall": "{policy}: on the test rows its Gini is {gini:ratio}. Its scores stand for a bad rate "
    "of {expected:percent} among all the applicants, and {bad:percent} defaulted. Its PSI is {psi:ratio}.",
    "validation.none": "Only a remedy that is its method's best for one of the study's limits, and does not read "
    "the attribute, is validated. Pick one as the policy.",
    "validation.too_few": "This needs {fewest} loans with an outcome, both good and bad.",
    "validation.everyone": "Everyone",
    "validation.loans": "Loans",
    "validation.expected": "Expected bad rate",
    "validation.observed": "Observed bad rate",
    "validation.method": "Ranking is the Gini. Calibration compares the bad rate that each tenth of the scores had on "
    "the validation rows with the one observed here, approved or not. Stability is the PSI of the scores between those "
    "rows, which says nothing of time unless the split is by date.",
    "validation.method_estimated": "Ranking is the Gini. Calibration compares the bad rate that each tenth of the "
    "scores had on the validation rows with the one observed here. Stability is the PSI of the scores between those "
    "rows. Estimated groups are left out, since their weights can be negative.",
}
