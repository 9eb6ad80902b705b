"""A proposed model's validation, and the evidence for the AI Act."""

WORDING = {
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
    "validation.method": "Ranking is the Gini. Calibration compares the bad rate that each tenth of the scores "
    "had on the tune rows with the one observed here, approved or not. Stability is the PSI of the scores between "
    "those rows, which says nothing of time unless the split is by date.",
    "validation.method_estimated": "Ranking is the Gini. Calibration compares the bad rate that each tenth of the "
    "scores had on the tune rows with the one observed here. Stability is the PSI of the scores between those "
    "rows. Estimated groups are left out, since their weights can be negative.",
    "report.ai_act": "Evidence for the AI Act",
    "ai_act.lead": "Regulation (EU) 2024/1689 counts the scoring of natural persons' credit as high-risk (annex "
    "III, 5(b)). This table points to evidence. It is no assessment of conformity.",
    "ai_act.part": "Part of the Act",
    "ai_act.evidence": "Evidence in this report",
    "ai_act.lacking": "The lender must still supply",
    "ai_act.sections": "{sections:quoted}",
    "ai_act.none": "None in this study",
    "ai_act.risk": "Article 9: risk management",
    "ai_act.risk.lacking": "A process for the system's whole life, the other risks, and its judgement of those "
    "that remain",
    "ai_act.examine": "Article 10(2)(f): examination for biases",
    "ai_act.examine.lacking": "The data's origin and representativeness, and the legal basis for any special "
    "category of data",
    "ai_act.mitigate": "Article 10(2)(g): measures against biases",
    "ai_act.mitigate.lacking": "The decision to adopt a measure, and proof that it is in use",
    "ai_act.instructions": "Article 13: transparency",
    "ai_act.instructions.lacking": "The instructions for use: purpose, human oversight, maintenance and logs",
    "ai_act.accuracy": "Article 15: accuracy and robustness",
    "ai_act.accuracy.lacking": "Tests of robustness, the handling of feedback loops, and cybersecurity",
    "ai_act.monitoring": "Article 72: post-market monitoring",
    "ai_act.monitoring.lacking": "The monitoring plan, and what is done after a breach",
    "ai_act.documentation": "Annex IV: technical documentation",
    "ai_act.documentation.lacking": "The description of the system, its changes, the standards applied and the "
    "declaration of conformity",
    "validation.absent": "This policy was not validated. Only a remedy that is its method's best for one of the "
    "study's limits is, if it does not read the attribute and the study has test rows.",
}
