"""Blind tilt, blind search and hyperparameter tuning."""

WORDING: dict[str, str] = {
    "method.blind_tilt": "Blind tilt",
    "method.blind_tilt.about": (
        "Approves where the expected profit, plus an adjustment that closes the gap, is positive. The adjustment "
        "estimates group membership from the inputs, so the attribute is used in training and is not needed to decide."
    ),
    "method.blind_tilt.setting": "Limit",
    "method.blind_search": "Search for an alternative model",
    "method.blind_search.about": (
        "Retrains without the inputs that drive the gap and with other settings, and moves the common cut-off. The "
        "attribute only guides and ranks the trials: no model learns from it or reads it."
    ),
    "method.blind_search.setting": "Trial number",
    "task.memberships": "Estimating the groups from the inputs",
    "task.tilting": "Finding the tilt for each limit",
    "task.searching": "Trying alternative models",
    "task.tuning": "Searching for the models' settings",
    "change.tilted": 'Break-even on {score}, adjusted by each applicant\'s estimated group of "{attribute}".',
    "change.shifted": "Break-even on {score}, adjusted by the same sum for every applicant.",
    "change.untilted": "Break-even on {score}, with no adjustment.",
    "change.score.base": "the base model's score",
    "change.score.averaged": "the mean of the base model and a second model of the same inputs",
    "change.score.calibrated": 'the probability of repayment that "{column}" stands for',
    "change.score.learnt": "a model of the existing decision and the inputs",
    "change.trial": "{model}; {cutoff}.",
    "change.same_inputs": "All the inputs, usual settings",
    "change.dropped": "Without {inputs:quoted}",
    "change.resettled": "All the inputs, {settings}",
    "change.dropped_resettled": "Without {inputs:quoted}, {settings}",
    "change.settings.stumps": "with no interaction between inputs",
    "change.settings.small": "with smaller trees",
    "change.settings.sampled": "with a random half of the inputs for each tree",
    "change.settings.random": "with splits drawn at random",
    "change.cutoff_kept": "the study's own cut-off",
    "change.cutoff_moved": "common cut-off moved to {cutoff:exact}",
    "change.tuned": "The best of {trials:count} sets of LightGBM's settings on the tune rows: {settings:listed}.",
    "change.tuned_usual": "The usual settings were the best of {trials:count} sets on the tune rows.",
    "change.not_tuned": "The settings were not searched, because an in-sample study has no rows to judge them on.",
    "verdict.met_already": "{policy} is within this limit as it stands, on the applicants kept for choosing.",
    "blind.one_outcome": (
        "{method} was not run: the fit rows do not hold both good and bad loans to learn from. Give the fit "
        "rows a larger share of the split."
    ),
    "tilt.refuses_everyone": (
        "Blind tilt was not run: at this gain and loss no applicant in the groups is expected to earn anything, so "
        "there are no approval rates to compare."
    ),
    "tilt.unmet": (
        "Blind tilt found no rule within a limit of {limit:points} points on the tune rows. "
        "The closest meets a limit of "
        "{closest:points} points. It draws no lots, so it cannot close every gap exactly."
    ),
    "tilt.cannot_vouch": (
        "The tune rows cannot vouch for a limit of {limit:points} points under blind tilt at the confidence asked "
        "for. The "
        "smallest that they vouch for, with a rule that it found, is {closest:points} points. "
        "More rows would reduce it."
    ),
}
