"""Repair methods, their choices, and cautions about policies."""

WORDING = {
    "method.existing": "Your own policy",
    "method.existing.about": "The decision, or the score and cut-off, that is in the file.",
    "method.full": "Full model",
    "method.full.about": "A model trained on every input, the protected ones included.",
    "method.blind": "Blind model",
    "method.blind.about": "A model trained without the protected inputs.",
    "method.what_if": "What if",
    "method.what_if.about": "What your own score alone would decide at this cut-off. It is in no export.",
    "method.cutoff": "One cut-off",
    "method.cutoff.about": "Keeps the score, and moves the one cut-off that applies to everyone.",
    "method.cutoff.setting": "Cut-off",
    "method.cost_sweep": "Cost sweep",
    "method.cost_sweep.about": "Trains a model for each cost of approving a bad loan (Hureaux's first sweep).",
    "method.cost_sweep.setting": "Cost of approving a bad loan",
    "method.fairness_sweep": "Fairness sweep",
    "method.fairness_sweep.about": "Trains models for which refusing a good applicant is dearer in the worse-off group "
    "(Hureaux's second sweep).",
    "method.fairness_sweep.setting": "Weight on the worse-off group",
    "method.flip": "Overturn at random",
    "method.flip.about": "Overturns a share of the decisions in each group, at random. It needs the attribute to "
    "decide.",
    "method.flip.setting": "Limit",
    "method.group_cutoffs": "Cut-off per group",
    "method.group_cutoffs.about": "Gives each group its own cut-off: the most that the score can earn within a limit. "
    "It needs the attribute to decide.",
    "method.group_cutoffs.setting": "Limit",
    "method.needs_inputs": "{method} was not run: the file has no input to train a model on.",
    "method.needs_score": "{method} was not run: it needs a score, and your own policy gives only a decision.",
    "method.needs_refused_outcomes": "{method} was not run: it needs the outcomes of refused applicants.",
    "method.nothing_to_weigh": "The fairness sweep was not run: at a cost of {cost} its gap cannot be measured.",
    "change.weighted": 'At a cost of {cost}, weighted towards "{worse}" and away from "{better}".',
    "repair.impossible": "No remedy was tried, because the gap cannot be measured on the tune rows. {reason}",
    "repair.needs_refused_outcomes": "The refused applicants have no outcome, so nobody knows which of them were good. "
    "A criterion on approval rates does not need that.",
    "caution.unpriced": "Of its approvals, {share:percent} are applicants whom you refused and whose outcome nobody "
    "knows. Its revenue and error rates leave them out, and may be far from the truth.",
    "verdict.only_unpriced": "The policies that meet it approve applicants whom you refused, and nobody knows what "
    "those loans would earn or lose.",
    "repair.unbound": 'The limit does not bind "{group}", whose rate cannot be measured on the tune rows. {reason}',
    "use.none": "not used",
    "use.none.about": "The attribute plays no part in this policy.",
    "use.selection": "only to compare",
    "use.selection.about": "The attribute only served to choose among policies. "
    "It is in neither training nor decision.",
    "use.training": "in training",
    "use.training.about": "The attribute was used in training, though not to decide. This needs legal review.",
    "use.decision": "to decide",
    "use.decision.about": "This policy reads a protected attribute to decide, which is usually unlawful in lending. "
    "It is a benchmark, and is never recommended.",
    "use.estimates_groups": "It estimates group membership from the inputs.",
    "use.randomised": "It decides partly at random: the figures are expected values.",
    "caution.levels_down": 'It closes the gap mainly by refusing more of "{group}", whose approvals fall from '
    "{before:percent} to {after:percent}.",
    "caution.ruinous": "It gives up {lost:percent} of the revenue: a looser limit may be the better choice.",
    "caution.elders": "Those newly refused include applicants of {age} and over, whose age Regulation B does not let "
    "count against them.",
    "caution.widens": 'It widens the gap by "{attribute}" from {before:points} to {after:points} points ({gap}).',
    "verdict.no_policies": "None of the chosen methods could be run.",
    "verdict.no_gap": "The gap cannot be measured on the tune rows. {reason}",
    "verdict.unmet": "No remedy that was tried meets this limit.",
    "verdict.earns_nothing": "The remedies that meet this limit earn nothing.",
    "verdict.usable_earn_nothing": "The remedies that meet this limit and may be used earn nothing.",
    "verdict.only_training": "The best that meets it used the attribute in training, which this study does not allow.",
    "verdict.only_decision": "Only remedies that need the attribute to decide meet it with a profit.",
    "verdict.smallest_reached": "The smallest limit that is met with a profit is {limit:points} points.",
    "verdict.smallest_vouched": "The smallest limit that these rows can vouch for, with "
    "{confidence:percent} confidence, "
    "is {limit:points} points.",
    "verdict.thin": 'The rate of "{group}" rests on {rows:applicant|applicants} of those kept for choosing, and a '
    "recommendation needs {least}. Use more rows, or wider groups.",
    "flips.refuse": 'Refuse {share:percent} of the approvals in "{group}".',
    "flips.approve": 'Approve {share:percent} of the refusals in "{group}".',
    "flips.none": 'Leave "{group}" as it is.',
    "lots.cutoff": '"{group}": {rule:listed}.',
    "lots.drawn": "{rule} for {share:percent}, by lot",
    "rule.at_or_above": "approve at a score of {cutoff:exact} or above",
    "rule.below": "approve at a score below {cutoff:exact}",
    "rule.everyone": "approve everyone",
    "rule.no_one": "refuse everyone",
    "rule.one_cutoff": "For every applicant: {rule}.",
    "rule.chance": "Approves where the chance of repayment is above {cutoff:percent}.",
    "rule.break_even": "Approves where the loan's expected profit is positive.",
    "rule.margin": "Approves where the model's margin is above 0.",
}
