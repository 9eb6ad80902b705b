"""The English wording of the messages of `portfolio`, by key."""

_WAY_BACK = (
    'If a column is known when the applicant applies, give it the role "input", or list it under "allow" in the '
    "study file."
)

WORDING = {
    "estimate.other_group": '"{group}" is not an estimated group, or is named twice. The groups are {known:quoted}.',
    "estimate.nothing": 'No row has a listed name, a known place or probabilities from which to estimate "{name}". '
    "Check the columns that are named for it.",
    "estimate.too_few": 'The {rows:row|rows} with no declared "{name}" {rows::counts|count} as unknown. Among so '
    "few, the results would give away an applicant's probabilities.",
    "estimate.strays": 'In {rows:row|rows}, the declared "{name}" is none of its groups, so it is estimated: '
    "{found:listed}. To use such a value, put it in a group.",
    "given.not_numbers": 'The column "{column}" should hold probabilities, and holds text.',
    "given.two_scales": 'The probabilities in "{percent}" are in percent, and those in "{other}" from 0 to 1. Give '
    "them all on one scale.",
    "given.percent": "The probabilities in {columns:quoted} are read as percentages.",
    "given.mostly_over_one": "The probabilities in {columns:quoted} sum to over 1 in {rows:row|rows}. An applicant "
    "can be in only one group: leave out a column that overlaps the others.",
    "given.over_one": "The probabilities in {columns:quoted} sum to over 1 in {rows:row|rows}, whose group is unknown.",
    "given.negative": "A probability in {columns:quoted} is negative in {rows:row|rows}, whose group is unknown.",
    "given.blank": "A probability in {columns:quoted} is missing in {rows:row|rows}, whose group is unknown.",
    "given.mixed_rows": "The probabilities in {columns:quoted} are in percent, but about {rows:row|rows} "
    "{rows::has|have} them from 0 to 1. Give them all on one scale.",
    "uneven.found": 'The column "{column}" is blank or unreadable for {refused:percent} of the applicants who got no '
    "loan, and {others:percent} of the others.",
    "uneven.dropped": '{found} That would bias the gaps, so "{name}" is estimated without it. Fill it in for every '
    "applicant to use it.",
    "uneven.kept": '{found} That biases the gaps by "{name}". Fill it in for every applicant, or leave it out.',
    "uneven.withdrawn": "For withdrawals alone: {note}",
    "then": "{first} {second}",
    "hmda.no_score": "The controls include no credit score, which could explain what remains of a gap.",
    "hmda.needs_study": "{file} is neither a study file nor an HMDA file of 2018 or later, so FairDesk cannot tell "
    "what its columns mean. Open it in the window to set up a study, or write a study file and run that.",
    "hmda.choose_lender": "The file holds {count:lender|lenders}: {found:listed}. "
    "Say which to examine, with --lender and its LEI.",
    "hmda.lender_of_study": '--lender is for an HMDA file. In a study file, give the LEI as "lender" under [data].',
    "hmda.none_decided": "No application was approved or denied, so there is no decision or price to examine. "
    "The actions taken are {found:listed}.",
    "hmda.no_groups": "There is nobody to compare: among {rows:decided application|decided applications}, neither "
    "race, ethnicity, sex nor age has two known groups.",
    "hmda.one_group": 'The attribute "{attribute}" is not examined, since the decided applications have fewer than '
    "two known groups: {found:listed}.",
    "hmda.no_reference": 'No decided application is in the group "{reference}", so the reference of "{attribute}" is '
    "its largest group.",
    "hmda.no_attribute": 'The attribute "{attribute}" is not examined, since the file has no field for it.',
    "hmda.lacks_controls": "The file lacks {columns:quoted}, which the standard examination has among its controls. "
    "They could explain what remains of a gap: export it again with every field.",
    "hmda.no_shares": "Your mix needs an HMDA file of one lender, with its applicants' race and ethnicity.",
    "hmda.no_price": "Prices are not examined, since no originated loan has a rate spread.",
    "inputs.after_outcome": "Kept out of the models, the causes and the controls, as giving away the outcome: "
    "{columns:quoted}. Values that only defaulted loans have, or only repaid ones, were probably recorded later. "
    + _WAY_BACK,
    "inputs.after_decision": "Kept out of the models, the causes and the controls, as giving away the decision: "
    "{columns:quoted}. Values that only approved applicants have, or only refused ones, were probably recorded later. "
    + _WAY_BACK,
    "inputs.named_protected": 'Kept out of the blind model, as protected by name under the profile "{profile}": '
    "{columns:quoted}. Allow any that is not about the person.",
    "inputs.attribute_allowed": "Allowed into the blind model though protected: {columns:quoted}. "
    "Every policy built on it uses the attribute to decide.",
    "values.withheld": "a rare value: {rows:row|rows}",
    "values.many": "too many different numbers to list",
    "values.range": "{count:value|values}, from {low:exact} to {high:exact}",
    "values.none": "only empty cells",
    "values.absent": 'No row of the column "{column}" holds {given:quoted}. It has {found:listed}. Choose among those.',
    "rows.repeated": "Repeated rows: {repeats:count} of {rows:count} are copies of another row, identifiers and "
    "export dates aside. Each counts as one more applicant, which makes the intervals too narrow. If they were "
    "exported more than once, remove the copies and run again.",
    "rows.repeats_parted": 'The split column "{column}" puts the copies of {rows:row|rows} in different parts, which '
    "flatters every model. Give all the copies of a row the same part.",
    "rows.none_left": "No row is left after this step: {step}. Check that setting.",
    "rows.blank": 'Left out of every figure, with no usable value in the column "{column}": {rows:row|rows}.',
    "column.out_of_range": 'The column "{column}" has a number that is too large or too small to be real in '
    "{rows:row|rows}, such as {example}. Correct it, or mark it as missing.",
    "column.empty": 'The column "{column}" is empty. Choose another.',
    "column.negative": 'The column "{column}" must hold sums of 0 or more, but has others in {rows:row|rows}, '
    "such as {example:exact}. Correct them, or mark them as missing.",
    "column.not_numbers": 'The column "{column}" must hold numbers, but has {found:listed}. '
    "Choose another column, or set its type to number.",
    "period.other_decisions": 'The column "{column}" has values that the study takes for neither approved nor refused, '
    "and that are left out: {found:listed}.",
    "weight.missing": 'The weight column "{column}" is empty in {rows:row|rows}. Give every row a weight.',
    "money.missing": "The gain, loss or amount is missing in {rows:row|rows}. "
    "They count in every rate, but in no revenue.",
    "outcome.one_class": 'The outcome column "{column}" shows no default ({found:listed}). '
    "It must hold both repaid and defaulted loans: check the column, the value that means repaid, and any filter.",
    "outcome.which_others": 'The outcome column "{column}" has several values ({found:listed}), and {given:quoted} '
    'means repaid. Say which of the others mean defaulted ("bad"); the rest will count as unknown.',
    "outcome.unknown": "The outcome is unknown in {rows:row|rows}. They count in approval rates, but in no error rate.",
    "young.given": 'The outcome of {rows:loan|loans} is set aside: by "{column}", {rows::it was|they were} under '
    "{months:month|months} old on {date}, too young to have one. Any default among them is set aside too.",
    "young.found": 'The default rate falls away in the latest {months:month|months} of "{column}", up to {date}. The '
    "outcome of {rows:loan|loans} of those months is set aside as too young, with any default among them. To change "
    'this, set the loans\' date, the day on which the outcomes were read ("as_of"), or the window, where 0 turns it '
    'off ("window_months = 0").',
    "young.none": 'By "{column}", every loan with an outcome was at least {months:month|months} old on {date}.',
    "young.undated": 'There is an outcome but no date in "{column}" for {rows:row|rows}. Those outcomes are kept, '
    "though they may be too young. Fill in the dates, or choose a date that every row has, such as the application's.",
    "young.all": 'By "{column}", no loan with an outcome was {months:month|months} old on {date}, so error rates, '
    'models and remedies have nothing to go on. Add older loans, shorten the window ("window_months"), or give the '
    'later day on which the outcomes were read ("as_of").',
    "young.no_default": 'By "{column}", no loan that was {months:month|months} old on {date} has defaulted, so models '
    'and remedies have nothing to learn from. Add older loans, shorten the window ("window_months"), or give the '
    'later day on which the outcomes were read ("as_of").',
    "young.audit_alone": "The window leaves no default, so only your own decisions are audited: no model is trained "
    "and no remedy is sought.",
    "young.no_date": 'The outcome\'s window needs the date on which each loan was made. Name that column ("date").',
    "young.no_dates": 'The column "{column}" is empty, so no loan\'s age is known. Choose the column that says when '
    "each loan was made or applied for.",
    "young.not_dates": 'The column "{column}" must say when each loan was made, but has {found:listed}. '
    "Choose another column, or set its type to date.",
    "keep.nothing": 'The filter on "{column}" keeps no row. The column has {found:listed}. Change the filter.',
    "segment.too_many": 'The column "{column}" has too many values to be a segment. Choose one with at most 100.',
    "groups.empty": 'Nobody is in the group "{group}" of "{name}". The column "{column}" has {found:listed}. '
    "Change or remove the group.",
    "groups.id": 'The column "{column}" is an identifier, with a different value in nearly every row. '
    "Choose a column such as age or sex as the attribute.",
    "groups.near_twin": 'In the column "{column}", "{value}" ({rows:row|rows}) is spelt almost like "{usual}" '
    "({usual_rows:row|rows}), and is counted apart. If they are the same, merge them: list both in one of the "
    "attribute's groups or, in the window, give them the same group under Names.",
    "groups.not_known": 'Some values of the column "{column}" mean "not known" ({found:listed}), and count as '
    "unknown. To keep one as a group, list it in the groups of an attribute.",
    "groups.rule_on_text": 'The rule "{rule}" is for numbers, and the column "{column}" does not hold numbers. '
    'List its values instead, as in ["{rule}"].',
    "groups.single": 'The attribute "{name}" has fewer than two groups, so there is nothing to compare. '
    "Check its column, its groups and any filter.",
    "groups.strays": 'Some values of "{name}" are in no group ({found:listed}). The group "unknown" takes their '
    "{rows:row|rows}.",
    "groups.too_many": 'The column "{column}" has {count:count} different values, and an attribute can have {most} '
    "groups. Cut it into bands, or list the values of each group.",
    "groups.too_many_crossed": 'The attribute "{name}" would have {count:count} groups, and {most:count} is the most. '
    "Cross fewer attributes, or give them fewer groups.",
    "groups.all_unknown": '"{group}" is not a group of "{name}", which is empty or not known in every row. '
    "Check the export, or choose another column.",
    "groups.unknown": '"{group}" is not a group of "{name}". Its groups are {known:quoted}.',
    "split.not_dates": 'The column "{column}" must hold dates to split by, but has {found:listed}. '
    "Set its type to date.",
    "split.too_few": "The {part} rows hold {good:count} repaid and {bad:count} defaulted loans, which is too few. "
    "Use a larger file, another split, or no split.",
    "split.values": 'The split column "{column}" must hold fit, tune or test, but has something else in '
    "{rows:row|rows} ({found:listed}). Correct those rows.",
    "step.filtered": 'left out by the filter on "{column}"',
    "step.no_date": "left out: no date to split by",
    "step.no_score": "left out: no score",
    "step.no_weight": "left out: a weight of 0",
    "step.undecided": "left out: neither approved nor refused",
    "step.used": "rows used",
    "step.withdrawn": "left out: withdrawn",
    "withdrawal.none_found": 'No row of "{column}" has a value that means withdrawn, so withdrawals are not '
    "measurable. It holds {found:listed}.",
    "withdrawal.strays": "By {name}, {rows:withdrawn file|withdrawn files} {rows::is|are} in no group of the decided "
    "files, and {rows::counts|count} as unknown: {found:listed}.",
    "unit.percent": "percent",
    "unit.bp": "basis points",
    "unit.fraction": "fractions",
    "unit.money": "money",
    "price.other_unit": 'The prices in "{column}" average {mean:number}, which is unlikely for a rate in {unit}. '
    "Their gaps are in the column's own units, and have no threshold but the study's own. Set the price's unit "
    '("price_unit"), or a threshold.',
    "price.mixed_units": 'The prices in "{column}" seem to mix {unit} with another unit, so their gaps cannot be '
    'relied on, and have no threshold but the study\'s own. Put them all in one unit, and state it ("price_unit").',
    "price.strays": 'In "{column}", {rows:price|prices} such as {example:number} {rows::is|are} far from the rest, '
    "which are taken to be in {unit}, and {rows::is|are} left out. Put them all in one unit, and state it "
    '("price_unit").',
}
WARNINGS = {
    "young": (None, "limitation"),
    "young.given": ("window", "limitation"),
    "young.found": ("window", "limitation"),
    "young.none": ("window", "note"),
    "young.audit_alone": ("audit_alone", "limitation"),
    "inputs.named_protected": ("not_in_blind", "note"),
    "inputs.giveaway": ("not_in_blind", "warning"),
    **{f"inputs.{each}": ("kept_out", "note") for each in ("id_like", "identifying", "date", "personal")},
    "step.undecided": ("undecided", "note"),
    "step.no_score": ("undecided", "note"),
    "step.used": ("used", "note"),
}
