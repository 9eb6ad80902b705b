"""Wording of the gap after controls."""

WORDING: dict[str, str] = {
    "report.examination": "Were applicants who are alike treated alike?",
    "reason.no_denial": 'Nobody in "{group}" or "{reference}" is denied.',
    "reason.all_denial": 'Everyone in "{group}" and "{reference}" is denied.',
    "reason.no_withdrawal": 'Nobody in "{group}" or "{reference}" withdrew.',
    "reason.all_withdrawal": 'Everyone in "{group}" and "{reference}" withdrew.',
    "reason.rare_denial": 'Fewer than {fewest} denials are to be expected in "{group}", too few to compare.',
    "reason.common_denial": 'Fewer than {fewest} approvals are to be expected in "{group}", too few to compare.',
    "reason.rare_withdrawal": 'Fewer than {fewest} withdrawals are to be expected in "{group}", too few to compare.',
    "reason.common_withdrawal": 'Fewer than {fewest} decisions are to be expected in "{group}", too few to compare.',
    "reason.one_price": 'Every loan in "{group}" and "{reference}" has the same price.',
    "reason.no_overlap": 'The controls all but tell "{group}" from "{reference}", so too few applicants are alike.',
    "reason.few_customers": 'The rows of "{group}" and "{reference}" are those of only {n:customer|customers}.',
    "reason.few_in_sample": 'The sample of this large file holds fewer than {fewest} of "{group}" or of its reference.',
    "metric.adjusted_withdrawal_gap": "Withdrawal gap after controls",
    "metric.adjusted_withdrawal_gap.about": "The withdrawal gap between applicants who are alike in the controls.",
    "controls.constant": 'The control "{column}" has the same value, or none, in every row, and is left out.',
    "controls.id": 'The control "{column}" is an identifier, which makes no two applicants alike, and is left out. If '
    'it is a real factor, give it the role of an input ("allow").',
    "controls.protected": 'The control "{column}" is a protected attribute, which would explain its own gap away, and '
    'is left out. If you may lawfully go by it, list it in "allow".',
    "controls.later": 'The control "{column}" is only known with the decision or after it, and is left out.',
    "controls.mostly_missing": 'The control "{column}" is missing in {share:percent} of the rows, so it makes few '
    "applicants alike.",
    "controls.names_protected": 'The control "{column}" is a protected characteristic. It is used, but it may be no '
    "legitimate factor, and it can hide a gap.",
    "controls.proxy": 'The control "{column}" is a close proxy of {attribute}: alone it tells who is in "{group}", '
    "with an AUC of {auc:ratio}. It is used, but it can hide a gap.",
    "controls.of_price_alone": "The price controls keep {columns:quoted}: a loan's terms follow the decision, but may "
    "rightly set its price.",
}
