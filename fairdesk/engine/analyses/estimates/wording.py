"""The English wording of the messages of `estimates`, by key."""

WORDING = {
    "tab.estimates": "Four estimators",
    "tab.estimate_quality": "How good is the estimate",
    "estimates.differ": '{stage}: the gap between "{group}" and "{reference}" is {gap} (95% interval {low} to '
    "{high}). An examiner who weights by probability would find {weighted}; with a threshold of 80%, {threshold}; "
    "and by regression on the probabilities, {linear}.",
    "estimates.declared": "The groups of {attribute} are declared, so nothing is estimated.",
    "estimates.method": "Every finding rests on the corrected estimator. The other three can halve or double a gap, "
    "and their narrower intervals leave that bias out.",
    "estimates.table": "{stage}, by four estimators. {unit}",
    "heading.corrected": "Corrected",
    "heading.corrected.about": "It compares applicants of one place whose names differ, and allows for who applies "
    "to you.",
    "heading.weighted": "Weighted",
    "heading.weighted.about": "Each applicant counts in each group by their probability. It shrinks a gap that comes "
    "from the group itself.",
    "heading.threshold_estimator": "Above 80%",
    "heading.threshold_estimator.about": "Only applicants over 80% likely to be in a group count. It inflates a gap "
    "that comes from the neighbourhood.",
    "heading.linear": "Regression on probabilities",
    "heading.linear.about": "The decision is regressed on the probabilities alone. It inflates a gap that comes from "
    "the neighbourhood.",
    "heading.basis": "The group rests on",
    "heading.declared": "Declared",
    "heading.expected": "Estimated",
    "heading.expected.about": "The sum of the group's probabilities, before any allowance for who applies to you.",
    "heading.estimate_auc": "AUC of the estimate",
    "heading.estimate_auc.about": "How well the probability tells who declared the group: 0.5 is chance, and 1 is "
    "perfect.",
    "heading.precision": "Right above 80%",
    "heading.precision.about": "Of those over 80% likely to be in the group, the share who declared it.",
    "heading.recall": "Found above 80%",
    "heading.recall.about": "Of those who declared the group, the share who are over 80% likely to be in it.",
    "heading.declared_gap": "Approval gap, declared",
    "heading.estimated_gap": "Approval gap, estimated",
    "heading.estimated_gap.about": "What the corrected estimator finds on the same rows, in points. It should be "
    "close to the declared gap.",
    "quality.matched": "Of the rows, for {attribute}: {shares:listed}.",
    "quality.judged": "The table tries the estimate on {rows:row|rows} that declared a group, as if they had not.",
    "quality.unjudged": "Its accuracy cannot be shown without {fewest} rows that declared a group.",
    "quality.crossed": "{attribute} crosses an estimated attribute with another. Pick that attribute to see how good "
    "its estimate is.",
    "quality.no_gaps": "The gaps are compared only for your own decisions, in a file that is read whole.",
    "quality.basis": "{items:listed}",
    "quality.how_to_read": "The two gaps, in points, should be close. Of those over 80% likely to be in a group, the "
    '"right" ones declared it; of those who declared it, the "found" ones are over 80% likely.',
}
