"""The English wording of the messages of `drivers`, by key."""

WORDING = {
    "tab.drivers": "What carries the gap",
    "drivers.none": "The gap by {attribute} cannot be traced to any input in this study.",
    "headline.driver": "The input that carries the largest part of the gap between {group:people} and "
    '{reference:people} is "{input}".',
    "headline.no_driver": "Causes are traced on a sample of the applicants. In that sample the gap between "
    "{group:people} and {reference:people} is within chance, so no input is named as its cause.",
    "headline.no_score_gap": 'In a sample, the gap in mean score between "{group}" and "{reference}" ({attribute}) is '
    "within chance, so no input is named. A gap in approvals may lie in overrides, other rules or the scores' spread.",
    "headline.too_few_for_driver": '"{group}" or "{reference}" ({attribute}) has fewer than {fewest:count} applicants '
    "among the rows that were examined for causes, so no input is named as the cause of their gap.",
    "headline.not_imitated": "The inputs explain only {fit:percent} of the variation in your own policy (R²), so its "
    "gap by {attribute} cannot be traced to them.",
    "headline.unexplained": "The inputs leave {share:percent} of that gap unexplained: it comes from something else, "
    "which may be the attribute itself.",
    "headline.imitation": "This comes from a model that imitates your own policy, and explains {fit:percent} of its "
    "variation (R²).",
    "headline.imitation_of_score": "This comes from a model that imitates your score, and explains {fit:percent} of "
    "its variation (R²).",
    "headline.score_against": 'The scores of "{group}" and "{reference}" ({attribute}) differ the other way from their '
    "approvals, so no input is named. The gap may lie in overrides, other rules or the scores' spread.",
    "headline.tells_no_risk": "Among the loans with an outcome, it tells next to nothing of who repaid: its AUC is "
    "{auc:ratio}, where 0.5 is chance.",
    "heading.part": "Part of the gap",
    "heading.part.about": "How much of the reference's mean score minus the group's comes from this input.",
    "task.drivers": "Tracing the gaps to their inputs",
    "report.unexplained": "not explained",
    "report.offsetting": "The inputs pull in opposite directions by more than the whole gap, so their parts are given "
    "in the plot's units, and not as shares.",
    "report.no_gap_to_share": "The gap is within chance, so the parts are given in the plot's units, and not as "
    "shares.",
    "report.too_few_to_share": "There are too few applicants to tell the gap from chance, so no share is given.",
    "report.causes_lead": "These figures say where a gap comes from in the data. They do not say why the groups "
    "differ, or whether an input's use is justified.",
    "report.sampled": "They come from a held-out sample of the applicants, so a whole gap differs by chance from its "
    'figure under "{section}".',
    "report.drivers": 'What carries the gap between "{group}" and "{reference}" ({policy})',
}
