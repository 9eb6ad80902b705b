"""The English wording of the messages of `regression`, by key."""

WORDING = {
    "regression.estimated": "A regression needs each applicant's group, and these are estimated. The gap after "
    "controls allows for that.",
    "regression.term.rare": "{control}: rare values",
    "regression.rare": "These values are adjusted for, and not listed: each is on fewer than {fewest:count} rows, or "
    "could identify an applicant.",
    "regression.term.intercept": "Intercept",
    "regression.term.number": "{control}",
    "regression.term.level": "{control}: {level}",
    "regression.term.group": "{group}",
    "regression.term.pooled": "{control}: other",
    "regression.term.missing": "{control}: missing",
    "regression.against": 'Against "{level}".',
    "regression.against_median": "Against the median, {median:number}.",
    "regression.pooled": 'The {levels:count} rarest values of "{control}" are pooled.',
    "regression.constant": '"{term}" is left out: it does not vary in these rows.',
    "regression.collinear": '"{term}" is left out: it is collinear with {controls:quoted}, and so adds nothing.',
    "regression.group_collinear": 'Who is in "{group}" follows from {controls:quoted}, so their effects cannot be '
    "told apart.",
    "regression.none_denied": "Nobody in these rows was denied.",
    "regression.all_denied": "Everyone in these rows was denied.",
    "regression.one_value": "It is the same in all these rows.",
    "regression.one_price": "Every loan in these rows has the same price.",
    "regression.too_many_terms": "The regression has {terms:term|terms} and only {n:applicant|applicants}.",
    "regression.no_convergence": "The logistic regression does not converge, even with Firth's penalty.",
    "regression.exact": "The terms give every value exactly, so there is no error to estimate.",
    "regression.none_denied_in": 'Separation: nobody in "{term}" had the worse outcome.',
    "regression.all_denied_in": 'Separation: everyone in "{term}" had the worse outcome.',
    "regression.separates": 'Separation: with the other terms, "{term}" tells some decisions for certain.',
    "regression.no_estimate": "These rows are too few to estimate its effect.",
    "regression.separation": "The terms tell some decisions for certain (separation), so Firth's penalised likelihood "
    "is used.",
    "regression.separation_by": "Some decisions follow for certain from {terms:quoted} (separation), so Firth's "
    "penalised likelihood is used.",
    "regression.complete_separation": "The controls alone tell every decision (complete separation), which leaves "
    "nothing for a group to explain. Their coefficients are by Firth's penalised likelihood.",
    "regression.by_firth": "By Firth's penalised likelihood, because of separation.",
    "regression.ratio_separated": "Under separation, an odds ratio so far from 1 has no reliable size.",
    "regression.ratio_too_large": "The odds ratio for a whole unit of this term is too far from 1 to show.",
}
