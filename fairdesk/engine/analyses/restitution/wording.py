"""The English wording of the messages of `restitution`, by key."""

WORDING = {
    "tab.restitution": "Restitution",
    "export.restitution": "Save the restitution workbook…",
    "restitution.sum": 'The overcharges {whose:listed} in the price ("{column}") come to about {value} (95% interval '
    "{low} to {high}), over the terms of {n:account|accounts}.",
    "restitution.if": 'Should the gap in the price ("{column}") remain once the credit score is a control, about '
    "{value} (95% interval {low} to {high}) would be owed {whose:listed}, on {n:account|accounts}. Pay nothing before.",
    "restitution.to": "to {group:people}",
    "restitution.unit": '{by} "{unit}"',
    "restitution.at_units": 'The group "{group}" is owed this only at {units:listed}: over the others together, its '
    "gap in that price is within the threshold. One that is too small to test may still hide an overcharge.",
    "restitution.apart": "The material gap in {tests:quoted} is not counted: only the price is.",
    "restitution.repeated": "{n:row|rows} that {n::repeats|repeat} an account {n::is|are} left out.",
    "restitution.owed": "{value} ({low} to {high})",
    "restitution.nothing": "In the study's file, no gap in price is material against a group, so nothing is owed.",
    "restitution.not_set": "No restitution was worked out. It needs a price, the amounts, and the loans' terms. To "
    "refund a fee, make it the price, in money.",
    "restitution.raw": "No restitution is worked out from a raw gap in rates, which risk may explain. Give the price "
    "its controls.",
    "restitution.absent": "No restitution can be worked out. {reason}",
    "restitution.price_unit": 'The unit of "{column}" is in doubt. Say what the price is in.',
    "restitution.rate_unit": 'The rates in "{column}" do not seem to be in the unit of the price, which is {unit}. '
    "Give the rate that is paid, in that unit.",
    "restitution.term_unit": 'The terms in "{column}" may be in years or in months: {found:listed}. Say which '
    '("term_unit").',
    "restitution.not_dates": 'The column "{column}" does not hold the dates on which the loans were made.',
    "restitution.unusable": "{n:priced loan|priced loans} {n::is|are} left out, for lack of an amount, a term or a "
    "rate.",
    "restitution.flat": "A flat markup of {markup} would earn as much, and leave no gap.",
    "restitution.method": "An account's excess rate is its group's gap, and no more than its markup. It overpays the "
    "difference between the level payments with and without that excess, over its whole term: no prepayment is "
    "assumed. A gap that is not material owes nothing. The whole sum counts an account once, at its largest excess.",
    "restitution.estimated": "With estimated groups, a total weighs each account by its probability. An account's own "
    "figure is what it is owed if it is in the group: a basis for finding the borrowers, and no list of whom to pay.",
    "restitution.of": "Restitution from {file}.",
    "restitution.passing": 'The probability of "{group}" is over 50% for {half:account|accounts}, and over 80% for '
    "{most:count}.",
    "restitution.too_long": "The {n:line|lines} of accounts are too many for a workbook. They are in restitution.csv.",
    "heading.accounts": "Accounts",
    "heading.owed": "Owed",
}

WARNINGS = {f"restitution.{each}": ("no_restitution", "warning") for each in ("raw", "absent", "unusable")}
