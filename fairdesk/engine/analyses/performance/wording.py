"""The English wording of the messages of `performance`, by key."""

WORDING = {
    "tab.performance": "The score in each group",
    "performance.too_few": "Too few applicants of each group repaid or defaulted to compare the score between them.",
    "performance.needs": "Judging a score needs both a score and an outcome, and this study lacks one of them.",
    "reason.no_ks": "KS is not given for an estimated group, where noise would inflate it.",
    "headline.performance": "The score ranks least well among {worse:people} (AUC {low:ratio}), and best among "
    "{better:people} ({high:ratio}).",
    "heading.good": "Repaid",
    "heading.bad": "Defaulted",
    "heading.auc": "AUC",
    "heading.auc.about": "The chance that an applicant who repays has a better score than one who defaults.",
    "heading.ks": "KS",
    "heading.ks.about": "The widest distance between the scores of those who repay and of those who default.",
    "report.performance_lead": "How well the score tells those who repay from those who default, within each group "
    "({policy}, {rows}). A group with few repaid or few defaulted loans is in the tables, but is not named as best "
    "or worst.",
    # The alternatives
}
