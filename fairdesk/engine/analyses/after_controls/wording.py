"""The English wording of the messages of `after_controls`, by key."""

WORDING = {
    "tab.after_controls": "After controls",
    "after_controls.plot": '{stage}: the gap from "{reference}", by {attribute}',
    "after_controls.raw": '{stage}: the raw gap between "{group}" and "{reference}" is {raw}.',
    "after_controls.adjusted": "After controls it is {gap} (95% interval {low} to {high}).",
    "after_controls.bare": "After controls it is {gap}.",
    "after_controls.not_measurable": "After controls it is not measurable. {reason}",
    "after_controls.regression": "The regression gives {gap}.",
    "after_controls.regression_differs": "The regression disagrees, at {gap}.",
    "after_controls.no_controls": "With no usable control, this allows for no difference in risk. In the "
    "settings, under Controls, pick the legitimate factors that you go by, such as the score and the debt ratio.",
    "after_controls.controls": "The controls are {controls:quoted}.",
    "after_controls.disagree_denial": "For {groups:quoted} the two methods disagree. The regression draws a straight "
    "line through each control, which misses cut-offs and rules that combine controls, and it puts what it misses "
    "down to the group.",
    "after_controls.disagree_price": "For {groups:quoted} the two methods disagree. The regression draws a straight "
    "line through each control, which misses the steps and cells of a rate sheet, and it puts what it misses down to "
    "the group.",
    "after_controls.disagree_test": "For {groups:quoted} the two methods disagree. The regression draws a straight "
    "line through each control, and it puts what it misses down to the group.",
    "after_controls.close": "For {groups:quoted} the two methods are close, but only one of them is significant.",
    "after_controls.rests_on": "The finding rests on double machine learning, which assumes no straight line.",
    "after_controls.regression_alone": "For {groups:quoted} only the regression gives a figure. It assumes straight "
    "lines, so it is a reason to read files and not a finding.",
    "after_controls.table": "{stage}: before and after controls, in {unit}",
    "agreement.agree": "agree",
    "agreement.borderline": "are close",
    "agreement.disagree": "disagree",
    "heading.raw_gap": "Raw gap",
    "heading.gap_after_controls": "After controls",
    "heading.gap_after_controls.about": "The gap that the controls do not explain, by double machine learning.",
    "heading.by_regression": "Regression",
    "heading.by_regression.about": "The same gap by the examiner's regression: for denials, its average marginal "
    "effect.",
    "heading.methods": "The two methods",
}
