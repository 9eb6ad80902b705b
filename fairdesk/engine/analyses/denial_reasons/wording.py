"""The English wording of the messages of `denial_reasons`, by key."""

WORDING = {
    "tab.denial_reasons": "Denial reasons",
    "reasons.other": "Rarer reasons",
    "reasons.none_given": "No reason given",
    "reasons.differs": 'The reason "{reason}" is given in {rate:percent} of the denials of "{group}", against '
    '{other:percent} for "{reference}", which is beyond chance.',
    "reasons.alike": "No reason for denial is given more or less often to one group, beyond chance.",
    "reasons.too_few": "The reasons for denial cannot be compared, since the reference or every other group has too "
    "few denials.",
    "reasons.method": "Free text, and reasons that were given fewer than 20 times, are pooled. A denial can have "
    "several reasons. These shares are raw: a group with weaker files is given other reasons.",
    "reasons.table": "The reasons given for denial",
    "heading.reason": "Reason",
    "heading.denials": "Denials",
    "heading.of_denials": "Share of its denials",
    "heading.reference_share": "The reference's share",
}
