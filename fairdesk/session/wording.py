"""The English wording of the messages of `session`, by key."""

WORDING = {
    "draft.money": "Say what a repaid loan earns and what a default loses. A model's gaps and every remedy's cost "
    "depend on them.",
    "draft.mixed_money": "One of the gain and the loss looks like a share of the loan, and the other like a sum. Give "
    "both as sums, or both as shares.",
    "draft.good": "Tick the value that means repaid.",
    "draft.approved": "Tick the value that means approved.",
    "draft.column": "Choose the column that this test compares. For one column less another, see Columns and rows.",
    "usual_test.underwriting_exception": "Underwriting exception",
    "usual_test.pricing_exception": "Pricing exception",
    "usual_test.low_override": "Approval below the cut-off",
    "usual_test.high_override": "Approval above the cut-off",
    "usual_test.steering": "FHA loan",
    "usual_test.markup": "Dealer markup",
    "usual_test.fees": "Fees and points",
    "usual_test.credits": "Lender credits",
    "usual_test.line": "Credit line",
    "usual_test.days": "Days to a decision",
    "usual_test.forbearance": "Forbearance",
    "usual_test.other": "Other outcome",
    "draft.cutoff": "Give the score at which you approve, or choose your decision column too.",
    "draft.methods": "Remedies need at least one method. Tick another before you untick this one.",
    "heading.missing": "Empty cells",
    "heading.content": "What it holds",
    "preview.values": "{count:value|values}: {values}",
    "preview.odd": "{content}; also {values:listed}",
    "preview.value": "{value} in {rows:row|rows}",
    "read.words_among_dates": (
        'The column "{column}" is read as dates, and has {count:cell|cells} with no valid date, such as '
        "{examples:quoted}. Correct them, or list them as missing."
    ),
    "answer.missing": 'It means "not known"',
    "answer.point": "The point is the decimal mark",
    "answer.comma": "The comma is the decimal mark",
    "answer.fraction": "5% is 0.05",
    "answer.whole": "5% is 5",
    "answer.dmy": "Day first",
    "answer.mdy": "Month first",
    "answer.text": "Read it as text",
    "band.under": "under {edge:exact}",
    "band.through": "{low:exact} to {high:exact}",
    "band.up_to": "{low:exact} to under {high:exact}",
    "band.over": "{edge:exact} and over",
}
