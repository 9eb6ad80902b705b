"""Findings, and the reasons for missing values."""

WORDING = {
    "reason.absent": 'Nobody in these rows is in "{group}".',
    "reason.too_few": '"{group}" has only {n:applicant|applicants} in these rows.',
    "reason.no_outcome": 'Nobody in "{group}" has a known outcome.',
    "reason.no_outcome_column": "The study has no outcome, so nobody knows which applicants were good.",
    "reason.no_good": 'Nobody in "{group}" is known to have repaid.',
    "reason.no_bad": 'Nobody in "{group}" is known to have defaulted.',
    "reason.no_score": 'Nobody in "{group}" has a score.',
    "reason.no_price": 'No approved loan in "{group}" has a price.',
    "reason.no_decision": "The file holds no decision.",
    "reason.refused_unseen": "The refused applicants have no outcome, so nobody knows which of them were good.",
    "reason.refuses_everyone": "This policy refuses everyone.",
    "reason.zero_approval_rate": 'Nobody in "{group}" is approved, so there is nothing to divide by.',
    "reason.zero_tpr": 'No good applicant in "{group}" is approved, so there is nothing to divide by.',
    "reason.zero_fpr": 'No bad applicant in "{group}" is approved, so there is nothing to divide by.',
    "reason.no_like_applicants": "No stratum of the controls holds applicants from both groups.",
    "reason.no_spread": "The values are too few, or too much alike, to show how much they vary.",
    "reason.no_revenue": "Too few loans have a known outcome to measure revenue.",
    "reason.base_earns_nothing": "The policy that the remedies start from earns nothing on the same rows.",
    "reason.no_movers": "Nobody's decision changes this way.",
    "reason.movers_unseen": "None of these applicants has a known outcome.",
    "reason.too_few_to_learn": 'Too few applicants are in "{group}", or outside it, to learn from.',
    "reason.no_benefit": "No applicant with a known outcome gains from this policy.",
    "note.needed": "About {needed:count} applicants in this group would settle it, if the reference grew alike.",
    "note.on_threshold": "The figure is so near its threshold that no likely number of applicants would settle it.",
    "headline.scope": "{policy}, measured on {rows} of {file} ({applicants:applicant|applicants}).",
    "headline.filtered": "Only the rows that pass the filter on {columns:quoted} are used.",
    "headline.weighted": 'Each row counts for as many applicants as "{column}" says.',
    "headline.backwards": "Your score ranks backwards: applicants who default score better than those who repay (AUC "
    "{auc:ratio}). Check which value means repaid, and whether higher scores are better.",
    "headline.unfinished": "This run is not finished: it holds only some policies, and its choices may be missing.",
    "headline.approval": 'By {attribute}, "{worse}" is approved at {low_rate:percent} against {high_rate:percent} for '
    '"{better}": a ratio of {value:ratio} ({interval}). {verdict}',
    "headline.eod": 'By {attribute}, good applicants in "{worse}" are approved {value:points} points less often than '
    'those in "{better}" ({interval}). {verdict}',
    "headline.interval": "95% interval {low} to {high}",
    "headline.widest_interval": "95% interval {low} to {high}, allowing for its being the widest of {pairs} pairs",
    "headline.material": "This is material, at a threshold of {threshold}.",
    "headline.below_threshold": "This is within the threshold of {threshold}.",
    "headline.inconclusive": "This is inconclusive: it is so near the threshold of {threshold} that no likely number "
    "of applicants would settle it.",
    "headline.inconclusive_needs": "This is inconclusive, at a threshold of {threshold}: about "
    "{needed:count} applicants "
    'in "{group}", among the rows that are measured, would settle it.',
    "headline.no_threshold": "It has no threshold.",
    "headline.not_measurable": "{metric} by {attribute} is not measurable. {reason}",
    "headline.no_error_rates": "EOD and the other error rates are not measurable. {reason}",
    "headline.also": 'By {attribute}, some groups differ materially from "{reference}". {metric}: {groups:listed}.',
    "headline.small": "By {attribute}, groups of fewer than {fewest:count} applicants are compared in the tables: "
    "{groups:listed}.",
    "headline.small_group": '"{group}" ({n:count})',
    "headline.more_groups": "{n:other group|other groups}",
    "headline.other_policy": 'These figures are those of "{policy}", not of "{selected}".',
    "repair.too_small": 'The limit does not bind "{group}", which has {n:applicant|applicants} among the tune rows. '
    "To bind it, list it in the repair's groups.",
    "repair.unknown_group": '"{method}" was not tried: it decides by group, and "unknown" is not one. Take "unknown" '
    "out of the repair's groups.",
    "headline.watch": "By {attribute}, below the stricter screening ratio of {ratio}, compared with "
    '"{reference}": {groups:listed}.',
    "headline.figure": '"{group}" {value}',
    "headline.segments": 'The ratio of "{group}" to "{reference}" is {overall:ratio} overall, but {segments:listed}.',
    "headline.segment": '{value:ratio} where {column} is "{segment}" ({low:ratio} to {high:ratio})',
    "headline.along": "Along {attribute}, approvals are lowest at {lowest} and highest at {highest}. "
    "Where the curve is smooth across a limit, another limit would show much the same gap.",
    "headline.slice": "{low:number} to {high:number} ({rate:percent})",
    # The later periods of a project from FairDesk 0.1 may hold these two.
    "headline.price": 'By {attribute}, the mean price for "{group}" minus that for "{reference}" is {value:number} '
    "({interval}).",
    "headline.controlled": 'Among applicants alike in {controls:quoted}, "{group}" against "{reference}". {metric}: '
    "{value} ({interval}), where the raw figure is {raw}.",
    "headline.no_money": "No gain or loss is given, so a default is taken to cost only what a repaid loan earns. "
    "That hides most of a model's gaps.",
    "headline.at_loss": "If a default costs {loss} times the gain, the widest EOD is {gaps:listed}.",
    "headline.gap_by": "{gap:points} points by {attribute}",
    "headline.start": "By {attribute}, the gap to close is {gap:points} points ({criterion}, {policy}, {rows}).",
    "headline.start_tune": "On the tune rows, where the remedies are chosen, it is {gap:points} points.",
    "headline.recommended": "For a limit of {limit:points} points, this is recommended: {policy}. {figures}",
    "headline.none_recommended": "For a limit of {limit:points} points, nothing is recommended. {reasons}",
    "headline.for_review": "Subject to legal review: {policy}. {figures}",
    "headline.benchmark": "As a benchmark only: {policy}. {figures}",
    "headline.gap": "a gap of {value:points} points (95% interval {low:points} to {high:points})",
    "headline.gap_absent": "a gap that cannot be measured",
    "headline.overshoot": "That is above the limit, which it met on the tune rows.",
    "headline.proxy": 'Without the protected inputs, the others still tell who is "{group}" '
    "({attribute}) with an AUC of "
    '{auc:ratio}, where 0.5 is chance. "{input}" tells most ({alone:ratio}).',
    "headline.no_proxy": "The other inputs tell little or nothing of {attribute}: their best AUC together is "
    "{auc:ratio}, where 0.5 is chance.",
    "headline.driver": 'The input that carries the largest part of the gap between "{group}" and "{reference}" '
    '({attribute}) is "{input}".',
    "headline.no_driver": 'Causes are traced on a sample of the applicants. In that sample the gap between "{group}" '
    'and "{reference}" ({attribute}) is within chance, so no input is named as its cause.',
    "headline.too_few_for_driver": '"{group}" or "{reference}" ({attribute}) has fewer than {fewest:count} applicants '
    "among the rows that were examined for causes, so no input is named as the cause of their gap.",
    "headline.not_imitated": "The inputs explain only {fit:percent} of the variation in your own policy (R²), so its "
    "gap by {attribute} cannot be traced to them.",
    "headline.unexplained": "The inputs leave {share:percent} of that gap unexplained: it comes from something else, "
    "which may be the attribute itself.",
    "headline.imitation": "This comes from a model that imitates your own policy, and explains {fit:percent} of its "
    "variation (R²).",
    "headline.performance": 'By {attribute}, the score ranks least well in "{worse}" (AUC {low:ratio}), and best in '
    '"{better}" ({high:ratio}).',
    "headline.overrides": "By {attribute}, {ways:listed}.",
    "headline.passes_refused": 'a pass is most often refused in "{group}" ({rate:percent})',
    "headline.fails_approved": 'a fail is most often approved in "{group}" ({rate:percent})',
    "basis.convention": 'Thresholds come from the profile "{profile}" ({dated}). '
    "They are screening conventions, not law.",
    "basis.lender": 'The profile "{profile}" ({dated}) has no legal ratio. Its thresholds are defaults, '
    "for the lender to set.",
    "basis.own": "This study sets its own for: {metrics:listed}.",
}
